// A game for Windows. `leak FOLDER` leaks a buffer, and `share` holds a lease until it is killed. With UNLOAD it loads the DLL, and frees it.
#include <windows.h>

#include "check.h"

#ifdef UNLOAD
int main(void) {
	HMODULE library = LoadLibraryA("resmgr.dll");
	if (!library || !FreeLibrary(library)) return puts("no resmgr.dll"), 1;
	return GetModuleHandleA("resmgr.dll") ? 0 : (puts("the DLL has gone from under Go's threads"), 1);
}
#else
resmgr_device device;
resmgr_manager m;

__attribute__((constructor)) static void before_main(void) { OK(resmgr_open_device(NEW(device_options, .api = RESMGR_API_VULKAN), &device)); }

void load_level(void) {
	resmgr_buffer b;
	OK(resmgr_new_buffer(m, NEW(buffer_desc, .name = "terrain", .size = 3 * MiB, .usage = RESMGR_USAGE_VERTEX), NULL, 0, &b));
}

static void leak(const char *folder) {
	resmgr_loader loader;
	OK(resmgr_new_loader(m, folder, NULL, &loader));
	FAILS(resmgr_close(m), LEAKED, "terrain");
	CHECK(RemoveDirectoryA(folder)); // which fails while it is open
}

static void share(void) {
	BLANK(lease, lease);
	for (; !lease.joined || !lease.bytes; Sleep(2)) OK(resmgr_get_lease(m, &lease));
	for (;; Sleep(10)) {
		OK(resmgr_begin_frame(m));
		OK(resmgr_end_frame(m));
	}
}

int main(int count, char **words) {
	bool shares = !strcmp(words[1], "share");
	OK(resmgr_new_manager(device, NEW(options, .sharing = shares ? NEW(sharing, .name = "game") : NULL), &m));
	load_level();
	if (shares) share();
	leak(words[count - 1]);
	OK(resmgr_close_device(device));
	return 0;
}
#endif
