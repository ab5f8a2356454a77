//go:build cgo

// Raw shows the backdrops of three levels by OpenGL's calls alone, and leaks two of them.
// It is where docs/tutorial.md starts.
package main

import (
	"bytes"
	"log"
	"runtime"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"
)

const side = 512 // of the window, and of each backdrop

type level struct {
	name  string
	color []byte
}

var levels = []level{
	{"forest", []byte{40, 120, 60, 255}},
	{"desert", []byte{220, 180, 100, 255}},
	{"harbor", []byte{50, 110, 190, 255}},
}

func main() {
	window := openWindow()
	defer glfw.Terminate()

	var backdrop uint32
	for _, l := range levels {
		backdrop = load(l)
		for range 20 {
			draw(window, backdrop)
		}
	}
	gl.DeleteTextures(1, &backdrop)
}

func load(l level) (texture uint32) {
	pixels := bytes.Repeat(l.color, side*side)
	gl.GenTextures(1, &texture)
	gl.BindTexture(gl.TEXTURE_2D, texture)
	gl.TexImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(pixels))
	return texture
}

// draw copies a texture to the window, which takes no shader.
func draw(window *glfw.Window, texture uint32) {
	var framebuffer uint32
	gl.GenFramebuffers(1, &framebuffer)
	gl.BindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer)
	gl.FramebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0)
	width, height := window.GetFramebufferSize()
	gl.BlitFramebuffer(0, 0, side, side, 0, 0, int32(width), int32(height), gl.COLOR_BUFFER_BIT, gl.NEAREST)
	gl.DeleteFramebuffers(1, &framebuffer)
	window.SwapBuffers()
	glfw.PollEvents()
}

// GLFW needs the main thread, and a context is current on one thread only.
func init() { runtime.LockOSThread() }

func openWindow() *glfw.Window {
	check(glfw.Init())
	glfw.WindowHint(glfw.ContextVersionMajor, 3)
	glfw.WindowHint(glfw.ContextVersionMinor, 3)
	glfw.WindowHint(glfw.OpenGLProfile, glfw.OpenGLCoreProfile)
	glfw.WindowHint(glfw.OpenGLForwardCompatible, glfw.True)
	window, err := glfw.CreateWindow(side, side, "resmgr tutorial", nil, nil)
	check(err)
	window.MakeContextCurrent()
	glfw.SwapInterval(1)
	check(gl.Init())
	return window
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
