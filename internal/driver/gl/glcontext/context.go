package glcontext

// #cgo linux LDFLAGS: -ldl
// #include <stdlib.h>
// #include "system.h"
import "C"

import (
	"runtime/cgo"
	"unsafe"
)

// Context is a context of GLX, EGL, WGL or CGL.
type Context struct {
	system C.resmgr_gl_system
	handle C.uintptr_t
}

// Current returns the context of the calling thread, if it has one.
func Current() (Context, bool) {
	var c Context
	c.handle = C.resmgr_gl_find(&c.system) //nolint:gocritic // it objects to the code that cgo generates
	return c, c.handle != 0
}

// IsCurrent reports whether c is the calling thread's context.
func (c Context) IsCurrent() bool { return C.resmgr_gl_current(c.system) == c.handle }

// ProcAddress finds an entry point. Some systems return one for any name.
func (c Context) ProcAddress(name string) unsafe.Pointer {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return C.resmgr_gl_lookup(c.system, text)
}

// Version returns GL_VERSION by way of the given glGetString, so that a context
// can be judged before any binding is loaded from it.
func Version(glGetString unsafe.Pointer) string { return C.GoString(C.resmgr_gl_version(glGetString)) }

// Listen sends the debug output of c, which is current and has KHR_debug, to
// onMessage, but for notifications. It lasts until stop is called. Unlike
// go-gl's callback, of which a process has one, it belongs to the context.
func (c Context) Listen(onMessage func(string)) (stop func()) {
	set, listener := c.ProcAddress("glDebugMessageCallback"), cgo.NewHandle(onMessage)
	C.resmgr_gl_listen(set, C.uintptr_t(listener))
	return func() {
		C.resmgr_gl_listen(set, 0)
		listener.Delete()
	}
}

//export resmgrGLMessage
func resmgrGLMessage(listener C.uintptr_t, text *C.char) {
	cgo.Handle(listener).Value().(func(string))(C.GoString(text))
}
