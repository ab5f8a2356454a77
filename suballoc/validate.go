package suballoc

import "fmt"

func corrupt(format string, args ...any) error {
	return fmt.Errorf("suballoc: corrupt records: "+format, args...)
}

// Validate recounts every range, bin and total from scratch, and reports the
// first inconsistency. It takes time in proportion to the number of ranges.
func (t *TLSF) Validate() error {
	unfiled, err := t.validate(&t.misses)
	if err != nil {
		return err
	}
	return t.validateBins(unfiled)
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
			if !t.isRange(i) || !unfiled[i] || t.nodes[i].before != last || binOf(t.length(i)) != bin {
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

// Validate recounts every range, branch and total from scratch, and reports the
// first inconsistency. It takes time in proportion to the number of ranges.
func (f *FreeList) Validate() error {
	if f.invalid != nil {
		return f.invalid
	}
	unfiled, err := f.validate(&f.misses)
	if err != nil {
		return err
	}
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
		if b.parent != parent || !f.isRange(b.node) || !unfiled[b.node] || (parent != 0 && b.rank > branches[parent].rank) {
			return false
		}
		unfiled[b.node] = false
		filed++
		if !walk(b.child[0], i) || (last != nil && !f.tree.precedes(last, b)) {
			return false
		}
		last = b
		n := &f.nodes[b.node]
		return walk(b.child[1], i) && n.after == i && n.offset == b.offset && f.length(b.node) == b.length &&
			b.best == summarize(branches, b)
	}
	if !walk(f.tree.root, 0) || filed != f.freeRanges {
		return corrupt("the tree of free ranges is wrong after %d of %d", filed, f.freeRanges)
	}
	return nil
}

// validate checks the chain, and marks the nodes that are free.
func (c *chain) validate(misses *missList) (free []bool, err error) {
	if free, err = c.validateRanges(misses); err != nil {
		return nil, err
	}
	return free, c.validateSpares()
}

func (c *chain) validateSpares() error {
	lost := len(c.nodes) - int(c.start+2) - c.allocations - c.freeRanges
	for i := c.spare; i != 0; i = c.nodes[i].after {
		if !c.isRange(i) || c.nodes[i].live() || lost == 0 {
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
func (c *chain) validateRanges(misses *missList) (free []bool, err error) {
	free = make([]bool, len(c.nodes))
	var used uint64
	var allocations, freeRanges int
	end := c.start + 1
	for i := c.start; i != end; i = c.nodes[i].next {
		n := &c.nodes[i]
		if (n.next != end && !c.isRange(n.next)) || c.nodes[n.next].prev != i {
			return nil, corrupt("the chain of ranges breaks after offset %d", n.offset)
		}
		next := &c.nodes[n.next]
		length := next.offset - n.offset
		switch {
		case i == c.start:
			if next.offset != 0 || c.nodes[end].offset != c.size {
				return nil, corrupt("the ranges span [%d,%d) of a block of %d bytes", next.offset, c.nodes[end].offset, c.size)
			}
		case next.offset <= n.offset:
			return nil, corrupt("the range at offset %d ends at %d", n.offset, next.offset)
		case n.live():
			if tail := n.tail(); tail >= min(length, minGap) || (tail != 0 && !next.live()) {
				return nil, corrupt("the range at offset %d must not hold %d bytes of padding", n.offset, tail)
			}
			used += length
			allocations++
		case !next.live():
			return nil, corrupt("the free ranges at offsets %d and %d are not merged", n.offset, next.offset)
		default:
			for _, m := range misses.entries[:misses.count] {
				if holds(length, padding(n.offset, m.align), m.size) {
					return nil, corrupt("%d bytes aligned to %d are refused, but fit the range at offset %d", m.size, m.align, n.offset)
				}
			}
			free[i] = true
			freeRanges++
		}
	}
	if used != c.used || allocations != c.allocations || freeRanges != c.freeRanges {
		return nil, corrupt("found %d bytes in %d live ranges and %d free ones, but counted %d in %d and %d",
			used, allocations, freeRanges, c.used, c.allocations, c.freeRanges)
	}
	return free, nil
}
