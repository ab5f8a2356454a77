//go:build cgo

// Managed is the program in ../raw with its textures given to resmgr, which reports the leak.
// It is where docs/tutorial.md ends, but for the fix.
package main

import (
	"bytes"
	"log"
	"runtime"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/opengl"
	"github.com/resmgr/resmgr/pixel"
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

	dev, err := opengl.Attach(opengl.Options{})
	check(err)
	m, err := resmgr.New(dev, resmgr.Options{})
	check(err)

	var backdrop resmgr.Texture
	for _, l := range levels {
		// The fix goes here.
		backdrop = load(m, l)
		for range 20 {
			check(m.BeginFrame())
			texture, err := m.UseTexture(backdrop)
			check(err)
			draw(window, texture.Name)
			check(m.EndFrame())
		}
	}
	check(m.Release(backdrop))

	check(m.Close())
	check(dev.Close())
}

func load(m *resmgr.Manager, l level) resmgr.Texture {
	pixels := bytes.Repeat(l.color, side*side)
	desc := resmgr.TextureDesc{Name: l.name, Format: pixel.RGBA8, Width: side, Height: side}
	texture, err := m.NewTexture(desc, pixels)
	check(err)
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
