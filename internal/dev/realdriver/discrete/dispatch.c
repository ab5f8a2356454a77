// Passes the loader's look-ups on to lavapipe, and puts the hooks in between.
#include "discrete.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

#define DEFINE(name) _Atomic PFN_vk##name next_##name;
HOOKS(DEFINE)

// Returns the hook for a function that lavapipe has, or else lavapipe's own answer.
static PFN_vkVoidFunction intercept(const char *name, PFN_vkVoidFunction next) {
	if (!next) return NULL;
#define MATCH(hooked) \
	if (strcmp(name, "vk" #hooked) == 0 || strcmp(name, "vk" #hooked "KHR") == 0) { \
		next_##hooked = (PFN_vk##hooked)next; \
		return (PFN_vkVoidFunction)hook_##hooked; \
	}
	HOOKS(MATCH)
	return next;
}

static void *lavapipe(const char *symbol) {
	void *library = dlopen("libvulkan_lvp.so", RTLD_NOW);
	void *found = library ? dlsym(library, symbol) : NULL;
	if (!found) {
		fprintf(stderr, "the discrete layer needs lavapipe: %s\n", dlerror());
		abort();
	}
	return found;
}

EXPORT VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
	VkResult (*next)(uint32_t *) = lavapipe(__func__);
	return next(version);
}

EXPORT PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
	PFN_vkGetInstanceProcAddr next = lavapipe(__func__);
	return intercept(name, next(instance, name));
}

EXPORT PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name) {
	PFN_vkGetInstanceProcAddr next = lavapipe(__func__);
	return intercept(name, next(instance, name));
}

PFN_vkVoidFunction hook_GetDeviceProcAddr(VkDevice device, const char *name) {
	return intercept(name, next_GetDeviceProcAddr(device, name));
}
