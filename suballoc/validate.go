package suballoc

import "fmt"

func corrupt(format string, args ...any) error {
	return fmt.Errorf("suballoc: corrupt records: "+format, args...)
}

// Validate recounts every range, bin and total from scratch, and reports the
// first inconsistency. It takes time in proportion to the number of ranges.
func (t *TLSF) Validate() error {
	unfiled, err := t.validateRanges()
	if err != nil {
		return err
	}
	if err := t.validateBins(unfiled); err != nil {
		return err
	}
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

func (t *TLSF) isRange(i uint32) bool { return i > t.start+1 && uint(i) < uint(len(t.nodes)) }

// validateRanges walks the block by offset, and marks the nodes that are free.
func (t *TLSF) validateRanges() (free []bool, err error) {
	free = make([]bool, len(t.nodes))
	var used uint64
	var allocations, freeRanges int
	end := t.start + 1
	for i := t.start; i != end; i = t.nodes[i].next {
		n := &t.nodes[i]
		if (n.next != end && !t.isRange(n.next)) || t.nodes[n.next].prev != i {
			return nil, corrupt("the chain of ranges breaks after offset %d", n.offset)
		}
		next := &t.nodes[n.next]
		length := next.offset - n.offset
		switch {
		case i == t.start:
			if next.offset != 0 || t.nodes[end].offset != t.size {
				return nil, corrupt("the ranges span [%d,%d) of a block of %d bytes", next.offset, t.nodes[end].offset, t.size)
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
			for _, m := range t.misses.entries[:t.misses.count] {
				if holds(length, padding(n.offset, m.align), m.size) {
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
