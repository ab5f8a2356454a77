package suballoc

import "math"

// A chain lists every range of a block, live or free, by offset. A strategy
// that embeds it adds a way to find the free ones.
type chain struct {
	// nodes holds some that are the strategy's, then the two ends of the block,
	// then the ranges. The ends pass for live, so nothing merges with them.
	nodes []node
	start uint32 // the node before the first range; start+1 is the one after the last
	spare uint32 // a list through node.after of nodes to reuse; 0 ends it
	gens  generations

	size        uint64
	used        uint64
	allocations int
	freeRanges  int
}

// A node is a range that ends where the next begins. Two free ranges are never
// neighbours.
type node struct {
	offset     uint64
	prev, next uint32 // neighbours in the block

	// A live node has liveBit and the padding at its end in before, and its
	// generation in after. In a free node they are the strategy's, but for liveBit.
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

// is reports whether n is the live range r.
func (n *node) is(r Range, nodes []node) bool {
	return n.live() && n.after == r.generation && n.offset == r.Offset &&
		nodes[n.next].offset-r.Offset-n.tail() == r.Size
}

// newChain leaves the nodes below start, which is not 0, to the strategy.
func newChain(size uint64, start uint32) chain {
	const room = 32 // for the first ranges
	end, whole := start+1, start+2
	c := chain{nodes: make([]node, end+1, end+room), start: start, size: size}
	c.nodes[start] = node{next: end, before: liveBit}
	c.nodes[end] = node{offset: size, prev: start, before: liveBit}
	if size > 0 {
		c.nodes = append(c.nodes, node{prev: start, next: end})
		c.nodes[start].next, c.nodes[end].prev = whole, whole
		c.freeRanges = 1
	}
	return c
}

func (c *chain) isRange(i uint32) bool { return i > c.start+1 && uint(i) < uint(len(c.nodes)) }

// refuses reports whether a request must fail wherever the free ranges lie. It
// may split a range twice, and an index must not reach liveBit.
func (c *chain) refuses(size uint64) bool {
	return size-1 >= c.size-c.used || len(c.nodes) > math.MaxInt32-2
}

func (c *chain) counters() Stats {
	return Stats{Size: c.size, Used: c.used, Free: c.size - c.used, Allocations: c.allocations, FreeRanges: c.freeRanges}
}

// release counts a live range of that length as free.
func (c *chain) release(length uint64) {
	c.used -= length
	c.allocations--
	c.freeRanges++
}

// absorb gives the first pad bytes of the free node n to the live one before it.
func (c *chain) absorb(n *node, pad uint64) {
	c.nodes[n.prev].before += uint32(pad)
	n.offset += pad
	c.used += pad
}

// reclaim undoes absorb.
func (c *chain) reclaim(prev, n *node) {
	pad := prev.tail()
	n.offset -= pad
	c.used -= pad
	prev.before = liveBit
}

func (c *chain) length(i uint32) uint64 {
	n := &c.nodes[i]
	return c.nodes[n.next].offset - n.offset
}

// split ends node i at offset, and returns a new node, not yet filed, for the
// rest. It may move c.nodes.
func (c *chain) split(i uint32, offset uint64) uint32 {
	j := c.spare
	if j == 0 {
		j = uint32(len(c.nodes))
		c.nodes = append(c.nodes, node{})
	}
	nodes := c.nodes
	n, rest := &nodes[i], &nodes[j]
	c.spare = rest.after
	rest.offset, rest.prev, rest.next = offset, i, n.next
	nodes[n.next].prev = j
	n.next = j
	return j
}

// merge extends n, which is node i, over the next node, which is not filed. It
// returns the node that then follows.
func (c *chain) merge(nodes []node, i uint32, n *node) *node {
	gone := &nodes[n.next]
	gone.before, gone.after = 0, c.spare
	c.spare, n.next = n.next, gone.next
	next := &nodes[n.next]
	next.prev = i
	c.freeRanges--
	return next
}
