//go:build cgo

package objects

import (
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
)

// onRayTracer runs a test on RADV or, in a process on Mesa 26, on that lavapipe, which also executes.
func onRayTracer(t *testing.T, test func(*rig)) {
	driver := "navi21"
	if realdriver.Current() == "mesa26" {
		driver = "mesa26"
	}
	t.Setenv("RADV_PERFTEST", "rt") // Mesa 22.3 hides its pipelines otherwise
	realdriver.On(t, driver, func(t *testing.T) {
		for _, separate := range []bool{false, true} {
			h, err := vulkan.HandlesOf(testdev.Vulkan(t))
			if err != nil {
				t.Fatal(err)
			}
			h, destroy, err := NewRayTracer(h)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(destroy)
			h.SeparateBuffers = separate
			dev, err := vulkan.Attach(h)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() {
				if err := dev.Close(); err != nil {
					t.Error(err)
				}
			})
			test(newRig(t, dev, resmgr.Options{}))
		}
	})
}

// tracingBuffer first makes one that leaves the block's next offset ill aligned.
func (r *rig) tracingBuffer(desc resmgr.BufferDesc, data []byte, align uint64) resmgr.NativeBuffer {
	r.t.Helper()
	r.buffer(resmgr.BufferDesc{Size: 272, Usage: resmgr.Vertex}, nil)
	_, native := r.buffer(desc, data)
	if native.Address == 0 || native.Address%align != 0 || native.Offset%align != 0 {
		r.t.Errorf("%v gives %+v, which is not aligned to %d", desc.Usage, native, align)
	}
	return native
}

func (r *rig) build(top bool, input []byte) Structure {
	size, scratch := r.gpu.BuildSizes(top)
	s, err := r.gpu.Build(top,
		r.tracingBuffer(resmgr.BufferDesc{Size: size, Usage: resmgr.AccelerationStructure}, nil, 256),
		r.tracingBuffer(resmgr.BufferDesc{Usage: resmgr.BuildInput}, input, 16),
		r.tracingBuffer(resmgr.BufferDesc{Size: scratch, Usage: resmgr.AccelerationStructure}, nil, 256))
	r.ok(err)
	return s
}

func TestARayHitsATriangle(t *testing.T) {
	onRayTracer(t, func(r *rig) {
		mesh := r.build(false, resmgr.Bytes([]float32{-1, -1, 5, 3, -1, 5, -1, 3, 5}))
		defer r.gpu.Destroy(mesh)
		// The instance moves the triangle from 5 to 7, and is seen by every ray.
		instance := resmgr.Bytes([]float32{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 2})
		scene := r.build(true, append(instance, resmgr.Bytes([]uint64{0xff << 24, mesh.Address()})...))
		defer r.gpu.Destroy(scene)

		const rays = "#version 460\n#extension GL_EXT_ray_tracing : require\n"
		generate := r.compile("rgen", rays+resultGLSL+"layout(binding = 0) uniform accelerationStructureEXT scene; layout(location = 0) rayPayloadEXT float t;\n"+
			"void main() { t = 0; traceRayEXT(scene, 0, 0xff, 0, 0, 0, vec3(0), 0, vec3(0, 0, 1), 100, 0); result = vec4(t); }", "--target-env", "vulkan1.2")
		hit := r.compile("rchit", rays+"layout(location = 0) rayPayloadInEXT float t; void main() { t = gl_HitTEXT; }", "--target-env", "vulkan1.2")
		r.ok(r.gpu.Trace(generate, hit, scene, r.native(r.result), func(table []byte) resmgr.NativeBuffer {
			return r.tracingBuffer(resmgr.BufferDesc{Usage: resmgr.ShaderTable}, table, 64)
		}))
		r.resultIs("the distance", 7)
	})
}

func TestAtomicsOnR64(t *testing.T) {
	onRayTracer(t, func(r *rig) {
		tex := r.texture(resmgr.TextureDesc{Format: pixel.R64UI, Width: 2, Height: 1, Usage: resmgr.Storage}, resmgr.Bytes([]uint64{1 << 40, 1<<40 + 2}))
		add := r.compile("comp", header+"#extension GL_EXT_shader_image_int64 : require\n#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require\n"+
			"layout(binding = 0, r64ui) uniform u64image2D t; void main() { imageAtomicAdd(t, ivec2(0), 2ul); }")
		r.ok(r.gpu.Compute(add, r.whole(tex), true, r.native(r.result)))
		r.holds(tex, resmgr.Region{}, 2, resmgr.Bytes([]uint64{1<<40 + 2})...)
	})
}
