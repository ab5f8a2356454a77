// libdrm_amdgpu's answers about the device.
#include "kernel.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <string.h>

int amdgpu_device_initialize(int fd, uint32_t *major, uint32_t *minor, amdgpu_device_handle *device) {
	*major = 3;
	*minor = 49;
	*device = (amdgpu_device_handle)(intptr_t)fd;
	return 0;
}

int amdgpu_device_get_fd(amdgpu_device_handle device) { return (intptr_t)device; }
int amdgpu_device_deinitialize(amdgpu_device_handle device) { return 0; }
const char *amdgpu_get_marketing_name(amdgpu_device_handle device) { return chip()->product; }

static uint32_t low_bits(uint32_t count) { return (1u << count) - 1; }

int amdgpu_query_gpu_info(amdgpu_device_handle device, struct amdgpu_gpu_info *info) {
	const struct amd_chip *amd = &chip()->amd;
	*info = (struct amdgpu_gpu_info){.gb_addr_cfg = amd->address_config, .enabled_rb_pipes_mask = low_bits(amd->render_backends)};
	return 0;
}

static struct drm_amdgpu_info_device device_info(const struct amd_chip *amd) {
	struct drm_amdgpu_info_device info = {
		.device_id = chip()->device, .family = amd->family, .external_rev = amd->external_revision,
		.ids_flags = amd->is_apu ? AMDGPU_IDS_FLAGS_FUSION : 0,
		.num_shader_engines = amd->engines, .num_shader_arrays_per_engine = amd->arrays_per_engine,
		.num_cu_per_sh = amd->units_per_array, .cu_active_number = amd->engines * amd->arrays_per_engine * amd->units_per_array,
		.num_rb_pipes = amd->render_backends, .enabled_rb_pipes_mask = low_bits(amd->render_backends),
		.num_tcc_blocks = amd->cache_slices, .num_shader_visible_vgprs = 1024, .wave_front_size = 32, .gpu_counter_freq = 100000,
		.vram_type = amd->is_apu ? AMDGPU_VRAM_TYPE_DDR5 : AMDGPU_VRAM_TYPE_GDDR6, .vram_bit_width = 256,
		.virtual_address_offset = 2 * MiB, .virtual_address_max = 1ull << 47, .virtual_address_alignment = 4096,
		.high_va_offset = 0xffff800000000000, .high_va_max = 0xffffffffffe00000,
		.pte_fragment_size = 2 * MiB, .gart_page_size = 4096,
	};
	for (uint32_t engine = 0; engine < amd->engines; engine++) {
		for (uint32_t array = 0; array < amd->arrays_per_engine; array++) info.cu_bitmap[engine][array] = low_bits(amd->units_per_array);
	}
	return info;
}

int amdgpu_query_info(amdgpu_device_handle device, unsigned what, unsigned size, void *out) {
	const struct amd_chip *amd = &chip()->amd;
	memset(out, 0, size);
	if (what == AMDGPU_INFO_DEV_INFO) {
		struct drm_amdgpu_info_device info = device_info(amd);
		memcpy(out, &info, size < sizeof info ? size : sizeof info);
	} else if (what == AMDGPU_INFO_MEMORY) {
		struct drm_amdgpu_memory_info *memory = out;
		memory->vram.total_heap_size = amd->vram;
		memory->cpu_accessible_vram.total_heap_size = amd->visible_vram;
		memory->gtt.total_heap_size = amd->gtt;
	}
	return 0;
}

int amdgpu_query_buffer_size_alignment(amdgpu_device_handle device, struct amdgpu_buffer_size_alignments *out) {
	*out = (struct amdgpu_buffer_size_alignments){.size_local = 2 * MiB, .size_remote = 4096};
	return 0;
}

// There is one ring for graphics, and there are four for compute.
int amdgpu_query_hw_ip_info(amdgpu_device_handle device, unsigned type, unsigned instance, struct drm_amdgpu_info_hw_ip *out) {
	memset(out, 0, sizeof *out);
	if (type == AMDGPU_HW_IP_GFX || type == AMDGPU_HW_IP_COMPUTE) {
		out->hw_ip_version_major = 10;
		out->available_rings = low_bits(type == AMDGPU_HW_IP_GFX ? 1 : 4);
		out->ib_start_alignment = 32;
		out->ib_size_alignment = 32;
	}
	return 0;
}

int amdgpu_query_firmware_version(amdgpu_device_handle device, unsigned type, unsigned instance, unsigned index, uint32_t *version, uint32_t *feature) {
	*version = 98;
	*feature = 41;
	return 0;
}

// The one thing to ask is the upper half of the addresses that shaders hold in 32 bits.
int amdgpu_query_sw_info(amdgpu_device_handle device, enum amdgpu_sw_info what, void *out) {
	*(uint32_t *)out = 0xffff8000;
	return 0;
}

int amdgpu_query_video_caps_info(amdgpu_device_handle device, unsigned type, unsigned size, void *out) { return 0; }
