//go:build cgo

package objects

import (
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/pixel"
)

const (
	side           = 8
	transfers      = 0x3  // VK_IMAGE_USAGE_TRANSFER_SRC_BIT and _DST_BIT
	slicesAsLayers = 0x20 // VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT
)

var colour = [4]float32{0.2, 0.4, 0.6, 1}

func target(usage resmgr.Usage) resmgr.TextureDesc {
	return resmgr.TextureDesc{Format: pixel.RGBA8, Width: side, Height: side, Usage: resmgr.RenderTarget | usage}
}

// triangle returns a pass that covers a target. Its fragment shader has the vertices' z, as value.
func (r *rig) triangle(into resmgr.Texture, fragment string) Pass {
	_, indices := r.buffer(resmgr.BufferDesc{Usage: resmgr.Index}, resmgr.Bytes([]uint32{0, 1, 2}))
	return Pass{Target: r.whole(into), Format: pixel.RGBA8, Side: side, Clear: colour, Indices: indices, Shaders: [][]byte{
		r.compile("vert", header+"layout(location = 0) in vec3 p; layout(location = 0) flat out float value;\n"+
			"void main() { gl_Position = vec4(p.xy, 0, 1); value = p.z; }"),
		r.compile("frag", header+"layout(location = 0) flat in float value; layout(location = 0) out vec4 colour;\n"+fragment),
	}}
}

func (r *rig) vertices(stride uint64, value float32) resmgr.NativeBuffer {
	data := make([]byte, 3*stride)
	for i, corner := range [][]float32{{-1, -1, value}, {3, -1, value}, {-1, 3, value}} {
		copy(data[uint64(i)*stride:], resmgr.Bytes(corner))
	}
	_, native := r.buffer(resmgr.BufferDesc{Usage: resmgr.Vertex, Align: stride}, data)
	return native
}

func TestInputAttachments(t *testing.T) {
	onVulkan(t, func(t *testing.T) {
		r := vulkanRig(t)
		aliased, _, err := r.NewAliased([]resmgr.AliasedTexture{{TextureDesc: target(resmgr.InputAttachment)}}, nil)
		r.ok(err)
		for _, input := range append(aliased, r.texture(target(resmgr.InputAttachment), nil), r.texture(target(resmgr.InputAttachment|resmgr.Transient), nil)) {
			lit := r.texture(target(0), nil)
			p := r.triangle(lit, "layout(input_attachment_index = 0, binding = 0) uniform subpassInput albedo;\n"+
				"void main() { colour = subpassLoad(albedo).bgra * value; }")
			p.Input, p.Vertices, p.Stride = r.whole(input), r.vertices(12, 1), 12
			r.ok(r.gpu.Render(p))
			r.holds(lit, resmgr.Region{}, side*side, 153, 102, 51, 255)
		}
	}, "swiftshader", "navi21")
}

func TestBaseVertexAcrossRanges(t *testing.T) {
	onVulkan(t, func(t *testing.T) {
		r := vulkanRig(t)
		into := r.texture(target(0), nil)
		p := r.triangle(into, "void main() { colour = vec4(value / 255); }")
		for i, stride := range []uint64{12, 20, 12, 20, 28} {
			p.Vertices, p.Stride = r.vertices(stride, float32(i+1)), stride
			if p.Vertices.Buffer != p.Indices.Buffer || p.Vertices.Offset == 0 {
				t.Errorf("%+v is no later range of the block's buffer", p.Vertices)
			}
			r.ok(r.gpu.Render(p))
			r.holds(into, resmgr.Region{}, 4*side*side, byte(i+1))
		}
	})
}

func TestClearAndResolveOfAMultisampledTarget(t *testing.T) {
	onVulkan(t, func(t *testing.T) {
		r := vulkanRig(t)
		desc := target(0)
		resolved := r.texture(desc, nil)
		desc.Samples, desc.VulkanUsage = 4, transfers
		r.ok(r.gpu.ClearAndResolve(r.whole(r.texture(desc, nil)), r.whole(resolved), side, colour))
		r.holds(resolved, resmgr.Region{}, side*side, 51, 102, 153, 255)
	}, "swiftshader", "navi21")
}

func TestRenderingToASliceOfAVolume(t *testing.T) {
	onVulkan(t, func(t *testing.T) {
		r := vulkanRig(t)
		desc := target(resmgr.Sampled)
		desc.Depth, desc.VulkanFlags = 4, slicesAsLayers
		fog := r.texture(desc, make([]byte, 4*4*side*side))
		r.ok(r.gpu.Render(Pass{Target: r.view(fog, resmgr.View{Layer: 2, Layers: 1}), Format: pixel.RGBA8, Side: side, Clear: colour}))
		r.holds(fog, resmgr.Region{Z: 2, Depth: 1}, side*side, 51, 102, 153, 255)
		r.holds(fog, resmgr.Region{Depth: 2}, 2*4*side*side, 0)
	}, "swiftshader", "navi21")
}

// Validation knows such a buffer's own usage, as it has a VkBuffer to itself.
func TestFurtherUsageOfABuffer(t *testing.T) {
	const storage = 0x20 // VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
	onVulkan(t, func(t *testing.T) {
		r := vulkanRig(t)
		shared := r.native(r.result)
		var own resmgr.NativeBuffer
		if r.result, own = r.buffer(resmgr.BufferDesc{Size: 16, VulkanUsage: storage}, nil); own.Buffer == shared.Buffer || own.Offset != 0 {
			t.Errorf("%+v is a range of the block's buffer", own)
		}
		r.shows(r.whole(r.texture(resmgr.TextureDesc{Format: pixel.R8UI, Width: 1, Height: 1}, []byte{42})), "usampler2D", firstTexel, 42)
	})
}
