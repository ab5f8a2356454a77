package suballoc

// holds reports whether length bytes have room for pad and then size, whose
// sum may overflow.
func holds(length, pad, size uint64) bool { return length >= size && length-size >= pad }

// search returns a free node that holds the request, or 0 if there is none.
func (t *TLSF) search(size, align uint64) uint32 {
	if t.misses.covers(size, align) {
		return 0
	}
	if worst := size + (align - 1); worst >= size {
		if bin := t.bins.from(binAbove(worst), t.start); bin != noBin {
			return t.nodes[bin].after
		}
	}
	// What is left fits only by luck of length and offset. The longest ranges
	// have the best odds, so starting there ends the search soonest.
	visited := false
	for bin, least := t.bins.last(), binOf(size); bin >= least; bin-- {
		for i := t.nodes[bin].after; i != bin; i = t.nodes[i].after {
			if t.nodes[i].holds(size, align) {
				return i
			}
			visited = true
		}
	}
	if visited {
		t.misses.add(size, align)
	}
	return 0
}

// missList holds requests that no free range can hold, so that a full block
// is not searched for them again. Alloc only shrinks free ranges, so only Free
// can void an entry.
type missList struct {
	count   int
	entries [8]miss // one for each alignment
}

type miss struct{ size, align uint64 }

// covers reports whether a request no harder than this one has failed.
func (l *missList) covers(size, align uint64) bool {
	for _, m := range l.entries[:l.count] {
		if size >= m.size && padding(align, m.align) == 0 {
			return true
		}
	}
	return false
}

// add records a failure that l does not cover. A full list loses its last entry.
func (l *missList) add(size, align uint64) {
	i := 0
	for i < l.count && i < len(l.entries)-1 && l.entries[i].align != align {
		i++
	}
	l.entries[i] = miss{size, align}
	l.count = max(l.count, i+1)
}

// forget drops the requests that a new free range holds.
func (l *missList) forget(offset, length uint64) {
	for i := l.count - 1; i >= 0; i-- {
		if m := l.entries[i]; holds(length, padding(offset, m.align), m.size) {
			l.count--
			l.entries[i] = l.entries[l.count]
		}
	}
}
