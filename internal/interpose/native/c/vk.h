// The little of Vulkan's ABI that the layer needs. A test holds it against the system's headers.
// Dispatchable handles are pointers, and the others 64-bit integers.
#ifndef RM_VK_H
#define RM_VK_H

#include <stddef.h>
#include <stdint.h>

enum {
	RM_VK_SUCCESS = 0,
	RM_VK_ERROR_OUT_OF_HOST_MEMORY = -1,
	RM_VK_ERROR_OUT_OF_DEVICE_MEMORY = -2,
	RM_VK_ERROR_INITIALIZATION_FAILED = -3,
	RM_VK_MEMORY_HEAP_DEVICE_LOCAL_BIT = 1,
	RM_VK_OPERATION_DEFERRED_KHR = 1000268002,
	RM_VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT = 2,
	RM_VK_MEMORY_PROPERTY_HOST_CACHED_BIT = 8,
	RM_VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO = 1000072000,
	RM_VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO = 1000072001,
	RM_VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO = 1000207003,
	RM_VK_OBJECT_TYPE_COMMAND_BUFFER = 6,
	RM_VK_OBJECT_TYPE_DEVICE_MEMORY = 8,
	RM_VK_OBJECT_TYPE_BUFFER = 9,
	RM_VK_OBJECT_TYPE_IMAGE = 10,
	RM_VK_OBJECT_TYPE_BUFFER_VIEW = 13,
	RM_VK_OBJECT_TYPE_IMAGE_VIEW = 14,
	RM_VK_OBJECT_TYPE_RENDER_PASS = 18,
	RM_VK_OBJECT_TYPE_DESCRIPTOR_SET = 23,
	RM_VK_OBJECT_TYPE_FRAMEBUFFER = 24,
	RM_VK_OBJECT_TYPE_SWAPCHAIN_KHR = 1000001000,
	RM_VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE = 1000085000,
	RM_VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT = 1,
	RM_VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO = 1000108003,
	RM_VK_OBJECT_TYPE_PIPELINE = 19,
	RM_VK_OBJECT_TYPE_COMMAND_POOL = 25,
	RM_VK_MAX_MEMORY_TYPES = 32,
	RM_VK_MAX_MEMORY_HEAPS = 16,
	RM_VK_LAYER_LINK_INFO = 0,
	RM_VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO = 47,
	RM_VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO = 48,
	RM_VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO = 1000127001,
	RM_VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2 = 1000146001,
	RM_VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2 = 1000146003,
	RM_VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO = 1000156002,
	RM_VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO = 1000156003,
	RM_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT = 1000237000,
};

typedef void (*rm_function)(void);
typedef rm_function (*rm_lookup)(void *object, const char *name);

#define RM_VK_HEAD \
	int32_t sType; \
	void *pNext

typedef struct { RM_VK_HEAD; } rm_VkBaseOutStructure;
typedef struct { RM_VK_HEAD; uint64_t allocationSize; uint32_t memoryTypeIndex; } rm_VkMemoryAllocateInfo;
typedef struct { RM_VK_HEAD; uint64_t image, buffer; } rm_VkMemoryDedicatedAllocateInfo;
typedef struct { uint64_t size, alignment; uint32_t memoryTypeBits; } rm_VkMemoryRequirements;
typedef struct { RM_VK_HEAD; rm_VkMemoryRequirements memoryRequirements; } rm_VkMemoryRequirements2;
typedef struct { RM_VK_HEAD; uint64_t image; } rm_VkImageMemoryRequirementsInfo2;
typedef struct { RM_VK_HEAD; uint32_t planeAspect; } rm_VkBindImagePlaneMemoryInfo, rm_VkImagePlaneMemoryRequirementsInfo;
typedef struct { RM_VK_HEAD; uint64_t buffer, memory, memoryOffset; } rm_VkBindBufferMemoryInfo;
typedef struct { RM_VK_HEAD; uint64_t image, memory, memoryOffset; } rm_VkBindImageMemoryInfo;
typedef struct { RM_VK_HEAD; uint32_t objectType; uint64_t objectHandle; const char *pObjectName; } rm_VkDebugUtilsObjectNameInfoEXT;
typedef struct { RM_VK_HEAD; uint32_t objectType; uint64_t object; const char *pObjectName; } rm_VkDebugMarkerObjectNameInfoEXT;

// These three go on, and are only read.
typedef struct { RM_VK_HEAD; uint32_t flags; uint64_t size; uint32_t usage; } rm_VkBufferCreateInfo;
typedef struct {
	RM_VK_HEAD;
	uint32_t flags, imageType, format;
	struct { uint32_t width, height, depth; } extent;
	uint32_t mipLevels, arrayLayers, samples, tiling, usage;
} rm_VkImageCreateInfo;
typedef struct {
	RM_VK_HEAD;
	uint32_t flags;
	uint64_t surface;
	uint32_t minImageCount, imageFormat, imageColorSpace;
	struct { uint32_t width, height; } imageExtent;
	uint32_t imageArrayLayers, imageUsage;
} rm_VkSwapchainCreateInfoKHR;

typedef struct { int32_t x, y, z; } rm_VkOffset3D;
typedef struct { uint32_t width, height, depth; } rm_VkExtent3D;
typedef struct { uint32_t aspectMask, mipLevel, arrayLayer; } rm_VkImageSubresource;
typedef struct { uint32_t aspectMask, mipLevel, baseArrayLayer, layerCount; } rm_VkImageSubresourceLayers;

// Copies. A region of a command whose name ends in 2 is the older one behind a head.
typedef struct { uint64_t srcOffset, dstOffset, size; } rm_VkBufferCopy;
typedef struct { RM_VK_HEAD; uint64_t srcOffset, dstOffset, size; } rm_VkBufferCopy2;
typedef struct {
	uint64_t bufferOffset;
	uint32_t bufferRowLength, bufferImageHeight;
	rm_VkImageSubresourceLayers imageSubresource;
	rm_VkOffset3D imageOffset;
	rm_VkExtent3D imageExtent;
} rm_VkBufferImageCopy;
typedef struct {
	RM_VK_HEAD;
	uint64_t bufferOffset;
	uint32_t bufferRowLength, bufferImageHeight;
	rm_VkImageSubresourceLayers imageSubresource;
	rm_VkOffset3D imageOffset;
	rm_VkExtent3D imageExtent;
} rm_VkBufferImageCopy2;
typedef struct {
	rm_VkImageSubresourceLayers srcSubresource;
	rm_VkOffset3D srcOffsets[2];
	rm_VkImageSubresourceLayers dstSubresource;
	rm_VkOffset3D dstOffsets[2];
} rm_VkImageBlit;
typedef struct {
	RM_VK_HEAD;
	rm_VkImageSubresourceLayers srcSubresource;
	rm_VkOffset3D srcOffsets[2];
	rm_VkImageSubresourceLayers dstSubresource;
	rm_VkOffset3D dstOffsets[2];
} rm_VkImageBlit2;
typedef struct { RM_VK_HEAD; uint64_t srcBuffer, dstBuffer; uint32_t regionCount; const rm_VkBufferCopy2 *pRegions; } rm_VkCopyBufferInfo2;
typedef struct { RM_VK_HEAD; uint64_t srcBuffer, dstImage; uint32_t dstImageLayout, regionCount; const rm_VkBufferImageCopy2 *pRegions; } rm_VkCopyBufferToImageInfo2;
typedef struct {
	RM_VK_HEAD;
	uint64_t srcImage;
	uint32_t srcImageLayout;
	uint64_t dstBuffer;
	uint32_t regionCount;
	const rm_VkBufferImageCopy2 *pRegions;
} rm_VkCopyImageToBufferInfo2;
typedef struct {
	RM_VK_HEAD;
	uint64_t srcImage;
	uint32_t srcImageLayout;
	uint64_t dstImage;
	uint32_t dstImageLayout, regionCount;
	const void *pRegions;
} rm_VkCopyImageInfo2, rm_VkResolveImageInfo2;
typedef struct {
	RM_VK_HEAD;
	uint64_t srcImage;
	uint32_t srcImageLayout;
	uint64_t dstImage;
	uint32_t dstImageLayout, regionCount;
	const rm_VkImageBlit2 *pRegions;
	uint32_t filter;
} rm_VkBlitImageInfo2;

typedef struct { RM_VK_HEAD; uint64_t commandPool; uint32_t level, commandBufferCount; } rm_VkCommandBufferAllocateInfo;
typedef struct {
	RM_VK_HEAD;
	uint32_t waitSemaphoreCount;
	const void *pWaitSemaphores, *pWaitDstStageMask;
	uint32_t commandBufferCount;
	void *const *pCommandBuffers;
	uint32_t signalSemaphoreCount;
	const void *pSignalSemaphores;
} rm_VkSubmitInfo;
typedef struct { RM_VK_HEAD; void *commandBuffer; uint32_t deviceMask; } rm_VkCommandBufferSubmitInfo;
typedef struct {
	RM_VK_HEAD;
	uint32_t flags, waitSemaphoreInfoCount;
	const void *pWaitSemaphoreInfos;
	uint32_t commandBufferInfoCount;
	const rm_VkCommandBufferSubmitInfo *pCommandBufferInfos;
	uint32_t signalSemaphoreInfoCount;
	const void *pSignalSemaphoreInfos;
} rm_VkSubmitInfo2;

// Sparse binds.
typedef struct { uint64_t resourceOffset, size, memory, memoryOffset; uint32_t flags; } rm_VkSparseMemoryBind;
typedef struct {
	rm_VkImageSubresource subresource;
	rm_VkOffset3D offset;
	rm_VkExtent3D extent;
	uint64_t memory, memoryOffset;
	uint32_t flags;
} rm_VkSparseImageMemoryBind;
typedef struct { uint64_t buffer; uint32_t bindCount; const rm_VkSparseMemoryBind *pBinds; } rm_VkSparseBufferMemoryBindInfo;
typedef struct { uint64_t image; uint32_t bindCount; const rm_VkSparseMemoryBind *pBinds; } rm_VkSparseImageOpaqueMemoryBindInfo;
typedef struct { uint64_t image; uint32_t bindCount; const rm_VkSparseImageMemoryBind *pBinds; } rm_VkSparseImageMemoryBindInfo;
typedef struct {
	RM_VK_HEAD;
	uint32_t waitSemaphoreCount;
	const void *pWaitSemaphores;
	uint32_t bufferBindCount;
	const rm_VkSparseBufferMemoryBindInfo *pBufferBinds;
	uint32_t imageOpaqueBindCount;
	const rm_VkSparseImageOpaqueMemoryBindInfo *pImageOpaqueBinds;
	uint32_t imageBindCount;
	const rm_VkSparseImageMemoryBindInfo *pImageBinds;
	uint32_t signalSemaphoreCount;
	const void *pSignalSemaphores;
} rm_VkBindSparseInfo;
typedef struct { uint32_t aspectMask; rm_VkExtent3D imageGranularity; uint32_t flags; } rm_VkSparseImageFormatProperties;
typedef struct {
	rm_VkSparseImageFormatProperties formatProperties;
	uint32_t imageMipTailFirstLod;
	uint64_t imageMipTailSize, imageMipTailOffset, imageMipTailStride;
} rm_VkSparseImageMemoryRequirements;

// What commands use.
typedef struct { RM_VK_HEAD; uint32_t flags; uint64_t image; } rm_VkImageViewCreateInfo;
typedef struct { RM_VK_HEAD; uint32_t flags; uint64_t buffer; } rm_VkBufferViewCreateInfo;
typedef struct { RM_VK_HEAD; uint32_t flags; uint64_t renderPass; uint32_t attachmentCount; const uint64_t *pAttachments; } rm_VkFramebufferCreateInfo;
typedef struct { uint32_t dstBinding, dstArrayElement, descriptorCount, descriptorType; size_t offset, stride; } rm_VkDescriptorUpdateTemplateEntry;
typedef struct {
	RM_VK_HEAD;
	uint32_t flags, descriptorUpdateEntryCount;
	const rm_VkDescriptorUpdateTemplateEntry *pDescriptorUpdateEntries;
} rm_VkDescriptorUpdateTemplateCreateInfo;
typedef struct { RM_VK_HEAD; uint64_t descriptorPool; uint32_t descriptorSetCount; const void *pSetLayouts; } rm_VkDescriptorSetAllocateInfo;
typedef struct { uint64_t sampler, imageView; uint32_t imageLayout; } rm_VkDescriptorImageInfo;
typedef struct { uint64_t buffer, offset, range; } rm_VkDescriptorBufferInfo;
typedef struct {
	RM_VK_HEAD;
	uint64_t dstSet;
	uint32_t dstBinding, dstArrayElement, descriptorCount, descriptorType;
	const rm_VkDescriptorImageInfo *pImageInfo;
	const rm_VkDescriptorBufferInfo *pBufferInfo;
	const uint64_t *pTexelBufferView;
} rm_VkWriteDescriptorSet;
typedef struct {
	RM_VK_HEAD;
	uint64_t srcSet;
	uint32_t srcBinding, srcArrayElement;
	uint64_t dstSet;
	uint32_t dstBinding, dstArrayElement, descriptorCount;
} rm_VkCopyDescriptorSet;
typedef struct { RM_VK_HEAD; uint64_t renderPass, framebuffer; uint32_t rest[5]; const void *pClearValues; } rm_VkRenderPassBeginInfo;
typedef struct { RM_VK_HEAD; uint32_t attachmentCount; const uint64_t *pAttachments; } rm_VkRenderPassAttachmentBeginInfo;
typedef struct { RM_VK_HEAD; uint64_t imageView; uint32_t imageLayout, resolveMode; uint64_t resolveImageView; uint32_t rest[7]; } rm_VkRenderingAttachmentInfo;
typedef struct {
	RM_VK_HEAD;
	uint32_t flags, rest[6], colorAttachmentCount;
	const rm_VkRenderingAttachmentInfo *pColorAttachments, *pDepthAttachment, *pStencilAttachment;
} rm_VkRenderingInfo;
typedef struct {
	RM_VK_HEAD;
	uint32_t waitSemaphoreCount;
	const void *pWaitSemaphores;
	uint32_t swapchainCount;
	const uint64_t *pSwapchains;
	const void *pImageIndices, *pResults;
} rm_VkPresentInfoKHR;

// These are newer than the headers that the test has.
enum { RM_BUFFER_USAGE_2 = 1000470006 };
struct rm_buffer_usage_2 { RM_VK_HEAD; uint64_t usage; };
struct rm_bind_sets_info { RM_VK_HEAD; uint32_t stages; uint64_t layout; uint32_t first, count; const uint64_t *sets; };
struct rm_map_info { RM_VK_HEAD; uint32_t flags; uint64_t memory, offset, size; };
struct rm_unmap_info { RM_VK_HEAD; uint32_t flags; uint64_t memory; };

typedef struct {
	uint32_t apiVersion, driverVersion, vendorID, deviceID, deviceType;
	char deviceName[256];
	uint64_t rest[68];
} rm_VkPhysicalDeviceProperties;

typedef struct {
	uint32_t memoryTypeCount;
	struct { uint32_t propertyFlags, heapIndex; } memoryTypes[RM_VK_MAX_MEMORY_TYPES];
	uint32_t memoryHeapCount;
	struct { uint64_t size; uint32_t flags; } memoryHeaps[RM_VK_MAX_MEMORY_HEAPS];
} rm_VkPhysicalDeviceMemoryProperties;
typedef struct { RM_VK_HEAD; rm_VkPhysicalDeviceMemoryProperties memoryProperties; } rm_VkPhysicalDeviceMemoryProperties2;
typedef struct {
	RM_VK_HEAD;
	uint64_t heapBudget[RM_VK_MAX_MEMORY_HEAPS], heapUsage[RM_VK_MAX_MEMORY_HEAPS];
} rm_VkPhysicalDeviceMemoryBudgetPropertiesEXT;

// The loader's. An instance's link and a device's begin alike, as do the structures that hold them.
typedef struct rm_VkLayerDeviceLink {
	struct rm_VkLayerDeviceLink *pNext;
	rm_lookup pfnNextGetInstanceProcAddr, pfnNextGetDeviceProcAddr;
} rm_VkLayerDeviceLink;
typedef struct {
	RM_VK_HEAD;
	int32_t function;
	struct { rm_VkLayerDeviceLink *pLayerInfo; } u;
} rm_VkLayerDeviceCreateInfo;
typedef struct {
	RM_VK_HEAD;
	uint32_t loaderLayerInterfaceVersion;
	rm_lookup pfnGetInstanceProcAddr, pfnGetDeviceProcAddr, pfnGetPhysicalDeviceProcAddr;
} rm_VkNegotiateLayerInterface;

// Returns the first structure of a type in a chain, or null.
static inline void *rm_vk_find(const void *chain, int32_t type) {
	const rm_VkBaseOutStructure *s = chain;
	while (s && s->sType != type) s = s->pNext;
	return (void *)s;
}

#endif
