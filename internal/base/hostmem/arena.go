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
	// Keep is how many bytes of large pieces stay mapped once they are freed, for later pieces of the same
	// sizes. That spares the mapping, the page faults and the unmapping, each of which holds up the other two.
	Keep uint64

	chunks []*chunk
	kept   [][]byte // oldest first
	inKept uint64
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
		if i := slices.IndexFunc(a.kept, func(b []byte) bool { return uint64(len(b)) == size }); i >= 0 {
			b := a.kept[i]
			a.kept, a.inKept = slices.Delete(a.kept, i, i+1), a.inKept-size
			return Piece{Bytes: b}, nil
		}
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
		a.kept, a.inKept = append(a.kept, p.Bytes), a.inKept+uint64(len(p.Bytes))
		a.DropKept(a.Keep)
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

// DropKept unmaps the oldest pieces that are kept, until at most so many bytes are.
func (a *Arena) DropKept(most uint64) {
	for ; a.inKept > most; a.kept = slices.Delete(a.kept, 0, 1) {
		a.inKept -= uint64(len(a.kept[0]))
		Unmap(a.kept[0])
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
	a.DropKept(0)
}
