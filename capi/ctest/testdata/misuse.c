#include "check.h"

void test_structs(void) {
	resmgr_buffer b;
	BLANK(buffer_desc, described);

	// An older program's struct ends early, and what follows it is not read.
	size_t older = offsetof(resmgr_buffer_desc, flags);
	resmgr_buffer_desc whole = {.struct_size = older, .size = 64, .usage = RESMGR_USAGE_INDEX};
	OK(resmgr_new_buffer(m, memcpy(memset(&described, 0xff, sizeof described), &whole, older), NULL, 0, &b));
	OK(resmgr_describe_buffer(m, b, &described));
	CHECK(described.size == 64 && described.struct_size == older && described.flags == UINT32_MAX);
	OK(resmgr_release(m, b));

	struct {
		resmgr_buffer_desc known;
		uint64_t later;
	} newer = {{.struct_size = sizeof newer, .size = 64}, 0};
	OK(resmgr_new_buffer(m, &newer.known, NULL, 0, &b));
	newer.later = 1;
	resmgr_buffer refused = 1;
	FAILS(resmgr_new_buffer(m, &newer.known, NULL, 0, &refused), UNSUPPORTED, "resmgr_buffer_desc sets a field at byte");
	OK(resmgr_describe_buffer(m, b, &newer.known));
	CHECK(refused == 0 && newer.later == 0);
	OK(resmgr_release(m, b));

	FAILS(resmgr_new_buffer(m, &(resmgr_buffer_desc){.size = 64}, NULL, 0, &b), INVALID, "struct_size is 0");
	FAILS(resmgr_new_buffer(m, &(resmgr_buffer_desc){.struct_size = SIZE_MAX}, NULL, 0, &b), INVALID, "struct_size");
	FAILS(resmgr_new_buffer(m, NEW(buffer_desc, .size = 4), NULL, 4, &b), INVALID, "NULL");
	FAILS(resmgr_new_buffer(m, NEW(buffer_desc, .size = 4), "four", SIZE_MAX, &b), INVALID, "more than any memory");
	FAILS(resmgr_new_buffer(m, NEW(buffer_desc, .size = 4), NULL, 0, NULL), INVALID, "NULL");
	FAILS(resmgr_new_buffer(m, NEW(buffer_desc, .size = 4, .flags = RESMGR_CUBE), NULL, 0, &b), INVALID, "flags");
	FAILS(resmgr_new_buffer(m, NEW(buffer_desc, .size = 4, .usage = 1 << 16), NULL, 0, &b), INVALID, "usage");
	FAILS(resmgr_new_buffer(m, NEW(buffer_desc, .size = 4, .access = 257), NULL, 0, &b), INVALID, "Access");
	FAILS(resmgr_new_buffer(m, NEW(buffer_desc, .size = 4, .priority = 128), NULL, 0, &b), INVALID, "priority");
	FAILS(resmgr_new_texture(m, NEW(texture_desc, .format = RESMGR_FORMAT_R8, .width = UINT32_MAX, .height = 1), NULL, 0, &b), INVALID, "Width");

	// This pointer is not NULL, so it is followed, and Go panics.
	FAILS(resmgr_new_buffer(m, (resmgr_buffer_desc *)64, NULL, 0, &b), INTERNAL, "pointer to nothing");
}

void test_stale(void) {
	restart(NEW(options, .flags = RESMGR_MANAGER_TRACE_RELEASES));
	BLANK(native_texture, native);
	resmgr_buffer old = buffer_of(4);
	OK(resmgr_release(m, old));
	resmgr_buffer b = buffer_of(4); // in the same slot
	FAILS(resmgr_release(m, old), STALE_HANDLE, "misuse.c");
	FAILS(resmgr_use_texture(m, b, &native), STALE_HANDLE, "");
	FAILS(resmgr_release(m, m), STALE_HANDLE, "");
	for (int bit = 0; bit < 61; bit++) FAILS(resmgr_release(m, b ^ (uint64_t)1 << bit), STALE_HANDLE, "");
	OK(resmgr_release(m, b));

	// The first handles of two managers have the same slot and generation.
	restart(NEW(options, .flags = 0));
	b = buffer_of(4);
	FAILS(resmgr_release(m, old), STALE_HANDLE, "foreign");
	OK(resmgr_release(m, b));
}

void test_closed(void) {
	resmgr_manager old = m;
	resmgr_pool pool;
	resmgr_read read;
	resmgr_buffer b = buffer_of(4);
	char back[4];
	OK(resmgr_new_pool(m, NEW(pool_desc, .block_size = MiB), &pool));
	OK(resmgr_start_read_buffer(m, b, 0, back, 4, &read));
	OK(resmgr_release(m, b));
	FAILS(resmgr_close_device(device), INVALID, "in use");
	restart(NEW(options, .flags = 0));
	FAILS(resmgr_close(old), CLOSED, "closed");
	FAILS(resmgr_release(old, b), CLOSED, "closed");
	FAILS(resmgr_close_pool(pool), CLOSED, "closed");
	FAILS(resmgr_wait_read(read), CLOSED, "closed");

	resmgr_device second;
	OK(resmgr_open_device(NEW(device_options, .api = RESMGR_API_SIM), &second));
	OK(resmgr_close_device(second));
	FAILS(resmgr_close_device(second), CLOSED, "closed");
	FAILS(resmgr_new_manager(second, NULL, &old), CLOSED, "closed");
}
