// Package graphicscommand makes textures in order, on a thread of its own.
package graphicscommand

// #cgo LDFLAGS: -lEGL -lGL
// #include <EGL/egl.h>
// #include <EGL/eglext.h>
// #include <GL/gl.h>
//
// static void open_context(void) {
// 	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
// 	eglInitialize(display, NULL, NULL);
// 	eglBindAPI(EGL_OPENGL_API);
// 	eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, NULL));
// }
//
// static void make_texture(int width, int height) {
// 	static GLuint name;
// 	glBindTexture(GL_TEXTURE_2D, ++name);
// 	if (width) glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
// 	else glDeleteTextures(1, &name);
// }
import "C"

import "runtime"

type newImageCommand struct{ width, height int }

func (c *newImageCommand) Exec() { TexImage(c.width, c.height) }

var (
	queue   []func()
	batches = make(chan []func())
	done    = make(chan bool)
)

func init() {
	go func() {
		runtime.LockOSThread()
		C.open_context()
		for batch := range batches {
			for _, command := range batch {
				command()
			}
			C.make_texture(0, 0) // a frame has calls, even if it makes nothing
			done <- true
		}
	}()
}

//go:noinline
func NewImage(width, height int, window bool) {
	if !window {
		Unnoted(width, height)
	}
}

// Foreign has the render thread run a function of the game's, which may call OpenGL itself through TexImage.
func Foreign(f func()) { queue = append(queue, f) }

func TexImage(width, height int) { C.make_texture(C.int(width), C.int(height)) }

// Unnoted queues a texture, as another version of the engine might.
func Unnoted(width, height int) {
	size := [2]int{16, 16}
	for size[0] < width {
		size[0] *= 2
	}
	for size[1] < height {
		size[1] *= 2
	}
	queue = append(queue, (&newImageCommand{size[0], size[1]}).Exec)
}

// Flush returns once the textures are made.
func Flush() {
	batches <- queue
	<-done
	queue = nil
}
