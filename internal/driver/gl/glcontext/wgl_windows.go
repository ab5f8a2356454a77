package glcontext

/*
#cgo LDFLAGS: -lopengl32 -lgdi32
#define WIN32_LEAN_AND_MEAN
#include <stdint.h>
#include <windows.h>

// WGL has no context without a window, so each gets one that is never shown.
typedef struct { HWND window; HDC dc; HGLRC context; } wgl_context;

static void wgl_destroy(wgl_context *c) {
	wglMakeCurrent(NULL, NULL);
	if (c->context) wglDeleteContext(c->context);
	if (c->dc) ReleaseDC(c->window, c->dc);
	if (c->window) DestroyWindow(c->window);
}

// Makes a context of the oldest kind current, as only then does the driver give the function that makes others.
// It returns why it could not, or NULL.
static const char *wgl_start(wgl_context *c) {
	PIXELFORMATDESCRIPTOR format = {.nSize = sizeof format, .nVersion = 1, .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL, .cColorBits = 32};
	c->window = CreateWindowExW(0, L"STATIC", L"resmgr", WS_POPUP | WS_CLIPSIBLINGS | WS_CLIPCHILDREN, 0, 0, 1, 1, NULL, NULL, NULL, NULL);
	if (!c->window || !(c->dc = GetDC(c->window))) return "Windows gives this process no window, which WGL needs";
	if (!SetPixelFormat(c->dc, ChoosePixelFormat(c->dc, &format), &format) || !(c->context = wglCreateContext(c->dc)) ||
			!wglMakeCurrent(c->dc, c->context) || !wglGetProcAddress("wglCreateContextAttribsARB")) {
		return "WGL has no driver for OpenGL 3.3: install the driver from the GPU's maker";
	}
	return NULL;
}

static int wgl_replace(wgl_context *c, const int *attributes, uintptr_t share) {
	HGLRC (WINAPI *create)(HDC, HGLRC, const int *) = (void *)wglGetProcAddress("wglCreateContextAttribsARB");
	HGLRC context = create ? create(c->dc, (HGLRC)share, attributes) : NULL;
	if (!context) return 0;
	wglMakeCurrent(NULL, NULL);
	wglDeleteContext(c->context);
	c->context = context;
	return wglMakeCurrent(c->dc, context);
}
*/
import "C"

import (
	"errors"
	"slices"
)

// Of WGL_ARB_create_context, and its extension for robustness.
const (
	wglMajor         = 0x2091
	wglMinor         = 0x2092
	wglFlags         = 0x2094
	wglDebugBit      = 1
	wglResetStrategy = 0x8256
	wglLoseOnReset   = 0x8252
)

func create(o Options) (destroy func(), err error) {
	c := new(C.wgl_context)
	destroy = func() { C.wgl_destroy(c) }
	if why := C.wgl_start(c); why != nil {
		destroy()
		return nil, errors.New(C.GoString(why))
	}
	var wanted []C.int
	if !o.Compatibility {
		wanted = append(wanted, wglMajor, 3, wglMinor, 3)
	}
	if o.Debug {
		wanted = append(wanted, wglFlags, wglDebugBit)
	}
	for _, optional := range [][]C.int{{wglResetStrategy, wglLoseOnReset, 0}, {0}} {
		if C.wgl_replace(c, &slices.Concat(wanted, optional)[0], o.Share.handle) != 0 {
			return destroy, nil
		}
	}
	destroy()
	return nil, errors.New("WGL cannot make an OpenGL 3.3 context")
}
