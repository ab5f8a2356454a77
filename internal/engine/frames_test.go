package engine_test

import (
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// stalledRig has a GPU that finishes only what is waited for.
func stalledRig(t *testing.T, opts resmgr.Options) *rig {
	return newRig(t, testdev.Sim(t, sim.Options{Latency: 1 << 20}), opts)
}

func TestReleasedObjectOutlivesItsFrame(t *testing.T) {
	for _, inFlight := range []int{1, 2, 3} {
		r := stalledRig(t, resmgr.Options{FramesInFlight: inFlight})
		tex := r.texture(square("t", 8), nil)
		r.frame(tex)
		r.ok(r.WaitIdle())
		alive := r.spy.Counts().LiveObjects

		// The frame does not Use it: a descriptor may still hold it.
		r.ok(r.BeginFrame())
		r.ok(r.Release(tex))
		r.ok(r.WaitIdle())
		r.ok(r.EndFrame())
		for range inFlight {
			if r.spy.Counts().LiveObjects != alive {
				t.Fatalf("%d in flight: destroyed before its frame was waited for", inFlight)
			}
			r.frame()
		}
		if r.spy.Counts().LiveObjects != alive-1 {
			t.Errorf("%d in flight: not destroyed after its frame", inFlight)
		}
	}
}

func TestReleaseWithAnUploadOutstanding(t *testing.T) {
	for _, submitted := range []bool{false, true} {
		r := stalledRig(t, resmgr.Options{AlwaysStage: true})
		first := r.buffer("first", noise(1, 8*KiB))
		if submitted {
			r.ok(r.Flush())
		}
		r.ok(r.Release(first))
		wantError(t, r.Release(first), resmgr.ErrStaleHandle)
		second := r.buffer("second", noise(2, 8*KiB))
		r.holds(second, noise(2, 8*KiB))
		if got, want := r.Snapshot().Transfers.Uploaded, map[bool]uint64{false: 8 * KiB, true: 16 * KiB}[submitted]; got != want {
			t.Errorf("uploaded %d, want %d", got, want)
		}
	}
}

func TestUploadsAreBatched(t *testing.T) {
	onEach(t, resmgr.Options{AlwaysStage: true}, func(t *testing.T, r *rig) {
		for i := range uint64(500) {
			r.buffer("b", noise(i, 512))
		}
		r.ok(r.Flush())
		if c := r.spy.Counts(); c.Submits != 1 || c.Ops != 500 {
			t.Errorf("%+v", c)
		}
	})
}

func TestMappedVRAMIsWrittenInPlace(t *testing.T) {
	for layout, wantOps := range map[string]int{"nvidia-rtx4070-rebar": 0, "apple-m1": 0, "nvidia-rtx2060-bar": 1} {
		r := newRig(t, testdev.Sim(t, sim.Options{Layout: layout}), resmgr.Options{})
		b := r.buffer("b", noise(1, 999))
		r.ok(r.Flush())
		if got := r.spy.Counts().Ops; got != wantOps {
			t.Errorf("%s: %d copies, want %d", layout, got, wantOps)
		}
		r.holds(b, noise(1, 999))
	}
}

func TestSteadyFrameAllocatesNothing(t *testing.T) {
	testenv.Heavy(t)
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		data := noise(1, 256)
		buffers := make([]resmgr.Buffer, 10_000)
		for i := range buffers {
			buffers[i], _ = r.NewBuffer(resmgr.BufferDesc{Size: 256, Usage: resmgr.Uniform}, nil)
		}
		tex, got := r.texture(square("atlas", 8), nil), make([]byte, 16)
		frame := func() {
			r.ok(r.BeginFrame())
			r.ok(r.WriteBuffer(buffers[0], 0, data))
			r.ok(r.WriteTexture(tex, resmgr.Region{}, data, 0))
			brief, err := r.NewBuffer(resmgr.BufferDesc{Size: 256}, data)
			r.ok(err)
			for _, b := range append(buffers[:len(buffers)-1], brief) {
				if _, err := r.UseBuffer(b); err != nil {
					t.Fatal(err)
				}
			}
			_, err = r.StartReadBuffer(brief, 0, got)
			r.ok(err)
			r.ok(r.Release(brief))
			r.ok(r.EndFrame())
		}
		for range 20 {
			frame()
		}
		r.allocatesNothing(frame)
	})
}
