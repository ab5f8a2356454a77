package engine

import (
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// This file has the calls with which a program steers streaming.

// steer takes the lock, records a call, and runs it on a handle's stream unless that has none.
func (e *Engine) steer(h registry.Handle, call trace.Steering, value int, run func(*registry.Holder, *streamed) error) error {
	e.mu.Lock()
	defer e.unlock()
	holder, err := e.working(h)
	if err == nil && e.resources[holder.Resource].virtual != nil {
		return e.steerVirtual(holder, e.resources[holder.Resource].virtual, call)
	}
	if err != nil || e.resources[holder.Resource].stream == nil {
		return err
	}
	e.registry.Steered(holder, call, uint64(value))
	if err := run(holder, e.resources[holder.Resource].stream); err != nil {
		return e.about(holder, e.core.Note(err))
	}
	return nil
}

// Prefetch asks for a stream's levels ahead of its use.
func (e *Engine) Prefetch(h registry.Handle) error {
	return e.steer(h, trace.Prefetch, 0, func(holder *registry.Holder, s *streamed) error {
		e.streaming.retry(s)
		e.seePrefetch(holder, s)
		e.streaming.notePrefetch(s)
		return nil
	})
}

// Hint gives the finest level of a texture that the program needs.
func (e *Engine) Hint(h registry.Handle, level int) error {
	return e.steer(h, trace.Hint, level, func(_ *registry.Holder, s *streamed) error {
		if s.Tailed {
			s.ownHint = min(level, s.Floor)
			s.hint = s.ownHint // as the trace now has it
			e.followSight(s)
		}
		if e.streaming.usedNow(s) {
			e.streaming.wish(s, useWishTicks)
		}
		return nil
	})
}

// Pin has all of a stream brought back and kept. If a lease is in the way, it asks for more.
func (e *Engine) Pin(h registry.Handle) error {
	for {
		err := e.steer(h, trace.Pin, 0, e.pin)
		e.mu.Lock()
		again := e.core.Lease.Rescue(err)
		e.mu.Unlock()
		if !again {
			return err
		}
	}
}

func (e *Engine) pin(holder *registry.Holder, s *streamed) error {
	if holder.Pinned {
		return nil
	}
	err := e.addPin(s)
	holder.Pinned = err == nil
	return err
}

func (e *Engine) addPin(s *streamed) error {
	first := s.pins == 0
	for _, a := range e.accountsOf(s.id) {
		contested := first && a != nil && !a.Warns() && (s.top > 0 || a.Awaited() > 0)
		if contested && !e.couldHoldSoon(a, alloc.Evictable, s.cost) {
			return e.refuse(a, s.cost)
		}
	}
	s.pins++
	s.denials = 0
	e.streaming.recount(s)
	// A pin keeps its whole block, which a create that has been accepted may count on.
	if vram := &e.ledger.VRAM; first && e.backlog.hopeful() && !e.couldHoldSoon(vram, alloc.Fixed, 0) {
		e.dropPin(s)
		return e.refuse(vram, s.cost)
	}
	e.streaming.wish(s, 1)
	return nil
}

// Unpin undoes Pin.
func (e *Engine) Unpin(h registry.Handle) error {
	return e.steer(h, trace.Unpin, 0, func(holder *registry.Holder, _ *streamed) error {
		e.unpin(holder)
		return nil
	})
}

func (e *Engine) unpin(holder *registry.Holder) {
	if holder.Pinned {
		holder.Pinned = false
		e.dropPin(e.resources[holder.Resource].stream)
	}
}

func (e *Engine) dropPin(s *streamed) {
	s.pins--
	e.streaming.recount(s)
}

// WaitResident returns once all of a resource is on the device.
func (e *Engine) WaitResident(h registry.Handle) error {
	if err := e.enterRender("WaitResident"); err != nil {
		return err
	}
	defer e.leaveRender()
	if holder, err := e.working(h); err == nil && e.resources[holder.Resource].virtual != nil {
		return e.waitForTiles(h)
	}
	holder, res, err := e.onDevice(h, true)
	if err == nil && res.stream != nil {
		e.registry.Steered(holder, trace.WaitResident, 0)
		e.streaming.use(res.stream)
		if sight := res.stream.sight; sight != nil {
			sight.wantedAt = e.streaming.tick
		}
	}
	return err
}

// Streaming reports whether levels are still on their way, or may yet be.
func (e *Engine) Streaming() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.moreToCome() || !e.awaitFeedback() || e.moreToCome() {
		e.watching.doubting = false
		return true
	}
	return e.inDoubt()
}

// moreToCome reports whether further rounds may change anything, with no call in between.
func (e *Engine) moreToCome() bool {
	st := &e.streaming
	mayGrant := len(st.wishes) > 0 && (st.wished || e.retirement.count() > 0)
	creating := e.backlog.count(forFence) > 0 || e.backlog.hopeful() || e.transfers.Uploading()
	return st.unsettled || len(st.upgrades)+len(st.urgent) > 0 || mayGrant || creating || e.tiling.busy()
}

// SetProfile changes the budgets.
func (e *Engine) SetProfile(p budget.Profile) error {
	return e.core.SetProfile(p, func() {
		for id, claim := range e.backlog.claims {
			for _, a := range e.accountsOf(id) {
				a.ChangeAwaited(0, claim.bytes)
			}
		}
		e.backlog.unstall()
		e.streaming.restart()
		e.tiling.restart()
	})
}
