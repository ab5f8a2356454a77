//go:build cgo

package glrender

import (
	"fmt"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/examples/internal/shaders"
)

const uniformBinding = 0

// Link builds a program from the sources of its stages.
func Link(vertex, fragment string) (uint32, error) {
	program := gl.CreateProgram()
	log := attach(program, gl.VERTEX_SHADER, vertex) + attach(program, gl.FRAGMENT_SHADER, fragment)
	gl.LinkProgram(program)
	var linked int32
	if gl.GetProgramiv(program, gl.LINK_STATUS, &linked); linked == gl.FALSE {
		log += infoLog(program, gl.GetProgramInfoLog)
		gl.DeleteProgram(program)
		return 0, fmt.Errorf("building the shaders: %s", log)
	}
	return program, nil
}

// link builds the viewers' program and puts it in use, with slot n on texture unit n.
func link() (uint32, error) {
	program, err := Link(shaders.GLSL())
	if err != nil {
		return 0, err
	}
	gl.UseProgram(program)
	gl.UniformBlockBinding(program, gl.GetUniformBlockIndex(program, gl.Str("Uniforms\x00")), uniformBinding)
	for slot, name := range shaders.SlotNames() {
		gl.Uniform1i(gl.GetUniformLocation(program, gl.Str(name+"\x00")), int32(slot))
	}
	return program, nil
}

// attach compiles a stage into the program, and returns the compiler's log.
func attach(program, stage uint32, source string) string {
	shader := gl.CreateShader(stage)
	defer gl.DeleteShader(shader)
	text, free := gl.Strs(source + "\x00")
	defer free()
	gl.ShaderSource(shader, 1, text, nil)
	gl.CompileShader(shader)
	gl.AttachShader(program, shader)
	return infoLog(shader, gl.GetShaderInfoLog)
}

func infoLog(object uint32, get func(object uint32, size int32, length *int32, log *uint8)) string {
	log := make([]byte, 4096)
	var length int32
	get(object, int32(len(log)), &length, &log[0])
	return string(log[:length])
}
