package vk

/*
#include "table.h"

static VkResult gpu_extensions(instance_table *t, VkPhysicalDevice gpu, uint32_t *n, VkExtensionProperties *out) {
	return t->vkEnumerateDeviceExtensionProperties(gpu, NULL, n, out);
}

static void gpu_queues(instance_table *t, VkPhysicalDevice gpu, uint32_t *n, VkQueueFamilyProperties *out) {
	t->vkGetPhysicalDeviceQueueFamilyProperties(gpu, n, out);
}

static void gpu_basics(instance_table *t, VkPhysicalDevice gpu, VkPhysicalDeviceProperties *p, VkPhysicalDeviceMemoryProperties *m) {
	t->vkGetPhysicalDeviceProperties(gpu, p);
	t->vkGetPhysicalDeviceMemoryProperties(gpu, m);
}

typedef struct {
	uint64_t max_allocation, max_buffer;
	VkPhysicalDeviceDriverProperties driver;
	VkPhysicalDeviceFeatures features;
	VkBool32 multisample_arrays, addresses, priorities;
} gpu_details;

static gpu_details describe_gpu(instance_table *t, VkPhysicalDevice gpu, _Bool has_driver, _Bool has_maintenance4, _Bool subset,
		_Bool has_addresses, _Bool has_priorities) {
	gpu_details out = {.driver.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
	VkPhysicalDeviceMaintenance3Properties m3 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
	VkPhysicalDeviceMaintenance4Properties m4 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES};
	VkPhysicalDeviceProperties2 p = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &m3};
	if (has_maintenance4) CHAIN(p, m4);
	if (has_driver) CHAIN(p, out.driver);
	t->vkGetPhysicalDeviceProperties2(gpu, &p);
	out.driver.pNext = NULL;
	out.max_allocation = m3.maxMemoryAllocationSize;
	out.max_buffer = m4.maxBufferSize;

	VkPhysicalDevicePortabilitySubsetFeaturesKHR portable = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR};
	VkPhysicalDeviceFeatures2 f = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = subset ? &portable : NULL};
	VkPhysicalDeviceBufferDeviceAddressFeatures address = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES};
	VkPhysicalDeviceMemoryPriorityFeaturesEXT priority = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PRIORITY_FEATURES_EXT};
	if (has_addresses) CHAIN(f, address);
	if (has_priorities) CHAIN(f, priority);
	t->vkGetPhysicalDeviceFeatures2(gpu, &f);
	out.addresses = address.bufferDeviceAddress;
	out.priorities = priority.memoryPriority;
	out.features = f.features;
	out.multisample_arrays = !subset || portable.multisampleArrayImage;
	return out;
}

typedef struct { uint64_t budget, usage; } heap_budget;

static void budgets(instance_table *t, VkPhysicalDevice gpu, heap_budget *out, size_t n) {
	VkPhysicalDeviceMemoryBudgetPropertiesEXT b = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
	VkPhysicalDeviceMemoryProperties2 p = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &b};
	t->vkGetPhysicalDeviceMemoryProperties2(gpu, &p);
	for (size_t i = 0; i < n; i++) out[i] = (heap_budget){b.heapBudget[i], b.heapUsage[i]};
}

static uint32_t format_features(instance_table *t, VkPhysicalDevice gpu, uint32_t format) {
	VkFormatProperties p = {0};
	t->vkGetPhysicalDeviceFormatProperties(gpu, format, &p);
	return p.optimalTilingFeatures;
}

static VkResult image_limits(instance_table *t, VkPhysicalDevice gpu, uint32_t format, uint32_t type, uint32_t usage, uint32_t flags,
		VkImageFormatProperties *out) {
	return t->vkGetPhysicalDeviceImageFormatProperties(gpu, format, type, VK_IMAGE_TILING_OPTIMAL, usage, flags, out);
}
*/
import "C"

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/resmgr/resmgr/internal/driver"
)

// GPU is a physical device. Below version 1.1 only its name, kind, version, memory and Limits are filled in.
type GPU struct {
	Name    string
	Driver  string // its name and version, for people; may be empty
	Kind    uint32
	Version uint32
	Queues  []uint32       // each family's flags
	Grains  []driver.Grain // and its granularity of transfers
	Heaps   []driver.Heap
	Types   []driver.MemoryType
	Limits  driver.Limits
	// Features are those that it has, of which a device may enable fewer.
	Features   Features
	Extensions []string
	Instance   *Instance

	MaxBufferSize, SparseSpace      uint64
	MaxTargetWidth, MaxTargetHeight uint32

	table  *C.instance_table
	handle C.VkPhysicalDevice
	subset bool // a device must enable PortabilitySubset

	fragmentStores C.VkBool32 // shaders that record feedback need it
}

// VersionString spells out a packed version.
func VersionString(v uint32) string { return fmt.Sprintf("%d.%d.%d", v>>22&0x7f, v>>12&0x3ff, v&0xfff) }

// GPU describes one of the instance's physical devices.
func (in *Instance) GPU(handle uintptr) (*GPU, error) {
	g := &GPU{Instance: in, table: in.table, handle: C.VkPhysicalDevice(handle)}
	var props C.VkPhysicalDeviceProperties
	var memory C.VkPhysicalDeviceMemoryProperties
	C.gpu_basics(g.table, g.handle, &props, &memory)
	g.Name, g.Kind, g.Version = C.GoString(&props.deviceName[0]), uint32(props.deviceType), uint32(props.apiVersion)
	g.describeMemory(&memory, &props.limits)
	if !g.core(Version11) {
		return g, nil
	}

	extensions, err := extensionNames(func(n *C.uint32_t, out *C.VkExtensionProperties) C.VkResult {
		return C.gpu_extensions(g.table, g.handle, n, out)
	})
	if err != nil {
		return nil, fmt.Errorf("listing the extensions of %s: %w", g.Name, err)
	}
	g.Extensions = extensions
	has := func(extension string) bool { return slices.Contains(extensions, extension) }
	g.subset = has(PortabilitySubset)
	core13 := g.core(Version13)
	details := C.describe_gpu(g.table, g.handle, C._Bool(core13 || has(C.VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)),
		C._Bool(core13 || has(Maintenance4)), C._Bool(g.subset), C._Bool(g.core(Version12) || has(BufferDeviceAddress)), C._Bool(has(MemoryPriority)))
	if name := C.GoString(&details.driver.driverName[0]); name != "" {
		g.Driver = name + " " + C.GoString(&details.driver.driverInfo[0])
	}

	families, _ := enumerate(func(n *C.uint32_t, out *C.VkQueueFamilyProperties) C.VkResult {
		C.gpu_queues(g.table, g.handle, n, out)
		return C.VK_SUCCESS
	})
	for _, f := range families {
		g.Queues = append(g.Queues, uint32(f.queueFlags))
		grain := f.minImageTransferGranularity
		g.Grains = append(g.Grains, driver.Grain{Width: uint32(grain.width), Height: uint32(grain.height), Depth: uint32(grain.depth)})
	}

	l, f := &props.limits, &details.features
	g.Limits.MaxAllocationSize = min(cmp.Or(uint64(details.max_allocation), math.MaxInt64), math.MaxInt64)
	g.MaxBufferSize = min(cmp.Or(uint64(details.max_buffer), math.MaxInt64), g.Limits.MaxAllocationSize)
	g.MaxTargetWidth, g.MaxTargetHeight = uint32(l.maxFramebufferWidth), uint32(l.maxFramebufferHeight)
	g.SparseSpace, g.fragmentStores = uint64(l.sparseAddressSpaceSize), f.fragmentStoresAndAtomics
	g.Features = Features{
		TextureCompressionBC:          f.textureCompressionBC != 0,
		TextureCompressionETC2:        f.textureCompressionETC2 != 0,
		TextureCompressionASTCLDR:     f.textureCompressionASTC_LDR != 0,
		ImageCubeArray:                f.imageCubeArray != 0,
		ShaderStorageImageMultisample: f.shaderStorageImageMultisample != 0,
		MultisampleArrayImage:         details.multisample_arrays != 0,
		BufferDeviceAddress:           details.addresses != 0,
		MemoryPriority:                details.priorities != 0,
		TimelineSemaphore:             g.hasTimelines(),
		HostImageCopy:                 g.hasHostCopies(),
		SparseResidency:               f.sparseBinding != 0 && f.sparseResidencyImage2D != 0,
	}
	return g, nil
}

func (g *GPU) describeMemory(memory *C.VkPhysicalDeviceMemoryProperties, l *C.VkPhysicalDeviceLimits) {
	for _, h := range memory.memoryHeaps[:memory.memoryHeapCount] {
		g.Heaps = append(g.Heaps, driver.Heap{Size: uint64(h.size), DeviceLocal: h.flags&C.VK_MEMORY_HEAP_DEVICE_LOCAL_BIT != 0})
	}
	for _, t := range memory.memoryTypes[:memory.memoryTypeCount] {
		g.Types = append(g.Types, driver.MemoryType{Heap: int(t.heapIndex), Flags: driver.MemoryFlags(t.propertyFlags)})
	}

	g.Limits = driver.Limits{
		Granularity:       max(uint64(l.bufferImageGranularity), 1),
		Atom:              max(uint64(l.nonCoherentAtomSize), 1),
		MaxAllocations:    cmp.Or(uint64(l.maxMemoryAllocationCount), math.MaxUint32),
		MaxAllocationSize: math.MaxInt64,
		UniformAlign:      max(uint64(l.minUniformBufferOffsetAlignment), 1),
		StorageAlign:      max(uint64(l.minStorageBufferOffsetAlignment), 1),
	}
}

// core reports whether a device can use the core of a version.
func (g *GPU) core(version uint32) bool { return min(g.Version, g.Instance.Version) >= version }

var _ [C.sizeof_heap_budget]byte = [unsafe.Sizeof(driver.HeapBudget{})]byte{}

// Budgets asks MemoryBudget about each heap.
func (g *GPU) Budgets(heaps []driver.HeapBudget) {
	C.budgets(g.table, g.handle, mirror[C.heap_budget](unsafe.SliceData(heaps)), C.size_t(min(len(heaps), len(g.Heaps))))
}

// Handle returns the VkPhysicalDevice.
func (g *GPU) Handle() uintptr { return uintptr(g.handle) }

// FormatFeatures returns what an optimally tiled image of the format can be used for.
func (g *GPU) FormatFeatures(format uint32) uint32 {
	return uint32(C.format_features(g.table, g.handle, C.uint32_t(format)))
}

// ImageLimits are the most that one kind of image can have.
type ImageLimits struct {
	Width, Height, Depth uint32
	Levels, Layers       uint32
	Samples              uint32 // the counts that will do, as bits
	Size                 uint64
}

// ImageLimits returns the limits for the image's format, type, usage and flags, or ErrFormat.
func (g *GPU) ImageLimits(r *Resource) (ImageLimits, error) {
	var p C.VkImageFormatProperties
	err := check(C.image_limits(g.table, g.handle, C.uint32_t(r.Format), C.uint32_t(r.Type), C.uint32_t(r.Usage), C.uint32_t(r.Flags), &p))
	return ImageLimits{
		Width: uint32(p.maxExtent.width), Height: uint32(p.maxExtent.height), Depth: uint32(p.maxExtent.depth),
		Levels: uint32(p.maxMipLevels), Layers: uint32(p.maxArrayLayers),
		Samples: uint32(p.sampleCounts), Size: uint64(p.maxResourceSize),
	}, err
}
