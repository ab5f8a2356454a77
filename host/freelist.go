package host

import (
	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/suballoc"
)

// Strategy is how a FreeList chooses among its free ranges.
type Strategy int

// The strategies. All but TLSF take time in the logarithm of the number of free ranges.
const (
	// TLSF takes a range that is nearly the shortest, in constant time. Start with it.
	TLSF Strategy = iota
	// FirstFit takes the lowest.
	FirstFit
	// BestFit takes the shortest.
	BestFit
	// NextFit takes the first after the last allocation.
	NextFit
)

var exactFits = [...]suballoc.Fit{FirstFit: suballoc.FirstFit, BestFit: suballoc.BestFit, NextFit: suballoc.NextFit}

// FreeList serves any size, freed in any order. Free ranges merge at once, and
// Stats tells how scattered they are.
type FreeList struct{ freeList }

// NewFreeList returns a free list of size bytes.
func NewFreeList(size int, strategy Strategy, opts Options) (*FreeList, error) {
	f := new(FreeList)
	if err := f.init("free-list", size, strategy, opts); err != nil {
		return nil, err
	}
	return f, nil
}

// freeList is the allocator behind FreeList and Heap.
type freeList struct {
	regions  []region
	live     rangeIndex
	strategy Strategy
	tally
	cache // a Heap's
	base
}

// A region is a chunk, and its ranges.
type region struct {
	mem    []byte
	align  int            // of mem, and so the most that an offset's alignment is good for
	tlsf   *suballoc.TLSF // ranges, if that is one, to call it directly
	ranges interface {
		Alloc(size, align uint64) (suballoc.Range, bool)
		Free(suballoc.Range) error
		Stats() suballoc.Stats
	}
}

func (f *freeList) init(kind string, size int, strategy Strategy, opts Options) error {
	f.kind, f.opts, f.strategy = kind, opts, strategy
	if strategy < TLSF || strategy > NextFit {
		return f.invalid("Strategy", "%d is none of TLSF, FirstFit, BestFit and NextFit", strategy)
	}
	mem, err := f.start(f, kind, size, anyAlign(opts), opts, nil)
	if err == nil {
		f.live.keepSpare()
		f.addRegion(mem)
	}
	return err
}

func (f *freeList) addRegion(mem []byte) {
	addr := address(mem) | maxAlign
	r := region{mem: mem, align: int(addr & -addr)}
	if f.strategy == TLSF {
		r.tlsf = suballoc.NewTLSF(uint64(len(mem)))
		r.ranges = r.tlsf
	} else {
		r.ranges = suballoc.NewFreeList(uint64(len(mem)), exactFits[f.strategy])
	}
	f.regions = append(f.regions, r)
	f.publish()
}

// Alloc takes a range that the strategy chooses, in the oldest chunk that has one. See [Allocator].
func (f *freeList) Alloc(size, align int) ([]byte, error) {
	if len(f.regions) == 0 || !sound(size, align) {
		return nil, f.admit(size, align)
	}
	if r := &f.regions[0]; r.tlsf != nil && align <= r.align {
		// Rounding keeps the next offset aligned, which spares TLSF its slow path.
		mask := uint64(min(align, commonAlign) - 1)
		if got, ok := r.tlsf.Alloc((uint64(size)+mask)&^mask, uint64(align)); ok {
			return f.enter(got, 0, 0, uintptr(got.Offset), size), nil
		}
	}
	return f.search(size, align)
}

// enter records an allocation at offset, within a range of region in.
func (f *freeList) enter(got suballoc.Range, in, class uint32, offset uintptr, size int) []byte {
	b := piece(f.regions[in].mem, offset, size)
	e := f.live.insert(address(b))
	e.taken, e.size, e.region, e.class = got, size, in, class
	if f.add(size) || f.live.spare == 0 {
		f.live.keepSpare()
		f.publish()
	}
	return b
}

// search tries every region, then again without the cache, and then a new one.
func (f *freeList) search(size, align int) ([]byte, error) {
	for in := 0; ; in++ {
		if in == len(f.regions) && f.cached > 0 {
			f.drain()
			in = 0
		}
		if in == len(f.regions) {
			mem, err := f.grow(size, max(align, commonAlign), 1)
			if err != nil {
				return nil, err
			}
			f.addRegion(mem)
		}
		r := &f.regions[in]
		slack := max(align-r.align, 0)
		if got, ok := r.ranges.Alloc(uint64(size)+uint64(slack), uint64(min(align, r.align))); ok {
			offset := uintptr(got.Offset)
			return f.enter(got, uint32(in), 0, offset+uintptr(padding(address(r.mem)+offset, align)), size), nil
		}
	}
}

// Free gives a range back. See [Allocator].
func (f *freeList) Free(b []byte) error {
	link := f.live.find(b)
	if link == nil || f.loans.has(b) {
		return f.badFree(b)
	}
	return f.release(link)
}

func (f *freeList) release(link *uint32) error {
	e := f.live.remove(link)
	f.remove(e.size)
	r := &f.regions[e.region]
	if r.tlsf != nil {
		return r.tlsf.Free(e.taken)
	}
	return r.ranges.Free(e.taken)
}

func (f *freeList) count(s *report.Allocator) {
	var all suballoc.Stats
	for i := range f.regions {
		r := f.regions[i].ranges.Stats()
		all.Free, all.FreeRanges, all.LargestFree = all.Free+r.Free, all.FreeRanges+r.FreeRanges, max(all.LargestFree, r.LargestFree)
	}
	f.fill(s)
	s.FreeRanges, s.LargestFree, s.Fragmentation = all.FreeRanges, all.LargestFree, all.Fragmentation()
}

func (f *freeList) left() (n uint64) {
	for i := range f.regions {
		n += f.regions[i].ranges.Stats().Free
	}
	return n
}

func (f *freeList) forget() {
	f.regions, f.live, f.cache = nil, rangeIndex{}, cache{}
	f.empty()
}
