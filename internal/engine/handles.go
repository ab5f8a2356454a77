package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/base/prefetch"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// holder looks a handle up. It still works on a lost device.
func (e *Engine) holder(h registry.Handle) (*registry.Holder, error) {
	if e.core.Closed() {
		return nil, memory.ErrClosed
	}
	holder, err := e.registry.Get(h)
	if err != nil {
		return nil, e.endings.Explain(h, err)
	}
	return holder, nil
}

// working is holder for calls that need the device.
func (e *Engine) working(h registry.Handle) (*registry.Holder, error) {
	if e.core.Broken != nil {
		return nil, e.core.Broken
	}
	return e.holder(h)
}

// about puts the kind and name of a holder's resource before an error.
func (e *Engine) about(holder *registry.Holder, err error) error {
	return memory.About(e.registry.Resource(holder.Resource).Kind(), holder.Name, err)
}

// Describe returns what a handle's resource was made with.
func (e *Engine) Describe(h registry.Handle) (registry.Label, driver.Spec, Traits, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	holder, err := e.holder(h)
	if err != nil {
		return registry.Label{}, driver.Spec{}, Traits{}, err
	}
	return holder.Label, e.registry.Resource(holder.Resource).Spec, e.resources[holder.Resource].traits, nil
}

// Retain returns a second handle on a resource.
func (e *Engine) Retain(h registry.Handle) (registry.Handle, error) {
	var at stack.Trace
	stack.Capture(&at)
	e.mu.Lock()
	defer e.unlock()
	holder, err := e.holder(h)
	if err != nil {
		return registry.Handle{}, fmt.Errorf("retain: %w", err)
	}
	next := e.registry.Retain(holder, &at)
	e.shareWatch(h, next)
	return next, nil
}

// Transfer returns a new handle in place of h. The new one gets its pin, and its place among the changes.
func (e *Engine) Transfer(h registry.Handle) (registry.Handle, error) {
	var at stack.Trace
	stack.Capture(&at)
	e.mu.Lock()
	defer e.unlock()
	holder, err := e.holder(h)
	if err != nil {
		return registry.Handle{}, fmt.Errorf("move: %w", err)
	}
	next := e.registry.Retain(holder, &at)
	e.shareWatch(h, next)
	if holder.Changed {
		e.natives.inherit(h, next)
		e.noteChange(next)
	}
	if holder.Pinned {
		heir, _ := e.registry.Get(next)
		heir.Pinned, holder.Pinned = true, false
		e.registry.Steered(heir, trace.Pin, 0)
	}
	if e.opts.TraceReleases {
		e.endings.Add(h, true, &at)
	}
	e.release(holder)
	return next, nil
}

// Release makes a handle stale. It is told the name of the scope that releases the handle, if one does.
func (e *Engine) Release(h registry.Handle, scope string) error {
	if registry.IsOutside(h) && e.core.Lanes.Release(h) {
		return nil
	}
	e.mu.Lock()
	holder, err := e.holder(h)
	prefetch.Element(e.resources, e.registry.Expect(h))
	if shown := e.natives.cache.Find(h); shown != nil {
		prefetch.Value(shown)
	}
	if err != nil {
		e.mu.Unlock()
		return fmt.Errorf("release: %w", err)
	}
	if scope != "" {
		e.registry.Outlived(holder, scope)
	}
	if e.opts.TraceReleases {
		e.traceRelease(h)
	}
	e.release(holder)
	return e.unlockAndEndOrphans()
}

func (e *Engine) traceRelease(h registry.Handle) {
	var at stack.Trace
	stack.Capture(&at)
	e.endings.Add(h, false, &at)
}

func (e *Engine) release(holder *registry.Holder) {
	id, h := holder.Resource, holder.Handle()
	e.unpin(holder)
	e.unwatch(h)
	if len(e.tiling.virtuals) > 0 && e.resources[id].virtual != nil {
		e.resources[id].virtual.loseHandle()
	}
	if e.registry.Release(holder) {
		e.dispose(id)
	}
	e.natives.forget(h) // last, as its atomic store would keep the cache misses above from overlapping
}

// Replace makes old, and the handles that are related to it by Retain, name the resource of with, which it releases.
func (e *Engine) Replace(old, with registry.Handle) error {
	e.mu.Lock()
	err := e.rebind(old, with)
	return errors.Join(err, e.unlockAndEndOrphans())
}

func (e *Engine) rebind(old, with registry.Handle) error {
	holder, err := e.working(old)
	if err != nil {
		return fmt.Errorf("replace: %w", err)
	}
	to, err := e.working(with)
	switch {
	case err != nil:
		return fmt.Errorf("replace with: %w", err)
	case old == with:
		return e.about(holder, invalid("replacement", "it is the same handle"))
	}
	if err := cmp.Or(e.notVirtual(holder, makeAnother), e.notVirtual(to, makeAnother)); err != nil {
		return err
	}
	// A program that keeps the old object must be given the new one in its place, so it cannot be left to arrive later.
	if next := &e.resources[to.Resource]; e.transfers.Unacquired(&next.writes) {
		next.handedOut = next.handedOut || e.resources[holder.Resource].handedOut
	}
	leave := func(h *registry.Holder) {
		e.unpin(h)
		e.moveWatch(h.Handle(), to.Resource)
		e.holdBack(h.Handle(), h.Resource)
		e.noteChange(h.Handle())
	}
	if id := holder.Resource; id != to.Resource && e.registry.Rebind(holder, to, leave) {
		e.dispose(id)
	}
	e.release(to)
	return nil
}
