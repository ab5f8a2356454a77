package engine

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// backing is a native object and its place. A resource that is pending has no object, and perhaps no place.
type backing struct {
	place  alloc.Allocation
	object driver.Object
	serial uint64 // 0 until the object is handed out
}

// Traits say how a resource is to be kept.
type Traits struct {
	Immutable, Movable, Evictable bool
	Priority                      int8
	Tracked                       bool // the program owns the object, which is only counted
	// Access is GPUOnly, or the intent of a buffer that is mapped for life.
	Access alloc.Intent
	// External is nil for ordinary memory. What it points to never changes.
	External *driver.External
}

// gpuWrites reports whether such a resource may change unseen by the Engine: by the
// program's own passes, through a mapping, or in another process.
func (t Traits) gpuWrites(spec *driver.Spec) bool {
	if t.mapped() || t.External != nil {
		return true
	}
	return spec.Usage&driver.RenderTarget != 0 || (spec.Usage&driver.Storage != 0 || spec.VulkanUsage != 0) && !t.Immutable
}

// resource is the device's side of a registry.Resource.
type resource struct {
	backing
	writes      transfer.List
	transferred timeline.Epoch // of the last transfer to or from it
	stream      *streamed      // nil unless it can be evicted
	virtual     *virtual       // nil unless it is a virtual texture, whose table the backing is
	aliases     *aliasGroup    // the memory of an aliased resource, which has no place of its own
	pool        *memory.Pool   // that it was made in, or nil
	failure     error          // why it is failed or lost
	needs       driver.Needs   // of all of it
	life        uint32         // rises when the slot is released

	state     state
	traits    Traits
	away      bool // the other users of its shared memory have it
	parent    bool // it has an entry in Engine.families
	peeked    bool // the program has asked for its object in vain, so Changed is to list the first
	handedOut bool // the program has had the native object, and may use it at any time
}

// entry returns the slot of a resource that the registry has just added.
func (e *Engine) entry(id registry.ID) *resource {
	for int(id) >= len(e.resources) {
		e.resources = append(e.resources, resource{})
	}
	return &e.resources[id]
}

// growTable makes room for n more entries in one step. Growing by many would leave four times the table's size as garbage.
func (e *Engine) growTable(n int) { e.resources = slices.Grow(e.resources, n) }

// ref names a resource across a release of the lock.
type ref struct {
	id   registry.ID
	life uint32
}

func (e *Engine) refTo(id registry.ID) ref { return ref{id, e.resources[id].life} }

func (e *Engine) alive(r ref) bool { return e.resources[r.id].life == r.life }

// residentSpec returns the spec of a resource's native object.
func (e *Engine) residentSpec(id registry.ID) driver.Spec {
	if s := e.resources[id].stream; s != nil && s.Tailed {
		return s.Spec.From(s.top)
	}
	if v := e.resources[id].virtual; v != nil {
		return v.tableSpec
	}
	return e.registry.Resource(id).Spec
}

// requestFor returns what the allocator must know to place a resource's native object.
func (e *Engine) requestFor(id registry.ID) alloc.Request {
	res, name := &e.resources[id], e.registry.Name(id)
	if res.stream != nil {
		return res.stream.request(res.stream.top, name)
	}
	req := alloc.Request{Needs: res.needs}
	e.fillRequest(&req, &e.registry.Resource(id).Spec, res.traits, name)
	if x := res.traits.External; x != nil {
		req.SetExternal(x)
	}
	return req
}

// fillRequest fills in all but the Needs of a request for a resource that is no stream.
func (e *Engine) fillRequest(req *alloc.Request, spec *driver.Spec, t Traits, name string) {
	req.Later = true
	if t.Tracked {
		req.Tracked = true
		return
	}
	req.Name, req.Texture, req.Priority = name, spec.Shape != driver.Buffer, memoryPriority(spec)
	switch {
	case t.mapped():
		req.Intent = t.Access
	case t.Movable && spec.Copyable():
		req.Class = alloc.Movable
	case spec.Usage&driver.Transient != 0:
		req.Intent = alloc.Lazy
	case !req.Texture && !e.opts.AlwaysStage:
		req.Intent = alloc.Direct
	}
}

// memoryPriority has the driver page render targets out last.
func memoryPriority(spec *driver.Spec) float32 {
	if spec.Usage&driver.RenderTarget != 0 {
		return 1
	}
	return 0
}

// recordPlace tells the registry and the ledger where a resource now is, and the allocator whose that place is.
func (e *Engine) recordPlace(id registry.ID) {
	res, record := &e.resources[id], e.registry.Resource(id)
	record.Where = res.place.Where()
	record.Resident = res.object.Handle != 0 || res.traits.Tracked && res.place.Placed()
	if record.Resident && res.traits.Movable {
		e.alloc.Own(&res.place, id)
	}
	if s := res.stream; s != nil {
		record.Bytes += s.tail.place.Size()
		e.registry.Placed(id)
		e.streaming.describe(s)
		e.streaming.recount(s)
		return
	}
	if res.virtual != nil {
		res.virtual.recount()
		e.registry.Placed(id)
		return
	}
	e.registry.Placed(id)
	e.core.Charge(id, record.Bytes)
}

// dispose ends a resource whose last handle has gone.
func (e *Engine) dispose(id registry.ID) {
	res := &e.resources[id]
	if states[res.state].queue == forRoom {
		e.stopAwaiting(id)
	}
	if res.handedOut {
		// A descriptor may yet show the resource to this frame, so its writes still count.
		e.commitWrites(id)
	} else if e.transfers.Forsake(&res.writes, e.timeline.Open()) {
		res.transferred = e.timeline.Open()
	}
	if res.parent {
		e.families.orphan(id)
	}
	if res.stream != nil {
		e.streaming.end(res.stream)
	}
	if res.virtual != nil {
		res.virtual.end()
	}
	e.core.Charge(id, 0)

	gpuMayUse := res.handedOut || res.transferred > e.timeline.Retired()
	switch {
	case res.aliases != nil:
		e.retire(res.backing)
		res.aliases.members--
		if res.aliases.members == 0 {
			e.retire(backing{place: res.aliases.place})
		}
	case res.object.Handle != 0 && (gpuMayUse || e.info.RenderThreadOnly):
		e.retire(res.backing)
	default:
		e.destroy(&res.backing)
	}
	e.setState(id, released)
	*res = resource{life: res.life + 1}
}

// retire has a backing destroyed once the GPU is done with the open epoch.
func (e *Engine) retire(b backing) {
	if held := &e.natives.held; held.specs[b.serial] != nil {
		e.alloc.Disown(&b.place)
		b.place.Offer(false)
		held.released = append(held.released, b)
		return
	}
	for _, view := range e.views.take(b.serial) {
		e.retirement.add(view, e.timeline.Open())
	}
	e.retirement.add(b, e.timeline.Open())
}

// destroy ends a backing that the GPU does not use.
func (e *Engine) destroy(b *backing) {
	for _, view := range e.views.take(b.serial) {
		e.alloc.Destroy(&view.object)
	}
	e.alloc.Destroy(&b.object)
	if b.place.Placed() {
		e.alloc.Free(&b.place)
	}
}

// undo is destroy for a call that failed, which keeps no block that it opened.
func (e *Engine) undo(b *backing) {
	e.alloc.Destroy(&b.object)
	if b.place.Placed() {
		e.alloc.Cancel(&b.place)
	}
}
