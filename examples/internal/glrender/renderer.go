//go:build cgo

// Package glrender is the viewers' renderer for OpenGL 3.3 and later.
package glrender

import (
	"fmt"
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/opengl"
	"github.com/resmgr/resmgr/examples/internal/shaders"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

// Renderer is a viewer.Renderer. The objects that it makes itself hold no
// texels or vertices: all of those are the Manager's.
type Renderer struct {
	window    *glfw.Window
	onMessage func(string)
	m         *resmgr.Manager

	windowImages           resmgr.Tracked
	program, vertexArray   uint32
	multisampled, resolved uint32 // framebuffers
	samplers               map[loader.Sampler]uint32
}

// New returns a renderer that is yet to be opened.
func New() viewer.Renderer { return &Renderer{samplers: map[loader.Sampler]uint32{}} }

// Hint asks for a core context, and a window with colour only.
func (*Renderer) Hint(validate bool) {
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

// Open attaches resmgr to the window's context.
func (r *Renderer) Open(window *glfw.Window, onMessage func(string)) (*device.Device, error) {
	window.MakeContextCurrent()
	glfw.SwapInterval(1)
	if err := gl.InitWithProcAddrFunc(glfw.GetProcAddress); err != nil {
		return nil, fmt.Errorf("loading OpenGL: %w", err)
	}
	r.window, r.onMessage = window, onMessage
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

// Start makes the program, and sets the state that never changes. The Manager
// restores whatever it touches, so that holds across its calls.
func (r *Renderer) Start(m *resmgr.Manager) (err error) {
	r.m = m
	if r.program, err = link(); err != nil {
		return err
	}
	gl.GenFramebuffers(1, &r.multisampled)
	gl.GenFramebuffers(1, &r.resolved)
	gl.GenVertexArrays(1, &r.vertexArray)
	gl.BindVertexArray(r.vertexArray)
	for location := range uint32(shaders.NumAttributes) {
		gl.EnableVertexAttribArray(location)
	}
	gl.DepthFunc(gl.LEQUAL)
	gl.BlendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
	return nil
}

// Resize counts the window's front and back buffers, which the driver resizes itself.
func (r *Renderer) Resize(width, height int) (err error) {
	if err := r.untrack(); err != nil {
		return err
	}
	r.windowImages, err = r.m.TrackTexture(resmgr.TextureDesc{
		Name: "viewer/window", Category: viewer.TargetCategory, Format: pixel.RGBA8,
		Width: width, Height: height, Layers: 2, Usage: resmgr.RenderTarget,
	})
	return err
}

func (r *Renderer) untrack() error {
	old := r.windowImages
	if old == (resmgr.Tracked{}) {
		return nil
	}
	r.windowImages = resmgr.Tracked{}
	return r.m.Release(old)
}

// Stop deletes the renderer's objects. OpenGL keeps them until the GPU is done.
func (r *Renderer) Stop() error {
	gl.UseProgram(0)
	gl.DeleteProgram(r.program)
	gl.DeleteVertexArrays(1, &r.vertexArray)
	gl.DeleteFramebuffers(1, &r.multisampled)
	gl.DeleteFramebuffers(1, &r.resolved)
	for _, sampler := range r.samplers {
		gl.DeleteSamplers(1, &sampler)
	}
	clear(r.samplers)
	return r.untrack()
}

// Close leaves the context, which goes with the window.
func (r *Renderer) Close() error {
	r.reportError()
	glfw.DetachCurrentContext()
	return nil
}

// reportError is all the validation there is without KHR_debug, as on macOS.
func (r *Renderer) reportError() {
	if r.onMessage == nil {
		return
	}
	if code := gl.GetError(); code != gl.NO_ERROR {
		r.onMessage(fmt.Sprintf("OpenGL error %#04x", code))
	}
}
