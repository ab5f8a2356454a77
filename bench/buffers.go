//go:build vma

package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/driver"
)

const (
	liveBuffers  = 10_000
	framePairs   = 1_000
	roundPairs   = 10_000
	warmRounds   = 6
	bufferRounds = 41
	// A buffer outlives so many ops of its thread. Thread 1 runs at most three of
	// its frames ahead of the render thread, so each is handed out before its release.
	shortestLife = 3 * framePairs / 2
)

// By default a buffer is a range of its block's VkBuffer, and costs resmgr no
// Vulkan call. With separate it has a VkBuffer of its own, as each of VMA's does.
var bufferRows = []struct {
	name       string
	separate   bool
	contenders [2]deviceContender // resmgr and VMA
}{
	{"never handed out", false, [2]deviceContender{managerOn(false), vmaOn(vmaBuffers)}},
	{"deferred, VMA at once", false, [2]deviceContender{managerOn(true), vmaOn(vmaBuffers)}},
	{"deferred, VMA queued", false, [2]deviceContender{managerOn(true), vmaOn(vmaQueued)}},
	{"SeparateBuffers, never handed out", true, [2]deviceContender{managerOn(false), vmaOn(vmaBuffers)}},
	{"SeparateBuffers, deferred, VMA at once", true, [2]deviceContender{managerOn(true), vmaOn(vmaBuffers)}},
	{"memory alone", false, [2]deviceContender{allocatorOn, vmaOn(vmaMemory)}},
}

func buffers(table io.Writer) error {
	fmt.Fprintln(table, "path\tthreads\tresmgr\tVMA\tratio\tquartiles\tresmgr 99.9%\tVMA 99.9%\t")
	for _, row := range bufferRows {
		for threads := 1; threads <= 2; threads++ {
			pair, tail, err := duel(vulkan.Options{SeparateBuffers: row.separate}, row.contenders, threads)
			if err != nil {
				return fmt.Errorf("%s, %d threads: %w", row.name, threads, err)
			}
			ratios := make([]float64, bufferRounds)
			for i := range ratios {
				ratios[i] = pair[1][i] / pair[0][i]
			}
			fmt.Fprintf(table, "%s\t%d\t%.0f\t%.0f\t%.2f×\t%.2f–%.2f\t%.0f\t%.0f\t\n", row.name, threads,
				quantile(pair[0], 0.5), quantile(pair[1], 0.5), quantile(ratios, 0.5), quantile(ratios, 0.25), quantile(ratios, 0.75),
				quantile(tail[0], 0.5), quantile(tail[1], 0.5))
		}
	}
	return nil
}

func quantile[T float64 | time.Duration](figures []T, q float64) T {
	slices.Sort(figures)
	return figures[int(q*float64(len(figures)))]
}

// duel has two contenders take turns at the same ops. For each, and each round,
// it returns the wall time of a pair and the 99.9th percentile of one.
func duel(o vulkan.Options, contenders [2]deviceContender, threads int) (pair, tail [2][]float64, err error) {
	dev, err := vulkan.Open(o)
	if err != nil {
		return pair, tail, err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()
	// A daemon's lease, or a profile from the environment, would change what is measured.
	(*driver.Device)(dev).SetAlone()
	(*driver.Device)(dev).SetOwnProfile()
	var players [2]devicePlayer
	for who, open := range contenders {
		if players[who], err = open(dev, threads); err != nil {
			return pair, tail, err
		}
		defer func() { err = errors.Join(err, players[who].close()) }()
	}
	traces := make([]*bufferTrace, threads)
	for i := range traces {
		traces[i] = newBufferTrace(i, liveBuffers/threads)
	}
	clocked, plain, each := make([]op, roundPairs), make([]op, roundPairs), make([]time.Duration, roundPairs)
	runtime.GC()
	for round := -warmRounds; round < bufferRounds; round++ {
		for i, t := range traces {
			t.fill(share(clocked, i, threads))
			t.fill(share(plain, i, threads))
		}
		for who, p := range players {
			// Reading the clock slows an op, so percentiles have ops of their own.
			// Those come first, and win the caches back from the other contender.
			if _, err = together(p, threads, clocked, each); err != nil {
				return pair, tail, err
			}
			took, err := together(p, threads, plain, nil)
			if err != nil {
				return pair, tail, err
			}
			if round >= 0 {
				pair[who] = append(pair[who], float64(took)/roundPairs)
				tail[who] = append(tail[who], float64(quantile(each, 0.999)))
			}
		}
	}
	return pair, tail, nil
}

func share[T any](all []T, thread, threads int) []T {
	n := len(all) / threads
	return all[thread*n:][:n]
}

// together starts the threads at one moment, each on its share, and returns the longest time.
func together(p devicePlayer, threads int, ops []op, each []time.Duration) (time.Duration, error) {
	took, errs := make([]time.Duration, threads), make([]error, threads)
	var running atomic.Int32
	var wg sync.WaitGroup
	for i := range threads {
		wg.Go(func() {
			for running.Add(1); int(running.Load()) < threads; {
				continue
			}
			took[i], errs[i] = p.play(i, share(ops, i, threads), share(each, i, threads))
		})
	}
	wg.Wait()
	return slices.Max(took), errors.Join(errs...)
}

// A bufferTrace is one thread's ops: it fills its slots in order, and then replaces them at random.
type bufferTrace struct {
	rng       *rand.Rand
	firstSlot int
	born      []int // by slot, in ops
	ops       int
}

func newBufferTrace(thread, slots int) *bufferTrace {
	return &bufferTrace{rng: rand.New(rand.NewPCG(1, uint64(thread))), firstSlot: thread * slots, born: make([]int, slots)}
}

func (t *bufferTrace) fill(ops []op) {
	const unit, doublings = 256, 10
	for i := range ops {
		slot := t.ops
		for t.ops >= len(t.born) && (slot >= len(t.born) || t.ops-t.born[slot] <= shortestLife) {
			slot = t.rng.IntN(len(t.born))
		}
		t.born[slot] = t.ops
		t.ops++
		ops[i] = op{size: unit * uint64(math.Exp2(doublings*t.rng.Float64())), align: unit, slot: uint32(t.firstSlot + slot)}
	}
}
