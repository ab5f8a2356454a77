package resmgr

import "github.com/resmgr/resmgr/report"

// Snapshot describes the budgets, heaps, resources and duplicates of this
// moment. It takes time in proportion to the number of resources; see Budgets for
// a cheap query. After Close it returns the state at exit, with the leaks.
func (m *Manager) Snapshot() *report.Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.final != nil {
		return m.final
	}
	return m.snapshot(false)
}

// Budgets returns the limit and use of vram and ram. It is cheap enough for every frame.
func (m *Manager) Budgets() (vram, ram report.Budget) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.ledger.VRAM.Describe(), m.ledger.RAM.Describe()
}

func (m *Manager) snapshot(atExit bool) *report.Snapshot {
	s := &report.Snapshot{
		Schema:     report.Schema,
		Device:     report.Device{Name: m.info.Name, API: m.info.API},
		Frame:      m.timeline.Ended,
		Heaps:      m.alloc.Heaps(),
		Resources:  m.registry.Resources(),
		Duplicates: m.registry.Duplicates(atExit),
		Transfers:  m.transfers.Totals,
	}
	m.ledger.Describe(s)
	for _, own := range []*backing{&m.staging, &m.frameRing.backing} {
		if own.place.Placed() {
			s.Heaps[own.place.Heap()].Staging += own.place.Size()
		}
	}
	if atExit {
		s.Leaks = m.registry.Leaks()
	}
	return s
}
