package policy

import "sort"

// A timeline orders resources by last use: a use vacates one slot and pushes
// another. A sweep closes up the vacant slots a few at a time, so that no frame
// pays for them all.
type timeline struct {
	slots []slot
	// A sweep is under way while read > 0. The slots in [write, read) mean
	// nothing; over the rest, frames never fall.
	write, read uint32
}

type slot struct {
	frame uint64
	id    uint32 // none if vacant
}

const (
	// sweepAt is the slots per member at which a sweep starts. More would
	// spend memory to move each member less often.
	sweepAt = 3
	// sweepSteps is the slots swept per push. Above 1, a sweep must end.
	sweepSteps = 4
)

func (l *timeline) push(id uint32, frame uint64) uint32 {
	l.slots = append(l.slots, slot{frame, id})
	return uint32(len(l.slots) - 1)
}

func (l *timeline) vacate(at uint32) { l.slots[at].id = none }

// limit returns the slot that divides those used earlier than frame from the rest.
func (l *timeline) limit(frame uint64) uint32 {
	start, part := l.read, l.slots[l.read:]
	if len(part) == 0 || part[0].frame >= frame {
		start, part = 0, l.slots[:l.write]
	}
	// Callers ask about the latest frames, so close in from the end.
	for back := 64; back < len(part); back *= 4 {
		if from := len(part) - back; part[from].frame < frame {
			start, part = start+uint32(from), part[from:]
			break
		}
	}
	return start + uint32(sort.Search(len(part), func(i int) bool { return part[i].frame >= frame }))
}

// crowded reports whether a sweep is under way or due.
func (l *timeline) crowded(members int) bool { return l.read > 0 || len(l.slots) > sweepAt*members }

// sweep passes one slot, and returns its id, which may be none, and its new place.
func (l *timeline) sweep() (id, to uint32) {
	s, to := l.slots[l.read], l.write
	l.read++
	if s.id != none {
		l.slots[to] = s
		l.write++
	}
	if int(l.read) == len(l.slots) {
		*l = timeline{slots: l.slots[:l.write]}
	}
	return s.id, to
}
