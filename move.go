package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/internal/alloc"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/registry"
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
	m.transfers.Totals.Moved += moved
	return nil
}

// move gives a resource a new place and object, unless there is no room or it
// is released meanwhile. Render thread.
func (m *Manager) move(id registry.ID) (done bool, err error) {
	res, spec := &m.resources[id], m.registry.Resource(id).Spec
	var req alloc.Request
	var next backing
	if err := m.request(&req, &spec, res.traits, m.registry.Name(id)); err != nil {
		return false, m.core.Note(err)
	}
	if !m.alloc.PlaceMove(&next.place, &res.place, &req) {
		return false, nil
	}
	_, typ := res.place.Memory()
	req.Types = 1 << typ // a move never spills to a worse heap
	if done, err = m.makeFor(id, &next, &req, &spec); done {
		m.swap(id, next)
	}
	return done, err
}

// swap puts a resource in a new backing, copies its content there at the next
// submit, and dooms the old one.
func (m *Manager) swap(id registry.ID, next backing) {
	res, spec := &m.resources[id], &m.registry.Resource(id).Spec
	m.transfers.Commit(&res.writes, res.object, spec)
	op := driver.Op{Kind: driver.OpCopy, Src: res.object, Dst: next.object, Size: spec.Size, Spec: *spec}
	if next.object.Texture {
		m.transfers.CommitOp(driver.Op{Kind: driver.OpInit, Dst: next.object, Spec: *spec})
		op.Kind = driver.OpCopyTexture
	}
	m.transfers.CommitOp(op)
	m.doom(res.backing)
	res.backing, res.touched = next, m.timeline.Open()
	m.settle(id)
	m.noteChange(id)
	m.ledger.MarkPeak()
}
