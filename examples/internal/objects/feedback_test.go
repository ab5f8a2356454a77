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

// footprint is the two sides of a pixel, in texels of level 0, and the finest level that a sampler then reads.
type footprint struct {
	dx, dy [2]float64
	level  int
}

var footprints = []footprint{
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

// feedbackPrelude gives a shader the include, a texture t and an array of ids.
func feedbackPrelude(ids []uint32) string {
	var names []string
	for _, id := range ids {
		names = append(names, fmt.Sprint(id, "u"))
	}
	return "#define RESMGR_BINDING 1\n" + shaders.Include + fmt.Sprintf(`
layout(binding = 0) uniform sampler2D t;
const uint ids[] = uint[](%s);`, strings.Join(names, ", "))
}

// feedbackShader samples t with the footprint that value picks, and records that under its id.
func feedbackShader(ids []uint32, footprints []footprint) string {
	var maps []string
	for _, f := range footprints {
		maps = append(maps, fmt.Sprintf("mat2(%v, %v, %v, %v)", f.dx[0], f.dx[1], f.dy[0], f.dy[1]))
	}
	return feedbackPrelude(ids) + fmt.Sprintf(`
const mat2 maps[] = mat2[](%s);
void main() {
	vec2 uv = maps[int(value)] * gl_FragCoord.xy / vec2(%d, %d);
	resmgrFeedback(ids[int(value)], t, uv);
	colour = texture(t, uv);
}`, strings.Join(maps, ", "), feedbackWidth, feedbackHeight)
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

// fedScene is textures with ids that have only their tails. Each level has a red of its own.
type fedScene struct {
	*rig
	textures    []resmgr.Texture
	ids         []uint32
	whole, into resmgr.Texture
	buffer      resmgr.NativeBuffer
}

var fedOptions = resmgr.Options{FeedbackSize: 4 << 10, StagingSize: 1 << 20}

func (r *rig) fedScene(textures int) *fedScene {
	desc := resmgr.TextureDesc{Format: pixel.R8, Width: feedbackWidth, Height: feedbackHeight, Levels: 8}
	var pixels []byte
	for level := range desc.Levels {
		pixels = append(pixels, bytes.Repeat([]byte{byte(stepPerLevel * level)}, (desc.Width>>level)*(desc.Height>>level))...)
	}
	s := &fedScene{rig: r, whole: r.texture(desc, pixels), into: r.texture(target(0), nil)}
	desc.Evictable = true
	for range textures {
		tex := r.texture(desc, pixels)
		id, err := r.FeedbackID(tex)
		r.ok(err)
		s.textures, s.ids = append(s.textures, tex), append(s.ids, id)
	}
	var err error
	s.buffer, err = r.UseFeedback()
	r.ok(err)
	r.ok(r.SetProfile(budget.Profile{VRAM: budget.Budget{Limit: 4 << 10}}))
	for range 8 {
		s.inFrame(func() {})
	}
	r.ok(r.SetProfile(budget.Profile{}))
	return s
}

func (s *fedScene) peek(tex resmgr.Texture) resmgr.NativeTexture {
	native, err := s.PeekTexture(tex)
	s.ok(err)
	return native
}

func (s *fedScene) level(i int) int { return int(s.peek(s.textures[i]).Level) }

func (s *fedScene) inFrame(work func()) {
	s.ok(s.BeginFrame())
	work()
	s.ok(s.EndFrame())
}

func (s *fedScene) untilStill(work func()) {
	for n := 0; n == 0 || s.Streaming(); n++ {
		if s.inFrame(work); n == 1000 {
			s.t.Fatal("streaming never rests")
		}
	}
}

// A picture tells which levels the driver's sampler read.
func TestFeedbackBringsTheLevelThatTheSamplerWanted(t *testing.T) {
	onBothAPIs(t, fedOptions, func(r *rig) {
		s := r.fedScene(len(footprints))
		draw := r.drawer(s.into, feedbackShader(s.ids, footprints))
		red := func() float64 { return float64(r.read(s.into, resmgr.Region{}, 4*side*side)[0]) }
		for i, f := range footprints {
			if level := s.level(i); level != feedbackTail {
				r.t.Fatalf("%v: before it is seen, it has level %d", f, level)
			}
			s.untilStill(func() { draw(i, s.peek(s.textures[i]), s.buffer) })
			streamed, level := red(), s.level(i)
			s.inFrame(func() { draw(i, s.peek(s.whole), s.buffer) })
			if wanted := red(); level != f.level || level != int(math.Floor(wanted/stepPerLevel)) || streamed != wanted {
				r.t.Errorf("%v: it has level %d; the sampler read level %.2f of it, and %.2f of a whole one", f, level, streamed/stepPerLevel, wanted/stepPerLevel)
			}
		}
	})
}

// The levels are those of Vulkan's formula: the longer side, over the ratio of the sides or the anisotropy if that is less.
func TestFeedbackWithAnisotropyAndBias(t *testing.T) {
	slanted := []footprint{
		{[2]float64{1, 0}, [2]float64{0, 8.6}, 0},
		{[2]float64{0, -30}, [2]float64{3, 0}, 1},
		{[2]float64{10, 0}, [2]float64{0, 18}, 2},
		{[2]float64{2, 0}, [2]float64{0, 80}, 3},
	}
	onBothAPIs(t, fedOptions, func(r *rig) {
		s := r.fedScene(len(slanted))
		draw := r.drawer(s.into, "#define RESMGR_ANISOTROPY 2 + 2\n#define RESMGR_LOD_BIAS -1\n"+feedbackShader(s.ids, slanted))
		for i, f := range slanted {
			if s.untilStill(func() { draw(i, s.peek(s.textures[i]), s.buffer) }); s.level(i) != f.level {
				r.t.Errorf("%v: it has level %d", f, s.level(i))
			}
		}
	})
}

// Each pixel of a 4×4 asks for a texture of its own.
func TestFeedbackPhasesVisitEveryPixel(t *testing.T) {
	onBothAPIs(t, fedOptions, func(r *rig) {
		s := r.fedScene(16)
		draw := r.drawer(s.into, "#define RESMGR_PHASE value + 1000.0\n"+feedbackPrelude(s.ids)+`
void main() {
	uvec2 pixel = uvec2(gl_FragCoord.xy) % 4u;
	resmgrFeedback(ids[pixel.x + 4u * pixel.y], t, gl_FragCoord.xy / 1024.0);
	colour = vec4(1);
}`)
		for phase := range s.textures {
			s.untilStill(func() { draw(phase, s.peek(s.whole), s.buffer) })
			sharp := 0
			for i := range s.textures {
				if s.level(i) == 0 {
					sharp++
				}
			}
			if sharp != phase+1 {
				r.t.Fatalf("after %d phases, %d pixels have recorded", phase+1, sharp)
			}
		}
	})
}
