// Makes buffers by VMA's calls alone, and forgets to destroy one. Built with resmgr_vma.cpp, it is told so at vmaDestroyAllocator.
//
//     c++ -g vma.cpp $(pkg-config --variable=vma_source resmgr) $(pkg-config --cflags --libs resmgr vulkan)
#include <vk_mem_alloc.h>

#include <cstdio>
#include <cstdlib>

namespace {

void check(VkResult result) {
	if (result == VK_SUCCESS) return;
	std::fprintf(stderr, "Vulkan gave the error %d\n", result);
	std::exit(result == VK_ERROR_INCOMPATIBLE_DRIVER ? 77 : 1);
}

// openDevice fills in the instance, the first GPU and a device on it.
void openDevice(VmaAllocatorCreateInfo &gpu) {
	VkApplicationInfo application{};
	application.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
	application.apiVersion = gpu.vulkanApiVersion = VK_API_VERSION_1_1;
	VkInstanceCreateInfo instance{};
	instance.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
	instance.pApplicationInfo = &application;
	check(vkCreateInstance(&instance, nullptr, &gpu.instance));

	uint32_t count = 1;
	if (vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physicalDevice) < 0 || count == 0) check(VK_ERROR_INCOMPATIBLE_DRIVER);

	const float priority = 1;
	VkDeviceQueueCreateInfo queue{};
	queue.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO;
	queue.queueCount = 1;
	queue.pQueuePriorities = &priority;
	VkDeviceCreateInfo device{};
	device.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
	device.queueCreateInfoCount = 1;
	device.pQueueCreateInfos = &queue;
	check(vkCreateDevice(gpu.physicalDevice, &device, nullptr, &gpu.device));
}

struct Mesh {
	VkBuffer buffer;
	VmaAllocation allocation;
};

Mesh loadMesh(VmaAllocator allocator, const char *name, VkDeviceSize size) {
	VkBufferCreateInfo buffer{};
	buffer.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
	buffer.size = size;
	buffer.usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
	VmaAllocationCreateInfo memory{};
	memory.usage = VMA_MEMORY_USAGE_AUTO;
	Mesh mesh;
	check(vmaCreateBuffer(allocator, &buffer, &memory, &mesh.buffer, &mesh.allocation, nullptr));
	vmaSetAllocationName(allocator, mesh.allocation, name);
	return mesh;
}

} // namespace

int main() {
	VmaAllocatorCreateInfo gpu{};
	openDevice(gpu);
	VmaAllocator allocator;
	check(vmaCreateAllocator(&gpu, &allocator));

	Mesh hero = loadMesh(allocator, "hero", 1 << 20);
	Mesh terrain = loadMesh(allocator, "terrain", 6 << 20); // the leak

	vmaDestroyBuffer(allocator, hero.buffer, hero.allocation);
	vkDestroyBuffer(gpu.device, terrain.buffer, nullptr); // which leaves its allocation
	vmaDestroyAllocator(allocator);
	vkDestroyDevice(gpu.device, nullptr);
	vkDestroyInstance(gpu.instance, nullptr);
}
