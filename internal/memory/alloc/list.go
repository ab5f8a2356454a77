package alloc

import "github.com/resmgr/resmgr/internal/driver"

const (
	maxBlockSize = 256 << 20
	minBlockSize = 4 << 10
	// Up to this granularity a texture is padded to whole pages. Above it that
	// would waste too much, and textures get blocks of their own.
	maxPaddedPage = 4 << 10
)

// list is the shared blocks of one memory type and class, or of one custom pool.
type list struct {
	typ       int
	flags     driver.MemoryFlags
	heap      *heap
	heapIndex int
	atom      uint64 // what ranges are padded to so that no two share an atom; 1 if coherent

	budget    uint64 // what the sizes below are scaled to
	blockSize uint64 // the largest that a block grows to
	large     uint64 // a resource above this size would rather have a dedicated block

	blocks []*Block    // oldest first; none is dying
	size   uint64      // of those blocks
	hint   *Block      // where a range was last freed or found
	small  []sizeClass // by size; made at first use

	alone, raw Tally // its blocks for one resource alone, and the program's own allocations

	spare      []*Block  // idle blocks for one resource alone
	shortLived [8]uint64 // the sizes of the last dedicated blocks that went soon after they came

	lent   int // blocks
	class  Class
	pool   *Pool  // nil for a standard list
	victim *Block // the block that is being drained, while it has owners
}

// listFor returns the standard list of a memory type for a request, and whether that has textures alone.
func (a *Allocator) listFor(typ int, req *Request) (_ *list, apart bool) {
	l := &a.standard[typ][req.Class][0]
	if apart = req.Texture && a.info.Limits.Granularity > maxPaddedPage; apart {
		l = &a.standard[typ][req.Class][1]
	}
	if *l == nil {
		*l = a.newList(typ, req.Class)
	}
	return *l, apart
}

func (a *Allocator) newList(typ int, class Class) *list {
	t := a.info.Types[typ]
	l := &list{typ: typ, class: class, flags: t.Flags, heap: &a.heaps[t.Heap], heapIndex: t.Heap, atom: 1}
	a.lists = append(a.lists, l)
	if t.Flags&(driver.HostVisible|driver.HostCoherent) == driver.HostVisible {
		l.atom = a.info.Limits.Atom
	}
	a.scale(l)
	return l
}

// Resize scales the blocks to come with limits that have changed.
func (a *Allocator) Resize() {
	for _, l := range a.lists {
		a.scale(l)
	}
}

func (a *Allocator) scale(l *list) {
	// A block is at most 1/32 of the budget and a range 1/256, so that the unused
	// ends of blocks cost little, and dedicated blocks are few.
	limit := l.heap.Size
	if account := l.heap.account; account.Limit() != 0 {
		// A lease grows with use. Blocks scaled to it alone would be many, and slow to search.
		limit = min(limit, account.Most(), 8*min(account.Limit(), limit))
	}
	l.budget = limit
	if a.coarse() {
		a.scaleCoarse(l)
		return
	}
	if a.blockSize != 0 {
		l.blockSize = min(a.blockSize, a.info.Limits.MaxAllocationSize)
		l.large = l.blockSize / 2
		return
	}
	l.blockSize = min(max(limit/32, minBlockSize, a.unit), maxBlockSize, a.info.Limits.MaxAllocationSize)
	l.large = min(max(limit/256, minBlockSize/4), l.blockSize/2)
	if l.class == Tail {
		l.blockSize = max(l.blockSize/4, l.large)
	}
}

// nextBlockSize decides the size of a new block for a range of size bytes, when
// the budget has room bytes left. Blocks start small, double, and shrink again
// near the limit, but leave no crumb for ever smaller ones. They hold a whole
// number of such ranges, as more tend to follow.
func (a *Allocator) nextBlockSize(l *list, size, align, room uint64) uint64 {
	want, room := l.blockSize, room/a.unit*a.unit
	switch {
	case room < size: // a budget that only warns: keep the excess close to what is needed
		over := l.heap.account.Used() - min(l.heap.account.Used(), l.heap.account.Limit())
		want = min(want, max(over/16, want/16))
	case a.blockSize != 0 && roundUp(want, a.unit) <= room:
		return max(want, size)
	case a.coarse() && a.nextCoarseSize(l, size) <= room/2:
		return a.nextCoarseSize(l, size)
	case room/2 < l.budget/256:
		return max(min(want, room), size)
	case a.coarse():
		want = min(want, room/2)
	case l.lent > 0: // each borrower starts afresh, and smaller, so that many of them do not multiply the waste
		want = min(want, max(a.callersUse(l), want/256, 4*size), room/2)
	default:
		want = min(want, max(l.size, want/16, 4*size), room/2)
	}
	stride := roundUp(size, align)
	return roundUp(max(want/stride*stride, size), a.unit)
}

func roundUp(n, to uint64) uint64 {
	if to&(to-1) == 0 {
		return (n + to - 1) &^ (to - 1)
	}
	return (n + to - 1) / to * to
}
