package policy

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

type modelEntry struct {
	known           bool
	priority, group int
	last, size      uint64
}

func (m modelEntry) eligible(before uint64, group int) bool {
	return m.size > 0 && (m.last == 0 || m.last < before) && (group == -1 || group == m.group)
}

// TestModel makes random calls, on unknown ids too, and checks Victim against
// a search of everything under each leader. A twin that is never asked shows
// that asking changes nothing.
func TestModel(t *testing.T) {
	for seed, n := range []uint32{1, 3, 20, 150, 600} {
		r := rand.New(rand.NewPCG(uint64(seed), 2))
		var p, twin Policy
		model := make([]modelEntry, n)
		frame := uint64(1)
		for step := range 20_000 {
			id, op := r.Uint32N(n), r.IntN(20)
			priority, group, size := r.IntN(3)-1, r.IntN(3), r.Uint64N(5)*100
			m := &model[id]
			var call func(*Policy)
			switch {
			case op < 1 || op < 5 && !m.known:
				*m = modelEntry{known: true, priority: priority, group: group}
				call = func(p *Policy) { p.Add(id, priority, group) }
			case op < 2:
				*m = modelEntry{}
				call = func(p *Policy) { p.Remove(id) }
			case op < 7:
				m.size = size
				call = func(p *Policy) { p.Resident(id, size) }
			case op < 9:
				m.size = 0
				call = func(p *Policy) { p.Evicted(id) }
			default:
				frame += r.Uint64N(6) / 5
				m.last = frame
				call = func(p *Policy) { p.Touch(id, frame) }
			}
			if !m.known {
				*m = modelEntry{}
			}
			call(&p)
			call(&twin)
			before := frame + 1 - r.Uint64N(min(frame+2, uint64(n)))
			checkVictim(t, &p, model, before, r.IntN(5)-1)
			if step%100 == 0 {
				recount(t, &p)
			}
		}
		if !reflect.DeepEqual(p, twin) {
			t.Fatalf("%d ids: the policy differs from its twin", n)
		}
	}
}

func checkVictim(t *testing.T, p *Policy, model []modelEntry, before uint64, group int) {
	t.Helper()
	var want modelEntry
	for _, m := range model {
		if m.eligible(before, group) &&
			(!want.known || m.priority < want.priority || m.priority == want.priority && m.last < want.last) {
			want = m
		}
	}
	if !want.known {
		if id, ok := p.Victim(before, group); ok {
			t.Fatalf("Victim(%d, %d) = %+v, want none", before, group, model[id])
		}
		return
	}
	tier := &p.tiers[p.tierOf(want.priority)]
	defer func(leader expert) { tier.leader = leader }(tier.leader)
	for x := range experts {
		tier.leader = x
		id, ok := p.Victim(before, group)
		got := model[id]
		exact := x == leastRecent || want.last == 0
		if !ok || !got.eligible(before, group) || got.priority != want.priority || exact && got.last != want.last {
			t.Fatalf("expert %d: Victim(%d, %d) = %+v, %v; the oldest is %+v", x, before, group, got, ok, want)
		}
	}
}

// recount checks each tier's totals and sets against the entries.
func recount(t *testing.T, p *Policy) {
	t.Helper()
	type totals struct {
		members, candidates, shadowed int
		room                          uint64
		shadowBytes                   [experts]uint64
	}
	want := make([]totals, len(p.tiers))
	for id, e := range p.entries {
		if e.state == unknown {
			continue
		}
		if got := p.tiers[e.tier].line.slots[e.slot].id; got != uint32(id) {
			t.Fatalf("the slot of %d holds %d", id, got)
		}
		w := &want[e.tier]
		w.members++
		if e.state == candidate {
			w.candidates++
			w.room += e.size
		}
		for x := range experts {
			if e.holders()&x.bit() != 0 {
				w.shadowed++
				w.shadowBytes[x] += e.size
			}
		}
	}
	for i := range p.tiers {
		tier := &p.tiers[i]
		got := totals{tier.members, population(tier.groups), population(tier.shadows[:]), tier.room, tier.shadowBytes}
		if got != want[i] || int(tier.count) != got.candidates {
			t.Fatalf("tier %d has %+v and count %d, want %+v", i, got, tier.count, want[i])
		}
	}
}

func population(sets []set) (n int) {
	for i := range sets {
		for _, b := range []bitset{sets[i].touched, sets[i].byUses[0]} {
			for at := b.below(none); at != none; at = b.below(at) {
				n++
			}
		}
	}
	return n
}

func TestBitsetOfManyLevels(t *testing.T) {
	members := []uint32{0, 63, 64, 4095, 4096, 262_143, 262_144, 1_000_000}
	var b bitset
	previous := none
	for _, i := range members {
		b.add(i)
		if b.below(i) != previous || b.below(i+1) != i {
			t.Fatalf("below(%d) = %d and below(%d) = %d", i, b.below(i), i+1, b.below(i+1))
		}
		previous = i
	}
	for _, i := range members {
		if got := b.first(); got != i {
			t.Fatalf("first = %d, want %d", got, i)
		}
		b.remove(i)
	}
	if b.first() != none || b.below(none) != none {
		t.Fatal("an emptied set has a member")
	}
}

func TestTimelineStaysBounded(t *testing.T) {
	const n = 100
	var p Policy
	for id := range uint32(n) {
		p.Add(id, 0, 0)
	}
	for frame := uint64(1); frame < 10_000; frame++ {
		p.Touch(uint32(frame%7), frame)
		p.Add(n-1, 0, 0)
		if got := len(p.tiers[0].line.slots); got > 5*n {
			t.Fatalf("frame %d: %d slots for %d resources", frame, got, n)
		}
	}
}
