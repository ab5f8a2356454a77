package suballoc

import (
	"errors"
	"fmt"
	"sync/atomic"
)

// Range is an allocated piece of a block. Free needs it exactly as Alloc
// returned it. The zero Range is never allocated.
type Range struct {
	Offset uint64 // from the start of the block; a multiple of the alignment
	Size   uint64 // as asked for

	index      uint32 // of the allocator's record
	generation uint32
}

// ErrBadFree is what Free wraps when its Range is not live in that allocator:
// it is zero, already freed, altered, or another allocator's.
//
// Each Range carries a 32-bit generation from one sequence for the whole
// process. A bad Range can pass for a live one only after that sequence has
// wrapped, and only if generation, record, offset and size then all coincide.
var ErrBadFree = errors.New("suballoc: bad free")

func badFree(r Range) error {
	if r == (Range{}) {
		return fmt.Errorf("%w: the zero Range was never allocated", ErrBadFree)
	}
	return fmt.Errorf("%w: the range of %d bytes at offset %d is already freed, was altered, or is another allocator's",
		ErrBadFree, r.Size, r.Offset)
}

// generationBatch is how many generations an allocator reserves at once, so
// that the shared counter stays off the fast path. It divides 2^32.
const generationBatch = 256

var generationsReserved atomic.Uint32

// generations is an allocator's position in its reserved batch. Zero is an
// exhausted batch.
type generations uint32

func (g *generations) next() uint32 {
	n := uint32(*g)
	if n%generationBatch == 0 {
		n = generationsReserved.Add(generationBatch)
	}
	*g = generations(n + 1)
	return n
}

// padding is the distance from offset up to a multiple of align, which is not 0.
func padding(offset, align uint64) uint64 {
	if align&(align-1) == 0 {
		return -offset & (align - 1)
	}
	if rem := offset % align; rem != 0 {
		return align - rem
	}
	return 0
}
