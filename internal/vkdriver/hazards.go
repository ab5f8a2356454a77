//go:build cgo

package vkdriver

import (
	"cmp"
	"slices"
)

// box is a half-open range on each axis. The first axis counts targets, so that
// boxes in different buffers or texture levels never meet.
type box struct{ lo, hi [4]uint64 }

func (b *box) meets(o *box) bool {
	for i := range b.lo {
		if b.lo[i] >= o.hi[i] || o.lo[i] >= b.hi[i] {
			return false
		}
	}
	return true
}

// hazards tells which phase an access must wait for. All of a submit's accesses
// are known beforehand, so they form a balanced tree of bounding boxes. A search
// enters a subtree only if it meets the access and could delay it further.
type hazards struct {
	boxes  []box   // by access
	leaves []int32 // by access, its node
	order  []int32 // accesses, arranged by build
	nodes  []hazardNode
}

type hazardNode struct {
	box
	parent, right int32 // the left child is the next node; a leaf has no right
	// ready is the first phase in which a read (0) or a write (1) is safe from the accesses marked below.
	ready [2]int32
}

func (h *hazards) reset() {
	h.boxes, h.leaves, h.order, h.nodes = h.boxes[:0], h.leaves[:0], h.order[:0], h.nodes[:0]
}

// add announces an access, and returns its number.
func (h *hazards) add(b box) int32 {
	access := int32(len(h.boxes))
	h.boxes, h.leaves, h.order = append(h.boxes, b), append(h.leaves, 0), append(h.order, access)
	return access
}

// index comes after the last add.
func (h *hazards) index() {
	if len(h.order) > 0 {
		h.build(h.order, -1)
	}
}

func (h *hazards) build(accesses []int32, parent int32) int32 {
	at := int32(len(h.nodes))
	bounds := h.boxes[accesses[0]]
	lastStart := bounds.lo
	for _, a := range accesses[1:] {
		b := &h.boxes[a]
		for i := range b.lo {
			bounds.lo[i], bounds.hi[i], lastStart[i] = min(bounds.lo[i], b.lo[i]), max(bounds.hi[i], b.hi[i]), max(lastStart[i], b.lo[i])
		}
	}
	h.nodes = append(h.nodes, hazardNode{box: bounds, parent: parent})
	if len(accesses) == 1 {
		h.leaves[accesses[0]] = at
		return at
	}
	// Targets are parted first, and then the axis along which the boxes are most spread.
	axis := 0
	if lastStart[0] == bounds.lo[0] {
		for i := range lastStart {
			if lastStart[i]-bounds.lo[i] > lastStart[axis]-bounds.lo[axis] {
				axis = i
			}
		}
	}
	slices.SortFunc(accesses, func(a, b int32) int {
		p, q := &h.boxes[a].lo, &h.boxes[b].lo
		if p[axis] != q[axis] {
			return cmp.Compare(p[axis], q[axis])
		}
		return cmp.Or(slices.Compare(p[:], q[:]), cmp.Compare(a, b))
	})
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
	return h.search(0, &h.boxes[access], kind, 0)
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
	for at := h.leaves[access]; at >= 0; at = h.nodes[at].parent {
		ready := &h.nodes[at].ready
		ready[1] = max(ready[1], phase+1)
		if write {
			ready[0] = max(ready[0], phase+1)
		}
	}
}
