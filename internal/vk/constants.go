package vk

// #include "api.h"
import "C"

// Versions of the API, as Vulkan packs them.
const (
	Version11 = 1<<22 | 1<<12
	Version12 = 1<<22 | 2<<12
	Version13 = 1<<22 | 3<<12
)

// Names of layers and extensions.
const (
	ValidationLayer        = "VK_LAYER_KHRONOS_validation"
	DebugUtils             = C.VK_EXT_DEBUG_UTILS_EXTENSION_NAME
	PortabilityEnumeration = C.VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME
	PortabilitySubset      = C.VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME
	MemoryBudget           = C.VK_EXT_MEMORY_BUDGET_EXTENSION_NAME
	MemoryPriority         = C.VK_EXT_MEMORY_PRIORITY_EXTENSION_NAME
	BufferDeviceAddress    = C.VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME
	Maintenance4           = C.VK_KHR_MAINTENANCE_4_EXTENSION_NAME
)

// Kinds of GPU, and what a queue can do.
const (
	IntegratedGPU = C.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
	DiscreteGPU   = C.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
	VirtualGPU    = C.VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU
	QueueGraphics = C.VK_QUEUE_GRAPHICS_BIT
)

// Usages of a buffer.
const (
	BufferTransfer     = C.VK_BUFFER_USAGE_TRANSFER_SRC_BIT | C.VK_BUFFER_USAGE_TRANSFER_DST_BIT
	BufferVertex       = C.VK_BUFFER_USAGE_VERTEX_BUFFER_BIT
	BufferIndex        = C.VK_BUFFER_USAGE_INDEX_BUFFER_BIT
	BufferUniform      = C.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
	BufferIndirect     = C.VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT
	BufferStorage      = C.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
	BufferUniformTexel = C.VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT
	BufferAddressed    = C.VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
	BufferStorageTexel = C.VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT
)

// Usages of an image.
const (
	ImageTransfer    = C.VK_IMAGE_USAGE_TRANSFER_SRC_BIT | C.VK_IMAGE_USAGE_TRANSFER_DST_BIT
	ImageSampled     = C.VK_IMAGE_USAGE_SAMPLED_BIT
	ImageStorage     = C.VK_IMAGE_USAGE_STORAGE_BIT
	ImageTransient   = C.VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT
	ImageColorTarget = C.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
	ImageDepthTarget = C.VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
)

// What a format can be used for.
const (
	FormatTransfer    = C.VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | C.VK_FORMAT_FEATURE_TRANSFER_DST_BIT
	FormatSampled     = C.VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT
	FormatStorage     = C.VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT
	FormatColorTarget = C.VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT
	FormatDepthTarget = C.VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT
	FormatLinearBlit  = C.VK_FORMAT_FEATURE_BLIT_SRC_BIT | C.VK_FORMAT_FEATURE_BLIT_DST_BIT |
		C.VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT
)

// Shapes of images and views.
const (
	Image2D        = C.VK_IMAGE_TYPE_2D
	Image3D        = C.VK_IMAGE_TYPE_3D
	CubeCompatible = C.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT
	View2D         = C.VK_IMAGE_VIEW_TYPE_2D
	View2DArray    = C.VK_IMAGE_VIEW_TYPE_2D_ARRAY
	View3D         = C.VK_IMAGE_VIEW_TYPE_3D
	ViewCube       = C.VK_IMAGE_VIEW_TYPE_CUBE
	ViewCubeArray  = C.VK_IMAGE_VIEW_TYPE_CUBE_ARRAY
)

// Aspects of an image.
const (
	AspectColor   = C.VK_IMAGE_ASPECT_COLOR_BIT
	AspectDepth   = C.VK_IMAGE_ASPECT_DEPTH_BIT
	AspectStencil = C.VK_IMAGE_ASPECT_STENCIL_BIT
)

// Layouts of an image.
const (
	LayoutUndefined   = C.VK_IMAGE_LAYOUT_UNDEFINED
	LayoutGeneral     = C.VK_IMAGE_LAYOUT_GENERAL
	LayoutColorTarget = C.VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
	LayoutDepthTarget = C.VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL
	LayoutShaderRead  = C.VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
	LayoutTransferSrc = C.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
	LayoutTransferDst = C.VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL
)
