// Purego leaks two textures through both of purego's ways to call C.
package main

import (
	"runtime"

	"github.com/ebitengine/purego"
)

const (
	surfaceless, openGL = 0x31dd, 0x30a2
	texture2D, rgba8    = 0x0de1, 0x8058
)

var texStorage func(target uint32, levels int32, format uint32, width, height int32)

// wrapped is inlined, as small functions of bindings are.
func wrapped(side int32) { texStorage(texture2D, 1, rgba8, side, side) }

func main() {
	runtime.LockOSThread()
	egl, err := purego.Dlopen("libEGL.so.1", purego.RTLD_NOW)
	if err != nil {
		panic(err)
	}
	var find func(name string) uintptr
	purego.RegisterLibFunc(&find, egl, "eglGetProcAddress")
	call := func(name string, args ...uintptr) uintptr {
		result, _, _ := purego.SyscallN(find(name), args...)
		return result
	}
	display := call("eglGetPlatformDisplay", surfaceless, 0, 0)
	call("eglInitialize", display, 0, 0)
	call("eglBindAPI", openGL)
	context := call("eglCreateContext", display, 0, 0, 0)
	call("eglMakeCurrent", display, 0, 0, context)

	purego.RegisterFunc(&texStorage, find("glTexStorage2D"))
	call("glBindTexture", texture2D, 1)
	wrapped(64) // @registered
	call("glBindTexture", texture2D, 2)
	purego.SyscallN(find("glTexStorage2D"), texture2D, 1, rgba8, 32, 32) // @direct

	call("eglMakeCurrent", display, 0, 0, 0)
	call("eglDestroyContext", display, context)
}
