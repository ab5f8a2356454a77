package vk

/*
#include "table.h"

// These load what memory alone takes, which Vulkan 1.0 has. They return the name of a function that is missing, if one is.

static const char *load_instance_10(instance_table *t, uintptr_t loader, VkInstance instance, _Bool budgets) {
	*t = (instance_table){.handle = instance};
#define INSTANCE(name, suffix) if (!(t->name = (PFN_##name)((PFN_vkGetInstanceProcAddr)loader)(instance, #name suffix))) return #name suffix;
	INSTANCE(vkEnumeratePhysicalDevices, "") INSTANCE(vkGetDeviceProcAddr, "")
	INSTANCE(vkGetPhysicalDeviceProperties, "") INSTANCE(vkGetPhysicalDeviceMemoryProperties, "")
	if (budgets) INSTANCE(vkGetPhysicalDeviceMemoryProperties2, "KHR")
	return NULL;
}

static const char *load_memory(device_table *d, instance_table *t, VkDevice device, uintptr_t callbacks, _Bool addresses, _Bool core12, _Bool priorities) {
	*d = (device_table){.handle = device, .priorities = priorities, .callbacks = (const VkAllocationCallbacks *)callbacks};
#define LOAD(name, suffix) if (!(d->name = (PFN_##name)t->vkGetDeviceProcAddr(device, #name suffix))) return #name suffix;
	LOAD(vkAllocateMemory, "") LOAD(vkFreeMemory, "") LOAD(vkMapMemory, "") LOAD(vkUnmapMemory, "")
	LOAD(vkFlushMappedMemoryRanges, "") LOAD(vkInvalidateMappedMemoryRanges, "")
	if (addresses && core12) LOAD(vkGetBufferDeviceAddress, "")
	if (addresses && !core12) LOAD(vkGetBufferDeviceAddress, "KHR")
	return NULL;
}
*/
import "C"

import (
	"fmt"
	"unsafe"
)

// Instance10 is Instance for one that was made for Vulkan 1.0. Its GPUs can give a MemoryDevice and, if asked for here, Budgets.
func (l Loader) Instance10(handle uintptr, budgets bool) (*Instance, error) {
	in := &Instance{Loader: l, Version: Version10, table: (*C.instance_table)(C.malloc(C.sizeof_instance_table))}
	if missing := C.load_instance_10(in.table, C.uintptr_t(l), C.VkInstance(handle), C._Bool(budgets)); missing != nil {
		in.Unload()
		return nil, fmt.Errorf("the Vulkan instance lacks %s", C.GoString(missing))
	}
	return in, nil
}

// MemoryDevice is Device for allocating, mapping and flushing alone. callbacks is the address of a VkAllocationCallbacks, or 0.
func (g *GPU) MemoryDevice(handle uintptr, enabled Features, callbacks uintptr) (Device, error) {
	table := (*C.device_table)(C.malloc(C.sizeof_device_table))
	d := Device{C.uintptr_t(uintptr(unsafe.Pointer(table)))}
	if missing := C.load_memory(table, g.table, C.VkDevice(handle), C.uintptr_t(callbacks),
		C._Bool(enabled.BufferDeviceAddress), C._Bool(g.core(Version12)), C._Bool(enabled.MemoryPriority)); missing != nil {
		d.Unload()
		return Device{}, fmt.Errorf("the Vulkan device lacks %s", C.GoString(missing))
	}
	return d, nil
}
