package suballoc

// Linear puts each range straight after the one before. The order of frees
// decides what it is:
//
//   - Free all, in any order, and it starts again from offset 0.
//   - Free the newest first, and it is a stack.
//   - Free the oldest first, and it is a ring: a request that does not fit at
//     the end goes to offset 0, if there is room before the oldest.
//   - AllocUpper adds a second stack, which grows down from the block's end.
//     The two stacks, or a ring and the upper stack, share the space between.
//
// A range in the middle may be freed too. Its bytes count as used, as padding
// does, until all that are older or all that are newer have been freed; in the
// upper stack, all that are newer.
//
// Alloc, Free and Stats take constant time, amortised.
type Linear struct {
	size         uint64
	lower, upper queue  // the newest of each, and the oldest of lower, are live
	lapEnd       uint64 // where the ring turned back, while it is wrapped
	allocations  int
	gens         generations
}

// NewLinear returns an allocator over a block of size bytes.
func NewLinear(size uint64) *Linear { return &Linear{size: size} }

// Alloc takes size bytes after the newest range, or else at offset 0, at a
// multiple of align, which need not be a power of two; 0 means 1. It reports
// false if size is 0 or there is room at neither.
func (l *Linear) Alloc(size, align uint64) (Range, bool) {
	if size == 0 || l.lower.len() == maxRecords {
		return Range{}, false
	}
	tail, head, wrapped := l.ends()
	limit := tail
	if !wrapped {
		limit = l.ceiling()
	}
	pad := padding(head, max(align, 1))
	offset := head + pad
	if !holds(limit-head, pad, size) {
		if wrapped || size > tail {
			return Range{}, false
		}
		offset, l.lapEnd = 0, head
	}
	l.allocations++
	return l.lower.push(offset, size, l.gens.next()), true
}

// AllocUpper is Alloc for the upper stack: it takes the highest aligned offset
// below that stack's newest range.
func (l *Linear) AllocUpper(size, align uint64) (Range, bool) {
	_, floor, wrapped := l.ends()
	if wrapped {
		floor = l.lapEnd
	}
	ceiling := l.ceiling()
	if size == 0 || size > ceiling-floor || l.upper.len() == maxRecords {
		return Range{}, false
	}
	offset := ceiling - size
	if offset -= offset % max(align, 1); offset < floor {
		return Range{}, false
	}
	l.allocations++
	return l.upper.push(offset, size, l.gens.next()), true
}

// Free gives back a range from Alloc or AllocUpper. If r is not live in l, it
// changes nothing and returns an error that wraps [ErrBadFree].
func (l *Linear) Free(r Range) error {
	switch {
	case l.lower.free(r):
		l.lower.dropOldest()
	case !l.upper.free(r):
		return badFree(r)
	}
	l.allocations--
	return nil
}

// Stats counts as free only what an end has reached. LargestFree is for Alloc.
func (l *Linear) Stats() Stats {
	tail, head, wrapped := l.ends()
	gaps := [2]uint64{tail, l.ceiling() - head}
	largest := max(gaps[0], gaps[1])
	if wrapped {
		gaps, largest = [2]uint64{tail - head, l.ceiling() - l.lapEnd}, tail-head
	}
	free := gaps[0] + gaps[1]
	return Stats{
		Size:        l.size,
		Used:        l.size - free,
		Free:        free,
		LargestFree: largest,
		Allocations: l.allocations,
		FreeRanges:  int(min(gaps[0], 1) + min(gaps[1], 1)),
	}
}

// Validate recounts every range and reports the first inconsistency.
func (l *Linear) Validate() error {
	live := 0
	var end uint64 // of the range before, by offset
	visit := func(r *record) error {
		if r.offset < end || r.size == 0 || !holds(l.size, r.offset, r.size) {
			return corrupt("the range of %d bytes at offset %d is not within [%d,%d)", r.size, r.offset, end, l.size)
		}
		if end = r.offset + r.size; r.live {
			live++
		}
		return nil
	}
	lower, upper := &l.lower, &l.upper
	if (lower.len() > 0 && (!lower.oldest().live || !lower.newest().live)) || (upper.len() > 0 && !upper.newest().live) {
		return corrupt("a freed range is left at an end")
	}
	var lowest uint32 // counted from the oldest
	for n := range lower.len() {
		if lower.at(lower.first+n).offset < lower.at(lower.first+lowest).offset {
			lowest = n
		}
	}
	for n := range lower.len() {
		if err := visit(lower.at(lower.first + (lowest+n)%lower.len())); err != nil {
			return err
		}
	}
	if lowest != 0 && end != l.lapEnd {
		return corrupt("the ring turns back at offset %d, not %d", end, l.lapEnd)
	}
	for n := range upper.len() {
		if err := visit(upper.at(upper.end - 1 - n)); err != nil {
			return err
		}
	}
	if live != l.allocations {
		return corrupt("found %d live ranges, but counted %d", live, l.allocations)
	}
	return nil
}

// ends returns where the oldest lower range starts and where the newest ends,
// and whether the newest lies before the oldest.
func (l *Linear) ends() (tail, head uint64, wrapped bool) {
	if l.lower.len() == 0 {
		return 0, 0, false
	}
	newest := l.lower.newest()
	tail = l.lower.oldest().offset
	return tail, newest.offset + newest.size, newest.offset < tail
}

// ceiling is where the upper stack starts.
func (l *Linear) ceiling() uint64 {
	if l.upper.len() == 0 {
		return l.size
	}
	return l.upper.newest().offset
}
