package engine

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// Use returns a handle's native object, once that is there and its writes are submitted.
// The result is good until the render thread's next call.
func (e *Engine) Use(h registry.Handle) (*Native, error) {
	if registry.IsOutside(h) && e.rendering.CompareAndSwap(false, true) {
		var n *Native
		if e.timeline.InFrame {
			n = e.usePlain(h)
		}
		e.rendering.Store(false)
		if n != nil {
			return n, nil
		}
	}
	return e.useLocked(h)
}

func (e *Engine) useLocked(h registry.Handle) (*Native, error) {
	if err := e.enterRender("Use"); err != nil {
		return nil, err
	}
	defer e.leaveRender()
	plain := e.core.Broken == nil && e.core.Lanes.Owns(h)
	if plain {
		e.natives.entry(h)
		e.commitPlain()
	}
	if e.core.Broken == nil && (plain && e.unsentTextures || !e.timeline.InFrame && e.piledUp()) {
		if err := e.sync(); err != nil {
			return nil, err
		}
	}
	if plain {
		e.mu.Unlock() // a lane may take the lock
		n := e.usePlain(h)
		e.mu.Lock()
		if n != nil {
			return n, nil
		}
	}
	holder, res, err := e.onDevice(h, false)
	if err != nil {
		return nil, err
	}
	res.handedOut = true
	e.registry.Used(holder.Resource)
	n := e.natives.entry(h)
	*n = e.nativeOf(&res.backing)
	n.key, n.Size = keyOf(h), e.registry.Resource(holder.Resource).Spec.Size
	if s := res.stream; s != nil {
		e.streaming.use(s)
		n.Until, n.Level = uint32(e.streaming.loan), uint16(s.top)
	} else {
		n.Until = e.useExpiry(h)
	}
	if res.writes.Empty() {
		n.Valid = 1
	}
	return n, nil
}

// useExpiry returns the loan after which a Use must be recorded again. It differs by handle, so that no one frame records every use.
func (e *Engine) useExpiry(h registry.Handle) uint32 {
	return uint32(e.streaming.loan) + registry.UsePeriod + uint32(h.Index())%registry.UsePeriod
}

// nativeOf hands out a backing's object.
func (e *Engine) nativeOf(b *backing) Native {
	obj := &b.object
	n := Native{Handle: obj.Handle, Offset: obj.Offset, View: obj.View, Layout: obj.Layout, OpenGL: e.info.API == driver.OpenGL}
	n.Serial = e.natives.serialOf(b)
	return n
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
			err = e.findPlace(id)
		case res.state.pending() && !polled:
			polled = true
			err = e.poll()
		case res.state.pending():
			err = e.reclaimOrPending()
		case s != nil && s.top > 0 && (allLevels || !s.Tailed):
			if !retried {
				e.streaming.retry(s)
			}
			retried = true
			err = e.streaming.restore(s)
		// Writes that other goroutines queue after one sync need not be waited for.
		case (!res.writes.Empty() || e.transfers.Behind()) && res.object != synced:
			synced = res.object
			err = e.sync()
		default:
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
