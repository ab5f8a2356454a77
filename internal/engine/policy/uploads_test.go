package policy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/engine/policy/workloads"
)

const textureSize = 1 << 20

type player func(t workloads.Trace, budget uint64, sizes []uint64) uint64

func adaptive(t workloads.Trace, budget uint64, sizes []uint64) uint64 {
	return workloads.Play(policyFor(t), t, budget, sizes)
}

func policyFor(t workloads.Trace) *Policy {
	p := new(Policy)
	for id := range uint32(t.IDs()) {
		p.Add(id, 0, int(id%3))
	}
	return p
}

// ratio compares the uploads of two policies when capacity equal textures fit.
func ratio(a, b player, t workloads.Trace, capacity int) float64 {
	sizes, budget := slices.Repeat([]uint64{textureSize}, t.IDs()), uint64(capacity)*textureSize
	return float64(a(t, budget, sizes)) / float64(b(t, budget, sizes))
}

var patterns = []struct {
	name  string
	trace func(capacity, perFrame int, seed uint64) workloads.Trace
	peer  player
	unit  string
	bound float64
}{
	{"loop", workloads.Loop, workloads.Farthest, "farthest", 1.2},
	{"zipf", workloads.Zipf, workloads.Farthest, "farthest", 1.6},
	{"fly-through", workloads.FlyThrough, workloads.LRU, "LRU", 1.05},
}

func TestUploadsStayWithinBounds(t *testing.T) {
	shapes := []struct{ capacity, perFrame, seeds int }{
		{100, 1, 4}, {100, 9, 4}, {100, 30, 4}, {330, 4, 2}, {330, 21, 2}, {1000, 30, 1}, {3000, 5, 1},
	}
	for _, p := range patterns {
		for _, s := range shapes {
			for seed := range uint64(s.seeds) {
				got := ratio(adaptive, p.peer, p.trace(s.capacity, s.perFrame, seed), s.capacity)
				t.Logf("%s %+v seed %d: %.3f", p.name, s, seed, got)
				if got > p.bound {
					t.Errorf("%s %+v seed %d: %.3f times %s, want at most %v", p.name, s, seed, got, p.unit, p.bound)
				}
			}
		}
	}
}

func TestOtherLoops(t *testing.T) {
	const capacity = 200
	for _, l := range []struct{ textures, perFrame, step int }{
		{204, 4, 4}, {220, 30, 1}, {220, 60, 60}, {240, 50, 50}, {300, 20, 5}, {400, 8, 8}, {800, 8, 8},
	} {
		trace := workloads.Laps(l.textures, 20, l.perFrame, l.step, 1)
		if got := ratio(adaptive, workloads.Farthest, trace, capacity); got > 1.2 {
			t.Errorf("%+v: %.3f times farthest", l, got)
		}
	}
}

// A scene must cost little more after another than it does from a cold start.
func TestFollowsAChangeOfPattern(t *testing.T) {
	const capacity, perFrame = 200, 8
	for _, first := range patterns {
		for _, second := range patterns {
			a := first.trace(capacity, perFrame, 1)
			for _, offset := range []int{0, a.IDs()} {
				b := second.trace(capacity, perFrame, 2).Shifted(offset)
				both := slices.Concat(a, b)
				apart := func(_ workloads.Trace, budget uint64, sizes []uint64) uint64 {
					return adaptive(a, budget, sizes) + adaptive(b, budget, sizes)
				}
				got, lru := ratio(adaptive, apart, both, capacity), ratio(adaptive, workloads.LRU, both, capacity)
				t.Logf("%s, %s, offset %d: %.3f times the two apart, %.3f times LRU", first.name, second.name, offset, got, lru)
				if got > 1.2 || lru > 1.05 {
					t.Errorf("%s, then %s, offset %d: %.3f times the two apart, %.3f times LRU", first.name, second.name, offset, got, lru)
				}
			}
		}
	}
}

func TestMixedSizes(t *testing.T) {
	const capacity = 300
	for _, p := range patterns {
		for seed := range uint64(3) {
			trace, r := p.trace(capacity, 8, seed), rand.New(rand.NewPCG(seed, 1))
			sizes := make([]uint64, trace.IDs())
			var total uint64
			for i := range sizes {
				sizes[i] = 64 << 10 << (2 * r.IntN(4))
				total += sizes[i]
			}
			budget := total * capacity / uint64(len(sizes))
			got := float64(adaptive(trace, budget, sizes)) / float64(p.peer(trace, budget, sizes))
			t.Logf("%s seed %d: %.3f", p.name, seed, got)
			if got > p.bound {
				t.Errorf("%s seed %d: %.3f times %s, want at most %v", p.name, seed, got, p.unit, p.bound)
			}
		}
	}
}

// slow withdraws what it loads for two frames, as an upload in flight does.
type slow struct {
	*Policy
	loading []load
}

type load struct {
	id          uint32
	size, frame uint64
}

func (s *slow) Resident(id uint32, size uint64) {
	s.Policy.Resident(id, 0)
	s.loading = append(s.loading, load{id, size, s.tiers[0].frame})
}

func (s *slow) Touch(id uint32, frame uint64) {
	for ; len(s.loading) > 0 && s.loading[0].frame+2 < frame; s.loading = s.loading[1:] {
		s.Policy.Resident(s.loading[0].id, s.loading[0].size)
	}
	s.Policy.Touch(id, frame)
}

func TestSlowUploadsKeepTheBounds(t *testing.T) {
	delayed := func(t workloads.Trace, budget uint64, sizes []uint64) uint64 {
		return workloads.Play(&slow{Policy: policyFor(t)}, t, budget, sizes)
	}
	for _, p := range patterns {
		got := ratio(delayed, p.peer, p.trace(300, 8, 1), 300)
		t.Logf("%s: %.3f", p.name, got)
		if got > p.bound {
			t.Errorf("%s: %.3f times %s, want at most %v", p.name, got, p.unit, p.bound)
		}
	}
}

// BenchmarkUploads reports bytes uploaded as ratios. They do not vary between runs.
func BenchmarkUploads(b *testing.B) {
	const capacity, perFrame = 1000, 10
	for _, p := range patterns {
		b.Run(p.name, func(b *testing.B) {
			trace := p.trace(capacity, perFrame, 1)
			for b.Loop() {
				b.ReportMetric(ratio(adaptive, workloads.Farthest, trace, capacity), "policy/farthest")
				b.ReportMetric(ratio(workloads.LRU, workloads.Farthest, trace, capacity), "LRU/farthest")
				b.ReportMetric(ratio(adaptive, workloads.LRU, trace, capacity), "policy/LRU")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// pressured returns a function that plays one frame of 100 scattered uses among
// n resources, of which half fit.
func pressured(n uint32) func() {
	var p Policy
	resident := make([]bool, n)
	for id := range n {
		p.Add(id, int(id%8/7), int(id%3)) // one in eight has a higher priority
		if resident[id] = id < n/2; resident[id] {
			p.Resident(id, textureSize)
		}
	}
	r := rand.New(rand.NewPCG(1, 1))
	var frame uint64
	var used [100]uint32
	play := func() {
		frame++
		for i := range used {
			used[i] = r.Uint32N(n)
			p.Touch(used[i], frame)
		}
		for _, id := range used {
			if resident[id] {
				continue
			}
			if victim, ok := p.Victim(frame, -1); ok {
				p.Evicted(victim)
				p.Resident(id, textureSize)
				resident[victim], resident[id] = false, true
			}
		}
	}
	for range n / 4 {
		play()
	}
	return play
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	play := pressured(1000)
	frames := func() {
		for range 1000 {
			play()
		}
	}
	frames()
	if n := testing.AllocsPerRun(1, frames); n != 0 {
		t.Errorf("%v allocations in 1,000 frames", n)
	}
}

func BenchmarkFrame(b *testing.B) {
	for _, n := range []uint32{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			play := pressured(n)
			b.ReportAllocs()
			for b.Loop() {
				play()
			}
		})
	}
}
