package resmgr

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// SetProfile changes the budgets. If use is above the new limits, the next frames
// evict until it is not, as far as they can. RESMGR_PROFILE outranks it, as it
// does Options.Profile. The size of staging stays.
func (m *Manager) SetProfile(p budget.Profile) error {
	return m.core.SetProfile(p, func() {
		m.ledger.VRAM.Evictable, m.ledger.VRAM.Wanted, m.ledger.VRAM.Ceiling = 0, 0, 0
		m.streams.policy = policy.Policy{}
		var used []*stream
		for id := range m.resources {
			res := &m.resources[id]
			if wanted := res.wanted; wanted != 0 {
				res.wanted = 0
				m.want(registry.ID(id), wanted)
			}
			if s := res.stream; s != nil {
				s.offered, s.wanted, s.restAt, s.denials, s.futile = 0, 0, 0, 0, false
				m.streams.policy.Add(s.id, s.priority, int(m.registry.Resource(s.id).Category))
				if s.used != 0 {
					used = append(used, s)
				}
				m.offer(s)
			}
		}
		// The policy takes uses in order only: an older one would count as the latest.
		slices.SortStableFunc(used, func(a, b *stream) int { return cmp.Compare(a.used, b.used) })
		for _, s := range used {
			m.streams.policy.Touch(s.id, s.used)
		}
		m.unstick()
		m.streams.restless, m.streams.stalled = true, 0
	})
}
