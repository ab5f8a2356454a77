#include "check.h"

static resmgr_allocation_info alloc(resmgr_allocator a, resmgr_alloc_desc *desc) {
	BLANK(allocation_info, info);
	desc->type_bits = ~0u;
	OK(resmgr_alloc(a, desc, &info));
	return info;
}

void test_allocations(void) {
	resmgr_allocator alone;
	OK(resmgr_new_allocator(device, NEW(allocator_options, .flags = RESMGR_ALLOCATOR_UNMAPPED, .on_report = keep_findings), &alone));
	resmgr_alloc_desc *desc = NEW(alloc_desc, .name = "upload", .size = 1000, .align = 256, .access = RESMGR_ACCESS_UPLOAD, .user_data = 7);
	resmgr_allocation_info shared = alloc(m, desc), own = alloc(alone, desc);
	uint32_t type;
	void *bytes;
	OK(resmgr_find_memory_type(m, desc, &type));
	CHECK(shared.mapped && !own.mapped && shared.memory && shared.size == 1000 && shared.offset % 256 == 0 && shared.memory_type == type && shared.user_data == 7);
	OK(resmgr_map(alone, own.allocation, &bytes));
	memset(bytes, 1, 1000);
	OK(resmgr_flush_allocation(alone, own.allocation, 0, UINT64_MAX));
	OK(resmgr_invalidate_allocation(alone, own.allocation, 0, 1000));
	OK(resmgr_unmap(alone, own.allocation));
	FAILS(resmgr_unmap(alone, own.allocation), INVALID, "");
	FAILS(resmgr_free(m, own.allocation), STALE_HANDLE, "foreign");
	FAILS(resmgr_release(m, shared.allocation), STALE_HANDLE, "");
	FAILS(resmgr_begin_frame(alone), STALE_HANDLE, "another kind");
	OK(resmgr_free(m, shared.allocation));
	FAILS(resmgr_free(m, shared.allocation), STALE_HANDLE, "already released");

	uint64_t bytes_in_heaps = 0;
	BLANK(totals, totals);
	for (uint32_t heap = 0; resmgr_heap_totals(alone, heap, &totals) == RESMGR_OK; heap++) bytes_in_heaps += totals.bytes;
	CHECK(bytes_in_heaps == 1000);
	OK(resmgr_count_frame(alone));
	OK(resmgr_trim(alone));
	OK(resmgr_rename_allocation(alone, own.allocation, "forgotten"));
	FAILS(resmgr_close(alone), LEAKED, "memory.c");
	CHECK(strstr(findings, "forgotten"));
}

void test_pools(void) {
	resmgr_pool pool;
	BLANK(totals, totals);
	BLANK(allocation_info, refused);
	OK(resmgr_new_pool(m, NEW(pool_desc, .name = "stacks", .strategy = RESMGR_STRATEGY_LINEAR, .block_size = MiB, .max_blocks = 1), &pool));
	resmgr_allocation_info top = alloc(m, NEW(alloc_desc, .size = MiB / 4, .pool = pool, .flags = RESMGR_ALLOC_UPPER));
	CHECK(top.offset == MiB / 4 * 3);
	FAILS(resmgr_alloc(m, NEW(alloc_desc, .size = MiB, .type_bits = ~0u, .pool = pool), &refused), OUT_OF_MEMORY, "");
	OK(resmgr_pool_totals(pool, &totals));
	CHECK(totals.blocks == 1 && totals.block_bytes == MiB && totals.allocations == 1);
	CHECK(resmgr_close_pool(pool) != RESMGR_OK);
	OK(resmgr_free(m, top.allocation));
	OK(resmgr_close_pool(pool));
	FAILS(resmgr_close_pool(pool), CLOSED, "");
	FAILS(resmgr_alloc(m, NEW(alloc_desc, .size = 1, .type_bits = ~0u, .pool = pool), &refused), CLOSED, "");
}

void test_compaction(void) {
	resmgr_pool pool;
	resmgr_compaction compaction;
	resmgr_allocation all[16];
	OK(resmgr_new_pool(m, NEW(pool_desc, .block_size = MiB), &pool));
	for (unsigned i = 0; i < 16; i++) all[i] = alloc(m, NEW(alloc_desc, .size = MiB / 4, .pool = pool, .user_data = i)).allocation;
	for (int i = 0; i < 16; i += 2) OK(resmgr_free(m, all[i]));
	BLANK(allocation_info, from);
	BLANK(allocation_info, to);
	BLANK(allocation_info, moved);

	// One that ends in the middle of a pass leaves nothing behind.
	OK(resmgr_new_compaction(m, NEW(compaction_options, .pool = pool), &compaction));
	OK(resmgr_next_move(compaction, &from, &to));
	OK(resmgr_free(m, to.allocation));
	OK(resmgr_close_compaction(compaction));

	OK(resmgr_new_compaction(m, NEW(compaction_options, .pool = pool, .max_moves = 3), &compaction));
	for (int moves = 1; moves > 0;) {
		for (moves = 0; OK(resmgr_next_move(compaction, &from, &to)), to.allocation; moves++) {
			OK(resmgr_finish_move(m, from.allocation, to.allocation, &moved));
			CHECK(moved.allocation == all[from.user_data] && moved.memory == to.memory && moved.offset == to.offset && moves < 3);
		}
	}
	OK(resmgr_close_compaction(compaction));
	BLANK(totals, totals);
	OK(resmgr_pool_totals(pool, &totals));
	CHECK(totals.blocks == 2 && totals.allocations == 8);
	for (int i = 1; i < 16; i += 2) OK(resmgr_free(m, all[i]));
}

void test_margins(void) {
	resmgr_allocator a;
	OK(resmgr_new_allocator(device, NEW(allocator_options, .flags = RESMGR_ALLOCATOR_POISON, .margin = 16), &a));
	resmgr_allocation_info info = alloc(a, NEW(alloc_desc, .name = "overrun", .size = 64, .access = RESMGR_ACCESS_UPLOAD));
	OK(resmgr_check_margins(a));
	memset(info.mapped, 0, 65);
	FAILS(resmgr_check_margins(a), CORRUPTED, "overrun");
	FAILS(resmgr_free(a, info.allocation), CORRUPTED, "overrun");
	OK(resmgr_close(a));
}
