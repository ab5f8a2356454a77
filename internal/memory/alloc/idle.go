package alloc

import (
	"slices"

	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// An empty block is idle: it stays charged, so that what is made and released in
// every frame costs no call of the driver. It is the first to go when room is short.

const (
	// idleFrames is how long an idle block is kept.
	idleFrames = 120
	// unfitFrames is how long a spare block is kept while others have to be opened beside it.
	unfitFrames = 8
)

// emptied decides the fate of a block whose last range has gone.
func (a *Allocator) emptied(b *Block) {
	l := b.list
	if b.dedicated && b.made && a.ticks-b.since < idleFrames {
		copy(l.shortLived[1:], l.shortLived[:])
		l.shortLived[0] = b.size
	}
	if !a.keeps(b) {
		a.close(b)
		return
	}
	b.since = a.ticks
	if b.ranges == nil {
		l.spare = append(l.spare, b)
	}
}

func (a *Allocator) keeps(b *Block) bool {
	l, account := b.list, b.list.heap.account
	switch {
	case !b.made || b.dedicated || b.external != nil && l.pool == nil:
		return false
	case l.pool != nil:
		return len(l.blocks) <= l.pool.config.MinBlocks || l.empty() <= l.pool.config.KeepEmpty
	case b.busyUntil > a.retired || b.draining || account.Awaited() > 0 || account.Excess() > 0:
		return false
	case a.coarse():
		return b.ranges != nil && l.empty() == 1
	case a.ticks > 0:
		return true
	}
	// Without frames nothing ages, so a program would hold its peak for ever.
	return b.ranges != nil && l.empty() == 1 || a.Idle(account) <= l.budget/8
}

func (l *list) empty() (n int) {
	for _, b := range l.blocks {
		if b.live == 0 {
			n++
		}
	}
	return n
}

// idle passes over custom pools, which keep what they were told to.
func (b *Block) idle() bool { return b.live == 0 && !b.dying && b.list.pool == nil }

// Idle returns the bytes in an account's idle blocks.
func (a *Allocator) Idle(account *ledger.Account) (bytes uint64) {
	for _, b := range a.blocks {
		if b.idle() && b.list.heap.account == account {
			bytes += b.charge
		}
	}
	return bytes
}

// suits reports whether a resource may have a block to itself without wasting much of it.
func suits(blockSize, size uint64) bool { return size <= blockSize && blockSize-size <= size/4 }

// inSpare places a request in the smallest of the list's spare blocks that suits it.
func (l *list) inSpare(al *Allocation, req *Request) bool {
	var best *Block
	for _, b := range l.spare {
		if suits(b.size, req.Size) && b.priority == req.Priority && (best == nil || b.size < best.size) {
			best = b
		}
	}
	if best == nil {
		return false
	}
	l.spare = without(l.spare, best)
	best.holdAlone(al, req.Size)
	return true
}

// churns reports whether resources of about this size come and go. Their blocks
// are then not dedicated to them, so that the next can have the same.
func (l *list) churns(size uint64) bool {
	return slices.ContainsFunc(l.shortLived[:], func(gone uint64) bool { return suits(max(gone, size), min(gone, size)) })
}

// Tick counts a frame. Now and then it gives back blocks that have long been
// idle, and reports that it is time to ask for the driver's budgets.
func (a *Allocator) Tick() (due bool) {
	a.ticks++
	due = a.ticks%(idleFrames/4) == 0
	if due {
		a.closeIdle(func(b *Block) bool { return a.ticks-b.since >= idleFrames })
	}
	return due
}

// Trim gives back every idle block, and reports whether there was any.
func (a *Allocator) Trim() bool { return a.closeIdle(func(*Block) bool { return true }) }

// TrimAll is Trim, and also gives back the empty blocks that pools have beyond their MinBlocks.
func (a *Allocator) TrimAll() {
	// Backwards, since the last block takes the position of one that goes.
	for _, b := range slices.Backward(a.blocks) {
		a.closeIfEmpty(b)
	}
}

// TrimPool gives back the empty blocks that a pool has beyond its MinBlocks.
func (a *Allocator) TrimPool(p *Pool) {
	for _, b := range slices.Backward(p.list.blocks) {
		a.closeIfEmpty(b)
	}
}

func (a *Allocator) closeIfEmpty(b *Block) {
	l := b.list
	listed := b.live == 0 && (slices.Contains(l.blocks, b) || slices.Contains(l.spare, b))
	if listed && (l.pool == nil || b.made && len(l.blocks) > l.pool.config.MinBlocks) {
		a.close(b)
	}
}

// trimFor gives back the idle blocks that count against a list's budget, if that makes room for size bytes.
func (a *Allocator) trimFor(l *list, size uint64, later bool) bool {
	account := l.heap.account
	idle, other := a.Idle(account), account.Other()
	if other != nil {
		idle += a.Idle(other)
	}
	room := account.Room()
	if later {
		room = account.RoomLater()
	}
	return size-min(size, idle) <= room && a.closeIdle(func(b *Block) bool { return other != nil || b.list.heap.account == account })
}

func (a *Allocator) closeIdle(which func(*Block) bool) (closed bool) {
	// Backwards, since the last block takes the position of one that goes.
	for i := len(a.blocks) - 1; i >= 0; i-- {
		if b := a.blocks[i]; b.idle() && which(b) {
			a.close(b)
			closed = true
		}
	}
	return closed
}
