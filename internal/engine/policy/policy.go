// Package policy decides which resource leaves VRAM next. It is policy
// alone: plain data, with no lock and no clock, so equal calls give equal answers.
//
// A candidate is a resource that may be evicted now. A tier is the resources of
// one priority. An expert is a rule for choosing among a tier's candidates:
// the least recently used suits a camera that wanders, the most recently used a
// loop that does not fit, and the least often used a scene with favourites. A
// shadow is the set that would be resident had one expert always chosen. Each
// tier charges its shadows for their misses and follows the best, its leader.
//
// A tier's timeline holds its resources in order of last use, one to a slot.
// Candidates and shadows are sets of slots, so every expert reads the same
// data and a change of leader moves nothing.
//
// Costs are amortised logarithmic in the number of resources, to base 64 for
// Touch. Victim is also linear in the groups and the distinct priorities.
package policy

import (
	"cmp"
	"slices"
)

// A Policy ranks candidates for eviction. The zero value is ready.
// Calls about an id that has not been added do nothing.
type Policy struct {
	entries []entry // by id
	tiers   []tier
	order   []uint32 // the tiers that have members, by rising priority
	spare   []uint32 // the others
}

type state uint8

const (
	unknown   state = iota // not added
	absent                 // not resident yet, or evicted
	candidate              // resident, and may be evicted
	withdrawn              // resident, but takes up no room in any shadow
)

type entry struct {
	size     uint64 // the last size above 0: what a miss is taken to cost
	last     uint64 // the frame of the last Touch
	seen     uint64 // the tier's clock at the last Touch
	tier     uint32
	slot     uint32
	group    uint32
	state    state
	uses     uint8 // recent Touches, below levels; 0 only before the first
	shadowed uint8 // bit e: the shadow of expert e holds it
}

// Add makes id known, but not yet a candidate. Ids are dense and may be
// reused; groups count from 0. An id that is known already starts afresh.
func (p *Policy) Add(id uint32, priority, group int) {
	p.Remove(id)
	for int(id) >= len(p.entries) {
		p.entries = append(p.entries, entry{})
	}
	index := p.tierOf(priority)
	t := &p.tiers[index]
	for group >= len(t.groups) {
		t.groups = append(t.groups, set{})
	}
	t.members++
	p.entries[id] = entry{tier: index, group: uint32(group), state: absent, slot: t.line.push(id, t.frame)}
	t.compact(p.entries)
}

// Remove forgets id.
func (p *Policy) Remove(id uint32) {
	e, t := p.find(id)
	if e == nil {
		return
	}
	t.leave(e)
	t.line.vacate(e.slot)
	if t.members--; t.members == 0 {
		at, _ := p.search(t.priority)
		p.order = slices.Delete(p.order, at, at+1)
		p.spare = append(p.spare, e.tier)
	}
	*e = entry{}
}

// Touch records that frame used id, resident or not. Frames rise from 1.
func (p *Policy) Touch(id uint32, frame uint64) {
	if e, t := p.find(id); e != nil {
		t.touch(p.entries, id, frame)
	}
}

// Resident makes id a candidate whose eviction frees size bytes. Size 0
// withdraws it, which does not count as an eviction.
func (p *Policy) Resident(id uint32, size uint64) {
	e, t := p.find(id)
	if e == nil {
		return
	}
	t.leave(e)
	if size == 0 {
		e.state = withdrawn
	} else {
		e.state, e.size = candidate, size
	}
	t.enter(e)
}

// Evicted records that id was evicted and is no candidate.
func (p *Policy) Evicted(id uint32) {
	if e, t := p.find(id); e != nil {
		t.leave(e)
		e.state = absent
		t.enter(e)
	}
}

// Victim returns the best candidate of group, or of any group if that is -1,
// that has not been touched in frame before or later. The lowest priority goes
// first, and within it whatever was never touched. Victim changes nothing.
func (p *Policy) Victim(before uint64, group int) (id uint32, ok bool) {
	for _, index := range p.order {
		if id, ok := p.tiers[index].victim(p.entries, before, group); ok {
			return id, true
		}
	}
	return 0, false
}

func (p *Policy) find(id uint32) (*entry, *tier) {
	if int(id) >= len(p.entries) || p.entries[id].state == unknown {
		return nil, nil
	}
	e := &p.entries[id]
	return e, &p.tiers[e.tier]
}

func (p *Policy) search(priority int) (at int, found bool) {
	return slices.BinarySearchFunc(p.order, priority, func(index uint32, priority int) int {
		return cmp.Compare(p.tiers[index].priority, priority)
	})
}

// tierOf returns the index of a priority's tier, which it makes if need be.
func (p *Policy) tierOf(priority int) uint32 {
	at, found := p.search(priority)
	if found {
		return p.order[at]
	}
	index := uint32(len(p.tiers))
	if n := len(p.spare); n > 0 {
		index, p.spare = p.spare[n-1], p.spare[:n-1]
	} else {
		p.tiers = append(p.tiers, tier{})
	}
	p.tiers[index].reset(priority)
	p.order = slices.Insert(p.order, at, index)
	return index
}
