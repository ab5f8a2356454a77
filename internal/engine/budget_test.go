package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/report"
)

func TestOverBudgetSaysWhy(t *testing.T) {
	onEach(t, limited(16*MiB), func(t *testing.T, r *rig) {
		r.texture(square("sky", 1024), nil)
		r.buffer("city", make([]byte, 8*MiB))
		before := r.Snapshot()
		_, err := r.NewBuffer(resmgr.BufferDesc{Name: "terrain", Size: 5 * MiB}, nil)
		wantError(t, err, resmgr.ErrOverBudget, `buffer "terrain" needs 5.0 MiB`, `budget "vram" of profile "test"`, "of 16.0 MiB", `"city" 8.0 MiB, "sky" 4.0 MiB`)
		if after := r.Snapshot(); !reflect.DeepEqual(before, after) {
			t.Errorf("the refusal changed\n%+v\nto\n%+v", before, after)
		}
	})
}

func TestRAMBudgetBoundsQueuedUploads(t *testing.T) {
	opts := resmgr.Options{AlwaysStage: true, Profile: budget.Profile{RAM: budget.Budget{Limit: 3 * MiB}}}
	r := simRig(t, opts)
	r.buffer("first", noise(1, 2*MiB))
	before := r.Snapshot()
	_, err := r.NewBuffer(resmgr.BufferDesc{Size: 2 * MiB}, noise(2, 2*MiB))
	wantError(t, err, resmgr.ErrOverBudget, `budget "ram"`, "Flush")
	if after := r.Snapshot(); !reflect.DeepEqual(before, after) {
		t.Errorf("the refusal changed\n%+v\nto\n%+v", before, after)
	}
	r.ok(r.Flush())
	r.holds(r.buffer("second", noise(2, 2*MiB)), noise(2, 2*MiB))
}

func TestWarningBudgetMeasuresTheExcess(t *testing.T) {
	opts := limited(8 * MiB)
	opts.Profile.VRAM.AtLimit = budget.Warn
	r := simRig(t, opts)
	for range 400 {
		r.texture(square("t", 128), nil)
	}
	const need = 400 * 64 * KiB
	if s := r.Snapshot(); s.Fits || s.Budgets[0].Used < need || s.Budgets[0].Used > need*105/100 {
		t.Errorf("fits %v, %+v; want a little over %d", s.Fits, s.Budgets[0], need)
	}
}

// level makes resources of mixed sizes until they take total bytes.
func (r *rig) level(seed, total uint64) (made []resmgr.Resource, want [][]byte) {
	r.t.Helper()
	rng := rand.New(rand.NewPCG(seed, 0))
	for left := int(total); left > 0; left -= len(want[len(want)-1]) {
		side := 32 << rng.IntN(5)
		if size := side * side * 4; size <= left && rng.IntN(2) == 0 {
			want = append(want, noise(rng.Uint64(), size))
			made = append(made, r.texture(square("t", side), want[len(want)-1]))
		} else {
			want = append(want, noise(rng.Uint64(), min(left, 256*(1+rng.IntN(size/256)))))
			made = append(made, r.buffer("b", want[len(want)-1]))
		}
	}
	return made, want
}

func TestLevelSwitchAt95Percent(t *testing.T) {
	testenv.Heavy(t)
	const limit = 64 * MiB
	onEach(t, limited(limit), func(t *testing.T, r *rig) {
		hud := r.texture(square("hud", 16), noise(9, 1024))
		level, _ := r.level(1, limit*95/100)
		for n := range uint64(3) {
			r.frame(level...)
			r.frame(level...)
			inFrame := n == 1
			if inFrame {
				r.ok(r.BeginFrame())
			}
			for _, res := range level {
				r.ok(r.Release(res))
			}
			var want [][]byte
			level, want = r.level(2+n, limit*95/100)
			last := level[len(level)-1]
			if state, err := r.State(last); state != resmgr.Pending {
				t.Fatalf("%v, %v; want it pending", state, err)
			}
			_, err := r.NewBuffer(resmgr.BufferDesc{Size: limit / 10}, nil)
			wantError(t, err, resmgr.ErrOverBudget)
			r.ok(r.Validate())
			if inFrame {
				wantError(t, r.use(last), resmgr.ErrPending)
				r.ok(r.EndFrame())
			}
			r.frame(level...)
			for i, res := range level {
				r.holds(res, want[i])
			}
		}
		r.holds(hud, noise(9, 1024))
	})
}

func TestTenTimesTheBudgetWithoutFrames(t *testing.T) {
	testenv.Heavy(t)
	const limit, size = 4 * MiB, MiB
	for name, touch := range map[string]func(*rig, resmgr.Resource, []byte){
		"nothing": func(*rig, resmgr.Resource, []byte) {},
		"Use":     func(r *rig, res resmgr.Resource, _ []byte) { r.ok(r.use(res)) },
		"Flush":   func(r *rig, _ resmgr.Resource, _ []byte) { r.ok(r.Flush()) },
		"Read":    (*rig).holds,
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, limited(limit), func(t *testing.T, r *rig) {
				for i := range uint64(10 * limit / size) {
					data := noise(i, size)
					tex := r.texture(square("t", 512), data)
					touch(r, tex, data)
					r.ok(r.Release(tex))
				}
				if _, ram := r.Budgets(); ram.Peak > 2*size {
					t.Errorf("RAM rose to %d", ram.Peak)
				}
			})
		})
	}
}

func TestSmallBuffersShareBlocks(t *testing.T) {
	testenv.Heavy(t)
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		made := make([]resmgr.Buffer, 100_000)
		for i := range made {
			var err error
			made[i], err = r.NewBuffer(resmgr.BufferDesc{Size: uint64(64 << (i % 7)), Usage: resmgr.Uniform}, nil)
			r.ok(err)
		}
		r.ok(r.Flush())
		n := r.spy.Counts().Allocations
		if t.Logf("%d driver allocations", n); n >= 64 {
			t.Fail()
		}
		for _, b := range made {
			r.ok(r.Release(b))
		}
		r.ok(r.WaitIdle())
		if c := r.spy.Counts(); c.LiveBlocks != 1 {
			t.Errorf("%d blocks are left, want only staging", c.LiveBlocks)
		}
	})
}

func TestIdleBlockIsGivenBack(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	for range 10 {
		r.ok(r.Release(r.buffer("b", noise(1, 100))))
	}
	if n := r.spy.Counts().Allocations; n != 2 {
		t.Errorf("%d allocations, want staging and one block", n)
	}
	for range 200 {
		r.frame()
	}
	if vram, _ := r.Budgets(); vram.Used != 0 {
		t.Errorf("%d bytes are still held", vram.Used)
	}
}

func TestDriverOutOfMemoryFallsBack(t *testing.T) {
	for refusals, want := range map[int]report.Place{1: report.VRAM, 2: report.VRAM, 4: report.RAM, 99: ""} {
		t.Run(fmt.Sprint(refusals), func(t *testing.T) {
			r := newRig(t, testdev.Sim(t, sim.Options{Layout: "nvidia-rtx4070-rebar"}), resmgr.Options{})
			left := refusals
			r.spy.Fail(func(call string, _ int) error {
				if call != "Allocate" || left == 0 {
					return nil
				}
				left--
				return device.ErrOutOfMemory
			})
			data := noise(1, 1000)
			b, err := r.NewBuffer(resmgr.BufferDesc{Size: 1000}, data)
			if want == "" {
				wantError(t, err, device.ErrOutOfMemory)
				return
			}
			r.ok(err)
			r.holds(b, data)
			if got := r.Snapshot().Resources[0].Where; got != want {
				t.Errorf("it is in %s, want %s", got, want)
			}
		})
	}
}

func TestLateDriverErrorComesOutOfUse(t *testing.T) {
	r := simRig(t, limited(4*MiB))
	old := r.buffer("old", noise(1, 3*MiB))
	r.frame(old)
	r.ok(r.Release(old))
	next, fault := r.buffer("next", noise(2, 3*MiB)), errors.New("injected")
	r.spy.Fail(func(call string, _ int) error {
		if call == "CreateDedicated" || call == "Create" {
			return fault
		}
		return nil
	})
	wantError(t, r.use(next), fault, `"next"`)
	if state, _ := r.State(next); state != resmgr.Failed {
		t.Errorf("it is %v", state)
	}
	r.ok(r.Release(next))
}

func TestSizesAbove4GiB(t *testing.T) {
	r := newRig(t, testdev.Sim(t, sim.Options{NoContent: true, Boundless: true}), limited(32<<30))
	for range 3 {
		_, err := r.NewBuffer(resmgr.BufferDesc{Size: 1<<31 + 256}, nil)
		r.ok(err)
	}
	if s := r.Snapshot(); s.Budgets[0].Used != 3<<31+768 {
		t.Errorf("%+v", s.Budgets[0])
	}
}

func TestPendingResourceIsNotOvertaken(t *testing.T) {
	r := simRig(t, limited(100*MiB))
	sized := func(size uint64) resmgr.Buffer {
		b, err := r.NewBuffer(resmgr.BufferDesc{Size: size * MiB}, nil)
		r.ok(err)
		return b
	}
	large, small := sized(45), sized(10)
	r.frame(sized(40), large, small)
	r.ok(r.Release(large))
	large = sized(45)
	for range 5 {
		r.ok(r.BeginFrame())
		r.ok(r.use(small))
		r.ok(r.Release(small))
		small = sized(10)
		r.ok(r.use(large))
		r.ok(r.EndFrame())
	}
}

func TestRefusalLeavesFreeRangesUsable(t *testing.T) {
	r := simRig(t, limited(64*MiB))
	var all []resmgr.Resource
	for {
		b, err := r.NewBuffer(resmgr.BufferDesc{Size: 256 * KiB}, nil)
		if err != nil {
			break
		}
		all = append(all, b)
	}
	r.frame(all...)
	releaseEveryFourth := func(from int) {
		for i := from; i < len(all); i += 4 {
			r.ok(r.Release(all[i]))
		}
	}
	releaseEveryFourth(0)
	r.ok(r.WaitIdle())
	r.ok(r.BeginFrame())
	releaseEveryFourth(1)
	_, err := r.NewBuffer(resmgr.BufferDesc{Size: 8 * MiB}, nil)
	wantError(t, err, resmgr.ErrOverBudget, "more in pieces")
	r.ok(r.use(r.buffer("small", noise(1, KiB))))
}

func TestSourceIsNotReadForWhatCannotFit(t *testing.T) {
	r := simRig(t, limited(64*MiB))
	for _, immutable := range []bool{false, true} {
		_, err := r.NewBufferFrom(resmgr.BufferDesc{Size: 1 << 30, Immutable: immutable}, sourceFunc(func([]byte) (int, error) { return 0, errors.New("read") }))
		wantError(t, err, resmgr.ErrOverBudget)
	}
}

func TestReleasedMemoryDoesNotPileUpWithoutFrames(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	for range 600 {
		b, err := r.NewBuffer(resmgr.BufferDesc{Size: MiB}, nil)
		r.ok(errors.Join(err, r.use(b), r.Release(b)))
	}
	if vram, _ := r.Budgets(); vram.Peak > 128*MiB {
		t.Errorf("it rose to %d", vram.Peak)
	}
}

func TestStartedReadTakesReleasedMemory(t *testing.T) {
	r := newRig(t, testdev.Sim(t, sim.Options{Layout: "apple-m1", Latency: 3}), limited(16*MiB))
	want, got := noise(1, 5*MiB), make([]byte, 5*MiB)
	live, gone := r.buffer("live", want), r.buffer("gone", make([]byte, 10*MiB))
	r.frame(live, gone)
	r.ok(r.Release(gone))
	read, err := r.StartReadBuffer(live, 0, got)
	r.ok(err)
	if r.ok(read.Wait()); !reflect.DeepEqual(got, want) {
		t.Error("the bytes differ")
	}
}
