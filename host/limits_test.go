package host_test

import (
	"math"
	"runtime"
	"sync"
	"testing"

	"github.com/resmgr/resmgr/host"
)

func TestFullAndNearlyFull(t *testing.T) {
	onEach(t, func(t *testing.T, kind string, a allocator) {
		room, size := arena, 64
		switch kind {
		case "double":
			room /= 2
		case "slots":
			room, size = arena/slot*slot, slot
		}
		first := must(a.Alloc(size, 16))
		for range room/size - 2 {
			must(a.Alloc(size, 16))
		}
		if kind != "ring" && kind != "slots" {
			_, err := a.Alloc(size+1, 1)
			wantError(t, err, host.ErrFull, kind, "no room for 65 B, with 64 B left")
		}
		last := must(a.Alloc(size, 16))
		if s := a.Stats(); s.Used != uint64(room) {
			t.Fatalf("full at %+v", s)
		}
		b, err := a.Alloc(1, 1)
		if kind == "ring" {
			if err != nil || &b[0] != &first[0] || a.Stats().Live != uint64(room/size) {
				t.Fatalf("the oldest alone was not recycled: %v, %+v", err, a.Stats())
			}
			return
		}
		wantError(t, err, host.ErrFull)
		ok(t, a.Free(last))
		switch a := a.(type) {
		case *host.Linear:
			ok(t, a.Reset())
		case *host.Frame:
			ok(t, a.Turn())
		}
		must(a.Alloc(size, 16))
	})
}

func TestBadRequests(t *testing.T) {
	onEach(t, func(t *testing.T, kind string, a allocator) {
		ok(t, a.Free(must(a.Alloc(8, 8)))) // so that the fast path is open
		for _, via := range []host.Allocator{a, host.NewGuard(a, 0)} {
			for _, r := range [][2]int{{0, 8}, {-1, 8}, {math.MinInt, 8}, {8, 0}, {8, 3}, {8, 24}, {8, -8}, {8, math.MinInt}, {8, math.MaxInt}} {
				_, err := via.Alloc(r[0], r[1])
				wantError(t, err, host.ErrInvalid, kind)
			}
			for _, size := range []int{arena + 1, math.MaxInt - 100, math.MaxInt} {
				if _, err := via.Alloc(size, 4096); err == nil {
					t.Fatalf("%d bytes were given", size)
				}
			}
			wantError(t, via.Free(nil), host.ErrBadFree)
			wantError(t, via.Free(make([]byte, 8)), host.ErrBadFree, "not")
		}
		other := must(kinds[kind](host.Options{}))
		wantError(t, a.Free(must(other.Alloc(8, 8))), host.ErrBadFree, "not this allocator's")
		if err := other.Close(); kind == "linear" || kind == "frame" || kind == "double" || kind == "ring" {
			ok(t, err)
		} else {
			wantError(t, err, host.ErrLeaked, "1 live allocation")
		}

		b := must(a.Alloc(8, 8))
		ok(t, a.Free(b))
		ok(t, a.Close())
		ok(t, a.Close())
		_, err := a.Alloc(8, 8)
		wantError(t, err, host.ErrClosed)
		wantError(t, a.Free(b), host.ErrClosed)
	})
}

func TestBadOptions(t *testing.T) {
	small := must(host.NewLinear(64, host.Options{Name: "small"}))
	defer small.Close()
	for _, open := range kinds {
		for _, opts := range []host.Options{
			{MaxSize: 1}, {MaxSize: -1}, {Buffer: []byte{}}, {Buffer: make([]byte, arena), From: small},
			{Buffer: make([]byte, arena), MaxSize: 2 * arena}, {Owner: new(host.Owner)},
		} {
			_, err := open(opts)
			wantError(t, err, host.ErrInvalid)
		}
		_, err := open(host.Options{From: small})
		wantError(t, err, host.ErrFull, `"small"`)
	}
	failure := func(_ any, err error) error { return err }
	for _, err := range []error{
		failure(host.NewLinear(0, host.Options{})), failure(host.NewRing(-1, host.Options{})),
		failure(host.NewFreeList(64, 9, host.Options{})), failure(host.NewSlotPool(0, 1, host.Options{})),
		failure(host.NewSlotPool(math.MaxInt, 2, host.Options{})), failure(host.NewDense[int](math.MaxInt, host.Options{})),
		failure(host.NewPool[int](1, nil, host.Options{From: small})),
	} {
		wantError(t, err, host.ErrInvalid)
	}
}

func TestGrowthReachesMaxSize(t *testing.T) {
	for kind, open := range kinds {
		if kind == "ring" {
			continue
		}
		const most = 5*arena + 100
		a := must(open(host.Options{MaxSize: most}))
		var err error
		for err == nil {
			_, err = a.Alloc(slot, 16)
		}
		wantError(t, err, host.ErrFull)
		if s := a.Stats(); s.Size > most || s.Size <= most-slot || s.Used < 4*arena {
			t.Errorf("%s stopped at %+v", kind, s)
		}
		_ = a.Close()
	}
}

func TestGrowthInARingThatRecyclesItsOwnChunk(t *testing.T) {
	ring := must(host.NewRing(100, host.Options{}))
	defer ring.Close()
	l := must(host.NewLinear(64, host.Options{From: ring, MaxSize: 1000}))
	must(l.Alloc(64, 1))
	_, err := l.Alloc(64, 1)
	wantError(t, err, host.ErrClosed, "took back")
}

func TestSteadyUseMakesNoGarbage(t *testing.T) {
	type particle struct{ _, _ [3]float32 }
	onEach(t, func(t *testing.T, _ string, a allocator) {
		round := func() {
			ok(t, host.Destroy(a, must(host.New[particle](a))))
			switch a := a.(type) {
			case interface{ Reset() error }:
				ok(t, a.Reset())
			case *host.Frame:
				ok(t, a.Turn())
			}
		}
		if n := testing.AllocsPerRun(100, round); n != 0 {
			t.Errorf("%v Go allocations", n)
		}
	})
	pool, dense := must(host.NewPool[string](1, nil, host.Options{})), must(host.NewDense[string](1, host.Options{}))
	if n := testing.AllocsPerRun(100, func() {
		ok(t, pool.Release(must(pool.Add("a"))))
		must(dense.Remove(must(dense.Insert("a"))))
	}); n != 0 {
		t.Errorf("%v Go allocations in a Pool and a Dense", n)
	}
}

func TestLockedSourceOfManyGoroutines(t *testing.T) {
	heap := must(host.NewHeap(1<<20, host.Options{}))
	shared := host.NewLocked(heap)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 100 {
				own := must(host.NewStack(64, host.Options{From: shared, MaxSize: 1000}))
				must(own.Alloc(100, 8))[0] = 1
				shared.Do(func() { heap.Stats() })
				if own.Reset() != nil || own.Close() != nil {
					t.Error("a stack did not close")
				}
			}
		})
	}
	wg.Wait()
	if s := heap.Stats(); s.Allocs != 800 || s.FreeRanges != 1 {
		t.Errorf("%+v", s)
	}
	ok(t, heap.Close())
}

func TestFreeToTheSourceIsForeign(t *testing.T) {
	onEach(t, func(t *testing.T, _ string, a allocator) {
		ok(t, a.Free(must(a.Alloc(8, 8)))) // so that the fast path is open
		for _, source := range []host.Allocator{a, host.NewGuard(a, 0)} {
			pool := must(host.NewSlotPool(16, 2, host.Options{From: source}))
			first := must(pool.Alloc(16, 16))
			wantError(t, source.Free(first), host.ErrBadFree, "draws from this one")
			if heap, is := source.(*host.Heap); is {
				_, err := heap.Realloc(first, 500)
				wantError(t, err, host.ErrBadFree)
			}
			ok(t, pool.Free(first))
			ok(t, pool.Close())
			ok(t, source.Free(must(source.Alloc(32, 16))))
		}
	})
}

func TestZeroValuesAreRefused(t *testing.T) {
	for _, a := range []allocator{
		new(host.Linear), new(host.Stack), new(host.Frame), new(host.Ring), new(host.SlotPool), new(host.FreeList), new(host.Heap),
	} {
		_, err := a.Alloc(8, 8)
		wantError(t, err, host.ErrInvalid, "zero value")
		wantError(t, a.Free(make([]byte, 8)), host.ErrInvalid)
		if r, is := a.(interface{ Reset() error }); is {
			wantError(t, r.Reset(), host.ErrInvalid)
		}
		if s := a.Stats(); s.Size != 0 {
			t.Errorf("%T has %+v", a, s)
		}
		ok(t, a.Close())
	}
	wantError(t, new(host.Frame).Turn(), host.ErrInvalid)
	_, err := new(host.Pool[int]).Add(1)
	wantError(t, err, host.ErrInvalid)
	_, err = new(host.Dense[int]).Insert(1)
	wantError(t, err, host.ErrInvalid)
}

// The race detector judges this too.
func TestRewindLeavesAnEarlierBorrowerAlone(t *testing.T) {
	level := must(host.NewLinear(1<<20, host.Options{}))
	shared := host.NewLocked(level)
	worker := must(host.NewLinear(16, host.Options{From: shared, MaxSize: 1 << 16}))
	var wg sync.WaitGroup
	wg.Go(func() {
		for range 2000 {
			if _, err := worker.Alloc(16, 1); err != nil {
				t.Error(err)
				return
			}
			runtime.Gosched()
		}
	})
	for range 2000 {
		shared.Do(func() { ok(t, level.Rewind(level.Mark())) })
		runtime.Gosched()
	}
	wg.Wait()
	ok(t, worker.Close())
	ok(t, level.Close())
}
