package alloc

import (
	"errors"
	"fmt"
	"math"

	"github.com/resmgr/resmgr/internal/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/frame"
	"github.com/resmgr/resmgr/internal/ledger"
	"github.com/resmgr/resmgr/suballoc"
)

// outcome is the result of trying one memory type.
type outcome uint8

const (
	placed     outcome = iota
	overBudget         // final: spilling to another heap would hide it
	heapFull           // the next type may do
)

// Place finds al a place, within the budget. If there is none, nothing has
// changed, and the error is a *ledger.Refusal or wraps driver.ErrOutOfMemory.
func (a *Allocator) Place(al *Allocation, req *Request) error { return a.place(al, req, false) }

// Overspend is Place for when that has failed: it passes a limit that only warns.
func (a *Allocator) Overspend(al *Allocation, req *Request) error { return a.place(al, req, true) }

func (a *Allocator) place(al *Allocation, req *Request, overspend bool) error {
	if most := a.info.Limits.MaxAllocationSize; req.Size > most && !req.External {
		if account := a.Account(req.Intent, req.Types); account != nil && !account.Warn && req.Size > account.Limit && account.Limit != 0 {
			return account.Refuse(req.Size)
		}
		return fmt.Errorf("needs %s, but the device allocates at most %s at once: %w", bytesize.Format(req.Size), bytesize.Format(most), errors.ErrUnsupported)
	}
	tried := false
	for _, t := range a.order[req.Intent] {
		if req.Types>>t&1 == 0 {
			continue
		}
		tried = true
		l, size, align := a.fit(t, req)
		switch a.placeIn(al, l, req, size, align, overspend && l.heap.account.Warn) {
		case placed:
			l.heap.used += al.rng.Size
			return nil
		case overBudget:
			return l.heap.account.Refuse(size)
		}
	}
	if !tried {
		return fmt.Errorf("no memory type of the device suits it (allowed types %#b): %w", req.Types, errors.ErrUnsupported)
	}
	if uint64(len(a.blocks)) >= a.info.Limits.MaxAllocations {
		return fmt.Errorf("needs a block, but the device allows only %d: %w", a.info.Limits.MaxAllocations, driver.ErrOutOfMemory)
	}
	return fmt.Errorf("needs %s, but every heap that suits it is full: %w", bytesize.Format(req.Size), driver.ErrOutOfMemory)
}

// fit returns the list for a request, and the size and alignment that keep it
// off its neighbours' granularity pages and atoms.
func (a *Allocator) fit(typ int, req *Request) (l *list, size, align uint64) {
	l = &a.lists[typ][0]
	page := l.atom
	if req.Texture {
		if g := a.info.Limits.Granularity; g > maxPaddedPage {
			l = &a.lists[typ][1]
		} else {
			page = max(page, g)
		}
	}
	align = req.Align
	for align&(page-1) != 0 { // page is a power of two; align need not be
		align *= 2
	}
	return l, roundUp(req.Size, page), align
}

func (a *Allocator) placeIn(al *Allocation, l *list, req *Request, size, align uint64, overspend bool) outcome {
	share := !req.RequiresDedicated
	// Dedicated blocks give way when the device's count of allocations runs low.
	alone := !share || (req.PrefersDedicated || size > l.large) && uint64(len(a.blocks)) < a.info.Limits.MaxAllocations/4*3
	if !alone && (a.inSlab(al, l, req, size, align) || a.inBlocks(al, l, size, align, false)) {
		return placed
	}
	own := size
	if alone {
		own = req.Size // a dedicated block has exactly the resource's size
	}
	account := l.heap.account
	heapNow, heapLater := a.heapRoom(l.heap)
	if room := min(account.Room(), heapNow); own <= room {
		a.inNewBlock(al, l, req, own, align, alone, room, false)
		return placed
	}
	if alone && share && a.inBlocks(al, l, size, align, false) {
		return placed
	}
	if a.trimFor(l, own, req.Later) {
		return a.placeIn(al, l, req, size, align, overspend)
	}
	switch {
	case req.Later && share && a.inBlocks(al, l, size, align, true):
	case req.Later && own <= min(account.RoomLater(), heapLater):
		a.inNewBlock(al, l, req, own, align, alone, min(account.RoomLater(), heapLater), true)
	case overspend && own <= heapNow:
		req.exact = req.exact || heapNow < l.blockSize
		a.inNewBlock(al, l, req, own, align, alone, 0, false)
	case overspend || own <= account.Room():
		return heapFull
	default:
		return overBudget
	}
	return placed
}

// heapRoom returns the largest new block that the device allows in a heap, now
// and once its dying blocks have gone.
func (a *Allocator) heapRoom(h *heap) (now, later uint64) {
	if a.info.Boundless {
		return math.MaxUint64, math.MaxUint64
	}
	if uint64(len(a.blocks)) >= a.info.Limits.MaxAllocations {
		return 0, 0
	}
	later = h.Size - min(h.planned, h.Size)
	return min(later, h.Size-min(h.held, h.Size)), later
}

// trimFor gives back the budget's empty blocks, if that makes room for size bytes.
func (a *Allocator) trimFor(l *list, size uint64, later bool) bool {
	account := l.heap.account
	var empty uint64
	for t := range a.lists {
		for i := range a.lists[t] {
			for _, b := range a.lists[t][i].blocks {
				if b.live == 0 && b.list.heap.account == account {
					empty += b.size
				}
			}
		}
	}
	room := account.Room()
	if later {
		room = account.RoomLater()
	}
	if empty == 0 || size-min(size, empty) > room {
		return false
	}
	a.closeEmpty(func(b *Block) bool { return b.list.heap.account == account })
	return true
}

// usable reports whether what is placed in b is Ready at once.
func (a *Allocator) usable(b *Block) bool {
	return b.busyUntil <= a.retired && !b.promised && !b.refused
}

// inBlocks tries the list's usable blocks, or with later its other ones.
func (a *Allocator) inBlocks(al *Allocation, l *list, size, align uint64, later bool) bool {
	if b := l.hint; b != nil && a.usable(b) && b.take(al, size, align) {
		return true
	}
	for _, b := range l.blocks {
		if a.usable(b) != later && !b.refused && b.take(al, size, align) {
			l.hint = b
			return true
		}
	}
	return false
}

func (b *Block) take(al *Allocation, size, align uint64) bool {
	r, ok := b.ranges.Alloc(size, align)
	if ok {
		b.live++
		al.block, al.rng, al.after = b, r, b.busyUntil
	}
	return ok
}

func (a *Allocator) inNewBlock(al *Allocation, l *list, req *Request, size, align uint64, alone bool, room uint64, promised bool) {
	al.first = true
	if alone {
		al.block, al.rng = a.open(l, size, true, promised), suballoc.Range{Size: size}
		al.block.live = 1
		return
	}
	blockSize := size
	if !req.exact {
		blockSize = l.nextBlockSize(size, align, room, a.blockSize != 0)
	}
	l.hint = a.open(l, blockSize, false, promised)
	l.hint.take(al, size, align)
}

// Free gives up a place that the GPU does not use, and makes al zero.
func (a *Allocator) Free(al *Allocation) {
	b := al.block
	b.list.heap.used -= al.rng.Size
	if al.class != 0 {
		b.list.classes[al.class].live--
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
		b.list.hint = b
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

// FreeAfter is Free for a place that the GPU may use until the epoch retires.
func (a *Allocator) FreeAfter(al *Allocation, e frame.Epoch) {
	al.block.busyUntil = max(al.block.busyUntil, e)
	a.Free(al)
}

// Cancel is Free for a call that failed: it does not keep a block that the call opened.
func (a *Allocator) Cancel(al *Allocation) {
	b, first := al.block, al.first
	if a.Free(al); first {
		a.closeEmpty(func(o *Block) bool { return o == b })
	}
}

// Slack returns the bytes that an account has paid for and that no range holds.
func (a *Allocator) Slack(account *ledger.Account) uint64 {
	var slack uint64
	for i := range a.heaps {
		if h := &a.heaps[i]; h.account == account {
			slack += h.planned - h.used
		}
	}
	return slack
}
