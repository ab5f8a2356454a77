// The little of Vulkan's ABI that the layer needs. A test holds it against the system's headers.
// Dispatchable handles are pointers, and the others 64-bit integers.
#ifndef RM_VK_H
#define RM_VK_H

#include <stdint.h>

enum {
	RM_VK_SUCCESS = 0,
	RM_VK_ERROR_OUT_OF_HOST_MEMORY = -1,
	RM_VK_ERROR_OUT_OF_DEVICE_MEMORY = -2,
	RM_VK_ERROR_INITIALIZATION_FAILED = -3,
	RM_VK_MEMORY_HEAP_DEVICE_LOCAL_BIT = 1,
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
typedef struct { RM_VK_HEAD; uint32_t flags; uint64_t size; } rm_VkBufferCreateInfo;
typedef struct {
	RM_VK_HEAD;
	uint32_t flags, imageType, format;
	struct { uint32_t width, height, depth; } extent;
	uint32_t mipLevels, arrayLayers, samples;
} rm_VkImageCreateInfo;
typedef struct {
	RM_VK_HEAD;
	uint32_t flags;
	uint64_t surface;
	uint32_t minImageCount, imageFormat, imageColorSpace;
	struct { uint32_t width, height; } imageExtent;
	uint32_t imageArrayLayers;
} rm_VkSwapchainCreateInfoKHR;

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
