package host

import "math/bits"

const (
	largestClass = 64 << 10
	classes      = 128 // a power of two above classOf(largestClass)
	shelfDepth   = 15  // bounds the time that drain takes
)

// cache keeps freed ranges of the first region by size, to be given out again
// with no search and no merge. Their entries stay in the rangeIndex.
type cache struct {
	shelves      *[classes]shelf
	cached, most int // bytes
}

type shelf struct {
	count   uint32
	entries [shelfDepth]uint32
}

// classOf returns a size's class, from 1, and the largest size in it. There are
// eight to each doubling, and no two are less than 16 bytes apart.
func classOf(size int) (class uint32, room uint64) {
	shift := uint(bits.Len64(uint64(size-1)|128)-4) & 63
	steps := uint64(size-1)>>shift + 1
	return uint32(shift-4)*8 + uint32(steps), steps << shift
}

// drain frees all that the cache keeps.
func (f *freeList) drain() {
	for class := 0; f.cached > 0; class++ {
		s := &f.shelves[class]
		for _, i := range s.entries[:s.count] {
			r, taken := &f.regions[0], f.live.entries[i].taken
			f.live.remove(f.live.find(r.mem[taken.Offset:]))
			_ = r.tlsf.Free(taken) // it is live, as Alloc gave it
			f.cached -= int(taken.Size)
		}
		s.count = 0
	}
}
