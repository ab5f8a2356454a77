package engine

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/lane"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// This file ties the Engine to the short path of plain resources: see package lane.

// CreatePlain makes a resource with no content, traits or pool, if that can be done without the lock.
// The request has its Label and At, and a buffer's Spec or a texture's Key.
func (e *Engine) CreatePlain(req *lane.Request) (registry.Handle, bool) {
	if !e.core.Lanes.Open() || req.Spec.Align != 0 {
		return registry.Handle{}, false
	}
	if req.Key != (lane.Key{}) {
		req.Kind = lane.Texture
	} else if !e.opts.AlwaysStage {
		req.Intent = alloc.Direct
	}
	var made lane.Made
	ok := e.core.Lanes.Create(req, &made)
	return made.Handle, ok
}

// lendFor lends the block of a plain resource that is about to be published, so that the next can take the short path.
func (e *Engine) lendFor(c *Creation) {
	if c.Traits != (Traits{}) || c.category != 0 || c.object.Handle == 0 || c.request.Intent == alloc.Lazy {
		return
	}
	kind := lane.Buffer
	if c.request.Texture {
		kind = lane.Texture
	}
	e.core.Lanes.Lend(kind, c.Key, &c.Spec, &c.place, &c.request, &e.ledger.Profile)
}

// adopt enters a plain resource, which the registry has just taken in, in the Engine's table.
func (e *Engine) adopt(id registry.ID, r *lane.Record) {
	res := e.entry(id)
	res.backing, res.handedOut = backing{r.Place, r.Object, r.Serial}, r.Serial != 0
	e.natives.held.anyShown = e.natives.held.anyShown || res.handedOut
	if r.Submitted {
		res.transferred = e.timeline.Open()
	}
	e.setState(id, whole)
	if r.Fresh {
		e.queueWrite(id, transfer.Write{Kind: driver.OpInit})
	}
}

// retirePlain takes over all the plain resources that were released and are not yet freed.
func (e *Engine) retirePlain() { e.retirePlainUpTo(e.timeline.Open()) }

func (e *Engine) retirePlainUpTo(last timeline.Epoch) {
	e.core.Lanes.TakeReleased(last, func(place alloc.Allocation, obj driver.Object, epoch timeline.Epoch) {
		if epoch <= e.timeline.Retired() {
			e.alloc.Destroy(&obj) // as its place may be freed before the next poll
		}
		e.retirement.add(backing{place: place, object: obj}, epoch)
	})
}

// commitPlain hands the first operation of each new plain texture to the next submit.
func (e *Engine) commitPlain() {
	e.core.Lanes.TakeFresh(func(obj driver.Object, spec *driver.Spec) {
		e.transfers.CommitOp(driver.Op{Kind: driver.OpInit, Dst: obj, Spec: *spec})
	})
}

// readyPlain does what a lane may need done before it can hand out a resource. It may unlock.
func (e *Engine) readyPlain(h registry.Handle) error {
	e.natives.cache.Add(h)
	e.commitPlain()
	if e.core.Lanes.Unsent() {
		return e.sync()
	}
	return nil
}
