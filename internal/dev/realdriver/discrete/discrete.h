// A layer over lavapipe that shows a discrete GPU's memory and queues, and makes non-coherent memory really so.
//
// The loader takes it for a driver. That puts it below the validation layer, which then checks calls
// against the memory types shown here. A layer named in the environment would lie above.
#pragma once
#define _GNU_SOURCE
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

// The calls that the layer changes. Each has a function hook_NAME, which may call next_NAME.
#define HOOKS(X) \
	X(GetDeviceProcAddr) \
	X(GetPhysicalDeviceProperties) \
	X(GetPhysicalDeviceProperties2) \
	X(GetPhysicalDeviceMemoryProperties) \
	X(GetPhysicalDeviceMemoryProperties2) \
	X(GetBufferMemoryRequirements) \
	X(GetBufferMemoryRequirements2) \
	X(GetDeviceBufferMemoryRequirements) \
	X(GetImageMemoryRequirements) \
	X(GetImageMemoryRequirements2) \
	X(GetDeviceImageMemoryRequirements) \
	X(GetPhysicalDeviceQueueFamilyProperties) \
	X(GetPhysicalDeviceQueueFamilyProperties2) \
	X(CreateDevice) \
	X(CreateCommandPool) \
	X(GetDeviceQueue) \
	X(GetDeviceQueue2) \
	X(QueueSubmit) \
	X(QueueSubmit2) \
	X(QueueBindSparse) \
	X(QueueWaitIdle) \
	X(QueuePresentKHR) \
	X(AllocateMemory) \
	X(FreeMemory) \
	X(MapMemory) \
	X(FlushMappedMemoryRanges) \
	X(InvalidateMappedMemoryRanges)

#define DECLARE(name) \
	extern _Atomic PFN_vk##name next_##name; \
	__typeof__(*(PFN_vk##name)0) hook_##name;
HOOKS(DECLARE)

// Returns the heaps and types that the layer shows.
const VkPhysicalDeviceMemoryProperties *layout(void);
