package resmgr

import (
	"errors"
	"math"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// accountsOf returns vram, and the account of a resource's category or nil.
func (m *Manager) accountsOf(id registry.ID) [2]*ledger.Account {
	return [...]*ledger.Account{&m.ledger.VRAM, m.core.Category(m.registry.Resource(id).Category)}
}

// capacity is the most that evictions could make of vram. It is the same whatever is resident.
func (m *Manager) capacity() uint64 {
	vram := &m.ledger.VRAM
	return min(vram.RoomLater(), math.MaxUint64/2) + vram.Evictable + m.alloc.Slack(vram)
}

// reserve is the part of vram that streaming leaves free, for moves and new resources.
func (m *Manager) reserve() uint64 {
	if unified := m.ledger.Profile.Unified; unified != 0 {
		return unified / 16 // uploads pass through it too
	}
	return m.ledger.VRAM.Limit / 32
}

// evictionsSuffice reports whether evicting everything would make room for size bytes more that are to stay.
func (m *Manager) evictionsSuffice(a *ledger.Account, size uint64) bool {
	return a.Action == budget.Evict && a.Evictable > 0 && m.couldHold(a, alloc.Fixed, size)
}

func (m *Manager) couldHold(a *ledger.Account, class alloc.Class, size uint64) bool {
	if a == &m.ledger.VRAM || a == &m.ledger.RAM {
		return m.alloc.CouldHold(a, class, size)
	}
	room := a.RoomLater()
	return room >= size+a.Wanted || size+a.Wanted+a.Excess()-room <= a.Evictable
}

// couldHoldSoon is couldHold once the blocks that hold nothing live have gone.
func (m *Manager) couldHoldSoon(a *ledger.Account, class alloc.Class, size uint64) bool {
	if m.couldHold(a, class, size) {
		return true
	}
	m.plan(0)
	return m.couldHold(a, class, size)
}

// couldBringIn reports whether a request will fit when it is needed. A lease or a ceiling may have risen by then.
func (m *Manager) couldBringIn(req *alloc.Request) bool {
	a := m.alloc.Account(req)
	if a == nil || a.Warns() || a.Ceiling != 0 || a.Limit < a.Most() {
		return m.alloc.CanEverHold(req)
	}
	return m.couldHoldSoon(a, req.Class, m.alloc.Cost(req))
}

// refuse is a refusal for when evicting everything would not be enough.
func (m *Manager) refuse(a *ledger.Account, size uint64) error {
	r := a.Refuse(size)
	if a.Action == budget.Evict && m.streams.pressed {
		gain := a.Evictable
		if a == &m.ledger.VRAM {
			gain = m.alloc.Reclaimable(a, alloc.Fixed)
		}
		r.Left += gain
		r.Left -= min(r.Left, a.Wanted)
		r.Advice = "pins, mip tails and resources that are not Evictable alone leave no more; unpin or release some, or raise the limit"
	}
	return r
}

func outOfRoom(err error) bool {
	return errors.Is(err, ErrOverBudget) || errors.Is(err, driver.ErrOutOfMemory)
}

// lowerCeiling takes the present use as the limit for a while, after the driver
// has run out below the budget. It reports whether evictions can then help.
func (m *Manager) lowerCeiling() bool {
	vram := &m.ledger.VRAM
	if !m.evictionsSuffice(vram, 0) {
		return false
	}
	m.alloc.Trim()
	vram.Ceiling, m.streams.ceilingUntil = max(vram.Used-vram.Returning, 1), m.streams.tick+ceilingTicks
	return true
}
