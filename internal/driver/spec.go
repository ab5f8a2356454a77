package driver

import (
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// Usage says what the application does with a resource. Every resource can
// also be copied from and to, but for a multisampled or Transient texture.
type Usage uint16

// The usages. Storage is for both kinds of resource.
const (
	Vertex Usage = 1 << iota
	Index
	Uniform
	Indirect
	Texel
	Storage
	Sampled
	RenderTarget // colour or depth, by the format
	Addressed    // a buffer with a device address; every block of a device that has them can hold one
	Transient    // a RenderTarget that is never sampled or copied, that may be in LazilyAllocated memory
	InputAttachment
	// These three are for buffers that are also Addressed.
	AccelerationStructure
	BuildInput
	ShaderTable

	RayTracing = AccelerationStructure | BuildInput | ShaderTable

	// Concurrent is for a resource of either kind that the application's other queues use too.
	Concurrent Usage = 1 << 15
)

// Align returns what ray tracing asks of a buffer's offset and address. These are
// the most that Vulkan lets a device demand, so no property has to be read.
func (u Usage) Align() uint64 {
	switch {
	case u&AccelerationStructure != 0:
		return 256
	case u&ShaderTable != 0:
		return 64
	case u&BuildInput != 0:
		return 16
	}
	return 1
}

// IsTransient reports whether a usage is one that a Transient texture may have.
func (u Usage) IsTransient() bool { return u&^InputAttachment == Transient|RenderTarget }

// Shape is the kind of a resource.
type Shape uint8

// The shapes.
const (
	Buffer Shape = iota
	Flat
	Array
	Cube
	CubeArray
	Volume
)

// Spec describes a resource, with no field left to a default. Equal specs have equal needs.
type Spec struct {
	Size                 uint64 // of a buffer, or of a texture's tightly packed content
	Format               pixel.Format
	Width, Height, Depth uint32
	Layers               uint32 // a cube counts as six
	// Align is what a buffer's offset must be a multiple of, or 0. A driver's Needs leave it out.
	Align uint32
	// VulkanUsage and VulkanFlags are further bits for the create info. Other APIs need none.
	VulkanUsage, VulkanFlags uint32
	ViewFormats              [3]pixel.Format // those that views may have beside Format, and then zeros
	Usage                    Usage
	Shape                    Shape
	Levels, Samples          uint8
	Mips                     bool // OpMips will be used, so Needs refuses a format that cannot be filtered
	// Aliased resources may overlap each other. They get no OpInit and are never
	// written; one is read only after the application has left it in its resting layout.
	Aliased bool
	// Shared is the type of handle by which its memory is exported or imported, if any.
	Shared HandleType
}

// Readable reports whether content can pass from the resource to a buffer, if only plane by plane.
func (s *Spec) Readable() bool { return s.Samples <= 1 && s.Usage&Transient == 0 }

// Copyable reports whether all of the content can pass between the resource and a buffer, either way.
func (s *Spec) Copyable() bool {
	return s.Readable() && (!s.Format.HasDepth() || !s.Format.HasStencil())
}

// PlanesFit is false for a planar texture unless it is one image of whole blocks, and no target.
func (s *Spec) PlanesFit() bool {
	return !formats.Planar(s.Format) || s.Shape == Flat && s.Levels == 1 && s.Samples == 1 && (s.Width|s.Height)%2 == 0 && s.Usage&^Concurrent == Sampled && !s.Mips
}

// DepthOrStencil reports whether the format is of no colour.
func (s *Spec) DepthOrStencil() bool { return s.Format.HasDepth() || s.Format.HasStencil() }

// Faces returns 6 for a cube, else 1.
func (s *Spec) Faces() int {
	if s.Shape == Cube || s.Shape == CubeArray {
		return 6
	}
	return 1
}

// From returns the spec of a texture less its largest levels, so that it starts at top.
func (s *Spec) From(top int) Spec {
	out := *s
	if top > 0 {
		first := s.Level(top)
		out.Width, out.Height, out.Depth = first.Width, first.Height, first.Depth
		out.Levels -= uint8(top)
		out.Size -= s.LevelOffset(top)
	}
	return out
}

// LevelOffset returns where a level starts in a texture's tightly packed content.
func (s *Spec) LevelOffset(level int) (offset uint64) {
	for l := range level {
		offset += s.Level(l).Size(s.Format)
	}
	return offset
}

// Level returns all of one mip level.
func (s *Spec) Level(level int) Region {
	side := func(n uint32) uint32 { return max(n>>level, 1) }
	return Region{Level: uint32(level), Layers: s.Layers, Width: side(s.Width), Height: side(s.Height), Depth: side(s.Depth)}
}

// Plane returns all of one plane of a level. Of a format with one plane, that is the level.
func (s *Spec) Plane(level, plane int) Region {
	r := s.Level(level)
	if s.Format.Plane(1) != 0 {
		r.Plane = FirstPlane + Plane(plane)
	}
	if formats.Planar(s.Format) && plane > 0 {
		r.Width, r.Height = r.Width/2, r.Height/2
	}
	return r
}

// After returns the level, or the plane, that follows a region's in tightly packed content.
func (s *Spec) After(r Region) Region {
	if r.Plane == FirstPlane {
		return s.Plane(int(r.Level), 1)
	}
	return s.Plane(int(r.Level)+1, 0)
}

// Plane is a part of each texel. A format that has two is copied and viewed by one of them at a time.
type Plane uint32

// The planes.
const (
	AllPlanes   Plane = iota
	FirstPlane        // luma or depth
	SecondPlane       // chroma or stencil
)

// Of returns the format of the plane, in a texture of format f.
func (p Plane) Of(f pixel.Format) pixel.Format {
	if p == AllPlanes {
		return f
	}
	return f.Plane(int(p - FirstPlane))
}

// Region is a box of texels in some layers of one level. It starts on a block,
// and ends on one or at the level's edge.
type Region struct {
	Level, Layer, Layers uint32
	X, Y, Z              uint32
	Width, Height, Depth uint32
	Plane                Plane // whose own texels the box counts
}

// Rows returns the layout of the region's tightly packed content: the bytes in
// a row of blocks, the rows in a slice, and the slices, of depth or of layers.
func (r Region) Rows(f pixel.Format) (rowBytes, rows, slices uint64) {
	w, h, bytes := r.Plane.Of(f).Block()
	across := (uint64(r.Width) + uint64(w) - 1) / uint64(w)
	return across * uint64(bytes), (uint64(r.Height) + uint64(h) - 1) / uint64(h), uint64(r.Depth) * uint64(r.Layers)
}

// Size returns the bytes of the region's tightly packed content.
func (r Region) Size(f pixel.Format) uint64 {
	rowBytes, rows, slices := r.Rows(f)
	return rowBytes * rows * slices
}
