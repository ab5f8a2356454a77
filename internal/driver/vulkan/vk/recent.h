// VK_EXT_host_image_copy, in the manner of api.h. It is apart because it is newer than the headers of some
// systems: TestABI holds it against those that have it, and elsewhere only the validation layer of `make test-drivers` does.
#ifndef RESMGR_RECENT_H
#define RESMGR_RECENT_H

#define VK_EXT_HOST_IMAGE_COPY_EXTENSION_NAME "VK_EXT_host_image_copy"

enum {
	VK_IMAGE_USAGE_HOST_TRANSFER_BIT_EXT = 0x400000,
	VK_STRUCTURE_TYPE_COPY_MEMORY_TO_IMAGE_INFO_EXT = 1000270005,
	VK_STRUCTURE_TYPE_HOST_IMAGE_COPY_DEVICE_PERFORMANCE_QUERY_EXT = 1000270009,
	VK_STRUCTURE_TYPE_HOST_IMAGE_LAYOUT_TRANSITION_INFO_EXT = 1000270006,
	VK_STRUCTURE_TYPE_MEMORY_TO_IMAGE_COPY_EXT = 1000270002,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_IMAGE_COPY_FEATURES_EXT = 1000270000,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_IMAGE_COPY_PROPERTIES_EXT = 1000270001,
};
#define VK_FORMAT_FEATURE_2_HOST_IMAGE_TRANSFER_BIT_EXT 0x400000000000ULL

typedef struct { uint32_t sType; void *pNext; VkBool32 hostImageCopy; } VkPhysicalDeviceHostImageCopyFeaturesEXT;
typedef struct {
	uint32_t sType; void *pNext; uint32_t copySrcLayoutCount; uint32_t *pCopySrcLayouts; uint32_t copyDstLayoutCount; uint32_t
	*pCopyDstLayouts; uint8_t optimalTilingLayoutUUID[VK_UUID_SIZE]; VkBool32 identicalMemoryTypeRequirements;
} VkPhysicalDeviceHostImageCopyPropertiesEXT;
typedef struct {
	uint32_t sType; void *pNext; VkBool32 optimalDeviceAccess, identicalMemoryLayout;
} VkHostImageCopyDevicePerformanceQueryEXT;
typedef struct {
	uint32_t sType; const void *pNext; VkImage image; uint32_t oldLayout, newLayout; VkImageSubresourceRange subresourceRange;
} VkHostImageLayoutTransitionInfoEXT;
typedef struct {
	uint32_t sType; const void *pNext; const void *pHostPointer; uint32_t memoryRowLength, memoryImageHeight;
	VkImageSubresourceLayers imageSubresource; VkOffset3D imageOffset; VkExtent3D imageExtent;
} VkMemoryToImageCopyEXT;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; VkImage dstImage; uint32_t dstImageLayout, regionCount; const
	VkMemoryToImageCopyEXT *pRegions;
} VkCopyMemoryToImageInfoEXT;

#define HOST_COPY_FUNCTIONS(F) \
	F(VkResult, vkCopyMemoryToImageEXT, (VkDevice, const VkCopyMemoryToImageInfoEXT *)) \
	F(VkResult, vkTransitionImageLayoutEXT, (VkDevice, uint32_t, const VkHostImageLayoutTransitionInfoEXT *))

#endif
