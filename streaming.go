package resmgr

import (
	"cmp"
	"errors"
	"slices"

	"github.com/resmgr/resmgr/internal/engine/policy"
)

const (
	useWishTicks      = 30  // how long levels stay wanted after a Use
	prefetchWishTicks = 600 // and after a Prefetch
	pingPongTicks     = 60  // a return this soon after an eviction is reported
	reboundTicks      = 2   // and one this soon makes the resource rest
	ceilingTicks      = 600 // for which a driver that ran out is not asked for more
	stuckTicks        = 600 // after which a full disk is tried again
	harriedStrikes    = 4   // a resource that has given way so often in a row is being harried
	maxRefusals       = 8   // of wishes, in one round
	maxDenials        = 3   // after which one that must become whole claims memory as any other
)

// touch records a Use of a stream. Render thread.
func (m *Manager) touch(s *stream) {
	st := &m.streams
	if s.heldIn = st.hold; s.gpuWrites {
		m.void(s)
	}
	if s.used == st.tick {
		return
	}
	if s.shrunkAt > s.used {
		if st.tick-s.shrunkAt <= reboundTicks {
			m.rest(s)
		} else {
			s.strikes = 0
		}
	}
	s.futile = s.futile && s.used+1 == st.tick
	s.used, st.inUse = st.tick, append(st.inUse, s)
	st.policy.Touch(s.id, st.tick)
	m.wish(s, useWishTicks)
}

// rest keeps a stream that lost levels it was using from growing for a while,
// longer each time, so that resources do not take memory from each other in turns.
func (m *Manager) rest(s *stream) {
	if m.streams.tick > s.restAt+prefetchWishTicks {
		s.strikes = 0
	}
	s.restAt, s.strikes = m.streams.tick+4<<s.strikes, min(s.strikes+1, 6)
}

// wish lists a stream that is short of the level it wants, for some ticks.
func (m *Manager) wish(s *stream, ticks uint64) {
	if s.top <= s.target() || s.lost != nil {
		return
	}
	if s.wishUntil == 0 {
		m.streams.wishes, m.streams.wished = m.enlist(m.streams.wishes, s), true
	}
	s.wishUntil = max(s.wishUntil, m.streams.tick+ticks)
}

// enlist appends to a list that only a round empties. So that it stays bounded while the render
// thread is paused, it sheds released streams as it grows: in a copy, since a round may be reading it.
func (m *Manager) enlist(list []*stream, s *stream) []*stream {
	if len(list) == cap(list) {
		list = slices.DeleteFunc(slices.Clone(list), func(s *stream) bool { return !m.live(s) })
		list = slices.Grow(list, len(list))
	}
	return append(list, s)
}

// needsAll reports whether a stream must become whole, whatever its hint.
func (s *stream) needsAll() bool { return s.pins > 0 || !s.held.Empty() }

func (s *stream) target() int {
	if s.needsAll() {
		return 0
	}
	return s.want
}

// streamRound does one tick's evictions, moves and uploads. Render thread, with no native object in use.
func (m *Manager) streamRound() error {
	st := &m.streams
	st.hold++
	st.restless, st.wished, m.betweenFrames = false, false, true
	defer func() { m.betweenFrames = false }()
	if st.tick >= st.ceilingUntil {
		m.ledger.VRAM.Ceiling = 0
	}
	if st.tick%stuckTicks == 0 {
		m.unstick()
	}
	_ = st.store.Shed(0) // copies that the disk cannot take stay in RAM, and the budget shows it
	for _, step := range [...]func(*Manager) error{(*Manager).shed, (*Manager).placeUnplaced, (*Manager).finishUpgrades, (*Manager).grantWishes, (*Manager).defragment} {
		if err := step(m); err != nil {
			return err
		}
	}
	m.reportWishes()
	clear(st.inUse)
	clear(st.ahead)
	st.inUse, st.ahead = st.inUse[:0], st.ahead[:0]
	st.tick++
	st.restless = st.restless || st.pressure.Evicted > 0
	m.ledger.MarkPeak()
	return nil
}

func (m *Manager) uploadAllowance() uint64 {
	return cmp.Or(m.ledger.Profile.UploadPerFrame, m.staging.place.Size()/4)
}

// finishUpgrades installs those that are ready, oldest first, within the frame's
// allowance. One that is larger goes alone.
func (m *Manager) finishUpgrades() error {
	st := &m.streams
	var uploaded uint64
	for _, up := range st.upgrades {
		if up.stream.upgrade != up || !up.isLoaded() || !m.alloc.Ready(&up.place) {
			continue
		}
		size := uint64(len(up.payload.Bytes))
		if uploaded > 0 && uploaded+size > m.uploadAllowance() {
			break
		}
		uploaded, st.restless = uploaded+size, true
		if err := m.finishUpgrade(up.stream); err != nil && !outOfRoom(err) {
			return err
		}
	}
	st.upgrades = slices.DeleteFunc(st.upgrades, func(up *upgrade) bool { return up.stream.upgrade != up })
	return nil
}

func (m *Manager) claimOf(s *stream) policy.Claim {
	return policy.Claim{Priority: s.priority, Deficit: s.top - s.target(), InUse: s.used == m.streams.tick, Must: s.needsAll() && s.denials < maxDenials}
}

// grantWishes starts upgrades, the neediest first, while few bytes are on their way.
func (m *Manager) grantWishes() error {
	st := &m.streams
	st.wishes = slices.DeleteFunc(st.wishes, func(s *stream) bool {
		over := !m.live(s) || s.top <= s.target() || s.lost != nil || s.wishUntil < st.tick && s.pins == 0 && !m.claimOf(s).Must
		if over {
			s.wishUntil = 0
		}
		return over
	})
	if len(st.wishes) == 0 {
		return nil
	}
	slices.SortStableFunc(st.wishes, func(a, b *stream) int { return m.claimOf(a).Compare(m.claimOf(b)) })
	var onTheWay uint64
	for _, up := range st.upgrades {
		onTheWay += uint64(len(up.payload.Bytes))
	}

	// Creates that have been accepted come first, as they count on all that can be evicted.
	bias, refusals, paused := m.bias(), 0, len(m.unplaced) > st.stalled
	var unmet policy.Claim // the neediest that was refused
	for _, s := range st.wishes {
		claim := m.claimOf(s)
		if !m.live(s) || s.upgrade != nil || m.resources[s.id].state != Ready || claim.Deficit <= 0 {
			continue
		}
		if claim.InUse {
			st.pressure.Degraded++
		}
		if refusals == maxRefusals {
			m.lapse(s)
			continue
		}
		// What denied it may be the upgrades on their way, so those end before it tries again.
		paused = paused || claim.Must && s.denials > 0 && len(st.upgrades) > 0
		if paused || s.restAt > st.tick && !claim.Must || onTheWay > 4*m.uploadAllowance() {
			st.restless = true
			continue
		}
		// Levels that an unmet claim could take back at once would only flicker.
		if claim = claim.Step(bias); !claim.Must && unmet.MayTake(claim.Share()) && unmet.InUse {
			m.lapse(s)
			continue
		}
		st.harried = false
		err := m.startUpgrade(s, s.target()+claim.Deficit, claim)
		s.futile = err != nil && (s.futile || st.harried)
		if claim.Must && outOfRoom(err) {
			s.denials, st.restless = s.denials+1, true
		}
		if err != nil {
			m.lapse(s)
		}
		switch {
		case err == nil:
			if s.upgrade != nil {
				onTheWay += uint64(len(s.upgrade.payload.Bytes))
			}
		case errors.Is(err, errNoRAM):
			st.restless = st.restless || len(st.upgrades)+m.doomed.Len() > 0
			refusals++
		case errors.Is(err, errNoRoomInCategory):
			st.pressure.short = true
		case outOfRoom(err):
			if st.pressure.short, refusals = true, refusals+1; !unmet.InUse && !s.futile {
				unmet = claim
			}
		default:
			return err
		}
	}
	return nil
}

// lapse ends a wish that was not granted, if no memory is about to come back.
// The next Use or Prefetch makes it anew.
func (m *Manager) lapse(s *stream) {
	if st := &m.streams; s.used != st.tick && m.live(s) && m.doomed.Len()+len(st.upgrades) == 0 {
		s.wishUntil = st.tick
	}
}

// bias returns by how many levels the textures in use must all fall short, if they are to fit.
func (m *Manager) bias() int {
	if m.ledger.VRAM.Warns() {
		return 0
	}
	room := m.capacity()
	return policy.Bias(room-min(room, m.reserve()), func(bias int) (total uint64) {
		for _, s := range m.streams.inUse {
			if s.pins == 0 && s.tailed {
				total += s.sizeAt(s.want + bias)
			} else if s.pins == 0 {
				total += s.spec.Size
			}
		}
		return total
	})
}
