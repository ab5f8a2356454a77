package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// A frame moves at most so many resources, as each costs a new native object.
const maxMovesPerFrame = 512

// defragment moves resources out of sparse blocks, within a frame's allowance.
// Render thread, between frames.
func (m *Manager) defragment() error {
	var moved uint64
	for range maxMovesPerFrame {
		id, ok := m.alloc.NextMove(alloc.Movable)
		if !ok {
			id, ok = m.alloc.NextMove(alloc.Evictable)
		}
		if !ok {
			break
		}
		size := m.resources[id].place.Size()
		if moved > 0 && moved+size > m.opts.MoveBytesPerFrame {
			break
		}
		done, err := m.move(id)
		if errors.Is(err, driver.ErrOutOfMemory) {
			break // nothing is lost, and the frame can go on
		}
		if err != nil {
			return err
		}
		if done {
			moved += size
		}
	}
	return nil
}

// move gives a resource a new place and object, unless there is no room or it
// is released meanwhile. Render thread.
func (m *Manager) move(id registry.ID) (done bool, err error) {
	res, spec := &m.resources[id], m.residentSpec(id)
	var req alloc.Request
	var next backing
	if err := m.request(&req, &spec, res.traits, m.registry.Name(id)); err != nil {
		return false, m.core.Note(err)
	}
	if res.stream != nil {
		req.Class = alloc.Evictable
	}
	if !m.alloc.PlaceMove(&next.place, &res.place, &req) {
		return false, nil
	}
	_, typ := res.place.Memory()
	req.Types = 1 << typ // a move never spills to a worse heap
	if done, err = m.makeFor(id, &next, &req, &spec); done {
		top := 0
		if s := m.resources[id].stream; s != nil {
			top = s.top
		}
		old := m.install(id, next, top, true)
		m.transfers.Totals.Moved += old.place.Size()
		m.doom(old)
	}
	return done, err
}

// install puts a resource in another backing, which holds its levels from top
// on, and has the next submit copy what the two have in common. A fresh object
// has had no operation yet. It returns the old backing, unless that is kept as a tail.
func (m *Manager) install(id registry.ID, next backing, top int, fresh bool) (old backing) {
	res, spec := &m.resources[id], &m.registry.Resource(id).Spec
	s := res.stream
	m.commitWrites(id)
	op := driver.Op{Kind: driver.OpCopy, Src: res.object, Dst: next.object, Size: spec.Size, Spec: *spec, DstTop: uint8(top)}
	copied := res.object.Handle != 0 && next.object.Handle != 0
	old = res.backing
	if s != nil {
		if s.evicted() {
			s.tail, old = old, backing{}
		}
		m.core.Restored += s.offset(s.top) - s.offset(min(top, s.top))
		if op.SrcTop, s.top = uint8(s.top), top; s.evicted() {
			copied = copied && !s.tailFresh
			s.tailMade, s.tailFresh = true, true
		}
	}
	if next.object.Texture {
		if op.Kind = driver.OpCopyTexture; fresh {
			m.transfers.CommitOp(driver.Op{Kind: driver.OpInit, Dst: next.object, Spec: spec.From(top)})
		}
	}
	if copied {
		m.transfers.CommitOp(op)
	}
	m.alloc.Disown(&old.place)
	res.backing, res.touched = next, m.timeline.Open()
	m.settle(id)
	m.noteChange(id)
	m.ledger.MarkPeak()
	return old
}
