package resmgr

import (
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// withStream calls f under the lock with a handle's stream, unless it has none.
func (m *Manager) withStream(h registry.Handle, call trace.Steering, value int, f func(*registry.Holder, *stream) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	holder, err := m.working(h)
	if err != nil || m.resources[holder.Resource].stream == nil {
		return err
	}
	m.registry.Steered(holder, call, uint64(value))
	if err := f(holder, m.resources[holder.Resource].stream); err != nil {
		return m.aboutHolder(holder, m.core.Note(err))
	}
	return nil
}

// Prefetch asks for an Evictable resource to be brought back before it is used,
// from memory that is free or unused. It also has a Source that failed tried again.
// Like Hint and Pin, it does nothing to any other resource.
func (m *Manager) Prefetch(r Resource) error {
	return m.withStream(handleOf(r), trace.Prefetch, 0, func(_ *registry.Holder, s *stream) error {
		m.retry(s)
		if st := &m.streams; s.prefetched != st.tick {
			s.prefetched, st.ahead = st.tick, m.enlist(st.ahead, s)
			st.policy.Touch(s.id, st.tick)
		}
		m.wish(s, prefetchWishTicks)
		return nil
	})
}

func (m *Manager) retry(s *stream) {
	if s.lost != nil {
		s.lost, m.registry.Activity(s.id).Failure = nil, ""
	}
}

// Hint gives the finest level of an Evictable texture that the program needs; it
// is 0 at first. Finer ones are not brought back, and are the first to go.
func (m *Manager) Hint(t Texture, level int) error {
	if level < 0 {
		return invalid("level", "%d is negative", level)
	}
	return m.withStream(t.texture, trace.Hint, level, func(_ *registry.Holder, s *stream) error {
		if s.tailed {
			s.want = min(level, s.floor)
		}
		if s.used == m.streams.tick {
			m.wish(s, useWishTicks)
		}
		return nil
	})
}

// Pin has all of an Evictable resource brought back and kept, until Unpin or the
// release of this handle. It gives ErrOverBudget if pins, mip tails and resources
// that are not Evictable would alone exceed a budget.
func (m *Manager) Pin(r Resource) error {
	for {
		err := m.pin(r)
		m.mu.Lock()
		again := m.core.Lease.Rescue(err)
		if m.mu.Unlock(); !again {
			return err
		}
	}
}

func (m *Manager) pin(r Resource) error {
	return m.withStream(handleOf(r), trace.Pin, 0, func(holder *registry.Holder, s *stream) error {
		if holder.Pinned {
			return nil
		}
		if s.pins == 0 {
			for _, a := range m.accountsOf(s.id) {
				if a != nil && !a.Warns() && (s.top > 0 || a.Wanted > 0) && !m.couldHoldSoon(a, alloc.Evictable, s.cost) {
					return m.refuse(a, s.cost)
				}
			}
		}
		holder.Pinned = true
		s.pins, s.denials = s.pins+1, 0
		m.offer(s)
		// A pin keeps its whole block, which a create that has been accepted may count on.
		if vram := &m.ledger.VRAM; s.pins == 1 && len(m.unplaced) > m.streams.stalled && !m.couldHoldSoon(vram, alloc.Fixed, 0) {
			m.unpin(holder)
			return m.refuse(vram, s.cost)
		}
		m.wish(s, 1)
		return nil
	})
}

// Unpin undoes Pin.
func (m *Manager) Unpin(r Resource) error {
	return m.withStream(handleOf(r), trace.Unpin, 0, func(holder *registry.Holder, _ *stream) error {
		m.unpin(holder)
		return nil
	})
}

func (m *Manager) unpin(holder *registry.Holder) {
	if s := m.resources[holder.Resource].stream; holder.Pinned {
		holder.Pinned = false
		s.pins--
		m.offer(s)
	}
}

// WaitResident returns once all of a resource is on the device, evicting others
// if need be. It counts as a use, and it gives the error of a Source that has
// vanished or changed. Render thread.
func (m *Manager) WaitResident(r Resource) error {
	h := handleOf(r)
	m.mu.Lock()
	defer m.mu.Unlock()
	holder, res, err := m.onDevice(h, true)
	if err == nil && res.stream != nil {
		m.registry.Steered(holder, trace.WaitResident, 0)
		m.touch(res.stream)
	}
	return err
}

// Streaming reports whether levels are still on their way, or may yet be. Once it
// is false, drawing the same frame again gives the same picture.
func (m *Manager) Streaming() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	st := &m.streams
	return st.restless || len(st.upgrades)+len(m.blocked) > 0 || len(m.unplaced) > st.stalled || len(st.wishes) > 0 && (st.wished || m.doomed.Len() > 0)
}
