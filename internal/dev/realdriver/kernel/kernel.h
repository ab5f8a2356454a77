// A stand-in for libdrm and the kernel's GPU drivers. It is preloaded, so that Mesa's own Vulkan
// drivers answer as they do for a real chip. Nothing is executed, and fences signal at once.
#pragma once
#define _GNU_SOURCE
#include <stdint.h>

// libdrm fixes the signatures, and a stand-in needs few of the arguments.
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define MiB (1ull << 20)
#define GiB (1ull << 30)

// What amdgpu reports of a chip, as far as RADV's sizes and heaps depend on it.
struct amd_chip {
	uint32_t family, external_revision;
	uint32_t address_config; // the register GB_ADDR_CONFIG, which sets the swizzles
	uint32_t engines, arrays_per_engine, units_per_array, render_backends, cache_slices;
	int is_apu;
	uint64_t vram, visible_vram, gtt;
};

struct chip {
	const char *name, *product;
	uint16_t vendor, device;
	// Answers the requests that are the vendor's own, with 0 or an errno. It may be null.
	int (*ioctl)(unsigned long request, void *argument);
	struct amd_chip amd;
};

// Returns the chip that RESMGR_REAL_DRIVER names.
const struct chip *chip(void);

// Returns a number that no other object has.
uint32_t new_handle(void);

// Adds to the count of GPU memory that the process holds, or takes from it.
void count_bytes(int64_t change);

// Makes an object of GPU memory, rounded to pages and counted until DRM_IOCTL_GEM_CLOSE.
uint32_t gem_create(uint64_t size);
void gem_close(uint32_t handle);

// Returns zeroed pages that take no RAM until they are written, or null.
void *map_pages(uint64_t size);

static inline uint64_t round_up(uint64_t n, uint64_t unit) { return (n + unit - 1) / unit * unit; }

int i915_ioctl(unsigned long request, void *argument);
