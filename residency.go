package resmgr

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/registry"
	"github.com/resmgr/resmgr/internal/residency"
	"github.com/resmgr/resmgr/internal/trace"
	"github.com/resmgr/resmgr/report"
)

// Pressure says that vram, or a category, was short in the frame that is beginning.
type Pressure struct {
	VRAM report.Budget
	// Evicted is the bytes that were evicted since the frame before.
	Evicted uint64
	// Degraded is how many resources that frame used at less than the level they want.
	Degraded int
	// Excess is how far vram stays above its limit with all evicted that can be.
	// Only releasing resources brings it down.
	Excess uint64

	short bool // a wish was refused
}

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
				if a != nil && !a.Warns() && (s.top > 0 || a.Wanted > 0) && !m.couldHold(a, s.spec.Size) {
					return m.refuse(a, s.spec.Size)
				}
			}
		}
		holder.Pinned = true
		s.pins, s.denials = s.pins+1, 0
		m.offer(s)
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

// SetProfile changes the budgets. If use is above the new limits, the next frames
// evict until it is not, as far as they can. RESMGR_PROFILE outranks it, as it
// does Options.Profile. The size of staging stays.
func (m *Manager) SetProfile(p budget.Profile) error {
	return m.core.SetProfile(p, func() {
		m.ledger.VRAM.Evictable, m.ledger.VRAM.Wanted, m.ledger.VRAM.Ceiling = 0, 0, 0
		m.streams.policy = residency.Policy{}
		var used []*stream
		for id := range m.resources {
			res := &m.resources[id]
			if wanted := res.wanted; wanted != 0 {
				res.wanted = 0
				m.want(registry.ID(id), wanted)
			}
			if s := res.stream; s != nil {
				s.offered, s.wanted, s.restAt, s.denials, s.futile = 0, 0, 0, 0, false
				m.streams.policy.Add(s.id, s.priority, int(m.registry.Resource(s.id).Category))
				if s.used != 0 {
					used = append(used, s)
				}
				m.offer(s)
			}
		}
		// The policy takes uses in order only: an older one would count as the latest.
		slices.SortStableFunc(used, func(a, b *stream) int { return cmp.Compare(a.used, b.used) })
		for _, s := range used {
			m.streams.policy.Touch(s.id, s.used)
		}
		m.unstick()
		m.streams.restless, m.streams.stalled = true, 0
	})
}

// takePressure returns what there is to tell since it was last called.
func (m *Manager) takePressure() (p Pressure, pressed bool) {
	p, m.streams.pressure = m.streams.pressure, Pressure{}
	p.VRAM, p.Excess = m.ledger.VRAM.Describe(), m.ledger.VRAM.Excess()
	return p, p.short || p.Evicted+p.Excess > 0
}
