package resmgr

import (
	"errors"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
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
	res := &m.resources[id]
	var req alloc.Request
	b := res.backing
	res.backing = backing{}
	spec, err := m.requestFor(&req, id)
	if err == nil {
		var wanted bool
		req.Pool = b.place.Pool()
		req.NoSpill = m.evictionsSuffice(&m.ledger.VRAM, 0)
		if wanted, err = m.makeFor(id, &b, &req, &spec); !wanted && err == nil {
			return
		}
	} else {
		m.alloc.Cancel(&b.place)
	}
	res = &m.resources[id]
	res.backing, res.state = b, Ready
	switch {
	case errors.Is(err, driver.ErrOutOfMemory) && req.NoSpill && req.Pool == nil && m.lowerCeiling():
		m.unwait(res)
		res.state = Pending
		m.want(id, m.alloc.Cost(&req))
		m.wait(id)
	case err != nil:
		m.fail(id, err)
	case res.writes.Empty():
		m.unwait(res)
	}
	m.settle(id)
	m.ledger.MarkPeak()
}

// requestFor asks what the object of a Pending resource needs.
func (m *Manager) requestFor(req *alloc.Request, id registry.ID) (driver.Spec, error) {
	res := &m.resources[id]
	if res.stream != nil {
		return m.requestAt(req, res.stream, res.stream.top, m.registry.Name(id))
	}
	spec := m.registry.Resource(id).Spec
	if m.tracked(id) {
		m.estimate(req, &spec)
		return spec, nil
	}
	return spec, m.core.Note(m.request(req, &spec, res.traits, m.registry.Name(id)))
}

func (m *Manager) fail(id registry.ID, err error) {
	res := &m.resources[id]
	m.unwait(res)
	res.state, res.failure = Failed, err
	m.transfers.Cancel(&res.writes)
	m.registry.ForgetContent(id)
}

// want sets how much a resource without a place waits for. It must be on no list.
func (m *Manager) want(id registry.ID, bytes uint64) {
	res := &m.resources[id]
	for _, a := range m.accountsOf(id) {
		if a != nil {
			a.Wanted += bytes - res.wanted
		}
	}
	if res.wanted = bytes; bytes != 0 {
		m.streams.stalled = 0 // a count cannot tell it from one that stalled and has gone
	}
}

// placeUnplaced evicts for the resources that wait for that. Those that were
// accepted and then did not fit keep their content, and are tried again once
// there is more to be had. Render thread, outside a frame.
func (m *Manager) placeUnplaced() error {
	st := &m.streams
	if len(m.unplaced) == st.stalled && m.capacity() <= st.stalledAt {
		return nil
	}
	st.stalled = 0
	for _, id := range slices.Clone(m.unplaced) {
		if m.resources[id].wanted == 0 {
			continue // it was released meanwhile
		}
		done := m.transfers.Totals
		if err := m.findPlace(id); outOfRoom(err) && m.betweenFrames {
			now := &m.transfers.Totals
			if st.pressure.short = true; now.Evicted+now.Moved == done.Evicted+done.Moved && len(m.blocked) == 0 {
				st.stalled++
			}
		} else if err != nil {
			return err
		}
	}
	st.stalledAt = m.capacity()
	return nil
}

// findPlace evicts for one resource that waits for that.
func (m *Manager) findPlace(id registry.ID) error {
	var req alloc.Request
	var place alloc.Allocation
	if _, err := m.requestFor(&req, id); err != nil {
		return err
	}
	req.Wanted = m.resources[id].wanted
	m.resources[id].making = true
	err := m.unpark(id)
	if err == nil && m.resources[id].making {
		err = m.placeTail(id)
	}
	if err == nil && m.resources[id].making {
		err = m.makeRoom(&place, &req, m.registry.Resource(id).Category, req.Size, room{Claim: policy.Claim{Must: true}})
	}
	res := &m.resources[id]
	if !res.making {
		m.destroy(&backing{place: place})
		return m.core.Broken
	}
	if res.making = false; err != nil {
		return err
	}
	m.unwait(res)
	m.want(id, 0)
	if res.place = place; m.tracked(id) {
		res.state = Ready // it has no object to wait for
	} else {
		m.wait(id)
	}
	m.settle(id)
	return nil
}

// placeTail evicts for the tail of a stream that starts whole, which could not be evicted without it.
func (m *Manager) placeTail(id registry.ID) error {
	s := m.resources[id].stream
	if s == nil || !s.lacksTail() {
		return nil
	}
	var req alloc.Request
	var tail backing
	_, err := m.requestAt(&req, s, s.floor, m.registry.Name(id))
	if err == nil {
		req.Wanted = m.resources[id].wanted
		err = m.makeRoom(&tail.place, &req, m.registry.Resource(id).Category, req.Size, room{Claim: policy.Claim{Must: true}})
	}
	if m.live(s) {
		s.tail = tail
	} else {
		m.destroy(&tail)
	}
	return err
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
