package engine_test

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/host"
	"github.com/resmgr/resmgr/report"
)

func TestHostAllocatorsAreChargedOnce(t *testing.T) {
	opts := limited(64 * MiB)
	opts.Profile.RAM.Limit = 8 * MiB
	r := simRig(t, opts)
	used := func() uint64 { _, ram := r.Budgets(); return ram.Used }
	before := used()
	level, err := host.NewLinear(4*MiB, host.Options{Name: "level", Owner: r.HostOwner(), MaxSize: 64 * MiB})
	r.ok(err)
	pool, err := host.NewSlotPool(64, 1024, host.Options{Name: "particles", Owner: r.HostOwner(), From: level})
	r.ok(err)
	_, err = host.NewHeap(5*MiB, host.Options{Name: "heap", Owner: r.HostOwner()})
	wantError(t, err, resmgr.ErrOverBudget, `heap allocator "heap" needs 5.0 MiB`, `"ram"`, `"level" 4.0 MiB`)
	if used() != before+4*MiB {
		t.Errorf("ram went from %d to %d", before, used())
	}

	for err = nil; err == nil; {
		_, err = level.Alloc(64*KiB, 16)
	}
	if wantError(t, err, resmgr.ErrOverBudget); used() <= 8*MiB-64*KiB {
		t.Errorf("growth stopped at %d", used())
	}
	r.ok(r.Validate())
	s := r.Snapshot()
	if a := s.Allocators; len(a) != 2 || a[0] != level.Stats() || a[1] != pool.Stats() {
		t.Errorf("the snapshot has %+v", a)
	}
	var out bytes.Buffer
	r.ok(errors.Join(s.WriteText(&out), s.WriteJSON(&out)))
	for _, want := range []string{"Host allocators", `"kind": "slot-pool"`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &out)
		}
	}
	r.ok(errors.Join(level.Reset(), level.Close()))
	if used() != before || len(r.Snapshot().Allocators) != 0 {
		t.Errorf("ram ends at %d, from %d", used(), before)
	}
}

func TestEndFrameTurnsFrameAllocators(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	single, err := host.NewFrame(KiB, host.Options{Owner: r.HostOwner()})
	r.ok(err)
	double, err := host.NewDoubleFrame(KiB, host.Options{Owner: r.HostOwner()})
	r.ok(err)
	for _, f := range []*host.Frame{single, double} {
		_, err = f.Alloc(100, 4)
		r.ok(err)
	}
	for _, want := range []uint64{100, 0} {
		r.frame()
		if a := r.Snapshot().Allocators; a[0].Used != 0 || a[0].Peak != 100 || a[1].Used != want {
			t.Errorf("after a frame: %+v", a)
		}
	}
	r.allocatesNothing(func() { r.ok(errors.Join(r.BeginFrame(), r.EndFrame())) })
	r.ok(errors.Join(single.Close(), double.Close()))
}

func TestSnapshotsAndTurnsBesideAllocatorsInUse(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	frame, err := host.NewFrame(KiB, host.Options{Owner: r.HostOwner(), MaxSize: MiB})
	r.ok(err)
	heap, err := host.NewHeap(2*MiB, host.Options{Owner: r.HostOwner()})
	r.ok(err)
	var wg sync.WaitGroup
	wg.Go(func() {
		shared := host.NewLocked(frame)
		for range 5000 {
			b, err := heap.Malloc(16)
			_, err2 := shared.Alloc(16, 16)
			if err = errors.Join(err, err2, heap.Free(b)); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for range 30 {
		r.frame()
		r.Snapshot()
	}
	wg.Wait()
	if a := r.Snapshot().Allocators[0]; a.Allocs < 4096 {
		t.Errorf("the heap last published %+v", a)
	}
	r.ok(errors.Join(frame.Close(), heap.Close()))
}

func TestHostAllocatorsLeak(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	open, err := host.NewRing(MiB, host.Options{Name: "never closed", Owner: r.HostOwner()})
	r.ok(err)
	early, err := host.NewHeap(MiB, host.Options{Name: "closed early", Owner: r.HostOwner()})
	r.ok(err)
	_, err = early.Malloc(100)
	r.ok(err)
	wantError(t, early.Close(), resmgr.ErrLeaked)
	wantError(t, r.Close(), resmgr.ErrLeaked, `allocator "never closed"`, "host_test.go")

	leaks := r.Snapshot().Leaks
	if len(leaks) != 2 || leaks[0].Bytes != MiB || leaks[1].Bytes != 100 || leaks[1].Kind != report.HostAllocator ||
		!strings.HasSuffix(leaks[1].Stack[0].Func, "TestHostAllocatorsLeak") || !strings.Contains(r.report.String(), "closed early") {
		t.Errorf("leaks: %+v\n%s", leaks, &r.report)
	}
	b, err := open.Alloc(1, 1)
	r.ok(err)
	b[0] = 1
	r.ok(open.Close())
	_, err = host.NewLinear(1, host.Options{Owner: r.HostOwner()})
	wantError(t, err, resmgr.ErrClosed)
}

func TestSnapshotsFollowALinearThatIsFilledAgain(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	level, err := host.NewLinear(MiB, host.Options{Owner: r.HostOwner()})
	r.ok(err)
	const allocs = 20_000
	for range 2 {
		for range allocs {
			_, err = level.Alloc(8, 8)
			r.ok(err)
		}
		if a := r.Snapshot().Allocators[0]; a.Live < allocs-4096 {
			t.Errorf("it last published %+v", a)
		}
		r.ok(level.Reset())
	}
	r.ok(level.Close())
}
