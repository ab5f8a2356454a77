package alloc

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Heaps describes the blocks that are charged, by heap.
func (a *Allocator) Heaps() []report.Heap {
	heaps := make([]report.Heap, len(a.heaps))
	for i, h := range a.heaps {
		heaps[i] = report.Heap{Size: h.Size, DeviceLocal: h.DeviceLocal}
	}
	for i, b := range a.budgets[:len(heaps)] {
		heaps[i].DriverBudget, heaps[i].DriverUsage = b.Budget, b.Usage
	}
	for _, b := range a.blocks {
		if b.promised {
			continue
		}
		h := &heaps[b.list.heapIndex]
		b.inspect()
		state := b.state()
		b.leave()
		h.Blocks, h.Reserved, h.Used, h.LargestFree = h.Blocks+1, h.Reserved+state.Size, h.Used+state.Taken, max(h.LargestFree, state.LargestFree)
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
		if !b.promised {
			blocks = append(blocks, b.row())
		}
	}
	slices.SortFunc(blocks, func(x, y report.Block) int { return cmp.Compare(x.ID, y.ID) })
	return blocks
}

func (b *Block) row() report.Block {
	row := report.Block{ID: b.id, Heap: b.list.heapIndex, Size: b.charge, Used: b.used, Dedicated: b.ranges == nil}
	if b.list.pool != nil {
		row.Pool = b.list.pool.config.Name
	}
	return row
}

// state needs a visit.
func (b *Block) state() trace.BlockState {
	s := trace.BlockState{Block: b.row()}
	switch {
	case b.ranges == nil && b.live > 0 || b.dying:
		s.Taken = b.charge
	case b.ranges == nil:
		s.LargestFree = b.size
	default:
		stats := b.ranges.Stats()
		s.Taken, s.LargestFree = stats.Used, stats.LargestFree
	}
	return s
}

// Where returns the place as reports show it, with no object.
func (al *Allocation) Where() trace.Where {
	if al.block == nil {
		return trace.Where{}
	}
	return trace.Where{Bytes: al.rng.Size, Offset: al.Offset(), Block: al.block.id, InVRAM: al.InVRAM()}
}
