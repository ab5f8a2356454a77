// The Vulkan layer's hooks for objects. An event's first words are the device and the object, which is 0 if the
// call failed. One that ends an object is sent before the call, after which another thread may get the same handle.
#include <string.h>

#include "stream.h"
#include "vktable.h"

#define DEVICE (uintptr_t) device
#define MADE (result == RM_VK_SUCCESS ? *made : 0)

// The usages under which only the commands that the layer follows can change an object.
enum {
	COPIES = 0x1 | 0x2,
	// Uniform texels and uniforms, indices, vertices, indirect and conditional draws, shader tables, input to acceleration structures.
	BUFFER_READS = COPIES | 0x4 | 0x10 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x80000,
	IMAGE_READS = COPIES | 0x4 | 0x80, // sampled, input attachment
};

int32_t rm_AllocateMemory(void *device, const rm_VkMemoryAllocateInfo *info, const void *callbacks, uint64_t *made) {
	if (rm_enforcing() && !RM_SEND("vkAllocateMemory", RM_ASK, NULL, 0, DEVICE, 0, info->allocationSize, info->memoryTypeIndex))
		return RM_VK_ERROR_OUT_OF_DEVICE_MEMORY;
	int32_t result = rm_below(device)->AllocateMemory(device, info, callbacks, made);
	RM_TIMED;
	struct rm_below *below = rm_below(device);
	uint32_t flags = below->memory_flags[info->memoryTypeIndex % RM_VK_MAX_MEMORY_TYPES];
	struct rm_object *o = flags & RM_VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT ? rm_remember(below, RM_VK_OBJECT_TYPE_DEVICE_MEMORY, MADE) : NULL;
	if (o) o->memory.size = info->allocationSize, o->memory.cached = flags & RM_VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
	const rm_VkMemoryDedicatedAllocateInfo *only = rm_vk_find(info, RM_VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
	RM_SEND("vkAllocateMemory", RM_STACK, NULL, 0, DEVICE, MADE, info->allocationSize, info->memoryTypeIndex, only && (only->image || only->buffer));
	rm_use_changed();
	return result;
}

int32_t rm_CreateBuffer(void *device, const rm_VkBufferCreateInfo *info, const void *callbacks, uint64_t *made) {
	int32_t result = rm_below(device)->CreateBuffer(device, info, callbacks, made);
	RM_TIMED;
	const struct rm_buffer_usage_2 *wide = rm_vk_find(info, RM_BUFFER_USAGE_2);
	uint64_t usage = wide ? wide->usage : info->usage;
	bool exposed = usage & ~(uint64_t)BUFFER_READS || rm_vk_find(info, RM_VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO);
	struct rm_object *o = rm_remember(rm_below(device), RM_VK_OBJECT_TYPE_BUFFER, MADE);
	if (o) o->buffer.size = info->size, o->buffer.only_copied = !(usage & ~(uint64_t)COPIES), o->exposed = exposed;
	RM_SEND("vkCreateBuffer", RM_STACK, NULL, 0, DEVICE, MADE, info->size, usage, exposed, info->flags);
	return result;
}

int32_t rm_CreateImage(void *device, const rm_VkImageCreateInfo *info, const void *callbacks, uint64_t *made) {
	int32_t result = rm_below(device)->CreateImage(device, info, callbacks, made);
	RM_TIMED;
	bool exposed = info->usage & ~(uint32_t)IMAGE_READS || rm_vk_find(info, RM_VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO);
	struct rm_object *o = rm_remember(rm_below(device), RM_VK_OBJECT_TYPE_IMAGE, MADE);
	if (o) o->image.format = info->format, o->image.layers = info->arrayLayers, o->exposed = exposed;
	if (o) o->image.extent = (rm_VkExtent3D){info->extent.width, info->extent.height, info->extent.depth};
	RM_SEND("vkCreateImage", RM_STACK, NULL, 0, DEVICE, MADE, info->format, info->extent.width, info->extent.height, info->extent.depth,
	        info->arrayLayers, info->mipLevels, info->samples, info->imageType, info->flags, info->usage, exposed, info->tiling);
	return result;
}

static bool tell_swapchain(unsigned flags, void *device, uint64_t swapchain, const rm_VkSwapchainCreateInfoKHR *info, uint32_t images) {
	return RM_SEND("vkCreateSwapchainKHR", flags, NULL, 0, DEVICE, swapchain, info->imageFormat, info->imageExtent.width,
	               info->imageExtent.height, 1, (uint64_t)images * info->imageArrayLayers, 1, 1, 0, 0, info->imageUsage);
}

int32_t rm_CreateSwapchainKHR(void *device, const rm_VkSwapchainCreateInfoKHR *info, const void *callbacks, uint64_t *made) {
	uint32_t images = info->minImageCount;
	if (rm_enforcing() && !tell_swapchain(RM_ASK, device, 0, info, images)) return RM_VK_ERROR_OUT_OF_DEVICE_MEMORY;
	struct rm_below *below = rm_below(device);
	int32_t result = below->CreateSwapchainKHR(device, info, callbacks, made);
	RM_TIMED;
	if (result == RM_VK_SUCCESS) below->GetSwapchainImagesKHR(device, *made, &images, NULL);
	tell_swapchain(RM_STACK, device, MADE, info, images);
	rm_use_changed();
	return result;
}

#define DESTROY(name, type, ...) \
	void rm_##name(void *device, uint64_t object, const void *callbacks) { \
		RM_SEND("vk" #name, 0, NULL, 0, DEVICE, object, type); \
		rm_forget(rm_below(device), type, object); \
		rm_below(device)->name(device, object, callbacks); \
		__VA_ARGS__; \
	}
DESTROY(FreeMemory, RM_VK_OBJECT_TYPE_DEVICE_MEMORY, rm_freed())
DESTROY(DestroyBuffer, RM_VK_OBJECT_TYPE_BUFFER)
DESTROY(DestroyImage, RM_VK_OBJECT_TYPE_IMAGE)
DESTROY(DestroySwapchainKHR, RM_VK_OBJECT_TYPE_SWAPCHAIN_KHR, rm_freed())
DESTROY(DestroyPipeline, RM_VK_OBJECT_TYPE_PIPELINE)

#define CREATE(name, type) \
	int32_t rm_##name(void *device, const void *info, const void *callbacks, uint64_t *made) { \
		int32_t result = rm_below(device)->name(device, info, callbacks, made); \
		RM_SEND("vk" #name, RM_STACK, NULL, 0, DEVICE, MADE, type); \
		rm_note_made(device, type, MADE, info); \
		return result; \
	}
#define COUNTED(unused, name, type) CREATE(Create##name, type) DESTROY(Destroy##name, type)
RM_COUNTED(COUNTED, )
CREATE(CreateRenderPass2, RM_VK_OBJECT_TYPE_RENDER_PASS)
CREATE(CreateRenderPass2KHR, RM_VK_OBJECT_TYPE_RENDER_PASS)

// A call that fails may still have made some, and leaves the others null.
static void tell_pipelines(const char *call, void *device, uint32_t count, const uint64_t *made) {
	RM_SEND(call, 0, NULL, 0, DEVICE);
	for (uint32_t i = 0; i < count; i++) RM_SEND(".vkCreatePipeline", RM_STACK, NULL, 0, DEVICE, made[i], RM_VK_OBJECT_TYPE_PIPELINE);
}

#define PIPELINES(name) \
	int32_t rm_##name(void *device, uint64_t cache, uint32_t count, const void *infos, const void *callbacks, uint64_t *made) { \
		int32_t result = rm_below(device)->name(device, cache, count, infos, callbacks, made); \
		tell_pipelines("vk" #name, device, count, made); \
		return result; \
	}
PIPELINES(CreateGraphicsPipelines)
PIPELINES(CreateComputePipelines)

int32_t rm_CreateRayTracingPipelinesKHR(void *device, uint64_t deferral, uint64_t cache, uint32_t count, const void *infos, const void *callbacks, uint64_t *made) {
	int32_t result = rm_below(device)->CreateRayTracingPipelinesKHR(device, deferral, cache, count, infos, callbacks, made);
	if (result == RM_VK_OPERATION_DEFERRED_KHR) RM_SEND(".vkDeferred", 0, NULL, 0, DEVICE, deferral);
	tell_pipelines("vkCreateRayTracingPipelinesKHR", device, result == RM_VK_OPERATION_DEFERRED_KHR ? 0 : count, made);
	return result;
}

// A call may bind many, so each bind is an event beside the call's own.
static void tell_buffer(void *device, const rm_VkBindBufferMemoryInfo *bind) {
	RM_TIMED;
	rm_VkMemoryRequirements needs;
	rm_below(device)->GetBufferMemoryRequirements(device, bind->buffer, &needs);
	struct rm_object *o = rm_find(rm_below(device), RM_VK_OBJECT_TYPE_BUFFER, bind->buffer);
	if (o) o->buffer.memory = bind->memory, o->buffer.offset = bind->memoryOffset;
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

int32_t rm_QueuePresentKHR(void *queue, const rm_VkPresentInfoKHR *info) {
	for (uint32_t i = 0; i < info->swapchainCount; i++)
		RM_SEND(".vkUse", 0, NULL, 0, (uintptr_t)rm_below(queue)->device, RM_VK_OBJECT_TYPE_SWAPCHAIN_KHR, info->pSwapchains[i]);
	RM_SEND("vkQueuePresentKHR", 0, NULL, 0, 0);
	return rm_below(queue)->QueuePresentKHR(queue, info);
}
