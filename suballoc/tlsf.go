package suballoc

import "math"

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
// The records take 32 bytes for each range, live or free, and 1 KiB for
// each doubling of the block's size.
type TLSF struct {
	// nodes holds the head of each bin, then the two ends of the block, then
	// the ranges. The ends pass for live, so nothing merges with them.
	nodes []node
	start uint32 // the node before the first range; start+1 is the one after the last
	spare uint32 // a list through node.after of nodes to reuse; 0 ends it
	gens  generations

	size        uint64
	used        uint64
	allocations int
	freeRanges  int

	misses missList
	bins   binSet
}

// NewTLSF returns an allocator over a block of size bytes.
func NewTLSF(size uint64) *TLSF {
	const room = 32 // for the first ranges
	start := binOf(size) + 1
	end, whole := start+1, start+2
	t := &TLSF{nodes: make([]node, end+1, end+room), start: start, size: size}
	for bin := range start {
		t.nodes[bin] = node{before: bin, after: bin}
	}
	t.nodes[start] = node{next: end, before: liveBit}
	t.nodes[end] = node{offset: size, prev: start, before: liveBit}
	if size > 0 {
		t.nodes = append(t.nodes, node{length: size, prev: start, next: end})
		t.nodes[start].next, t.nodes[end].prev = whole|freeBit, whole|freeBit
		t.bins.link(t.nodes, whole, binOf(size))
		t.freeRanges = 1
	}
	return t
}

// Alloc takes size bytes at a multiple of align, which need not be a power of
// two; 0 means 1. It reports false if size is 0 or no free range can hold it.
func (t *TLSF) Alloc(size, align uint64) (Range, bool) { return t.allocIn(0, size, align) }

// allocIn allocates from the free node i, which holds the request, or if i is
// 0 from one that it chooses. What is left after the range stays in that node.
// It and Free are each one function, since dividing them costs a tenth of their speed.
func (t *TLSF) allocIn(i uint32, size, align uint64) (Range, bool) {
	if size-1 >= t.size-t.used || (t.spare == 0 && !t.grow()) {
		return Range{}, false
	}
	if i == 0 {
		// Try the smallest range that is surely long enough. Offsets are often
		// aligned already, and allowing for padding at once would pass over it.
		if bin := t.bins.from(binAbove(size), t.start); bin != noBin {
			i = t.nodes[bin].after
		}
	}
	state := uint32(liveBit)
	if align = max(align, 1); i == 0 || padding(t.nodes[i].offset, align) != 0 {
		if i, state = t.align(i, size, align); i == 0 {
			return Range{}, false
		}
	}
	gen := t.gens.next()
	t.used += size
	t.allocations++

	nodes := t.nodes
	n := &nodes[i]
	t.bins.unlink(nodes, n)
	offset, prev := n.offset, n.prev
	if rest := n.length - size; rest == 0 {
		t.freeRanges--
		nodes[n.next].prev = i
	} else {
		t.bins.link(nodes, i, binOf(rest))
		j := t.spare
		n.offset, n.length, n.prev = offset+size, rest, j
		n = &nodes[j]
		t.spare = n.after
		n.offset, n.length, n.prev, n.next = offset, size, prev, i|freeBit
		i = j
	}
	n.before, n.after = state, gen
	nodes[prev&^freeBit].next = i
	return Range{Offset: offset, Size: size, index: i, generation: gen}, true
}

// align is allocIn's slow path. It finds a node that holds the request, trying
// node i first unless i is 0, and cuts off its padding. It returns the node, or
// 0 if there is none, and what the range must have in node.before.
func (t *TLSF) align(i uint32, size, align uint64) (_, state uint32) {
	if i == 0 || !t.nodes[i].holds(size, align) {
		if i = t.search(size, align); i == 0 {
			return 0, 0
		}
	}
	pad := padding(t.nodes[i].offset, align)
	if pad >= minGap && t.nodes[t.spare].after == 0 && !t.grow() {
		return 0, 0
	}
	nodes := t.nodes
	n := &nodes[i]
	offset := n.offset
	n.offset, n.length = offset+pad, n.length-pad
	if pad < minGap {
		nodes[n.prev].before |= uint32(pad)
		t.used += pad
		return i, liveBit | uint32(pad)<<leadBit
	}
	j := t.spare
	gap := &nodes[j]
	t.spare = gap.after
	gap.offset, gap.length, gap.prev, gap.next = offset, pad, n.prev, i|freeBit
	nodes[n.prev].next, n.prev = j|freeBit, j|freeBit
	t.bins.link(nodes, j, binOf(pad))
	t.freeRanges++
	return i, liveBit
}

// grow adds a spare node, unless its index would reach freeBit.
func (t *TLSF) grow() bool {
	if len(t.nodes) == math.MaxInt32 {
		return false
	}
	t.nodes = append(t.nodes, node{after: t.spare})
	t.spare = uint32(len(t.nodes) - 1)
	return true
}

// Free gives r back. If r is not live in t, it changes nothing and returns an
// error that wraps [ErrBadFree].
func (t *TLSF) Free(r Range) error {
	nodes, i := t.nodes, r.index
	if !t.isRange(i) || !nodes[i].is(r) {
		return badFree(r)
	}
	n := &nodes[i]
	offset, length, prev, next := r.Offset, r.Size, n.prev, n.next
	if n.before != liveBit {
		lead, tail := n.lead(), n.tail()
		offset, length = offset-lead, length+lead+tail
		if lead != 0 {
			nodes[prev].before &^= tailMask
		}
		if tail != 0 {
			nodes[next].before &^= tailMask << leadBit
		}
	}
	t.used -= length
	t.allocations--
	t.freeRanges++

	// A free neighbour's node outlasts the merge, since the range beyond it
	// then need not be touched. If both are free, the previous does.
	if next&freeBit != 0 {
		t.discard(i, n)
		i = next &^ freeBit
		n = &nodes[i]
		t.bins.unlink(nodes, n)
		length += n.length
	} else {
		nodes[next].prev = i | freeBit
	}
	if prev&freeBit != 0 {
		next = n.next
		t.discard(i, n)
		i = prev &^ freeBit
		n = &nodes[i]
		t.bins.unlink(nodes, n)
		length += n.length
		n.next, nodes[next].prev = next, prev
	} else {
		n.offset, n.prev = offset, prev
		nodes[prev].next = i | freeBit
	}
	n.length = length
	t.bins.link(nodes, i, binOf(length))
	if t.misses.count != 0 {
		t.misses.forget(n.offset, length)
	}
	return nil
}

// discard makes n, which is node i and has merged into another, spare.
func (t *TLSF) discard(i uint32, n *node) {
	n.before, n.after = 0, t.spare
	t.spare = i
	t.freeRanges--
}

// Stats reads counters, but for LargestFree, for which it visits the free
// ranges within 1/32 of the largest.
func (t *TLSF) Stats() Stats {
	if t.nodes == nil {
		return Stats{}
	}
	s, bin := t.counters(), t.bins.last()
	for i := t.nodes[bin].after; i != bin; i = t.nodes[i].after {
		s.LargestFree = max(s.LargestFree, t.nodes[i].length)
	}
	return s
}

func (t *TLSF) counters() Stats {
	return Stats{Size: t.size, Used: t.used, Free: t.size - t.used, Allocations: t.allocations, FreeRanges: t.freeRanges}
}

func (t *TLSF) isRange(i uint32) bool { return i > t.start+1 && uint(i) < uint(len(t.nodes)) }
