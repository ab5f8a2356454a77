//go:build vma

package main

import (
	"math"
	"math/rand/v2"

	"github.com/resmgr/resmgr/pixel"
)

const (
	// A resource outlives so many ops of its thread. Thread 1 runs at most three of
	// its frames ahead of the render thread, so each is handed out before its release.
	shortestLife = 3 * framePairs / 2
	// bufferUnit divides every size that drawBuffer gives. It is the alignment of memory alone.
	bufferUnit = 256
)

// A deviceOp releases what is in slot, if anything, and creates a vertex buffer or
// a sampled 2D image there. Its layout is that of bench_device_op.
type deviceOp struct {
	slot                  uint32
	size                  uint32 // of a buffer; 0 for an image
	format                pixel.Format
	width, height, levels uint32
}

// A drawing chooses what an op creates.
type drawing func(rng *rand.Rand) deviceOp

// drawBuffer gives log-uniform sizes from 256 B to 256 KiB.
func drawBuffer(rng *rand.Rand) deviceOp {
	const doublings = 10
	return deviceOp{size: bufferUnit * uint32(math.Exp2(doublings*rng.Float64()))}
}

var (
	imageSides   = []uint32{16, 24, 32, 48, 64, 96, 128, 192, 256}
	imageFormats = []pixel.Format{pixel.R8, pixel.RGBA8, pixel.RGBA8SRGB, pixel.RGBA16F, pixel.BC1, pixel.BC7}
)

// drawImage gives one level, three, or the full chain, equally often.
func drawImage(rng *rand.Rand) deviceOp {
	o := deviceOp{format: oneOf(rng, imageFormats), width: oneOf(rng, imageSides), height: oneOf(rng, imageSides)}
	o.levels = oneOf(rng, []uint32{1, 3, uint32(pixel.MaxLevels(int(o.width), int(o.height), 1))})
	return o
}

func oneOf[T any](rng *rand.Rand, choices []T) T { return choices[rng.IntN(len(choices))] }

// A deviceTrace is one thread's ops: it fills its slots in order, and then replaces them at random.
type deviceTrace struct {
	draw      drawing
	rng       *rand.Rand
	firstSlot int
	born      []int // by slot, in ops
	ops       int
}

func newDeviceTrace(draw drawing, thread, slots int) *deviceTrace {
	return &deviceTrace{draw: draw, rng: rand.New(rand.NewPCG(1, uint64(thread))), firstSlot: thread * slots, born: make([]int, slots)}
}

func (t *deviceTrace) fill(ops []deviceOp) {
	for i := range ops {
		slot := t.ops
		for t.ops >= len(t.born) && (slot >= len(t.born) || t.ops-t.born[slot] <= shortestLife) {
			slot = t.rng.IntN(len(t.born))
		}
		t.born[slot] = t.ops
		t.ops++
		ops[i] = t.draw(t.rng)
		ops[i].slot = uint32(t.firstSlot + slot)
	}
}
