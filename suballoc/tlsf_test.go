package suballoc

import (
	"math"
	"testing"
)

func TestHoleTooShortOnceAlignedIsPassedOver(t *testing.T) {
	a := NewTLSF(4096)
	mustAlloc(t, a, 100, 1)
	hole := mustAlloc(t, a, 300, 1)
	mustAlloc(t, a, 100, 1)
	mustFree(t, a, hole)
	if r := mustAlloc(t, a, 200, 256); hole.Offset != 100 || r.Offset < 512 {
		t.Fatalf("got %+v beside the hole %+v", r, hole)
	}
}

func TestAlignmentOfTwelveIsNotMasked(t *testing.T) {
	for first := uint64(1); first <= 48; first++ {
		a := NewTLSF(100)
		mustAlloc(t, a, first, 1)
		if r, want := mustAlloc(t, a, 24, 12), (first+11)/12*12; r.Offset != want {
			t.Errorf("after %d bytes: offset %d, want %d", first, r.Offset, want)
		}
	}
}

func TestLargestBlockDoesNotWrap(t *testing.T) {
	a := NewTLSF(math.MaxUint64)
	first := mustAlloc(t, a, 1, 1)
	mustRefuse(t, a, math.MaxUint64, 256)
	mustRefuse(t, a, math.MaxUint64-1, 256)
	mustRefuse(t, a, math.MaxUint64-255, 256)
	mustFree(t, a, mustAlloc(t, a, math.MaxUint64-256, 256))
	mustFree(t, a, first)
	mustAlloc(t, a, math.MaxUint64, 256)
	mustValidate(t, a)
}

func TestNothingIsCutTo32Bits(t *testing.T) {
	const large = 4_294_967_552
	a := NewTLSF(8 << 30)
	mustAlloc(t, a, large, 256)
	if r := mustAlloc(t, a, 256, 256); r.Offset != large {
		t.Errorf("offset %d", r.Offset)
	}
	const free = 8<<30 - large - 256
	if got, want := a.Stats(), (Stats{8 << 30, large + 256, free, free, 2, 1}); got != want {
		t.Errorf("%+v, want %+v", got, want)
	}
}

func TestEqualRequestsFillTheBlock(t *testing.T) {
	for _, c := range []struct{ size, align uint64 }{{1, 0}, {36, 12}, {1001, 1}, {65536, 65536}, {257 * 4096, 4096}, {5<<32 + 256, 256}} {
		for _, k := range []uint64{0, 1, 2, 7, 100} {
			a := NewTLSF(k * c.size)
			for range k {
				mustAlloc(t, a, c.size, c.align)
			}
			mustRefuse(t, a, 1, 1)
			mustValidate(t, a)
		}
	}
}

func TestLongPaddingStaysFree(t *testing.T) {
	a := NewTLSF(65536 + 256)
	mustAlloc(t, a, 256, 1)
	mustAlloc(t, a, 256, 65536)
	mustAlloc(t, a, 65536-256, 256)
}

func TestShortPaddingReturnsWithEitherNeighbour(t *testing.T) {
	for i, want := range []uint64{256, 511} {
		a := NewTLSF(512)
		pair := [2]Range{mustAlloc(t, a, 1, 1), mustAlloc(t, a, 256, 256)}
		mustFree(t, a, pair[i])
		mustAlloc(t, a, want, 1)
	}
}

// slivered returns a block whose n free ranges are each 60 KiB long and hold no
// multiple of 64 KiB, and the ranges between them.
func slivered(t testing.TB, n uint64) (*TLSF, []Range) {
	a := NewTLSF(n << 16)
	live := make([]Range, n)
	for i := range live {
		live[i] = mustAlloc(t, a, 4096, 1<<16)
	}
	return a, live
}

func TestRefusalIsRememberedUntilAFreeMakesRoom(t *testing.T) {
	a, live := slivered(t, 100)
	mustRefuse(t, a, 4096, 1<<16)
	mustFree(t, a, mustAlloc(t, a, 4096, 4096))
	if !a.misses.covers(8192, 1<<17) {
		t.Fatal("a harder request would search the block again")
	}
	mustFree(t, a, live[50])
	mustAlloc(t, a, 1<<16, 1<<16)
}

func TestFragmentation(t *testing.T) {
	for s, want := range map[Stats]float64{{}: 0, {Free: 8, LargestFree: 8}: 0, {Free: 8, LargestFree: 2}: 0.75} {
		if got := s.Fragmentation(); got != want {
			t.Errorf("%+v: %v, want %v", s, got, want)
		}
	}
}

func TestTLSFValidateFindsDamage(t *testing.T) {
	for name, damage := range map[string]func(a *TLSF, live, free *node){
		"used":        func(a *TLSF, _, _ *node) { a.used++ },
		"count":       func(a *TLSF, _, _ *node) { a.allocations++ },
		"stray bit":   func(a *TLSF, _, _ *node) { a.bins[0] |= 2 },
		"missing bit": func(a *TLSF, _, _ *node) { a.bins = binSet{} },
		"false miss":  func(a *TLSF, _, _ *node) { a.misses.add(1, 1) },
		"lost node":   func(a *TLSF, _, _ *node) { a.nodes = append(a.nodes, node{}) },
		"chain":       func(_ *TLSF, live, _ *node) { live.next = 1 << 20 },
		"padding":     func(_ *TLSF, live, _ *node) { live.before++ },
		"unmerged":    func(_ *TLSF, live, _ *node) { live.before = 0 },
		"overlap":     func(_ *TLSF, _, free *node) { free.offset = 0 },
		"bin cycle":   func(_ *TLSF, live, free *node) { free.after = live.next &^ freeBit },
		"stale flag":  func(_ *TLSF, live, _ *node) { live.next &^= freeBit },
	} {
		a, live := slivered(t, 3)
		mustValidate(t, a)
		n := &a.nodes[live[1].index]
		if damage(a, n, &a.nodes[n.next&^freeBit]); a.Validate() == nil {
			t.Errorf("%s: not found", name)
		}
	}
}

func BenchmarkRefusalOfAFullBlock(b *testing.B) {
	a, _ := slivered(b, 4096)
	for b.Loop() {
		if _, ok := a.Alloc(4096, 1<<16); ok {
			b.Fatal("allocated")
		}
	}
}
