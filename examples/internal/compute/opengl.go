//go:build cgo

package compute

import (
	"fmt"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/shaders"
)

// OpenGL is the pass on the current context, which has version 4.3 or later.
type OpenGL struct{ program uint32 }

// NewOpenGL makes the pass. Package gl must have been initialised.
func NewOpenGL() (*OpenGL, error) {
	source, free := gl.Strs(shaders.AccumulateGLSL + "\x00")
	defer free()
	o := &OpenGL{gl.CreateShaderProgramv(gl.COMPUTE_SHADER, 1, source)}
	var linked int32
	if gl.GetProgramiv(o.program, gl.LINK_STATUS, &linked); linked == gl.FALSE {
		var log [1024]byte
		gl.GetProgramInfoLog(o.program, int32(len(log)), nil, &log[0])
		o.Close()
		return nil, fmt.Errorf("building a compute shader: %s", gl.GoStr(&log[0]))
	}
	return o, nil
}

// Run issues the pass. Its barrier is against the pass before it: resmgr places
// the one that its own reads need.
func (o *OpenGL) Run(words resmgr.NativeBuffer) error {
	gl.UseProgram(o.program)
	gl.BindBufferRange(gl.SHADER_STORAGE_BUFFER, 0, words.Name, int(words.Offset), int(words.Size))
	gl.MemoryBarrier(gl.SHADER_STORAGE_BARRIER_BIT)
	gl.DispatchCompute(groups(words), 1, 1)
	if code := gl.GetError(); code != gl.NO_ERROR {
		return fmt.Errorf("issuing a compute pass: OpenGL error %#x", code)
	}
	return nil
}

// Close ends the pass.
func (o *OpenGL) Close() { gl.DeleteProgram(o.program) }
