package suballoc

import "fmt"

// Fit is the rule by which a [FreeList] chooses among the free ranges that can
// hold a request. The request goes at the first aligned offset of that range.
type Fit int

const (
	// FirstFit takes the range with the lowest offset.
	FirstFit Fit = iota
	// BestFit takes the shortest range, and among equals the lowest.
	BestFit
	// NextFit takes the first range that ends after the last allocation did,
	// and failing that the lowest.
	NextFit
)

// FreeList places ranges of any size and alignment exactly by a [Fit]. Free
// merges with free neighbours at once, and padding is treated as in [TLSF],
// which is several times as fast.
//
// Alloc and Free take time in the logarithm of the number of free ranges.
// Alloc takes a further step for each range that it passes over only because
// of alignment, unless the range holds no aligned offset at all.
type FreeList struct {
	block    *TLSF // keeps the ranges, but does not choose among them
	tree     tree
	branchOf []uint32 // each free node of block
	fit      Fit
	rover    uint64 // where a search starts; 0 unless NextFit
	invalid  error  // why NewFreeList gave it no bytes
}

// NewFreeList returns an allocator over a block of size bytes. If fit is not
// one of the constants, the block is empty and Validate says why.
func NewFreeList(size uint64, fit Fit) *FreeList {
	f := &FreeList{tree: newTree(fit == BestFit), fit: fit}
	if fit < FirstFit || fit > NextFit {
		size, f.invalid = 0, fmt.Errorf("suballoc: fit %d is not FirstFit, BestFit or NextFit", fit)
	}
	if f.block = NewTLSF(size); size > 0 {
		f.file(f.block.nodes[f.block.start].next&^freeBit, 0)
	}
	return f
}

// Alloc takes size bytes at a multiple of align, which need not be a power of
// two; 0 means 1. It reports false if size is 0 or no free range can hold it.
func (f *FreeList) Alloc(size, align uint64) (Range, bool) {
	align = max(align, 1)
	if size == 0 || f.block == nil || f.block.misses.covers(size, align) {
		return Range{}, false
	}
	b := f.tree.first(f.rover, size, align)
	if b == 0 && f.rover != 0 {
		b = f.tree.first(0, size, align)
	}
	if b == 0 {
		f.block.misses.add(size, align)
		return Range{}, false
	}

	i := f.tree.branches[b].node
	r, ok := f.block.allocIn(i, size, align)
	if !ok {
		return Range{}, false
	}
	if r.index == i {
		f.tree.remove(b)
	} else {
		f.file(i, b)
	}
	if gap := f.block.nodes[r.index].prev; gap&freeBit != 0 {
		f.file(gap&^freeBit, 0)
	}
	if f.fit == NextFit {
		f.rover = r.Offset + size
	}
	return r, true
}

// Free gives r back. If r is not live in f, it changes nothing and returns an
// error that wraps [ErrBadFree].
func (f *FreeList) Free(r Range) error {
	if f.block == nil || !f.block.isRange(r.index) {
		return badFree(r)
	}
	n := f.block.nodes[r.index]
	if err := f.block.Free(r); err != nil {
		return err
	}
	merged, b := r.index, uint32(0)
	for _, neighbour := range [...]uint32{n.next, n.prev} {
		if neighbour&freeBit != 0 {
			if b != 0 {
				f.tree.remove(b)
			}
			merged = neighbour &^ freeBit
			b = f.branchOf[merged]
		}
	}
	f.file(merged, b)
	return nil
}

// Stats takes constant time.
func (f *FreeList) Stats() Stats {
	if f.block == nil {
		return Stats{}
	}
	s := f.block.counters()
	s.LargestFree = f.tree.branches[f.tree.root].best.length
	return s
}

// file puts the free node i in the tree. Unless b is 0, it takes over that
// branch, whose range it overlaps.
func (f *FreeList) file(i, b uint32) {
	if more := len(f.block.nodes) - len(f.branchOf); more > 0 {
		f.branchOf = append(f.branchOf, make([]uint32, more)...)
	}
	n := &f.block.nodes[i]
	f.branchOf[i] = f.tree.put(b, i, n.offset, n.length)
}
