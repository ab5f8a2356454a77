package driver

import "github.com/resmgr/resmgr/pixel"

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
	Transient    // a RenderTarget and nothing else, never copied, that may be in LazilyAllocated memory
)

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
	Usage                Usage
	Shape                Shape
	Levels, Samples      uint8
	Mips                 bool // OpMips will be used, so Needs refuses a format that cannot be filtered
	// Aliased resources may overlap each other. They get no OpInit and are never
	// written; one is read only after the application has left it in its resting layout.
	Aliased bool
}

// Copyable reports whether content can pass between the resource and a buffer.
func (s *Spec) Copyable() bool {
	return s.Samples <= 1 && !s.Format.HasStencil() && s.Usage&Transient == 0
}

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

// Region is a box of texels in some layers of one level. It starts on a block,
// and ends on one or at the level's edge.
type Region struct {
	Level, Layer, Layers uint32
	X, Y, Z              uint32
	Width, Height, Depth uint32
}

// Rows returns the layout of the region's tightly packed content: the bytes in
// a row of blocks, the rows in a slice, and the slices, of depth or of layers.
func (r Region) Rows(f pixel.Format) (rowBytes, rows, slices uint64) {
	w, h, bytes := f.Block()
	across := (uint64(r.Width) + uint64(w) - 1) / uint64(w)
	return across * uint64(bytes), (uint64(r.Height) + uint64(h) - 1) / uint64(h), uint64(r.Depth) * uint64(r.Layers)
}

// Size returns the bytes of the region's tightly packed content.
func (r Region) Size(f pixel.Format) uint64 {
	rowBytes, rows, slices := r.Rows(f)
	return rowBytes * rows * slices
}
