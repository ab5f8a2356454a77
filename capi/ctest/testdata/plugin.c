// Built twice: with PLUGIN as a library that links libresmgr and leaks, and without as a program that opens that.
#include "check.h"

#ifdef PLUGIN
void play(resmgr_manager *manager) {
	resmgr_device sim;
	resmgr_buffer b;
	OK(resmgr_open_device(NEW(device_options, .api = RESMGR_API_SIM), &sim));
	OK(resmgr_new_manager(sim, NULL, manager));
	OK(resmgr_new_buffer(*manager, NEW(buffer_desc, .name = "of a plugin", .size = 4), NULL, 0, &b));
}
#else
#include <dlfcn.h>
#include <signal.h>
#include <unistd.h>

static void report_crash(int signal) { _exit(signal == SIGSEGV ? 0 : 1); }

int main(int count, char **words) {
	signal(SIGSEGV, report_crash);
	void *plugin = dlopen(words[count - 1], RTLD_NOW);
	if (!plugin) return puts(dlerror());
	void (*play)(resmgr_manager *) = dlsym(plugin, "play");
	resmgr_result (*close_manager)(resmgr_manager) = dlsym(plugin, "resmgr_close");
	resmgr_manager manager;
	play(&manager);
	dlclose(plugin);
	if (dlopen(words[count - 1], RTLD_NOW | RTLD_NOLOAD)) return puts("the plugin is still loaded");
	close_manager(manager);
	*(volatile int *)(uintptr_t)4096 = 1;
	return 1;
}
#endif
