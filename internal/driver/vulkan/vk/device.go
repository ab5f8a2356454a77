package vk

/*
#include "table.h"

static VkResult create_device(instance_table *t, VkPhysicalDevice gpu, const uint32_t *families, uint32_t family_count,
		VkPhysicalDeviceFeatures features, _Bool timelines, _Bool host_copies,
		_Bool subset, VkBool32 multisample_arrays, _Bool addresses, _Bool priorities, char **extensions, uint32_t n, VkDevice *out) {
	const float priority = 1;
	VkPhysicalDevicePortabilitySubsetFeaturesKHR portable = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR, .multisampleArrayImage = multisample_arrays,
	};
	VkDeviceQueueCreateInfo queues[MAX_FAMILIES];
	for (uint32_t i = 0; i < family_count; i++) {
		queues[i] = (VkDeviceQueueCreateInfo){
			.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = families[i], .queueCount = 1, .pQueuePriorities = &priority,
		};
	}
	VkDeviceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = subset ? &portable : NULL,
		.queueCreateInfoCount = family_count, .pQueueCreateInfos = queues,
		.enabledExtensionCount = n, .ppEnabledExtensionNames = (const char **)extensions, .pEnabledFeatures = &features,
	};
	VkPhysicalDeviceBufferDeviceAddressFeatures address = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, .bufferDeviceAddress = 1,
	};
	VkPhysicalDeviceMemoryPriorityFeaturesEXT ranked = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PRIORITY_FEATURES_EXT, .memoryPriority = 1,
	};
	VkPhysicalDeviceTimelineSemaphoreFeatures timeline = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, .timelineSemaphore = 1,
	};
	VkPhysicalDeviceHostImageCopyFeaturesEXT host_copy = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_IMAGE_COPY_FEATURES_EXT, .hostImageCopy = 1,
	};
	if (host_copies) CHAIN(info, host_copy);
	if (timelines) CHAIN(info, timeline);
	if (addresses) CHAIN(info, address);
	if (priorities) CHAIN(info, ranked);
	return t->vkCreateDevice(gpu, &info, NULL, out);
}

static void destroy_device(instance_table *t, VkDevice device) { t->vkDestroyDevice(device, NULL); }

// It returns the name of a function that is missing, if one is.
static const char *load_device(device_table *d, instance_table *t, VkDevice device,
		_Bool addresses, _Bool core12, _Bool priorities, _Bool labels) {
	*d = (device_table){.handle = device, .priorities = priorities};
#define LOAD(result, name, params) if (!(d->name = (PFN_##name)t->vkGetDeviceProcAddr(device, #name))) return #name;
	DEVICE_FUNCTIONS(LOAD)
	if (labels) LOAD(, vkSetDebugUtilsObjectNameEXT, )
	const char *name = core12 ? "vkGetBufferDeviceAddress" : "vkGetBufferDeviceAddressKHR";
	if (addresses && !(d->vkGetBufferDeviceAddress = (PFN_vkGetBufferDeviceAddress)t->vkGetDeviceProcAddr(device, name))) return name;
	return NULL;
}

static void unload_device(uintptr_t table) { free((void *)table); }

static VkQueue first_queue(uintptr_t table, uint32_t family) {
	DEVICE(table);
	VkQueue queue;
	d->vkGetDeviceQueue(d->handle, family, 0, &queue);
	return queue;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/resmgr/resmgr/internal/driver"
)

// ErrVersion10 says that a device lacks a function of Vulkan 1.1, which is all that shows an instance's version.
var ErrVersion10 = errors.New("the instance was made for Vulkan 1.0")

// DeviceExtensions returns those that CreateDevice enables.
func (g *GPU) DeviceExtensions() []string {
	var names []string
	for _, e := range [...]struct {
		name   string
		wanted bool
	}{
		{PortabilitySubset, g.subset},
		{MemoryBudget, slices.Contains(g.Extensions, MemoryBudget)},
		{driver.OpaqueFD.Extension(), slices.Contains(g.Extensions, driver.OpaqueFD.Extension())},
		{driver.OpaqueWin32.Extension(), slices.Contains(g.Extensions, driver.OpaqueWin32.Extension())},
		{MemoryPriority, g.Features.MemoryPriority},
		{BufferDeviceAddress, g.Features.BufferDeviceAddress && !g.core(Version12)},
		{HostImageCopy, g.Features.HostImageCopy},
		{TimelineSemaphore, g.Features.TimelineSemaphore && !g.core(Version12)},
	} {
		if e.wanted {
			names = append(names, e.name)
		}
	}
	return names
}

// CreateDevice makes a VkDevice with one queue of each family and all of
// g.Features, and the function that destroys it.
func (g *GPU) CreateDevice(families ...uint32) (handle uintptr, destroy func(), err error) {
	f := g.Features
	features := C.VkPhysicalDeviceFeatures{
		textureCompressionBC:          bool32(f.TextureCompressionBC),
		textureCompressionETC2:        bool32(f.TextureCompressionETC2),
		textureCompressionASTC_LDR:    bool32(f.TextureCompressionASTCLDR),
		imageCubeArray:                bool32(f.ImageCubeArray),
		shaderStorageImageMultisample: bool32(f.ShaderStorageImageMultisample),
		sparseBinding:                 bool32(f.SparseResidency),
		sparseResidencyImage2D:        bool32(f.SparseResidency),
		fragmentStoresAndAtomics:      g.fragmentStores,
	}
	var extensions []*C.char
	for _, name := range g.DeviceExtensions() {
		cname := C.CString(name)
		defer C.free(unsafe.Pointer(cname))
		extensions = append(extensions, cname)
	}
	var device C.VkDevice
	if err := check(C.create_device(g.table, g.handle, mirror[C.uint32_t](&families[0]), C.uint32_t(len(families)),
		features, C._Bool(f.TimelineSemaphore), C._Bool(f.HostImageCopy), C._Bool(g.subset), bool32(f.MultisampleArrayImage),
		C._Bool(f.BufferDeviceAddress), C._Bool(f.MemoryPriority), unsafe.SliceData(extensions), C.uint32_t(len(extensions)), &device)); err != nil {
		return 0, nil, err
	}
	return uintptr(device), func() { C.destroy_device(g.table, device) }, nil
}

func bool32(b bool) C.VkBool32 {
	if b {
		return 1
	}
	return 0
}

// Device is the functions of a VkDevice, which it does not own.
type Device struct{ table C.uintptr_t }

// Device loads the functions of a device of this GPU: with labels, that of DebugUtils too.
func (g *GPU) Device(handle uintptr, enabled Features, labels bool) (Device, error) {
	table := C.malloc(C.sizeof_device_table)
	if missing := C.load_device((*C.device_table)(table), g.table, C.VkDevice(handle),
		C._Bool(enabled.BufferDeviceAddress), C._Bool(g.core(Version12)), C._Bool(enabled.MemoryPriority), C._Bool(labels)); missing != nil {
		C.free(table)
		name := C.GoString(missing)
		if strings.HasPrefix(name, "vkGetBufferDeviceAddress") || strings.HasSuffix(name, "EXT") {
			return Device{}, fmt.Errorf("the Vulkan device lacks %s", name)
		}
		return Device{}, fmt.Errorf("%w: its device lacks %s", ErrVersion10, name)
	}
	d := Device{C.uintptr_t(uintptr(table))}
	if err := errors.Join(g.loadTimelines(d, enabled), g.loadHostCopies(d, enabled)); err != nil {
		d.Unload()
		return Device{}, err
	}
	return d, nil
}

// Unload frees the table of functions.
func (d Device) Unload() { C.unload_device(d.table) }

// Queue returns the first queue of a family.
func (d Device) Queue(family uint32) uintptr {
	return uintptr(C.first_queue(d.table, C.uint32_t(family)))
}

// mirror views a Go struct as the C struct of the same layout.
func mirror[CStruct, GoStruct any](p *GoStruct) *CStruct { return (*CStruct)(unsafe.Pointer(p)) }
