package alloc

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/ledger"
	"github.com/resmgr/resmgr/report"
)

// AskBudgets takes the driver's present estimates, of which none may exceed its heap.
func (a *Allocator) AskBudgets() {
	if !a.drv.Budgets(a.budgets) {
		clear(a.budgets)
	}
	for i := range a.budgets {
		a.budgets[i].Budget = min(a.budgets[i].Budget, a.heaps[i].Size)
	}
}

// Heaps describes the blocks that are charged, by heap.
func (a *Allocator) Heaps() []report.Heap {
	heaps := make([]report.Heap, len(a.heaps))
	for i, h := range a.heaps {
		heaps[i] = report.Heap{Size: h.Size, DeviceLocal: h.DeviceLocal}
	}
	for i, b := range a.budgets {
		heaps[i].DriverBudget, heaps[i].DriverUsage = b.Budget, b.Usage
	}
	for _, b := range a.blocks {
		if b.promised {
			continue
		}
		h := &heaps[b.list.heapIndex]
		h.Blocks++
		h.Reserved += b.size
		if b.ranges == nil || b.live == 0 && b.busyUntil > a.retired {
			h.Used += b.size
			continue
		}
		stats := b.ranges.Stats()
		h.Used += stats.Used
		h.LargestFree = max(h.LargestFree, stats.LargestFree)
	}
	for i := range heaps {
		if h := &heaps[i]; h.Used < h.Reserved {
			h.Fragmentation = 1 - float64(h.LargestFree)/float64(h.Reserved-h.Used)
		}
	}
	return heaps
}

// Validate recounts every block from scratch, and holds the result against the
// ledger, to which ramCopies bytes are charged besides.
func (a *Allocator) Validate(l *ledger.Ledger, ramCopies uint64) error {
	type sums struct{ used, returning, promised uint64 }
	want := map[*ledger.Account]*sums{&l.VRAM: {}, &l.RAM: {used: ramCopies}}
	var errs []error
	for i, b := range a.blocks {
		if b.index != i {
			errs = append(errs, fmt.Errorf("block %d thinks that it is block %d", i, b.index))
		}
		if s := want[b.list.heap.account]; b.promised {
			s.promised += b.size
		} else {
			s.used += b.size
		}
		var owned uint64
		for o := b.firstOwner; o != 0; o = a.owners[o-1].next {
			owned += a.owners[o-1].size
		}
		if owned != b.owned || b.owned+b.doomed > b.used {
			errs = append(errs, fmt.Errorf("block %d has %d movable bytes, and counts %d, and %d doomed, of %d", i, owned, b.owned, b.doomed, b.used))
		}
		if b.ranges != nil {
			errs = append(errs, b.ranges.Validate())
			if n := b.ranges.Stats().Allocations; n != b.live {
				errs = append(errs, fmt.Errorf("block %d has %d ranges and counts %d", i, n, b.live))
			}
		}
	}
	for _, b := range a.dying {
		want[b.list.heap.account].returning += b.size
	}
	for account, s := range want {
		if got := (sums{account.Used, account.Returning, account.Promised}); got != *s {
			errs = append(errs, fmt.Errorf("budget %q counts %+v, and its blocks %+v", account.Name, got, *s))
		}
		if !account.Warn && account.Limit != 0 && max(s.used, s.used-s.returning+s.promised) > account.Limit {
			errs = append(errs, fmt.Errorf("budget %q of %d bytes is overspent: %+v", account.Name, account.Limit, *s))
		}
	}
	return errors.Join(errs...)
}
