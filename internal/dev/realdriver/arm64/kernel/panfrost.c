// The kernel driver of Arm's Mali, up to the Bifrost generation.
#include <drm/panfrost_drm.h>

#include "kernel.h"

static uint64_t param(const struct chip *chip, uint32_t which) {
	switch (which) {
	case DRM_PANFROST_PARAM_GPU_PROD_ID: return chip->id;
	case DRM_PANFROST_PARAM_SHADER_PRESENT: return 3;
	case DRM_PANFROST_PARAM_TILER_FEATURES: return 0x809;
	case DRM_PANFROST_PARAM_MMU_FEATURES: return 40 << 8 | 48; // bits of a physical and of a virtual address
	case DRM_PANFROST_PARAM_TEXTURE_FEATURES0: // a bit for each compressed format: ETC2, EAC and ASTC, but no BC
		return 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4 | 0xff << 17;
	}
	return 0;
}

static void answer(const struct chip *chip, unsigned command, void *arg) {
	if (command == DRM_PANFROST_GET_PARAM) {
		struct drm_panfrost_get_param *p = arg;
		p->value = param(chip, p->param);
	} else if (command == DRM_PANFROST_CREATE_BO) {
		struct drm_panfrost_create_bo *b = arg;
		b->handle = new_handle();
		b->offset = new_address(b->size);
	}
}

const struct kernel panfrost = {"panfrost", 1, 2, "arm,mali-bifrost", answer};
