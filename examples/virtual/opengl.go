//go:build cgo

package main

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/glrender"
	"github.com/resmgr/resmgr/shaders"
)

// These are the bindings of shaders/flight.glsl, on both APIs.
const (
	bindPatch = iota
	bindHeights
	bindTexels
	bindTable
	bindFeedback
)

type openglRenderer struct {
	glrender.Base
	program, vertexArray, framebuffer uint32
	nearest, clamped, repeating       uint32 // samplers
}

// Hint asks for OpenGL 4.3, which has storage buffers.
func (r *openglRenderer) Hint(validate bool) {
	r.Base.Hint(validate)
	glfw.WindowHint(glfw.ContextVersionMajor, 4)
}

func (r *openglRenderer) Start(m *resmgr.Manager) error {
	if err := r.Base.Start(m); err != nil {
		return err
	}
	source, err := fs.ReadFile(shaders.Files(), "flight.glsl")
	if err != nil {
		return err
	}
	// OpenGL has no #include.
	fragment := strings.Replace(string(source), `#include "resmgr.glsl"`, shaders.Include, 1)
	vertex := strings.Replace(string(source), "\n", "\n#define VERTEX\n", 1)
	if r.program, err = glrender.Link(strings.Replace(vertex, `#include "resmgr.glsl"`, "", 1), fragment); err != nil {
		return fmt.Errorf("feedback needs OpenGL 4.3: %w", err)
	}
	gl.GenVertexArrays(1, &r.vertexArray)
	gl.GenFramebuffers(1, &r.framebuffer)
	r.nearest = newSampler(gl.NEAREST, gl.NEAREST, gl.CLAMP_TO_EDGE)
	r.clamped = newSampler(gl.LINEAR, gl.LINEAR_MIPMAP_LINEAR, gl.CLAMP_TO_EDGE)
	r.repeating = newSampler(gl.LINEAR, gl.LINEAR_MIPMAP_LINEAR, gl.REPEAT)
	return nil
}

func newSampler(magnify, minify, wrap int32) (name uint32) {
	gl.GenSamplers(1, &name)
	gl.SamplerParameteri(name, gl.TEXTURE_MAG_FILTER, magnify)
	gl.SamplerParameteri(name, gl.TEXTURE_MIN_FILTER, minify)
	gl.SamplerParameteri(name, gl.TEXTURE_WRAP_S, wrap)
	gl.SamplerParameteri(name, gl.TEXTURE_WRAP_T, wrap)
	return name
}

func (r *openglRenderer) draw(p *pass) error {
	gl.BindFramebuffer(gl.FRAMEBUFFER, r.framebuffer)
	gl.FramebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, p.color.Target, p.color.Name, 0)
	gl.FramebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, p.depth.Target, p.depth.Name, 0)
	gl.Viewport(0, 0, int32(p.width), int32(p.height))
	gl.Enable(gl.FRAMEBUFFER_SRGB)
	gl.Enable(gl.DEPTH_TEST)
	gl.DepthFunc(gl.LEQUAL)
	gl.Clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT)
	gl.UseProgram(r.program)
	gl.BindVertexArray(r.vertexArray)
	bindTexture(bindHeights, p.heights, r.nearest)
	bindBuffer(gl.SHADER_STORAGE_BUFFER, bindFeedback, p.feedback)
	for _, d := range p.draws {
		sampler := r.clamped
		if d.repeat {
			sampler = r.repeating
		}
		bindBuffer(gl.UNIFORM_BUFFER, bindPatch, d.uniforms)
		bindTexture(bindTexels, d.Texels, sampler)
		bindTexture(bindTable, d.Table, r.nearest)
		gl.DrawArrays(gl.TRIANGLES, 0, int32(d.vertices))
	}
	r.Show(r.framebuffer, int32(p.width), int32(p.height))
	return nil
}

func bindBuffer(target, binding uint32, b resmgr.NativeBuffer) {
	gl.BindBufferRange(target, binding, b.Name, int(b.Offset), int(b.Size))
}

func bindTexture(unit uint32, t resmgr.NativeTexture, sampler uint32) {
	gl.ActiveTexture(gl.TEXTURE0 + unit)
	gl.BindTexture(t.Target, t.Name)
	gl.BindSampler(unit, sampler)
}

func (r *openglRenderer) Stop() error {
	gl.UseProgram(0)
	gl.DeleteProgram(r.program)
	gl.DeleteVertexArrays(1, &r.vertexArray)
	gl.DeleteFramebuffers(1, &r.framebuffer)
	for _, sampler := range []uint32{r.nearest, r.clamped, r.repeating} {
		gl.DeleteSamplers(1, &sampler)
	}
	return r.Base.Stop()
}
