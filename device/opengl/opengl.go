// Package opengl makes a device of an OpenGL context, version 3.3 or later.
//
// The render thread is the one on which the context is current, so its goroutine
// must have called runtime.LockOSThread. Other goroutines may create, write and
// release resources: their calls to OpenGL are put off to the render thread. Every
// setting and binding that a call changes is restored before it returns.
//
// The package loads the entry points that it needs, so the application may use
// any version of go-gl, or another binding. A build takes cgo and the system's
// OpenGL headers. Without cgo the package still builds, and gives [ErrNoDriver].
package opengl

import (
	"unsafe"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	gldriver "github.com/resmgr/resmgr/internal/driver/gl"
)

// Errors to be tested with errors.Is.
var (
	// ErrNoDriver means that there is no desktop OpenGL 3.3, or that the program was built without cgo.
	ErrNoDriver = gldriver.ErrNoDriver
	// ErrNoContext means that Attach found no current context, or that a
	// render-thread call was made where the device's context is not current.
	ErrNoContext = gldriver.ErrNoContext
)

// Options say how to make a device. The zero value is sound.
type Options struct {
	// GetProcAddress finds entry points, as glfw.GetProcAddress does. By default
	// the context's window system is asked. The first device's serve the whole process.
	GetProcAddress func(name string) unsafe.Pointer
	// VRAM is the GPU's memory in bytes, and a hard limit. The default is what
	// NVX_gpu_memory_info or ATI_meminfo tells, else 2 GiB, and a profile may allow more.
	VRAM uint64
	// Debug makes Open turn on debug output, and fail if there is none. Attach
	// refuses it, since that context's debug output belongs to the application.
	Debug bool
	// SharedContext, if set, moves the content of new textures and of streaming off the render
	// thread. Attach calls it with true on a thread of resmgr's, where it must make current a second
	// context that shares objects with the attached one. Close calls it there with false, to undo that.
	// Open refuses it.
	SharedContext func(current bool) error
	// OnMessage gets, on the render thread, each error that the application left
	// for glGetError and that resmgr had to clear; with Debug, also the driver's
	// warnings and errors. It must not call into resmgr or OpenGL. If it is nil,
	// they go to standard error.
	OnMessage func(string)
}

// Attach makes a device of the context that is current on the calling thread, be
// it of GLX, EGL, WGL or CGL. Close the device on that thread, before the context ends.
func Attach(o Options) (*device.Device, error) { return wrap(gldriver.Attach(gldriver.Options(o))) }

// Open makes a device with a context of its own, which needs EGL but no display, or on Windows WGL.
// It locks the calling goroutine to its thread, which becomes the render thread,
// until that goroutine closes the device. It fails if the thread has a context already.
func Open(o Options) (*device.Device, error) { return wrap(gldriver.Open(gldriver.Options(o))) }

func wrap(d driver.Driver, err error) (*device.Device, error) {
	if err != nil {
		return nil, err
	}
	return (*device.Device)(driver.NewDevice(d)), nil
}
