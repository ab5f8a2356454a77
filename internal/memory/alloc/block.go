package alloc

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/timeline"
)

// Block is one allocation from the driver, or the plan for one.
type Block struct {
	list     *list
	size     uint64   // that the driver is asked for
	charge   uint64   // that the driver takes for it
	ranges   Strategy // nil if it holds one resource alone
	used     uint64   // in allocations
	doomed   uint64   // the part of used that awaits a fence
	offered  uint64   // the part of used that can be evicted
	live     int      // ranges, a slab counting as one
	index    int      // in Allocator.blocks
	id       uint32
	priority float32
	external *driver.External // nil for ordinary memory

	doomedRanges timeline.Queue[Allocation] // oldest first
	busyUntil    timeline.Epoch
	promised     bool // not charged yet
	refused      bool // by the driver, so nothing more is placed here
	made         bool // mem is set, and stays so
	dying        bool // it goes once it is no longer busy
	// A dedicated block is tied to one object by the driver, so no other can ever have it.
	dedicated bool
	since     uint64 // the tick at which it was opened, or last became empty

	stirred bool      // it is among the changes
	gone    bool      // the Allocator has forgotten it
	told    [3]uint64 // what Changes last gave of its use; zero if a trace does not have it

	loan    *Loan // its last
	lent    bool
	visited bool // the borrower's lock is held

	firstOwner uint32 // as Allocation.owner; a list through Allocator.owners
	owned      uint64 // in their ranges
	staying    int    // allocations whose moves were declined
	draining   bool   // its owners are being moved out, so nothing is placed here but as a last resort
	settled    bool   // moving its owners has been tried, and nothing has left since

	// making lets one goroutine ask the driver while others that were placed in
	// the block wait. It guards mem until made is set.
	making sync.Mutex
	mem    driver.Memory
	kept   sync.WaitGroup // the calls of the driver that use mem without the lock
	// whole is made for the block's first buffer. making guards it until spanned is set.
	whole   driver.WholeBuffer
	spanned bool
	// view is the mapping that Map has made, and making guards it. maps counts its users.
	view []byte
	maps atomic.Int64
}

// open plans a block, and charges or promises its size.
func (a *Allocator) open(l *list, size, charge uint64, alone, promised bool) *Block {
	b := &Block{list: l, size: size, charge: charge, since: a.ticks, promised: promised, index: len(a.blocks)}
	a.opened++
	b.id, a.blocks = a.opened, append(a.blocks, b)
	a.stir(b)
	l.heap.planned += b.charge
	if promised {
		l.heap.account.Promise(b.charge)
		a.promised = append(a.promised, b)
	} else {
		l.heap.account.Charge(b.charge)
		l.heap.held += b.charge
	}
	b.external = a.policy.Exports[l.typ]
	if l.pool != nil {
		b.priority, b.external = l.pool.config.Priority, cmp.Or(l.pool.config.External, b.external)
	}
	if alone {
		l.alone.Add(size)
	} else {
		b.ranges = l.newRanges(size)
		l.blocks = append(l.blocks, b)
		l.size += size
	}
	return b
}

// close gives an empty block back, now or as soon as that is allowed.
func (a *Allocator) close(b *Block) {
	l := b.list
	a.stir(b)
	l.heap.planned -= b.charge
	if b.ranges != nil {
		l.blocks = without(l.blocks, b)
		l.size -= b.size
		if l.hint == b {
			l.hint = nil
		}
		if l.victim == b {
			l.victim = nil
		}
	} else {
		l.alone.Remove(b.size)
		l.spare = slices.DeleteFunc(l.spare, func(other *Block) bool { return other == b })
	}
	switch {
	case b.promised:
		l.heap.account.Withdraw(b.charge)
		a.promised = without(a.promised, b)
		a.forget(b)
	case b.made && (b.busyUntil > a.retired || a.info.RenderThreadOnly):
		l.heap.account.StartReturn(b.charge)
		a.dying, b.dying = append(a.dying, b), true
	default:
		a.destroy(b)
	}
}

func (a *Allocator) destroy(b *Block) {
	if b.made {
		a.discard(func(r *discarded) { r.blocks = append(r.blocks, b) })
	}
	b.list.heap.account.Refund(b.charge)
	b.list.heap.held -= b.charge
	a.forget(b)
}

func (a *Allocator) forget(b *Block) {
	b.gone = true
	a.stir(b)
	last := len(a.blocks) - 1
	a.blocks[b.index], a.blocks[last].index = a.blocks[last], b.index
	a.blocks[last] = nil
	a.blocks = a.blocks[:last]
}

func without(blocks []*Block, b *Block) []*Block {
	i := slices.Index(blocks, b)
	return slices.Delete(blocks, i, i+1)
}

// Settle frees the places and blocks that waited for an epoch up to retired, whose objects
// must have been destroyed, and keeps the promises that this allows, oldest
// first. It reports whether any place may have become Ready. It is for the render thread.
func (a *Allocator) Settle(retired timeline.Epoch) (progress bool) {
	progress, a.retired = retired != a.retired, retired
	if progress || a.overdue {
		a.freeRetired()
	}
	a.dying = slices.DeleteFunc(a.dying, func(b *Block) bool {
		if b.busyUntil > retired {
			return false
		}
		b.list.heap.account.EndReturn(b.charge)
		a.destroy(b)
		return true
	})
	kept := 0
	for _, b := range a.promised {
		h := b.list.heap
		if h.held+b.charge > h.Size && len(a.dying) > 0 || !h.account.Redeem(b.charge) {
			break
		}
		h.held += b.charge
		b.promised = false
		a.stir(b)
		kept++
	}
	a.promised = slices.Delete(a.promised, 0, kept)
	return progress || kept > 0
}

// Close gives back every block, once all ranges are freed and the GPU is idle.
func (a *Allocator) Close() {
	a.Trim()
	for _, l := range a.lists {
		for len(l.blocks) > 0 {
			a.close(l.blocks[0])
		}
	}
	a.Settle(math.MaxUint64)
}
