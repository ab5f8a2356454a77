package suballoc

import "math/bits"

// A tree is a treap of free ranges, ordered by offset or else by length and
// then offset. Each branch knows the best that lies under it, so that a search
// skips the subtrees that cannot serve.
type tree struct {
	branches []branch // 0 stands for none, and its best stays zero
	root     uint32
	spare    uint32 // a list through branch.parent of branches to reuse
	byLength bool
	rng      sequence
}

type branch struct {
	offset, length uint64
	best           summary
	child          [2]uint32
	parent         uint32
	node           uint32 // in the FreeList's block
	rank           uint32 // random, and no higher than the parent's
	zeros          uint8  // as summary.zeros, of this range alone
}

// A summary holds the maxima of a subtree.
type summary struct {
	length uint64
	zeros  uint8 // the trailing zero bits of any offset within a range
}

// sequence is a linear congruential generator. It is fixed here, so that no
// release of Go can change a plan.
type sequence uint64

func (s *sequence) next() uint32 {
	*s = *s*6364136223846793005 + 1442695040888963407
	return uint32(*s >> 32)
}

func (s *sequence) below(n int) int { return int(uint64(s.next()) * uint64(n) >> 32) }

func newTree(byLength bool) tree { return tree{branches: make([]branch, 1, 8), byLength: byLength} }

func (t *tree) precedes(a, b *branch) bool {
	if t.byLength && a.length != b.length {
		return a.length < b.length
	}
	return a.offset < b.offset
}

func summarize(branches []branch, b *branch) summary {
	left, right := &branches[b.child[0]].best, &branches[b.child[1]].best
	return summary{max(b.length, left.length, right.length), max(b.zeros, left.zeros, right.zeros)}
}

// first returns the first branch that ends after from and holds the request,
// or 0. A tree by length needs a from of 0.
func (t *tree) first(from, size, align uint64) uint32 {
	branches, zeros := t.branches, uint8(bits.TrailingZeros64(align))
	serves := func(i uint32) bool { return branches[i].best.length >= size && branches[i].best.zeros >= zeros }
	if !serves(t.root) {
		return 0
	}
	for i, descend := t.root, true; i != 0; {
		b := &branches[i]
		if b.offset+b.length > from {
			if descend && serves(b.child[0]) {
				i = b.child[0]
				continue
			}
			if b.length >= size && holds(b.length, padding(b.offset, align), size) {
				return i
			}
		}
		if descend = serves(b.child[1]); descend {
			i = b.child[1]
			continue
		}
		for b.parent != 0 && branches[b.parent].child[1] == i {
			i, b = b.parent, &branches[b.parent]
		}
		i = b.parent
	}
	return 0
}

// put files a range and returns its branch. Unless i is 0, the range replaces
// that of branch i, and no other lies between the two.
func (t *tree) put(i, node uint32, offset, length uint64) uint32 {
	if i != 0 && t.byLength {
		t.remove(i)
		i = 0
	}
	fresh := i == 0
	if fresh {
		if i = t.spare; i == 0 {
			i = uint32(len(t.branches))
			t.branches = append(t.branches, branch{})
		}
		t.spare = t.branches[i].parent
	}
	b := &t.branches[i]
	b.node, b.offset, b.length = node, offset, length
	b.zeros = uint8(bits.Len64((offset-1)^(offset+length-1)) - 1)
	if offset == 0 {
		b.zeros = 64
	}
	if fresh {
		t.insert(i)
	} else {
		t.refresh(i)
	}
	return i
}

func (t *tree) insert(i uint32) {
	branches := t.branches
	b := &branches[i]
	b.child, b.parent, b.rank, b.best = [2]uint32{}, 0, t.rng.next(), summary{b.length, b.zeros}
	link := &t.root
	for *link != 0 {
		p := &branches[*link]
		p.best = summary{max(p.best.length, b.length), max(p.best.zeros, b.zeros)}
		side := 0
		if t.precedes(p, b) {
			side = 1
		}
		b.parent, link = *link, &p.child[side]
	}
	*link = i
	for b.parent != 0 && branches[b.parent].rank < b.rank {
		t.raise(i)
	}
}

func (t *tree) remove(i uint32) {
	branches := t.branches
	b := &branches[i]
	for b.child[0] != 0 && b.child[1] != 0 {
		higher := b.child[0]
		if branches[b.child[1]].rank > branches[higher].rank {
			higher = b.child[1]
		}
		t.raise(higher)
	}
	t.replace(i, b.child[0]|b.child[1])
	t.refresh(b.parent)
	b.parent, t.spare = t.spare, i
}

// raise rotates branch i above its parent.
func (t *tree) raise(i uint32) {
	branches := t.branches
	b := &branches[i]
	parent, p := b.parent, &branches[b.parent]
	side := 0
	if p.child[1] == i {
		side = 1
	}
	t.replace(parent, i)
	inner := b.child[1-side]
	p.child[side], branches[inner].parent = inner, parent
	b.child[1-side], p.parent = parent, i
	b.best = p.best
	p.best = summarize(branches, p)
}

// replace hangs branch i, which may be 0, where old hangs.
func (t *tree) replace(old, i uint32) {
	parent := t.branches[old].parent
	t.branches[i].parent = parent
	switch p := &t.branches[parent]; {
	case parent == 0:
		t.root = i
	case p.child[0] == old:
		p.child[0] = i
	default:
		p.child[1] = i
	}
}

// refresh brings the summaries up to date, from branch i toward the root.
func (t *tree) refresh(i uint32) {
	for branches := t.branches; i != 0; {
		b := &branches[i]
		best := summarize(branches, b)
		if best == b.best {
			return
		}
		b.best, i = best, b.parent
	}
}
