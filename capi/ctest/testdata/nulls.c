// CALLS names a file that calls every function with zeros.
#include "check.h"

#define EACH(list) for (size_t i = 0; i < sizeof list / sizeof *list; i++)
#define REFUSED(call) CHECK(refusal(call))

static bool refusal(resmgr_result result) { return result != RESMGR_OK && result != RESMGR_ERROR_INTERNAL && *resmgr_last_error(); }

enum { DEVICE, MANAGER, ALLOCATOR, BUFFER, READ, POOL, COMPACTION, LOADER, ASSET, KINDS };

static void make_each_kind(uint64_t *all) {
	static char back[4];
	OK(resmgr_open_device(NEW(device_options, .api = RESMGR_API_SIM), &all[DEVICE]));
	OK(resmgr_new_manager(all[DEVICE], NULL, &all[MANAGER]));
	OK(resmgr_new_allocator(all[DEVICE], NULL, &all[ALLOCATOR]));
	OK(resmgr_new_buffer(all[MANAGER], NEW(buffer_desc, .size = 4), NULL, 0, &all[BUFFER]));
	OK(resmgr_start_read_buffer(all[MANAGER], all[BUFFER], 0, back, 4, &all[READ]));
	OK(resmgr_new_pool(all[ALLOCATOR], NEW(pool_desc, .block_size = MiB), &all[POOL]));
	OK(resmgr_new_compaction(all[ALLOCATOR], NULL, &all[COMPACTION]));
	OK(resmgr_new_loader(all[MANAGER], getenv("ASSETS"), NULL, &all[LOADER]));
	OK(resmgr_start_load(all[LOADER], "scene.glb", NULL, &all[ASSET]));
	OK(resmgr_wait_asset(all[ASSET]));
}

static void close_all(const uint64_t *all) {
	OK(resmgr_release_asset(all[ASSET]));
	OK(resmgr_release(all[MANAGER], all[BUFFER]));
	OK(resmgr_close(all[MANAGER]));
	OK(resmgr_close(all[ALLOCATOR]));
	OK(resmgr_close_device(all[DEVICE]));
}

int main(void) {
	uint64_t live[KINDS], dead[KINDS + 3] = {[KINDS] = 0, UINT64_MAX, 12345};
	make_each_kind(dead);
	close_all(dead);
	make_each_kind(live);
#include CALLS
	close_all(live);
	return 0;
}
