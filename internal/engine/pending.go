package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// This file is the render thread's work on the backlog: it takes each pending resource to its next state.

// startAwaiting counts the room that a resource waits for in its accounts.
func (e *Engine) startAwaiting(id registry.ID, claim roomClaim) {
	e.backlog.addClaim(id, claim)
	for _, a := range e.accountsOf(id) {
		a.ChangeAwaited(0, claim.bytes)
	}
}

// stopAwaiting undoes startAwaiting.
func (e *Engine) stopAwaiting(id registry.ID) {
	claim := e.backlog.takeClaim(id)
	for _, a := range e.accountsOf(id) {
		a.ChangeAwaited(claim.bytes, 0)
	}
	if claim.content != nil {
		e.spill.Release(claim.content)
	}
}

// placeAwaiting evicts for the resources that need room, outside a frame. It may unlock.
// In a round, one that finds none keeps its content, and is tried again once there is more to be had.
func (e *Engine) placeAwaiting() error {
	if e.backlog.count(forRoom) == 0 || !e.backlog.worthSearching(e.capacity()) {
		return nil
	}
	e.backlog.unstall()
	stalled := 0
	for _, id := range slices.Clone(e.backlog.queues[forRoom]) {
		if e.backlog.queueOf(id) != forRoom {
			continue // it was released meanwhile
		}
		before := e.bytesShifted()
		err := e.findPlace(id)
		if !outOfRoom(err) || !e.streaming.inRound {
			if err != nil {
				return err
			}
			continue
		}
		e.streaming.pressure.Short = true
		if e.bytesShifted() == before && e.backlog.count(forFence) == 0 {
			stalled++
		}
	}
	e.backlog.stall(stalled, e.capacity())
	return nil
}

// bytesShifted counts all that has been evicted or moved. While it rises, a search has not been in vain.
func (e *Engine) bytesShifted() uint64 { return e.transfers.Totals.Evicted + e.transfers.Totals.Moved }

// findPlace evicts for one resource that needs room. It may unlock.
func (e *Engine) findPlace(id registry.ID) (err error) {
	r, req := e.refTo(id), e.requestFor(id)
	category, awaited := e.registry.Resource(id).Category, e.backlog.claims[id].bytes
	stillWaits := func() bool { return err == nil && e.alive(r) && e.resources[id].state == needsRoom }
	if e.resources[id].state == parked {
		err = e.unpark(r)
	}
	// A stream that starts whole could not be evicted without the place of its tail.
	if s := e.resources[id].stream; stillWaits() && s != nil && s.lacksTail() {
		tailReq := s.request(s.Floor, req.Name)
		tailReq.Awaited = awaited
		var tail backing
		search := e.mustSearch()
		err = search.place(&tail.place, &tailReq, category, tailReq.Size)
		if s.ended {
			e.destroy(&tail)
		} else {
			s.tail = tail
		}
	}
	var place alloc.Allocation
	if stillWaits() {
		req.Awaited = awaited
		search := e.mustSearch()
		err = search.place(&place, &req, category, req.Size)
	}
	if !e.alive(r) {
		e.destroy(&backing{place: place})
		return e.core.Broken
	}
	if !stillWaits() {
		return err
	}

	e.stopAwaiting(id)
	res := &e.resources[id]
	res.place = place
	switch {
	case res.traits.Tracked:
		e.setState(id, whole)
	case e.alloc.Ready(&place):
		e.setState(id, needsObject)
	default:
		e.setState(id, needsFence)
	}
	e.recordPlace(id)
	return nil
}

// unpark evicts for the RAM of a parked resource's content, and queues that. It may unlock.
// If the content cannot be read, the resource fails.
func (e *Engine) unpark(r ref) error {
	content, spec := e.backlog.claims[r.id].content, e.residentSpec(r.id)
	e.spill.Retain(content)
	defer e.spill.Release(content)
	search := e.mustSearch()
	payload, err := search.loadBuffer(suppliedSize(&spec))
	if err != nil {
		return err
	}
	e.mu.Unlock()
	err = stream.Read(content, payload.Bytes, 0)
	e.mu.Lock()
	if !e.alive(r) {
		e.transfers.Discard(payload)
		return nil
	}
	bytes := e.backlog.claims[r.id].bytes
	e.stopAwaiting(r.id)
	if err != nil {
		e.transfers.Discard(payload)
		e.fail(r.id, fmt.Errorf("its content waited in the spill file: %w", err))
		return nil
	}
	e.startAwaiting(r.id, roomClaim{bytes: bytes})
	e.setState(r.id, needsRoom)
	// The content goes before the writes that were queued meanwhile.
	res := &e.resources[r.id]
	later := res.writes
	res.writes = transfer.List{}
	e.queueContent(r.id, &spec, payload, false)
	e.transfers.Splice(&res.writes, &later)
	return nil
}

// passFences moves on the resources whose places the GPU has finished with.
func (e *Engine) passFences() {
	for id := range e.backlog.each(forFence) {
		if e.alloc.Ready(&e.resources[id].place) {
			e.setState(id, needsObject)
		}
	}
}

// makeObject makes the first object of a resource whose place is free. It may unlock.
func (e *Engine) makeObject(id registry.ID) {
	r, res := e.refTo(id), &e.resources[id]
	req, spec, b := e.requestFor(id), e.residentSpec(id), res.backing
	req.Pool, req.NoSpill = b.place.Pool(), e.evictionsSuffice(&e.ledger.VRAM, 0)
	res.backing = backing{}
	e.setState(id, making)
	err := e.makeFor(r, &b, &req, &spec)
	if err == nil && e.alive(r) && e.resources[id].traits.mapped() {
		err = e.writeInPlace(r, &b)
	}
	if !e.alive(r) {
		return
	}
	res = &e.resources[id]
	res.backing = b
	switch {
	case err == nil && res.stream != nil:
		e.streaming.rest(res.stream)
	case err == nil:
		e.setState(id, whole)
	case errors.Is(err, driver.ErrOutOfMemory) && req.NoSpill && req.Pool == nil && e.lowerCeiling():
		e.startAwaiting(id, roomClaim{bytes: e.alloc.Cost(&req)})
		e.setState(id, needsRoom)
	default:
		e.fail(id, err)
	}
	e.startUpload(id)
	if !res.state.pending() && !e.transfers.Unacquired(&res.writes) {
		e.answerPeek(id)
	}
	e.recordPlace(id)
	e.ledger.MarkPeak()
}

// makeFor makes the object of a backing that is meant for a resource. It may unlock.
// If the resource is released meanwhile, or if that fails without KeepPlace, the backing
// is freed and left zero. There is an error only if the resource lives.
func (e *Engine) makeFor(r ref, b *backing, req *alloc.Request, spec *driver.Spec) (err error) {
	b.object, err = e.alloc.Create(&b.place, req, spec)
	err = e.core.Note(err)
	if !e.alive(r) {
		e.destroy(b)
		return nil
	}
	return err
}

func (e *Engine) fail(id registry.ID, err error) {
	res := &e.resources[id]
	res.failure = err
	e.transfers.Cancel(&res.writes)
	e.setState(id, failed)
	e.registry.ForgetContent(id)
}
