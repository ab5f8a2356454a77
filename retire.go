package resmgr

import (
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/internal/record/registry"
)

type doomed struct {
	backing
	epoch timeline.Epoch
}

// dispose ends a resource whose last handle has gone.
func (m *Manager) dispose(id registry.ID) {
	res := &m.resources[id]
	m.unwait(res)
	if res.wanted != 0 {
		m.want(id, 0)
		m.dropParked(id)
	}
	if res.handedOut {
		// A descriptor may yet show the resource to this frame, so its writes still count.
		m.commitWrites(id)
	} else {
		m.transfers.Cancel(&res.writes)
	}
	if res.parent {
		m.families.orphan(id)
	}
	if res.stream != nil {
		m.endStream(res.stream)
	}
	m.core.Charge(id, 0)
	switch {
	case res.aliases != nil:
		m.doom(res.backing)
		if res.aliases.members--; res.aliases.members == 0 {
			m.doom(backing{place: res.aliases.place})
		}
	case res.object.Handle != 0 && (res.handedOut || res.touched > m.timeline.Retired() || m.info.RenderThreadOnly):
		m.doom(res.backing)
	default:
		m.destroy(&res.backing)
	}
	*res = resource{}
}

// doom has a backing destroyed once the open epoch retires.
func (m *Manager) doom(b backing) {
	m.doomed.Push(doomed{b, m.timeline.Open()})
	if b.place.Placed() {
		m.alloc.Doom(&m.doomed.At(m.doomed.Len() - 1).place)
	}
}

// destroy ends a backing that the GPU does not use.
func (m *Manager) destroy(b *backing) {
	if b.object.Handle != 0 {
		m.alloc.Destroy(b.object)
	}
	if b.place.Placed() {
		m.alloc.Free(&b.place)
	}
}

// bury destroys the doomed up to an epoch. Between batches it lets other goroutines in.
func (m *Manager) bury(upTo timeline.Epoch) {
	for q := &m.doomed; q.Len() > 0 && q.At(0).epoch <= upTo; {
		n, objects := 0, m.burial[:0]
		for ; n < min(q.Len(), len(m.burial)) && q.At(n).epoch <= upTo; n++ {
			if d := q.At(n); d.object.Handle != 0 && !d.object.Borrowed {
				objects = append(objects, d.object)
			}
		}
		if len(objects) > 0 {
			m.drv.Destroy(objects)
		}
		for range n {
			if d := q.At(0); d.place.Placed() {
				m.alloc.Free(&d.place)
			}
			q.Pop()
		}
		m.mu.Unlock()
		m.mu.Lock() //nolint:staticcheck // an empty section, on purpose
	}
	if m.alloc.Settle(upTo) {
		m.unblock()
	}
}

// poll acts on the GPU's progress, without waiting for it. Render thread.
func (m *Manager) poll() error {
	serial, err := m.drv.Completed()
	if err != nil {
		return m.core.Note(err)
	}
	m.transfers.Reached(serial)
	if err := m.deliverReads(serial); err != nil {
		return m.core.Note(err)
	}
	m.timeline.Reached(serial)
	m.bury(m.timeline.Retired())
	m.makePending()
	return m.core.Broken
}

// await waits for a serial, with the lock released, and then polls. Render thread.
func (m *Manager) await(serial uint64) error {
	m.mu.Unlock()
	err := m.drv.Wait(serial, m.opts.Timeout)
	m.mu.Lock()
	if err != nil {
		return m.core.Note(err)
	}
	return m.poll()
}

// reclaim waits for the next released memory to come back. It reports false if
// none can before the open frame ends. Render thread.
func (m *Manager) reclaim() (bool, error) {
	if m.timeline.NextFence() == 0 {
		if m.timeline.InFrame || m.doomed.Len() == 0 {
			return false, nil
		}
		if _, err := m.submit(true); err != nil {
			return false, err
		}
	}
	return true, m.await(m.timeline.NextFence())
}
