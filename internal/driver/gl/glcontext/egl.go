//go:build unix && !darwin

package glcontext

/*
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

static struct {
	void *display;
	void *(*GetPlatformDisplayEXT)(unsigned, void *, const int32_t *);
	unsigned (*QueryDevicesEXT)(int32_t, void **, int32_t *);
	unsigned (*Initialize)(void *, int32_t *, int32_t *);
	unsigned (*BindAPI)(unsigned);
	void *(*CreateContext)(void *, void *, void *, const int32_t *);
	unsigned (*MakeCurrent)(void *, void *, void *, void *);
	unsigned (*DestroyContext)(void *, void *);
	unsigned (*ReleaseThread)(void);
	int32_t (*GetError)(void);
} egl;

enum { PLATFORM_DEVICE = 0x313F, PLATFORM_SURFACELESS = 0x31DD, OPENGL_API = 0x30A2 };

static int try_display(unsigned platform, void *native) {
	egl.display = egl.GetPlatformDisplayEXT(platform, native, NULL);
	return egl.display && egl.Initialize(egl.display, NULL, NULL);
}

// Returns why there is no display, or NULL.
static const char *start(void) {
	void *library = dlopen("libEGL.so.1", RTLD_NOW);
	void *(*lookup)(const char *) = library ? dlsym(library, "eglGetProcAddress") : NULL;
	if (!lookup) {
		return "libEGL.so.1 cannot be loaded (on Debian, install libegl1)";
	}
#define LOAD(name) (*(void **)&egl.name = lookup("egl" #name))
	if (!(LOAD(GetPlatformDisplayEXT) && LOAD(Initialize) && LOAD(BindAPI) && LOAD(CreateContext) &&
			LOAD(MakeCurrent) && LOAD(DestroyContext) && LOAD(ReleaseThread) && LOAD(GetError))) {
		return "EGL has no driver with EGL_EXT_platform_base (on Debian, install libegl-mesa0 and libgl1-mesa-dri)";
	}
	if (try_display(PLATFORM_SURFACELESS, NULL)) {
		return NULL;
	}
	void *devices[16];
	int32_t count = 0;
	if (LOAD(QueryDevicesEXT) && egl.QueryDevicesEXT(16, devices, &count)) {
		for (int32_t i = 0; i < count; i++) {
			if (try_display(PLATFORM_DEVICE, devices[i])) {
				return NULL;
			}
		}
	}
	return "EGL has no driver that works without a display (on Debian, install libegl-mesa0 and libgl1-mesa-dri)";
}

static uintptr_t create(const int32_t *attributes, uintptr_t share, int32_t *error) {
	void *context = egl.BindAPI(OPENGL_API) ? egl.CreateContext(egl.display, NULL, (void *)share, attributes) : NULL;
	if (context && egl.MakeCurrent(egl.display, NULL, NULL, context)) {
		return (uintptr_t)context;
	}
	*error = egl.GetError();
	if (context) {
		egl.DestroyContext(egl.display, context);
	}
	return 0;
}

static void destroy(uintptr_t context) {
	egl.MakeCurrent(egl.display, NULL, NULL, NULL);
	egl.DestroyContext(egl.display, (void *)context);
	egl.ReleaseThread();
}
*/
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Of EGL_KHR_create_context.
const (
	eglNone          = 0x3038
	eglMajor         = 0x3098
	eglMinor         = 0x30FB
	eglFlags         = 0x30FC
	eglDebugBit      = 1
	eglResetStrategy = 0x31BD
	eglLoseOnReset   = 0x31BF
)

// start opens the display, which is never terminated: EGL gives the same one to
// all of a process, so the application may be using it too.
var start = sync.OnceValue(func() error {
	if why := C.start(); why != nil {
		return errors.New(C.GoString(why))
	}
	return nil
})

func create(o Options) (destroy func(), err error) {
	if err := start(); err != nil {
		return nil, err
	}
	var wanted []C.int32_t
	if !o.Compatibility {
		wanted = append(wanted, eglMajor, 3, eglMinor, 3)
	}
	if o.Debug {
		wanted = append(wanted, eglFlags, eglDebugBit)
	}
	var code C.int32_t
	for _, optional := range [][]C.int32_t{{eglResetStrategy, eglLoseOnReset, eglNone}, {eglNone}} {
		if context := C.create(&slices.Concat(wanted, optional)[0], o.Share.handle, &code); context != 0 {
			return func() { C.destroy(context) }, nil
		}
	}
	return nil, fmt.Errorf("EGL cannot make an OpenGL 3.3 context without a surface (error %#x)", int(code))
}
