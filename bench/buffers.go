//go:build vma

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/driver"
)

const (
	liveResources = 10_000
	framePairs    = 1_000
	roundPairs    = 10_000
	warmRounds    = 6
	bufferRounds  = 41
)

var rowPattern = flag.String("rows", "", "run only the rows of buffers whose PATH/THREADS matches this `regexp`")

// A deviceRow is one comparison. By default a buffer is a range of its block's VkBuffer, and
// costs resmgr no Vulkan call. With separate it has a VkBuffer of its own, as each of VMA's does.
type deviceRow struct {
	name        string
	separate    bool
	draw        drawing
	resmgr, vma deviceContender
}

// The rows in which both sides make the same Vulkan objects come first.
var deviceRows = []deviceRow{
	{"SeparateBuffers, never handed out", true, drawBuffer, managerOn(false), vmaOn(vmaAtOnce)},
	{"SeparateBuffers, deferred, VMA at once", true, drawBuffer, managerOn(true), vmaOn(vmaAtOnce)},
	{"images, never handed out", true, drawImage, managerOn(false), vmaOn(vmaAtOnce)},
	{"images, deferred", true, drawImage, managerOn(true), vmaOn(vmaQueued)},
	{"a game's mix, never handed out", true, drawFromGame, managerOn(false), vmaOn(vmaAtOnce)},
	{"a game's mix, deferred", true, drawFromGame, managerOn(true), vmaOn(vmaQueued)},
	{"memory alone", false, drawBuffer, allocatorOn, vmaOn(vmaMemory)},
	{"ranges, never handed out", false, drawBuffer, managerOn(false), vmaOn(vmaAtOnce)},
	{"ranges, deferred, VMA at once", false, drawBuffer, managerOn(true), vmaOn(vmaAtOnce)},
	{"ranges, deferred, VMA queued", false, drawBuffer, managerOn(true), vmaOn(vmaQueued)},
}

var sides = [2]string{"resmgr", "VMA"}

func buffers(table io.Writer) error {
	chosen, err := regexp.Compile(*rowPattern)
	if err != nil {
		return fmt.Errorf("-rows: %w", err)
	}
	if err := nameDevice(table); err != nil {
		return err
	}
	fmt.Fprintln(table, "path\tthreads\tresmgr\tVMA\tratio\tquartiles\tresmgr 99.9%\tVMA 99.9%\t")
	matched := false
	for _, row := range deviceRows {
		for threads := 1; threads <= 2; threads++ {
			name := fmt.Sprintf("%s/%d", row.name, threads)
			if !chosen.MatchString(name) {
				continue
			}
			matched = true
			pair, tail, err := row.duel(threads)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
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
	if !matched {
		return fmt.Errorf("no row matches %q; rows have names such as %q", chosen, deviceRows[0].name+"/2")
	}
	return nil
}

func nameDevice(out io.Writer) error {
	dev, err := vulkan.Open(vulkan.Options{})
	if err != nil {
		return err
	}
	info := dev.Info()
	fmt.Fprintf(out, "on %s, %s\n", info.Name, info.Version)
	return dev.Close()
}

func quantile[T float64 | time.Duration](figures []T, q float64) T {
	slices.Sort(figures)
	return figures[int(q*float64(len(figures)))]
}

// duel has resmgr and VMA take turns at the same ops. For each, and each round,
// it returns the wall time of a pair and the 99.9th percentile of one.
func (row deviceRow) duel(threads int) (pair, tail [2][]float64, err error) {
	dev, err := vulkan.Open(vulkan.Options{SeparateBuffers: row.separate})
	if err != nil {
		return pair, tail, err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()
	// A daemon's lease, or a profile from the environment, would change what is measured.
	(*driver.Device)(dev).SetAlone()
	(*driver.Device)(dev).SetOwnProfile()
	var players [2]devicePlayer
	for who, open := range []deviceContender{row.resmgr, row.vma} {
		if players[who], err = open(dev, threads); err != nil {
			return pair, tail, err
		}
		defer func() { err = errors.Join(err, players[who].close()) }()
	}
	traces := make([]*deviceTrace, threads)
	for i := range traces {
		traces[i] = newDeviceTrace(row.draw, i, liveResources/threads)
	}
	clocked, plain, each := make([]deviceOp, roundPairs), make([]deviceOp, roundPairs), make([]time.Duration, roundPairs)
	runtime.GC()
	for round := -warmRounds; round < bufferRounds; round++ {
		for i, t := range traces {
			t.fill(share(clocked, i, threads))
			t.fill(share(plain, i, threads))
		}
		for who, p := range players {
			pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("side", sides[who])))
			// Reading the clock slows an op, so percentiles have ops of their own.
			// Those come first, and win the caches back from the other contender.
			if _, err = together(p, threads, clocked, each); err != nil {
				return pair, tail, err
			}
			took, err := together(p, threads, plain, nil)
			if err != nil {
				return pair, tail, err
			}
			pprof.SetGoroutineLabels(context.Background())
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
func together(p devicePlayer, threads int, ops []deviceOp, each []time.Duration) (time.Duration, error) {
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
