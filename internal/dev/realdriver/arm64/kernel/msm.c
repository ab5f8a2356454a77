// The kernel driver of Qualcomm's Adreno.
#include <drm/msm_drm.h>

#include "kernel.h"

static uint64_t param(const struct chip *chip, uint32_t which) {
	switch (which) {
	case MSM_PARAM_CHIP_ID: return chip->id;
	case MSM_PARAM_GMEM_SIZE: return chip->memory;
	case MSM_PARAM_PRIORITIES: return 1;
	case MSM_PARAM_VA_START: return 1ull << 32;
	case MSM_PARAM_VA_SIZE: return 1ull << 36;
	case MSM_PARAM_HIGHEST_BANK_BIT: return 16;
	case MSM_PARAM_UBWC_SWIZZLE: return 6;
	}
	return 0;
}

static void answer(const struct chip *chip, unsigned command, void *arg) {
	if (command == DRM_MSM_GET_PARAM) {
		struct drm_msm_param *p = arg;
		p->value = param(chip, p->param);
	} else if (command == DRM_MSM_GEM_NEW) {
		((struct drm_msm_gem_new *)arg)->handle = new_handle();
	} else if (command == DRM_MSM_GEM_INFO) {
		struct drm_msm_gem_info *i = arg;
		if (i->info == MSM_INFO_GET_OFFSET) i->value = BUFFER_OFFSET;
	}
}

const struct kernel msm = {"msm", 1, 12, "qcom,adreno", answer};
