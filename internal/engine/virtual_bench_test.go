package engine_test

import (
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
)

// BenchmarkFrameOfTiles times the render thread's calls in a frame that needs 100,000 resident tiles, with the feedback buffer
// in use. A moving view takes in a strip of 32 new tiles and their ancestors in each frame, and the full pool gives up as many.
func BenchmarkFrameOfTiles(b *testing.B) {
	for _, path := range []string{"sparse", "atlas"} {
		m, err := resmgr.New(testdev.Sim(b, sim.Options{Latency: 2, NoContent: true, Boundless: true}),
			resmgr.Options{Profile: limited(6700 * MiB).Profile, AtlasSize: 6400 * MiB, Report: io.Discard})
		if err != nil {
			b.Fatal(err)
		}
		tex, err := m.NewVirtualTexture(resmgr.VirtualDesc{
			Format: pixel.RGBA8, Width: 16384, Height: 16384, Layers: 16, Atlas: path == "atlas",
			Read: func([]byte, resmgr.Region) error { return nil },
		})
		if err != nil {
			b.Fatal(err)
		}
		frame := func(b *testing.B, step int) time.Duration {
			strip := resmgr.Region{Layer: 5 + step/512%11, Layers: 1, X: step % 128 * 128, Y: step / 128 % 4 * 4096, Width: 128, Height: 4096}
			start := time.Now()
			err := errors.Join(m.Request(tex, resmgr.Region{Layers: 5, Height: 116 * 128}), m.Request(tex, strip), m.BeginFrame())
			_, feedbackErr := m.UseFeedback()
			_, useErr := m.UseVirtual(tex)
			if err = errors.Join(err, feedbackErr, useErr, m.EndFrame()); err != nil {
				b.Fatal(err)
			}
			took := time.Since(start)
			inside(m).AwaitLoads()
			return took
		}
		step := 0
		for ; step < 200 || m.Snapshot().Transfers.Evicted == 0; step++ {
			frame(b, step)
		}
		for speed, view := range []string{"still", "moving"} {
			b.Run(path+"/"+view, func(b *testing.B) {
				var times []time.Duration
				for b.Loop() {
					step += speed
					times = append(times, frame(b, step))
				}
				slices.Sort(times)
				b.ReportMetric(float64(times[len(times)/2].Microseconds()), "µs/median")
				b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "µs/p99")
				resident := 0
				for _, row := range m.Snapshot().Resources {
					for level := 0; row.Virtual != nil && level < len(row.Virtual.Levels); level++ {
						resident += row.Virtual.Levels[level].Resident
					}
				}
				b.ReportMetric(float64(resident), "tiles")
			})
		}
		if err := errors.Join(m.Release(tex), m.Close()); err != nil {
			b.Fatal(err)
		}
	}
}
