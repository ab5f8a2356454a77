// The part of Vulkan's C interface that this package uses. Enumerations and flags
// are uint32_t, and handles are integers. TestABI reads this file and holds every
// type, field, constant and function in it against the system's <vulkan/vulkan.h>.
#ifndef RESMGR_API_H
#define RESMGR_API_H

#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define CALL __stdcall
#else
#define CALL
#endif

#define VK_EXT_DEBUG_UTILS_EXTENSION_NAME "VK_EXT_debug_utils"
#define VK_EXT_MEMORY_BUDGET_EXTENSION_NAME "VK_EXT_memory_budget"
#define VK_EXT_MEMORY_PRIORITY_EXTENSION_NAME "VK_EXT_memory_priority"
#define VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME "VK_EXT_validation_features"
#define VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME "VK_KHR_acceleration_structure"
#define VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME "VK_KHR_buffer_device_address"
#define VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME "VK_KHR_driver_properties"
#define VK_KHR_IMAGE_FORMAT_LIST_EXTENSION_NAME "VK_KHR_image_format_list"
#define VK_KHR_MAINTENANCE_4_EXTENSION_NAME "VK_KHR_maintenance4"
#define VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME "VK_KHR_portability_enumeration"
#define VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME "VK_KHR_portability_subset"
#define VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME "VK_KHR_ray_tracing_pipeline"
#define VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME "VK_KHR_timeline_semaphore"
#define VK_MAX_DESCRIPTION_SIZE 256U
#define VK_MAX_DRIVER_INFO_SIZE 256U
#define VK_MAX_DRIVER_NAME_SIZE 256U
#define VK_MAX_EXTENSION_NAME_SIZE 256U
#define VK_MAX_MEMORY_HEAPS 16U
#define VK_MAX_MEMORY_TYPES 32U
#define VK_MAX_PHYSICAL_DEVICE_NAME_SIZE 256U
#define VK_QUEUE_FAMILY_EXTERNAL (~1U)
#define VK_QUEUE_FAMILY_IGNORED (~0U)
#define VK_REMAINING_ARRAY_LAYERS (~0U)
#define VK_REMAINING_MIP_LEVELS (~0U)
#define VK_UUID_SIZE 16U
#define VK_WHOLE_SIZE (~0ULL)

enum {
	VK_ACCESS_HOST_READ_BIT = 0x2000,
	VK_ACCESS_HOST_WRITE_BIT = 0x4000,
	VK_ACCESS_MEMORY_READ_BIT = 0x8000,
	VK_ACCESS_MEMORY_WRITE_BIT = 0x10000,
	VK_ACCESS_TRANSFER_READ_BIT = 0x800,
	VK_ACCESS_TRANSFER_WRITE_BIT = 0x1000,
	VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR = 0x80000,
	VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR = 0x100000,
	VK_BUFFER_USAGE_INDEX_BUFFER_BIT = 0x40,
	VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT = 0x100,
	VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR = 0x400,
	VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT = 0x20000,
	VK_BUFFER_USAGE_STORAGE_BUFFER_BIT = 0x20,
	VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT = 0x8,
	VK_BUFFER_USAGE_TRANSFER_DST_BIT = 0x2,
	VK_BUFFER_USAGE_TRANSFER_SRC_BIT = 0x1,
	VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT = 0x10,
	VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT = 0x4,
	VK_BUFFER_USAGE_VERTEX_BUFFER_BIT = 0x80,
	VK_COMMAND_BUFFER_LEVEL_PRIMARY = 0,
	VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT = 0x1,
	VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT = 0x2,
	VK_COMMAND_POOL_CREATE_TRANSIENT_BIT = 0x1,
	VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT = 0x1000,
	VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT = 0x100,
	VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT = 0x4,
	VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT = 0x2,
	VK_ERROR_DEVICE_LOST = -4,
	VK_ERROR_EXTENSION_NOT_PRESENT = -7,
	VK_ERROR_FEATURE_NOT_PRESENT = -8,
	VK_ERROR_FORMAT_NOT_SUPPORTED = -11,
	VK_ERROR_INCOMPATIBLE_DRIVER = -9,
	VK_ERROR_INITIALIZATION_FAILED = -3,
	VK_ERROR_INVALID_EXTERNAL_HANDLE = -1000072003,
	VK_ERROR_LAYER_NOT_PRESENT = -6,
	VK_ERROR_MEMORY_MAP_FAILED = -5,
	VK_ERROR_OUT_OF_DEVICE_MEMORY = -2,
	VK_ERROR_OUT_OF_HOST_MEMORY = -1,
	VK_ERROR_TOO_MANY_OBJECTS = -10,
	VK_ERROR_UNKNOWN = -13,
	VK_ERROR_VALIDATION_FAILED_EXT = -1000011001,
	VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT = 0x2,
	VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT = 0x4,
	VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT = 0x1,
	VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT = 0x2,
	VK_FILTER_LINEAR = 1,
	VK_FORMAT_FEATURE_BLIT_DST_BIT = 0x800,
	VK_FORMAT_FEATURE_BLIT_SRC_BIT = 0x400,
	VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT = 0x80,
	VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT = 0x200,
	VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT = 0x1,
	VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT = 0x1000,
	VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT = 0x2,
	VK_FORMAT_FEATURE_TRANSFER_DST_BIT = 0x8000,
	VK_FORMAT_FEATURE_TRANSFER_SRC_BIT = 0x4000,
	VK_IMAGE_ASPECT_COLOR_BIT = 0x1,
	VK_IMAGE_ASPECT_DEPTH_BIT = 0x2,
	VK_IMAGE_ASPECT_METADATA_BIT = 0x8,
	VK_IMAGE_ASPECT_PLANE_0_BIT = 0x10,
	VK_IMAGE_ASPECT_PLANE_1_BIT = 0x20,
	VK_IMAGE_ASPECT_STENCIL_BIT = 0x4,
	VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT = 0x10,
	VK_IMAGE_CREATE_SPARSE_BINDING_BIT = 0x1,
	VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT = 0x2,
	VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL = 2,
	VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL = 3,
	VK_IMAGE_LAYOUT_GENERAL = 1,
	VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL = 5,
	VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL = 7,
	VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL = 6,
	VK_IMAGE_LAYOUT_UNDEFINED = 0,
	VK_IMAGE_TILING_OPTIMAL = 0,
	VK_IMAGE_TYPE_2D = 1,
	VK_IMAGE_TYPE_3D = 2,
	VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT = 0x10,
	VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT = 0x20,
	VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT = 0x80,
	VK_IMAGE_USAGE_SAMPLED_BIT = 0x4,
	VK_IMAGE_USAGE_STORAGE_BIT = 0x8,
	VK_IMAGE_USAGE_TRANSFER_DST_BIT = 0x2,
	VK_IMAGE_USAGE_TRANSFER_SRC_BIT = 0x1,
	VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT = 0x40,
	VK_IMAGE_VIEW_TYPE_2D = 1,
	VK_IMAGE_VIEW_TYPE_2D_ARRAY = 5,
	VK_IMAGE_VIEW_TYPE_3D = 2,
	VK_IMAGE_VIEW_TYPE_CUBE = 3,
	VK_IMAGE_VIEW_TYPE_CUBE_ARRAY = 6,
	VK_INCOMPLETE = 5,
	VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR = 0x1,
	VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT = 0x2,
	VK_MEMORY_HEAP_DEVICE_LOCAL_BIT = 0x1,
	VK_NOT_READY = 1,
	VK_OBJECT_TYPE_BUFFER = 9,
	VK_OBJECT_TYPE_IMAGE = 10,
	VK_OBJECT_TYPE_IMAGE_VIEW = 14,
	VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU = 2,
	VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU = 1,
	VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU = 3,
	VK_PHYSICAL_DEVICE_TYPE_CPU = 4,
	VK_PIPELINE_STAGE_ALL_COMMANDS_BIT = 0x10000,
	VK_PIPELINE_STAGE_HOST_BIT = 0x4000,
	VK_PIPELINE_STAGE_TRANSFER_BIT = 0x1000,
	VK_QUEUE_COMPUTE_BIT = 0x2,
	VK_QUEUE_GRAPHICS_BIT = 0x1,
	VK_QUEUE_SPARSE_BINDING_BIT = 0x8,
	VK_QUEUE_TRANSFER_BIT = 0x4,
	VK_SEMAPHORE_TYPE_TIMELINE = 1,
	VK_SHARING_MODE_CONCURRENT = 1,
	VK_SPARSE_IMAGE_FORMAT_SINGLE_MIPTAIL_BIT = 0x1,
	VK_SPARSE_MEMORY_BIND_METADATA_BIT = 0x1,
	VK_STRUCTURE_TYPE_APPLICATION_INFO = 0,
	VK_STRUCTURE_TYPE_BIND_SPARSE_INFO = 7,
	VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO = 12,
	VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO = 1000244001,
	VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER = 44,
	VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2 = 1000146000,
	VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO = 40,
	VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO = 42,
	VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO = 39,
	VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT = 1000128004,
	VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT = 1000128000,
	VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO = 3,
	VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO = 2,
	VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO = 1000072002,
	VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES = 1000071003,
	VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES = 1000071001,
	VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO = 1000072000,
	VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO = 1000072001,
	VK_STRUCTURE_TYPE_FENCE_CREATE_INFO = 8,
	VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2 = 1000059002,
	VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3 = 1000360000,
	VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO = 14,
	VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO = 1000147000,
	VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2 = 1000059003,
	VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER = 45,
	VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2 = 1000146001,
	VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO = 15,
	VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO = 1000117002,
	VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR = 1000074000,
	VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR = 1000073000,
	VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO = 1,
	VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE = 6,
	VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO = 1000060000,
	VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO = 5,
	VK_STRUCTURE_TYPE_MEMORY_BARRIER = 46,
	VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO = 1000127001,
	VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS = 1000127000,
	VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR = 1000074002,
	VK_STRUCTURE_TYPE_MEMORY_GET_WIN32_HANDLE_INFO_KHR = 1000073003,
	VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT = 1000238001,
	VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2 = 1000146003,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES = 1000257000,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES = 1000196000,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO = 1000071002,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO = 1000071000,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 = 1000059000,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2 = 1000059004,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES = 1000168000,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES = 1000413001,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT = 1000237000,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PRIORITY_FEATURES_EXT = 1000238000,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2 = 1000059006,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR = 1000163000,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2 = 1000059001,
	VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES = 1000207000,
	VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO = 9,
	VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO = 1000207005,
	VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO = 1000207002,
	VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO = 1000207004,
	VK_STRUCTURE_TYPE_SUBMIT_INFO = 4,
	VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO = 1000207003,
	VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT = 1000247000,
	VK_SUCCESS = 0,
	VK_TIMEOUT = 2,
	VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT = 4,
};

typedef int32_t VkResult;
typedef uint32_t VkBool32;
typedef uintptr_t VkCommandBuffer;
typedef uintptr_t VkDevice;
typedef uintptr_t VkInstance;
typedef uintptr_t VkPhysicalDevice;
typedef uintptr_t VkQueue;
typedef uint64_t VkBuffer;
typedef uint64_t VkCommandPool;
typedef uint64_t VkDebugUtilsMessengerEXT;
typedef uint64_t VkDeviceMemory;
typedef uint64_t VkFence;
typedef uint64_t VkImage;
typedef uint64_t VkImageView;
typedef uint64_t VkSemaphore;

// These are only ever pointed to.
typedef struct VkAllocationCallbacks VkAllocationCallbacks;
typedef struct VkDebugUtilsLabelEXT VkDebugUtilsLabelEXT;
typedef struct VkCommandBufferInheritanceInfo VkCommandBufferInheritanceInfo;

typedef struct {
	uint32_t sType; const void *pNext; uint32_t objectType; uint64_t objectHandle; const char *pObjectName;
} VkDebugUtilsObjectNameInfoEXT;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; const char *pMessageIdName; int32_t messageIdNumber; const char
	*pMessage; uint32_t queueLabelCount; const VkDebugUtilsLabelEXT *pQueueLabels; uint32_t cmdBufLabelCount; const
	VkDebugUtilsLabelEXT *pCmdBufLabels; uint32_t objectCount; const VkDebugUtilsObjectNameInfoEXT *pObjects;
} VkDebugUtilsMessengerCallbackDataEXT;

typedef VkBool32(CALL *PFN_vkDebugUtilsMessengerCallbackEXT)(uint32_t, uint32_t, const VkDebugUtilsMessengerCallbackDataEXT *, void *);
typedef void(CALL *PFN_vkVoidFunction)(void);

typedef struct {
	char layerName[VK_MAX_EXTENSION_NAME_SIZE]; uint32_t specVersion, implementationVersion; char
	description[VK_MAX_DESCRIPTION_SIZE];
} VkLayerProperties;
typedef struct { char extensionName[VK_MAX_EXTENSION_NAME_SIZE]; uint32_t specVersion; } VkExtensionProperties;
typedef struct {
	VkBool32 robustBufferAccess, fullDrawIndexUint32, imageCubeArray, independentBlend, geometryShader, tessellationShader,
	sampleRateShading, dualSrcBlend, logicOp, multiDrawIndirect, drawIndirectFirstInstance, depthClamp, depthBiasClamp,
	fillModeNonSolid, depthBounds, wideLines, largePoints, alphaToOne, multiViewport, samplerAnisotropy, textureCompressionETC2,
	textureCompressionASTC_LDR, textureCompressionBC, occlusionQueryPrecise, pipelineStatisticsQuery,
	vertexPipelineStoresAndAtomics, fragmentStoresAndAtomics, shaderTessellationAndGeometryPointSize, shaderImageGatherExtended,
	shaderStorageImageExtendedFormats, shaderStorageImageMultisample, shaderStorageImageReadWithoutFormat,
	shaderStorageImageWriteWithoutFormat, shaderUniformBufferArrayDynamicIndexing, shaderSampledImageArrayDynamicIndexing,
	shaderStorageBufferArrayDynamicIndexing, shaderStorageImageArrayDynamicIndexing, shaderClipDistance, shaderCullDistance,
	shaderFloat64, shaderInt64, shaderInt16, shaderResourceResidency, shaderResourceMinLod, sparseBinding,
	sparseResidencyBuffer, sparseResidencyImage2D, sparseResidencyImage3D, sparseResidency2Samples, sparseResidency4Samples,
	sparseResidency8Samples, sparseResidency16Samples, sparseResidencyAliased, variableMultisampleRate, inheritedQueries;
} VkPhysicalDeviceFeatures;
typedef struct {
	uint32_t sType; void *pNext; VkBool32 constantAlphaColorBlendFactors, events, imageViewFormatReinterpretation,
	imageViewFormatSwizzle, imageView2DOn3DImage, multisampleArrayImage, mutableComparisonSamplers, pointPolygons,
	samplerMipLodBias, separateStencilMaskRef, shaderSampleRateInterpolationFunctions, tessellationIsolines,
	tessellationPointMode, triangleFans, vertexAttributeAccessBeyondStride;
} VkPhysicalDevicePortabilitySubsetFeaturesKHR;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags, queueFamilyIndex, queueCount; const float *pQueuePriorities;
} VkDeviceQueueCreateInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags, queueCreateInfoCount; const VkDeviceQueueCreateInfo *pQueueCreateInfos;
	uint32_t enabledLayerCount; const char *const *ppEnabledLayerNames; uint32_t enabledExtensionCount; const char *const
	*ppEnabledExtensionNames; const VkPhysicalDeviceFeatures *pEnabledFeatures;
} VkDeviceCreateInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags, messageSeverity, messageType; PFN_vkDebugUtilsMessengerCallbackEXT
	pfnUserCallback; void *pUserData;
} VkDebugUtilsMessengerCreateInfoEXT;
typedef struct {
	uint32_t sType; const void *pNext; const char *pApplicationName; uint32_t applicationVersion; const char *pEngineName;
	uint32_t engineVersion, apiVersion;
} VkApplicationInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; const VkApplicationInfo *pApplicationInfo; uint32_t enabledLayerCount;
	const char *const *ppEnabledLayerNames; uint32_t enabledExtensionCount; const char *const *ppEnabledExtensionNames;
} VkInstanceCreateInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t enabledValidationFeatureCount; const uint32_t *pEnabledValidationFeatures;
	uint32_t disabledValidationFeatureCount; const uint32_t *pDisabledValidationFeatures;
} VkValidationFeaturesEXT;
typedef struct { uint32_t width, height, depth; } VkExtent3D;
typedef struct {
	uint32_t queueFlags, queueCount, timestampValidBits; VkExtent3D minImageTransferGranularity;
} VkQueueFamilyProperties;
typedef struct {
	uint32_t maxImageDimension1D, maxImageDimension2D, maxImageDimension3D, maxImageDimensionCube, maxImageArrayLayers,
	maxTexelBufferElements, maxUniformBufferRange, maxStorageBufferRange, maxPushConstantsSize, maxMemoryAllocationCount,
	maxSamplerAllocationCount; uint64_t bufferImageGranularity, sparseAddressSpaceSize; uint32_t maxBoundDescriptorSets,
	maxPerStageDescriptorSamplers, maxPerStageDescriptorUniformBuffers, maxPerStageDescriptorStorageBuffers,
	maxPerStageDescriptorSampledImages, maxPerStageDescriptorStorageImages, maxPerStageDescriptorInputAttachments,
	maxPerStageResources, maxDescriptorSetSamplers, maxDescriptorSetUniformBuffers, maxDescriptorSetUniformBuffersDynamic,
	maxDescriptorSetStorageBuffers, maxDescriptorSetStorageBuffersDynamic, maxDescriptorSetSampledImages,
	maxDescriptorSetStorageImages, maxDescriptorSetInputAttachments, maxVertexInputAttributes, maxVertexInputBindings,
	maxVertexInputAttributeOffset, maxVertexInputBindingStride, maxVertexOutputComponents, maxTessellationGenerationLevel,
	maxTessellationPatchSize, maxTessellationControlPerVertexInputComponents, maxTessellationControlPerVertexOutputComponents,
	maxTessellationControlPerPatchOutputComponents, maxTessellationControlTotalOutputComponents,
	maxTessellationEvaluationInputComponents, maxTessellationEvaluationOutputComponents, maxGeometryShaderInvocations,
	maxGeometryInputComponents, maxGeometryOutputComponents, maxGeometryOutputVertices, maxGeometryTotalOutputComponents,
	maxFragmentInputComponents, maxFragmentOutputAttachments, maxFragmentDualSrcAttachments, maxFragmentCombinedOutputResources,
	maxComputeSharedMemorySize, maxComputeWorkGroupCount[3], maxComputeWorkGroupInvocations, maxComputeWorkGroupSize[3],
	subPixelPrecisionBits, subTexelPrecisionBits, mipmapPrecisionBits, maxDrawIndexedIndexValue, maxDrawIndirectCount; float
	maxSamplerLodBias, maxSamplerAnisotropy; uint32_t maxViewports, maxViewportDimensions[2]; float viewportBoundsRange[2];
	uint32_t viewportSubPixelBits; size_t minMemoryMapAlignment; uint64_t minTexelBufferOffsetAlignment,
	minUniformBufferOffsetAlignment, minStorageBufferOffsetAlignment; int32_t minTexelOffset; uint32_t maxTexelOffset; int32_t
	minTexelGatherOffset; uint32_t maxTexelGatherOffset; float minInterpolationOffset, maxInterpolationOffset; uint32_t
	subPixelInterpolationOffsetBits, maxFramebufferWidth, maxFramebufferHeight, maxFramebufferLayers,
	framebufferColorSampleCounts, framebufferDepthSampleCounts, framebufferStencilSampleCounts,
	framebufferNoAttachmentsSampleCounts, maxColorAttachments, sampledImageColorSampleCounts, sampledImageIntegerSampleCounts,
	sampledImageDepthSampleCounts, sampledImageStencilSampleCounts, storageImageSampleCounts, maxSampleMaskWords; VkBool32
	timestampComputeAndGraphics; float timestampPeriod; uint32_t maxClipDistances, maxCullDistances,
	maxCombinedClipAndCullDistances, discreteQueuePriorities; float pointSizeRange[2], lineWidthRange[2], pointSizeGranularity,
	lineWidthGranularity; VkBool32 strictLines, standardSampleLocations; uint64_t optimalBufferCopyOffsetAlignment,
	optimalBufferCopyRowPitchAlignment, nonCoherentAtomSize;
} VkPhysicalDeviceLimits;
typedef struct {
	VkBool32 residencyStandard2DBlockShape, residencyStandard2DMultisampleBlockShape, residencyStandard3DBlockShape,
	residencyAlignedMipSize, residencyNonResidentStrict;
} VkPhysicalDeviceSparseProperties;
typedef struct {
	uint32_t apiVersion, driverVersion, vendorID, deviceID, deviceType; char deviceName[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
	uint8_t pipelineCacheUUID[VK_UUID_SIZE]; VkPhysicalDeviceLimits limits; VkPhysicalDeviceSparseProperties sparseProperties;
} VkPhysicalDeviceProperties;
typedef struct { uint32_t propertyFlags, heapIndex; } VkMemoryType;
typedef struct { uint64_t size; uint32_t flags; } VkMemoryHeap;
typedef struct {
	uint32_t memoryTypeCount; VkMemoryType memoryTypes[VK_MAX_MEMORY_TYPES]; uint32_t memoryHeapCount; VkMemoryHeap
	memoryHeaps[VK_MAX_MEMORY_HEAPS];
} VkPhysicalDeviceMemoryProperties;
typedef struct { uint8_t major, minor, subminor, patch; } VkConformanceVersion;
typedef struct {
	uint32_t sType; void *pNext; uint32_t driverID; char driverName[VK_MAX_DRIVER_NAME_SIZE],
	driverInfo[VK_MAX_DRIVER_INFO_SIZE]; VkConformanceVersion conformanceVersion;
} VkPhysicalDeviceDriverProperties;
typedef struct {
	uint32_t sType; void *pNext; uint32_t maxPerSetDescriptors; uint64_t maxMemoryAllocationSize;
} VkPhysicalDeviceMaintenance3Properties;
typedef struct { uint32_t sType; void *pNext; uint64_t maxBufferSize; } VkPhysicalDeviceMaintenance4Properties;
typedef struct { uint32_t sType; void *pNext; VkPhysicalDeviceProperties properties; } VkPhysicalDeviceProperties2;
typedef struct { uint32_t sType; void *pNext; VkPhysicalDeviceFeatures features; } VkPhysicalDeviceFeatures2;
typedef struct { uint32_t linearTilingFeatures, optimalTilingFeatures, bufferFeatures; } VkFormatProperties;
typedef struct { uint32_t sType; void *pNext; VkFormatProperties formatProperties; } VkFormatProperties2;
typedef struct { uint32_t sType; void *pNext; uint64_t linearTilingFeatures, optimalTilingFeatures, bufferFeatures; } VkFormatProperties3;
typedef struct {
	VkExtent3D maxExtent; uint32_t maxMipLevels, maxArrayLayers, sampleCounts; uint64_t maxResourceSize;
} VkImageFormatProperties;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags, queueFamilyIndex; } VkCommandPoolCreateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags; } VkFenceCreateInfo;
typedef struct {
	uint32_t sType; const void *pNext; VkCommandPool commandPool; uint32_t level, commandBufferCount;
} VkCommandBufferAllocateInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t waitSemaphoreCount; const VkSemaphore *pWaitSemaphores; const uint32_t
	*pWaitDstStageMask; uint32_t commandBufferCount; const VkCommandBuffer *pCommandBuffers; uint32_t signalSemaphoreCount;
	const VkSemaphore *pSignalSemaphores;
} VkSubmitInfo;
typedef struct { uint32_t sType; void *pNext; VkBool32 timelineSemaphore; } VkPhysicalDeviceTimelineSemaphoreFeatures;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags; } VkSemaphoreCreateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t semaphoreType; uint64_t initialValue; } VkSemaphoreTypeCreateInfo;
typedef struct { uint32_t sType; const void *pNext; VkSemaphore semaphore; uint64_t value; } VkSemaphoreSignalInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags, semaphoreCount; const VkSemaphore *pSemaphores; const uint64_t *pValues;
} VkSemaphoreWaitInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t waitSemaphoreValueCount; const uint64_t *pWaitSemaphoreValues; uint32_t
	signalSemaphoreValueCount; const uint64_t *pSignalSemaphoreValues;
} VkTimelineSemaphoreSubmitInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; const VkCommandBufferInheritanceInfo *pInheritanceInfo;
} VkCommandBufferBeginInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t srcAccessMask, dstAccessMask; } VkMemoryBarrier;
typedef struct { uint32_t aspectMask, baseMipLevel, levelCount, baseArrayLayer, layerCount; } VkImageSubresourceRange;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t srcAccessMask, dstAccessMask, oldLayout, newLayout, srcQueueFamilyIndex,
	dstQueueFamilyIndex; VkImage image; VkImageSubresourceRange subresourceRange;
} VkImageMemoryBarrier;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t srcAccessMask, dstAccessMask, srcQueueFamilyIndex, dstQueueFamilyIndex; VkBuffer
	buffer; uint64_t offset, size;
} VkBufferMemoryBarrier;
typedef struct { uint64_t srcOffset, dstOffset, size; } VkBufferCopy;
typedef struct { uint32_t aspectMask, mipLevel, baseArrayLayer, layerCount; } VkImageSubresourceLayers;
typedef struct { int32_t x, y, z; } VkOffset3D;
typedef struct {
	uint64_t bufferOffset; uint32_t bufferRowLength, bufferImageHeight; VkImageSubresourceLayers imageSubresource; VkOffset3D
	imageOffset; VkExtent3D imageExtent;
} VkBufferImageCopy;
typedef struct {
	VkImageSubresourceLayers srcSubresource; VkOffset3D srcOffsets[2]; VkImageSubresourceLayers dstSubresource; VkOffset3D
	dstOffsets[2];
} VkImageBlit;
typedef struct { uint64_t size, alignment; uint32_t memoryTypeBits; } VkMemoryRequirements;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; uint64_t size; uint32_t usage, sharingMode, queueFamilyIndexCount; const
	uint32_t *pQueueFamilyIndices;
} VkBufferCreateInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags, imageType, format; VkExtent3D extent; uint32_t mipLevels, arrayLayers,
	samples, tiling, usage, sharingMode, queueFamilyIndexCount; const uint32_t *pQueueFamilyIndices; uint32_t initialLayout;
} VkImageCreateInfo;
typedef struct {
	uint32_t sType; void *pNext; VkBool32 prefersDedicatedAllocation, requiresDedicatedAllocation;
} VkMemoryDedicatedRequirements;
typedef struct { uint32_t sType; void *pNext; VkMemoryRequirements memoryRequirements; } VkMemoryRequirements2;
typedef struct { uint32_t sType; const void *pNext; VkImage image; } VkImageMemoryRequirementsInfo2;
typedef struct { uint32_t sType; const void *pNext; VkBuffer buffer; } VkBufferMemoryRequirementsInfo2;
typedef struct { uint32_t r, g, b, a; } VkComponentMapping;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; VkImage image; uint32_t viewType, format; VkComponentMapping components;
	VkImageSubresourceRange subresourceRange;
} VkImageViewCreateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t usage; } VkImageViewUsageCreateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t viewFormatCount; const uint32_t *pViewFormats; } VkImageFormatListCreateInfo;
typedef struct { uint32_t sType; const void *pNext; uint64_t allocationSize; uint32_t memoryTypeIndex; } VkMemoryAllocateInfo;
typedef struct { uint32_t sType; const void *pNext; VkImage image; VkBuffer buffer; } VkMemoryDedicatedAllocateInfo;
typedef struct { uint32_t sType; const void *pNext; } VkBaseInStructure;
typedef struct { uint32_t sType; const void *pNext; uint32_t handleTypes; } VkExternalMemoryBufferCreateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t handleTypes; } VkExternalMemoryImageCreateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t handleTypes; } VkExportMemoryAllocateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t handleType; int fd; } VkImportMemoryFdInfoKHR;
typedef struct { uint32_t sType; const void *pNext; uint32_t handleType; void *handle; const void *name; } VkImportMemoryWin32HandleInfoKHR;
typedef struct { uint32_t sType; const void *pNext; VkDeviceMemory memory; uint32_t handleType; } VkMemoryGetFdInfoKHR;
typedef struct { uint32_t sType; const void *pNext; VkDeviceMemory memory; uint32_t handleType; } VkMemoryGetWin32HandleInfoKHR;
typedef struct { uint32_t externalMemoryFeatures, exportFromImportedHandleTypes, compatibleHandleTypes; } VkExternalMemoryProperties;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags, usage, handleType; } VkPhysicalDeviceExternalBufferInfo;
typedef struct { uint32_t sType; void *pNext; VkExternalMemoryProperties externalMemoryProperties; } VkExternalBufferProperties;
typedef struct { uint32_t sType; const void *pNext; uint32_t format, type, tiling, usage, flags; } VkPhysicalDeviceImageFormatInfo2;
typedef struct { uint32_t sType; const void *pNext; uint32_t handleType; } VkPhysicalDeviceExternalImageFormatInfo;
typedef struct { uint32_t sType; void *pNext; VkImageFormatProperties imageFormatProperties; } VkImageFormatProperties2;
typedef struct { uint32_t sType; void *pNext; VkExternalMemoryProperties externalMemoryProperties; } VkExternalImageFormatProperties;
typedef struct { uint32_t sType; const void *pNext; VkDeviceMemory memory; uint64_t offset, size; } VkMappedMemoryRange;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags, deviceMask; } VkMemoryAllocateFlagsInfo;
typedef struct { uint32_t sType; const void *pNext; float priority; } VkMemoryPriorityAllocateInfoEXT;
typedef struct { uint32_t sType; const void *pNext; VkBuffer buffer; } VkBufferDeviceAddressInfo;
typedef struct {
	uint32_t sType; void *pNext; VkBool32 bufferDeviceAddress, bufferDeviceAddressCaptureReplay, bufferDeviceAddressMultiDevice;
} VkPhysicalDeviceBufferDeviceAddressFeatures;
typedef struct { uint32_t sType; void *pNext; VkBool32 memoryPriority; } VkPhysicalDeviceMemoryPriorityFeaturesEXT;
typedef struct {
	uint32_t sType; void *pNext; VkPhysicalDeviceMemoryProperties memoryProperties;
} VkPhysicalDeviceMemoryProperties2;
typedef struct {
	uint32_t sType; void *pNext; uint64_t heapBudget[VK_MAX_MEMORY_HEAPS], heapUsage[VK_MAX_MEMORY_HEAPS];
} VkPhysicalDeviceMemoryBudgetPropertiesEXT;
typedef struct {
	VkImageSubresourceLayers srcSubresource; VkOffset3D srcOffset; VkImageSubresourceLayers dstSubresource; VkOffset3D dstOffset;
	VkExtent3D extent;
} VkImageCopy;
typedef struct { uint32_t aspectMask; VkExtent3D imageGranularity; uint32_t flags; } VkSparseImageFormatProperties;
typedef struct {
	VkSparseImageFormatProperties formatProperties; uint32_t imageMipTailFirstLod; uint64_t imageMipTailSize, imageMipTailOffset,
	imageMipTailStride;
} VkSparseImageMemoryRequirements;
typedef struct { uint32_t aspectMask, mipLevel, arrayLayer; } VkImageSubresource;
typedef struct { uint64_t resourceOffset, size; VkDeviceMemory memory; uint64_t memoryOffset; uint32_t flags; } VkSparseMemoryBind;
typedef struct {
	VkImageSubresource subresource; VkOffset3D offset; VkExtent3D extent; VkDeviceMemory memory; uint64_t memoryOffset; uint32_t flags;
} VkSparseImageMemoryBind;
typedef struct { VkImage image; uint32_t bindCount; const VkSparseMemoryBind *pBinds; } VkSparseImageOpaqueMemoryBindInfo;
typedef struct { VkImage image; uint32_t bindCount; const VkSparseImageMemoryBind *pBinds; } VkSparseImageMemoryBindInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t waitSemaphoreCount; const VkSemaphore *pWaitSemaphores; uint32_t bufferBindCount;
	const void *pBufferBinds; uint32_t imageOpaqueBindCount; const VkSparseImageOpaqueMemoryBindInfo *pImageOpaqueBinds; uint32_t
	imageBindCount; const VkSparseImageMemoryBindInfo *pImageBinds; uint32_t signalSemaphoreCount; const VkSemaphore *pSignalSemaphores;
} VkBindSparseInfo;

#define LOADER_FUNCTIONS(F) \
	F(VkResult, vkCreateInstance, (const VkInstanceCreateInfo *, const VkAllocationCallbacks *, VkInstance *)) \
	F(void, vkDestroyInstance, (VkInstance, const VkAllocationCallbacks *)) \
	F(VkResult, vkEnumerateInstanceExtensionProperties, (const char *, uint32_t *, VkExtensionProperties *)) \
	F(VkResult, vkEnumerateInstanceLayerProperties, (uint32_t *, VkLayerProperties *)) \
	F(VkResult, vkEnumerateInstanceVersion, (uint32_t *)) \
	F(PFN_vkVoidFunction, vkGetInstanceProcAddr, (VkInstance, const char *))

#define DEBUG_FUNCTIONS(F) \
	F(VkResult, vkCreateDebugUtilsMessengerEXT, (VkInstance, const VkDebugUtilsMessengerCreateInfoEXT *, const VkAllocationCallbacks *, VkDebugUtilsMessengerEXT *)) \
	F(void, vkDestroyDebugUtilsMessengerEXT, (VkInstance, VkDebugUtilsMessengerEXT, const VkAllocationCallbacks *))

#define INSTANCE_FUNCTIONS(F) \
	F(VkResult, vkCreateDevice, (VkPhysicalDevice, const VkDeviceCreateInfo *, const VkAllocationCallbacks *, VkDevice *)) \
	F(void, vkDestroyDevice, (VkDevice, const VkAllocationCallbacks *)) \
	F(VkResult, vkEnumerateDeviceExtensionProperties, (VkPhysicalDevice, const char *, uint32_t *, VkExtensionProperties *)) \
	F(VkResult, vkEnumeratePhysicalDevices, (VkInstance, uint32_t *, VkPhysicalDevice *)) \
	F(PFN_vkVoidFunction, vkGetDeviceProcAddr, (VkDevice, const char *)) \
	F(void, vkGetPhysicalDeviceExternalBufferProperties, (VkPhysicalDevice, const VkPhysicalDeviceExternalBufferInfo *, VkExternalBufferProperties *)) \
	F(void, vkGetPhysicalDeviceFeatures2, (VkPhysicalDevice, VkPhysicalDeviceFeatures2 *)) \
	F(void, vkGetPhysicalDeviceFormatProperties, (VkPhysicalDevice, uint32_t, VkFormatProperties *)) \
	F(void, vkGetPhysicalDeviceFormatProperties2, (VkPhysicalDevice, uint32_t, VkFormatProperties2 *)) \
	F(VkResult, vkGetPhysicalDeviceImageFormatProperties, (VkPhysicalDevice, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, VkImageFormatProperties *)) \
	F(VkResult, vkGetPhysicalDeviceImageFormatProperties2, (VkPhysicalDevice, const VkPhysicalDeviceImageFormatInfo2 *, VkImageFormatProperties2 *)) \
	F(void, vkGetPhysicalDeviceMemoryProperties, (VkPhysicalDevice, VkPhysicalDeviceMemoryProperties *)) \
	F(void, vkGetPhysicalDeviceMemoryProperties2, (VkPhysicalDevice, VkPhysicalDeviceMemoryProperties2 *)) \
	F(void, vkGetPhysicalDeviceProperties, (VkPhysicalDevice, VkPhysicalDeviceProperties *)) \
	F(void, vkGetPhysicalDeviceProperties2, (VkPhysicalDevice, VkPhysicalDeviceProperties2 *)) \
	F(void, vkGetPhysicalDeviceQueueFamilyProperties, (VkPhysicalDevice, uint32_t *, VkQueueFamilyProperties *)) \
	F(void, vkGetPhysicalDeviceSparseImageFormatProperties, (VkPhysicalDevice, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t *, VkSparseImageFormatProperties *))

#define TIMELINE_FUNCTIONS(F) \
	F(VkResult, vkSignalSemaphore, (VkDevice, const VkSemaphoreSignalInfo *)) \
	F(VkResult, vkWaitSemaphores, (VkDevice, const VkSemaphoreWaitInfo *, uint64_t))

#define EXPORT_FUNCTIONS(F) \
	F(VkResult, vkGetMemoryFdKHR, (VkDevice, const VkMemoryGetFdInfoKHR *, int *)) \
	F(VkResult, vkGetMemoryWin32HandleKHR, (VkDevice, const VkMemoryGetWin32HandleInfoKHR *, void **))

#define OPTIONAL_FUNCTIONS(F) \
	F(uint64_t, vkGetBufferDeviceAddress, (VkDevice, const VkBufferDeviceAddressInfo *)) \
	F(VkResult, vkSetDebugUtilsObjectNameEXT, (VkDevice, const VkDebugUtilsObjectNameInfoEXT *))

#define DEVICE_FUNCTIONS(F) \
	F(VkResult, vkAllocateCommandBuffers, (VkDevice, const VkCommandBufferAllocateInfo *, VkCommandBuffer *)) \
	F(VkResult, vkAllocateMemory, (VkDevice, const VkMemoryAllocateInfo *, const VkAllocationCallbacks *, VkDeviceMemory *)) \
	F(VkResult, vkBeginCommandBuffer, (VkCommandBuffer, const VkCommandBufferBeginInfo *)) \
	F(VkResult, vkBindBufferMemory, (VkDevice, VkBuffer, VkDeviceMemory, uint64_t)) \
	F(VkResult, vkBindImageMemory, (VkDevice, VkImage, VkDeviceMemory, uint64_t)) \
	F(void, vkCmdBlitImage, (VkCommandBuffer, VkImage, uint32_t, VkImage, uint32_t, uint32_t, const VkImageBlit *, uint32_t)) \
	F(void, vkCmdCopyBuffer, (VkCommandBuffer, VkBuffer, VkBuffer, uint32_t, const VkBufferCopy *)) \
	F(void, vkCmdCopyBufferToImage, (VkCommandBuffer, VkBuffer, VkImage, uint32_t, uint32_t, const VkBufferImageCopy *)) \
	F(void, vkCmdCopyImage, (VkCommandBuffer, VkImage, uint32_t, VkImage, uint32_t, uint32_t, const VkImageCopy *)) \
	F(void, vkCmdCopyImageToBuffer, (VkCommandBuffer, VkImage, uint32_t, VkBuffer, uint32_t, const VkBufferImageCopy *)) \
	F(void, vkCmdPipelineBarrier, (VkCommandBuffer, uint32_t, uint32_t, uint32_t, uint32_t, const VkMemoryBarrier *, uint32_t, const VkBufferMemoryBarrier *, uint32_t, const VkImageMemoryBarrier *)) \
	F(VkResult, vkCreateBuffer, (VkDevice, const VkBufferCreateInfo *, const VkAllocationCallbacks *, VkBuffer *)) \
	F(VkResult, vkCreateCommandPool, (VkDevice, const VkCommandPoolCreateInfo *, const VkAllocationCallbacks *, VkCommandPool *)) \
	F(VkResult, vkCreateFence, (VkDevice, const VkFenceCreateInfo *, const VkAllocationCallbacks *, VkFence *)) \
	F(VkResult, vkCreateImage, (VkDevice, const VkImageCreateInfo *, const VkAllocationCallbacks *, VkImage *)) \
	F(VkResult, vkCreateImageView, (VkDevice, const VkImageViewCreateInfo *, const VkAllocationCallbacks *, VkImageView *)) \
	F(VkResult, vkCreateSemaphore, (VkDevice, const VkSemaphoreCreateInfo *, const VkAllocationCallbacks *, VkSemaphore *)) \
	F(void, vkDestroyBuffer, (VkDevice, VkBuffer, const VkAllocationCallbacks *)) \
	F(void, vkDestroyCommandPool, (VkDevice, VkCommandPool, const VkAllocationCallbacks *)) \
	F(void, vkDestroyFence, (VkDevice, VkFence, const VkAllocationCallbacks *)) \
	F(void, vkDestroyImage, (VkDevice, VkImage, const VkAllocationCallbacks *)) \
	F(void, vkDestroyImageView, (VkDevice, VkImageView, const VkAllocationCallbacks *)) \
	F(void, vkDestroySemaphore, (VkDevice, VkSemaphore, const VkAllocationCallbacks *)) \
	F(VkResult, vkEndCommandBuffer, (VkCommandBuffer)) \
	F(VkResult, vkFlushMappedMemoryRanges, (VkDevice, uint32_t, const VkMappedMemoryRange *)) \
	F(void, vkFreeCommandBuffers, (VkDevice, VkCommandPool, uint32_t, const VkCommandBuffer *)) \
	F(void, vkFreeMemory, (VkDevice, VkDeviceMemory, const VkAllocationCallbacks *)) \
	F(void, vkGetBufferMemoryRequirements2, (VkDevice, const VkBufferMemoryRequirementsInfo2 *, VkMemoryRequirements2 *)) \
	F(void, vkGetDeviceQueue, (VkDevice, uint32_t, uint32_t, VkQueue *)) \
	F(VkResult, vkGetFenceStatus, (VkDevice, VkFence)) \
	F(void, vkGetImageMemoryRequirements2, (VkDevice, const VkImageMemoryRequirementsInfo2 *, VkMemoryRequirements2 *)) \
	F(void, vkGetImageSparseMemoryRequirements, (VkDevice, VkImage, uint32_t *, VkSparseImageMemoryRequirements *)) \
	F(VkResult, vkInvalidateMappedMemoryRanges, (VkDevice, uint32_t, const VkMappedMemoryRange *)) \
	F(VkResult, vkMapMemory, (VkDevice, VkDeviceMemory, uint64_t, uint64_t, uint32_t, void **)) \
	F(VkResult, vkQueueBindSparse, (VkQueue, uint32_t, const VkBindSparseInfo *, VkFence)) \
	F(VkResult, vkQueueSubmit, (VkQueue, uint32_t, const VkSubmitInfo *, VkFence)) \
	F(VkResult, vkResetFences, (VkDevice, uint32_t, const VkFence *)) \
	F(void, vkUnmapMemory, (VkDevice, VkDeviceMemory)) \
	F(VkResult, vkWaitForFences, (VkDevice, uint32_t, const VkFence *, VkBool32, uint64_t))

#endif
