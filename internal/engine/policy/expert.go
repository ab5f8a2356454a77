package policy

// An expert is a rule for choosing a victim.
type expert uint8

const (
	leastRecent expert = iota
	mostRecent
	leastUsed
	experts

	allExperts uint8 = 1<<experts - 1
)

func (x expert) bit() uint8 { return 1 << x }

// Spans of a tier's clock, per candidate.
const (
	// fadeSpan is long enough for a resource at the margin of a skewed scene to
	// be used several times.
	fadeSpan = 48
	// staleSpan is how long past uses protect a resource that is used no more.
	staleSpan = 24
)

// choose returns the slot under limit that x would evict from sets, or none.
func (t *tier) choose(x expert, entries []entry, sets []set, limit uint32) uint32 {
	at := oldest(sets)
	if at >= limit {
		return none
	}
	// Left to themselves, the other two would keep a past scene for ever.
	idle := t.clock - entries[t.line.slots[at].id].seen
	switch {
	case x == mostRecent && (t.lap == 0 || idle <= t.lap+t.lap/2):
		return newest(sets, limit)
	case x == leastUsed && idle <= staleSpan*t.count:
		return rarest(sets, limit)
	}
	return at
}

// faded returns e's uses, halved for each fadeSpan that has ended since its last.
func (t *tier) faded(e *entry) uint8 {
	if e.seen == t.clock {
		return e.uses
	}
	span := fadeSpan * max(t.count, 1)
	return e.uses >> (t.clock/span - e.seen/span)
}
