package loader

import (
	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader/internal/gltf"
)

// Draw is one primitive at one node, or at one of its instances. Draws of the same primitive share their
// maps, slices and Indices.
type Draw struct {
	Name string
	// World is column-major. If its determinant is negative, front faces are
	// clockwise. For a skinned mesh it gives the bind pose.
	World    [16]float32
	Bounds   Bounds // in world space, before skinning and morphing
	Mode     Mode
	Material int // in Asset.Materials

	VertexCount int
	IndexCount  int
	// Indices is nil, or Uint16 or Uint32 values that are all below VertexCount.
	Indices *Stream
	// Attributes go by glTF's names, such as NORMAL and TEXCOORD_0. POSITION is always there.
	Attributes map[string]Stream
	// Targets holds the attributes of each morph target.
	Targets []map[string]Stream
	// Skin is nil unless the mesh is skinned. Draws of one skin share it.
	Skin *Skin
}

// Skin is a skeleton. The attributes JOINTS_n index its two lists.
type Skin struct {
	Name   string
	Joints []int // the file's nodes
	// InverseBind is column-major. It stays on the CPU, which multiplies it into each frame's pose.
	InverseBind [][16]float32
}

// Stream is where an attribute or the indices lie.
type Stream struct {
	Buffer     resmgr.Buffer
	Offset     uint64 // from the start of Buffer; a multiple of the component's size
	Stride     int    // never zero; for attributes a multiple of 4
	Type       ComponentType
	Components int
	Normalized bool
}

// Bounds is a box along the axes.
type Bounds struct{ Min, Max [3]float32 }

// Mode says how vertices form shapes. Its values are OpenGL's.
type Mode uint32

// The modes. Vulkan lacks LineLoop.
const (
	Points Mode = iota
	Lines
	LineLoop
	LineStrip
	Triangles
	TriangleStrip
	TriangleFan
)

// ComponentType is the type of the numbers in a Stream. Its values are OpenGL's.
type ComponentType uint32

// The component types.
const (
	Int8    ComponentType = 5120
	Uint8   ComponentType = 5121
	Int16   ComponentType = 5122
	Uint16  ComponentType = 5123
	Uint32  ComponentType = 5125
	Float32 ComponentType = 5126
)

// addDraws needs the buffers to have been made.
func (a *Asset) addDraws(scene *gltf.Scene) {
	meshes := make([][]Draw, len(scene.Meshes))
	for i, mesh := range scene.Meshes {
		for _, p := range mesh {
			meshes[i] = append(meshes[i], a.localDraw(p))
		}
	}
	skins := map[*gltf.Skin]*Skin{}
	for _, in := range scene.Instances {
		if s := in.Skin; s != nil && skins[s] == nil {
			skins[s] = &Skin{s.Name, s.Joints, s.InverseBind}
		}
		for _, d := range meshes[in.Mesh] {
			d.Skin = skins[in.Skin]
			d.Name, d.World, d.Bounds = in.Name, in.World, d.Bounds.transformed(in.World)
			if len(a.Draws) == 0 {
				a.Bounds = d.Bounds
			}
			for k := range 3 {
				a.Bounds.Min[k] = min(a.Bounds.Min[k], d.Bounds.Min[k])
				a.Bounds.Max[k] = max(a.Bounds.Max[k], d.Bounds.Max[k])
			}
			a.Draws = append(a.Draws, d)
		}
	}
}

func (a *Asset) localDraw(p gltf.Primitive) Draw {
	position := p.Attributes["POSITION"]
	d := Draw{
		Bounds: Bounds{position.Min, position.Max}, Mode: Mode(p.Mode), Material: p.Material,
		VertexCount: position.Count, Attributes: a.streams(p.Attributes),
	}
	if p.Indices != nil {
		d.Indices, d.IndexCount = new(a.stream(p.Indices)), p.Indices.Count
	}
	for _, target := range p.Targets {
		d.Targets = append(d.Targets, a.streams(target))
	}
	return d
}

func (a *Asset) streams(in map[string]*gltf.Stream) map[string]Stream {
	out := make(map[string]Stream, len(in))
	for name, s := range in {
		out[name] = a.stream(s)
	}
	return out
}

func (a *Asset) stream(s *gltf.Stream) Stream {
	return Stream{
		Buffer: a.Buffers[s.Buffer].Handle, Offset: uint64(s.Offset), Stride: s.Stride,
		Type: ComponentType(s.ComponentType), Components: s.Components, Normalized: s.Normalized,
	}
}

func (b Bounds) transformed(m [16]float32) Bounds {
	origin := [3]float32(m[12:15])
	out := Bounds{origin, origin}
	for row := range 3 {
		for column := range 3 {
			lo, hi := m[4*column+row]*b.Min[column], m[4*column+row]*b.Max[column]
			out.Min[row] += min(lo, hi)
			out.Max[row] += max(lo, hi)
		}
	}
	return out
}
