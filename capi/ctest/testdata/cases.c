// cases NAME DEVICE runs one case.
#include "check.h"

#include <time.h>

#ifdef _WIN32
#define ATTACH(X) // attach.c takes EGL
#else
#define ATTACH(X) X(attach_vulkan) X(attach_opengl)
#endif

#define CASES(X)                                                                                                         \
	X(content) X(frames) X(views) X(mapping) X(threads) X(handles) X(aliasing) X(external) X(reports) X(profiles)        \
	X(sharing) X(streaming) X(sources) X(allocations) X(pools) X(compaction) X(margins) X(load) X(background) X(plugins) \
	X(structs) X(stale) X(closed) X(feedback) X(virtual) ATTACH(X)

#define DECLARE(name) void test_##name(void);
CASES(DECLARE)

resmgr_device device;
resmgr_manager m;
uint64_t api;
char findings[1 << 14];

void keep_findings(void *user, const char *text) {
	(void)user;
	snprintf(findings, sizeof findings, "%s", text);
}

void restart(resmgr_options *options) {
	if (m) OK(resmgr_close(m));
	options->on_report = keep_findings;
	OK(resmgr_new_manager(device, options, &m));
}

void fill(void *bytes, size_t size, unsigned seed) {
	for (size_t i = 0; i < size; i++) ((uint8_t *)bytes)[i] = (uint8_t)(i * 7 + i / 251 + seed);
}

resmgr_buffer buffer_of(uint64_t size) {
	resmgr_buffer b;
	OK(resmgr_new_buffer(m, NEW(buffer_desc, .name = "plain", .size = size, .usage = RESMGR_USAGE_VERTEX), NULL, 0, &b));
	return b;
}

resmgr_texture texture_of(uint32_t side) {
	resmgr_texture t;
	OK(resmgr_new_texture(m, NEW(texture_desc, .name = "plain", .format = RESMGR_FORMAT_RGBA8, .width = side, .height = side), NULL, 0, &t));
	return t;
}

const char *path_in(const char *variable, const char *name) {
	static char path[4096];
	snprintf(path, sizeof path, "%s/%s", getenv(variable), name);
	return path;
}

void nap(void) { nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL); }

static void complain(void *user, const char *text) { fprintf(user, "validation: %s\n", text); }

int main(int count, char **words) {
	CHECK(count == 3);
	api = !strcmp(words[2], "sim") ? RESMGR_API_SIM : !strcmp(words[2], "opengl") ? RESMGR_API_OPENGL : RESMGR_API_VULKAN;
	uint64_t flags = RESMGR_DEVICE_VALIDATE | (strcmp(words[1], "attach_vulkan") ? 0 : RESMGR_DEVICE_TRANSFER_QUEUE);
	resmgr_result opened = resmgr_open_device(NEW(device_options, .api = api, .flags = flags, .on_message = complain, .user = stderr), &device);
	if (opened == RESMGR_ERROR_NO_DRIVER) {
		puts(resmgr_last_error());
		return 77;
	}
	OK(opened);
	restart(NEW(options, .flags = 0));
	int ran = 0;
#define RUN(name) \
	if (!strcmp(words[1], #name)) test_##name(), ran++;
	CASES(RUN)
	CHECK(ran == 1);
	OK(resmgr_close(m));
	OK(resmgr_close_device(device));
	return 0;
}
