package engine_test

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func onVulkan(b *testing.B, opts resmgr.Options) *resmgr.Manager {
	dev, err := vulkan.Open(vulkan.Options{})
	if err != nil {
		testenv.Missing(b, "a Vulkan driver", err)
	}
	opts.Report = io.Discard
	m, err := resmgr.New(dev, opts)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _ = m.Close(), dev.Close() })
	return m
}

// BenchmarkCreateRelease is for profiling; `make bench` sets the same work beside VMA.
func BenchmarkCreateRelease(b *testing.B) {
	m := onVulkan(b, resmgr.Options{})
	b.RunParallel(func(pb *testing.PB) {
		rng := rand.New(rand.NewPCG(1, 1))
		live, sizes := make([]resmgr.Buffer, 8192), bufferSizes()
		for i := 0; pb.Next(); i++ {
			victim := &live[rng.Uint64()%8192]
			if *victim != (resmgr.Buffer{}) {
				_ = m.Release(*victim)
			}
			var err error
			if *victim, err = m.NewBuffer(resmgr.BufferDesc{Name: "mesh", Size: sizes[i%len(sizes)], Usage: resmgr.Vertex}, nil); err != nil {
				b.Error(err)
				return
			}
		}
	})
}

// BenchmarkCreateUseRelease is BenchmarkCreateRelease for buffers that must await a fence.
func BenchmarkCreateUseRelease(b *testing.B) {
	m := onVulkan(b, resmgr.Options{})
	rng, live, sizes := rand.New(rand.NewPCG(1, 1)), make([]resmgr.Buffer, 8192), bufferSizes()
	err := m.BeginFrame()
	for i := 0; err == nil && b.Loop(); i++ {
		victim := &live[rng.Uint64()%8192]
		if *victim != (resmgr.Buffer{}) {
			_ = m.Release(*victim)
		}
		if *victim, err = m.NewBuffer(resmgr.BufferDesc{Name: "mesh", Size: sizes[i%len(sizes)], Usage: resmgr.Vertex}, nil); err == nil {
			_, err = m.UseBuffer(*victim)
		}
		if err == nil && i%1000 == 0 {
			err = errors.Join(m.EndFrame(), m.BeginFrame())
		}
	}
	if err != nil {
		b.Fatal(err)
	}
}

func bufferSizes() []uint64 {
	rng, sizes := rand.New(rand.NewPCG(2, 2)), make([]uint64, 1<<14)
	for i := range sizes {
		sizes[i] = 256 * uint64(math.Pow(1024, rng.Float64()))
	}
	return sizes
}

// BenchmarkRecording takes turns between a Manager that writes a trace file and one
// that does not, in frames of 1,000 releases and creates with 10,000 live.
func BenchmarkRecording(b *testing.B) {
	managers := []*resmgr.Manager{onVulkan(b, resmgr.Options{}), onVulkan(b, resmgr.Options{TraceFile: filepath.Join(b.TempDir(), "trace")})}
	b.ReportMetric(churnRatio(b, managers), "traced/plain")
}

// churnRatio returns the median of the second Manager's time for a frame over the first's.
func churnRatio(b *testing.B, managers []*resmgr.Manager) float64 {
	rng, names := rand.New(rand.NewPCG(1, 1)), [...]string{"terrain/chunk", "particles/smoke", "ui/label"}
	live := [2][]resmgr.Buffer{make([]resmgr.Buffer, 10_000), make([]resmgr.Buffer, 10_000)}
	var ratios []float64
	for b.Loop() {
		var victims, sizes [1000]int
		for i := range victims {
			victims[i], sizes[i] = rng.IntN(10_000), 256*int(math.Pow(1024, rng.Float64()))
		}
		var spent [2]time.Duration
		for i, m := range managers {
			start, err := time.Now(), m.BeginFrame()
			for j, v := range victims {
				if live[i][v] != (resmgr.Buffer{}) && err == nil {
					err = m.Release(live[i][v])
				}
				if err == nil {
					live[i][v], err = m.NewBuffer(resmgr.BufferDesc{Name: names[v%3], Size: uint64(sizes[j]), Usage: resmgr.Vertex}, nil)
				}
			}
			if err = errors.Join(err, m.EndFrame()); err != nil {
				b.Fatal(err)
			}
			spent[i] = time.Since(start)
		}
		ratios = append(ratios, float64(spent[1])/float64(spent[0]))
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2]
}
