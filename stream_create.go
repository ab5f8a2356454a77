package resmgr

import (
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// placeStream finds the places of a new Evictable resource: all of it if the
// budget has that free, and else its tail alone. It returns the part of data
// that is to be uploaded.
func (m *Manager) placeStream(c *creation, data []byte, src Source) ([]byte, error) {
	s := c.stream
	s.cost = m.alloc.Cost(&c.request)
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
		if s.lacksTail() && m.ledger.VRAM.Action == budget.Evict && (category == nil || category.Action != budget.Fail) {
			c.tailCost = m.alloc.Cost(&tail)
			if c.unplaced = m.evictionsSuffice(&m.ledger.VRAM, s.cost+c.tailCost); c.unplaced {
				return data, nil
			}
		}
		return data, m.placeOrWait(c, whole)
	}
	roomy := c.request
	roomy.Later, roomy.Quiet, roomy.Spare = false, true, m.reserve()
	if (!s.tailed || s.tail.place.Placed()) && !category.Denies(whole) && m.alloc.Place(&c.place, &roomy) == nil {
		m.chargeCategory(c, whole)
		return data, nil
	}
	if category.Denies(whole) && category.Action == budget.Fail {
		return nil, category.Refuse(whole)
	}
	// With no tail to show, it can be used only if all of it can be brought in.
	if !s.tailed && !m.couldBringIn(&c.request) {
		return nil, m.refuse(m.alloc.Account(&c.request), whole)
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
