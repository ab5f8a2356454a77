package resmgr

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// sync polls, and submits if there is a reason to: writes are queued or,
// outside a frame, released memory or the last frame has no fence yet.
func (m *Manager) sync() error {
	if err := m.poll(); err != nil {
		return err
	}
	m.commit()
	outside := !m.timeline.InFrame
	unfenced := m.timeline.OwesFence() || m.doomed.Len() > 0 && !m.timeline.Fenced(m.doomed.At(m.doomed.Len()-1).epoch)
	if !m.transfers.Behind() && !(outside && unfenced) { //nolint:staticcheck // reads as the comment does
		m.transfers.CaughtUp() // the writes that it counted may have gone with their resources
		return nil
	}
	_, err := m.submit(outside)
	return err
}

// commit hands the writes of every Ready resource to the next submit.
func (m *Manager) commit() {
	for i := len(m.waiting) - 1; i >= 0; i-- {
		id := m.waiting[i]
		if res := &m.resources[id]; res.state == Ready {
			m.commitWrites(id)
			res.touched = m.timeline.Open()
			m.unwait(res)
		}
	}
}

func (m *Manager) commitWrites(id registry.ID) {
	if res := &m.resources[id]; !res.writes.Empty() {
		spec := m.residentSpec(id)
		m.transfers.Commit(&res.writes, res.object, &spec)
	}
}

// submit sends all queued writes, the extra operations and a fence, with the
// lock released. With seal, that fence also retires what was released so far.
func (m *Manager) submit(seal bool, extra ...driver.Op) (uint64, error) {
	m.commit()
	var epoch timeline.Epoch
	if seal {
		epoch = m.timeline.Seal()
	}
	serial, err := m.transfers.Submit(extra...)
	if err == nil && seal {
		m.timeline.Fence(epoch, serial)
	}
	return serial, m.core.Note(err)
}
