package alloc

import (
	"errors"
	"fmt"
	"math"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/ledger"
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
		if tried && req.NoSpill && !a.carveOut {
			break
		}
		tried = true
		l, apart := a.listFor(t, req)
		size, align := a.pad(l, req, apart)
		switch a.placeIn(al, l, req, size, align, overspend && l.heap.account.Warns()) {
		case placed:
			a.count(al)
			return nil
		case overBudget:
			if req.Quiet {
				return ErrNoRoom
			}
			refusal := l.heap.account.Refuse(a.chargeFor(req, size))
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
	return account == nil || account.Warns() || account.Limit() == 0 || a.chargeFor(req, req.Size) <= account.Most()
}

// pad returns the size and alignment that keep a request off its neighbours' pages.
func (a *Allocator) pad(l *list, req *Request, apart bool) (size, align uint64) {
	size, align = Pad(req.Size+a.policy.Margin, req.Align, a.pageOf(l, req, apart))
	if req.Class == Evictable && req.Texture {
		size = roundUp(size, align) // so that no gap is mistaken for memory that evicting would free
	}
	return size, align
}

// pageOf returns what a request may not share with a neighbour: an atom and, unless those are all textures, a granularity page.
func (a *Allocator) pageOf(l *list, req *Request, apart bool) uint64 {
	if req.Texture && !apart {
		return max(l.atom, a.info.Limits.Granularity)
	}
	return l.atom
}

// Pad rounds a size and an alignment up to a page, which is a power of two. The alignment need not be.
func Pad(size, align, page uint64) (paddedSize, paddedAlign uint64) {
	for align&(page-1) != 0 {
		align *= 2
	}
	return (size + page - 1) &^ (page - 1), align
}

// wantsOwnBlock reports whether a request of a padded size is best alone in a block.
func (a *Allocator) wantsOwnBlock(l *list, req *Request, size uint64) bool {
	// Those that only prefer it give way when the device's count of allocations runs low.
	return !l.canShare(req) || (req.PrefersDedicated || size > l.large) && uint64(len(a.blocks)) < a.info.Limits.MaxAllocations/4*3
}

func (l *list) canShare(req *Request) bool {
	return !req.RequiresDedicated && l.flags&driver.LazilyAllocated == 0
}

func (a *Allocator) placeIn(al *Allocation, l *list, req *Request, size, align uint64, overspend bool) outcome {
	share, alone := l.canShare(req), a.wantsOwnBlock(l, req, size)
	if !alone && req.Fit != QuickFit && a.inBlocksByFit(al, l, size, align, req.Fit) {
		return placed
	}
	if !alone && (a.inSlab(al, l, req, size, align) || a.inBlocks(al, l, size, align, false)) {
		return placed
	}
	if !alone && l.lent > 0 {
		if a.inLent(al, l, size, align) {
			return placed
		}
		if a.freeOverdue() || a.recallRoomy(l) {
			return a.placeIn(al, l, req, size, align, overspend)
		}
	}
	if alone && !req.RequiresDedicated && l.inSpare(al, req) {
		return placed
	}
	if req.NoNewBlock {
		a.reclaimLent(l)
		if share && a.inBlocks(al, l, size, align, false) {
			return placed
		}
		return heapFull
	}
	if alone && len(l.spare) > 0 {
		a.closeIdle(func(b *Block) bool { return b.list == l && b.ranges == nil && a.ticks-b.since >= unfitFrames })
	}
	own := size // the smallest block that will do
	if alone {
		own = req.ownSize()
	}
	charge := a.chargeFor(req, own)
	account := l.heap.account
	heapNow, heapLater := a.heapRoom(l.heap)
	if req.WithinDriverBudget {
		heapNow = min(heapNow, a.driverRoomIn(l))
	}
	roomOf := func(left uint64) uint64 { return a.leaveAwaited(account, req, charge, left-min(left, req.Spare)) }
	now, later := roomOf(account.Room()), roomOf(account.RoomLater())
	if room := min(now, heapNow); charge <= room {
		a.inNewBlock(al, l, req, own, align, alone, room, false)
		return placed
	}
	if alone && share && a.inBlocks(al, l, size, align, false) {
		return placed
	}
	if a.reclaimLent(l) || share && !req.Quiet && l.stopDraining() || a.trimFor(l, charge+req.Spare, req.Later) {
		return a.placeIn(al, l, req, size, align, overspend)
	}
	switch {
	case req.Later && share && a.inBlocks(al, l, size, align, true):
	case req.Later && charge <= min(later, heapLater):
		a.inNewBlock(al, l, req, own, align, alone, min(later, heapLater), true)
	case overspend && charge <= heapNow:
		req.exact = req.exact || heapNow < l.blockSize
		a.inNewBlock(al, l, req, own, align, alone, 0, false)
	case overspend || charge <= now || req.Later && charge <= later:
		return heapFull
	default:
		return overBudget
	}
	return placed
}

// heapRoom returns the largest new block that the device allows in a heap, now
// and once its dying blocks have gone.
func (a *Allocator) heapRoom(h *heap) (now, later uint64) {
	if a.info.Boundless && !h.limited {
		return math.MaxUint64, math.MaxUint64
	}
	if uint64(len(a.blocks)) >= a.info.Limits.MaxAllocations {
		return 0, 0
	}
	later = h.Size - min(h.planned, h.Size)
	return min(later, h.Size-min(h.held, h.Size)), later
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
	if b.refused || b.draining || b.lent && !b.visited {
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

func (b *Block) holdAlone(al *Allocation, size uint64) {
	b.live = 1
	al.block, al.rng = b, suballoc.Range{Size: size}
}

// chargeFor returns what the driver takes for a block of a size.
func (a *Allocator) chargeFor(req *Request, size uint64) uint64 {
	if req.Tracked {
		return size
	}
	return roundUp(size, a.unit)
}

// count enters a new allocation in the totals.
func (a *Allocator) count(al *Allocation) {
	a.stir(al.block)
	al.block.used += al.rng.Size
	al.block.list.heap.used += al.rng.Size
}

func (a *Allocator) inNewBlock(al *Allocation, l *list, req *Request, size, align uint64, alone bool, room uint64, promised bool) {
	al.first = true
	if alone {
		b := a.open(l, size, a.chargeFor(req, size), true, promised)
		b.priority, b.dedicated = req.Priority, req.RequiresDedicated || a.coarse() || !l.churns(size)
		b.holdAlone(al, req.Size)
		b.noteTie(req)
		if x := req.External; x != nil {
			b.external, b.dedicated, al.rng.Offset = x, x.Dedicated, x.Offset
		}
		return
	}
	blockSize := size
	if !req.exact {
		blockSize = max(a.nextBlockSize(l, size, align, room)>>req.halved, size)
	}
	l.hint = a.open(l, blockSize, a.chargeFor(req, blockSize), false, promised)
	l.hint.take(al, size, align)
}
