// The Vulkan layer's hooks for objects. An event's first words are the device and the object, which is 0 if the
// call failed. One that ends an object is sent before the call, after which another thread may get the same handle.
#include <string.h>

#include "stream.h"
#include "vklayer.h"

#define DEVICE (uintptr_t) device
#define MADE (result == RM_VK_SUCCESS ? *made : 0)

int32_t rm_AllocateMemory(void *device, const rm_VkMemoryAllocateInfo *info, const void *callbacks, uint64_t *made) {
	if (rm_enforcing() && !RM_SEND("vkAllocateMemory", RM_ASK, NULL, 0, DEVICE, 0, info->allocationSize, info->memoryTypeIndex))
		return RM_VK_ERROR_OUT_OF_DEVICE_MEMORY;
	int32_t result = rm_below(device)->AllocateMemory(device, info, callbacks, made);
	const rm_VkMemoryDedicatedAllocateInfo *only = rm_vk_find(info, RM_VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
	RM_SEND("vkAllocateMemory", RM_STACK, NULL, 0, DEVICE, MADE, info->allocationSize, info->memoryTypeIndex, only && (only->image || only->buffer));
	return result;
}

int32_t rm_CreateBuffer(void *device, const rm_VkBufferCreateInfo *info, const void *callbacks, uint64_t *made) {
	int32_t result = rm_below(device)->CreateBuffer(device, info, callbacks, made);
	RM_SEND("vkCreateBuffer", RM_STACK, NULL, 0, DEVICE, MADE, info->size);
	return result;
}

int32_t rm_CreateImage(void *device, const rm_VkImageCreateInfo *info, const void *callbacks, uint64_t *made) {
	int32_t result = rm_below(device)->CreateImage(device, info, callbacks, made);
	RM_SEND("vkCreateImage", RM_STACK, NULL, 0, DEVICE, MADE, info->format, info->extent.width, info->extent.height, info->extent.depth,
	        info->arrayLayers, info->mipLevels, info->samples, info->imageType, info->flags);
	return result;
}

static bool tell_swapchain(unsigned flags, void *device, uint64_t swapchain, const rm_VkSwapchainCreateInfoKHR *info, uint32_t images) {
	return RM_SEND("vkCreateSwapchainKHR", flags, NULL, 0, DEVICE, swapchain, info->imageFormat, info->imageExtent.width,
	               info->imageExtent.height, 1, (uint64_t)images * info->imageArrayLayers, 1, 1);
}

int32_t rm_CreateSwapchainKHR(void *device, const rm_VkSwapchainCreateInfoKHR *info, const void *callbacks, uint64_t *made) {
	uint32_t images = info->minImageCount;
	if (rm_enforcing() && !tell_swapchain(RM_ASK, device, 0, info, images)) return RM_VK_ERROR_OUT_OF_DEVICE_MEMORY;
	struct rm_below *below = rm_below(device);
	int32_t result = below->CreateSwapchainKHR(device, info, callbacks, made);
	RM_TIMED;
	if (result == RM_VK_SUCCESS) below->GetSwapchainImagesKHR(device, *made, &images, NULL);
	tell_swapchain(RM_STACK, device, MADE, info, images);
	return result;
}

#define DESTROY(name) \
	void rm_##name(void *device, uint64_t object, const void *callbacks) { \
		RM_SEND("vk" #name, 0, NULL, 0, DEVICE, object); \
		rm_below(device)->name(device, object, callbacks); \
	}
DESTROY(FreeMemory)
DESTROY(DestroyBuffer)
DESTROY(DestroyImage)
DESTROY(DestroySwapchainKHR)

// A call may bind many, so each bind is an event beside the call's own.
static void tell_buffer(void *device, const rm_VkBindBufferMemoryInfo *bind) {
	RM_TIMED;
	rm_VkMemoryRequirements needs;
	rm_below(device)->GetBufferMemoryRequirements(device, bind->buffer, &needs);
	RM_SEND(".vkBindBuffer", 0, NULL, 0, DEVICE, bind->buffer, bind->memory, bind->memoryOffset, needs.size);
}

static void tell_image(void *device, const rm_VkBindImageMemoryInfo *bind) {
	RM_TIMED;
	if (!bind->memory) return; // it is a swapchain's
	struct rm_below *below = rm_below(device);
	rm_VkMemoryRequirements2 needs = {.sType = RM_VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
	const rm_VkBindImagePlaneMemoryInfo *plane = rm_vk_find(bind->pNext, RM_VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO);
	if (plane) {
		rm_VkImagePlaneMemoryRequirementsInfo which = {RM_VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO, NULL, plane->planeAspect};
		rm_VkImageMemoryRequirementsInfo2 of = {RM_VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, &which, bind->image};
		(below->GetImageMemoryRequirements2KHR ? below->GetImageMemoryRequirements2KHR : below->GetImageMemoryRequirements2)(device, &of, &needs);
	} else {
		below->GetImageMemoryRequirements(device, bind->image, &needs.memoryRequirements);
	}
	RM_SEND(".vkBindImage", 0, NULL, 0, DEVICE, bind->image, bind->memory, bind->memoryOffset, needs.memoryRequirements.size);
}

#define BIND(name, Info, tell) \
	int32_t rm_##name(void *device, uint64_t object, uint64_t memory, uint64_t offset) { \
		int32_t result = rm_below(device)->name(device, object, memory, offset); \
		RM_SEND("vk" #name, 0, NULL, 0, DEVICE); \
		if (result == RM_VK_SUCCESS) tell(device, &(Info){0, NULL, object, memory, offset}); \
		return result; \
	}
BIND(BindBufferMemory, rm_VkBindBufferMemoryInfo, tell_buffer)
BIND(BindImageMemory, rm_VkBindImageMemoryInfo, tell_image)

#define BIND_MANY(name, Info, tell) \
	int32_t rm_##name(void *device, uint32_t count, const Info *binds) { \
		int32_t result = rm_below(device)->name(device, count, binds); \
		RM_SEND("vk" #name, 0, NULL, 0, DEVICE); \
		for (uint32_t i = 0; i < count && result == RM_VK_SUCCESS; i++) tell(device, &binds[i]); \
		return result; \
	}
BIND_MANY(BindBufferMemory2, rm_VkBindBufferMemoryInfo, tell_buffer)
BIND_MANY(BindBufferMemory2KHR, rm_VkBindBufferMemoryInfo, tell_buffer)
BIND_MANY(BindImageMemory2, rm_VkBindImageMemoryInfo, tell_image)
BIND_MANY(BindImageMemory2KHR, rm_VkBindImageMemoryInfo, tell_image)

#define NAME(name, Info, handle) \
	int32_t rm_##name(void *device, const Info *info) { \
		const char *text = info->pObjectName; \
		RM_SEND("vk" #name, 0, text, text ? strlen(text) : 0, DEVICE, info->handle, info->objectType); \
		return rm_below(device)->name(device, info); \
	}
NAME(SetDebugUtilsObjectNameEXT, rm_VkDebugUtilsObjectNameInfoEXT, objectHandle)
NAME(DebugMarkerSetObjectNameEXT, rm_VkDebugMarkerObjectNameInfoEXT, object)

int32_t rm_QueuePresentKHR(void *queue, const void *info) {
	RM_SEND("vkQueuePresentKHR", 0, NULL, 0, 0);
	return rm_below(queue)->QueuePresentKHR(queue, info);
}
