package resmgr

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// publish moves c into the tables.
func (m *Manager) publish(c *creation, filled bool) {
	var id registry.ID
	c.handle, id = m.add(c.label, &c.at)
	res, record := &m.resources[id], m.registry.Resource(id)
	res.backing, res.traits, res.state = c.backing, c.traits, Ready
	record.Spec, record.Traits, record.Priority, record.Category = c.spec, c.recordedTraits(), c.traits.priority, c.category
	if len(m.ledger.Categories) > 0 || c.category != 0 { // the profile may have changed meanwhile
		c.refund()
		record.Category = m.ledger.Category(c.label.Category)
	}
	absent := c.stream != nil && c.stream.evicted() && !c.stream.tailed
	if c.object.Handle == 0 && (!c.request.Tracked || c.unplaced) && !absent {
		res.state = Pending
	}
	if c.unplaced {
		m.want(id, m.alloc.Cost(&c.request)+c.tailCost)
	}
	if s := c.stream; s != nil {
		s.id, res.stream, c.stream = id, s, nil
		m.streams.policy.Add(id, s.priority, int(record.Category))
	}
	m.settle(id)
	redundant := false
	if c.shareable() {
		key := c.key()
		redundant = m.registry.SetContent(id, c.content, &key)
	} else if c.content.Known() {
		redundant = m.registry.SetContent(id, c.content, nil)
	}

	switch {
	case c.parked != nil:
		m.keepParked(id, c.parked)
	case absent:
		m.transfers.Discard(c.payload)
	case c.request.Texture || c.payload.Bytes != nil:
		m.queueContent(id, &c.resident, c.payload, redundant)
	case filled:
		m.transfers.CountUpload(c.spec.Size, redundant)
		m.registry.Activity(id).Uploaded = c.spec.Size
	}
	if res.state == Pending {
		m.wait(id)
	}
	c.place, c.payload.Bytes, c.parked = alloc.Allocation{}, nil, nil
	m.ledger.MarkPeak()
}

func (c *creation) recordedTraits() (all trace.Traits) {
	add := func(t trace.Traits, has bool) {
		if has {
			all |= t
		}
	}
	add(trace.Immutable, c.traits.immutable)
	add(trace.Movable, c.traits.movable)
	add(trace.Evictable, c.traits.evictable)
	add(trace.Tracked, c.request.Tracked)
	add(trace.Estimated, c.request.Estimated)
	return all
}

// queueContent queues all that a new object starts with. The payload may be empty.
func (m *Manager) queueContent(id registry.ID, spec *driver.Spec, payload transfer.Payload, redundant bool) {
	if spec.Shape != driver.Buffer {
		m.queue(id, transfer.Write{Kind: driver.OpInit})
	}
	if payload.Bytes == nil {
		return
	}
	first := firstWrite(spec, payload)
	first.Redundant = redundant
	if m.queue(id, first); spec.Mips && spec.Levels > 1 {
		m.queue(id, transfer.Write{Kind: driver.OpMips})
	}
}

// firstWrite fills an object from its start.
func firstWrite(spec *driver.Spec, payload transfer.Payload) transfer.Write {
	if spec.Shape == driver.Buffer {
		return transfer.Write{Kind: driver.OpCopy, Payload: payload}
	}
	return transfer.Write{Kind: driver.OpUpload, Payload: payload, Region: spec.Level(0)}
}

// add enters a resource in the registry, and makes room for the Manager's side of it.
func (m *Manager) add(label registry.Label, at *stack.Trace) (registry.Handle, registry.ID) {
	h, id := m.registry.Add(label, at)
	for int(id) >= len(m.resources) {
		m.resources = append(m.resources, resource{})
	}
	return h, id
}

// settle tells the registry where a resource now is, and the allocator whose that place is.
func (m *Manager) settle(id registry.ID) {
	res, record := &m.resources[id], m.registry.Resource(id)
	record.Where = res.place.Where()
	record.Resident = res.object.Handle != 0 || m.tracked(id) && res.place.Placed()
	if record.Resident && res.traits.movable {
		m.alloc.Own(&res.place, id)
	}
	if s := res.stream; s != nil {
		record.Bytes += s.tail.place.Size()
		m.registry.Placed(id)
		m.describeStream(s)
		m.offer(s)
	} else {
		m.registry.Placed(id)
		m.core.Charge(id, record.Bytes)
	}
}
