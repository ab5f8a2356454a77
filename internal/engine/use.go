package engine

import (
	"cmp"
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// Use gives a handle's native object, once that is there and its writes are submitted. It is a recording call.
func (e *Engine) Use(h registry.Handle, out *Native) error {
	if entry := e.Cached(h); entry != nil {
		*out = entry.Object
		if entry.Serves(h) {
			return nil
		}
	}
	if registry.IsOutside(h) && e.timeline.InFrame && e.core.Lanes.Use(h, e.useExpiry(h), out) {
		return nil
	}
	return e.useLocked(h, out)
}

func (e *Engine) useLocked(h registry.Handle, out *Native) error {
	if err := e.enterRecording("Use"); err != nil {
		return err
	}
	defer e.leaveRender()
	if e.core.Broken == nil && !e.timeline.InFrame && e.piledUp() {
		if err := e.sync(); err != nil {
			return err
		}
	}
	if e.core.Broken == nil && e.core.Lanes.Owns(h) {
		if err := e.readyPlain(h); err != nil {
			return err
		}
		e.mu.Unlock() // a lane may take the lock
		ok := e.core.Lanes.Use(h, e.useExpiry(h), out)
		e.mu.Lock()
		if ok {
			return nil
		}
	}
	if e.showHeld(h, out) {
		return e.markUsed(h)
	}

	holder, res, err := e.onDevice(h, false)
	if err != nil {
		return err
	}
	if e.showHeld(h, out) { // it was replaced meanwhile
		return e.markUsed(h)
	}
	e.handOut(holder.Resource, out)
	until := e.countUse(holder)
	if res.writes.Empty() {
		e.natives.cache.Add(h).Set(h, out, until)
	}
	return nil
}

// showHeld gives the object that a live handle shows until the next BeginFrame, if there is one.
func (e *Engine) showHeld(h registry.Handle, out *Native) bool {
	old, held := e.natives.held.shown[h]
	if !held {
		return false
	}
	*out = old
	_, err := e.working(h)
	return err == nil
}

// countUse records a use, and returns the last spell in which no other need be recorded.
func (e *Engine) countUse(holder *registry.Holder) (until uint32) {
	e.registry.Used(holder.Resource)
	if s := e.resources[holder.Resource].stream; s != nil {
		e.streaming.use(s)
		e.seeUse(holder, s)
		return uint32(e.streaming.spell)
	}
	return e.useExpiry(holder.Handle())
}

// useExpiry returns the spell after which a Use must be recorded again. It differs by handle, so that no one frame records every use.
func (e *Engine) useExpiry(h registry.Handle) uint32 {
	return uint32(e.streaming.spell) + registry.UsePeriod + uint32(h.Index())%registry.UsePeriod
}

// handOut gives the program a resource's object.
func (e *Engine) handOut(id registry.ID, out *Native) {
	e.resources[id].handedOut, e.natives.held.anyShown = true, true
	e.describeNative(id, out)
}

func (e *Engine) describeNative(id registry.ID, out *Native) {
	res := &e.resources[id]
	*out = e.nativeOf(&res.backing)
	out.Size = e.registry.Resource(id).Spec.Size
	if res.stream != nil {
		out.Level = uint16(res.stream.top)
	}
}

// nativeOf hands out a backing's object.
func (e *Engine) nativeOf(b *backing) Native {
	obj := &b.object
	return Native{
		Handle: obj.Handle, Offset: obj.Offset, View: obj.View, Layout: obj.Layout,
		Serial: e.natives.serialOf(b), OpenGL: e.info.API == driver.OpenGL,
	}
}

// piledUp reports whether a program without frames has released so much that Use should retire it.
func (e *Engine) piledUp() bool {
	e.retirePlain()
	vram := &e.ledger.VRAM
	return e.retirement.count() >= 1024 || e.alloc.Doomed(vram) >= min(vram.Limit()/16, 32<<20)
}

// onDevice waits until a handle's resource has something to show, or all its levels. It may unlock.
// It also submits the resource's writes. What it returns is good until the lock is released.
func (e *Engine) onDevice(h registry.Handle, allLevels bool) (*registry.Holder, *resource, error) {
	if len(e.tiling.virtuals) > 0 {
		if holder, err := e.working(h); err == nil && e.resources[holder.Resource].virtual != nil {
			return nil, nil, e.notVirtual(holder, useVirtual)
		}
	}
	return e.awaitObject(h, allLevels)
}

// awaitObject is onDevice for any resource, the table of a virtual texture included. It may unlock.
func (e *Engine) awaitObject(h registry.Handle, allLevels bool) (*registry.Holder, *resource, error) {
	var polled, retried bool
	var synced driver.Object
	for {
		holder, err := e.working(h)
		if err != nil {
			return nil, nil, err
		}
		id, name := holder.Resource, holder.Name
		res, kind := &e.resources[id], e.registry.Resource(id).Kind()
		switch s := res.stream; {
		case res.state == failed:
			err = res.failure
		case res.state == parked || res.state == needsRoom:
			polled = false
			err = e.unlessFrozen(e.findPlace(id))
		case res.state.pending() && !polled:
			polled = true
			err = e.poll()
		case res.state.pending():
			err = e.reclaimOrPending()
		case s != nil && s.top > 0 && (allLevels || !s.Tailed):
			retried = retried || e.streaming.dropFailures(s)
			if err = e.unlessFrozen(e.streaming.restore(s)); errors.Is(err, ErrPending) && e.frozen() && !s.ended {
				err = cmp.Or(e.demand(s, retryTicks), err)
			}
		// Writes that other goroutines queue after one sync need not be waited for.
		case (!res.writes.Empty() || e.transfers.Behind()) && res.object != synced:
			synced = res.object
			e.commitWrites(id)
			err = e.sync()
		default:
			if s != nil && s.demandedUntil != 0 && (allLevels || !s.Tailed) {
				s.demandedUntil = e.streaming.tick
			}
			return holder, res, nil
		}
		if err != nil {
			return nil, nil, memory.About(kind, name, err)
		}
	}
}

// reclaimOrPending is reclaim for a caller that cannot go on without the memory. It may unlock.
func (e *Engine) reclaimOrPending() error {
	more, err := e.reclaim()
	if err == nil && !more {
		return ErrPending
	}
	return err
}
