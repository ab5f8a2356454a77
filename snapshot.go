package resmgr

import "github.com/resmgr/resmgr/report"

// Snapshot describes the budgets, heaps, resources and duplicates of this
// moment. It takes time in proportion to the number of resources; see Budgets for
// a cheap query. After Close it returns the state at exit, with the leaks.
func (m *Manager) Snapshot() *report.Snapshot { return m.core.Snapshot() }

// Budgets returns the limit and use of vram and ram. It is cheap enough for every frame.
func (m *Manager) Budgets() (vram, ram report.Budget) { return m.core.Budgets() }

// describe adds to a snapshot what only the Manager knows.
func (m *Manager) describe(s *report.Snapshot, atExit bool) {
	m.hosts.Describe(s, atExit)
	s.Frame, s.Transfers = m.timeline.Ended, m.transfers.Totals
	for _, own := range []*backing{&m.staging, &m.readback, &m.frameRing.backing} {
		if own.place.Placed() {
			s.Heaps[own.place.Heap()].Staging += own.place.Size()
		}
	}
}
