// What the layer says of the GPU: its limits, its heaps and types, and which types take a resource.
#include "discrete.h"

#include <stdlib.h>
#include <string.h>

#define MiB (1ull << 20)

enum {
	LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
	VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
	COHERENT = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
	CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
};

enum { VRAM, HOST, BAR };

static const VkPhysicalDeviceMemoryProperties discrete = {
	.memoryHeapCount = 3,
	.memoryHeaps = {
		[VRAM] = {2048 * MiB, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
		[HOST] = {2048 * MiB, 0},
		[BAR] = {256 * MiB, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
	},
	.memoryTypeCount = 4,
	.memoryTypes = {{LOCAL, VRAM}, {VISIBLE | COHERENT, HOST}, {VISIBLE | CACHED, HOST}, {LOCAL | VISIBLE | COHERENT, BAR}},
};

// All of VRAM can be mapped, so that programs write to it directly. Only the one type that Vulkan demands is coherent.
static const VkPhysicalDeviceMemoryProperties noncoherent = {
	.memoryHeapCount = 2,
	.memoryHeaps = {[VRAM] = {2048 * MiB, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, [HOST] = {2048 * MiB, 0}},
	.memoryTypeCount = 3,
	.memoryTypes = {{VISIBLE | CACHED, HOST}, {LOCAL | VISIBLE | CACHED, VRAM}, {VISIBLE | COHERENT, HOST}},
};

const VkPhysicalDeviceMemoryProperties *layout(void) {
	const char *name = getenv("RESMGR_REAL_DRIVER");
	return name && strcmp(name, "noncoherent") == 0 ? &noncoherent : &discrete;
}

// The limits are harsher than lavapipe's, and within what Vulkan allows.
static void disguise(VkPhysicalDeviceProperties *gpu) {
	gpu->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
	gpu->limits.nonCoherentAtomSize = 256;
	gpu->limits.bufferImageGranularity = 1024;
	gpu->limits.maxMemoryAllocationCount = 4096;
}

void hook_GetPhysicalDeviceProperties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties *out) {
	next_GetPhysicalDeviceProperties(gpu, out);
	disguise(out);
}

void hook_GetPhysicalDeviceProperties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2 *out) {
	next_GetPhysicalDeviceProperties2(gpu, out);
	disguise(&out->properties);
}

void hook_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties *out) {
	(void)gpu;
	*out = *layout();
}

void hook_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties2 *out) {
	next_GetPhysicalDeviceMemoryProperties2(gpu, out);
	out->memoryProperties = *layout();
}

static uint32_t types_with(VkMemoryPropertyFlags flags) {
	uint32_t types = 0;
	for (uint32_t i = 0; i < layout()->memoryTypeCount; i++) {
		if ((layout()->memoryTypes[i].propertyFlags & flags) == flags) types |= 1u << i;
	}
	return types;
}

// A buffer can lie anywhere, and an image in device-local memory alone.

void hook_GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *out) {
	next_GetBufferMemoryRequirements(device, buffer, out);
	out->memoryTypeBits = types_with(0);
}

void hook_GetBufferMemoryRequirements2(VkDevice device, const VkBufferMemoryRequirementsInfo2 *info, VkMemoryRequirements2 *out) {
	next_GetBufferMemoryRequirements2(device, info, out);
	out->memoryRequirements.memoryTypeBits = types_with(0);
}

void hook_GetDeviceBufferMemoryRequirements(VkDevice device, const VkDeviceBufferMemoryRequirements *info, VkMemoryRequirements2 *out) {
	next_GetDeviceBufferMemoryRequirements(device, info, out);
	out->memoryRequirements.memoryTypeBits = types_with(0);
}

void hook_GetImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements *out) {
	next_GetImageMemoryRequirements(device, image, out);
	out->memoryTypeBits = types_with(LOCAL);
}

void hook_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info, VkMemoryRequirements2 *out) {
	next_GetImageMemoryRequirements2(device, info, out);
	out->memoryRequirements.memoryTypeBits = types_with(LOCAL);
}

void hook_GetDeviceImageMemoryRequirements(VkDevice device, const VkDeviceImageMemoryRequirements *info, VkMemoryRequirements2 *out) {
	next_GetDeviceImageMemoryRequirements(device, info, out);
	out->memoryRequirements.memoryTypeBits = types_with(LOCAL);
}
