package policy

// levels bounds the count of a resource's recent uses.
const levels = 32

// A set is slots of one timeline, ordered by last use and by number of uses.
type set struct {
	touched bitset
	byUses  [levels]bitset // [0] is those never touched, which are not in touched
}

// add puts e in s. A set that is never searched by uses can save the upkeep of
// that order: it passes counted false, here and to remove.
func (s *set) add(e *entry, counted bool) {
	if counted {
		s.byUses[e.uses].add(e.slot)
	}
	if e.uses > 0 {
		s.touched.add(e.slot)
	}
}

func (s *set) remove(e *entry, counted bool) {
	if counted {
		s.byUses[e.uses].remove(e.slot)
	}
	if e.uses > 0 {
		s.touched.remove(e.slot)
	}
}

// firstWith returns the earliest slot in sets that has so many uses, or none.
func firstWith(sets []set, uses int) uint32 {
	at := none
	for i := range sets {
		at = min(at, sets[i].byUses[uses].first())
	}
	return at
}

// oldest returns the earliest touched slot in sets, or none.
func oldest(sets []set) uint32 {
	at := none
	for i := range sets {
		at = min(at, sets[i].touched.first())
	}
	return at
}

// newest returns the latest touched slot under limit. There must be one.
func newest(sets []set, limit uint32) uint32 {
	var at uint32
	for i := range sets {
		if s := sets[i].touched.below(limit); s != none {
			at = max(at, s)
		}
	}
	return at
}

// rarest returns the earliest of the least used touched slots under limit, or none.
func rarest(sets []set, limit uint32) uint32 {
	for uses := 1; uses < levels; uses++ {
		if at := firstWith(sets, uses); at < limit {
			return at
		}
	}
	return none
}
