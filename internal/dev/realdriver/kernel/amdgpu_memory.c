// libdrm_amdgpu's buffer objects and address ranges.
#include "kernel.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

struct amdgpu_bo {
	uint64_t size;
	uint32_t handle;
	int in_vram, visible;
	void *pages; // They stay from the first map until the free, since content outlives a mapping.
};

static _Atomic int64_t used_vram, used_visible_vram, used_gtt;

static void count(const struct amdgpu_bo *bo, int64_t change) {
	if (bo->in_vram) used_vram += change;
	if (bo->in_vram && bo->visible) used_visible_vram += change;
	if (!bo->in_vram) used_gtt += change;
	count_bytes(change);
}

// RADV works out VK_EXT_memory_budget's budgets from this.
int amdgpu_query_heap_info(amdgpu_device_handle device, uint32_t heap, uint32_t flags, struct amdgpu_heap_info *info) {
	const struct amd_chip *amd = &chip()->amd;
	if (heap == AMDGPU_GEM_DOMAIN_GTT) {
		*info = (struct amdgpu_heap_info){.heap_size = amd->gtt, .heap_usage = used_gtt};
	} else if (flags & AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED) {
		*info = (struct amdgpu_heap_info){.heap_size = amd->visible_vram, .heap_usage = used_visible_vram};
	} else {
		*info = (struct amdgpu_heap_info){.heap_size = amd->vram, .heap_usage = used_vram};
	}
	return 0;
}

int amdgpu_bo_alloc(amdgpu_device_handle device, struct amdgpu_bo_alloc_request *request, amdgpu_bo_handle *out) {
	struct amdgpu_bo *bo = malloc(sizeof *bo);
	if (!bo) return -ENOMEM;
	*bo = (struct amdgpu_bo){
		.size = round_up(request->alloc_size, 4096),
		.handle = new_handle(),
		.in_vram = (request->preferred_heap & AMDGPU_GEM_DOMAIN_VRAM) != 0,
		.visible = (request->flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS) == 0,
	};
	count(bo, bo->size);
	*out = bo;
	return 0;
}

int amdgpu_bo_free(amdgpu_bo_handle bo) {
	count(bo, -(int64_t)bo->size);
	if (bo->pages) munmap(bo->pages, bo->size);
	free(bo);
	return 0;
}

int amdgpu_bo_cpu_map(amdgpu_bo_handle bo, void **out) {
	if (!bo->pages) bo->pages = map_pages(bo->size);
	*out = bo->pages;
	return bo->pages ? 0 : -ENOMEM;
}

int amdgpu_bo_cpu_unmap(amdgpu_bo_handle bo) { return 0; }

int amdgpu_bo_export(amdgpu_bo_handle bo, enum amdgpu_bo_handle_type type, uint32_t *handle) {
	*handle = bo->handle;
	return 0;
}

int amdgpu_bo_set_metadata(amdgpu_bo_handle bo, struct amdgpu_bo_metadata *metadata) { return 0; }
int amdgpu_bo_va_op(amdgpu_bo_handle bo, uint64_t offset, uint64_t size, uint64_t address, uint64_t flags, uint32_t op) { return 0; }

int amdgpu_bo_va_op_raw(amdgpu_device_handle device, amdgpu_bo_handle bo, uint64_t offset, uint64_t size, uint64_t address, uint64_t flags, uint32_t op) {
	return 0;
}

// Addresses are never reused, since nothing reads them. Those of 32 bits wrap within their 4 GiB.
int amdgpu_va_range_alloc(amdgpu_device_handle device, enum amdgpu_gpu_va_range type, uint64_t size, uint64_t alignment,
			  uint64_t wanted, uint64_t *address, amdgpu_va_handle *handle, uint64_t flags) {
	static _Atomic uint64_t narrow, wide;
	const uint64_t base = 0xffff800000000000;
	if (alignment == 0) alignment = 4096;
	uint64_t span = size + alignment;
	if (flags & AMDGPU_VA_RANGE_32_BIT) {
		*address = round_up(base + 2 * MiB + ((narrow += span) - span) % (2 * GiB), alignment);
	} else {
		*address = round_up(base + 4 * GiB + ((wide += span) - span) % (1ull << 46), alignment);
	}
	*handle = (amdgpu_va_handle)1;
	return 0;
}

int amdgpu_va_range_free(amdgpu_va_handle handle) { return 0; }
