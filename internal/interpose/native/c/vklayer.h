// What the parts of the Vulkan layer share: the functions of the layer below, for each instance and device.
#ifndef RM_VKLAYER_H
#define RM_VKLAYER_H

#include "vk.h"

// Those of an instance and a device that the layer hooks. The hook of vkName is rm_Name.
#define RM_INSTANCE_HOOKS(X) \
	X(void, DestroyInstance, void *, const void *) \
	X(int32_t, CreateDevice, void *, const rm_VkBaseOutStructure *, const void *, void **) \
	X(void, GetPhysicalDeviceMemoryProperties, void *, rm_VkPhysicalDeviceMemoryProperties *) \
	X(void, GetPhysicalDeviceMemoryProperties2, void *, rm_VkPhysicalDeviceMemoryProperties2 *) \
	X(void, GetPhysicalDeviceMemoryProperties2KHR, void *, rm_VkPhysicalDeviceMemoryProperties2 *)
#define RM_DEVICE_HOOKS(X) \
	X(void, DestroyDevice, void *, const void *) \
	X(int32_t, AllocateMemory, void *, const rm_VkMemoryAllocateInfo *, const void *, uint64_t *) \
	X(int32_t, CreateBuffer, void *, const rm_VkBufferCreateInfo *, const void *, uint64_t *) \
	X(int32_t, CreateImage, void *, const rm_VkImageCreateInfo *, const void *, uint64_t *) \
	X(int32_t, CreateSwapchainKHR, void *, const rm_VkSwapchainCreateInfoKHR *, const void *, uint64_t *) \
	X(void, FreeMemory, void *, uint64_t, const void *) \
	X(void, DestroyBuffer, void *, uint64_t, const void *) \
	X(void, DestroyImage, void *, uint64_t, const void *) \
	X(void, DestroySwapchainKHR, void *, uint64_t, const void *) \
	X(int32_t, BindBufferMemory, void *, uint64_t, uint64_t, uint64_t) \
	X(int32_t, BindImageMemory, void *, uint64_t, uint64_t, uint64_t) \
	X(int32_t, BindBufferMemory2, void *, uint32_t, const rm_VkBindBufferMemoryInfo *) \
	X(int32_t, BindBufferMemory2KHR, void *, uint32_t, const rm_VkBindBufferMemoryInfo *) \
	X(int32_t, BindImageMemory2, void *, uint32_t, const rm_VkBindImageMemoryInfo *) \
	X(int32_t, BindImageMemory2KHR, void *, uint32_t, const rm_VkBindImageMemoryInfo *) \
	X(int32_t, SetDebugUtilsObjectNameEXT, void *, const rm_VkDebugUtilsObjectNameInfoEXT *) \
	X(int32_t, DebugMarkerSetObjectNameEXT, void *, const rm_VkDebugMarkerObjectNameInfoEXT *) \
	X(int32_t, QueuePresentKHR, void *, const void *)

// Those that it only calls.
#define RM_DEVICE_QUERIES(X) \
	X(void, GetBufferMemoryRequirements, void *, uint64_t, rm_VkMemoryRequirements *) \
	X(void, GetImageMemoryRequirements, void *, uint64_t, rm_VkMemoryRequirements *) \
	X(void, GetImageMemoryRequirements2, void *, const rm_VkImageMemoryRequirementsInfo2 *, rm_VkMemoryRequirements2 *) \
	X(void, GetImageMemoryRequirements2KHR, void *, const rm_VkImageMemoryRequirementsInfo2 *, rm_VkMemoryRequirements2 *) \
	X(int32_t, GetSwapchainImagesKHR, void *, uint64_t, uint32_t *, uint64_t *)

#define RM_FIELD(result, name, ...) result (*name)(__VA_ARGS__);
#define RM_PROTOTYPE(result, name, ...) result rm_##name(__VA_ARGS__);

// The layer below, for one instance or device. Entries are reused and never freed, so that finding one takes no lock.
struct rm_below {
	struct rm_below *next;
	void *_Atomic key; // the loader's dispatch table, which an object shares with its GPUs or queues; null if unused
	void *instance;
	rm_lookup lookup;
	void (*GetPhysicalDeviceProperties)(void *, rm_VkPhysicalDeviceProperties *);
	RM_INSTANCE_HOOKS(RM_FIELD)
	RM_DEVICE_HOOKS(RM_FIELD)
	RM_DEVICE_QUERIES(RM_FIELD)
};

// Returns the entry of a dispatchable object.
struct rm_below *rm_below(void *object);

RM_INSTANCE_HOOKS(RM_PROTOTYPE)
RM_DEVICE_HOOKS(RM_PROTOTYPE)

#endif
