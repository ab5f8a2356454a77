package engine_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/engine/policy/workloads"
	"github.com/resmgr/resmgr/pixel"
)

type zeros struct{}

func (zeros) ReadAt(p []byte, _ int64) (int, error) {
	clear(p)
	return len(p), nil
}

// field is equal textures on sim, under a budget that holds their tails and about capacity of them whole.
type field struct {
	*resmgr.Manager
	tb       testing.TB
	textures []resmgr.Texture
}

func newField(tb testing.TB, side, textures, capacity int) *field {
	return newFieldOn(tb, sim.Options{NoContent: true}, side, textures, capacity)
}

func newFieldOn(tb testing.TB, gpu sim.Options, side, textures, capacity int) *field {
	desc := evictable("tile", side)
	desc.Format = pixel.R8
	limit := uint64(capacity*(contentSize(desc)+2*KiB)+textures*2*KiB) * 33 / 32
	m, err := resmgr.New(testdev.Sim(tb, gpu), resmgr.Options{
		Profile: budget.Profile{VRAM: budget.Budget{Limit: limit}, UploadPerFrame: limit}, StagingSize: 16 * MiB, Report: io.Discard,
	})
	f := &field{m, tb, make([]resmgr.Texture, textures)}
	f.ok(err)
	tb.Cleanup(func() { _ = m.Close() })
	for i := range f.textures {
		f.textures[i], err = m.NewTextureFrom(desc, zeros{})
		if f.ok(err); i%100 == 0 {
			f.frame(nil)
		}
	}
	f.frame(nil)
	return f
}

func (f *field) ok(err error) {
	if err != nil {
		f.tb.Fatal(err)
	}
}

// frame returns the time that the render thread spent in the Manager.
func (f *field) frame(ids []uint32) time.Duration {
	start := time.Now()
	f.ok(f.BeginFrame())
	for _, id := range ids {
		_, err := f.UseTexture(f.textures[id])
		f.ok(err)
	}
	f.ok(f.EndFrame())
	spent := time.Since(start)
	inside(f.Manager).AwaitLoads()
	return spent
}

func (f *field) whole() (n uint64) {
	for _, t := range f.textures {
		if state, _ := f.State(t); state == resmgr.Ready {
			n++
		}
	}
	return n
}

// BenchmarkUploads plays traces through the Manager, and counts the textures that it
// uploads beside reference policies that have room for as many as it ends with. It
// adds as many for those that it starts with, as the references start empty.
func BenchmarkUploads(b *testing.B) {
	const capacity, side = 400, 256
	for name, generate := range map[string]func(int, int, uint64) workloads.Trace{"loop": workloads.Loop, "zipf": workloads.Zipf, "fly-through": workloads.FlyThrough} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				trace := generate(capacity, 10, 1)
				f := newField(b, side, trace.IDs(), capacity)
				start, before := f.whole(), f.Snapshot().Transfers.Uploaded
				for _, ids := range append(trace, nil, nil, nil) {
					f.frame(ids)
				}
				const dropped = side*side + side*side/4 + side*side/16
				ours, room := float64(start+(f.Snapshot().Transfers.Uploaded-before)/dropped), f.whole()
				farthest, lru := float64(workloads.Farthest(trace, room, nil)), float64(workloads.LRU(trace, room, nil))
				b.ReportMetric(float64(room), "room")
				b.ReportMetric(ours/farthest, "ours/farthest")
				b.ReportMetric(lru/farthest, "LRU/farthest")
				b.ReportMetric(ours/lru, "ours/LRU")
			}
		})
	}
}

// BenchmarkFrameUnderPressure takes turns between 10,000 and 100,000 textures at four
// times their budget. A frame uses 500, of which 20 are new, and so mostly evicted.
func BenchmarkFrameUnderPressure(b *testing.B) {
	fields := []*field{newField(b, 128, 10_000, 2_500), newField(b, 128, 100_000, 25_000)}
	rng, ids, spent := rand.New(rand.NewPCG(1, 1)), make([]uint32, 500), make([]time.Duration, 2)
	views, frames := [2][]uint32{ids, make([]uint32, 500)}, 0
	for b.Loop() {
		for i, f := range fields {
			for range 50 {
				for range 20 {
					views[i][rng.IntN(500)] = rng.Uint32N(uint32(len(f.textures)))
				}
				spent[i] += f.frame(views[i])
			}
		}
		frames += 50
	}
	b.ReportMetric(float64(spent[0].Microseconds())/float64(frames), "µs/frame-10k")
	b.ReportMetric(float64(spent[1].Microseconds())/float64(frames), "µs/frame-100k")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "100k/10k")
}

// BenchmarkWaitingWrites times 100 frames after a write to each of many evicted buffers, of which a tenth fit.
// The time for each buffer does not rise with their number.
func BenchmarkWaitingWrites(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				f, buffers := fieldOfBuffers(b, n)
				f.ok(f.SetProfile(limited(uint64(n) * KiB / 10).Profile))
				f.frame(nil)
				for _, buffer := range buffers {
					f.ok(f.WriteBuffer(buffer, 0, make([]byte, 16)))
				}
				b.StartTimer()
				for range 100 {
					f.frame(nil)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*n), "µs/buffer")
		})
	}
}

// BenchmarkShrink times the frames that evict all but an eighth of many buffers. The time for each does not rise with their number.
func BenchmarkShrink(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				f, _ := fieldOfBuffers(b, n)
				f.ok(f.SetProfile(limited(uint64(n) * KiB / 8).Profile))
				b.StartTimer()
				for range 20 {
					f.frame(nil)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*n), "µs/buffer")
		})
	}
}

// fieldOfBuffers makes n evictable buffers of 1 KiB, under a budget that holds them all.
func fieldOfBuffers(b *testing.B, n int) (*field, []resmgr.Buffer) {
	opts := limited(2 * uint64(n) * KiB)
	opts.StagingSize, opts.Report = uint64(n)*KiB/100, io.Discard
	m, err := resmgr.New(testdev.Sim(b, sim.Options{NoContent: true, Latency: 1}), opts)
	f, buffers := &field{Manager: m, tb: b}, make([]resmgr.Buffer, n)
	f.ok(err)
	b.Cleanup(func() { _ = m.Close() })
	for i := range buffers {
		buffers[i], err = m.NewBufferFrom(resmgr.BufferDesc{Size: KiB, Usage: resmgr.Vertex, Evictable: true}, zeros{})
		if f.ok(err); i%100 == 0 {
			f.frame(nil)
		}
	}
	f.frame(nil)
	return f, buffers
}
