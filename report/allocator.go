package report

import (
	"fmt"
	"strconv"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

// HostAllocator is the Kind of a Leak that is an allocator of package host: one
// that was never closed, or was closed with live allocations.
const HostAllocator Kind = "allocator"

// Allocator is the statistics of an allocator of package host.
type Allocator struct {
	Name string `json:"name"`
	// Kind is "linear", "stack", "frame", "double-frame", "ring", "slot-pool",
	// "free-list", "heap", "pool" or "dense".
	Kind string `json:"kind"`
	Size uint64 `json:"size"` // the memory that it holds

	// These count the bytes asked for, without padding. A pool counts whole slots.
	Used  uint64 `json:"used"`
	Peak  uint64 `json:"peak"`
	Total uint64 `json:"total"` // in all its life

	Live     uint64 `json:"live"`     // allocations now
	Allocs   uint64 `json:"allocs"`   // in all its life; all but Live were freed, singly or together
	Failures uint64 `json:"failures"` // requests refused for want of memory

	// These are zero for all but a free list and a heap.
	FreeRanges  int    `json:"free_ranges"`
	LargestFree uint64 `json:"largest_free"`
	// Fragmentation is the share of free bytes that lie outside the largest free range.
	Fragmentation float64 `json:"fragmentation"`
}

func (s *Snapshot) allocatorText() string {
	rows := [][]string{{"size", "used", "peak", "live", "failures", "fragmentation", "kind", "name"}}
	all := largestFirst(s.Allocators, func(a Allocator) uint64 { return a.Size })
	for _, a := range all[:min(len(all), mostResources)] {
		fragmentation := "-"
		if a.FreeRanges > 0 {
			fragmentation = fmt.Sprintf("%.0f%%", 100*a.Fragmentation)
		}
		rows = append(rows, []string{
			bytesize.Format(a.Size), bytesize.Format(a.Used), bytesize.Format(a.Peak), strconv.FormatUint(a.Live, 10),
			strconv.FormatUint(a.Failures, 10), fragmentation, text.Escape(a.Kind), text.Name(a.Name),
		})
	}
	return section("Host allocators", "rrrrrrll", rows) + text.More(len(all)-mostResources)
}
