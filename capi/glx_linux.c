//go:build opengl

// go-gl names this function of libGL's, for a way of loading that resmgr does not take. With a private one
// the library needs no libGL, so a program on Vulkan starts where there is none.
#include <dlfcn.h>

__attribute__((visibility("hidden"))) void *glXGetProcAddress(const char *name) { return dlsym(RTLD_DEFAULT, name); }
