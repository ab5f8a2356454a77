package alloc

import (
	"errors"
	"math"
	"slices"

	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/timeline"
)

// Doom has a place freed once an epoch retires, and makes al zero.
func (a *Allocator) Doom(al *Allocation, epoch timeline.Epoch) {
	a.Disown(al)
	al.Offer(false)
	b := al.block
	b.doomed += al.rng.Size
	b.list.heap.doomed += al.rng.Size
	b.doomedRanges.Push(*al, epoch)
	a.overdue = a.overdue || epoch <= a.retired
	*al = Allocation{}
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

// freeDoomed frees, in some blocks, the places that wait for the epochs up to last.
// A block in which that is ahead of time is busy until they retire.
func (a *Allocator) freeDoomed(last timeline.Epoch, which func(*Block) bool) {
	if !slices.ContainsFunc(a.heaps, func(h heap) bool { return h.doomed > 0 }) {
		return
	}
	// Backwards, since the last block takes the position of one that goes.
	for i := len(a.blocks) - 1; i >= 0; i-- {
		b := a.blocks[i]
		if b.doomed == 0 || !which(b) {
			continue
		}
		b.visit()
		for b.doomedRanges.Due(last) != nil {
			oldest, epoch := b.doomedRanges.Oldest()
			al := *oldest
			b.doomedRanges.Drop()
			b.busyUntil = max(b.busyUntil, epoch)
			b.doomed -= al.rng.Size
			b.list.heap.doomed -= al.rng.Size
			a.Free(&al)
		}
		b.doomedRanges.Shrink()
		if b.lent && !a.usable(b) {
			a.recall(b)
		}
		a.leaveOrRecall(b)
	}
}

// freeRetired frees the places whose epochs have retired.
func (a *Allocator) freeRetired() {
	a.overdue = false
	a.freeDoomed(a.retired, func(*Block) bool { return true })
}

// freeOverdue frees the places that the lanes have kept beyond their epochs, and reports whether there were any.
func (a *Allocator) freeOverdue() bool {
	a.TakeStock()
	if !a.overdue {
		return false
	}
	a.freeRetired()
	return true
}

func (b *Block) allDoomed() bool {
	b.visit()
	b.leave()
	return b.doomed == b.used
}

// GiveBack has every block that holds nothing live go, now or after its fence, so that its budget can be promised.
func (a *Allocator) GiveBack() {
	a.freeOverdue()
	a.Trim()
	a.freeDoomed(math.MaxUint64, (*Block).allDoomed)
}

// PlaceAhead is Place, but if there is no room and the request allows it, it takes that
// of released places. It takes the oldest first, since those come back soonest.
func (a *Allocator) PlaceAhead(al *Allocation, req *Request) error {
	err := a.Place(al, req)
	if err == nil || !req.Later || errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if account := a.Account(req); req.Size-min(req.Size, a.Slack(account)) > account.RoomLater() {
		return err
	}
	// Freeing a place in any other block would make that busy for nothing.
	helps := func(b *Block) bool { return b.allDoomed() || b.mayHoldLater(req) }
	for err != nil {
		oldest := timeline.Epoch(math.MaxUint64)
		for _, b := range a.blocks {
			if b.doomed > 0 && helps(b) {
				_, epoch := b.doomedRanges.Oldest()
				oldest = min(oldest, epoch)
			}
		}
		if oldest == math.MaxUint64 {
			break
		}
		a.freeDoomed(oldest, helps)
		err = a.Place(al, req)
	}
	return err
}

// mayHoldLater reports whether a block may hold a request once its doomed places are free.
func (b *Block) mayHoldLater(req *Request) bool {
	l := b.list
	suited := b.ranges != nil && l.pool == req.Pool && l.class == req.Class && req.Types>>l.typ&1 != 0 && !req.RequiresDedicated
	return suited && req.Size <= b.size-b.used+b.doomed
}
