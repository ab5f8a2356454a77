package suballoc

import (
	"errors"
	"math"
	"sync"
	"testing"
	"unsafe"
)

type allocator interface {
	Alloc(size, align uint64) (Range, bool)
	Free(Range) error
	Stats() Stats
	Validate() error
}

// anySize has the strategies that serve any size.
var anySize = map[string]func(size uint64) allocator{
	"TLSF":     func(size uint64) allocator { return NewTLSF(size) },
	"FirstFit": func(size uint64) allocator { return NewFreeList(size, FirstFit) },
	"BestFit":  func(size uint64) allocator { return NewFreeList(size, BestFit) },
	"NextFit":  func(size uint64) allocator { return NewFreeList(size, NextFit) },
	"Linear":   func(size uint64) allocator { return NewLinear(size) },
}

// eachStrategy runs test with a maker of 16 KiB blocks of each strategy.
func eachStrategy(t *testing.T, test func(t *testing.T, newBlock func() allocator)) {
	for name, newBlock := range anySize {
		t.Run(name, func(t *testing.T) { test(t, func() allocator { return newBlock(64 * 256) }) })
	}
	t.Run("SlotPool", func(t *testing.T) { test(t, func() allocator { return NewSlotPool(256, 64) }) })
}

func mustAlloc(t testing.TB, a allocator, size, align uint64) Range {
	r, ok := a.Alloc(size, align)
	if !ok || r.Size != size || r.Offset%max(align, 1) != 0 {
		t.Helper()
		t.Fatalf("Alloc(%d, %d) = %+v, %v in %+v", size, align, r, ok, a.Stats())
	}
	return r
}

func mustRefuse(t testing.TB, a allocator, size, align uint64) {
	t.Helper()
	before := a.Stats()
	if r, ok := a.Alloc(size, align); ok || r != (Range{}) || a.Stats() != before {
		t.Fatalf("Alloc(%d, %d) = %+v, %v; want a refusal that changes nothing", size, align, r, ok)
	}
}

func mustFree(t testing.TB, a allocator, r Range) {
	if err := a.Free(r); err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func mustValidate(t testing.TB, a allocator) {
	t.Helper()
	if err := a.Validate(); err != nil {
		t.Fatal(err)
	}
}

func TestRecordsStaySmall(t *testing.T) {
	if r, n := unsafe.Sizeof(Range{}), unsafe.Sizeof(node{}); r != 24 || n != 32 {
		t.Fatalf("a Range takes %d bytes and a node %d", r, n)
	}
}

func TestBadFreeChangesNothing(t *testing.T) {
	eachStrategy(t, func(t *testing.T, newBlock func() allocator) {
		a, twin := newBlock(), newBlock()
		stale, foreign := mustAlloc(t, a, 100, 256), mustAlloc(t, twin, 100, 256)
		mustFree(t, a, stale)
		live := mustAlloc(t, a, 100, 256)
		if live.index != stale.index || live.index != foreign.index || live.Offset != stale.Offset {
			t.Fatalf("%+v, %+v and %+v should differ in generation alone", live, stale, foreign)
		}
		other, freed := mustAlloc(t, a, 100, 256), mustAlloc(t, a, 100, 256)
		mustFree(t, a, freed)
		altered := func(offset, size uint64) Range {
			r := live
			r.Offset, r.Size = offset, size
			return r
		}
		for name, r := range map[string]Range{
			"zero":               {},
			"double":             freed,
			"stale":              stale,
			"foreign":            foreign,
			"of a larger block":  mustAlloc(t, NewTLSF(1<<40), 100, 1),
			"of a smaller block": mustAlloc(t, NewTLSF(100), 100, 1),
			"of a pool":          mustAlloc(t, NewSlotPool(256, 1), 100, 1),
			"literal":            {Offset: live.Offset, Size: live.Size},
			"moved":              altered(other.Offset, 100),
			"shrunk":             altered(0, 99),
			"emptied":            altered(0, 0),
			"grown over padding": altered(0, 256),
		} {
			before := a.Stats()
			if err := a.Free(r); !errors.Is(err, ErrBadFree) || a.Stats() != before {
				t.Errorf("%s: Free = %v; stats went from %+v to %+v", name, err, before, a.Stats())
			}
			mustValidate(t, a)
		}
		mustFree(t, a, live)
		mustFree(t, a, other)
	})
}

func TestImpossibleRequestsAreRefused(t *testing.T) {
	eachStrategy(t, func(t *testing.T, newBlock func() allocator) {
		a := newBlock()
		mustAlloc(t, a, 1, 0)
		mustRefuse(t, a, 0, 1)
		mustRefuse(t, a, math.MaxUint64, 256)
		mustRefuse(t, a, math.MaxUint64-254, 256)
		mustRefuse(t, a, 2, math.MaxUint64)
		mustRefuse(t, a, 1, 1<<63)
		mustValidate(t, a)
	})
}

func TestSteadyStateMakesNoGoAllocation(t *testing.T) {
	eachStrategy(t, func(t *testing.T, newBlock func() allocator) {
		a := newBlock()
		var live [64]Range
		// One run of many cycles, since AllocsPerRun rounds its mean down.
		if n := testing.AllocsPerRun(1, func() {
			for range 200 {
				for i := range live {
					live[i] = mustAlloc(t, a, uint64(3*i+1), 256)
				}
				a.Alloc(1, 256)
				a.Stats()
				for i := range live {
					mustFree(t, a, live[i*37%len(live)])
				}
			}
		}); n != 0 {
			t.Fatalf("%v Go allocations", n)
		}
	})
}

func TestGenerationsAreUniqueAcrossGoroutinesAndTheWrap(t *testing.T) {
	generationsReserved.Store(1<<32 - 4*generationBatch)
	var drawn [4][5 * generationBatch]uint32
	var wg sync.WaitGroup
	for i := range drawn {
		wg.Go(func() {
			var g generations
			for j := range drawn[i] {
				drawn[i][j] = g.next()
			}
		})
	}
	wg.Wait()
	seen := map[uint32]bool{}
	for i := range drawn {
		for _, g := range drawn[i] {
			if seen[g] {
				t.Fatalf("generation %d was drawn twice", g)
			}
			seen[g] = true
		}
	}
}
