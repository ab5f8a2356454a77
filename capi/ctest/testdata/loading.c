#include "check.h"

#include <sys/stat.h>
#include <unistd.h>

static void check_triangle(resmgr_asset asset) {
	BLANK(asset_info, info);
	BLANK(draw, draw);
	BLANK(stream, stream);
	BLANK(material, material);
	BLANK(slot, slot);
	BLANK(texture_desc, texture);
	OK(resmgr_get_asset(asset, &info));
	CHECK(info.draw_count == 1 && info.material_count == 1 && info.buffer_count == 1 && info.texture_count >= 2 && info.min[0] == 10 && info.max[1] == 4);
	OK(resmgr_get_draw(asset, 0, &draw));
	CHECK(!strcmp(draw.name, "leaf") && draw.world[12] == 10 && draw.mode == 4 && draw.vertex_count == 3 && draw.index_count == 3 && !draw.joints);
	FAILS(resmgr_get_draw(asset, 1, &draw), INVALID, "no number 1");
	OK(resmgr_get_stream(asset, 0, RESMGR_NO_TARGET, "TEXCOORD_0", &stream));
	CHECK(stream.buffer == info.buffers[0] && stream.stride == 20 && stream.components == 2 && stream.component_type == 5126);
	OK(resmgr_get_stream(asset, 0, RESMGR_NO_TARGET, "indices", &stream));
	CHECK(stream.component_type == 5123);
	FAILS(resmgr_get_stream(asset, 0, RESMGR_NO_TARGET, "NORMAL", &stream), NOT_FOUND, "NORMAL");
	FAILS(resmgr_get_stream(asset, 0, 0, "POSITION", &stream), INVALID, "target");
	OK(resmgr_get_material(asset, 0, &material));
	CHECK(material.double_sided && material.alpha_mode == RESMGR_ALPHA_MASK && material.metallic == 0.25f && material.base_color[3] == 1);
	OK(resmgr_get_slot(asset, 0, "baseColorTexture", &slot));
	OK(resmgr_describe_texture(m, slot.texture, &texture));
	CHECK(slot.texture == info.textures[0] && slot.wrap_s == 33071 && slot.transform[0] == 1 && texture.width == 8 && texture.format == RESMGR_FORMAT_RGBA8_SRGB);
	FAILS(resmgr_get_slot(asset, 0, "emissiveTexture", &slot), NOT_FOUND, "emissive");
}

// The report must name this file for every leak, and nothing of Go's.
static void check_leaks(void) {
	FAILS(resmgr_close(m), LEAKED, "loading.c");
	char *rest = strstr(findings, "duplicate");
	if (rest) *rest = 0;
	CHECK(!strstr(findings, ".go:"));
	OK(resmgr_new_manager(device, NULL, &m));
}

void test_load(void) {
	resmgr_asset asset;
	OK(resmgr_load(m, path_in("ASSETS", "scene.gltf"), NEW(load_options, .flags = RESMGR_LOAD_FLUSH), &asset));
	check_triangle(asset);
	OK(resmgr_release_asset(asset));
	FAILS(resmgr_release_asset(asset), CLOSED, "");
	FAILS(resmgr_load(m, path_in("ASSETS", "gone.glb"), NULL, &asset), NOT_FOUND, "gone.glb");
	FAILS(resmgr_load(m, path_in("ASSETS", "draco.gltf"), NULL, &asset), UNSUPPORTED, "raco");
	OK(resmgr_load(m, path_in("ASSETS", "scene.glb"), NULL, &asset));
	check_leaks();
}

static void note_failure(void *failed, const char *name, resmgr_result result, const char *message) {
	if (result == RESMGR_ERROR_NOT_FOUND && strstr(message, name)) *(bool *)failed = true;
}

void test_background(void) {
	resmgr_loader loader;
	resmgr_asset scene, picture, gone;
	resmgr_texture t;
	bool ended = false, failed = false;
	BLANK(asset_info, info);
	BLANK(texture_desc, desc);
	OK(resmgr_new_loader(m, getenv("ASSETS"), NEW(load_options, .on_done = note_failure, .user = &failed), &loader));
	OK(resmgr_start_load(loader, "scene.glb", NULL, &scene));
	OK(resmgr_start_texture(loader, "my colour.png", NEW(request, .flags = RESMGR_LOAD_LINEAR, .urgency = 1), &picture, &t));
	FAILS(resmgr_get_asset(scene, &info), PENDING, "resmgr_wait_asset");
	for (; !ended; nap()) {
		OK(resmgr_flush(m));
		OK(resmgr_poll_asset(scene, &ended));
	}
	OK(resmgr_wait_asset(scene));
	check_triangle(scene);
	OK(resmgr_wait_asset(picture));
	OK(resmgr_describe_texture(m, t, &desc));
	CHECK(desc.width == 8 && desc.format == RESMGR_FORMAT_RGBA8);
	OK(resmgr_start_load(loader, "gone.glb", NULL, &gone));
	FAILS(resmgr_wait_asset(gone), NOT_FOUND, "gone.glb");
	CHECK(failed);
	OK(resmgr_release_asset(gone));
	OK(resmgr_release_asset(picture));
	OK(resmgr_close_loader(loader));
	OK(resmgr_release_asset(scene));

	// A game may have a loader for each level. None keeps its folder open.
	enum { LEVELS = 100 };
	int first_free = dup(2);
	for (int i = 0; i < LEVELS; i++) {
		OK(resmgr_new_loader(m, getenv("ASSETS"), NULL, &loader));
		OK(resmgr_close_loader(loader));
	}
	CHECK(dup(2) < first_free + LEVELS);
	FAILS(resmgr_new_loader(m, "no-such-folder", NULL, &loader), NOT_FOUND, "no-such-folder");

	// The manager closes a loader that is still open.
	OK(resmgr_new_loader(m, getenv("ASSETS"), NULL, &loader));
	OK(resmgr_start_load(loader, "scene.gltf", NULL, &scene));
	OK(resmgr_wait_asset(scene));
	check_leaks();
}

static bool find_file(void *folder, const char *name, uint64_t *size, int64_t *version) {
	char path[4096];
	struct stat info = {0};
	snprintf(path, sizeof path, "%s/%s", (char *)folder, name);
	bool found = !stat(path, &info);
	*size = (uint64_t)info.st_size;
	*version = 1;
	return found;
}

static bool read_file(void *folder, const char *name, void *into, size_t size, uint64_t offset) {
	char path[4096];
	snprintf(path, sizeof path, "%s/%s", (char *)folder, name);
	FILE *file = fopen(path, "rb");
	CHECK(file && !fseek(file, (long)offset, SEEK_SET) && fread(into, 1, size, file) == size);
	return !fclose(file);
}

static bool basis(void *called, void *into, size_t size, resmgr_format to, const void *ktx2, size_t ktx2_size) {
	CHECK(to && ktx2_size > 16 && !memcmp((const char *)ktx2 + 1, "KTX 20", 6));
	memset(into, 0, size);
	return *(bool *)called = true;
}

static bool blocks(void *called, void *into, size_t size, resmgr_format to, const void *data, size_t data_size, resmgr_format from, uint32_t width, uint32_t height) {
	CHECK(to == RESMGR_FORMAT_RGBA8 && from == RESMGR_FORMAT_ASTC_4X4 && data && data_size == 16 && size == width * height * 4);
	memset(into, 0, size);
	return *(bool *)called = true;
}

static bool draco(void *called, uint32_t *indices, size_t index_count, const resmgr_draco_attribute *const *attributes, size_t count, const void *data, size_t size) {
	CHECK(index_count == 3 && count == 2 && attributes[0]->id + attributes[1]->id == 15 && data && size == 60);
	for (uint32_t i = 0; i < index_count; i++) indices[i] = i;
	for (size_t i = 0; i < count; i++) memset(attributes[i]->into, 0, attributes[i]->size);
	return *(bool *)called = true;
}

static bool meshopt(void *called, void *into, size_t size, const void *data, size_t data_size, size_t stride, const char *mode, const char *filter) {
	CHECK(size == data_size && !strcmp(mode, stride == 20 ? "ATTRIBUTES" : "TRIANGLES") && !strcmp(filter, "NONE"));
	memcpy(into, data, size);
	return *(bool *)called = true;
}

void test_plugins(void) {
	bool called;
	resmgr_asset asset;
	resmgr_loader loader;
	resmgr_load_options *options = NEW(load_options, .files = NEW(files, .find = find_file, .read = read_file, .user = getenv("ASSETS")),
		.decoders = NEW(decoders, .basis = basis, .blocks = blocks, .draco = draco, .meshopt = meshopt, .user = &called));
	OK(resmgr_set_profile(m, "ps4")); // which has no ASTC
	const char *names[] = {"basis.ktx2", "astc.ktx2", "draco.gltf", "meshopt.gltf"};
	for (int i = 0; i < 4; i++) {
		called = false;
		OK(resmgr_load(m, names[i], options, &asset));
		CHECK(called);
		OK(resmgr_release_asset(asset));
	}
	FAILS(resmgr_load(m, "gone.png", options, &asset), NOT_FOUND, "gone.png");
	OK(resmgr_new_loader(m, NULL, options, &loader));
	OK(resmgr_start_load(loader, "scene.gltf", NULL, &asset));
	OK(resmgr_wait_asset(asset));
	check_triangle(asset);
	OK(resmgr_release_asset(asset));
}
