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
	chain   // a free node has its branch in node.after
	tree    tree
	fit     Fit
	rover   uint64 // where a search starts; 0 unless NextFit
	misses  missList
	invalid error // why NewFreeList gave it no bytes
}

// NewFreeList returns an allocator over a block of size bytes. If fit is not
// one of the constants, the block is empty and Validate says why.
func NewFreeList(size uint64, fit Fit) *FreeList {
	f := &FreeList{tree: newTree(fit == BestFit), fit: fit}
	if fit < FirstFit || fit > NextFit {
		size, f.invalid = 0, fmt.Errorf("suballoc: fit %d is not FirstFit, BestFit or NextFit", fit)
	}
	f.chain = newChain(size, 1)
	if size > 0 {
		f.file(f.nodes[f.start].next, 0)
	}
	return f
}

// Alloc takes size bytes at a multiple of align, which need not be a power of
// two; 0 means 1. It reports false if size is 0 or no free range can hold it.
func (f *FreeList) Alloc(size, align uint64) (Range, bool) {
	align = max(align, 1)
	if f.refuses(size) || f.misses.covers(size, align) {
		return Range{}, false
	}
	b := f.tree.first(f.rover, size, align)
	if b == 0 && f.rover != 0 {
		b = f.tree.first(0, size, align)
	}
	if b == 0 {
		f.misses.add(size, align)
		return Range{}, false
	}

	found := &f.tree.branches[b]
	i, pad := found.node, padding(found.offset, align)
	offset, rest := found.offset+pad, found.length-pad-size
	if pad >= minGap {
		gap := i
		i = f.split(gap, offset)
		f.file(gap, b)
		f.freeRanges++
		b = 0
	} else if pad != 0 {
		f.absorb(&f.nodes[i], pad)
	}
	if rest != 0 {
		f.file(f.split(i, offset+size), b)
	} else {
		f.freeRanges--
		if b != 0 {
			f.tree.remove(b)
		}
	}
	if f.fit == NextFit {
		f.rover = offset + size
	}
	gen := f.gens.next()
	f.nodes[i].before, f.nodes[i].after = liveBit, gen
	f.used += size
	f.allocations++
	return Range{Offset: offset, Size: size, index: i, generation: gen}, true
}

// Free gives r back. If r is not live in f, it changes nothing and returns an
// error that wraps [ErrBadFree].
func (f *FreeList) Free(r Range) error {
	nodes, i := f.nodes, r.index
	if !f.isRange(i) || !nodes[i].is(r, nodes) {
		return badFree(r)
	}
	n := &nodes[i]
	prev, next := &nodes[n.prev], &nodes[n.next]
	f.release(next.offset - n.offset)
	var b uint32
	if !next.live() {
		b = next.after
		f.merge(nodes, i, n)
	}
	if prev.live() {
		f.reclaim(prev, n)
	} else {
		if b != 0 {
			f.tree.remove(b)
		}
		i, b = n.prev, prev.after
		f.merge(nodes, i, prev)
	}
	f.file(i, b)
	f.misses.forget(nodes[i].offset, f.length(i))
	return nil
}

// Stats takes constant time.
func (f *FreeList) Stats() Stats {
	s := f.counters()
	s.LargestFree = f.tree.branches[f.tree.root].best.length
	return s
}

// file makes node i free. Unless b is 0, it takes over that branch, whose
// range it overlaps.
func (f *FreeList) file(i, b uint32) {
	n := &f.nodes[i]
	n.before, n.after = 0, f.tree.put(b, i, n.offset, f.length(i))
}
