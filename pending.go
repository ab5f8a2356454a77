package resmgr

import (
	"github.com/resmgr/resmgr/internal/alloc"
	"github.com/resmgr/resmgr/internal/registry"
)

// makePending makes the objects of the Pending resources whose places are
// ready. Render thread.
func (m *Manager) makePending() {
	// Backwards, since a resource that another goroutine releases meanwhile is
	// replaced in the list by the last one.
	for i := len(m.waiting) - 1; i >= 0 && m.broken == nil; i = min(i, len(m.waiting)) - 1 {
		id := m.waiting[i]
		if res := &m.resources[id]; res.state == Pending && m.alloc.Ready(&res.place) {
			m.makeObject(id)
		}
	}
}

// makeObject releases the lock around the driver's calls, so it takes the place
// out of the table, and looks afterwards whether the resource is still there.
func (m *Manager) makeObject(id registry.ID) {
	res, spec := &m.resources[id], m.registry.Resource(id).Spec
	b := res.backing
	res.backing, res.making = backing{}, true

	var req alloc.Request
	err := m.request(&req, &spec)
	if err == nil {
		b.object, err = m.alloc.Create(&b.place, &req, &spec)
	} else {
		m.alloc.Cancel(&b.place)
	}
	err = m.note(err)

	if res = &m.resources[id]; !res.making {
		m.destroy(&b)
		return
	}
	res.backing, res.making, res.state = b, false, Ready
	if err != nil {
		res.state, res.failure = Failed, err
		m.transfers.Cancel(&res.writes)
		m.registry.ForgetContent(id)
	}
	if res.writes.Empty() {
		m.unwait(res)
	}
	m.describePlace(id)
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
			return nil, nil, about(kind, name, err)
		}
	}
}
