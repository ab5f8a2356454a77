package resmgr

import (
	"github.com/resmgr/resmgr/internal/alloc"
	"github.com/resmgr/resmgr/internal/core"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/registry"
)

// makePending makes the objects of the Pending resources whose places are
// ready. Render thread.
func (m *Manager) makePending() {
	// Backwards, since a resource that another goroutine releases meanwhile is
	// replaced in the list by the last one.
	for i := len(m.waiting) - 1; i >= 0 && m.core.Broken == nil; i = min(i, len(m.waiting)) - 1 {
		id := m.waiting[i]
		if m.resources[id].state == Pending {
			m.makeObject(id)
		}
	}
}

func (m *Manager) makeObject(id registry.ID) {
	res, spec := &m.resources[id], m.registry.Resource(id).Spec
	var req alloc.Request
	b := res.backing
	res.backing = backing{}
	err := m.core.Note(m.request(&req, &spec, res.traits, m.registry.Name(id)))
	if err == nil {
		var wanted bool
		req.Pool = b.place.Pool()
		if wanted, err = m.makeFor(id, &b, &req, &spec); !wanted && err == nil {
			return
		}
	} else {
		m.alloc.Cancel(&b.place)
	}
	res = &m.resources[id]
	res.backing, res.state = b, Ready
	if err != nil {
		res.state, res.failure = Failed, err
		m.transfers.Cancel(&res.writes)
		m.registry.ForgetContent(id)
	}
	if res.writes.Empty() {
		m.unwait(res)
	}
	m.settle(id)
	m.ledger.MarkPeak()
}

// makeFor makes the object of a backing that is meant for a resource, with the
// lock released. If that fails, or the resource is released meanwhile, it frees
// the backing and reports false; there is an error only if the resource lives.
// Render thread.
func (m *Manager) makeFor(id registry.ID, b *backing, req *alloc.Request, spec *driver.Spec) (wanted bool, err error) {
	m.resources[id].making = true
	b.object, err = m.alloc.Create(&b.place, req, spec)
	err = m.core.Note(err)
	res := &m.resources[id]
	if !res.making {
		m.destroy(b)
		return false, nil
	}
	res.making = false
	return err == nil, err
}

// placeNow is place for a caller that cannot be Pending, and waits instead. Render thread.
func (m *Manager) placeNow(al *alloc.Allocation, req *alloc.Request) error {
	if err := m.place(al, req); err != nil {
		return err
	}
	err := m.poll()
	for more := true; err == nil && !m.alloc.Ready(al); {
		if more, err = m.reclaim(); err == nil && !more {
			err = ErrPending
		}
	}
	if err != nil {
		m.alloc.Cancel(al)
	}
	return err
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

// onDevice waits until a handle's resource is Ready and submits its writes.
// What it returns is good until the lock is released. Render thread.
func (m *Manager) onDevice(h registry.Handle) (*registry.Holder, *resource, error) {
	for polled := false; ; {
		holder, err := m.working(h)
		if err != nil {
			return nil, nil, err
		}
		res, kind, name := &m.resources[holder.Resource], m.registry.Resource(holder.Resource).Kind(), holder.Name
		switch {
		case res.state == Failed:
			err = res.failure
		case res.state == Pending && !polled:
			polled, err = true, m.poll()
		case res.state == Pending:
			var more bool
			if more, err = m.reclaim(); err == nil && !more {
				err = ErrPending
			}
		case !res.writes.Empty() || m.transfers.Behind():
			if err = m.sync(); err == nil {
				// Writes that other goroutines have queued since need not be waited for.
				if holder, err = m.working(h); err == nil {
					return holder, &m.resources[holder.Resource], nil
				}
			}
		default:
			return holder, res, nil
		}
		if err != nil {
			return nil, nil, core.About(kind, name, err)
		}
	}
}
