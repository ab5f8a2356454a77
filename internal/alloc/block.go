package alloc

import (
	"math"
	"slices"
	"sync"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/frame"
)

// An empty block that is kept for reuse goes after this many frames.
const idleFrames = 120

// Block is one allocation from the driver, or the plan for one.
type Block struct {
	list     *list
	size     uint64
	ranges   Strategy // nil if dedicated
	used     uint64   // in allocations
	doomed   uint64   // the part of used that awaits a fence
	live     int      // ranges, a slab counting as one
	index    int      // in Allocator.blocks
	id       uint32
	priority float32

	busyUntil frame.Epoch
	promised  bool // not charged yet
	refused   bool // by the driver, so nothing more is placed here
	made      bool // mem is set, and stays so
	idleSince uint64

	firstOwner uint32 // as Allocation.owner; a list through Allocator.owners
	owned      uint64 // in their ranges
	staying    int    // allocations whose moves were declined
	draining   bool   // its owners are being moved out, so nothing is placed here but as a last resort
	settled    bool   // moving its owners has been tried, and nothing has left since

	// making lets one goroutine ask the driver while others that were placed in
	// the block wait. It guards mem until made is set.
	making sync.Mutex
	mem    driver.Memory
}

// open plans a block, and charges or promises its size.
func (a *Allocator) open(l *list, size uint64, dedicated, promised bool) *Block {
	b := &Block{list: l, size: size, promised: promised, index: len(a.blocks)}
	a.opened++
	b.id, a.blocks = a.opened, append(a.blocks, b)
	l.heap.planned += size
	if promised {
		l.heap.account.Promised += size
		a.promised = append(a.promised, b)
	} else {
		l.heap.account.Used += size
		l.heap.held += size
	}
	if !dedicated {
		if b.ranges = l.newRanges(size); l.pool != nil {
			b.priority = l.pool.config.Priority
		}
		l.blocks = append(l.blocks, b)
		l.size += size
	}
	return b
}

// emptied decides the fate of a block whose last range has gone. A list keeps
// one, so that a resource made and released in a loop does not cost a block each time.
func (a *Allocator) emptied(b *Block) {
	keep := b.ranges != nil && b.made && b.busyUntil <= a.retired && !b.draining && b.list.empty() == 1
	if p := b.list.pool; p != nil && b.made {
		keep = len(b.list.blocks) <= p.config.MinBlocks || b.list.empty() <= p.config.KeepEmpty
	}
	if keep {
		b.idleSince = a.ticks
	} else {
		a.close(b)
	}
}

func (l *list) empty() (n int) {
	for _, b := range l.blocks {
		if b.live == 0 {
			n++
		}
	}
	return n
}

// close gives an empty block back, now or as soon as that is allowed.
func (a *Allocator) close(b *Block) {
	l := b.list
	l.heap.planned -= b.size
	if b.ranges != nil {
		l.blocks = without(l.blocks, b)
		l.size -= b.size
		if l.hint == b {
			l.hint = nil
		}
		if l.victim == b {
			l.victim = nil
		}
	}
	switch {
	case b.promised:
		l.heap.account.Promised -= b.size
		a.promised = without(a.promised, b)
		a.forget(b)
	case b.made && (b.busyUntil > a.retired || a.info.RenderThreadOnly):
		l.heap.account.Returning += b.size
		a.dying = append(a.dying, b)
	default:
		a.destroy(b)
	}
}

func (a *Allocator) destroy(b *Block) {
	if b.made {
		a.drv.Free(b.mem)
	}
	b.list.heap.account.Used -= b.size
	b.list.heap.held -= b.size
	a.forget(b)
}

func (a *Allocator) forget(b *Block) {
	last := len(a.blocks) - 1
	a.blocks[b.index], a.blocks[last].index = a.blocks[last], b.index
	a.blocks[last] = nil
	a.blocks = a.blocks[:last]
}

func without(blocks []*Block, b *Block) []*Block {
	i := slices.Index(blocks, b)
	return slices.Delete(blocks, i, i+1)
}

// Settle frees the blocks that waited for an epoch up to retired, whose objects
// must have been destroyed, and keeps the promises that this allows, oldest
// first. It reports whether any place may have become Ready. It is for the render thread.
func (a *Allocator) Settle(retired frame.Epoch) (progress bool) {
	progress, a.retired = retired != a.retired, retired
	a.dying = slices.DeleteFunc(a.dying, func(b *Block) bool {
		if b.busyUntil > retired {
			return false
		}
		b.list.heap.account.Returning -= b.size
		a.destroy(b)
		return true
	})
	kept := 0
	for _, b := range a.promised {
		h := b.list.heap
		if h.held+b.size > h.Size && len(a.dying) > 0 || !h.account.Redeem(b.size) {
			break
		}
		h.held += b.size
		b.promised = false
		kept++
	}
	a.promised = slices.Delete(a.promised, 0, kept)
	return progress || kept > 0
}

// Tick counts a frame. Now and then it asks for the driver's budgets, and gives
// back blocks that have long been empty.
func (a *Allocator) Tick() (asked bool) {
	a.ticks++
	if asked = a.ticks%(idleFrames/4) == 0; asked {
		a.AskBudgets()
		a.closeEmpty(func(b *Block) bool { return a.ticks-b.idleSince >= idleFrames })
	}
	return asked
}

// Trim gives back every empty block.
func (a *Allocator) Trim() { a.closeEmpty(func(*Block) bool { return true }) }

// closeEmpty passes over custom pools, which keep what they were told to.
func (a *Allocator) closeEmpty(which func(*Block) bool) {
	for _, l := range a.lists {
		for j := len(l.blocks) - 1; j >= 0 && l.pool == nil; j-- {
			if b := l.blocks[j]; b.live == 0 && which(b) {
				a.close(b)
			}
		}
	}
}

// Close gives back every block, once all ranges are freed and the GPU is idle.
func (a *Allocator) Close() {
	for _, l := range a.lists {
		for len(l.blocks) > 0 {
			a.close(l.blocks[0])
		}
	}
	a.Settle(math.MaxUint64)
}
