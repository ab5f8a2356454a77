package engine

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// This file has the resources whose memory is shared with another process or API.

var errAway = invalid("call", "it is handed over, or was just imported; call TakeOver first")

func (t Traits) imported() bool { return t.External != nil && t.External.Imported }

// prepareExternal completes the request of a creation whose needs and pool are known.
func (c *Creation) prepareExternal() error {
	if pool := c.request.Pool; pool != nil && pool.Exportable() {
		return invalid("Pool", "it has Export, so is for objects of the program's own; set Export in the descriptor instead")
	}
	x := c.Traits.External
	if x == nil {
		return nil
	}
	err := memory.CheckImport(x, &c.request.Needs)
	c.request.SetExternal(x)
	return err
}

// Import is Create for imported memory. It waits for the object, as the program may then close its handle.
func (e *Engine) Import(c *Creation) (registry.Handle, error) {
	if err := e.enterRender("Import"); err != nil {
		return registry.Handle{}, err
	}
	defer e.leaveRender()
	e.mu.Unlock()
	h, err := e.Create(c, nil, nil)
	e.mu.Lock()
	if err != nil {
		return h, err
	}
	holder, res, err := e.onDevice(h, true)
	if err == nil {
		res.handedOut = true
		e.registry.Used(holder.Resource)
		return h, nil
	}
	if holder, stale := e.registry.Get(h); stale == nil {
		e.release(holder)
	}
	if later, ok := errors.AsType[pendingUntilFrame](err); ok { // no resource is left to wait for the room
		e.core.Starve(later.refusal, c.request.Size)
	}
	if about := errors.Unwrap(err); about != nil { // the caller names the resource
		err = about
	}
	return registry.Handle{}, err
}

// shared waits for the object of a resource that can be exported or was imported. It may unlock.
func (e *Engine) shared(h registry.Handle) (*registry.Holder, *resource, error) {
	holder, err := e.working(h)
	if err != nil {
		return nil, nil, err
	}
	unshared := func() bool { return e.registry.Resource(holder.Resource).Spec.Shared == 0 }
	var res *resource
	if !unshared() {
		if holder, res, err = e.onDevice(h, true); err != nil {
			return nil, nil, err
		}
	}
	if unshared() { // perhaps since it was replaced meanwhile
		return nil, nil, e.about(holder, invalid("call", "it was neither made with Export nor imported"))
	}
	res.handedOut = true
	e.registry.Used(holder.Resource)
	return holder, res, nil
}

// Export returns a new handle on a resource's memory.
func Export[T ~uint32](e *Engine, h registry.Handle) (s memory.Shared[T], err error) {
	if err := e.enterRender("Export"); err != nil {
		return s, err
	}
	defer e.leaveRender()
	holder, res, err := e.shared(h)
	if err != nil {
		return s, err
	}
	kind, name := e.registry.Resource(holder.Resource).Kind(), holder.Name
	if s, err = memory.Export[T](e.core, res.place); err != nil {
		return s, memory.About(kind, name, err)
	}
	return s, nil
}

// HandOver submits the release of a resource to the other users of its memory or, unless out, its acquisition from them.
func (e *Engine) HandOver(h registry.Handle, out bool) error {
	call, op := "TakeOver", driver.Op{Kind: driver.OpTakeOver}
	if out {
		call, op.Kind = "HandOver", driver.OpHandOver
	}
	if err := e.enterRender(call); err != nil {
		return err
	}
	defer e.leaveRender()
	holder, res, err := e.shared(h)
	switch {
	case err != nil:
		return err
	case out && res.away:
		return e.about(holder, errAway)
	case !out && !res.away:
		return e.about(holder, invalid(call, "it is not handed over"))
	}
	r := e.refTo(holder.Resource)
	op.Dst, op.Spec = res.object, e.registry.Resource(r.id).Spec
	res.away = true // already, so that no write is queued during the submit
	res.transferred = e.timeline.Open()
	_, err = e.submit(!e.timeline.InFrame, op)
	if e.alive(r) {
		e.resources[r.id].away = out == (err == nil)
	}
	return err
}
