package alloc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/ledger"
	"github.com/resmgr/resmgr/internal/trace"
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

// DriverRoom returns how much of the largest device-local heap the driver's
// budget leaves for this allocator, if the driver tells.
func (a *Allocator) DriverRoom() (room uint64, known bool) {
	for i, h := range a.heaps {
		if b := a.budgets[i]; h.DeviceLocal && h.Size == DeviceSize(a.info) && b.Budget != 0 {
			others := b.Usage - min(b.Usage, h.held)
			return b.Budget - min(b.Budget, others), true
		}
	}
	return 0, false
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

// Blocks lists the blocks that are charged, oldest first.
func (a *Allocator) Blocks() (blocks []report.Block) {
	for _, b := range a.blocks {
		row := report.Block{ID: b.id, Heap: b.list.heapIndex, Size: b.size, Used: b.used, Dedicated: b.ranges == nil}
		if b.list.pool != nil {
			row.Pool = b.list.pool.config.Name
		}
		if !b.promised {
			blocks = append(blocks, row)
		}
	}
	slices.SortFunc(blocks, func(x, y report.Block) int { return cmp.Compare(x.ID, y.ID) })
	return blocks
}

// Made counts the blocks that the driver holds, and their bytes in device-local heaps and in others.
func (a *Allocator) Made() (blocks int, device, host uint64) {
	for _, b := range a.blocks {
		if !b.made {
			continue
		}
		if blocks++; b.list.heap.DeviceLocal {
			device += b.size
		} else {
			host += b.size
		}
	}
	return blocks, device, host
}

// Where returns the place as reports show it, with no object.
func (al *Allocation) Where() trace.Where {
	if al.block == nil {
		return trace.Where{}
	}
	return trace.Where{Bytes: al.rng.Size, Offset: al.Offset(), Block: al.block.id, InVRAM: al.DeviceLocal()}
}

// Validate recounts every block from scratch, and holds the result against the
// ledger, to which ramCopies bytes are charged besides.
func (a *Allocator) Validate(l *ledger.Ledger, ramCopies uint64) error {
	type sums struct{ used, returning, promised uint64 }
	want := map[*ledger.Account]*sums{&l.VRAM: {used: l.VRAM.Reserved}, &l.RAM: {used: l.RAM.Reserved + ramCopies}}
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
		if !account.Warns() && !l.Shrinking() && account.Limit != 0 && max(s.used, s.used-s.returning+s.promised) > account.Most() {
			errs = append(errs, fmt.Errorf("budget %q of %d bytes is overspent: %+v", account.Name, account.Limit, *s))
		}
	}
	return errors.Join(errs...)
}
