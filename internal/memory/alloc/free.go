package alloc

import (
	"slices"

	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/suballoc"
)

// Free gives up a place that the GPU does not use, and makes al zero.
func (a *Allocator) Free(al *Allocation) {
	b, size := al.block, al.rng.Size
	al.Offer(false)
	b.used -= size
	b.list.heap.used -= size
	if al.doomed {
		b.doomed -= size
		b.list.heap.doomed -= size
	}
	if al.stays {
		b.staying--
	}
	a.Disown(al)
	if al.small != 0 {
		b.list.small[al.small].live--
	}
	if al.slab != nil {
		a.freeSlot(al)
	} else {
		a.freeRange(b, al.rng)
	}
	*al = Allocation{}
}

func (a *Allocator) freeRange(b *Block, r suballoc.Range) {
	if b.ranges != nil {
		mustFree(b.ranges.Free(r))
		b.list.hint, b.settled = b, false
	}
	if b.live--; b.live == 0 {
		a.emptied(b)
	}
}

// mustFree stops at a corrupted allocator: no Range of a program gets this far.
func mustFree(err error) {
	if err != nil {
		panic(err)
	}
}

// Doom says that a place will be freed once a fence is reached.
func (a *Allocator) Doom(al *Allocation) {
	a.Disown(al)
	al.Offer(false)
	al.doomed = true
	al.block.doomed += al.rng.Size
	al.block.list.heap.doomed += al.rng.Size
}

// Doomed returns the bytes in the places of an account that await a fence.
func (a *Allocator) Doomed(account *ledger.Account) (bytes uint64) {
	for i := range a.heaps {
		if h := &a.heaps[i]; h.account == account {
			bytes += h.doomed
		}
	}
	return bytes
}

// Helps reports whether freeing a doomed place ahead of time can help a request:
// its whole block is going, or may then hold the request. Freeing any other
// would make a block busy for nothing.
func (al *Allocation) Helps(req *Request) bool {
	b, l := al.block, al.block.list
	return b.doomed == b.used || b.ranges != nil && l.pool == req.Pool && l.class == req.Class &&
		req.Types>>l.typ&1 != 0 && !req.RequiresDedicated && req.Size <= b.size-b.used+b.doomed
}

// FreeAfter is Free for a place that the GPU may use until the epoch retires.
func (a *Allocator) FreeAfter(al *Allocation, e timeline.Epoch) {
	al.block.busyUntil = max(al.block.busyUntil, e)
	a.Free(al)
}

// Cancel is Free for a call that failed: it does not keep a block that the call opened.
func (a *Allocator) Cancel(al *Allocation) {
	b, first := al.block, al.first
	if a.Free(al); first && (b.live == 0 && slices.Contains(b.list.blocks, b) || slices.Contains(b.list.spare, b)) {
		a.close(b)
	}
}

// Slack returns the bytes that an account has paid for and that no live range holds.
func (a *Allocator) Slack(account *ledger.Account) (slack uint64) {
	for i := range a.heaps {
		if h := &a.heaps[i]; h.account == account {
			slack += h.planned - h.used + h.doomed
		}
	}
	return slack
}
