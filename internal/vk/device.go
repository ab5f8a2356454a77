package vk

/*
#include "table.h"

static VkResult create_device(instance_table *t, VkPhysicalDevice gpu, uint32_t family, VkPhysicalDeviceFeatures features,
		_Bool subset, VkBool32 multisample_arrays, VkDevice *out) {
	const float priority = 1;
	const char *extension = VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME;
	VkPhysicalDevicePortabilitySubsetFeaturesKHR portable = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR, .multisampleArrayImage = multisample_arrays,
	};
	VkDeviceQueueCreateInfo queue = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &priority,
	};
	VkDeviceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = subset ? &portable : NULL,
		.queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
		.enabledExtensionCount = subset, .ppEnabledExtensionNames = &extension, .pEnabledFeatures = &features,
	};
	return t->vkCreateDevice(gpu, &info, NULL, out);
}

static void destroy_device(instance_table *t, VkDevice device) { t->vkDestroyDevice(device, NULL); }

// It returns the name of a function that is missing, if one is.
static const char *load_device(device_table *d, instance_table *t, VkDevice device) {
	d->handle = device;
#define LOAD(result, name, params) if (!(d->name = (PFN_##name)t->vkGetDeviceProcAddr(device, #name))) return #name;
	DEVICE_FUNCTIONS(LOAD)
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
	"fmt"
	"unsafe"
)

// CreateDevice makes a VkDevice with one queue of the family and all of
// g.Features, and the function that destroys it.
func (g *GPU) CreateDevice(family uint32) (handle uintptr, destroy func(), err error) {
	f := g.Features
	features := C.VkPhysicalDeviceFeatures{
		textureCompressionBC:          bool32(f.TextureCompressionBC),
		textureCompressionETC2:        bool32(f.TextureCompressionETC2),
		textureCompressionASTC_LDR:    bool32(f.TextureCompressionASTCLDR),
		imageCubeArray:                bool32(f.ImageCubeArray),
		shaderStorageImageMultisample: bool32(f.ShaderStorageImageMultisample),
	}
	var device C.VkDevice
	if err := check(C.create_device(g.table, g.handle, C.uint32_t(family), features, C._Bool(g.subset), bool32(f.MultisampleArrayImage), &device)); err != nil {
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

// Device loads the functions of a device of this GPU.
func (g *GPU) Device(handle uintptr) (Device, error) {
	table := C.malloc(C.sizeof_device_table)
	if missing := C.load_device((*C.device_table)(table), g.table, C.VkDevice(handle)); missing != nil {
		C.free(table)
		return Device{}, fmt.Errorf("the Vulkan device lacks %s", C.GoString(missing))
	}
	return Device{C.uintptr_t(uintptr(table))}, nil
}

// Unload frees the table of functions.
func (d Device) Unload() { C.unload_device(d.table) }

// Queue returns the first queue of a family.
func (d Device) Queue(family uint32) uintptr {
	return uintptr(C.first_queue(d.table, C.uint32_t(family)))
}

// mirror views a Go struct as the C struct of the same layout.
func mirror[CStruct, GoStruct any](p *GoStruct) *CStruct { return (*CStruct)(unsafe.Pointer(p)) }
