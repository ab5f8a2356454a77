//go:build cgo

package vulkan

import (
	"cmp"
	"slices"
)

// box is a half-open range on each axis. A buffer uses only the first.
type box struct{ lo, hi [3]uint64 }

func (b *box) meets(o *box) bool {
	for i := range b.lo {
		if b.lo[i] >= o.hi[i] || o.lo[i] >= b.hi[i] {
			return false
		}
	}
	return true
}

// hazards tells which phase an access must wait for. All of a submit's accesses
// are known beforehand, so those of each target form a balanced tree of bounding
// boxes. A search enters a subtree only if it meets the access and could delay it further.
type hazards struct {
	accesses []hazardAccess
	order    []int32 // of accesses, as index arranges them
	nodes    []hazardNode
}

type hazardAccess struct {
	box
	target, root, leaf int32
}

type hazardNode struct {
	box
	parent, right int32 // the left child is the next node; a leaf has no right
	// ready is the first phase in which a read (0) or a write (1) is safe from the accesses marked below.
	ready [2]int32
}

func (h *hazards) reset() { h.accesses, h.order, h.nodes = h.accesses[:0], h.order[:0], h.nodes[:0] }

// add announces an access, and returns its number.
func (h *hazards) add(target int32, b box) int32 {
	access := int32(len(h.accesses))
	h.accesses, h.order = append(h.accesses, hazardAccess{box: b, target: target}), append(h.order, access)
	return access
}

// index comes after the last add.
func (h *hazards) index() {
	slices.SortFunc(h.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(h.accesses[a].target, h.accesses[b].target), cmp.Compare(a, b))
	})
	for rest := h.order; len(rest) > 0; {
		n := 0
		for target := h.accesses[rest[0]].target; n < len(rest) && h.accesses[rest[n]].target == target; n++ {
			h.accesses[rest[n]].root = int32(len(h.nodes))
		}
		h.build(rest[:n], -1)
		rest = rest[n:]
	}
}

func (h *hazards) build(accesses []int32, parent int32) int32 {
	at := int32(len(h.nodes))
	bounds := h.accesses[accesses[0]].box
	lastStart := bounds.lo
	for _, a := range accesses[1:] {
		b := &h.accesses[a]
		for i := range b.lo {
			bounds.lo[i], bounds.hi[i], lastStart[i] = min(bounds.lo[i], b.lo[i]), max(bounds.hi[i], b.hi[i]), max(lastStart[i], b.lo[i])
		}
	}
	h.nodes = append(h.nodes, hazardNode{box: bounds, parent: parent})
	if len(accesses) == 1 {
		h.accesses[accesses[0]].leaf = at
		return at
	}
	// The split is along the axis on which the boxes are most spread.
	axis := 0
	for i := range lastStart {
		if lastStart[i]-bounds.lo[i] > lastStart[axis]-bounds.lo[axis] {
			axis = i
		}
	}
	slices.SortFunc(accesses, func(a, b int32) int { return cmp.Compare(h.accesses[a].lo[axis], h.accesses[b].lo[axis]) })
	half := len(accesses) / 2
	h.build(accesses[:half], at)
	right := h.build(accesses[half:], at)
	h.nodes[at].right = right
	return at
}

// earliest returns the first phase that follows every marked access in conflict with this one.
func (h *hazards) earliest(access int32, write bool) int32 {
	kind := 0
	if write {
		kind = 1
	}
	a := &h.accesses[access]
	return h.search(a.root, &a.box, kind, 0)
}

func (h *hazards) search(at int32, b *box, kind int, phase int32) int32 {
	n := &h.nodes[at]
	if n.ready[kind] <= phase || !n.meets(b) {
		return phase
	}
	if n.right == 0 {
		return n.ready[kind]
	}
	// The later side goes first, as its answer often rules the other out.
	first, second := at+1, n.right
	if h.nodes[second].ready[kind] > h.nodes[first].ready[kind] {
		first, second = second, first
	}
	return h.search(second, b, kind, h.search(first, b, kind, phase))
}

// mark records the phase in which an access happens.
func (h *hazards) mark(access int32, write bool, phase int32) {
	for at := h.accesses[access].leaf; at >= 0; at = h.nodes[at].parent {
		ready := &h.nodes[at].ready
		ready[1] = max(ready[1], phase+1)
		if write {
			ready[0] = max(ready[0], phase+1)
		}
	}
}
