package suballoc

// A node is a range, and half a cache line. Two free ranges are never
// neighbours.
//
// A node says all that Free must know to check a range and to choose how to
// merge it. So Free waits for one cache miss, and the misses on the neighbours
// overlap with whatever the caller does next.
type node struct {
	offset, length uint64 // without padding
	prev, next     uint32 // neighbours in the block, with freeBit if they are free

	// A free node has its neighbours in its bin here. A live node has liveBit
	// and the padding on each side in before, and its generation in after.
	before, after uint32
}

const (
	liveBit = 1 << 31
	freeBit = 1 << 31

	// minGap is the least padding worth a node. Shorter slivers would seldom
	// be used, yet would lengthen every search of a full block. They lie only
	// between two live ranges, and both record them.
	minGap   = 1 << leadBit
	leadBit  = 8
	tailMask = minGap - 1
)

func (n *node) live() bool   { return n.before&liveBit != 0 }
func (n *node) lead() uint64 { return uint64(n.before >> leadBit & tailMask) }
func (n *node) tail() uint64 { return uint64(n.before & tailMask) }

// is reports whether n is the live range r.
func (n *node) is(r Range) bool {
	return n.live() && n.after == r.generation && n.offset == r.Offset && n.length == r.Size
}

// holds reports whether the free node n can serve a request.
func (n *node) holds(size, align uint64) bool { return holds(n.length, padding(n.offset, align), size) }
