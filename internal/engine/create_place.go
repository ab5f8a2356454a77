package engine

import (
	"errors"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// placeOrAwait places a new resource that counts for bytes in its category. It may unlock.
// If only evictions can make room, it leaves the place for the render thread to find.
func (e *Engine) placeOrAwait(c *Creation, bytes uint64) error {
	for {
		category := e.core.Category(c.category)
		if category.DeniesNew(bytes) {
			return e.awaitCategory(c, category, bytes)
		}
		err := e.place(&c.place, &c.request)
		if err == nil {
			c.reserved = category.Reserve(bytes)
			return nil
		}
		if err = e.awaitEvictions(c, err); !e.core.Lease.Rescue(err) {
			return err
		}
	}
}

// awaitCategory returns nil if c can wait until evictions make room in its category, and else the refusal.
func (e *Engine) awaitCategory(c *Creation, category *ledger.Account, bytes uint64) error {
	if !e.evictionsSuffice(category, bytes) {
		return e.refuse(category, bytes)
	}
	vram := &e.ledger.VRAM
	if vram.Action != budget.Evict && vram.RoomLater()+e.alloc.Slack(vram)+category.Evictable() >= bytes {
		c.awaited = e.alloc.Cost(&c.request)
		return nil
	}
	return e.awaitEvictions(c, e.refuse(vram, bytes))
}

// awaitEvictions returns nil if c can wait until evictions make room in vram, and else the refusal.
func (e *Engine) awaitEvictions(c *Creation, refusal error) error {
	vram := &e.ledger.VRAM
	if !outOfRoom(refusal) || c.request.Pool != nil || e.alloc.Account(&c.request) != vram {
		return refusal
	}
	cost := e.alloc.Cost(&c.request) + e.missingTailCost(c.stream)
	switch {
	case vram.Action == budget.Evict && vram.Evictable() > 0 && e.couldHoldSoon(vram, c.request.Class, cost):
		c.awaited = cost
		return nil
	case e.streaming.everEvicted && errors.Is(refusal, ledger.ErrOverBudget):
		return e.refuse(vram, c.request.Size)
	}
	return refusal
}

// missingTailCost returns the room that a stream, which may be nil, has yet to get for its tail.
func (e *Engine) missingTailCost(s *streamed) uint64 {
	if s == nil || !s.lacksTail() {
		return 0
	}
	tail := s.request(s.Floor, "")
	return e.alloc.Cost(&tail)
}

// placeStream finds the places of a new Evictable resource. It may unlock.
//
// It starts whole if the budget has that free, or if it cannot be evicted yet, and
// else with its tail alone. The result is the part of data that is to be uploaded.
func (e *Engine) placeStream(c *Creation, data []byte, src Source) ([]byte, error) {
	s := c.stream
	s.cost = e.alloc.Cost(&c.request)
	if err := e.keepContent(s, data, src); err != nil {
		return nil, err
	}
	if err := e.placeNewTail(s, c.Label.Name); err != nil {
		return nil, err
	}
	vram, category := &e.ledger.VRAM, e.core.Category(c.category)
	bytes := c.request.Size + s.tail.place.Size()
	evicts := vram.Action == budget.Evict || category != nil && category.Action == budget.Evict
	if !s.stored() || !evicts {
		cost := s.cost + e.missingTailCost(s)
		if s.lacksTail() && (category == nil || category.Action != budget.Fail) && e.evictionsSuffice(vram, cost) {
			c.awaited = cost
			return data, nil
		}
		return data, e.placeOrAwait(c, bytes)
	}

	roomy := c.request
	roomy.Later, roomy.Quiet, roomy.Spare = false, true, e.reserve()
	switch {
	case category.DeniesNew(bytes) && category.Action == budget.Fail:
		return nil, category.Refuse(bytes)
	case !s.lacksTail() && !category.DeniesNew(bytes) && e.alloc.Place(&c.place, &roomy) == nil:
		c.reserved = category.Reserve(bytes)
		return data, nil
	case !s.Tailed && !e.couldBringIn(&c.request):
		// With no tail to show, it could never be used.
		return nil, e.refuse(e.alloc.Account(&c.request), bytes)
	}

	s.top, s.tailMade, s.tailFresh = s.Floor, true, true
	e.streaming.everEvicted = true
	if !s.Tailed {
		return nil, nil
	}
	if data != nil {
		data = data[s.Offset(s.Floor):]
	}
	e.undo(&s.tail) // the resource's own backing is its tail for now
	c.request = s.request(s.Floor, c.Label.Name)
	return data, e.placeOrAwait(c, c.request.Size)
}

// placeNewTail gives a new stream the place of its tail, if that is free. It may unlock.
func (e *Engine) placeNewTail(s *streamed, name string) error {
	if !s.Tailed {
		return nil
	}
	req, place := s.request(s.Floor, name), &s.tail.place
	placed := e.place(place, &req) == nil
	if !placed || place.Dedicated() || !e.alloc.Ready(place) || e.info.RenderThreadOnly {
		return nil
	}
	// Its block is made at once, since the driver may have no memory left when the tail is needed.
	if err := e.alloc.Commit(place, &req, driver.Object{}); !outOfRoom(err) {
		return err
	}
	_ = e.place(place, &req) // the refusal has freed it, and later the budget may have no room
	return nil
}

// keepContent sees that a new stream's content can be had again, unless the GPU makes it. It may unlock.
func (e *Engine) keepContent(s *streamed, data []byte, src Source) (err error) {
	s.blank = data == nil
	if s.blank || s.Spec.Mips {
		return nil
	}
	s.source = src
	if src == nil {
		if s.copy, err = e.spill.Keep(data); err != nil {
			return err
		}
	}
	e.mu.Unlock()
	s.hashes = s.Hash(data)
	e.mu.Lock()
	return nil
}

// place finds memory. If the budget has none free, it takes that of released resources.
func (e *Engine) place(al *alloc.Allocation, req *alloc.Request) error {
	err := e.alloc.PlaceAhead(al, req)
	if err != nil && errors.Is(err, ledger.ErrOverBudget) && e.alloc.Account(req).Warns() {
		return e.alloc.Overspend(al, req)
	}
	return err
}
