package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// place finds memory. If the budget has none free, it takes that of released
// resources, oldest first, since that comes back soonest.
func (m *Manager) place(al *alloc.Allocation, req *alloc.Request) error {
	err := m.alloc.Place(al, req)
	if err == nil || errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	account := m.alloc.Account(req)
	mayFit := req.Later && req.Size-min(req.Size, m.alloc.Slack(account)) <= account.RoomLater()
	for i := 0; mayFit && i < m.doomed.Len(); {
		freed := false
		for epoch := m.doomed.At(i).epoch; i < m.doomed.Len() && m.doomed.At(i).epoch == epoch; i++ {
			if d := m.doomed.At(i); d.place.Placed() && d.place.Helps(req) {
				m.alloc.FreeAfter(&d.place, epoch)
				freed = true
			}
		}
		if freed {
			if err = m.alloc.Place(al, req); err == nil {
				return nil
			}
		}
	}
	if account.Warns() && errors.Is(err, ledger.ErrOverBudget) {
		return m.alloc.Overspend(al, req)
	}
	return err
}

// placeOrWait places a new resource. If only evictions can make room, it leaves
// it without a place, for the render thread to find one.
func (m *Manager) placeOrWait(c *creation, bytes uint64) error {
	category := m.core.Category(c.category)
	if category.Denies(bytes) {
		if !m.evictionsSuffice(category, bytes) {
			return m.refuse(category, bytes)
		}
		vram := &m.ledger.VRAM
		sure := vram.Action != budget.Evict && vram.RoomLater()+m.alloc.Slack(vram)+category.Evictable >= bytes
		return m.waitForEvictions(c, m.refuse(vram, bytes), sure)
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
	if !sure && (vram.Action != budget.Evict || vram.Evictable == 0 || !m.couldHoldSoon(vram, c.request.Class, m.alloc.Cost(&c.request)+c.tailCost)) {
		if m.streams.pressed && errors.Is(refusal, ErrOverBudget) {
			return m.refuse(vram, c.request.Size)
		}
		return refusal
	}
	c.unplaced = true
	return nil
}

// placeNow finds a Ready place for a caller that cannot be Pending. It waits for
// released memory, and evicts if it must. Render thread.
func (m *Manager) placeNow(al *alloc.Allocation, req *alloc.Request) error {
	m.widenFor(req)
	err := m.place(al, req)
	for !m.evictionsSuffice(&m.ledger.VRAM, req.Size) && m.core.Lease.Rescue(err) {
		err = m.place(al, req)
	}
	if err == nil {
		err = m.awaitPlace(al)
	}
	vram := &m.ledger.VRAM
	helps := m.alloc.Account(req) == vram || m.ledger.Profile.Unified != 0
	if !outOfRoom(err) && !errors.Is(err, ErrPending) || !helps || !m.evictionsSuffice(vram, req.Size) {
		return err
	}
	evicting := *req
	if err := m.makeRoom(al, &evicting, 0, 0, room{Claim: policy.Claim{Must: true}}); err != nil {
		return err
	}
	return m.awaitPlace(al)
}

// awaitPlace waits until a place is Ready, or else gives it up. Render thread.
func (m *Manager) awaitPlace(al *alloc.Allocation) error {
	err := m.poll()
	for err == nil && !m.alloc.Ready(al) {
		var more bool
		if more, err = m.reclaim(); err == nil && !more {
			err = ErrPending
		}
	}
	if err != nil {
		m.alloc.Cancel(al)
	}
	return err
}
