#include "check.h"

#include <pthread.h>
#include <unistd.h>

void test_content(void) {
	uint8_t pixels[8 * 8 * 4], back[sizeof pixels], patch[2 * 16];
	uint64_t size;
	bool yes;
	fill(pixels, sizeof pixels, 1);
	fill(patch, sizeof patch, 2);
	OK(resmgr_image_size(RESMGR_FORMAT_RGBA8, 8, 8, 1, &size));
	CHECK(size == sizeof pixels);
	OK(resmgr_filters(m, RESMGR_FORMAT_RGBA8, &yes));
	CHECK(yes);

	resmgr_texture t;
	resmgr_texture_desc *desc = NEW(texture_desc, .name = "wall", .format = RESMGR_FORMAT_RGBA8, .width = 8, .height = 8, .flags = RESMGR_GENERATE_MIPS, .priority = -3);
	OK(resmgr_supports(m, desc));
	OK(resmgr_new_texture(m, desc, pixels, sizeof pixels, &t));
	BLANK(texture_desc, described);
	OK(resmgr_describe_texture(m, t, &described));
	CHECK(described.levels == 4 && described.usage == RESMGR_USAGE_SAMPLED && described.flags == RESMGR_GENERATE_MIPS && described.priority == -3);
	OK(resmgr_read_texture(m, t, 0, back, sizeof back));
	CHECK(!memcmp(back, pixels, sizeof back));
	FAILS(resmgr_read_texture(m, t, 1, back, sizeof back), INVALID, "64 bytes");

	resmgr_region *box = NEW(region, .x = 3, .y = 5, .width = 2, .height = 2);
	resmgr_read read;
	OK(resmgr_write_texture(m, t, box, patch, sizeof patch, 16));
	OK(resmgr_start_read_texture(m, t, box, back, 16, &read));
	OK(resmgr_wait_read(read));
	CHECK(!memcmp(back, patch, 8) && !memcmp(back + 8, patch + 16, 8));
	FAILS(resmgr_wait_read(read), CLOSED, "");
	memset(pixels, 200, sizeof pixels);
	OK(resmgr_write_texture(m, t, NULL, pixels, sizeof pixels, 0));
	OK(resmgr_generate_mips(m, t));
	OK(resmgr_read_texture(m, t, 3, back, 4));
	CHECK(!memcmp(back, pixels, 4));

	resmgr_buffer b;
	fill(pixels, sizeof pixels, 3);
	OK(resmgr_new_buffer(m, NEW(buffer_desc, .size = 256, .usage = RESMGR_USAGE_INDEX, .align = 12), pixels, 256, &b));
	OK(resmgr_write_buffer(m, b, 100, patch, 8));
	OK(resmgr_start_read_buffer(m, b, 96, back, 16, &read));
	OK(resmgr_wait_idle(m));
	OK(resmgr_poll_read(read, &yes));
	CHECK(yes && !memcmp(back, pixels + 96, 4) && !memcmp(back + 4, patch, 8));
	OK(resmgr_resize_buffer(m, b, sizeof patch, patch, sizeof patch));
	OK(resmgr_read_buffer(m, b, back, sizeof patch));
	CHECK(!memcmp(back, patch, sizeof patch));
	BLANK(buffer_desc, resized);
	OK(resmgr_describe_buffer(m, b, &resized));
	CHECK(resized.size == sizeof patch && resized.usage == RESMGR_USAGE_INDEX && resized.align == 12);
	OK(resmgr_release(m, t));
	OK(resmgr_release(m, b));
}

void test_frames(void) {
	restart(NEW(options, .flags = RESMGR_MANAGER_BINDLESS, .frames_in_flight = 3));
	resmgr_resource both[] = {texture_of(4), buffer_of(64)};
	BLANK(native_texture, before);
	BLANK(native_texture, after);
	BLANK(native_buffer, range);
	OK(resmgr_begin_frame(m));
	FAILS(resmgr_begin_frame(m), INVALID, "");
	OK(resmgr_use_texture(m, both[0], &before));
	OK(resmgr_use_buffer(m, both[1], &range));
	CHECK(range.size == 64 && (api == RESMGR_API_OPENGL ? before.name && before.target == 0x0DE1 && range.name : before.image && range.buffer));
	OK(resmgr_mark_used(m, both, 2));

	void *bytes;
	OK(resmgr_frame_data(m, "uniforms", 8, &range));
	uint64_t first = range.offset;
	OK(resmgr_map_frame_data(m, 32, &bytes, &range));
	memset(bytes, 1, 32);
	CHECK(range.size == 32 && range.offset != first);
	OK(resmgr_replace(m, both[0], texture_of(8)));
	OK(resmgr_replace(m, both[1], buffer_of(128)));
	OK(resmgr_end_frame(m));

	const resmgr_resource *changed;
	size_t count;
	OK(resmgr_begin_frame(m));
	OK(resmgr_changed_textures(m, &changed, &count));
	CHECK(count == 1 && changed[0] == both[0]);
	OK(resmgr_changed_buffers(m, &changed, &count));
	CHECK(count == 1 && changed[0] == both[1]);
	OK(resmgr_peek_texture(m, both[0], &after));
	OK(resmgr_peek_buffer(m, both[1], &range));
	CHECK(after.serial != before.serial && range.size == 128);
	OK(resmgr_end_frame(m));

	uint64_t current, finished;
	OK(resmgr_wait_idle(m));
	OK(resmgr_get_frame(m, &current, &finished));
	CHECK(current == 2 && finished == 2);
	OK(resmgr_release(m, both[0]));
	FAILS(resmgr_mark_used(m, both, 2), STALE_HANDLE, "");
	OK(resmgr_release(m, both[1]));
}

void test_views(void) {
	resmgr_texture t;
	OK(resmgr_new_texture(m, NEW(texture_desc, .format = RESMGR_FORMAT_RGBA8, .width = 8, .height = 8, .layers = 3, .levels = RESMGR_ALL_LEVELS,
		.view_formats = {RESMGR_FORMAT_RGBA8_SRGB}), NULL, 0, &t));
	BLANK(native_texture, whole);
	BLANK(native_texture, part);
	BLANK(native_texture, again);
	resmgr_view *view = NEW(view, .level = 1, .layer = 2, .layers = 1, .format = RESMGR_FORMAT_RGBA8_SRGB, .swizzle = {'r', 'r', 'r', '1'});
	OK(resmgr_use_texture(m, t, &whole));
	OK(resmgr_use_view(m, t, view, &part));
	OK(resmgr_peek_view(m, t, view, &again));
	CHECK(part.serial != whole.serial && part.serial == again.serial && part.level == 1);
	FAILS(resmgr_use_view(m, t, NEW(view, .swizzle = {'x'}), &part), INVALID, "wizzle");
	CHECK(part.serial == 0 && part.struct_size == sizeof part);
	OK(resmgr_release(m, t));
}

void test_mapping(void) {
	resmgr_buffer b;
	void *bytes;
	char back[64];
	OK(resmgr_new_buffer(m, NEW(buffer_desc, .size = 64, .usage = RESMGR_USAGE_UNIFORM, .access = RESMGR_ACCESS_DYNAMIC), NULL, 0, &b));
	OK(resmgr_flush(m));
	OK(resmgr_mapped(m, b, &bytes));
	fill(bytes, 64, 4);
	OK(resmgr_flush_mapped(m, b, 0, 64));
	OK(resmgr_read_buffer(m, b, back, 64));
	OK(resmgr_invalidate_mapped(m, b, 0, 64));
	CHECK(!memcmp(back, bytes, 64));
	FAILS(resmgr_flush_mapped(m, b, 60, 8), INVALID, "");
	OK(resmgr_release(m, b));
}

// There are enough creates to reach the short path, whose handles come from another table.
static void *churn(void *kept) {
	CHECK(!*resmgr_last_error());
	for (int i = 0; i < 600; i++) OK(resmgr_release(m, buffer_of(256)));
	resmgr_buffer b = buffer_of(4);
	OK(resmgr_write_buffer(m, b, 0, "four", 4));
	OK(resmgr_retain(m, b, kept));
	OK(resmgr_release(m, b));
	FAILS(resmgr_release(m, b), STALE_HANDLE, "");
	return NULL;
}

static void *begin_elsewhere(void *unused) {
	FAILS(resmgr_begin_frame(m), NO_CONTEXT, "not current");
	FAILS(resmgr_close(m), NO_CONTEXT, "not current");
	return unused;
}

void test_threads(void) {
	pthread_t threads[4];
	resmgr_buffer kept[4];
	FAILS(resmgr_end_frame(m), INVALID, "");
	for (int i = 0; i < 4; i++) CHECK(!pthread_create(&threads[i], NULL, churn, &kept[i]));
	for (int i = 0; i < 4; i++) {
		char back[4];
		OK(resmgr_begin_frame(m));
		OK(resmgr_end_frame(m));
		pthread_join(threads[i], NULL);
		OK(resmgr_read_buffer(m, kept[i], back, 4));
		CHECK(!memcmp(back, "four", 4));
		OK(resmgr_release(m, kept[i]));
	}
	CHECK(!strstr(resmgr_last_error(), "stale"));
	if (api == RESMGR_API_OPENGL) {
		CHECK(!pthread_create(&threads[0], NULL, begin_elsewhere, NULL));
		pthread_join(threads[0], NULL);
	}
}

void test_handles(void) {
	resmgr_resource first[] = {texture_of(4), buffer_of(4)}, second, third;
	uint32_t state;
	for (int i = 0; i < 2; i++) {
		OK(resmgr_retain(m, first[i], &second));
		OK(resmgr_release(m, first[i]));
		OK(resmgr_move(m, second, &third));
		FAILS(resmgr_get_state(m, second, &state), STALE_HANDLE, "");
		OK(resmgr_get_state(m, third, &state));
		CHECK(state == RESMGR_STATE_READY);
		OK(resmgr_release(m, third));
	}
	BLANK(budget, before);
	BLANK(budget, after);
	OK(resmgr_get_budget(m, "vram", &before));
	OK(resmgr_track_buffer(m, NEW(buffer_desc, .size = 8 * MiB), &second));
	OK(resmgr_track_texture(m, NEW(texture_desc, .format = RESMGR_FORMAT_BGRA8, .width = 1024, .height = 1024), &third));
	OK(resmgr_get_budget(m, "vram", &after));
	CHECK(after.used >= 12 * MiB && after.used > before.used);
	OK(resmgr_release(m, second));
	OK(resmgr_release(m, third));
}

void test_aliasing(void) {
	struct {
		resmgr_aliased item;
		uint64_t later;
	} items[] = {
		{{sizeof *items, NULL, NEW(buffer_desc, .size = MiB, .usage = RESMGR_USAGE_STORAGE), 0, 1}, 0},
		{{sizeof *items, NEW(texture_desc, .format = RESMGR_FORMAT_RGBA8, .width = 64, .height = 32, .usage = RESMGR_USAGE_RENDER_TARGET), NULL, 2, 3}, 0},
	};
	resmgr_resource made[2];
	BLANK(buffer_desc, buffer);
	BLANK(texture_desc, texture);
	OK(resmgr_new_aliased(m, &items[0].item, 2, made));
	OK(resmgr_describe_buffer(m, made[0], &buffer));
	OK(resmgr_describe_texture(m, made[1], &texture));
	CHECK(buffer.size == MiB && texture.height == 32);
	OK(resmgr_release(m, made[0]));
	OK(resmgr_release(m, made[1]));
	items[1].item.buffer = items[0].item.buffer;
	FAILS(resmgr_new_aliased(m, &items[0].item, 2, made), INVALID, "item 1");
}

void test_external(void) {
	resmgr_buffer_desc *buffer = NEW(buffer_desc, .size = 16, .export_type = RESMGR_HANDLE_OPAQUE_FD);
	resmgr_texture_desc *texture = NEW(texture_desc, .format = RESMGR_FORMAT_RGBA8, .width = 2, .height = 2, .export_type = RESMGR_HANDLE_OPAQUE_FD);
	const char content[16] = "shared content";
	for (int i = 0; i < 2; i++) {
		resmgr_resource ours, theirs;
		char back[16];
		BLANK(shared, shared);
		OK(i ? resmgr_new_texture(m, texture, content, 16, &ours) : resmgr_new_buffer(m, buffer, content, 16, &ours));
		OK(resmgr_export(m, ours, &shared));
		OK(resmgr_hand_over(m, ours));
		OK(resmgr_wait_idle(m));
		OK(i ? resmgr_import_texture(m, texture, &shared, &theirs) : resmgr_import_buffer(m, buffer, &shared, &theirs));
		CHECK(!close((int)shared.handle));
		OK(resmgr_take_over(m, theirs));
		OK(i ? resmgr_read_texture(m, theirs, 0, back, 16) : resmgr_read_buffer(m, theirs, back, 16));
		CHECK(!memcmp(back, content, 16));
		OK(resmgr_release(m, theirs));
		OK(resmgr_release(m, ours));
	}
	BLANK(allocation_info, ours);
	BLANK(allocation_info, theirs);
	BLANK(shared, shared);
	OK(resmgr_alloc(m, NEW(alloc_desc, .size = 4096, .type_bits = ~0u, .export_type = RESMGR_HANDLE_OPAQUE_FD), &ours));
	OK(resmgr_export(m, ours.allocation, &shared));
	OK(resmgr_alloc(m, NEW(alloc_desc, .size = 4096, .type_bits = ~0u, .import_from = &shared), &theirs));
	CHECK(!close((int)shared.handle) && theirs.memory != ours.memory);
	OK(resmgr_free(m, theirs.allocation));
	OK(resmgr_free(m, ours.allocation));
}

static void starts_with(void *start, const char *text) {
	CHECK(strstr(text, "plain") && !strncmp(text, *(char **)start, strlen(*(char **)start)));
	*(char **)start = NULL;
}

void test_reports(void) {
	const char *name, *starts[] = {[RESMGR_REPORT_TEXT] = "Device", [RESMGR_REPORT_JSON] = "{", [RESMGR_REPORT_HTML] = "<!"};
	OK(resmgr_get_version(&name));
	CHECK(!strcmp(name, "v0.0.0-test"));
	OK(resmgr_get_device_name(device, &name));
	CHECK(*name);

	char *trace = strdup(path_in("SCRATCH", "game.trace"));
	restart(NEW(options, .trace_file = trace, .report_file = path_in("SCRATCH", "end.json")));
	buffer_of(3 * MiB);
	for (uint32_t format = 0; format < 3; format++) {
		OK(resmgr_write_report(m, format, starts_with, &starts[format]));
		CHECK(!starts[format]);
	}
	OK(resmgr_save_report(m, path_in("SCRATCH", "now.html")));
	FAILS(resmgr_save_report(m, path_in("SCRATCH", "gone/now.html")), NOT_FOUND, "gone");
	FAILS(resmgr_close(m), LEAKED, "\"plain\"");
	CHECK(strstr(findings, "3.0 MiB") && strstr(findings, "buffer_of") && strstr(findings, "test_reports"));
	CHECK(!access(trace, R_OK) && !access(path_in("SCRATCH", "end.json"), R_OK) && !access(path_in("SCRATCH", "now.html"), R_OK));
	free(trace);
	OK(resmgr_new_manager(device, NULL, &m));
}

void test_profiles(void) {
	BLANK(budget, budget);
	resmgr_buffer b;
	restart(NEW(options, .profile = "[vram]\nlimit = \"64 MiB\"\n[categories.ui]\nlimit = \"1 MiB\"\n"));
	OK(resmgr_get_budget(m, "vram", &budget));
	CHECK(budget.limit == 64 * MiB);
	OK(resmgr_get_budget(m, "ui", &budget));
	CHECK(budget.limit == MiB);
	FAILS(resmgr_get_budget(m, "sound", &budget), NOT_FOUND, "sound");
	FAILS(resmgr_new_buffer(m, NEW(buffer_desc, .name = "font", .category = "ui", .size = 2 * MiB), NULL, 0, &b), OVER_BUDGET, "\"font\"");
	FAILS(resmgr_set_profile(m, "steam-dek"), INVALID, "steam-deck");
	FAILS(resmgr_set_profile(m, "gone.toml"), NOT_FOUND, "gone.toml");
	OK(resmgr_set_profile(m, "desktop-2gb"));
	OK(resmgr_get_budget(m, "vram", &budget));
	uint64_t small = budget.limit;
	CHECK(small > 64 * MiB);

	setenv("RESMGR_PROFILE", "desktop-4gb", 1);
	restart(NEW(options, .profile = "desktop-2gb"));
	OK(resmgr_get_budget(m, "vram", &budget));
	CHECK(budget.limit > small);
}

void test_sharing(void) {
	BLANK(lease, lease);
	restart(NEW(options, .sharing = NEW(sharing, .socket = getenv("SOCKET"), .name = "editor", .minimum = 32 * MiB)));
	for (OK(resmgr_get_lease(m, &lease)); !lease.joined || !lease.bytes; nap()) OK(resmgr_get_lease(m, &lease));
	CHECK(lease.bytes >= 32 * MiB && lease.bytes <= 256 * MiB && !lease.minimum_unmet);
	OK(resmgr_set_sharing_priority(m, 5));
	FAILS(resmgr_set_sharing_priority(m, 5000), INVALID, "1000");
}
