package engine

import (
	"slices"

	"github.com/resmgr/resmgr/internal/engine/policy"
)

const (
	useWishTicks      = 30  // for which levels stay wished for after a Use
	prefetchWishTicks = 600 // and after a Prefetch
	maxDenials        = 3   // after which a stream that must become whole is no longer urgent
)

// schedule knows which streams are in use and which should grow next. It touches no memory.
type schedule struct {
	// A tick is a frame or, without frames, the time between two Flushes. A spell is
	// the time for which what Use gave must stay. It ends with a tick, and also with EndFrame.
	tick, spell uint64

	ranking    policy.Policy
	inUse      []*streamed // used in this tick
	prefetched []*streamed // in this tick, oldest first
	// A stream that lacks levels is in one of these, unless nobody cares for them.
	urgent []*streamed // those that must become whole, oldest first
	wishes []*streamed // the others
	wished bool        // a wish has been added since the last round
}

func (sc *schedule) endSpell() { sc.spell++ }

func (sc *schedule) endTick() {
	clear(sc.inUse)
	clear(sc.prefetched)
	sc.inUse, sc.prefetched = sc.inUse[:0], sc.prefetched[:0]
	sc.tick++
}

func (sc *schedule) usedNow(s *streamed) bool { return s.UsedAt == sc.tick }

// inHand reports whether the program may hold the stream's native object.
func (sc *schedule) inHand(s *streamed) bool { return s.usedInSpell == sc.spell }

func (sc *schedule) noteUse(s *streamed) {
	s.usedInSpell = sc.spell
	sc.touch(s)
}

// touch counts a use for which the program has not asked for the native object.
func (sc *schedule) touch(s *streamed) {
	if !sc.usedNow(s) {
		s.Use(sc.tick)
		sc.inUse = append(sc.inUse, s)
		sc.ranking.Touch(s.id, sc.tick)
		sc.wish(s, useWishTicks)
	}
}

func (sc *schedule) notePrefetch(s *streamed) {
	if s.prefetchedAt != sc.tick {
		s.prefetchedAt = sc.tick
		sc.prefetched = appendLive(sc.prefetched, s)
		sc.ranking.Touch(s.id, sc.tick)
	}
	sc.wish(s, prefetchWishTicks)
}

func (s *streamed) isUrgent() bool { return s.needsAll() && s.denials < maxDenials }

// wish asks for the levels that a stream lacks, for some ticks. One that must become whole asks until it is.
func (sc *schedule) wish(s *streamed, ticks uint64) {
	switch {
	case s.deficit() <= 0:
	case s.isUrgent():
		if !s.urgent {
			s.urgent = true
			sc.urgent = appendLive(sc.urgent, s)
		}
	default:
		if s.wishUntil == 0 {
			sc.wishes, sc.wished = appendLive(sc.wishes, s), true
		}
		s.wishUntil = max(s.wishUntil, sc.tick+ticks)
	}
}

// takeUrgent removes the stream that has been urgent the longest.
func (sc *schedule) takeUrgent() *streamed {
	s := sc.urgent[0]
	sc.urgent[0], sc.urgent = nil, sc.urgent[1:]
	s.urgent = false
	return s
}

// sortedWishes drops the wishes that are over, and returns the rest, the neediest first.
func (sc *schedule) sortedWishes() []*streamed {
	sc.wishes = slices.DeleteFunc(sc.wishes, func(s *streamed) bool {
		over := s.ended || s.deficit() <= 0 || s.urgent || s.wishUntil < sc.tick && !s.needsAll()
		if over {
			s.wishUntil = 0
		}
		return over
	})
	slices.SortStableFunc(sc.wishes, func(a, b *streamed) int { return sc.claimOf(a).Compare(sc.claimOf(b)) })
	return sc.wishes
}

func (sc *schedule) claimOf(s *streamed) policy.Claim {
	return policy.Claim{Priority: s.priority, Deficit: s.deficit(), InUse: sc.usedNow(s)}
}

// bias returns by how many levels the textures in use must all fall short, if they are to fit in room beside tiles.
func (sc *schedule) bias(room uint64, tiles func(bias int) uint64) int {
	return policy.Bias(room, func(bias int) (total uint64) {
		total = tiles(bias)
		for _, s := range sc.inUse {
			switch {
			case s.pins > 0:
			case s.Tailed:
				total += s.SizeFrom(s.hint + bias)
			default:
				total += s.Spec.Size
			}
		}
		return total
	})
}

// appendLive appends to a list that only a round empties. So that it stays bounded while the render thread
// is paused, it drops ended streams as it grows. It does so in a copy, since a round may be reading the list.
func appendLive(list []*streamed, s *streamed) []*streamed {
	if len(list) == cap(list) {
		list = slices.DeleteFunc(slices.Clone(list), func(s *streamed) bool { return s.ended })
		list = slices.Grow(list, len(list))
	}
	return append(list, s)
}
