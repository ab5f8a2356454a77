package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// Above so many resources, recounting after every call would make a test quadratic.
const maxRecounted = 2000

// mustBeSound panics if anything does not add up. While another call has released the lock, things may be half done.
func (e *Engine) mustBeSound() {
	if e.rendering != "" || !e.core.Quiet() || e.core.Closed() || len(e.resources) > maxRecounted {
		return
	}
	if err := e.recount(); err != nil {
		panic(err)
	}
}

func (e *Engine) validateMemory() error {
	return e.alloc.Validate(e.ledger, e.transfers.HeldInRAM()+e.spill.Held()+e.hosts.Charged())
}

// tally is what the resources add up to in one account.
type tally struct{ evictable, awaited, charged uint64 }

// recount checks every list and count against the resources themselves.
func (e *Engine) recount() error {
	errs := []error{e.validateMemory(), e.tiling.problem()}
	tallies := map[*ledger.Account]tally{&e.ledger.VRAM: {evictable: e.tiling.evictable}}
	var queued [queues]int
	deferring := 0
	for i := range e.resources {
		id, res := registry.ID(i), &e.resources[i]
		if problem := e.problemOf(id); problem != "" {
			errs = append(errs, fmt.Errorf("resource %d, which is %v: %s", id, res.state, problem))
		}
		if res.state == released {
			continue
		}
		queued[res.queue()]++
		for _, a := range e.accountsOf(id) {
			t := tallies[a]
			t.awaited += e.backlog.claims[id].bytes
			if s := res.stream; s != nil {
				t.evictable, t.awaited = t.evictable+s.evictable, t.awaited+s.awaited
			}
			if v := res.virtual; v != nil && a == &e.ledger.VRAM {
				t.awaited += v.awaited[0]
			} else if v != nil {
				t.evictable, t.awaited = t.evictable+v.evictable, t.awaited+v.awaited[1]
			}
			tallies[a] = t
		}
		if res.stream != nil && res.stream.deferring {
			deferring++
		}
	}
	for _, record := range e.registry.Live {
		a := e.core.Category(record.Category)
		t := tallies[a]
		t.charged += record.Charged
		tallies[a] = t
	}

	expect := func(what string, counted, found uint64) {
		if counted != found {
			errs = append(errs, fmt.Errorf("%s: %d are counted, and %d found", what, counted, found))
		}
	}
	for q := forRoom; q < queues; q++ {
		expect(fmt.Sprint("resources in queue ", q), uint64(e.backlog.count(q)), uint64(queued[q]))
	}
	expect("claims for room", uint64(len(e.backlog.claims)), uint64(queued[forRoom]))
	expect("streams with deferred writes", uint64(e.streaming.deferring), uint64(deferring))
	for category := range len(e.ledger.Categories) + 1 {
		a := &e.ledger.VRAM
		if category > 0 {
			a = e.core.Category(uint16(category))
			expect("bytes used in "+a.Name, a.Used(), tallies[a].charged)
		}
		expect("evictable bytes in "+a.Name, a.Evictable(), tallies[a].evictable)
		expect("awaited bytes in "+a.Name, a.Awaited(), tallies[a].awaited)
	}
	return errors.Join(errs...)
}

// problemOf says what about a resource contradicts its state, if anything.
func (e *Engine) problemOf(id registry.ID) string {
	res := &e.resources[id]
	s, placed, made := res.stream, res.place.Placed(), res.object.Handle != 0
	absent := s != nil && s.evicted() && !s.Tailed
	switch {
	case e.backlog.queueOf(id) != res.queue():
		return "it is in the wrong queue"
	case res.state == making:
		return "no call is making it"
	case made != (res.state.made() && !absent && !res.traits.Tracked):
		return "it has an object, or lacks one"
	case placed != (res.state == needsFence || res.state == needsObject || res.state.made() && !absent && res.aliases == nil):
		return "it has a place, or lacks one"
	case res.state == needsObject && !e.alloc.Ready(&res.place), res.state == needsFence && e.alloc.Ready(&res.place):
		return "its place says otherwise"
	case (res.state == parked) != (e.backlog.claims[id].content != nil):
		return "it has parked content, or lacks it"
	case (res.failure != nil) != (res.state == failed || res.state == lost):
		return "it has a failure, or lacks one"
	case s == nil && res.state.made() && res.state != whole:
		return "it is no stream"
	case s != nil && res.state.made():
		return e.streaming.problemOf(s)
	}
	return ""
}

func (st *streaming) problemOf(s *streamed) string {
	state := st.resourceOf(s).state
	switch {
	case (state == upgrading) != (s.upgrade != nil), s.upgrade != nil && !slices.Contains(st.upgrades, s.upgrade):
		return "it has an upgrade, or lacks one"
	case state == unsaved && (s.top > 0 || !slices.Contains(st.unsaved, s)):
		return "it is not among the unsaved"
	case state != upgrading && state != lost && state != unsaved && state != s.restingState():
		return "its levels say otherwise"
	case s.top > 0 && !s.stored():
		return "its evicted levels are stored nowhere"
	case s.top == 0 && !s.deferred.Empty():
		return "it is whole, and has deferred writes"
	case s.urgent != slices.Contains(st.urgent, s), (s.wishUntil != 0) != slices.Contains(st.wishes, s):
		return "the schedule has it in the wrong list"
	case st.canGrow(s) && s.needsAll() && !s.urgent && s.wishUntil == 0:
		return "it must become whole, and nothing will make it"
	}
	return ""
}

// problem says what about the pools contradicts their slots, if anything.
func (t *tiling) problem() error {
	var evictable uint64
	resident := map[*virtual]int{}
	for _, p := range t.pools {
		var counts [slotOrphan + 1]int
		coming, claims := 0, 0
		for id := range p.slots {
			s := &p.slots[id]
			if s.owner == nil || s.sheet != nil && s.sheet.closed {
				continue
			}
			if counts[s.state]++; !s.resident() {
				continue
			}
			if resident[s.owner]++; s.owner.slotOf[s.tile] != slotID(id) || s.owner.needed(int(s.tile)) != (s.state == slotNeeded) {
				return fmt.Errorf("tile %d of resource %d and its slot disagree", s.tile, s.owner.id)
			}
		}
		for _, sh := range p.sheets {
			if sh.slots == nil {
				coming += sh.size
			}
			if sh.place.InVRAM() {
				evictable += sh.place.Size()
			}
		}
		for _, v := range t.virtuals {
			if v.pool == p {
				claims += v.claims
			}
		}
		returning := counts[slotLeaving] + counts[slotOrphan]
		found := [...]int{counts[slotIdle], coming + returning, claims, len(p.free) + counts[slotFixed] + counts[slotNeeded] + counts[slotIdle] + returning}
		if counted := [...]int{p.idle, p.coming, p.claims, p.size}; counted != found {
			return fmt.Errorf("a pool counts %v idle, coming, claimed and all slots, and has %v", counted, found)
		}
	}
	for _, v := range t.virtuals {
		if v.resident != resident[v] {
			return fmt.Errorf("resource %d counts %d tiles, and has %d", v.id, v.resident, resident[v])
		}
	}
	if evictable != t.evictable {
		return fmt.Errorf("%d bytes of sheets are counted, and %d found", t.evictable, evictable)
	}
	return nil
}
