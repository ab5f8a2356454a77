//go:build cgo

package objects

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/shaders"
)

// footprints are the two sides of a pixel, in texels of level 0, and the finest level that a sampler then reads.
var footprints = []struct {
	dx, dy [2]float64
	level  int
}{
	{[2]float64{0.3, 0}, [2]float64{0, 0.3}, 0},
	{[2]float64{1.9, 0}, [2]float64{0, 1.9}, 0},
	{[2]float64{2.1, 0}, [2]float64{0, 2.1}, 1},
	{[2]float64{1, 0}, [2]float64{0, 4.3}, 2}, // the longer side decides, along the texture's shorter one
	{[2]float64{0, -15}, [2]float64{3, 0}, 3},
	{[2]float64{5, 5}, [2]float64{-5, 5}, 2},
	{[2]float64{3, 3}, [2]float64{-3, 3}, 2}, // a sampler that goes by the longest component would read level 1
	{[2]float64{20, 0}, [2]float64{0, 20}, 4},
}

const (
	feedbackWidth, feedbackHeight, feedbackTail = 512, 256, 4
	stepPerLevel                                = 24 // of the texels' red
)

// feedbackShader samples t with the footprint that value picks, and records that under its id.
func feedbackShader(ids []uint32) string {
	var maps, names []string
	for i, f := range footprints {
		maps = append(maps, fmt.Sprintf("mat2(%v, %v, %v, %v)", f.dx[0], f.dx[1], f.dy[0], f.dy[1]))
		names = append(names, fmt.Sprint(ids[i], "u"))
	}
	return "#define RESMGR_BINDING 1\n" + shaders.Include + fmt.Sprintf(`
layout(binding = 0) uniform sampler2D t;
const mat2 maps[] = mat2[](%s);
const uint ids[] = uint[](%s);
void main() {
	vec2 uv = maps[int(value)] * gl_FragCoord.xy / vec2(%d, %d);
	resmgrFeedback(ids[int(value)], t, uv);
	colour = texture(t, uv);
}`, strings.Join(maps, ", "), strings.Join(names, ", "), feedbackWidth, feedbackHeight)
}

// drawer returns a function that covers a target, with a fragment shader that has a value, a texture and a buffer.
func (r *rig) drawer(into resmgr.Texture, fragment string) func(value int, t resmgr.NativeTexture, b resmgr.NativeBuffer) {
	if r.gpu != nil {
		p := r.triangle(into, fragment)
		return func(value int, t resmgr.NativeTexture, b resmgr.NativeBuffer) {
			p.Vertices, p.Stride, p.Sampled, p.Storage = r.vertices(12, float32(value)), 12, t, b
			r.ok(r.gpu.Render(p))
		}
	}
	program := gl.CreateProgram()
	for stage, source := range map[uint32]string{
		gl.VERTEX_SHADER:   "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }",
		gl.FRAGMENT_SHADER: "layout(location = 0) uniform float value; out vec4 colour;\n" + fragment,
	} {
		shader := gl.CreateShader(stage)
		text, free := gl.Strs("#version 430\n" + source + "\x00")
		gl.ShaderSource(shader, 1, text, nil)
		free()
		gl.CompileShader(shader)
		gl.AttachShader(program, shader)
	}
	gl.LinkProgram(program)
	var vertices, framebuffer, sampler uint32 // they end with the test's context
	gl.GenVertexArrays(1, &vertices)
	gl.GenFramebuffers(1, &framebuffer)
	gl.GenSamplers(1, &sampler)
	gl.SamplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR)
	return func(value int, t resmgr.NativeTexture, b resmgr.NativeBuffer) {
		gl.BindFramebuffer(gl.FRAMEBUFFER, framebuffer)
		gl.FramebufferTexture(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, r.whole(into).Name, 0)
		gl.Viewport(0, 0, side, side)
		gl.UseProgram(program)
		gl.Uniform1f(0, float32(value))
		gl.BindVertexArray(vertices)
		gl.BindSampler(0, sampler)
		gl.BindTexture(t.Target, t.Name)
		gl.BindBufferRange(gl.SHADER_STORAGE_BUFFER, 1, b.Name, int(b.Offset), int(b.Size))
		gl.DrawArrays(gl.TRIANGLES, 0, 3)
	}
}

// Each level has a red of its own, so a picture tells which levels the driver's sampler read.
func TestFeedbackBringsTheLevelThatTheSamplerWanted(t *testing.T) {
	onBothAPIs(t, resmgr.Options{FeedbackSize: 4 << 10, StagingSize: 1 << 20}, func(r *rig) {
		desc := resmgr.TextureDesc{Format: pixel.R8, Width: feedbackWidth, Height: feedbackHeight, Levels: 8}
		var pixels []byte
		for level := range desc.Levels {
			pixels = append(pixels, bytes.Repeat([]byte{byte(stepPerLevel * level)}, (desc.Width>>level)*(desc.Height>>level))...)
		}
		whole, into := r.texture(desc, pixels), r.texture(target(0), nil)
		desc.Evictable = true
		textures, ids := make([]resmgr.Texture, len(footprints)), make([]uint32, len(footprints))
		for i := range textures {
			var err error
			textures[i] = r.texture(desc, pixels)
			ids[i], err = r.FeedbackID(textures[i])
			r.ok(err)
		}
		buffer, err := r.UseFeedback()
		r.ok(err)
		draw := r.drawer(into, feedbackShader(ids))
		peek := func(tex resmgr.Texture) resmgr.NativeTexture {
			native, err := r.PeekTexture(tex)
			r.ok(err)
			return native
		}
		frame := func(work func()) {
			r.ok(r.BeginFrame())
			work()
			r.ok(r.EndFrame())
		}
		r.ok(r.SetProfile(budget.Profile{VRAM: budget.Budget{Limit: 4 << 10}}))
		for range 8 {
			frame(func() {})
		}
		r.ok(r.SetProfile(budget.Profile{}))

		red := func() float64 { return float64(r.read(into, resmgr.Region{}, 4*side*side)[0]) }
		for i, f := range footprints {
			if level := peek(textures[i]).Level; level != feedbackTail {
				r.t.Fatalf("%v: before it is seen, it has level %d", f, level)
			}
			for n := 0; n == 0 || r.Streaming(); n++ {
				if frame(func() { draw(i, peek(textures[i]), buffer) }); n == 1000 {
					r.t.Fatalf("%v: streaming never rests", f)
				}
			}
			streamed, level := red(), int(peek(textures[i]).Level)
			frame(func() { draw(i, peek(whole), buffer) })
			if wanted := red(); level != f.level || level != int(math.Floor(wanted/stepPerLevel)) || streamed != wanted {
				r.t.Errorf("%v: it has level %d; the sampler read level %.2f of it, and %.2f of a whole one", f, level, streamed/stepPerLevel, wanted/stepPerLevel)
			}
		}
	})
}
