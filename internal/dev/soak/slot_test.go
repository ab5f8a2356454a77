//go:build linux && cgo

package soak

import (
	"bytes"
	"math/rand/v2"
	"sync"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/pixel"
)

const texelSize = 4

// A kind is a family of resources. Its sizes are a texture's sides, or a buffer's bytes.
type kind struct {
	name                          string
	texture                       bool
	least, most                   int
	movable, evictable, immutable bool
}

// kinds are dealt to the slots in turn.
var kinds = [...]kind{
	{name: "terrain", texture: true, least: 65, most: 128, evictable: true},
	{name: "albedo", texture: true, least: 33, most: 64, evictable: true},
	{name: "normals", texture: true, least: 33, most: 64, evictable: true},
	{name: "decal", texture: true, least: 33, most: 40, evictable: true, immutable: true},
	{name: "icon", texture: true, least: 4, most: 32, movable: true},
	{name: "glyph", texture: true, least: 4, most: 16},
	{name: "mesh", least: 1 << 10, most: 32 << 10, evictable: true},
	{name: "morph", least: 1 << 10, most: 32 << 10, evictable: true},
	{name: "skin", least: 1, most: 8 << 10, movable: true},
	{name: "instances", least: 1, most: 8 << 10, movable: true},
	{name: "quad", least: 96, most: 100, immutable: true},
	{name: "uniforms", least: 256, most: 256},
	{name: "indices", least: 1, most: 2 << 10},
}

// noise is what all content is cut from.
var noise = func() []byte {
	b := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b) // it never fails
	return b
}()

func someNoise(rng *rand.Rand, size int) []byte { return noise[rng.IntN(len(noise)-size):][:size] }

// A slot holds at most one resource, and knows what it should contain. Its
// memory is all taken at the start, so that only the product's can grow.
type slot struct {
	kind *kind

	mu            sync.Mutex // guards the rest
	handles       []resmgr.Resource
	ended         uint64 // how many of its handles have become stale
	width, height int
	content       []byte
}

func (s *slot) init(k *kind) {
	s.kind, s.width, s.height = k, k.most, k.most
	s.handles, s.content = make([]resmgr.Resource, 0, 3), bytes.Repeat([]byte{1}, s.size())
}

// level returns where a level of the texture starts in its content, and its sides.
func (s *slot) level(n int) (offset, width, height int) {
	width, height = s.width, s.height
	for range n {
		offset, width, height = offset+width*height*texelSize, max(width/2, 1), max(height/2, 1)
	}
	return offset, width, height
}

func (s *slot) levels() (n int) {
	for side := max(s.width, s.height); side > 0; side /= 2 {
		n++
	}
	return n
}

func (s *slot) size() int {
	if !s.kind.texture {
		return s.width
	}
	end, _, _ := s.level(s.levels())
	return end
}

// create makes a resource of a new size, from bytes or from a Source.
func (s *slot) create(m *resmgr.Manager, rng *rand.Rand) (h resmgr.Resource, err error) {
	k := s.kind
	s.width, s.height = k.least+rng.IntN(k.most-k.least+1), k.least+rng.IntN(k.most-k.least+1)
	data := someNoise(rng, s.size())
	if k.immutable { // often alike, so that they are shared
		data = noise[:len(data)]
	}
	s.content = append(s.content[:0], data...)
	texture := resmgr.TextureDesc{
		Name: k.name, Format: pixel.RGBA8, Width: s.width, Height: s.height, Levels: resmgr.AllLevels,
		Movable: k.movable, Evictable: k.evictable, Immutable: k.immutable,
	}
	buffer := resmgr.BufferDesc{
		Name: k.name, Size: uint64(len(data)), Usage: resmgr.Vertex,
		Movable: k.movable, Evictable: k.evictable, Immutable: k.immutable,
	}
	switch sourced := rng.IntN(2) == 0; {
	case k.texture && sourced:
		return m.NewTextureFrom(texture, bytes.NewReader(data))
	case k.texture:
		return m.NewTexture(texture, data)
	case sourced:
		return m.NewBufferFrom(buffer, bytes.NewReader(data))
	}
	return m.NewBuffer(buffer, data)
}

// write changes a part of the resource, and of the content if that is accepted.
func (s *slot) write(m *resmgr.Manager, h resmgr.Resource, rng *rand.Rand) error {
	span := func(size int) (start, length int) {
		start = rng.IntN(size)
		return start, 1 + rng.IntN(min(size-start, 1<<10))
	}
	if b, ok := h.(resmgr.Buffer); ok {
		start, length := span(len(s.content))
		data := someNoise(rng, length)
		err := m.WriteBuffer(b, uint64(start), data)
		if err == nil {
			copy(s.content[start:], data)
		}
		return err
	}
	r := resmgr.Region{Level: rng.IntN(s.levels())}
	offset, width, height := s.level(r.Level)
	r.X, r.Width = span(width)
	r.Y, r.Height = span(height)
	row := r.Width * texelSize
	data := someNoise(rng, row*r.Height)
	err := m.WriteTexture(h.(resmgr.Texture), r, data, 0)
	for y := 0; err == nil && y < r.Height; y++ {
		copy(s.content[offset+((r.Y+y)*width+r.X)*texelSize:], data[y*row:][:row])
	}
	return err
}
