package engine_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
)

// BenchmarkUse takes turns between a frame that uses 10,000 buffers in random
// order and as many look-ups in a Go map with the fastest kind of key.
func BenchmarkUse(b *testing.B) {
	m := onVulkan(b, resmgr.Options{})
	var err error
	const n = 10_000
	handles, keys, table := make([]resmgr.Buffer, n), make([]uint64, n), map[uint64]resmgr.NativeBuffer{}
	for key, i := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		handles[i], _ = m.NewBuffer(resmgr.BufferDesc{Size: 256, Usage: resmgr.Uniform}, nil)
		keys[i] = uint64(key)
		if table[keys[i]], err = m.UseBuffer(handles[i]); err != nil {
			b.Fatal(err)
		}
	}
	use, lookUp := time.Hour, time.Hour
	b.ReportAllocs()
	for b.Loop() {
		if err := m.BeginFrame(); err != nil {
			b.Fatal(err)
		}
		start := time.Now()
		sum := useAll(m, handles)
		middle := time.Now()
		if sum != lookUpAll(table, keys) {
			b.Fatal("Use and the map disagree")
		}
		use, lookUp = min(use, middle.Sub(start)), min(lookUp, time.Since(middle))
		if err := m.EndFrame(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(use)/n, "ns/Use")
	b.ReportMetric(float64(lookUp)/n, "ns/map")
	b.ReportMetric(float64(use)/float64(lookUp), "Use/map")
}

func useAll(m *resmgr.Manager, handles []resmgr.Buffer) (sum uint64) {
	for _, h := range handles {
		if native, err := m.UseBuffer(h); err == nil {
			sum += native.Buffer
		}
	}
	return sum
}

func lookUpAll(table map[uint64]resmgr.NativeBuffer, keys []uint64) (sum uint64) {
	for _, key := range keys {
		sum += table[key].Buffer
	}
	return sum
}
