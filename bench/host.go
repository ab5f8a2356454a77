//go:build cgo && unix

package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/resmgr/resmgr/host"
)

const hostRounds = 15

func hostAllocators(table io.Writer) error {
	// malloc keeps a cache and an arena for each thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	blobs := churnTrace(blobSize)
	fmt.Fprintln(table, "workload\tallocator\thost\tmalloc\tratio\tGo\tratio\tGo allocs/op\t")
	for _, row := range []struct {
		workload, allocator string
		trace               *hostTrace
		player              func(*hostTrace) (hostPlayer, error)
	}{
		{"64-byte churn", "SlotPool", churnTrace(always(64)), poolPlayer},
		{"particles", "SlotPool", particleTrace(), poolPlayer},
		{"frame scratch", "Linear", scratchTrace(), linearPlayer},
		{"blobs", "Heap", blobs, heapPlayer},
		{"blobs", "FreeList, TLSF", blobs, freeListPlayer(host.TLSF)},
		{"blobs", "FreeList, first fit", blobs, freeListPlayer(host.FirstFit)},
	} {
		best, allocs, err := race(row.trace, row.player, mallocPlayer, goPlayer)
		if err != nil {
			return fmt.Errorf("%s: %w", row.workload, err)
		}
		fmt.Fprintf(table, "%s\t%s\t%.1f\t%.1f\t%.2f×\t%.1f\t%.2f×\t%.2g\t\n",
			row.workload, row.allocator, best[0], best[1], best[1]/best[0], best[2], best[2]/best[0], allocs)
	}
	return nil
}

// race has the players take turns, and returns each one's best nanoseconds for an
// op, and the first one's Go allocations for an op in its median round.
func race(t *hostTrace, makers ...func(*hostTrace) (hostPlayer, error)) (best []float64, allocs float64, err error) {
	players := make([]hostPlayer, len(makers))
	for who, newPlayer := range makers {
		if players[who], err = newPlayer(t); err != nil {
			return nil, 0, err
		}
		defer func() { err = errors.Join(err, players[who].close()) }()
	}
	figures := make([][]float64, len(players))
	var mallocs []uint64
	var before, after runtime.MemStats
	for round := range hostRounds {
		for turn := range players {
			who := (round + turn) % len(players)
			runtime.GC() // or one's garbage is collected in another's time
			runtime.ReadMemStats(&before)
			took, err := players[who].play()
			if err != nil {
				return nil, 0, err
			}
			if runtime.ReadMemStats(&after); who == 0 {
				mallocs = append(mallocs, after.Mallocs-before.Mallocs)
			}
			figures[who] = append(figures[who], float64(took)/float64(len(t.ops)))
		}
	}
	for _, f := range figures {
		best = append(best, slices.Min(f))
	}
	slices.Sort(mallocs)
	return best, float64(mallocs[len(mallocs)/2]) / float64(len(t.ops)), nil
}
