package hostmem

import (
	"slices"

	"github.com/resmgr/resmgr/suballoc"
)

const (
	chunkSize = 4 << 20
	maxShared = chunkSize / 4 // larger pieces get pages of their own
)

// Arena hands out pieces of any size. The zero Arena is ready; its owner's lock guards it.
type Arena struct {
	chunks []*chunk
}

type chunk struct {
	bytes  []byte
	ranges *suballoc.TLSF
	live   int
}

// Piece is memory from an Arena. Its content is undefined at first.
type Piece struct {
	Bytes []byte
	chunk *chunk
	rng   suballoc.Range
}

// Alloc returns a piece of size bytes.
func (a *Arena) Alloc(size uint64) (Piece, error) {
	if size > maxShared || size == 0 {
		b, err := MapToFill(size)
		return Piece{Bytes: b}, err
	}
	for i := 0; ; i++ {
		if i == len(a.chunks) {
			b, err := Map(chunkSize)
			if err != nil {
				return Piece{}, err
			}
			a.chunks = append(a.chunks, &chunk{bytes: b, ranges: suballoc.NewTLSF(chunkSize)})
		}
		c := a.chunks[i]
		if r, ok := c.ranges.Alloc(size, 16); ok {
			c.live++
			return Piece{c.bytes[r.Offset : r.Offset+size : r.Offset+size], c, r}, nil
		}
	}
}

// Free takes a piece back. The arena keeps its first chunk even when that is empty.
func (a *Arena) Free(p Piece) {
	c := p.chunk
	if c == nil {
		Unmap(p.Bytes)
		return
	}
	if err := c.ranges.Free(p.rng); err != nil {
		panic(err) // a piece freed twice is a fault of resmgr's own
	}
	if c.live--; c.live == 0 && c != a.chunks[0] {
		a.chunks = slices.DeleteFunc(a.chunks, func(o *chunk) bool { return o == c })
		Unmap(c.bytes)
	}
}

// Trim gives back the first chunk too, if no piece is in use.
func (a *Arena) Trim() {
	if len(a.chunks) == 1 && a.chunks[0].live == 0 {
		a.Close()
	}
}

// Close gives back the chunks, once every piece has been freed.
func (a *Arena) Close() {
	for _, c := range a.chunks {
		Unmap(c.bytes)
	}
	a.chunks = nil
}
