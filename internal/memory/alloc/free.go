package alloc

import (
	"slices"

	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/suballoc"
)

// Free gives up a place that the GPU does not use, and makes al zero.
func (a *Allocator) Free(al *Allocation) {
	b, size := al.block, al.rng.Size
	al.Offer(false)
	a.stir(b)
	b.used -= size
	b.list.heap.used -= size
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
	visiting := b.visited
	b.visit()
	if b.ranges != nil {
		mustFree(b.ranges.Free(r))
		b.list.hint, b.settled = b, false
	}
	b.live--
	if b.live == 0 {
		a.emptied(b)
	} else if !visiting {
		a.leaveOrRecall(b)
	}
}

// mustFree stops at a corrupted allocator: no Range of a program gets this far.
func mustFree(err error) {
	if err != nil {
		panic(err)
	}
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
	a.TakeStock()
	for i := range a.heaps {
		if h := &a.heaps[i]; h.account == account {
			slack += h.planned - h.used + h.doomed
		}
	}
	return slack
}
