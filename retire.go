package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/internal/alloc"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/fifo"
	"github.com/resmgr/resmgr/internal/frame"
	"github.com/resmgr/resmgr/internal/ledger"
	"github.com/resmgr/resmgr/internal/registry"
)

// doomedQueue holds what was released and awaits a fence, oldest first.
type doomedQueue struct {
	fifo.Queue[doomed]
	ahead int    // the first so many have had their places freed ahead of time
	bytes uint64 // in the places of the others
	batch [64]driver.Object
}

type doomed struct {
	backing
	epoch frame.Epoch
}

// dispose ends a resource whose last handle has gone.
func (m *Manager) dispose(id registry.ID) {
	res := &m.resources[id]
	m.unwait(res)
	if res.handedOut {
		// A descriptor may yet show the resource to this frame, so its writes still count.
		m.transfers.Commit(&res.writes, res.object, &m.registry.Resource(id).Spec)
	} else {
		m.transfers.Cancel(&res.writes)
	}
	if res.object.Handle != 0 && (res.handedOut || res.touched > m.timeline.Retired() || m.info.RenderThreadOnly) {
		m.doom(res.backing)
	} else {
		m.destroy(&res.backing)
	}
	*res = resource{}
}

// doom has a backing destroyed once the open epoch retires.
func (m *Manager) doom(b backing) {
	m.doomed.Push(doomed{b, m.timeline.Open()})
	m.doomed.bytes += b.place.Size()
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

// place finds memory. If the budget has none free, it takes that of released
// resources, oldest first, since that comes back soonest.
func (m *Manager) place(al *alloc.Allocation, req *alloc.Request) error {
	err := m.alloc.Place(al, req)
	if err == nil || errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	account := m.alloc.Account(req.Intent, req.Types)
	mayFit := req.Size-min(req.Size, m.doomed.bytes+m.alloc.Slack(account)) <= account.RoomLater()
	for mayFit && m.freeAhead() {
		if err = m.alloc.Place(al, req); err == nil {
			return nil
		}
	}
	if errors.Is(err, ledger.ErrOverBudget) {
		return m.alloc.Overspend(al, req)
	}
	return err
}

// freeAhead frees the places of one more epoch's doomed, if there is one.
func (m *Manager) freeAhead() bool {
	q := &m.doomed
	if q.ahead == q.Len() {
		return false
	}
	for epoch := q.At(q.ahead).epoch; q.ahead < q.Len() && q.At(q.ahead).epoch == epoch; q.ahead++ {
		d := q.At(q.ahead)
		q.bytes -= d.place.Size()
		m.alloc.FreeAfter(&d.place, epoch)
	}
	return true
}

// bury destroys the doomed up to an epoch. Between batches it lets other goroutines in.
func (m *Manager) bury(upTo frame.Epoch) {
	q := &m.doomed
	for {
		n := 0
		for ; n < min(q.Len(), len(q.batch)) && q.At(n).epoch <= upTo; n++ {
			q.batch[n] = q.At(n).object
		}
		if n == 0 {
			break
		}
		m.drv.Destroy(q.batch[:n])
		for range n {
			if d := q.Pop(); d.place.Placed() {
				q.bytes -= d.place.Size()
				m.alloc.Free(&d.place)
			} else {
				q.ahead--
			}
		}
		m.mu.Unlock()
		m.mu.Lock() //nolint:staticcheck // an empty section, on purpose
	}
	m.alloc.Settle(upTo)
}

// poll acts on the GPU's progress, without waiting for it. Render thread.
func (m *Manager) poll() error {
	serial, err := m.drv.Completed()
	if err != nil {
		return m.note(err)
	}
	m.transfers.Reached(serial)
	if err := m.deliverReads(serial); err != nil {
		return m.note(err)
	}
	m.timeline.Reached(serial)
	m.bury(m.timeline.Retired())
	m.makePending()
	m.ledger.MarkPeak()
	return m.broken
}

// await waits for a serial, with the lock released, and then polls. Render thread.
func (m *Manager) await(serial uint64) error {
	m.mu.Unlock()
	err := m.drv.Wait(serial, m.opts.Timeout)
	m.mu.Lock()
	if err != nil {
		return m.note(err)
	}
	return m.poll()
}
