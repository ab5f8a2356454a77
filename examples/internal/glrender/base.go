//go:build cgo

package glrender

import (
	"fmt"
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/opengl"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/pixel"
)

// Base is what any renderer on OpenGL needs: a context and, unless it was opened
// without one, a window. Its methods are called as a viewer.Renderer's are.
type Base struct {
	window       *glfw.Window
	onMessage    func(string)
	m            *resmgr.Manager
	windowImages resmgr.Tracked
}

// Hint asks for a core context, and a window with colour only.
func (*Base) Hint(validate bool) {
	glfw.WindowHint(glfw.ContextVersionMajor, 3)
	glfw.WindowHint(glfw.ContextVersionMinor, 3)
	glfw.WindowHint(glfw.OpenGLProfile, glfw.OpenGLCoreProfile)
	glfw.WindowHint(glfw.OpenGLForwardCompatible, glfw.True)
	glfw.WindowHint(glfw.DepthBits, 0)
	glfw.WindowHint(glfw.StencilBits, 0)
	if validate {
		glfw.WindowHint(glfw.OpenGLDebugContext, glfw.True)
	}
}

// Open attaches resmgr to the window's context. If the window is nil, resmgr makes a context,
// and since it shares package gl with the examples, loads their entry points too.
func (b *Base) Open(window *glfw.Window, onMessage func(string)) (*device.Device, error) {
	if window == nil {
		return opengl.Open(opengl.Options{Debug: onMessage != nil, OnMessage: onMessage})
	}
	window.MakeContextCurrent()
	glfw.SwapInterval(1)
	if err := gl.InitWithProcAddrFunc(glfw.GetProcAddress); err != nil {
		return nil, fmt.Errorf("loading OpenGL: %w", err)
	}
	b.window, b.onMessage = window, onMessage
	if onMessage != nil && glfw.ExtensionSupported("GL_KHR_debug") {
		gl.Enable(gl.DEBUG_OUTPUT)
		gl.Enable(gl.DEBUG_OUTPUT_SYNCHRONOUS)
		gl.DebugMessageControl(gl.DONT_CARE, gl.DONT_CARE, gl.DONT_CARE, 0, nil, true)
		// Notifications say such things as which memory a buffer went to.
		gl.DebugMessageControl(gl.DONT_CARE, gl.DONT_CARE, gl.DEBUG_SEVERITY_NOTIFICATION, 0, nil, false)
		// Some drivers remark on speed in any correct program, as when they recompile a shader.
		gl.DebugMessageControl(gl.DONT_CARE, gl.DEBUG_TYPE_PERFORMANCE, gl.DONT_CARE, 0, nil, false)
		gl.DebugMessageCallback(func(_, _, _, _ uint32, _ int32, message string, _ unsafe.Pointer) { onMessage(message) }, nil)
	}
	return opengl.Attach(opengl.Options{})
}

// Start names the Manager that is to track the window's images.
func (b *Base) Start(m *resmgr.Manager) error {
	b.m = m
	return nil
}

// Resize counts the window's front and back buffers, which the driver resizes itself.
func (b *Base) Resize(width, height int) (err error) {
	if err := b.Stop(); err != nil || b.window == nil {
		return err
	}
	b.windowImages, err = b.m.TrackTexture(resmgr.TextureDesc{
		Name: "viewer/window", Category: viewer.TargetCategory, Format: pixel.RGBA8,
		Width: width, Height: height, Layers: 2, Usage: resmgr.RenderTarget,
	})
	return err
}

// Show copies a framebuffer to the window, if there is one. The window takes the bytes as they are, bottom row first.
func (b *Base) Show(framebuffer uint32, width, height int32) {
	if b.window == nil {
		return
	}
	gl.Disable(gl.FRAMEBUFFER_SRGB)
	gl.BindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer)
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, 0)
	gl.BlitFramebuffer(0, 0, width, height, 0, height, width, 0, gl.COLOR_BUFFER_BIT, gl.NEAREST)
	b.window.SwapBuffers()
	b.reportError()
}

// Stop ends the count of the window's images.
func (b *Base) Stop() error {
	old := b.windowImages
	if old == (resmgr.Tracked{}) {
		return nil
	}
	b.windowImages = resmgr.Tracked{}
	return b.m.Release(old)
}

// Close leaves the context, which goes with the window.
func (b *Base) Close() error {
	if b.window != nil {
		b.reportError()
		glfw.DetachCurrentContext()
	}
	return nil
}

// reportError is all the validation there is without KHR_debug, as on macOS.
func (b *Base) reportError() {
	if b.onMessage == nil {
		return
	}
	if code := gl.GetError(); code != gl.NO_ERROR {
		b.onMessage(fmt.Sprintf("OpenGL error %#04x", code))
	}
}
