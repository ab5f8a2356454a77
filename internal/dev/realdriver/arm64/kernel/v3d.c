// The kernel driver of Broadcom's VideoCore.
#include <drm/v3d_drm.h>

#include "kernel.h"

static uint64_t param(const struct chip *chip, uint32_t which) {
	switch (which) {
	case DRM_V3D_PARAM_V3D_CORE0_IDENT0: // the major version, over the letters "V3D"
		return chip->id / 10 << 24 | 0x443356;
	case DRM_V3D_PARAM_V3D_CORE0_IDENT1: // 64 KiB of vertex memory, 2 slices of 4 processors, and the minor version
		return 0x81001420 | chip->id % 10;
	case DRM_V3D_PARAM_SUPPORTS_TFU:
	case DRM_V3D_PARAM_SUPPORTS_CSD:
	case DRM_V3D_PARAM_SUPPORTS_CACHE_FLUSH:
	case DRM_V3D_PARAM_SUPPORTS_MULTISYNC_EXT:
	case DRM_V3D_PARAM_SUPPORTS_CPU_QUEUE:
		return 1;
	}
	return 0;
}

static void answer(const struct chip *chip, unsigned command, void *arg) {
	if (command == DRM_V3D_GET_PARAM) {
		struct drm_v3d_get_param *p = arg;
		p->value = param(chip, p->param);
	} else if (command == DRM_V3D_CREATE_BO) {
		struct drm_v3d_create_bo *b = arg;
		b->handle = new_handle();
		b->offset = new_address(b->size);
	} else if (command == DRM_V3D_SUBMIT_CL) {
		awaited_fence = 0;
	}
}

const struct kernel v3d = {"v3d", 1, 0, "brcm,2711-v3d", answer};
