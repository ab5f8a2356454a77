package vk

/*
#include "table.h"
#include "handle.h"

EXPORT_FUNCTIONS(DECLARE)

#define FIND(name) PFN_##name name = (PFN_##name)t->vkGetDeviceProcAddr(d->handle, #name)

static VkResult export_memory(instance_table *t, uintptr_t table, VkDeviceMemory memory, uint32_t type, uintptr_t *out) {
	DEVICE(table);
	if (type == VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT) {
		FIND(vkGetMemoryWin32HandleKHR);
		VkMemoryGetWin32HandleInfoKHR info = {.sType = VK_STRUCTURE_TYPE_MEMORY_GET_WIN32_HANDLE_INFO_KHR, .memory = memory, .handleType = type};
		return vkGetMemoryWin32HandleKHR ? vkGetMemoryWin32HandleKHR(d->handle, &info, (void **)out) : VK_ERROR_EXTENSION_NOT_PRESENT;
	}
	FIND(vkGetMemoryFdKHR);
	VkMemoryGetFdInfoKHR info = {.sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, .memory = memory, .handleType = type};
	int fd = -1;
	VkResult result = vkGetMemoryFdKHR ? vkGetMemoryFdKHR(d->handle, &info, &fd) : VK_ERROR_EXTENSION_NOT_PRESENT;
	if (!result) keep_from_children(fd);
	*out = fd;
	return result;
}

static uint32_t buffer_sharing(instance_table *t, VkPhysicalDevice gpu, uint32_t type, uint32_t usage, uint32_t flags) {
	VkPhysicalDeviceExternalBufferInfo info = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO, .flags = flags, .usage = usage, .handleType = type,
	};
	VkExternalBufferProperties out = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
	t->vkGetPhysicalDeviceExternalBufferProperties(gpu, &info, &out);
	return out.externalMemoryProperties.externalMemoryFeatures;
}

static uint32_t image_sharing(instance_table *t, VkPhysicalDevice gpu, uint32_t type, uint32_t usage, uint32_t flags, uint32_t format, uint32_t shape) {
	VkPhysicalDeviceExternalImageFormatInfo handle = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO, .handleType = type};
	VkPhysicalDeviceImageFormatInfo2 info = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2, .pNext = &handle,
		.format = format, .type = shape, .tiling = VK_IMAGE_TILING_OPTIMAL, .usage = usage, .flags = flags,
	};
	VkExternalImageFormatProperties out = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES};
	VkImageFormatProperties2 all = {.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2, .pNext = &out};
	return t->vkGetPhysicalDeviceImageFormatProperties2(gpu, &info, &all) ? 0 : out.externalMemoryProperties.externalMemoryFeatures;
}

// With no aspect the object is a buffer.
static void pass_external(uintptr_t table, VkCommandBuffer commands, uint64_t object, uint32_t aspect, uint32_t layout, uint32_t family, _Bool out) {
	DEVICE(table);
	uint32_t from = out ? family : VK_QUEUE_FAMILY_EXTERNAL, to = out ? VK_QUEUE_FAMILY_EXTERNAL : family;
	uint32_t before = out ? VK_ACCESS_MEMORY_WRITE_BIT : 0, after = out ? 0 : VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
	VkBufferMemoryBarrier buffer = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, .srcAccessMask = before, .dstAccessMask = after,
		.srcQueueFamilyIndex = from, .dstQueueFamilyIndex = to, .buffer = object, .size = VK_WHOLE_SIZE,
	};
	VkImageMemoryBarrier image = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .srcAccessMask = before, .dstAccessMask = after,
		.oldLayout = layout, .newLayout = layout, .srcQueueFamilyIndex = from, .dstQueueFamilyIndex = to,
		.image = object, .subresourceRange = {aspect, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS},
	};
	d->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, !aspect, &buffer, !!aspect, &image);
}
*/
import "C"

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
)

// CanShare reports whether a resource's memory can be both exported and imported as r.Shared.
func (g *GPU) CanShare(r *Resource) bool {
	const both = C.VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT | C.VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT
	handle, usage, flags := C.uint32_t(r.Shared), C.uint32_t(r.Usage), C.uint32_t(r.Flags)
	if r.Format == 0 {
		return C.buffer_sharing(g.table, g.handle, handle, usage, flags)&both == both
	}
	return C.image_sharing(g.table, g.handle, handle, usage, flags, C.uint32_t(r.Format), C.uint32_t(r.Type))&both == both
}

// Export asks a device of this GPU for a handle on a VkDeviceMemory.
func (g *GPU) Export(d Device, memory uint64, t driver.HandleType) (uintptr, error) {
	var handle C.uintptr_t
	if err := check(C.export_memory(g.table, d.table, C.VkDeviceMemory(memory), C.uint32_t(t), &handle)); err != nil {
		return 0, err
	}
	return uintptr(handle), nil
}

// CopyHandle returns a second handle of the operating system on the same thing.
func CopyHandle(handle uintptr) (uintptr, error) {
	var second C.uintptr_t
	if !C.copy_handle(C.uintptr_t(handle), &second) {
		return 0, errors.New("the system refused a copy of the handle")
	}
	return uintptr(second), nil
}

// CloseHandle closes a handle of the operating system.
func CloseHandle(handle uintptr) { C.close_handle(C.uintptr_t(handle)) }

// PassExternal releases an object from a queue family to whatever shares its memory or, unless
// out, acquires it from there. An image keeps its layout, and a buffer has no aspect.
func (r Recorder) PassExternal(o driver.Object, aspect, family uint32, out bool) {
	C.pass_external(r.table, r.commands, C.uint64_t(o.Handle), C.uint32_t(aspect), C.uint32_t(o.Layout), C.uint32_t(family), C._Bool(out))
}
