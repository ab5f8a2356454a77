package suballoc

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Item is a range whose lifetime is known, for [Plan]. It lives from step
// Start up to, but not including, step End: passes of a frame, for instance.
type Item struct {
	Size       uint64
	Align      uint64 // need not be a power of two; 0 means 1
	Start, End int
}

// Plan gives each item an aligned offset, such that items that are ever live
// together do not overlap, and returns the size of the block that they need.
//
// No plan is smaller than the most bytes live at once. Plan stops when it
// reaches that, and otherwise after a fixed amount of work, so the same items
// always give the same plan. That is a few milliseconds for up to 60 items, and
// about a second for hundreds or thousands. Past 20,000 items the time grows
// with the square of their number.
//
// An error names, by its index, an item that has no bytes or no lifetime, or
// that would end past 2^64−1.
func Plan(items []Item) (offsets []uint64, size uint64, err error) {
	for i, it := range items {
		if it.Size == 0 {
			return nil, 0, fmt.Errorf("suballoc: item %d has a size of 0", i)
		}
		if it.End <= it.Start {
			return nil, 0, fmt.Errorf("suballoc: item %d is never live: its End, %d, must be after its Start, %d", i, it.End, it.Start)
		}
	}
	bound, err := peakBytes(items)
	if err != nil {
		return nil, 0, err
	}
	p := newPlanner(items, bound)
	p.search()
	if p.best == nil {
		return nil, 0, overflows(items, p.overflowed)
	}
	return p.best, p.bestSize, nil
}

func overflows(items []Item, i int) error {
	return fmt.Errorf("suballoc: item %d, of %d bytes aligned to %d, does not fit under 2^64 bytes with the items that are live beside it",
		i, items[i].Size, max(items[i].Align, 1))
}

// peakBytes returns the most bytes that are live at one step.
func peakBytes(items []Item) (uint64, error) {
	starts := sortedBy(items, func(a, b Item) int { return cmp.Compare(a.Start, b.Start) })
	ends := sortedBy(items, func(a, b Item) int { return cmp.Compare(a.End, b.End) })
	var live, peak uint64
	for _, i := range starts {
		for ; items[ends[0]].End <= items[i].Start; ends = ends[1:] {
			live -= items[ends[0]].Size
		}
		if items[i].Size > math.MaxUint64-live {
			return 0, overflows(items, i)
		}
		live += items[i].Size
		peak = max(peak, live)
	}
	return peak, nil
}

// sortedBy returns the indices of items in order, and ties by index.
func sortedBy(items []Item, compare func(a, b Item) int) []int {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compare(items[a], items[b]), a-b) })
	return order
}
