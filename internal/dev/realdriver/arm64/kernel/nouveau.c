// The open kernel driver of NVIDIA's GPUs.
#include <drm/nouveau_drm.h>
#include <nouveau/nvif/cl0080.h>
#include <nouveau/nvif/ioctl.h>
#include <string.h>

#include "kernel.h"

static uint64_t param(const struct chip *chip, uint64_t which) {
	switch (which) {
	case NOUVEAU_GETPARAM_PCI_DEVICE: return chip->pci_device;
	case NOUVEAU_GETPARAM_CHIPSET_ID: return chip->id;
	case NOUVEAU_GETPARAM_FB_SIZE: return chip->memory;
	case NOUVEAU_GETPARAM_VRAM_BAR_SIZE: return 256 << 20;
	case NOUVEAU_GETPARAM_GRAPH_UNITS: return 16 << 8 | 4; // texture and graphics clusters
	case NOUVEAU_GETPARAM_EXEC_PUSH_MAX: return 510;
	case NOUVEAU_GETPARAM_HAS_VMA_TILEMODE: return 1;
	}
	return 0;
}

// object answers the two questions that are put to the kernel's objects: what the chip is, and which engines it has.
static void object(const struct chip *chip, struct nvif_ioctl_v0 *call) {
	if (call->type == NVIF_IOCTL_V0_MTHD) {
		struct nvif_ioctl_mthd_v0 *method = (void *)call->data;
		struct nv_device_info_v0 *info = (void *)method->data;
		if (method->method != NV_DEVICE_V0_INFO) return;
		*info = (struct nv_device_info_v0){.platform = NV_DEVICE_INFO_V0_PCIE, .chipset = chip->id, .ram_size = chip->memory, .ram_user = chip->memory};
		strcpy(info->chip, chip->name);
		strcpy(info->name, chip->name);
	} else if (call->type == NVIF_IOCTL_V0_SCLASS) {
		struct nvif_ioctl_sclass_v0 *list = (void *)call->data;
		size_t count = sizeof chip->classes / sizeof *chip->classes;
		for (size_t i = 0; i < count && i < list->count; i++) list->oclass[i].oclass = chip->classes[i];
		list->count = count;
	}
}

static void answer(const struct chip *chip, unsigned command, void *arg) {
	if (command == DRM_NOUVEAU_GETPARAM) {
		struct drm_nouveau_getparam *p = arg;
		p->value = param(chip, p->param);
	} else if (command == DRM_NOUVEAU_NVIF) {
		object(chip, arg);
	} else if (command == DRM_NOUVEAU_GEM_NEW) {
		((struct drm_nouveau_gem_new *)arg)->info.handle = new_handle();
	}
}

const struct kernel nouveau = {"nouveau", 1, 4, NULL, answer};
