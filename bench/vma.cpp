//go:build vma

// VMA is compiled in this file, so the compiler may inline it into the loops.
#define VMA_IMPLEMENTATION
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#include <vk_mem_alloc.h>

#include <chrono>
#include <vector>

#include "vma.h"

struct bench_block {
	VmaVirtualBlock block;
	VmaVirtualAllocationCreateFlags flags;
	std::vector<VmaVirtualAllocation> slots;
};

static int64_t now() {
	using namespace std::chrono;
	return duration_cast<nanoseconds>(steady_clock::now().time_since_epoch()).count();
}

static inline bool apply(bench_block *b, const bench_op &op) {
	VmaVirtualAllocation &slot = b->slots[op.slot];
	vmaVirtualFree(b->block, slot); // ignores a null handle
	VmaVirtualAllocationCreateInfo info = {};
	info.size = op.size;
	info.alignment = op.align;
	info.flags = b->flags;
	VkDeviceSize offset;
	return vmaVirtualAllocate(b->block, &info, &slot, &offset) == VK_SUCCESS;
}

bench_block *bench_block_new(uint64_t size, size_t slots, int min_time) {
	VmaVirtualBlockCreateInfo info = {};
	info.size = size;
	VmaVirtualBlock block;
	if (vmaCreateVirtualBlock(&info, &block) != VK_SUCCESS) return nullptr;
	VmaVirtualAllocationCreateFlags flags = 0;
	if (min_time) flags = VMA_VIRTUAL_ALLOCATION_CREATE_STRATEGY_MIN_TIME_BIT;
	return new bench_block{block, flags, std::vector<VmaVirtualAllocation>(slots)};
}

void bench_block_delete(bench_block *b) {
	vmaClearVirtualBlock(b->block);
	vmaDestroyVirtualBlock(b->block);
	delete b;
}

int64_t bench_block_play(bench_block *b, const bench_op *ops, size_t n, int64_t *each) {
	const int64_t start = now();
	if (!each) {
		for (size_t i = 0; i < n; i++)
			if (!apply(b, ops[i])) return -1;
		return now() - start;
	}
	int64_t last = start;
	for (size_t i = 0; i < n; i++) {
		if (!apply(b, ops[i])) return -1;
		const int64_t t = now();
		each[i] = t - last;
		last = t;
	}
	return last - start;
}

#include "vmadevice.hpp"
