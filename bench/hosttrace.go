//go:build cgo && unix

package main

import (
	"math"
	"math/rand/v2"
)

// A hostOp frees the allocation in slot, and makes another there. Its layout is that of host_op.
type hostOp struct{ slot, size uint32 }

// A hostTrace fills its slots, and then replaces them.
type hostTrace struct {
	fill, ops []hostOp
	// waves, if not nil, divides ops into frames, each of which does all its frees and then all its allocations.
	waves []uint32
}

const hostOps = 100_000

func filled(live int, size func(*rand.Rand) uint32) (*hostTrace, *rand.Rand) {
	t, rng := new(hostTrace), rand.New(rand.NewPCG(1, uint64(live)))
	for slot := range live {
		t.fill = append(t.fill, hostOp{uint32(slot), size(rng)})
	}
	return t, rng
}

func always(size uint32) func(*rand.Rand) uint32 { return func(*rand.Rand) uint32 { return size } }

// blobSize is log-uniform from 64 B to 64 KiB.
func blobSize(rng *rand.Rand) uint32 { return uint32(64 * math.Exp2(10*rng.Float64())) }

// churnTrace replaces a random one of 1,000.
func churnTrace(size func(*rand.Rand) uint32) *hostTrace {
	t, rng := filled(1000, size)
	for range hostOps {
		t.ops = append(t.ops, hostOp{uint32(rng.IntN(len(t.fill))), size(rng)})
	}
	return t
}

// scratchTrace replaces all of 1,024 allocations, of 16 to 256 bytes, in each frame.
func scratchTrace() *hostTrace {
	size := func(rng *rand.Rand) uint32 { return 16 + rng.Uint32N(241) }
	t, rng := filled(1024, size)
	for len(t.ops) < hostOps {
		for slot := range t.fill {
			t.ops = append(t.ops, hostOp{uint32(slot), size(rng)})
		}
		t.waves = append(t.waves, uint32(len(t.fill)))
	}
	return t
}

// particleTrace keeps 20,000 particles of 48 bytes, each for 1 to 120 frames.
func particleTrace() *hostTrace {
	t, rng := filled(20_000, always(48))
	framesLeft := make([]int, len(t.fill))
	for len(t.ops) < hostOps {
		before := len(t.ops)
		for slot := range framesLeft {
			if framesLeft[slot]--; framesLeft[slot] == 0 {
				t.ops = append(t.ops, t.fill[slot])
			}
			if framesLeft[slot] <= 0 {
				framesLeft[slot] = 1 + rng.IntN(120)
			}
		}
		t.waves = append(t.waves, uint32(len(t.ops)-before))
	}
	return t
}
