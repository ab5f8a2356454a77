package vk

/*
#include "table.h"

static _Bool has_host_copies(instance_table *t, VkPhysicalDevice gpu) {
	VkPhysicalDeviceHostImageCopyFeaturesEXT copy = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_IMAGE_COPY_FEATURES_EXT};
	VkPhysicalDeviceFeatures2 f = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &copy};
	t->vkGetPhysicalDeviceFeatures2(gpu, &f);
	return copy.hostImageCopy;
}

static _Bool host_copies_to(instance_table *t, VkPhysicalDevice gpu, uint32_t layout) {
	enum { MOST = 64 };
	uint32_t layouts[MOST];
	VkPhysicalDeviceHostImageCopyPropertiesEXT copy = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_IMAGE_COPY_PROPERTIES_EXT, .copyDstLayoutCount = MOST, .pCopyDstLayouts = layouts,
	};
	VkPhysicalDeviceProperties2 p = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &copy};
	t->vkGetPhysicalDeviceProperties2(gpu, &p);
	for (uint32_t i = 0; i < copy.copyDstLayoutCount && i < MOST; i++) {
		if (layouts[i] == layout) return 1;
	}
	return 0;
}

static _Bool host_copy_is_free(instance_table *t, VkPhysicalDevice gpu, uint32_t format, uint32_t type, uint32_t usage, uint32_t flags) {
	VkFormatProperties3 features = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
	VkFormatProperties2 of_format = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, .pNext = &features};
	t->vkGetPhysicalDeviceFormatProperties2(gpu, format, &of_format);
	if (!(features.optimalTilingFeatures & VK_FORMAT_FEATURE_2_HOST_IMAGE_TRANSFER_BIT_EXT)) return 0;
	VkPhysicalDeviceImageFormatInfo2 info = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2, .format = format, .type = type,
		.tiling = VK_IMAGE_TILING_OPTIMAL, .usage = usage, .flags = flags,
	};
	VkHostImageCopyDevicePerformanceQueryEXT cost = {.sType = VK_STRUCTURE_TYPE_HOST_IMAGE_COPY_DEVICE_PERFORMANCE_QUERY_EXT};
	VkImageFormatProperties2 of_image = {.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2, .pNext = &cost};
	return t->vkGetPhysicalDeviceImageFormatProperties2(gpu, &info, &of_image) == VK_SUCCESS && cost.optimalDeviceAccess;
}

// Vulkan 1.4 has the same functions without their suffix.
static _Bool load_host_copies(uintptr_t table, instance_table *t) {
	device_table *d = (device_table *)table;
#define LOAD(name) \
	((d->name##EXT = (PFN_##name##EXT)t->vkGetDeviceProcAddr(d->handle, #name "EXT")) || \
		(d->name##EXT = (PFN_##name##EXT)t->vkGetDeviceProcAddr(d->handle, #name)))
	return LOAD(vkCopyMemoryToImage) && LOAD(vkTransitionImageLayout);
}

static VkResult init_on_host(uintptr_t table, VkImage image, uint32_t layout, uint32_t levels, uint32_t layers) {
	DEVICE(table);
	VkHostImageLayoutTransitionInfoEXT info = {
		.sType = VK_STRUCTURE_TYPE_HOST_IMAGE_LAYOUT_TRANSITION_INFO_EXT, .image = image, .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
		.newLayout = layout, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, levels, 0, layers},
	};
	return d->vkTransitionImageLayoutEXT(d->handle, 1, &info);
}

static VkResult copy_on_host(uintptr_t table, VkImage image, uint32_t layout, const void *texels, VkImageSubresourceLayers level, VkExtent3D extent) {
	DEVICE(table);
	VkMemoryToImageCopyEXT region = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_TO_IMAGE_COPY_EXT, .pHostPointer = texels, .imageSubresource = level, .imageExtent = extent,
	};
	VkCopyMemoryToImageInfoEXT info = {
		.sType = VK_STRUCTURE_TYPE_COPY_MEMORY_TO_IMAGE_INFO_EXT, .dstImage = image, .dstImageLayout = layout, .regionCount = 1, .pRegions = &region,
	};
	return d->vkCopyMemoryToImageEXT(d->handle, &info);
}
*/
import "C"

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/resmgr/resmgr/internal/driver"
)

// Host image copy: its extension, the usage of an image that it takes, and the first version of Vulkan that knew it.
const (
	HostImageCopy        = C.VK_EXT_HOST_IMAGE_COPY_EXTENSION_NAME
	ImageHostCopy        = C.VK_IMAGE_USAGE_HOST_TRANSFER_BIT_EXT
	VersionHostImageCopy = Version13 | 258
)

// Below Vulkan 1.3 the extension would need two others.
func (g *GPU) hasHostCopies() bool {
	return g.core(Version13) && slices.Contains(g.Extensions, HostImageCopy) && bool(C.has_host_copies(g.table, g.handle))
}

func (g *GPU) loadHostCopies(d Device, enabled Features) error {
	if enabled.HostImageCopy && !bool(C.load_host_copies(d.table, g.table)) {
		return errors.New("the Vulkan device lacks vkCopyMemoryToImage")
	}
	return nil
}

// HostCopiesTo reports whether a GPU that has host image copy can copy to an image in a layout.
func (g *GPU) HostCopiesTo(layout uint32) bool {
	return bool(C.host_copies_to(g.table, g.handle, C.uint32_t(layout)))
}

// HostCopyIsFree reports whether an image can have its usage, which includes ImageHostCopy, and be no slower for the device.
func (g *GPU) HostCopyIsFree(r *Resource) bool {
	return bool(C.host_copy_is_free(g.table, g.handle, C.uint32_t(r.Format), C.uint32_t(r.Type), C.uint32_t(r.Usage), C.uint32_t(r.Flags)))
}

// InitOnHost gives a new colour image its layout.
func (d Device) InitOnHost(image driver.Object, levels, layers uint32) error {
	return check(C.init_on_host(d.table, C.VkImage(image.Handle), C.uint32_t(image.Layout), C.uint32_t(levels), C.uint32_t(layers)))
}

// CopyOnHost fills a whole level of a colour image with tightly packed texels.
func (d Device) CopyOnHost(image driver.Object, level driver.Region, texels []byte) error {
	return check(C.copy_on_host(d.table, C.VkImage(image.Handle), C.uint32_t(image.Layout), unsafe.Pointer(&texels[0]), layers(AspectColor, level), extent(level)))
}
