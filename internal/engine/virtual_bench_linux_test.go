package engine_test

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
)

// threadTime returns the processor time of this thread, which leaves out the Sources that run beside it.
func threadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // Linux always has this clock
	return time.Duration(t.Nano())
}

// BenchmarkFrameOfTiles times the render thread's calls in a frame that needs 100,000 resident tiles, with the feedback buffer
// in use. A moving view takes in 32 new tiles and their ancestors in each frame, and the full pool gives up as many.
func BenchmarkFrameOfTiles(b *testing.B) {
	for _, path := range []string{"sparse", "atlas"} {
		m, err := resmgr.New(testdev.Sim(b, sim.Options{Latency: 2, NoContent: true, Boundless: true}),
			resmgr.Options{Profile: limited(6700 * MiB).Profile, AtlasSize: 3200 * MiB, Report: io.Discard})
		if err != nil {
			b.Fatal(err)
		}
		var textures [2]resmgr.Texture // of two formats, since one atlas cannot be so large
		for i, format := range []pixel.Format{pixel.RGBA8, pixel.RGBA8SRGB} {
			textures[i], err = m.NewVirtualTexture(resmgr.VirtualDesc{
				Format: format, Width: 16384, Height: 16384, Layers: 16, Atlas: path == "atlas",
				Read: func([]byte, resmgr.Region) error { return nil },
			})
			if err != nil {
				b.Fatal(err)
			}
		}
		frame := func(b *testing.B, step int) time.Duration {
			strip := resmgr.Region{Layer: 5 + step/1024%11, Layers: 1, X: step % 128 * 128, Y: step / 128 % 8 * 2048, Width: 128, Height: 2048}
			start := threadTime()
			err := m.BeginFrame()
			for _, tex := range textures {
				_, useErr := m.UseVirtual(tex)
				err = errors.Join(err, useErr, m.Request(tex, resmgr.Region{Layers: 5, Height: 59 * 128}), m.Request(tex, strip))
			}
			_, feedbackErr := m.UseFeedback()
			if err = errors.Join(err, feedbackErr, m.EndFrame()); err != nil {
				b.Fatal(err)
			}
			took := threadTime() - start
			inside(m).AwaitLoads()
			return took
		}
		step := 0
		for ; step < 400; step++ {
			frame(b, step)
		}
		for speed, view := range []string{"still", "moving"} {
			b.Run(path+"/"+view, func(b *testing.B) {
				runtime.LockOSThread()
				defer runtime.UnlockOSThread()
				var times []time.Duration
				for b.Loop() {
					step += speed
					times = append(times, frame(b, step))
				}
				slices.Sort(times)
				b.ReportMetric(0, "ns/op") // that would count the waits for the Sources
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
		if err := errors.Join(m.Release(textures[0]), m.Release(textures[1]), m.Close()); err != nil {
			b.Fatal(err)
		}
	}
}
