//go:build vma

package main

import (
	"math"
	"math/rand/v2"
)

// An op frees the range in slot, if there is one, and allocates another there.
// Its layout is that of bench_op.
type op struct {
	size  uint64
	align uint32
	slot  uint32
}

// A workload draws sizes log-uniformly from 256 B to 4 MiB, in multiples of
// 256, and alignments evenly from aligns.
type workload struct {
	name   string
	aligns []uint32
}

var (
	// bestCase never needs padding, so the first range that VMA tries is aligned.
	bestCase  = workload{"VMA's best case", []uint32{256}}
	mixed     = workload{"mixed alignments", []uint32{256, 4096, 65536}}
	workloads = []workload{bestCase, mixed}
)

// A trace fills live slots in order, then replaces them at random.
type trace struct {
	ops  []op
	live int
	peak uint64 // the most bytes live at once
}

func (w workload) trace(live, replacements int, seed uint64) trace {
	const unit, doublings = 256, 14
	rng := rand.New(rand.NewPCG(seed, uint64(live)))
	t := trace{ops: make([]op, live+replacements), live: live}
	sizes := make([]uint64, live)
	var bytes uint64
	for i := range t.ops {
		slot := i
		if i >= live {
			slot = rng.IntN(live)
		}
		size := unit * uint64(math.Exp2(doublings*rng.Float64()))
		t.ops[i] = op{size: size, align: w.aligns[rng.IntN(len(w.aligns))], slot: uint32(slot)}
		bytes += size - sizes[slot]
		sizes[slot] = size
		t.peak = max(t.peak, bytes)
	}
	return t
}
