package engine

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// A frame moves at most so many resources, as each costs a new native object.
const maxMovesPerFrame = 512

// defragment moves resources out of sparse blocks, within a frame's allowance. It may unlock.
func (e *Engine) defragment() error {
	var moved uint64
	for range maxMovesPerFrame {
		id, ok := e.alloc.NextMove(alloc.Movable)
		if !ok {
			id, ok = e.alloc.NextMove(alloc.Evictable)
		}
		if !ok {
			return nil
		}
		size := e.resources[id].place.Size()
		if moved > 0 && moved+size > e.opts.MoveBytesPerFrame {
			return nil
		}
		done, err := e.move(id)
		switch {
		case errors.Is(err, driver.ErrOutOfMemory):
			return nil // nothing is lost, and the frame can go on
		case err != nil:
			return err
		case done:
			moved += size
		}
	}
	return nil
}

// move gives a resource a new place and object, unless there is no room or it is released. It may unlock.
func (e *Engine) move(id registry.ID) (done bool, err error) {
	r, res := e.refTo(id), &e.resources[id]
	req, spec := e.requestFor(id), e.residentSpec(id)
	var next backing
	if !e.alloc.PlaceMove(&next.place, &res.place, &req) {
		return false, nil
	}
	_, typ := res.place.Memory()
	req.Types = 1 << typ // a move never spills to a worse heap
	if err = e.makeFor(r, &next, &req, &spec); err != nil || !e.alive(r) {
		return false, err
	}
	top := 0
	if s := e.resources[id].stream; s != nil {
		top = s.top
	}
	old := e.install(id, next, top, true)
	e.transfers.Totals.Moved += old.place.Size()
	e.retire(old)
	return true, nil
}

// install puts a resource in another backing, which holds its levels from top
// on, and has the next submit copy what the two have in common. A fresh object
// has had no operation yet. It returns the old backing, unless that is kept as a tail.
func (e *Engine) install(id registry.ID, next backing, top int, fresh bool) (old backing) {
	res, spec := &e.resources[id], &e.registry.Resource(id).Spec
	e.commitWrites(id)
	for h := range e.registry.Handles(id) {
		e.holdBack(h, id)
	}
	old = res.backing
	op := driver.Op{Kind: driver.OpCopy, Src: old.object, Dst: next.object, Size: spec.Size, Spec: *spec, DstTop: uint8(top)}
	needsCopy := old.object.Handle != 0 && next.object.Handle != 0
	if s := res.stream; s != nil {
		if s.evicted() {
			s.tail, old = old, backing{}
		}
		e.core.Restored += s.Offset(s.top) - s.Offset(min(top, s.top))
		op.SrcTop = uint8(s.top)
		s.top = top
		if s.evicted() {
			needsCopy = needsCopy && !s.tailFresh
			s.tailMade, s.tailFresh = true, true
		}
	}
	if next.object.Texture {
		op.Kind = driver.OpCopyTexture
		if fresh {
			e.transfers.CommitOp(driver.Op{Kind: driver.OpInit, Dst: next.object, Spec: spec.From(top)})
		}
	}
	if needsCopy {
		e.transfers.CommitOp(op)
	}
	e.alloc.Disown(&old.place)
	res.backing, res.transferred = next, e.timeline.Open()
	e.recordPlace(id)
	for h := range e.registry.Handles(id) {
		e.noteChange(h)
	}
	e.ledger.MarkPeak()
	return old
}
