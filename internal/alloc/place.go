package alloc

import (
	"errors"
	"fmt"
	"math"

	"github.com/resmgr/resmgr/internal/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/ledger"
	"github.com/resmgr/resmgr/suballoc"
)

// ErrNoRoom is the refusal of a Quiet request.
var ErrNoRoom = fmt.Errorf("no room: %w", ledger.ErrOverBudget)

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
	if most := a.info.Limits.MaxAllocationSize; req.Size > most && !req.Tracked {
		if !a.CanEverHold(req) {
			return a.Account(req).Refuse(req.Size)
		}
		return fmt.Errorf("needs %s, but the device allocates at most %s at once: %w", bytesize.Format(req.Size), bytesize.Format(most), errors.ErrUnsupported)
	}
	if req.Pool != nil {
		return a.placeInPool(al, req, overspend)
	}
	tried := false
	for _, t := range a.order[req.Intent] {
		if req.Types>>t&1 == 0 {
			continue
		}
		if tried && req.NoSpill {
			break
		}
		tried = true
		apart := 0
		if req.Texture && a.info.Limits.Granularity > maxPaddedPage {
			apart = 1
		}
		l := a.standardList(t, req.Class, apart)
		size, align := a.pad(l, req, apart == 1)
		switch a.placeIn(al, l, req, size, align, overspend && l.heap.account.Warns()) {
		case placed:
			al.count()
			return nil
		case overBudget:
			if req.Quiet {
				return ErrNoRoom
			}
			refusal := l.heap.account.Refuse(size)
			refusal.Scattered = a.Slack(l.heap.account)
			return refusal
		}
	}
	if !tried {
		return fmt.Errorf("no memory type of the device suits it (allowed types %#b): %w", req.Types, errors.ErrUnsupported)
	}
	if req.Quiet {
		return ErrNoRoom
	}
	if req.NoNewBlock {
		return fmt.Errorf("needs %s, which no block has free, and may not open one: %w", bytesize.Format(req.Size), driver.ErrOutOfMemory)
	}
	if uint64(len(a.blocks)) >= a.info.Limits.MaxAllocations {
		return fmt.Errorf("needs a block, but the device allows only %d: %w", a.info.Limits.MaxAllocations, driver.ErrOutOfMemory)
	}
	return fmt.Errorf("needs %s, but every heap that suits it is full: %w", bytesize.Format(req.Size), driver.ErrOutOfMemory)
}

// CanEverHold is false if a request alone is above a limit that is enforced.
func (a *Allocator) CanEverHold(req *Request) bool {
	account := a.Account(req)
	return account == nil || account.Warns() || account.Limit == 0 || req.Size <= account.Most()
}

// pad returns the size and alignment that keep a request off its neighbours'
// atoms and, unless those are all textures, their granularity pages.
func (a *Allocator) pad(l *list, req *Request, apart bool) (size, align uint64) {
	page := l.atom
	if req.Texture && !apart {
		page = max(page, a.info.Limits.Granularity)
	}
	align = req.Align
	for align&(page-1) != 0 { // page is a power of two; align need not be
		align *= 2
	}
	return roundUp(req.Size, page), align
}

func (a *Allocator) placeIn(al *Allocation, l *list, req *Request, size, align uint64, overspend bool) outcome {
	share := !req.RequiresDedicated && l.flags&driver.LazilyAllocated == 0
	// Dedicated blocks give way when the device's count of allocations runs low.
	alone := !share || (req.PrefersDedicated || size > l.large) && uint64(len(a.blocks)) < a.info.Limits.MaxAllocations/4*3
	if !alone && (a.inSlab(al, l, req, size, align) || a.inBlocks(al, l, size, align, false)) {
		return placed
	}
	if req.NoNewBlock {
		if share && a.inBlocks(al, l, size, align, false) {
			return placed
		}
		return heapFull
	}
	own := size
	if alone {
		own = req.Size // a dedicated block has exactly the resource's size
	}
	account := l.heap.account
	heapNow, heapLater := a.heapRoom(l.heap)
	if req.WithinDriverBudget {
		heapNow = min(heapNow, a.driverRoomIn(l))
	}
	now, later := account.Room(), account.RoomLater()
	now, later = now-min(now, req.Spare), later-min(later, req.Spare)
	if room := min(now, heapNow); own <= room {
		a.inNewBlock(al, l, req, own, align, alone, room, false)
		return placed
	}
	if alone && share && a.inBlocks(al, l, size, align, false) {
		return placed
	}
	if share && !req.Quiet && l.stopDraining() || a.trimFor(l, own+req.Spare, req.Later) {
		return a.placeIn(al, l, req, size, align, overspend)
	}
	switch {
	case req.Later && share && a.inBlocks(al, l, size, align, true):
	case req.Later && own <= min(later, heapLater):
		a.inNewBlock(al, l, req, own, align, alone, min(later, heapLater), true)
	case overspend && own <= heapNow:
		req.exact = req.exact || heapNow < l.blockSize
		a.inNewBlock(al, l, req, own, align, alone, 0, false)
	case overspend || own <= now || req.Later && own <= later:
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
	for _, o := range a.lists {
		for _, b := range o.blocks {
			if b.live == 0 && o.heap.account == account && o.pool == nil {
				empty += b.size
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
	return b.busyUntil <= a.retired && !b.promised
}

// inBlocks tries the list's usable blocks, or with later its other ones.
func (a *Allocator) inBlocks(al *Allocation, l *list, size, align uint64, later bool) bool {
	if b := l.hint; b != nil && a.usable(b) && b.take(al, size, align) {
		return true
	}
	for _, b := range l.blocks {
		if a.usable(b) != later && b.take(al, size, align) {
			l.hint = b
			return true
		}
	}
	return false
}

// take places a range in b, if b takes any.
func (b *Block) take(al *Allocation, size, align uint64) bool {
	if b.refused || b.draining {
		return false
	}
	r, ok := b.ranges.Alloc(size, align)
	if ok {
		b.hold(al, r)
	}
	return ok
}

func (b *Block) hold(al *Allocation, r suballoc.Range) {
	b.live++
	al.block, al.rng, al.after = b, r, b.busyUntil
}

// count enters a new allocation in the totals.
func (al *Allocation) count() {
	al.block.used += al.rng.Size
	al.block.list.heap.used += al.rng.Size
}

func (a *Allocator) inNewBlock(al *Allocation, l *list, req *Request, size, align uint64, alone bool, room uint64, promised bool) {
	al.first = true
	if alone {
		al.block, al.rng = a.open(l, size, true, promised), suballoc.Range{Size: size}
		al.block.live, al.block.priority = 1, req.Priority
		return
	}
	blockSize := size
	if !req.exact {
		blockSize = l.nextBlockSize(size, align, room, a.blockSize != 0)
	}
	l.hint = a.open(l, blockSize, false, promised)
	l.hint.take(al, size, align)
}
