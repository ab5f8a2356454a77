package suballoc

// AllocFit is Alloc by the rule FirstFit or BestFit, for this range alone; any other is Alloc's own.
// It visits the free ranges that are long enough, so where every range follows the rule, a [FreeList] is faster.
func (t *TLSF) AllocFit(size, align uint64, fit Fit) (Range, bool) {
	if fit != FirstFit && fit != BestFit || size == 0 || size > t.size {
		return t.Alloc(size, align)
	}
	var best uint32
	better := func(n, than *node) bool {
		if fit == BestFit && n.length != than.length {
			return n.length < than.length
		}
		return n.offset < than.offset
	}
	// A later bin has only longer ranges.
	for bin := t.bins.from(binOf(size), t.start); bin != noBin && (best == 0 || fit == FirstFit); bin = t.bins.from(bin+1, t.start) {
		for i := t.nodes[bin].after; i != bin; i = t.nodes[i].after {
			if n := &t.nodes[i]; n.holds(size, max(align, 1)) && (best == 0 || better(n, &t.nodes[best])) {
				best = i
			}
		}
	}
	if best == 0 {
		return Range{}, false
	}
	return t.allocIn(best, size, align)
}
