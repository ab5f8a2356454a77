package engine

import (
	"cmp"
	"fmt"

	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// This file has the two halves of Use, for a program that keeps native objects. Both are recording calls.

// absent is an ErrPending for a resource that has no native object at present.
type absent struct{ evicted bool }

func (a absent) Error() string {
	if !a.evicted {
		return "it has no native object yet; Changed lists it once it has"
	}
	return "it is evicted; mark it as used, and Changed lists it once it is back"
}

func (absent) Is(target error) bool { return target == ErrPending }

// Peek gives a handle's native object as it is, with its writes submitted. It counts no use, and waits for no memory.
func (e *Engine) Peek(h registry.Handle, out *Native) error {
	if err := e.enterRecording("Peek"); err != nil {
		return err
	}
	defer e.leaveRender()
	for synced := false; !e.showHeld(h, out); synced = true {
		holder, err := e.working(h)
		if err == nil {
			err = e.notVirtual(holder, useVirtual)
		}
		if err != nil {
			return err
		}
		id, name := holder.Resource, holder.Name
		res, kind := &e.resources[id], e.registry.Resource(id).Kind()
		switch {
		case !synced && !e.arriving(res) && (res.state == needsObject || !res.writes.Empty() || e.transfers.Behind()):
			err = e.sync()
		case res.object.Handle == 0 || e.transfers.Unacquired(&res.writes):
			res.peeked = true
			err = cmp.Or[error](res.failure, absent{evicted: !res.state.pending() && res.object.Handle == 0})
		default:
			if s := res.stream; s != nil && s.gpuWrites {
				e.streaming.forgetContent(s)
			}
			e.handOut(id, out)
			return nil
		}
		if err != nil {
			return memory.About(kind, name, err)
		}
	}
	return nil
}

// answerPeek has Changed list a resource that Peek was asked for in vain.
func (e *Engine) answerPeek(id registry.ID) {
	if e.resources[id].peeked {
		for h := range e.registry.Handles(id) {
			e.noteChange(h)
		}
	}
}

// MarkUsed counts a use of each handle. It goes on after an error, and returns the first.
func (e *Engine) MarkUsed(handles []registry.Handle) (first error) {
	const batch = 256 // under one hold of the lock
	var ignored Native
	for len(handles) > 0 {
		if h := handles[0]; e.Cached(h) != nil || registry.IsOutside(h) && e.core.Lanes.Use(h, e.useExpiry(h), &ignored) {
			handles = handles[1:]
			continue
		}
		if err := e.enterRecording("MarkUsed"); err != nil {
			return err
		}
		count := min(batch, len(handles))
		for _, h := range handles[:count] {
			if err := e.markUsed(h); err != nil && first == nil {
				first = fmt.Errorf("mark as used: %w", err)
			}
		}
		e.leaveRender()
		handles = handles[count:]
	}
	return first
}

func (e *Engine) markUsed(h registry.Handle) error {
	holder, err := e.working(h)
	if err == nil {
		e.countUse(holder)
	}
	return err
}
