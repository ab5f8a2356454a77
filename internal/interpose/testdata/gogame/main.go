// Gogame leaks memory through a binding of its own.
package main

// #cgo LDFLAGS: -lvulkan
// #include <vulkan/vulkan.h>
//
// static VkDevice open_device(void) {
// 	VkInstance instance;
// 	VkPhysicalDevice gpu;
// 	VkDevice device;
// 	vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO}, NULL, &instance);
// 	vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu);
// 	VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
// 	vkCreateDevice(gpu, &(VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue}, NULL, &device);
// 	return device;
// }
import "C"

func load(device C.VkDevice) {
	var memory C.VkDeviceMemory
	C.vkAllocateMemory(device, &C.VkMemoryAllocateInfo{sType: C.VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, allocationSize: 1 << 20}, nil, &memory) // @go
}

func main() {
	device := C.open_device()
	load(device)
	C.vkDestroyDevice(device, nil)
}
