// Intel's kernel driver, as ANV uses it.
#include "kernel.h"

#include <errno.h>
#include <i915_drm.h>

// Every feature is there, but for performance counters and mapping through the device's node.
static int parameter(int name) { return name != I915_PARAM_MMAP_GTT_VERSION && name != I915_PARAM_PERF_REVISION; }

int i915_ioctl(unsigned long request, void *argument) {
	switch (request) {
	case DRM_IOCTL_I915_GETPARAM: {
		struct drm_i915_getparam *get = argument;
		*get->value = parameter(get->param);
		return 0;
	}
	case DRM_IOCTL_I915_GEM_CREATE: {
		struct drm_i915_gem_create *create = argument;
		create->handle = gem_create(create->size);
		return 0;
	}
	case DRM_IOCTL_I915_GEM_USERPTR: // The memory is the program's own, so it is not counted.
		((struct drm_i915_gem_userptr *)argument)->handle = new_handle();
		return 0;
	case DRM_IOCTL_I915_GEM_MMAP: { // ANV calls munmap itself.
		struct drm_i915_gem_mmap *map = argument;
		map->addr_ptr = (uintptr_t)map_pages(map->size);
		return map->addr_ptr ? 0 : ENOMEM;
	}
	case DRM_IOCTL_I915_QUERY: // ANV then uses its own tables.
		return EINVAL;
	}
	return 0;
}
