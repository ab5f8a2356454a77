package engine_test

import (
	"math/rand/v2"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
)

func TestFrameDataIsNotReusedWhileInFlight(t *testing.T) {
	const inFlight = 3
	r := stalledRig(t, resmgr.Options{FramesInFlight: inFlight})
	rng := rand.New(rand.NewPCG(1, 1))
	var frames [][]resmgr.NativeBuffer
	buffers := map[uint64]bool{}
	for frame := range 200 {
		r.ok(r.BeginFrame())
		frames = append(frames[max(len(frames)-inFlight+1, 0):], nil)
		for range 20 {
			got, err := r.FrameData(make([]byte, 1+rng.IntN(100*(1+min(frame, 150)))))
			r.ok(err)
			for _, earlier := range frames {
				for _, e := range earlier {
					if e.Buffer == got.Buffer && e.Offset < got.Offset+got.Size && got.Offset < e.Offset+e.Size || got.Offset%64 != 0 {
						t.Fatalf("frame %d: %+v beside %+v", frame, got, e)
					}
				}
			}
			frames[len(frames)-1], buffers[got.Buffer] = append(frames[len(frames)-1], got), true
		}
		r.ok(r.EndFrame())
	}
	if len(buffers) < 2 || len(buffers) > 3 || r.spy.Counts().LiveObjects != 2 {
		t.Errorf("%d rings in all, and %+v", len(buffers), r.spy.Counts())
	}
}

func TestFrameDataAtTheLimitWaitsAndThenRefuses(t *testing.T) {
	r := stalledRig(t, resmgr.Options{Profile: budget.Profile{RAM: budget.Budget{Limit: MiB}}})
	for range 10 {
		r.ok(r.BeginFrame())
		_, err := r.FrameData(make([]byte, 400*KiB))
		r.ok(err)
		_, err = r.FrameData(make([]byte, 400*KiB))
		wantError(t, err, resmgr.ErrOverBudget, "frame data")
		r.ok(r.EndFrame())
	}
}

func TestFrameDataAllocatesNothing(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		data := noise(1, 200)
		_, err := r.FrameData(data)
		wantError(t, err, resmgr.ErrInvalid, "no frame")
		frame := func() {
			r.ok(r.BeginFrame())
			for range 100 {
				_, err := r.FrameData(data)
				r.ok(err)
			}
			r.ok(r.EndFrame())
		}
		for range 20 {
			frame()
		}
		r.allocatesNothing(frame)
	})
}

func TestFrameDataMakesDoWithASmallerRing(t *testing.T) {
	r := stalledRig(t, resmgr.Options{Profile: budget.Profile{RAM: budget.Budget{Limit: 64 * MiB}}})
	_, ram := r.Budgets()
	filler, err := r.Allocator().Alloc(device.Requirements{Size: ram.Limit - ram.Used - 16*KiB, TypeBits: ^uint32(0), Linear: true, RequiresDedicated: true},
		device.AllocOptions{Placement: device.Placement{Access: device.Upload}})
	r.ok(err)
	for range 10 {
		r.ok(r.BeginFrame())
		_, err := r.FrameData(make([]byte, 9*KiB))
		r.ok(err)
		r.ok(r.EndFrame())
	}
	r.ok(r.Allocator().Free(filler))
}
