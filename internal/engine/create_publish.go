package engine

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// publish moves a creation into the tables, and gives it its handle. filled is the size of its content.
func (e *Engine) publish(c *Creation, filled uint64) {
	var id registry.ID
	c.handle, id = e.registry.Add(c.Label, &c.At)
	res, record := e.entry(id), e.registry.Resource(id)
	res.backing, res.traits, res.needs, res.aliases = c.backing, c.Traits, c.request.Needs, c.aliases
	res.pool, res.away = c.Pool, c.Traits.imported()
	record.Spec, record.Traits, record.Priority = c.Spec, c.recordedTraits(), c.Traits.Priority
	// The profile may have changed since the room was reserved, so the category is looked up again.
	record.Category = e.ledger.Category(c.Label.Category)
	record.Charged = c.reserved.Commit(e.core.Category(record.Category))
	if c.stream != nil {
		res.stream = c.stream
		e.streaming.add(c.stream, id)
	}
	if c.virtual != nil {
		res.virtual, record.Spec = c.virtual, c.virtual.spec
		e.tiling.add(c.virtual, id)
	}
	if c.awaited != 0 {
		e.startAwaiting(id, roomClaim{c.awaited, c.parked})
	}
	e.setState(id, e.firstState(c))

	if c.aliases != nil {
		c.aliases.record(e, id)
	} else {
		e.recordPlace(id)
		e.publishContent(c, id, filled)
	}
	if v := c.virtual; v != nil {
		e.registry.MakeVirtual(id, v.layout, v.atlasAsked)
	}
	c.backing, c.payload.Bytes, c.parked, c.stream = backing{}, nil, nil, nil
	e.ledger.MarkPeak()
}

func (e *Engine) firstState(c *Creation) state {
	switch {
	case c.parked != nil:
		return parked
	case c.awaited != 0:
		return needsRoom
	case c.stream != nil && (c.object.Handle != 0 || !c.place.Placed()):
		return c.stream.restingState()
	case c.object.Handle != 0 || c.Traits.Tracked:
		return whole
	case e.alloc.Ready(&c.place):
		return needsObject
	}
	return needsFence
}

// publishContent records what a new resource holds, and queues its upload.
func (e *Engine) publishContent(c *Creation, id registry.ID, filled uint64) {
	redundant := false
	if c.mayHaveTwin() {
		key := c.twinKey()
		redundant = e.registry.SetContent(id, c.content, &key)
	} else if c.content.Known() {
		redundant = e.registry.SetContent(id, c.content, nil)
	}
	switch s := c.stream; {
	case c.parked != nil: // it is queued when there is room
	case c.Traits.imported(): // it has its content and its layout
	case s != nil && s.evicted() && !s.Tailed:
		e.transfers.Discard(c.payload)
	case c.filledSize != 0:
		e.transfers.CountUpload(c.filledSize, redundant)
		e.registry.Activity(id).Uploaded = c.filledSize
		e.queueMips(id, c.residentSpec())
	case c.request.Texture || c.payload.Bytes != nil:
		e.queueContent(id, c.residentSpec(), c.payload, redundant)
		e.startUpload(id)
	case filled > 0:
		e.transfers.CountUpload(filled, redundant)
		e.registry.Activity(id).Uploaded = filled
	}
}

func (c *Creation) recordedTraits() (all trace.Traits) {
	add := func(t trace.Traits, has bool) {
		if has {
			all |= t
		}
	}
	add(trace.Immutable, c.Traits.Immutable)
	add(trace.Movable, c.Traits.Movable)
	add(trace.Evictable, c.Traits.Evictable)
	add(trace.Tracked, c.Traits.Tracked)
	add(trace.Internal, c.internal)
	add(trace.Estimated, c.request.Estimated)
	add(trace.Tiled, c.virtual != nil)
	add(trace.Upload, c.Traits.Access == alloc.Upload)
	add(trace.Readback, c.Traits.Access == alloc.Readback)
	add(trace.Dynamic, c.Traits.Access == alloc.Dynamic)
	return all
}

// queueContent queues all that a new object starts with. The payload may be empty.
func (e *Engine) queueContent(id registry.ID, spec *driver.Spec, payload transfer.Payload, redundant bool) {
	if spec.Shape != driver.Buffer {
		e.queueWrite(id, transfer.Write{Kind: driver.OpInit})
	}
	if payload.Bytes == nil {
		return
	}
	first := firstWrite(spec, payload)
	first.Redundant = redundant
	e.queueWrite(id, first)
	e.queueMips(id, spec)
}

func (e *Engine) queueMips(id registry.ID, spec *driver.Spec) {
	if spec.Mips && spec.Levels > 1 {
		e.queueWrite(id, transfer.Write{Kind: driver.OpMips})
	}
}

// firstWrite fills an object from its start.
func firstWrite(spec *driver.Spec, payload transfer.Payload) transfer.Write {
	if spec.Shape == driver.Buffer {
		return transfer.Write{Kind: driver.OpCopy, Payload: payload}
	}
	return transfer.Write{Kind: driver.OpUpload, Payload: payload, Region: spec.Plane(0, 0)}
}
