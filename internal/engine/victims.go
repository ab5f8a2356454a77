package engine

import (
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// This file shows the policy who could give memory to a search, and carries out its choice.

// maxTries bounds the evictions in a row that free nothing, as when a resource is written meanwhile or cannot be saved.
const maxTries = 16

// evictOne frees some memory in a category, and returns how much. It may unlock.
func (s *search) evictOne(category int) uint64 {
	if s.e.frozen() {
		return 0
	}
	for range maxTries {
		freed, found := s.evictFirst(category)
		if freed > 0 || !found || s.err != nil {
			return freed
		}
	}
	return 0
}

// evictFirst evicts from the first kind of victim of which there is one. It may unlock.
func (s *search) evictFirst(category int) (freed uint64, found bool) {
	st := &s.e.streaming
	for _, kind := range policy.Order(st.inRound) {
		var victim *streamed
		switch kind {
		case policy.LongUnused:
			victim = s.unusedSince(st.tick-1, category)
			freed = s.takeIdleTiles(victim, category)
		case policy.Unused:
			victim = s.unusedSince(st.tick, category)
			freed = s.takeIdleTiles(victim, category)
		case policy.SlowUpgrades:
			freed = s.unplaceASlowUpgrade(category)
		case policy.Active:
			victim = s.nextGiver(category)
			if freed = s.takeNeededTiles(victim, category); freed > 0 {
				s.ranked = false // the stream that was passed over has left the ranking
			}
		case policy.Upgrades:
			freed = s.cancelAnUpgrade(category)
		}
		switch {
		case s.err != nil:
			return 0, false
		case freed > 0:
			return freed, true
		case victim != nil && kind == policy.Active && st.usedNow(victim):
			return s.takeLevel(victim, category), true
		case victim != nil:
			freed, s.err = st.shrink(victim, victim.Floor)
			return freed, true
		}
	}
	return 0, false
}

// unusedSince returns the ranking's choice among the streams last used before a tick, unless that is the search's own.
func (s *search) unusedSince(tick uint64, category int) *streamed {
	if id, ok := s.e.streaming.ranking.Victim(tick, category); ok && s.e.resources[id].stream != s.self {
		return s.e.resources[id].stream
	}
	return nil
}

// canShrink reports whether a stream, which may be nil, can be evicted from at this moment.
func (s *search) canShrink(victim *streamed) bool {
	if victim == nil || victim == s.self || victim.ended || victim.evictable == 0 {
		return false
	}
	state := s.e.resources[victim.id].state
	return state.made() && state != upgrading && !s.e.streaming.inHand(victim)
}

func (s *search) inCategory(victim *streamed, category int) bool {
	return category == anyCategory || int(s.e.registry.Resource(victim.id).Category) == category
}

// nextGiver returns the active stream that gives first. The streams are ranked once, and again when none is left.
func (s *search) nextGiver(category int) *streamed {
	fresh := !s.ranked || s.rankedFor != category
	if fresh {
		s.rankGivers(category)
	}
	for {
		giver, ok := s.e.streaming.givers.Next()
		switch {
		case ok && s.canShrink(s.e.resources[giver.ID].stream):
			return s.e.resources[giver.ID].stream
		case !ok && fresh:
			return nil
		case !ok:
			s.rankGivers(category)
			fresh = true
		}
	}
}

func (s *search) rankGivers(category int) {
	st := &s.e.streaming
	s.ranked, s.rankedFor = true, category
	st.givers.Reset(s.Claim)
	for i, victim := range st.prefetched {
		if !st.usedNow(victim) {
			s.offer(victim, category, i+1)
		}
	}
	if s.Must || s.self == nil || !s.self.Outbid {
		for _, victim := range st.inUse {
			s.offer(victim, category, 0)
		}
	}
}

func (s *search) offer(victim *streamed, category, prefetched int) {
	if s.canShrink(victim) && s.inCategory(victim, category) {
		standing := victim.standing()
		if standing.Whole && s.e.opts.Bindless { // it gives last, as it would be missing from frames
			standing.Deficit = policy.MostBias
		}
		s.e.streaming.givers.Offer(policy.Giver{ID: victim.id, Standing: standing, Prefetched: prefetched})
	}
}

// takeLevel takes one level from a stream in use, or all that are finer than its hint. It may unlock.
func (s *search) takeLevel(victim *streamed, category int) (freed uint64) {
	st := &s.e.streaming
	freed, s.err = st.shrink(victim, min(max(victim.top+1, victim.hint), victim.Floor))
	victim.Pause(st.tick)
	s.tookOften = s.tookOften || victim.GivesOften()
	s.offer(victim, category, 0)
	return freed
}

// unplaceASlowUpgrade takes the place of an upgrade whose Source is slow. The reading goes on.
func (s *search) unplaceASlowUpgrade(category int) uint64 {
	st := &s.e.streaming
	for _, up := range st.loads {
		victim, size := up.stream, up.place.Size()
		if victim.upgrade == up && up.slow() && size > 0 && victim != s.self && victim.pins == 0 && s.inCategory(victim, category) {
			s.e.alloc.Free(&up.place)
			st.recount(victim)
			return size
		}
	}
	return 0
}

// cancelAnUpgrade is the last resort of a claim that must be met. It may unlock.
// In a round, an upgrade never cancels one that deferred writes wait for, or the two would cancel each other for ever.
func (s *search) cancelAnUpgrade(category int) uint64 {
	st := &s.e.streaming
	if !s.Must {
		return 0
	}
	spareDeferring := st.inRound && s.self != nil
	for _, up := range st.upgrades {
		victim := up.stream
		if victim.upgrade != up || victim == s.self || victim.pins > 0 || !up.place.Placed() {
			continue
		}
		if spareDeferring && !victim.deferred.Empty() || !s.inCategory(victim, category) {
			continue
		}
		if st.e.transfers.Underway(&up.writes) { // its place is free only once the device has done with it
			if s.err = st.e.core.Note(st.e.transfers.AwaitUpload(&up.writes)); s.err != nil {
				return 0
			}
			return s.cancelAnUpgrade(category)
		}
		if !victim.deferred.Empty() {
			victim.denials = min(victim.denials+1, maxDenials)
		}
		size := up.place.Size()
		victim.Pause(st.tick)
		st.cancelUpgrade(victim)
		return size
	}
	return 0
}

// vacate empties the emptiest block that it can. It may unlock.
// Unused resources are evicted. The others are moved or, if the claim must be met, evicted too.
func (s *search) vacate() bool {
	if s.e.frozen() || s.e.streaming.movesInVain() {
		return false
	}
	memory := s.e.alloc
	for _, b := range memory.Vacatable() {
		var owners []ref // any may be released, and its ID taken, while another is removed
		for _, id := range memory.Owners(b) {
			owners = append(owners, s.e.refTo(id))
		}
		if !s.canVacate(owners) {
			continue
		}
		memory.SetDraining(b, true)
		emptied := true
		for _, r := range owners {
			emptied = emptied && s.removeFrom(b, r)
		}
		if emptied {
			return true
		}
		memory.SetDraining(b, false)
		if !s.Must || s.err != nil {
			break
		}
	}
	return false
}

// shortfall is a lack of vram that only moves could end, as nothing is left to evict. No move changes its figures.
type shortfall struct{ wanted, supply uint64 }

// movesInVain reports whether rounds have long tried to end the same shortfall. More would only carry resources to and fro.
func (st *streaming) movesInVain() bool {
	const mostRounds = 16
	e, vram := st.e, &st.e.ledger.VRAM
	if !st.inRound || vram.Evictable() > 0 {
		return false
	}
	now := shortfall{wanted: vram.Awaited() + e.core.Starved.Bytes, supply: e.capacity() - vram.Excess()}
	if now != st.shortfall || st.tick > st.shortfallSeen+mostRounds {
		st.shortfall, st.shortfallSince = now, st.tick
	}
	st.shortfallSeen = st.tick
	return st.tick > st.shortfallSince+mostRounds
}

func (s *search) canVacate(owners []ref) bool {
	st := &s.e.streaming
	for _, r := range owners {
		owner := s.e.resources[r.id].stream
		// Only streams record their spells. Any other resource may be in the program's hands until the next round.
		canMove := !s.e.timeline.InFrame && (st.inRound || owner != nil && !st.inHand(owner))
		if !canMove && !s.canShrink(owner) {
			return false
		}
	}
	return len(owners) > 0
}

// removeFrom takes a resource out of a block, and reports whether it has left. It may unlock.
func (s *search) removeFrom(b *alloc.Block, r ref) bool {
	e, id := s.e, r.id
	left := func() bool { return !e.alive(r) || !e.resources[id].place.In(b) }
	if left() {
		return true // it was released meanwhile
	}
	// One that is of a higher priority than the claim is treated as if in use.
	owner := e.resources[id].stream
	if !s.canShrink(owner) || e.streaming.usedNow(owner) || owner.priority > s.Priority {
		if !e.timeline.InFrame {
			if _, err := e.move(id); !outOfRoom(err) {
				s.err = err
			}
			e.alloc.SetDraining(b, true)
		}
		if !s.Must || s.err != nil {
			return s.err == nil && left()
		}
	}
	if !left() && s.canShrink(owner) {
		_, s.err = e.streaming.shrink(owner, owner.Floor)
	}
	return s.err == nil && left()
}
