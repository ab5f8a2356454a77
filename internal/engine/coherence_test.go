package engine_test

import (
	"bytes"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
)

func TestMemoryThatIsNotCoherentIsFlushedAndInvalidated(t *testing.T) {
	r := newRig(t, testdev.Sim(t, sim.Options{Layout: "testdata/incoherent.json", Latency: 2}), resmgr.Options{StagingSize: MiB})
	data := noise(1, 1000)
	b := r.buffer("in place", data)
	if flags := r.MemoryFlags(b); flags&device.HostCoherent != 0 {
		t.Fatalf("the buffer's memory is %v", flags)
	}
	r.holds(b, data)

	got := make([]byte, 300)
	read, err := r.StartReadBuffer(b, 70, got)
	r.ok(err)
	if r.ok(read.Wait()); !bytes.Equal(got, data[70:370]) {
		t.Error("a started read gives other bytes")
	}

	r.ok(r.BeginFrame())
	dst, err := r.UseBuffer(b)
	r.ok(err)
	data = noise(2, len(data))
	src, err := r.FrameData(data)
	r.ok(err)
	r.ok(r.CopyOnGPU(src, dst, 0, 0, src.Size))
	r.ok(r.EndFrame())
	r.holds(b, data)
}
