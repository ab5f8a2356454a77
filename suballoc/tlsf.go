package suballoc

// TLSF is a two-level segregated fit allocator, for ranges of any size and
// alignment. Free takes constant time, and merges with free neighbours at once.
//
// Alloc takes constant time while some free range exceeds size + align by
// 1/32. Closer to full it also searches the ranges that might just fit, so it
// fails only if no free range can hold the request. It remembers what failed,
// so asking a full block again is quick.
//
// Waste: sizes are never rounded. Alignment padding of 256 bytes or more stays
// a free range. Shorter padding counts as used until either range beside it is
// freed, so a range wastes at most 255 bytes, and fewer than its alignment.
// The records take 24 bytes for each range, live or free, and 768 bytes for
// each doubling of the block's size.
type TLSF struct {
	chain  // its first nodes are the heads of the bins
	misses missList
	bins   binSet
}

// NewTLSF returns an allocator over a block of size bytes.
func NewTLSF(size uint64) *TLSF {
	t := &TLSF{chain: newChain(size, binOf(size)+1)}
	for bin := range t.start {
		t.nodes[bin] = node{before: bin, after: bin}
	}
	if size > 0 {
		t.bins.link(t.nodes, t.nodes[t.start].next, binOf(size))
	}
	return t
}

// Alloc takes size bytes at a multiple of align, which need not be a power of
// two; 0 means 1. It reports false if size is 0 or no free range can hold it.
func (t *TLSF) Alloc(size, align uint64) (Range, bool) {
	if t.refuses(size) {
		return Range{}, false
	}
	align = max(align, 1)

	// Try the smallest range that is surely long enough. Offsets are often
	// aligned already, and allowing for padding at once would pass over it.
	nodes := t.nodes
	var i uint32
	if bin := t.bins.from(binAbove(size), t.start); bin != noBin {
		i = nodes[bin].after
	}
	n := &nodes[i]
	length := nodes[n.next].offset - n.offset // unused if i is 0
	if i == 0 || padding(n.offset, align) != 0 {
		if i, length = t.takeAligned(i, size, align); i == 0 {
			return Range{}, false
		}
		nodes = t.nodes
		n = &nodes[i]
	} else {
		t.bins.unlink(nodes, n)
	}
	gen := t.gens.next()
	n.before, n.after = liveBit, gen
	t.used += size
	t.allocations++
	offset := n.offset
	if length == size {
		t.freeRanges--
	} else {
		j := t.split(i, offset+size)
		t.bins.link(t.nodes, j, binOf(length-size))
	}
	return Range{Offset: offset, Size: size, index: i, generation: gen}, true
}

// takeAligned is Alloc's slow path. It takes a node that holds the request out
// of its bin, trying node i first unless i is 0, and cuts off its padding. It
// returns the node and its length, or 0 if there is none.
func (t *TLSF) takeAligned(i uint32, size, align uint64) (uint32, uint64) {
	if i == 0 || !holds(t.length(i), padding(t.nodes[i].offset, align), size) {
		if i = t.search(size, align); i == 0 {
			return 0, 0
		}
	}
	n := &t.nodes[i]
	pad := padding(n.offset, align)
	length := t.length(i) - pad
	t.bins.unlink(t.nodes, n)
	if pad >= minGap {
		t.bins.link(t.nodes, i, binOf(pad))
		t.freeRanges++
		return t.split(i, n.offset+pad), length
	}
	t.absorb(n, pad)
	return i, length
}

// Free gives r back. If r is not live in t, it changes nothing and returns an
// error that wraps [ErrBadFree].
func (t *TLSF) Free(r Range) error {
	nodes, i := t.nodes, r.index
	if !t.isRange(i) || !nodes[i].is(r, nodes) {
		return badFree(r)
	}
	n := &nodes[i]
	prev, next := &nodes[n.prev], &nodes[n.next]
	t.release(next.offset - n.offset)
	if !next.live() {
		t.bins.unlink(nodes, next)
		next = t.merge(nodes, i, n)
	}
	if prev.live() {
		t.reclaim(prev, n)
	} else {
		t.bins.unlink(nodes, prev)
		i, n = n.prev, prev
		t.merge(nodes, i, n)
	}
	length := next.offset - n.offset
	t.bins.link(nodes, i, binOf(length))
	if t.misses.count != 0 {
		t.misses.forget(n.offset, length)
	}
	return nil
}

// Stats reads counters, but for LargestFree, for which it visits the free
// ranges within 1/32 of the largest.
func (t *TLSF) Stats() Stats {
	s := t.counters()
	bin := t.bins.last()
	for i := t.nodes[bin].after; i != bin; i = t.nodes[i].after {
		s.LargestFree = max(s.LargestFree, t.length(i))
	}
	return s
}
