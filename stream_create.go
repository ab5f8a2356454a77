package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/alloc"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/ledger"
)

// placeStream finds the places of a new Evictable resource: all of it if the
// budget has that free, and else its tail alone. It returns the part of data
// that is to be uploaded.
func (m *Manager) placeStream(c *creation, data []byte, src Source) ([]byte, error) {
	s := c.stream
	if err := m.keepContent(s, data, src); err != nil {
		return nil, err
	}
	var tail alloc.Request
	var tailSpec driver.Spec
	if s.tailed {
		var err error
		if tailSpec, err = m.requestAt(&tail, s, s.floor, c.label.Name); err != nil {
			return nil, err
		}
		// Without a place now, it gets one when it is needed. Its block is made at
		// once, since by then the driver may have no memory left.
		place := &s.tail.place
		if m.place(place, &tail) == nil && !place.Dedicated() && m.alloc.Ready(place) && !m.info.RenderThreadOnly {
			if err := m.alloc.Commit(place, &tail, driver.Object{}); err != nil && !outOfRoom(err) {
				return nil, err
			}
		}
	}
	category := m.core.Category(c.category)
	whole := c.request.Size + s.tail.place.Size()
	if !s.stored() || m.ledger.VRAM.Action != budget.Evict && (category == nil || category.Action != budget.Evict) {
		if c.unplaced = s.lacksTail() && m.evictionsSuffice(&m.ledger.VRAM, whole+tail.Size) && (category == nil || category.Action != budget.Fail); c.unplaced {
			return data, nil
		}
		return data, m.placeOrWait(c, whole)
	}
	roomy := c.request
	roomy.Later, roomy.Quiet, roomy.Spare = false, true, m.reserve()
	if (!s.tailed || s.tail.place.Placed()) && (category == nil || category.Warns() || whole <= category.Room()) && m.alloc.Place(&c.place, &roomy) == nil {
		m.chargeCategory(c, whole)
		return data, nil
	}
	if category != nil && category.Action == budget.Fail && whole > category.Room() {
		return nil, category.Refuse(whole)
	}
	if !s.tailed && !m.alloc.CanEverHold(&c.request) {
		return nil, m.alloc.Account(&c.request).Refuse(whole)
	}

	s.top, s.tailMade, s.tailFresh, m.streams.pressed = s.floor, true, true, true
	if !s.tailed {
		return nil, nil
	}
	if data != nil {
		data = data[s.offset(s.floor):]
	}
	c.resident, c.request = tailSpec, tail
	if s.tail.place.Placed() {
		m.alloc.Cancel(&s.tail.place)
	}
	return data, m.placeOrWait(c, tail.Size)
}

// keepContent makes sure that a new stream's content can be had again, unless the GPU is to make it.
func (m *Manager) keepContent(s *stream, data []byte, src Source) (err error) {
	if s.blank = data == nil; s.blank || s.spec.Mips {
		return nil
	}
	if s.source = src; src == nil {
		if s.copy, err = m.streams.store.Add(s.spec.Size); err != nil {
			return err
		}
		m.streams.store.Retain(s.copy)
		defer m.streams.store.Release(s.copy)
	}
	m.mu.Unlock()
	if s.identify(data); s.copy != nil {
		err = s.copy.Fill(data, 0)
	}
	m.mu.Lock()
	return err
}

// placeOrWait places a new resource. If only evictions can make room, it leaves
// it without a place, for the render thread to find one.
func (m *Manager) placeOrWait(c *creation, bytes uint64) error {
	category := m.core.Category(c.category)
	if category != nil && !category.Warns() && bytes > category.Room() {
		if !m.evictionsSuffice(category, bytes) {
			return m.refuse(category, bytes)
		}
		return m.waitForEvictions(c, m.refuse(&m.ledger.VRAM, bytes), m.ledger.VRAM.RoomLater()+m.alloc.Slack(&m.ledger.VRAM)+category.Evictable >= bytes)
	}
	if err := m.place(&c.place, &c.request); err != nil {
		if err = m.waitForEvictions(c, err, false); m.core.Lease.Rescue(err) {
			return m.placeOrWait(c, bytes)
		}
		return err
	}
	m.chargeCategory(c, bytes)
	return nil
}

// chargeCategory holds a category's room for c until it is published or undone.
func (m *Manager) chargeCategory(c *creation, bytes uint64) {
	if c.charged = m.core.Category(c.category); c.charged != nil {
		c.charge = bytes
		c.charged.Used += bytes
	}
}

// waitForEvictions returns nil if c can be Pending until evictions make room, and else the refusal.
func (m *Manager) waitForEvictions(c *creation, refusal error, sure bool) error {
	vram := &m.ledger.VRAM
	if !sure && (!outOfRoom(refusal) || c.request.Pool != nil || m.alloc.Account(&c.request) != vram) {
		return refusal
	}
	if !sure && !m.evictionsSuffice(vram, c.request.Size) {
		if m.streams.pressed && errors.Is(refusal, ErrOverBudget) {
			return m.refuse(vram, c.request.Size)
		}
		return refusal
	}
	c.unplaced = true
	return nil
}

func outOfRoom(err error) bool {
	return errors.Is(err, ErrOverBudget) || errors.Is(err, driver.ErrOutOfMemory)
}

// evictionsSuffice estimates whether evicting everything would make room for size bytes more.
func (m *Manager) evictionsSuffice(a *ledger.Account, size uint64) bool {
	return a.Action == budget.Evict && a.Evictable > 0 && m.couldHold(a, size)
}

func (m *Manager) couldHold(a *ledger.Account, size uint64) bool {
	room := a.RoomLater()
	return room >= size+a.Wanted || size+a.Wanted+a.Excess()-room <= a.Evictable+m.alloc.Slack(a)
}

// refuse is a refusal for when evicting everything would not be enough.
func (m *Manager) refuse(a *ledger.Account, size uint64) error {
	r := a.Refuse(size)
	if a.Action == budget.Evict && m.streams.pressed {
		r.Left += a.Evictable - min(a.Evictable, a.Wanted)
		r.Advice = "pins, mip tails and resources that are not Evictable alone leave no more; unpin or release some, or raise the limit"
	}
	return r
}

// reserve is the part of vram that streaming leaves free, for moves and new resources.
func (m *Manager) reserve() uint64 {
	if unified := m.ledger.Profile.Unified; unified != 0 {
		return unified / 16 // uploads pass through it too
	}
	return m.ledger.VRAM.Limit / 32
}
