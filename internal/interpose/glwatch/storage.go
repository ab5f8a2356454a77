package glwatch

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// No driver goes past these, and below them no sum overflows.
const (
	mostSide    = 1 << 20
	mostLevels  = 21
	mostSamples = 64
	mostBytes   = 1 << 44
)

var textureTargets = []uint32{
	texture2D, texture1D, texture3D, textureCube, textureRectangle,
	texture1DArray, texture2DArray, textureCubeArray, textureMultisample, textureMultisampleArray,
}

func isTextureTarget(target uint32) bool { return slices.Contains(textureTargets, target) }

// limits is what a context says of itself.
type limits struct {
	es   bool
	side int64 // of its largest texture
}

// extent is as OpenGL gives it: layers are the last dimension.
type extent struct{ width, height, depth int64 }

func (e extent) least() int64 { return min(e.width, e.height, e.depth) }
func (e extent) most() int64  { return max(e.width, e.height, e.depth) }

// halved returns the extent of the next level.
func (e extent) halved(target uint32) extent {
	e.width = max(e.width/2, 1)
	if target != texture1DArray {
		e.height = max(e.height/2, 1)
	}
	if target == texture3D {
		e.depth = max(e.depth/2, 1)
	}
	return e
}

// image is a level of a texture or of a cube's face, or all of a buffer or renderbuffer.
type image struct {
	extent
	bytes                uint64
	content              content
	format               pixel.Format
	level, face, samples uint8
	knowledge            knowledge
}

// measure sets bytes, and reports whether they make sense.
func (m *image) measure() bool {
	bytes, err := stored(m.format).LevelSize(int(m.width), int(m.height), int(m.depth))
	m.bytes = bytes * uint64(m.samples)
	return err == nil && bytes <= mostBytes
}

// storage is a value: after leaves the one that it is called on as it was.
type storage struct {
	images    []image // by level and face, none of them empty
	target    uint32  // of a texture, or 0 if that is not known
	immutable bool
	oneOff    bool // a buffer whose content is meant to be replaced soon
}

func (s *storage) bytes() (sum uint64) {
	for i := range s.images {
		sum += s.images[i].bytes
	}
	return sum
}

func (s *storage) find(level, face int) (int, bool) {
	return slices.BinarySearchFunc(s.images, [2]int{level, face}, func(m image, at [2]int) int {
		return cmp.Or(cmp.Compare(int(m.level), at[0]), cmp.Compare(int(m.face), at[1]))
	})
}

func (s *storage) put(m image) {
	i, found := s.find(int(m.level), int(m.face))
	if found {
		s.images = slices.Delete(s.images, i, i+1)
	}
	if m.least() > 0 {
		s.images = slices.Insert(s.images, i, m)
	}
}

// after returns the storage that a call leaves, or false if no driver would take the call.
func (s storage) after(c call, l limits) (storage, bool) {
	if s.immutable && c.op() != opMipmap {
		return s, false
	}
	s.images = slices.Clone(s.images)
	valid := false
	switch c.op() {
	case opBufferData, opBufferStorage:
		valid = s.defineBuffer(c)
	case opImage, opStorage, opRenderbuffer:
		valid = s.defineImages(c, l)
	case opMipmap:
		valid = s.addMipmaps(c)
	case opImportTexture:
		s.images, valid = nil, true
	}
	return s, valid
}

func (s *storage) defineBuffer(c call) bool {
	size, flags := c.number(wSize), c.enum(wFlags)
	s.immutable = c.op() == opBufferStorage
	s.oneOff = !s.immutable && flags != staticDraw || c.enum(wTarget) == unpackBuffer
	m := image{extent: extent{size, 1, 1}, bytes: uint64(size)}
	if s.immutable && flags&sparseStorage != 0 {
		m.bytes = 0
	}
	s.put(m)
	return size >= 0 && size <= mostBytes
}

// imageOf returns the first image that a call defines.
func imageOf(c call, l limits) (m image, valid bool) {
	m = image{extent: c.extent(), format: formatOf(c.enum(wInternal), c.enum(wType), l.es), samples: max(uint8(c.Word(wSamples)), 1)}
	side := int64(mostSide)
	if c.Ask && l.side > 0 {
		side = min(side, l.side)
	}
	if m.least() < 0 || m.most() > side || c.Word(wSamples) > mostSamples {
		return m, false
	}
	switch {
	case m.least() == 0:
		return m, true
	case m.format == 0 && c.number(wSize) > 0: // compressed, and so of a size that the call gives
		m.bytes = c.Word(wSize)
		return m, m.bytes <= mostBytes && !c.Ask
	case m.format == 0 && c.Ask:
		return m, false
	}
	m.format = cmp.Or(m.format, pixel.RGBA8)
	valid = m.measure()
	return m, valid
}

func (s *storage) defineImages(c call, l limits) bool {
	m, valid := imageOf(c, l)
	target, face := c.target()
	switch {
	case !valid || c.Word(wLevel) > mostLevels:
		return false
	case c.op() == opRenderbuffer:
		s.target = texture2D
	case target == 0 && m.depth > 1:
		s.target = cmp.Or(s.target, texture2DArray)
	default:
		s.target = cmp.Or(target, s.target, texture2D)
	}
	if !isTextureTarget(s.target) || (s.target == textureCube || s.target == textureCubeArray) && m.width != m.height {
		return false
	}
	if c.op() != opStorage {
		m.level, m.face = uint8(c.Word(wLevel)), uint8(face)
		s.put(m)
		return true
	}
	// The multisample forms give no count.
	levels := max(int(c.Word(wLevel)), 1)
	s.images, s.immutable = nil, true
	for m.face = range uint8(s.faces()) {
		s.put(m)
		if s.putBelow(m, levels-1) < levels-1 {
			return false
		}
	}
	return m.least() > 0
}

func (s *storage) faces() int {
	if s.target == textureCube {
		return 6
	}
	return 1
}

// putBelow puts the levels that follow an image, up to the last or to 1x1, and returns the lowest.
func (s *storage) putBelow(m image, last int) int {
	for int(m.level) < last && m.halved(s.target) != m.extent {
		m.level, m.extent = m.level+1, m.halved(s.target)
		if !m.measure() {
			m.bytes = 0
		}
		s.put(m)
	}
	return int(m.level)
}

func (s *storage) addMipmaps(c call) bool {
	if len(s.images) == 0 {
		return false
	}
	base, last, limited := c.mipmapLevels()
	if !limited {
		base, last = int(s.images[0].level), mostLevels
	}
	if s.immutable {
		last = min(last, int(s.images[len(s.images)-1].level))
	}
	for face := range s.faces() {
		if i, found := s.find(base, face); found {
			m := s.images[i]
			if m.content.sent = 0; m.knowledge == sole {
				m.knowledge = known
			}
			s.putBelow(m, last)
		}
	}
	return true
}

// spec describes storage by its largest level.
func (s *storage) spec(k kind) driver.Spec {
	top := s.images[0]
	if k == buffer {
		return driver.Spec{Size: uint64(top.width)}
	}
	spec := driver.Spec{
		Shape: driver.Flat, Format: top.format, Usage: driver.Sampled, Width: uint32(top.width), Height: uint32(top.height), Depth: 1, Layers: 1,
		Levels: s.images[len(s.images)-1].level - top.level + 1, Samples: top.samples,
	}
	if k == renderbuffer {
		spec.Usage = driver.RenderTarget
	}
	switch s.target {
	case texture3D:
		spec.Shape, spec.Depth = driver.Volume, uint32(top.depth)
	case texture1DArray:
		spec.Shape, spec.Height, spec.Layers = driver.Array, 1, uint32(top.height)
	case texture2DArray, textureMultisampleArray:
		spec.Shape, spec.Layers = driver.Array, uint32(top.depth)
	case textureCube:
		spec.Shape, spec.Layers = driver.Cube, 6
	case textureCubeArray:
		spec.Shape, spec.Layers = driver.CubeArray, uint32(top.depth)
	}
	for _, m := range s.images {
		size, err := m.format.LevelSize(int(m.width), int(m.height), int(m.depth))
		if err != nil {
			size = m.bytes
		}
		spec.Size += size
	}
	return spec
}
