//go:build cgo

// Before 2.36, glibc has RTLD_DEFAULT only with this.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <stddef.h>

#include "_cgo_export.h"

#ifdef _WIN32
#include <windows.h>
#define CALL __stdcall
#else
#include <dlfcn.h>
#define CALL
#endif

uintptr_t resmgr_gl_current(resmgr_gl_system system) {
	return system.current ? (uintptr_t)((void *(CALL *)(void))system.current)() : 0;
}

static void *ask(resmgr_gl_system system, const char *name) {
	return system.lookup ? ((void *(CALL *)(const char *))system.lookup)(name) : NULL;
}

#ifdef _WIN32

static void *symbol(const char *library, const char *name) {
	HMODULE module = GetModuleHandleA(library);
	return module ? (void *)GetProcAddress(module, name) : NULL;
}

static const char *const systems[][3] = {
	{"opengl32.dll", "wglGetCurrentContext", "wglGetProcAddress"},
	{"libEGL.dll", "eglGetCurrentContext", "eglGetProcAddress"},
};

// WGL knows nothing of OpenGL 1.1, and some drivers say so with -1, 1, 2 or 3.
void *resmgr_gl_lookup(resmgr_gl_system system, const char *name) {
	void *p = ask(system, name);
	return (uintptr_t)p + 1 > 4 ? p : symbol("opengl32.dll", name);
}

#else

// A library that is not loaded has no context. One that is stays, as its address is kept.
static void *symbol(const char *library, const char *name) {
	void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
	return handle && name ? dlsym(handle, name) : NULL;
}

static const char *const systems[][3] = {
#ifdef __APPLE__
	{"/System/Library/Frameworks/OpenGL.framework/OpenGL", "CGLGetCurrentContext", NULL},
#else
	{"libGL.so.1", "glXGetCurrentContext", "glXGetProcAddressARB"},
	{"libEGL.so.1", "eglGetCurrentContext", "eglGetProcAddress"},
#endif
};

void *resmgr_gl_lookup(resmgr_gl_system system, const char *name) {
	return system.lookup ? ask(system, name) : dlsym(RTLD_DEFAULT, name);
}

#endif

uintptr_t resmgr_gl_find(resmgr_gl_system *system) {
	for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
		system->current = symbol(systems[i][0], systems[i][1]);
		system->lookup = symbol(systems[i][0], systems[i][2]);
		uintptr_t context = resmgr_gl_current(*system);
		if (context) {
			return context;
		}
	}
	return 0;
}

enum { VERSION = 0x1F02, SEVERITY_NOTIFICATION = 0x826B };

const char *resmgr_gl_version(void *glGetString) {
	return ((const char *(CALL *)(unsigned))glGetString)(VERSION);
}

static void CALL on_message(unsigned source, unsigned type, unsigned id, unsigned severity, int length, const char *text, void *listener) {
	if (severity != SEVERITY_NOTIFICATION) {
		resmgrGLMessage((uintptr_t)listener, (char *)text);
	}
}

void resmgr_gl_listen(void *glDebugMessageCallback, uintptr_t listener) {
	((void(CALL *)(void *, void *))glDebugMessageCallback)(listener ? (void *)on_message : NULL, (void *)listener);
}
