// Package shaders describes the one program that the examples draw with: as GLSL for
// OpenGL 3.3, and as SPIR-V built from the same source for Vulkan. It also has
// a compute shader, [AccumulateGLSL].
//
// Clip space is Vulkan's on both APIs: y points down, and depth runs from 0 to 1.
// A target's first row is therefore the top one on both.
package shaders

import (
	"io/fs"
	"strings"

	embedded "github.com/resmgr/resmgr/shaders"
)

// The stages for Vulkan. Their entry point is "main".
var (
	VertexSPIRV   = file("scene.vert.spv")
	FragmentSPIRV = file("scene.frag.spv")
)

func file(name string) string {
	content, err := fs.ReadFile(embedded.Files(), name)
	if err != nil {
		panic(err) // the names are constants, and the files are compiled in
	}
	return string(content)
}

// GLSL returns the two stages for OpenGL.
func GLSL() (vertex, fragment string) {
	source := file("scene.glsl")
	return strings.Replace(source, "\n", "\n#define VERTEX\n#line 2\n", 1), source
}

// The locations of the vertex attributes, which are all read as floats. A zero
// Normal or Tangent is derived from the triangle.
const (
	Position = iota
	Normal
	Tangent
	UV0
	UV1
	Color
	NumAttributes
)

// The texture slots. On Vulkan, slot n is the combined image sampler at binding
// 1+n of set 0, read by the fragment stage.
const (
	BaseColorSlot = iota
	MetallicRoughnessSlot
	NormalSlot
	OcclusionSlot
	EmissiveSlot
	NumSlots
)

// SlotNames returns the name of each slot's sampler, which is also its name in glTF.
func SlotNames() [NumSlots]string {
	return [...]string{"baseColorTexture", "metallicRoughnessTexture", "normalTexture", "occlusionTexture", "emissiveTexture"}
}

// Uniforms is the std140 block of that name, which both stages read. On Vulkan
// it is at binding 0 of set 0. Matrices are column-major, and colours linear.
type Uniforms struct {
	ViewProjection [16]float32
	World          [16]float32
	Eye            [3]float32
	// AlphaCutoff discards what has less alpha, and makes the rest opaque. If it
	// is negative, alpha is kept for blending.
	AlphaCutoff float32
	BaseColor   [4]float32
	Emissive    [3]float32
	Unlit       float32    // 0 or 1
	Tint        [4]float32 // a colour, and how much of it to mix into the result

	Metallic, Roughness, NormalScale, OcclusionStrength float32

	// UVRows holds the two rows of each slot's affine transform. The first row's
	// fourth number is the set of coordinates, 0 or 1.
	UVRows [NumSlots][2][4]float32
}
