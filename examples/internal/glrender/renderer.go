//go:build cgo

// Package glrender is the viewers' renderer for OpenGL 3.3 and later.
package glrender

import (
	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/shaders"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/loader"
)

// Renderer is a viewer.Renderer. The objects that it makes itself hold no
// texels or vertices: all of those are the Manager's.
type Renderer struct {
	Base
	program, vertexArray   uint32
	multisampled, resolved uint32 // framebuffers
	samplers               map[loader.Sampler]uint32
}

// New returns a renderer that is yet to be opened.
func New() viewer.Renderer { return &Renderer{samplers: map[loader.Sampler]uint32{}} }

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
	return r.Base.Stop()
}
