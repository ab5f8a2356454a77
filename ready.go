package resmgr

import (
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// onDevice waits until a handle's resource is Ready, has something to show or with
// whole all its levels, and submits its writes.
// What it returns is good until the lock is released. Render thread.
func (m *Manager) onDevice(h registry.Handle, whole bool) (*registry.Holder, *resource, error) {
	for polled, retried := false, false; ; {
		holder, err := m.working(h)
		if err != nil {
			return nil, nil, err
		}
		res, kind, name := &m.resources[holder.Resource], m.registry.Resource(holder.Resource).Kind(), holder.Name
		switch {
		case res.state == Failed:
			err = res.failure
		case res.wanted != 0:
			polled, err = false, m.findPlace(holder.Resource)
		case res.state == Pending && !polled:
			polled, err = true, m.poll()
		case res.state == Pending:
			var more bool
			if more, err = m.reclaim(); err == nil && !more {
				err = ErrPending
			}
		case res.stream != nil && res.stream.top > 0 && (whole || !res.stream.tailed):
			if !retried {
				m.retry(res.stream)
			}
			retried, err = true, m.restore(res.stream)
		case !res.writes.Empty() || m.transfers.Behind():
			id, object := holder.Resource, res.object
			if err = m.sync(); err == nil {
				// Writes that other goroutines have queued since need not be waited for.
				if holder, err = m.working(h); err == nil && holder.Resource == id && m.resources[id].object == object {
					return holder, &m.resources[id], nil
				}
			}
		default:
			return holder, res, nil
		}
		if err != nil {
			return nil, nil, memory.About(kind, name, err)
		}
	}
}
