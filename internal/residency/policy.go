// Package residency decides which resource leaves VRAM next.
package residency

// A Policy ranks eviction candidates. The zero value is ready.
type Policy struct{ entries []entry }

type entry struct {
	last, size      uint64
	priority, group int
}

// Add makes id known, but not yet a candidate.
func (p *Policy) Add(id uint32, priority, group int) {
	for int(id) >= len(p.entries) {
		p.entries = append(p.entries, entry{})
	}
	p.entries[id] = entry{priority: priority, group: group}
}

// Remove forgets id.
func (p *Policy) Remove(id uint32) { p.entries[id] = entry{} }

// Touch records a use of id in frame.
func (p *Policy) Touch(id uint32, frame uint64) { p.entries[id].last = frame }

// Resident makes id a candidate that frees size bytes; size 0 withdraws it.
func (p *Policy) Resident(id uint32, size uint64) { p.entries[id].size = size }

// Evicted records that id was evicted.
func (p *Policy) Evicted(id uint32) { p.entries[id].size = 0 }

// Victim gives the best candidate of group (any, if -1) last touched earlier than before.
func (p *Policy) Victim(before uint64, group int) (id uint32, ok bool) {
	var best entry
	for i, e := range p.entries {
		if e.size == 0 || e.last >= max(before, 1) || group >= 0 && e.group != group {
			continue
		}
		if !ok || e.priority < best.priority || e.priority == best.priority && e.last < best.last {
			best, id, ok = e, uint32(i), true
		}
	}
	return id, ok
}
