// Holds 100,000 buffers in 100 blocks of memory. It destroys half of them, and leaks the rest.
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define MUST(x) ((x) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #x), exit(1)))

enum { BUFFERS = 100000, PER_BLOCK = 1000, SIZE = 256 };

int main(void) {
	VkInstance instance;
	VkPhysicalDevice gpu;
	VkDevice device;
	VkDeviceMemory block = VK_NULL_HANDLE;
	static VkBuffer buffers[BUFFERS];
	MUST(!vkCreateInstance(&(VkInstanceCreateInfo){.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO}, NULL, &instance));
	MUST(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu) >= 0);
	VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
	VkDeviceCreateInfo wanted = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
	MUST(!vkCreateDevice(gpu, &wanted, NULL, &device));
	VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = PER_BLOCK * SIZE};
	VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = SIZE, .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT};
	for (int i = 0; i < BUFFERS; i++) {
		if (i % PER_BLOCK == 0) MUST(!vkAllocateMemory(device, &memory, NULL, &block));
		MUST(!vkCreateBuffer(device, &buffer, NULL, &buffers[i]) && !vkBindBufferMemory(device, buffers[i], block, i % PER_BLOCK * SIZE));
	}
	for (int i = 0; i < BUFFERS; i += 2) vkDestroyBuffer(device, buffers[i], NULL);
	vkDestroyDevice(device, NULL);
	return 0;
}
