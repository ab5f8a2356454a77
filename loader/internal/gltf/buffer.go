package gltf

import (
	"fmt"
	"math"
)

const (
	// bufferTarget is the size past which geometry starts another buffer.
	bufferTarget = 128 << 20
	pieceAlign   = 16

	// Accessors with no view, and views that overlap, let a small file ask for
	// any amount of memory and time. A scene may yield this much, and so many
	// times what it stores.
	freeYield  = 32 << 20
	yieldRatio = 256
)

// Buffer is the recipe for one buffer of geometry. It holds no content.
type Buffer struct {
	Size   int64
	pieces []piece
	scans  []*Stream // indices and positions
}

// piece is a whole view, or else an accessor that is unpacked.
type piece struct {
	offset int64
	view   Span
	dense  *elements
	stride int64
}

type place struct {
	buffer int
	offset int64
}

// Stream is an accessor's place in a Buffer.
type Stream struct {
	Buffer                    int
	Offset                    int64
	Stride, Count             int
	ComponentType, Components int
	Normalized                bool
	Min, Max                  [3]float32 // of positions, once Inspect has run
	field                     string
	isPosition                bool
	vertices                  int    // of indices: the fewest in a primitive that uses them
	primitive                 string // that primitive
}

func (p *parser) yield(field string, size int64) error {
	p.yielded += size
	if limit := freeYield + yieldRatio*p.stored; p.yielded > limit {
		return fmt.Errorf("%s brings the geometry to %d bytes, over the limit of %d for a scene that stores %d", field, p.yielded, limit, p.stored)
	}
	if size > maxRead-pieceAlign {
		return fmt.Errorf("%s needs %d bytes, over the limit of 2 GiB", field, size)
	}
	return nil
}

// add appends a piece to the last buffer, or to a new one.
func (p *parser) add(field string, pc piece, size int64) (place, error) {
	if err := p.yield(field, size); err != nil {
		return place{}, err
	}
	last := len(p.out.Buffers) - 1
	if last < 0 || p.out.Buffers[last].Size+size > bufferTarget {
		p.out.Buffers = append(p.out.Buffers, new(Buffer))
		last++
	}
	b := p.out.Buffers[last]
	pc.offset = alignUp(b.Size, pieceAlign)
	b.pieces = append(b.pieces, pc)
	b.Size = alignUp(pc.offset+size, 4)
	return place{last, pc.offset}, nil
}

// Build reads and assembles the buffer's content.
func (b *Buffer) Build(s *Store) ([]byte, error) {
	content := make([]byte, b.Size)
	for _, pc := range b.pieces {
		var err error
		if dst := content[pc.offset:]; pc.dense != nil {
			err = pc.dense.unpack(dst, pc.stride, s)
		} else {
			err = s.readInto(dst[:pc.view.Length], pc.view)
		}
		if err != nil {
			return nil, err
		}
	}
	return content, nil
}

// Inspect checks that every index in the built content names a vertex, and
// measures the bounds of positions, which files often declare wrongly.
func (b *Buffer) Inspect(content []byte) error {
	for _, s := range b.scans {
		data := content[s.Offset:]
		if s.isPosition {
			s.measure(data)
			continue
		}
		for i := range s.Count {
			if v := uintAt(data[i*s.Stride:], int64(s.Stride)); v >= int64(s.vertices) {
				return fmt.Errorf("%s: index %d is %d, out of range: %s has %d vertices", s.field, i, v, s.primitive, s.vertices)
			}
		}
	}
	return nil
}

// measure passes over values that are not finite.
func (s *Stream) measure(data []byte) {
	size := int(componentSizes[integer(s.ComponentType)])
	for axis := range 3 {
		lo, hi := float32(math.MaxFloat32), float32(-math.MaxFloat32)
		for i := range s.Count {
			if v := floatAt(data[i*s.Stride+axis*size:], s.ComponentType, s.Normalized); v >= -math.MaxFloat32 && v <= math.MaxFloat32 {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
		if lo <= hi {
			s.Min[axis], s.Max[axis] = lo, hi
		}
	}
}
