//go:build cgo

package objects

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
)

const firstTexel = "texelFetch(t, ivec2(0), 0)"

// onBothAPIs runs a test on OpenGL, and on lavapipe and the other drivers.
func onBothAPIs(t *testing.T, opts resmgr.Options, test func(*rig), others ...string) {
	if realdriver.Current() == "" {
		t.Run("opengl", func(t *testing.T) { test(newRig(t, testdev.OpenGL(t), opts)) })
	}
	onVulkan(t, func(t *testing.T) { test(newRig(t, testdev.Vulkan(t), opts)) }, others...)
}

// numbered returns RGBA8UI content whose texels are their level, their layer, 7 and 9.
func numbered(side, layers, levels int) (pixels []byte) {
	for level := range levels {
		for layer := range layers {
			pixels = append(pixels, bytes.Repeat([]byte{byte(level), byte(layer), 7, 9}, (side>>level)*(side>>level))...)
		}
	}
	return pixels
}

func TestViewsOfLevelsLayersAndChannels(t *testing.T) {
	onBothAPIs(t, resmgr.Options{}, func(r *rig) {
		tex := r.texture(resmgr.TextureDesc{Format: pixel.RGBA8UI, Width: 8, Height: 8, Levels: 4, Cube: true, Layers: 2}, numbered(8, 12, 4))
		r.shows(r.view(tex, resmgr.View{Level: 2, Levels: 1, Layer: 8, Layers: 1}), "usampler2D", firstTexel, 2, 8, 7, 9)
		r.shows(r.view(tex, resmgr.View{Level: 1, Layer: 3}), "usampler2DArray", "texelFetch(t, ivec3(0, 0, 2), 1).xy, textureSize(t, 0).xz", 2, 5, 4, 9)
		r.shows(r.view(tex, resmgr.View{Layer: 6, Cube: true}), "usamplerCube", "textureLod(t, vec3(0, 1, 0), 0)", 0, 8, 7, 9)
		r.shows(r.view(tex, resmgr.View{Layer: 5, Layers: 1, Swizzle: "ag01"}), "usampler2D", firstTexel, 9, 5, 0, 1)
	}, "swiftshader")
}

func TestViewsOfOtherFormats(t *testing.T) {
	onBothAPIs(t, resmgr.Options{}, func(r *rig) {
		// No sRGB view can have the usage Storage that its texture has.
		tex := r.texture(resmgr.TextureDesc{
			Format: pixel.RGBA8, Width: 1, Height: 1, Usage: resmgr.Sampled | resmgr.Storage, ViewFormats: [3]pixel.Format{pixel.RGBA8SRGB, pixel.R32UI},
		}, []byte{128, 255, 0, 0})
		r.shows(r.whole(tex), "sampler2D", firstTexel, 128.0/255, 1, 0, 0)
		r.shows(r.view(tex, resmgr.View{Format: pixel.RGBA8SRGB}), "sampler2D", firstTexel, 0.2159, 1, 0, 0)
		r.shows(r.view(tex, resmgr.View{Format: pixel.R32UI}), "usampler2D", firstTexel, 0xff80)
	}, "swiftshader", "navi21", "tgl")
}

// On SwiftShader a compute shader reads zeros from a BC1 texture, with or without a view.
func TestViewOfACompressedTextureAsSRGB(t *testing.T) {
	onBothAPIs(t, resmgr.Options{}, func(r *rig) {
		grey := []byte{0x10, 0x84, 0, 0, 0, 0, 0, 0}
		tex := r.texture(resmgr.TextureDesc{Format: pixel.BC1, Width: 4, Height: 4, ViewFormats: [3]pixel.Format{pixel.BC1SRGB}}, grey)
		r.shows(r.view(tex, resmgr.View{Format: pixel.BC1SRGB}), "sampler2D", firstTexel, 0.2307)
	})
}

func TestStorageThroughAViewOfAnotherFormat(t *testing.T) {
	const blocksAsTexels, extendedUsage = 0x80, 0x100
	onVulkan(t, func(t *testing.T) {
		r := vulkanRig(t)
		for _, c := range []struct {
			format, as pixel.Format
			flags      uint32
			qualifier  string
			value      string
		}{
			{pixel.RGBA8SRGB, pixel.R32UI, extendedUsage, "r32ui", "0xff0000ffu"},
			{pixel.BC1, pixel.RG32UI, extendedUsage | blocksAsTexels, "rg32ui", "0xf800"},
		} {
			tex := r.texture(resmgr.TextureDesc{
				Format: c.format, Width: 4, Height: 4, Usage: resmgr.Sampled | resmgr.Storage, ViewFormats: [3]pixel.Format{c.as}, VulkanFlags: c.flags,
			}, nil)
			store := r.compile("comp", header+"layout(binding = 0, "+c.qualifier+") uniform uimage2D t;\n"+
				"void main() { imageStore(t, ivec2(0), uvec4("+c.value+", 0, 0, 0)); }")
			r.ok(r.gpu.Compute(store, r.view(tex, resmgr.View{Format: c.as}), true, r.native(r.result)))
			r.shows(r.whole(tex), "sampler2D", firstTexel, 1, 0, 0, 1)
		}
	}, "navi21")
}

func TestViewsFollowEviction(t *testing.T) {
	opts := resmgr.Options{Profile: budget.Profile{VRAM: budget.Budget{Limit: 4 << 20}}}
	onBothAPIs(t, opts, func(r *rig) {
		var last resmgr.Texture
		for range 20 {
			last = r.texture(resmgr.TextureDesc{Format: pixel.RGBA8UI, Width: 256, Height: 256, Levels: 9, Evictable: true}, numbered(256, 1, 9))
			r.ok(r.Flush())
		}
		const levelAndSide = firstTexel + ".x, textureSize(t, 0).x, textureQueryLevels(t), 0"
		r.ok(r.BeginFrame())
		r.shows(r.view(last, resmgr.View{Level: 1, Levels: 1}), "usampler2D", levelAndSide, 3, 32, 1)
		r.shows(r.view(last, resmgr.View{Level: 1, Levels: 4}), "usampler2D", levelAndSide, 3, 32, 2)
		r.shows(r.view(last, resmgr.View{Level: 5}), "usampler2D", levelAndSide, 5, 8, 4)
		r.ok(r.EndFrame())
		r.ok(r.WaitResident(last))
		r.shows(r.view(last, resmgr.View{Level: 1, Levels: 4}), "usampler2D", levelAndSide, 1, 128, 4)
		r.shows(r.view(last, resmgr.View{Level: 5}), "usampler2D", levelAndSide, 5, 8, 4)
	})
}

func TestDepthAndStencil(t *testing.T) {
	onBothAPIs(t, resmgr.Options{}, func(r *rig) {
		tried := 0
		for _, f := range []pixel.Format{pixel.D24S8, pixel.D32FS8, pixel.S8} {
			desc := resmgr.TextureDesc{Format: f, Width: side, Height: side, Layers: 2, Usage: resmgr.RenderTarget | resmgr.Sampled}
			if errors.Is(r.Supports(desc), errors.ErrUnsupported) {
				continue
			}
			tried++
			tex := r.texture(desc, nil)
			r.clearDepth(r.view(tex, resmgr.View{Layers: 1}), f, 1, 5)
			r.clearDepth(r.view(tex, resmgr.View{Layer: 1}), f, 0.25, 77)
			stencil := 0
			if f.HasDepth() {
				stencil = 1
				r.shows(r.view(tex, resmgr.View{Layer: 1}), "sampler2D", firstTexel, 0.25)
				r.holdsDepths(tex, f)
			}
			r.shows(r.view(tex, resmgr.View{Layer: 1, Plane: stencil}), "usampler2D", firstTexel, 77)
			r.holds(tex, resmgr.Region{Plane: stencil, Layers: 1}, side*side, 5)
			r.holds(tex, resmgr.Region{Plane: stencil, Layer: 1, X: 1, Width: 3}, 3*side, 77)
		}
		if tried < 2 {
			r.t.Errorf("%d of the formats are supported", tried)
		}
	}, "swiftshader", "navi21")
}

func (r *rig) clearDepth(view resmgr.NativeTexture, f pixel.Format, depth float32, stencil int32) {
	if r.gpu != nil {
		r.ok(r.gpu.Render(Pass{Target: view, Format: f, Side: side, Clear: [4]float32{depth, float32(stencil)}}))
		return
	}
	var framebuffer uint32
	gl.GenFramebuffers(1, &framebuffer)
	defer gl.DeleteFramebuffers(1, &framebuffer)
	gl.BindFramebuffer(gl.FRAMEBUFFER, framebuffer)
	gl.FramebufferTexture(gl.FRAMEBUFFER, gl.STENCIL_ATTACHMENT, view.Name, 0)
	if f.HasDepth() {
		gl.FramebufferTexture(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, view.Name, 0)
	}
	gl.ClearBufferfi(gl.DEPTH_STENCIL, 0, depth, stencil)
}

// holdsDepths fails unless the first layer has a depth of 1, and the second one of a quarter.
func (r *rig) holdsDepths(tex resmgr.Texture, f pixel.Format) {
	data, err := r.ReadTexture(tex, 0)
	r.ok(err)
	got := make([]float32, len(data)/4)
	copy(resmgr.Bytes(got), data)
	for i := range got {
		if f == pixel.D24S8 { // Its top 16 bits are the same however a driver rounds.
			got[i] = float32((binary.LittleEndian.Uint32(data[4*i:])&0xffffff+128)>>8) / (1 << 16)
		}
	}
	if want := slices.Concat(slices.Repeat([]float32{1}, side*side), slices.Repeat([]float32{0.25}, side*side)); r.executes && !slices.Equal(got, want) {
		r.t.Errorf("%v has the depths %v", f, got)
	}
}

func TestPlanesOfYCbCr(t *testing.T) {
	test := func(t *testing.T) {
		r := vulkanRig(t)
		tex := r.texture(resmgr.TextureDesc{Format: pixel.NV12, Width: 4, Height: 2}, []byte{0, 1, 2, 3, 4, 5, 51, 7, 10, 20, 102, 204})
		r.shows(r.whole(tex), "sampler2D", "texelFetch(t, ivec2(2, 1), 0).r, textureSize(t, 0), 0", 0.2, 4, 2)
		r.shows(r.view(tex, resmgr.View{Plane: 1}), "sampler2D", "texelFetch(t, ivec2(1, 0), 0).rg, textureSize(t, 0)", 0.4, 0.8, 2, 1)
		r.holds(tex, resmgr.Region{Plane: 1, X: 1}, 1, 102, 204)
	}
	for _, driver := range []string{"swiftshader", "navi21", "tgl"} {
		realdriver.On(t, driver, test)
	}
}

func TestWhatOpenGLCannotView(t *testing.T) {
	r := newRig(t, testdev.OpenGL(t), resmgr.Options{})
	volume := r.texture(resmgr.TextureDesc{Format: pixel.RGBA8, Width: 4, Height: 4, Depth: 4, VulkanFlags: slicesAsLayers}, nil)
	_, slice := r.UseView(volume, resmgr.View{Layers: 1})
	for says, err := range map[string]error{
		"glFramebufferTextureLayer": slice,
		"a view of B8G8R8A8_UNORM":  r.Supports(resmgr.TextureDesc{Format: pixel.BGRA8, Width: 4, Height: 4, ViewFormats: [3]pixel.Format{pixel.RGBA8}}),
		"2PLANE":                    r.Supports(resmgr.TextureDesc{Format: pixel.NV12, Width: 4, Height: 4}),
		"R64_UINT":                  r.Supports(resmgr.TextureDesc{Format: pixel.R64UI, Width: 4, Height: 4}),
	} {
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want errors.ErrUnsupported with %q", err, says)
		}
	}
}
