package resmgr_test

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/testenv"
)

func onVulkan(b *testing.B) *resmgr.Manager {
	dev, err := vulkan.Open(vulkan.Options{})
	if err != nil {
		testenv.Missing(b, "a Vulkan driver", err)
	}
	m, err := resmgr.New(dev, resmgr.Options{Report: io.Discard})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _ = m.Close(), dev.Close() })
	return m
}

// BenchmarkCreateRelease is for profiling; `make bench` sets the same work beside VMA.
func BenchmarkCreateRelease(b *testing.B) {
	m := onVulkan(b)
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
	m := onVulkan(b)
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
