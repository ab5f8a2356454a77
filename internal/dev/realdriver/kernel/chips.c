// The chips that the stand-in can be.
#include "kernel.h"

#include <amdgpu_drm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// In address_config, bits 0-2 are log2 of the pipes, bits 6-7 log2 of the compressed fragments,
// and bits 8-10 log2 of the packers. There is one pipe for each slice of the L2 cache.
static const struct chip chips[] = {
	{
		.name = "vangogh", .product = "AMD Custom GPU 0405", .vendor = 0x1002, .device = 0x163f,
		.amd = {
			.family = AMDGPU_FAMILY_VGH, .external_revision = 1, .address_config = 0x142,
			.engines = 1, .arrays_per_engine = 1, .units_per_array = 8, .render_backends = 2, .cache_slices = 4,
			.is_apu = 1, .vram = 1 * GiB, .visible_vram = 1 * GiB, .gtt = 8128 * MiB,
		},
	},
	{
		// 80 compute units, 128 ROPs in 16 back ends, 4 MiB of L2 in 16 slices, and no resizable BAR.
		.name = "navi21", .product = "AMD Radeon RX 6900 XT", .vendor = 0x1002, .device = 0x73bf,
		.amd = {
			.family = AMDGPU_FAMILY_NV, .external_revision = 0x29, .address_config = 0x444,
			.engines = 4, .arrays_per_engine = 2, .units_per_array = 10, .render_backends = 16, .cache_slices = 16,
			.vram = 16 * GiB, .visible_vram = 256 * MiB, .gtt = 8128 * MiB,
		},
	},
	// ANV knows all else about a chip from its PCI number.
	{.name = "tgl", .vendor = 0x8086, .device = 0x9a49, .ioctl = i915_ioctl},
	{.name = "skl", .vendor = 0x8086, .device = 0x1912, .ioctl = i915_ioctl},
};

const struct chip *chip(void) {
	const char *name = getenv("RESMGR_REAL_DRIVER");
	for (size_t i = 0; name && i < sizeof chips / sizeof *chips; i++) {
		if (strcmp(chips[i].name, name) == 0) return &chips[i];
	}
	fprintf(stderr, "the stand-in kernel has no chip \"%s\"\n", name ? name : "");
	abort();
}
