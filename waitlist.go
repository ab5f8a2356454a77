package resmgr

import "github.com/resmgr/resmgr/internal/record/registry"

// wait puts a resource on the list of those that the render thread has work for,
// now or once its place is Ready.
func (m *Manager) wait(id registry.ID) {
	if res := &m.resources[id]; res.waiting == 0 {
		res.blocked = res.state == Pending && res.place.Placed() && !m.alloc.Ready(&res.place)
		list := m.listOf(res)
		*list = append(*list, id)
		res.waiting = uint32(len(*list))
	}
}

func (m *Manager) listOf(res *resource) *[]registry.ID {
	if res.wanted != 0 {
		return &m.unplaced
	}
	if res.blocked {
		return &m.blocked
	}
	return &m.waiting
}

// unwait takes a resource off its list, and moves the last one to its position.
func (m *Manager) unwait(res *resource) {
	if res.waiting == 0 {
		return
	}
	list := m.listOf(res)
	last := (*list)[len(*list)-1]
	(*list)[res.waiting-1], m.resources[last].waiting = last, res.waiting
	*list, res.waiting = (*list)[:len(*list)-1], 0
}

// unblock moves the resources whose places have become Ready to the waiting list.
func (m *Manager) unblock() {
	for i := len(m.blocked) - 1; i >= 0; i-- {
		if id := m.blocked[i]; m.alloc.Ready(&m.resources[id].place) {
			m.unwait(&m.resources[id])
			m.wait(id)
		}
	}
}
