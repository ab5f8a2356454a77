package suballoc

import "fmt"

func corrupt(format string, args ...any) error {
	return fmt.Errorf("suballoc: corrupt records: "+format, args...)
}

// Validate recounts every range, bin and total from scratch, and reports the
// first inconsistency. It takes time in proportion to the number of ranges.
func (t *TLSF) Validate() error {
	if t.nodes == nil {
		return nil
	}
	unfiled, err := t.validateRanges()
	if err != nil {
		return err
	}
	if err := t.validateBins(unfiled); err != nil {
		return err
	}
	return t.validateSpares()
}

// validateBins checks that the bins hold each marked node once, and no other.
func (t *TLSF) validateBins(unfiled []bool) error {
	if bin := t.bins.last(); bin >= t.start {
		return corrupt("bin %d is in use, but is for ranges larger than the block", bin)
	}
	filed := 0
	for bin := range t.start {
		if t.bins.has(bin) != (t.nodes[bin].after != bin) {
			return corrupt("bin %d disagrees with its bit", bin)
		}
		last := bin
		for i := t.nodes[bin].after; i != bin; last, i = i, t.nodes[i].after {
			if !t.isRange(i) || !unfiled[i] || t.nodes[i].before != last || binOf(t.nodes[i].length) != bin {
				return corrupt("node %d does not belong in bin %d", i, bin)
			}
			unfiled[i] = false
			filed++
		}
		if t.nodes[bin].before != last {
			return corrupt("bin %d does not end at its last node", bin)
		}
	}
	if filed != t.freeRanges {
		return corrupt("%d of %d free ranges are in a bin", filed, t.freeRanges)
	}
	return nil
}

func (t *TLSF) validateSpares() error {
	lost := len(t.nodes) - int(t.start+2) - t.allocations - t.freeRanges
	for i := t.spare; i != 0; i = t.nodes[i].after {
		if !t.isRange(i) || t.nodes[i].live() || lost == 0 {
			return corrupt("node %d does not belong on the spare list", i)
		}
		lost--
	}
	if lost != 0 {
		return corrupt("%d nodes are neither ranges nor spare", lost)
	}
	return nil
}

// validateRanges walks the block by offset, and marks the nodes that are free.
func (t *TLSF) validateRanges() (free []bool, err error) {
	free = make([]bool, len(t.nodes))
	var used uint64
	var allocations, freeRanges int
	end := t.start + 1
	if first, last := &t.nodes[t.start], &t.nodes[end]; first.offset != 0 || first.length != 0 || last.offset != t.size {
		return nil, corrupt("the ranges span [%d,%d) of a block of %d bytes", first.offset+first.length, last.offset, t.size)
	}
	for i := t.start; i != end; i = t.nodes[i].next &^ freeBit {
		n := &t.nodes[i]
		j := n.next &^ freeBit
		if (j != end && !t.isRange(j)) || t.nodes[j].prev != t.link(i) || n.next != t.link(j) {
			return nil, corrupt("the chain of ranges breaks after offset %d", n.offset)
		}
		next := &t.nodes[j]
		var tail, lead uint64
		if n.live() {
			tail = n.tail()
		}
		if next.live() {
			lead = next.lead()
		}
		switch {
		case tail != lead:
			return nil, corrupt("the padding before offset %d is both %d and %d bytes", next.offset, tail, lead)
		case next.offset < n.offset || next.offset-n.offset != n.length+tail || (n.length == 0 && i != t.start):
			return nil, corrupt("the range of %d bytes at offset %d ends at %d", n.length, n.offset, next.offset)
		case i == t.start:
		case n.live():
			used += n.length + tail
			allocations++
		case !next.live():
			return nil, corrupt("the free ranges at offsets %d and %d are not merged", n.offset, next.offset)
		default:
			for _, m := range t.misses.entries[:t.misses.count] {
				if n.holds(m.size, m.align) {
					return nil, corrupt("%d bytes aligned to %d are refused, but fit the range at offset %d", m.size, m.align, n.offset)
				}
			}
			free[i] = true
			freeRanges++
		}
	}
	if used != t.used || allocations != t.allocations || freeRanges != t.freeRanges {
		return nil, corrupt("found %d bytes in %d live ranges and %d free ones, but counted %d in %d and %d",
			used, allocations, freeRanges, t.used, t.allocations, t.freeRanges)
	}
	return free, nil
}

// link is what the neighbours of node i must call it.
func (t *TLSF) link(i uint32) uint32 {
	if t.nodes[i].live() {
		return i
	}
	return i | freeBit
}

// Validate recounts every range, branch and total from scratch, and reports the
// first inconsistency. It takes time in proportion to the number of ranges.
func (f *FreeList) Validate() error {
	if f.invalid != nil || f.block == nil {
		return f.invalid
	}
	if err := f.block.Validate(); err != nil {
		return err
	}
	unfiled, _ := f.block.validateRanges()
	branches := f.tree.branches
	filed := 0
	var last *branch
	var walk func(i, parent uint32) bool
	walk = func(i, parent uint32) bool {
		if i == 0 {
			return true
		}
		if uint(i) >= uint(len(branches)) {
			return false
		}
		b := &branches[i]
		if b.parent != parent || !f.block.isRange(b.node) || !unfiled[b.node] || (parent != 0 && b.rank > branches[parent].rank) {
			return false
		}
		unfiled[b.node] = false
		filed++
		if !walk(b.child[0], i) || (last != nil && !f.tree.precedes(last, b)) {
			return false
		}
		last = b
		n := &f.block.nodes[b.node]
		return walk(b.child[1], i) && f.branchOf[b.node] == i && n.offset == b.offset && n.length == b.length &&
			b.best == summarize(branches, b)
	}
	if !walk(f.tree.root, 0) || filed != f.block.freeRanges {
		return corrupt("the tree of free ranges is wrong after %d of %d", filed, f.block.freeRanges)
	}
	return nil
}
