//go:build cgo

package glrender

import (
	"fmt"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/loader"
)

// Draw binds every native object anew, since any may have changed since the last frame.
func (r *Renderer) Draw(p *viewer.Pass) error {
	gl.BindFramebuffer(gl.FRAMEBUFFER, r.resolved)
	attachTarget(gl.COLOR_ATTACHMENT0, p.Resolved)
	gl.BindFramebuffer(gl.FRAMEBUFFER, r.multisampled)
	attachTarget(gl.COLOR_ATTACHMENT0, p.Color)
	attachTarget(gl.DEPTH_ATTACHMENT, p.Depth)
	if status := gl.CheckFramebufferStatus(gl.FRAMEBUFFER); status != gl.FRAMEBUFFER_COMPLETE {
		return fmt.Errorf("OpenGL cannot draw to the targets: framebuffer status %#04x", status)
	}

	width, height := int32(p.Width), int32(p.Height)
	gl.Viewport(0, 0, width, height)
	gl.Enable(gl.FRAMEBUFFER_SRGB)
	gl.DepthMask(true)
	gl.ClearColor(p.Background[0], p.Background[1], p.Background[2], p.Background[3])
	gl.Clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT)
	for i := range p.Commands {
		r.run(&p.Commands[i])
	}
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, r.resolved)
	gl.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, gl.COLOR_BUFFER_BIT, gl.NEAREST)
	r.Show(r.resolved, width, height)
	return nil
}

func attachTarget(attachment uint32, t resmgr.NativeTexture) {
	gl.FramebufferTexture2D(gl.FRAMEBUFFER, attachment, t.Target, t.Name, 0)
}

func (r *Renderer) run(c *viewer.Command) {
	s := &c.State
	enable(gl.BLEND, s.Blend)
	enable(gl.DEPTH_TEST, s.DepthTest)
	enable(gl.CULL_FACE, s.CullBack)
	gl.DepthMask(!s.Blend)
	// The targets are upside down to OpenGL, and so is the winding.
	if s.Clockwise {
		gl.FrontFace(gl.CCW)
	} else {
		gl.FrontFace(gl.CW)
	}

	gl.BindBufferRange(gl.UNIFORM_BUFFER, uniformBinding, c.Uniforms.Name, int(c.Uniforms.Offset), int(c.Uniforms.Size))
	for slot, t := range c.Textures {
		gl.ActiveTexture(gl.TEXTURE0 + uint32(slot))
		gl.BindTexture(t.Target, t.Name)
		gl.BindSampler(uint32(slot), r.sampler(c.Samplers[slot]))
	}
	for location, b := range c.Attributes {
		f := s.Formats[location]
		gl.BindBuffer(gl.ARRAY_BUFFER, b.Name)
		gl.VertexAttribPointerWithOffset(uint32(location), int32(f.Components), uint32(f.Type), f.Normalized, int32(f.Stride), uintptr(b.Offset))
		// To OpenGL a stride of zero means packed, so one value for all is one per instance.
		var divisor uint32
		if f.Stride == 0 {
			divisor = 1
		}
		gl.VertexAttribDivisor(uint32(location), divisor)
	}

	if c.IndexType == 0 {
		gl.DrawArrays(uint32(s.Mode), 0, int32(c.Count))
		return
	}
	gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, c.Indices.Name)
	gl.DrawElementsWithOffset(uint32(s.Mode), int32(c.Count), uint32(c.IndexType), uintptr(c.Indices.Offset))
}

func enable(capability uint32, on bool) {
	if on {
		gl.Enable(capability)
	} else {
		gl.Disable(capability)
	}
}

func (r *Renderer) sampler(s loader.Sampler) uint32 {
	if name, ok := r.samplers[s]; ok {
		return name
	}
	var name uint32
	gl.GenSamplers(1, &name)
	gl.SamplerParameteri(name, gl.TEXTURE_MAG_FILTER, int32(s.MagFilter))
	gl.SamplerParameteri(name, gl.TEXTURE_MIN_FILTER, int32(s.MinFilter))
	gl.SamplerParameteri(name, gl.TEXTURE_WRAP_S, int32(s.WrapS))
	gl.SamplerParameteri(name, gl.TEXTURE_WRAP_T, int32(s.WrapT))
	r.samplers[s] = name
	return name
}
