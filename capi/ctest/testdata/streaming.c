#include "check.h"

enum { SIDE = 512, LEVEL_0 = SIDE * SIDE * 4, TEXTURES = 12 };

static int ended, pressures;

// user is the number of the texture, and so no pointer.
static bool read_content(void *user, void *into, size_t size, uint64_t offset) {
	(void)offset;
	memset(into, (int)(uintptr_t)user, size);
	return user != NULL;
}

static void count_end(void *user) {
	(void)user;
	__atomic_fetch_add(&ended, 1, __ATOMIC_SEQ_CST);
}

static resmgr_source source_of(uintptr_t number) { return (resmgr_source){sizeof(resmgr_source), read_content, count_end, (void *)number}; }

static void on_pressure(void *user, const resmgr_pressure *pressure) {
	BLANK(budget, budget);
	OK(resmgr_get_budget(m, "vram", &budget));
	CHECK(user == (void *)1 && pressure->limit == budget.limit);
	pressures++;
}

static void draw(resmgr_texture t) {
	BLANK(native_texture, native);
	OK(resmgr_begin_frame(m));
	OK(resmgr_use_texture(m, t, &native));
	OK(resmgr_end_frame(m));
}

void test_streaming(void) {
	restart(NEW(options, .profile = "[vram]\nlimit = \"8 MiB\"", .on_pressure = on_pressure, .user = (void *)1));
	resmgr_texture all[TEXTURES];
	for (uintptr_t i = 0; i < TEXTURES; i++) {
		resmgr_source source = source_of(i + 1);
		OK(resmgr_new_texture_from(m, NEW(texture_desc, .format = RESMGR_FORMAT_RGBA8, .width = SIDE, .height = SIDE, .levels = RESMGR_ALL_LEVELS,
			.flags = RESMGR_EVICTABLE), &source, &all[i]));
		draw(all[i]);
	}
	static uint8_t back[LEVEL_0];
	uint32_t state;
	int whole = 0;
	for (int i = 0; i < TEXTURES; i++) {
		OK(resmgr_wait_resident(m, all[i]));
		OK(resmgr_read_texture(m, all[i], 0, back, sizeof back));
		CHECK(back[0] == i + 1 && back[LEVEL_0 - 1] == i + 1);
		for (int frame = 0; frame < 4; frame++) draw(all[i]);
	}
	for (int i = 0; i < TEXTURES; i++) {
		OK(resmgr_get_state(m, all[i], &state));
		whole += state == RESMGR_STATE_READY;
	}
	CHECK(whole < TEXTURES && pressures > 0);

	OK(resmgr_hint(m, all[1], 2));
	OK(resmgr_prefetch(m, all[1]));
	OK(resmgr_pin(m, all[0]));
	for (bool streaming = true; streaming; nap()) {
		draw(all[TEXTURES - 1]);
		OK(resmgr_is_streaming(m, &streaming));
	}
	OK(resmgr_get_state(m, all[0], &state));
	CHECK(state == RESMGR_STATE_READY && ended == 0);
	OK(resmgr_unpin(m, all[0]));
	for (int i = 0; i < TEXTURES; i++) OK(resmgr_release(m, all[i]));
	restart(NEW(options, .flags = 0));
	while (__atomic_load_n(&ended, __ATOMIC_SEQ_CST) != TEXTURES) nap();
}

void test_sources(void) {
	resmgr_source good = source_of(9), bad = source_of(0);
	resmgr_buffer b;
	char back[4];
	OK(resmgr_new_buffer_from(m, NEW(buffer_desc, .size = 4), &good, &b));
	OK(resmgr_read_buffer(m, b, back, 4));
	CHECK(ended == 1 && back[3] == 9);
	OK(resmgr_release(m, b));
	FAILS(resmgr_new_buffer_from(m, NEW(buffer_desc, .size = 4, .flags = RESMGR_EVICTABLE), &bad, &b), FAILED, "callback");
	FAILS(resmgr_new_buffer_from(0, NEW(buffer_desc, .size = 4), &good, &b), STALE_HANDLE, "");
	CHECK(ended == 3 && b == 0);
	good.read = NULL;
	FAILS(resmgr_new_buffer_from(m, NEW(buffer_desc, .size = 4), &good, &b), INVALID, "read");
	CHECK(ended == 3);
}
