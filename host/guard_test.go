package host_test

import (
	"testing"
	"unsafe"

	"github.com/resmgr/resmgr/host"
)

func poke(b []byte, offset int) { *(*byte)(unsafe.Add(unsafe.Pointer(&b[0]), offset)) = 1 }

func culprit(a host.Allocator) []byte { return must(a.Alloc(20, 4)) }

const culpritsStack = "allocated at\n    github.com/resmgr/resmgr/host_test.culprit"

func TestGuardCatchesEachCorruption(t *testing.T) {
	onEach(t, func(t *testing.T, kind string, a allocator) {
		g := host.NewGuard(a, 1000)
		b := culprit(g)
		poke(b, 20)
		wantError(t, g.Check(), host.ErrCorrupt, "overrun at offset 20", kind, culpritsStack, "guard_test.go")
		ok(t, g.Check())
		poke(b, -1)
		wantError(t, g.Free(b), host.ErrCorrupt, "underrun at offset -1", culpritsStack)
		wantError(t, g.Free(b), host.ErrBadFree, "already free", culpritsStack, "freed at")
		if b[19] != 0xdd {
			t.Errorf("freed memory reads %#x", b[19])
		}
		b[7] = 1
		wantError(t, g.Check(), host.ErrCorrupt, "write after free at offset 7", culpritsStack, "freed at")
		b[8] = 1
		wantError(t, g.Close(), host.ErrCorrupt, "write after free at offset 8")
		ok(t, a.Close())
	})
}

func TestQuarantineEnds(t *testing.T) {
	pool := must(host.NewSlotPool(64, 2, host.Options{}))
	g := host.NewGuard(pool, 60)
	old, newer := culprit(g), culprit(g)
	ok(t, g.Free(old))
	old[0] = 1
	wantError(t, g.Free(newer), host.ErrCorrupt, "write after free")
	culprit(g)
	culprit(g) // the pool is full, but for the quarantine
	wantError(t, g.Close(), host.ErrLeaked, culpritsStack)
	wantError(t, pool.Close(), host.ErrLeaked, "2 live allocations")
}

func TestGuardLooksWhenAllocationsEndTogether(t *testing.T) {
	linear, frame, ring := must(host.NewLinear(64, host.Options{})), must(host.NewFrame(64, host.Options{})), must(host.NewRing(64, host.Options{}))
	for a, end := range map[allocator]func() error{
		linear: linear.Reset,
		frame:  frame.Turn,
		ring:   func() error { _, err := ring.Alloc(64, 1); return err },
	} {
		g := host.NewGuard(a, 0)
		b := culprit(g)
		poke(b, 35)
		wantError(t, end(), host.ErrCorrupt, "overrun at offset 35", culpritsStack)
		if b[0] != 0xdd {
			t.Errorf("ended memory reads %#x", b[0])
		}
		wantError(t, g.Free(b), host.ErrBadFree)
		culprit(g)
		poke(b, -16)
		wantError(t, a.Close(), host.ErrCorrupt, "underrun")
		ok(t, g.Close())
	}
}

func TestMarkerOutlastsAQuarantine(t *testing.T) {
	s := must(host.NewStack(1024, host.Options{}))
	g := host.NewGuard(s, 1000)
	kept, older, newer := culprit(g), culprit(g), culprit(g)
	ok(t, g.Free(newer))
	ok(t, g.Free(older))
	m := s.Mark()
	culprit(g)
	ok(t, s.Rewind(m))
	ok(t, g.Free(kept))
	ok(t, g.Close())
	ok(t, s.Close())
}
