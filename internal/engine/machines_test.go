package engine

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// These tests drive each machine of the Engine on its own.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantList[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// reachable returns the states that some chain of transitions leads to, and the first.
func reachable(from state) stateSet {
	set := setOf(from)
	for range states {
		for s := range states {
			if set&(1<<s) != 0 {
				set |= states[s].next
			}
		}
	}
	return set
}

func TestTableOfStates(t *testing.T) {
	for i, row := range states {
		s := state(i)
		switch {
		case row.name == "" || (row.status == 0) != (s == released):
			t.Errorf("state %d has no row", i)
		case reachable(released)&setOf(s) == 0:
			t.Errorf("nothing leads to %v", s)
		case s != failed && reachable(s)&setOf(whole) == 0:
			t.Errorf("%v can never become whole", s)
		case !s.canBecome(released):
			t.Errorf("%v cannot be released", s)
		case (row.queue != noQueue) != (s.pending() && s != making):
			t.Errorf("%v is %v, and in queue %d", s, row.status, row.queue)
		}
		for next := range state(len(states)) {
			if s.made() && s.canBecome(next) && (next.pending() || next == failed) {
				t.Errorf("%v can become %v, and so lose an object that the program has had", s, next)
			}
		}
	}
}

func TestSetStateKeepsTheBacklog(t *testing.T) {
	e := Engine{resources: make([]resource, 1)}
	var visited []queue
	for _, s := range []state{parked, needsRoom, needsFence, needsObject, making, whole} {
		e.setState(0, s)
		visited = append(visited, e.backlog.queueOf(0))
	}
	wantList(t, "queues", visited, forRoom, forRoom, forFence, forObject, noQueue, noQueue)
	defer func() {
		if refused := recover() != nil; refused != checkInvariants {
			t.Errorf("a transition outside the table was refused: %v", refused)
		}
	}()
	e.setState(0, parked)
}

func TestBacklogCanChangeUnderALoop(t *testing.T) {
	var b backlog
	for id := range registry.ID(6) {
		b.put(id, forFence)
	}
	seen := map[registry.ID]bool{}
	for id := range b.each(forFence) {
		seen[id] = true
		b.put(id, forObject)
		b.put(1, noQueue)        // another goroutine releases one
		b.put(id+1000, forFence) // and keeps creating
	}
	for id := range registry.ID(6) {
		if served := id != 1; seen[id] != served || (b.queueOf(id) == forObject) != served {
			t.Errorf("%d: seen %v, and in queue %d", id, seen[id], b.queueOf(id))
		}
	}
	for q := forRoom; q < queues; q++ {
		for i, id := range b.queues[q] {
			if b.positions[id] != (position{q, uint32(i)}) {
				t.Errorf("%d is at %d of queue %d, and recorded at %+v", id, i, q, b.positions[id])
			}
		}
	}
}

func TestBacklogSearchesAgainOnlyAfterAChange(t *testing.T) {
	var b backlog
	await := func(id registry.ID) {
		b.put(id, forRoom)
		b.addClaim(id, roomClaim{bytes: 7})
	}
	await(0)
	b.stall(1, 100)
	wantList(t, "stalled", []bool{b.hopeful(), b.worthSearching(99), b.worthSearching(100), b.worthSearching(101)}, false, false, false, true)
	b.put(0, noQueue)
	if b.takeClaim(0).bytes != 7 || b.claims != nil {
		t.Errorf("claims: %v", b.claims)
	}
	await(1)
	wantList(t, "with a newcomer in its place", []bool{b.hopeful(), b.worthSearching(100)}, true, true)
}

const unit = 256 << 10

// bareEngine returns an Engine whose vram holds staging and four units.
func bareEngine(t *testing.T) *Engine {
	drv, err := simdriver.Open(simdriver.Options{})
	must(t, err)
	profile := budget.Profile{Name: "test", VRAM: budget.Budget{Limit: 4*unit + unit/2}}
	core, err := memory.Open(driver.NewDevice(drv), profile, 0, io.Discard)
	must(t, err)
	e := new(Engine)
	must(t, e.Start(core, Options{FramesInFlight: 2, StagingSize: unit / 4, Timeout: time.Minute}))
	t.Cleanup(func() {
		if err := e.Close(); err != nil && !errors.Is(err, memory.ErrLeaked) {
			t.Error(err)
		}
	})
	return e
}

// locked holds the lock for the rest of a test.
func locked(t *testing.T, e *Engine) *Engine {
	e.mu.Lock()
	t.Cleanup(e.mu.Unlock)
	return e
}

func newBacking(t *testing.T, e *Engine, intent alloc.Intent) (b backing) {
	spec := driver.Spec{Shape: driver.Buffer, Size: unit, Usage: driver.Vertex}
	needs, err := e.drv.Needs(spec)
	must(t, err)
	req := alloc.Request{Needs: needs, Intent: intent}
	req.RequiresDedicated = true
	must(t, e.alloc.Place(&b.place, &req))
	b.object, err = e.alloc.Create(&b.place, &req, &spec)
	must(t, err)
	return b
}

func TestRetirementWaitsForEachEpoch(t *testing.T) {
	e := locked(t, bareEngine(t))
	r := retirement{memory: e.alloc}
	r.add(newBacking(t, e, alloc.GPUOnly), 2)
	r.add(newBacking(t, e, alloc.GPUOnly), 2)
	r.add(newBacking(t, e, alloc.GPUOnly), 4)
	if r.newest() != 4 {
		t.Errorf("the newest epoch is %d", r.newest())
	}
	var objects, places []int
	for retired := range r.newest() + 1 {
		r.finish(retired)
		objects, places = append(objects, r.count()), append(places, int(e.alloc.Doomed(&e.ledger.VRAM)/unit))
	}
	wantList(t, "objects left", objects, 3, 3, 1, 1, 0)
	wantList(t, "places left", places, 3, 3, 1, 1, 0)
}

func TestReadsArriveInOrder(t *testing.T) {
	e := locked(t, bareEngine(t))
	var r readback
	got := make([]byte, 3)
	for i := range got {
		b := newBacking(t, e, alloc.Readback)
		b.place.Mapped()[0] = byte(10 + i)
		must(t, e.alloc.Flush(&b.place, 0, 1))
		r.add(startedRead{b, got[i : i+1], uint64(2*i + 1)})
	}
	count, err := r.copyOut(4, e.alloc)
	must(t, err)
	if r.hasArrived(1) {
		t.Error("a read has arrived that is not finished")
	}
	for range count {
		read := r.finish()
		e.destroy(&read.backing)
	}
	abandoned := 0
	for b := range r.abandon {
		e.destroy(&b)
		abandoned++
	}
	wantList(t, "bytes", got, 10, 11, 0)
	wantList(t, "arrived", []bool{r.hasArrived(1), r.hasArrived(3), r.hasArrived(5)}, true, true, false)
	wantList(t, "copied, abandoned and left", []int{count, abandoned, r.started.Len()}, 2, 1, 0)
}

// scheduled returns a schedule, and streams of it that lack so many levels.
func scheduled(deficits ...int) (*schedule, []*streamed) {
	sc := &schedule{tick: 1, spell: 1}
	var all []*streamed
	for id, deficit := range deficits {
		all = append(all, &streamed{id: registry.ID(id), top: deficit, Levels: stream.Levels{Floor: 4, Tailed: true}})
		sc.ranking.Add(registry.ID(id), 0, 0)
	}
	return sc, all
}

func TestScheduleRanksWishesAndDropsOldOnes(t *testing.T) {
	sc, all := scheduled(4, 1, 3, 0)
	prefetched, blurred, neediest := all[0], all[1], all[2]
	sc.notePrefetch(prefetched)
	for _, s := range all[1:] {
		sc.noteUse(s)
		sc.noteUse(s)
	}
	wantList(t, "in use", sc.inUse, all[1:]...)
	wantList(t, "wishes", sc.sortedWishes(), neediest, blurred, prefetched)
	sc.endSpell()
	wantList(t, "in hand, and used", []bool{sc.inHand(blurred), sc.usedNow(blurred)}, false, true)
	for range useWishTicks + 1 {
		sc.endTick()
	}
	wantList(t, "wishes, once those of Use are over", sc.sortedWishes(), prefetched)
	sc.tick += prefetchWishTicks
	wantList(t, "wishes at last", sc.sortedWishes())
}

func TestScheduleNeverForgetsAPin(t *testing.T) {
	sc, all := scheduled(1, 4)
	for _, s := range []*streamed{all[0], all[1], all[0]} {
		s.pins++
		sc.wish(s, 1)
	}
	wantList(t, "urgent", sc.urgent, all...)
	denied := sc.takeUrgent()
	denied.denials = maxDenials
	sc.wish(denied, 1)
	sc.tick += 10 * prefetchWishTicks
	wantList(t, "urgent, after the denials", sc.urgent, all[1])
	wantList(t, "wishes", sc.sortedWishes(), all[0])
}

func TestScheduleStaysSmallWithoutRounds(t *testing.T) {
	sc, live := scheduled(1)
	sc.wish(live[0], 1)
	for range 1000 {
		s := &streamed{top: 1}
		sc.wish(s, 1)
		s.ended = true
	}
	if len(sc.wishes) > 8 || sc.wishes[0] != live[0] {
		t.Errorf("%d wishes are kept", len(sc.wishes))
	}
}

func TestSearchForRoom(t *testing.T) {
	for _, c := range []struct {
		name    string
		claim   policy.Claim
		units   uint64
		refused bool
		evicted []int // of the buffers: 0 is pinned, 1 was used long ago, 2 lately, and 3 is in use
	}{
		{"a wish takes the longest unused", policy.Claim{}, 1, false, []int{1}},
		{"and then the next", policy.Claim{}, 2, false, []int{1, 2}},
		{"but nothing that is in use", policy.Claim{}, 3, true, []int{1, 2}},
		{"a claim that must be met takes that too", policy.Claim{Must: true}, 3, false, []int{1, 2, 3}},
		{"but evicts nothing in vain", policy.Claim{Must: true}, 4, true, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := bareEngine(t)
			for i := range 4 {
				h := newEvictable(t, e)
				if i == 0 {
					must(t, e.Pin(h))
				}
				must(t, e.Flush())
				must(t, e.Use(h, new(Native)))
			}
			locked(t, e).streaming.endSpell()
			e.streaming.inRound = true

			var place alloc.Allocation
			s := search{e: e, Claim: c.claim}
			err := s.place(&place, &alloc.Request{Needs: driver.Needs{Size: c.units * unit, Align: 256, Types: ^uint32(0)}}, 0, 0)
			if errors.Is(err, ledger.ErrOverBudget) != c.refused || place.Placed() == c.refused {
				t.Errorf("placed %v: %v", place.Placed(), err)
			}
			e.destroy(&backing{place: place})
			var gone []int
			for id := range e.resources {
				if e.resources[id].state == evicted {
					gone = append(gone, id)
				}
			}
			wantList(t, "evicted", gone, c.evicted...)
		})
	}
}

func newEvictable(t *testing.T, e *Engine) registry.Handle {
	c := Creation{Spec: driver.Spec{Shape: driver.Buffer, Size: unit, Usage: driver.Vertex}, Traits: Traits{Movable: true, Evictable: true}}
	h, err := e.Create(&c, nil, bytes.NewReader(make([]byte, unit)))
	must(t, err)
	return h
}
