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
// The records take 24 bytes for each range, live or free, and 768 bytes for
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

// A node is a range that ends where the next begins. Two free ranges are never
// neighbours.
type node struct {
	offset     uint64
	prev, next uint32 // neighbours in the block

	// A free node has its neighbours in its bin here. A live node has liveBit
	// and the padding at its end in before, and its generation in after.
	before, after uint32
}

const (
	liveBit = 1 << 31

	// minGap is the least padding worth a node. Shorter slivers would seldom
	// be used, yet would lengthen every search of a full block.
	minGap = 256
)

func (n *node) live() bool { return n.before&liveBit != 0 }

// tail is the padding that a live node holds past the size asked for.
func (n *node) tail() uint64 { return uint64(n.before &^ liveBit) }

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
		t.nodes = append(t.nodes, node{prev: start, next: end})
		t.nodes[start].next, t.nodes[end].prev = whole, whole
		t.bins.link(t.nodes, whole, binOf(size))
		t.freeRanges = 1
	}
	return t
}

// Alloc takes size bytes at a multiple of align, which need not be a power of
// two; 0 means 1. It reports false if size is 0 or no free range can hold it.
func (t *TLSF) Alloc(size, align uint64) (Range, bool) {
	// A request splits a range at most twice, and an index must not reach liveBit.
	if size == 0 || size > t.size-t.used || len(t.nodes) > math.MaxInt32-2 {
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
	t.nodes[n.prev].before += uint32(pad)
	n.offset += pad
	t.used += pad
	return i, length
}

// Free gives r back. If r is not live in t, it changes nothing and returns an
// error that wraps [ErrBadFree].
func (t *TLSF) Free(r Range) error {
	nodes, i := t.nodes, r.index
	if uint(i) >= uint(len(nodes)) || i <= t.start+1 {
		return badFree(r)
	}
	n := &nodes[i]
	if !n.live() || n.after != r.generation || n.offset != r.Offset {
		return badFree(r)
	}
	prev, next := &nodes[n.prev], &nodes[n.next]
	length := next.offset - n.offset
	if length-n.tail() != r.Size {
		return badFree(r)
	}

	t.used -= length
	t.allocations--
	t.freeRanges++
	if !next.live() {
		t.bins.unlink(nodes, next)
		next = t.merge(nodes, i, n)
	}
	if prev.live() {
		n.offset -= prev.tail()
		t.used -= prev.tail()
		prev.before = liveBit
	} else {
		t.bins.unlink(nodes, prev)
		i, n = n.prev, prev
		t.merge(nodes, i, n)
	}
	length = next.offset - n.offset
	t.bins.link(nodes, i, binOf(length))
	if t.misses.count != 0 {
		t.misses.forget(n.offset, length)
	}
	return nil
}

// Stats reads counters, but for LargestFree, for which it visits the free
// ranges within 1/32 of the largest.
func (t *TLSF) Stats() Stats {
	s := Stats{Size: t.size, Used: t.used, Free: t.size - t.used, Allocations: t.allocations, FreeRanges: t.freeRanges}
	bin := t.bins.last()
	for i := t.nodes[bin].after; i != bin; i = t.nodes[i].after {
		s.LargestFree = max(s.LargestFree, t.length(i))
	}
	return s
}

func (t *TLSF) length(i uint32) uint64 {
	n := &t.nodes[i]
	return t.nodes[n.next].offset - n.offset
}

// split ends node i at offset, and returns a new node, in no bin, for the
// rest. It may move t.nodes.
func (t *TLSF) split(i uint32, offset uint64) uint32 {
	j := t.spare
	if j == 0 {
		j = uint32(len(t.nodes))
		t.nodes = append(t.nodes, node{})
	}
	nodes := t.nodes
	n, rest := &nodes[i], &nodes[j]
	t.spare = rest.after
	rest.offset, rest.prev, rest.next = offset, i, n.next
	nodes[n.next].prev = j
	n.next = j
	return j
}

// merge extends n, which is node i, over the next node, which is in no bin. It
// returns the node that then follows.
func (t *TLSF) merge(nodes []node, i uint32, n *node) *node {
	gone := &nodes[n.next]
	gone.before, gone.after = 0, t.spare
	t.spare, n.next = n.next, gone.next
	next := &nodes[n.next]
	next.prev = i
	t.freeRanges--
	return next
}
