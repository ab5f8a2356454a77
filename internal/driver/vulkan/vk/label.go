package vk

/*
#include <string.h>
#include "table.h"

static void label(uintptr_t table, _Bool image, uint64_t handle, VkImageView view, const char *name, size_t n) {
	DEVICE(table);
	char *text = calloc(n + 1, 1);
	if (!text) return;
	if (n) memcpy(text, name, n);
	VkDebugUtilsObjectNameInfoEXT info = {
		.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
		.objectType = image ? VK_OBJECT_TYPE_IMAGE : VK_OBJECT_TYPE_BUFFER, .objectHandle = handle, .pObjectName = text,
	};
	d->vkSetDebugUtilsObjectNameEXT(d->handle, &info);
	if (image && view) {
		info.objectType = VK_OBJECT_TYPE_IMAGE_VIEW;
		info.objectHandle = view;
		d->vkSetDebugUtilsObjectNameEXT(d->handle, &info);
	}
	free(text);
}
*/
import "C"

import (
	"strings"
	"unsafe"

	"github.com/resmgr/resmgr/internal/driver"
)

// Label names an object and its view, on a Device that was loaded with labels.
func (d Device) Label(o driver.Object, name string) {
	name = strings.ToValidUTF8(name, "?")
	C.label(d.table, C._Bool(o.Texture), C.uint64_t(o.Handle), C.VkImageView(o.View), mirror[C.char](unsafe.StringData(name)), C.size_t(len(name)))
}
