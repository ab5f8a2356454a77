#include "check.h"

// settle asks for a region in each frame, until nothing more is on its way.
static void settle(resmgr_texture t, const resmgr_region *region) {
	bool streaming = true;
	for (int frame = 0; frame < 3 || streaming; frame++, nap()) {
		OK(resmgr_begin_frame(m));
		OK(resmgr_request_region(m, t, region));
		OK(resmgr_end_frame(m));
		OK(resmgr_is_streaming(m, &streaming));
	}
}

void test_feedback(void) {
	restart(NEW(options, .feedback_size = 8192));
	BLANK(native_buffer, first);
	BLANK(native_buffer, again);
	OK(resmgr_use_feedback(m, &first));
	resmgr_texture a = texture_of(64), b = texture_of(64);
	uint32_t id_a, id_b;
	OK(resmgr_feedback_id(m, a, &id_a));
	OK(resmgr_feedback_id(m, b, &id_b));
	CHECK(id_a != 0 && id_b != 0 && id_a != id_b);
	settle(a, NULL);
	OK(resmgr_use_feedback(m, &again));
	CHECK(first.size == 8192 && first.serial == again.serial && (first.buffer || first.name));
	OK(resmgr_release(m, a));
	OK(resmgr_release(m, b));
	FAILS(resmgr_feedback_id(m, a, &id_a), STALE_HANDLE, "");
}

enum { SIDE = 2048, TILE = 128 };

// Each counts the calls of one kind.
static int finest_reads, offset_reads, ends;

static int count(int *calls, int more) { return __atomic_add_fetch(calls, more, __ATOMIC_SEQ_CST); }

static bool read_tile(void *user, void *into, size_t size, const resmgr_region *r) {
	CHECK(user == &ends && r->struct_size == sizeof *r && r->layers == 1 && size == 4u * r->width * r->height);
	if (r->level == 0) {
		CHECK(r->layer == 1 && r->x == 5 * TILE && r->y == 2 * TILE && r->width == TILE && r->height == TILE);
		count(&finest_reads, 1);
	}
	memset(into, 1, size);
	return true;
}

static bool read_bytes(void *user, void *into, size_t size, uint64_t offset) {
	(void)user, (void)offset;
	memset(into, 2, size);
	return count(&offset_reads, 1);
}

static void end(void *user) { count(user, 1); }

void test_virtual(void) {
	restart(NEW(options, .atlas_size = 4 * MiB));
	resmgr_virtual_desc desc = *NEW(virtual_desc, .name = "world", .format = RESMGR_FORMAT_RGBA8, .width = SIDE, .height = SIDE, .layers = 2,
		.read = read_tile, .done = end, .user = &ends);
	resmgr_texture t;
	BLANK(native_texture, texels);
	BLANK(native_texture, table);
	bool sparse;
	for (int atlas = 0; atlas < 2; atlas++) {
		desc.flags = atlas ? RESMGR_VIRTUAL_ATLAS | RESMGR_VIRTUAL_REPEAT : 0;
		OK(resmgr_new_virtual_texture(m, &desc, &t));
		CHECK(count(&finest_reads, 0) == atlas);
		settle(t, NEW(region, .layer = 1, .layers = 1, .x = 5 * TILE + 3, .y = 2 * TILE, .width = 1, .height = 1));
		OK(resmgr_use_virtual(m, t, &texels, &table, &sparse));
		CHECK(count(&finest_reads, 0) == atlas + 1 && (texels.image || texels.name) && (texels.image != table.image || texels.name != table.name));
		CHECK(atlas ? !sparse : sparse || api != RESMGR_API_SIM);
		OK(resmgr_release(m, t));
	}
	FAILS(resmgr_use_virtual(m, t, &texels, &table, &sparse), STALE_HANDLE, "");
	CHECK(!texels.serial && !table.serial);

	desc.source = NEW(source, .read = read_bytes, .done = end, .user = &ends);
	FAILS(resmgr_new_virtual_texture(m, &desc, &t), INVALID, "only one");
	desc.read = NULL;
	OK(resmgr_new_virtual_texture(m, &desc, &t));
	CHECK(count(&offset_reads, 0) > 0);
	OK(resmgr_release(m, t));
	desc.flags = 4;
	FAILS(resmgr_new_virtual_texture(m, &desc, &t), INVALID, "flags");

	BLANK(texture_desc, made);
	OK(resmgr_load_virtual(m, path_in("ASSETS", "terrain.dds"), NULL, RESMGR_VIRTUAL_REPEAT, &t));
	OK(resmgr_describe_texture(m, t, &made));
	CHECK(made.format == RESMGR_FORMAT_R8 && made.width == 512 && made.levels == 10);
	settle(t, NULL);
	OK(resmgr_release(m, t));
	FAILS(resmgr_load_virtual(m, path_in("ASSETS", "nothing.dds"), NULL, 0, &t), NOT_FOUND, "nothing.dds");

	restart(NEW(options, .flags = 0));
	CHECK(count(&ends, 0) == 4);
}
