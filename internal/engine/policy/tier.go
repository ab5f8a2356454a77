package policy

// A tier is the resources of one priority.
type tier struct {
	priority int
	members  int
	line     timeline
	groups   []set // the candidates

	// The candidates' number and bytes. The policy is told no budget, so the
	// shadows get the room that the candidates really have.
	count, room uint64

	shadows     [experts]set
	shadowBytes [experts]uint64

	frame uint64 // of the latest Touch
	// clock counts arrivals: Touches of what the previous frame did not use.
	// Unlike frames, it stops when the camera does, so a pause ages nothing.
	clock uint64
	judge
}

// reset readies a tier without members for reuse. Its sets are empty already.
func (t *tier) reset(priority int) {
	*t = tier{priority: priority, line: timeline{slots: t.line.slots[:0]}, groups: t.groups, shadows: t.shadows}
}

// holders returns the shadows in which e takes up room.
func (e *entry) holders() uint8 {
	if e.size == 0 || e.state == withdrawn {
		return 0
	}
	return e.shadowed
}

// enter puts e in the sets and totals that its fields call for, and leave takes
// it out. Every change to an entry stands between the two.
func (t *tier) enter(e *entry) {
	if e.state == candidate {
		t.groups[e.group].add(e, true)
		t.count++
		t.room += e.size
	}
	held := e.holders()
	for x := range experts {
		if held&x.bit() != 0 {
			t.shadows[x].add(e, x == leastUsed)
			t.shadowBytes[x] += e.size
		}
	}
}

func (t *tier) leave(e *entry) {
	if e.state == candidate {
		t.groups[e.group].remove(e, true)
		t.count--
		t.room -= e.size
	}
	held := e.holders()
	for x := range experts {
		if held&x.bit() != 0 {
			t.shadows[x].remove(e, x == leastUsed)
			t.shadowBytes[x] -= e.size
		}
	}
}

func (t *tier) touch(entries []entry, id uint32, frame uint64) {
	if frame > t.frame {
		t.trim(entries)
		t.frame = frame
	}
	e := &entries[id]
	if e.last == t.frame {
		return
	}
	if e.uses == 0 || e.last+1 < t.frame {
		t.clock++
	}
	if missed := allExperts &^ e.shadowed; missed != 0 && e.uses > 0 && e.state != withdrawn {
		t.score(missed, e.size, t.clock-e.seen, t.room)
	}
	t.leave(e)
	e.uses = min(t.faded(e)+1, levels-1)
	e.last, e.seen, e.shadowed = t.frame, t.clock, allExperts
	t.line.vacate(e.slot)
	e.slot = t.line.push(id, t.frame)
	t.enter(e)
	t.compact(entries)
}

// trim has each expert evict from its shadow as the caller must after a frame,
// sparing what that frame used.
func (t *tier) trim(entries []entry) {
	limit := t.line.limit(t.frame)
	for x := range experts {
		for t.shadowBytes[x] > t.room {
			at := t.choose(x, entries, t.shadows[x:x+1], limit)
			if at == none {
				break
			}
			e := &entries[t.line.slots[at].id]
			t.shadows[x].remove(e, x == leastUsed)
			t.shadowBytes[x] -= e.size
			e.shadowed &^= x.bit()
		}
	}
}

// compact follows every push.
func (t *tier) compact(entries []entry) {
	for i := 0; i < sweepSteps && t.line.crowded(t.members); i++ {
		if id, to := t.line.sweep(); id != none && entries[id].slot != to {
			e := &entries[id]
			t.leave(e)
			e.slot = to
			t.enter(e)
		}
	}
}

func (t *tier) victim(entries []entry, before uint64, group int) (id uint32, ok bool) {
	if t.count == 0 || group >= len(t.groups) {
		return 0, false
	}
	sets := t.groups
	if group >= 0 {
		sets = sets[group : group+1]
	}
	at := firstWith(sets, 0)
	if at == none {
		at = t.choose(t.leader, entries, sets, t.line.limit(before))
	}
	if at == none {
		return 0, false
	}
	return t.line.slots[at].id, true
}
