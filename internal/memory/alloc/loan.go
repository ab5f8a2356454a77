package alloc

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/suballoc"
)

// Loan is a block in which a borrower takes and frees ranges under a lock of its own. The
// budget counts whole blocks, so that needs no charge. The block's counts stand still until
// the loan is settled, and nothing is placed in it for another borrower until it is recalled.
//
// The methods of a Loan need the borrower's lock, and those of the Allocator its own.
type Loan struct {
	guard    *Borrower
	ranges   *suballoc.TLSF
	recalled bool
	live     int // ranges in the block, whoever took them
	// What the block's counts have yet to be told.
	usedChange uint64
	liveChange int
	// Raw is what the borrower has yet to tell of the program's own allocations.
	Raw Tally

	block  *Block
	Type   int
	Flags  driver.MemoryFlags
	Size   uint64 // of the block
	Memory driver.Memory
	Whole  driver.WholeBuffer
	_      [16]byte // makes it three whole cache lines
}

// Terms say which requests the loans of one kind can serve.
type Terms struct {
	Type  int
	Page  uint64 // that sizes and alignments are padded to
	Large uint64 // the largest size
}

// Lend lends the block in which a request was just placed, if that can be done, or has been for this borrower.
func (a *Allocator) Lend(al *Allocation, req *Request, guard *Borrower) (*Loan, Terms, bool) {
	b, l := al.block, al.block.list
	ranges, shared := b.ranges.(*suballoc.TLSF)
	if !shared || b.lent && b.loan.guard != guard || l.pool != nil || l.class != Fixed || !b.made || !a.usable(b) {
		return nil, Terms{}, false
	}
	// The same borrower gets the same Loan again, so that what it took before can still be freed there.
	if b.loan == nil || b.loan.guard != guard {
		b.loan = &Loan{guard: guard, ranges: ranges, block: b, Type: l.typ, Flags: l.flags, Size: b.size, Memory: b.mem}
	}
	if !b.lent {
		b.lent = true
		b.live++ // so that it never seems empty
		l.lent++
	}
	b.visit()
	b.loan.recalled = false
	if b.spanned {
		b.loan.Whole = b.whole
	}
	b.leave()
	_, apart := a.listFor(l.typ, req)
	return b.loan, Terms{Type: l.typ, Page: a.pageOf(l, req, apart), Large: l.large}, true
}

// inLent tries the blocks of a list that are lent to the caller. Another's stay its own, so that the two do not meet.
func (a *Allocator) inLent(al *Allocation, l *list, size, align uint64) bool {
	caller := a.Caller()
	for _, b := range l.blocks {
		if b.lent && b.loan.guard == caller {
			b.visit()
			ok := b.take(al, size, align)
			if ok {
				a.takeTrash(caller) // it may have the range's last object
			}
			b.leave()
			if ok {
				return true
			}
		}
	}
	return false
}

// callersUse returns the bytes in use in the blocks of a list that the caller can place in.
func (a *Allocator) callersUse(l *list) (used uint64) {
	caller := a.Caller()
	for _, b := range l.blocks {
		if !b.lent || b.loan.guard == caller {
			used += b.used
		}
	}
	return used
}

// reclaimLent frees what the borrowers have kept in a list, ends their loans there, and reports whether there was any such thing.
func (a *Allocator) reclaimLent(l *list) bool {
	freed := a.freeOverdue()
	return l.lent > 0 && a.recallWhere(func(b *Block) bool { return b.list == l }) || freed
}

// Recalled reports whether the loan has ended.
func (l *Loan) Recalled() bool { return l.recalled }

// Take places a range, if there is room.
func (l *Loan) Take(size, align uint64) (suballoc.Range, bool) {
	r, ok := l.ranges.Alloc(size, align)
	if ok {
		l.count(size)
	}
	return r, ok
}

func (l *Loan) count(size uint64) {
	l.usedChange += size
	l.liveChange++
	l.live++
}

// Free undoes Take or TakeSpare. The shelf is the borrower's number for the requests that
// may have the range as it is. It reports whether the block is now empty, and so should be recalled.
func (l *Loan) Free(r suballoc.Range, shelf uint8) (empty bool) {
	if r.Size > largestSpare || !l.guard.spares.keep(l, r, shelf) {
		mustFree(l.ranges.Free(r))
	}
	l.usedChange -= r.Size
	l.liveChange--
	l.live--
	return l.live == 0
}

// Place returns a range that was taken as an Allocation. The Allocator can have that once the loan has been settled.
func (l *Loan) Place(r suballoc.Range) Allocation { return Allocation{block: l.block, rng: r} }

// BlockID returns the number by which reports know the block, and whether it is in vram.
func (l *Loan) BlockID() (id uint32, inVRAM bool) { return l.block.id, l.block.list.heap.vram }

// Settle brings the block's counts up to date. It needs both locks.
func (l *Loan) Settle() {
	b := l.block
	b.used += l.usedChange
	b.list.heap.used += l.usedChange
	b.live += l.liveChange
	b.list.raw.Count += l.Raw.Count
	b.list.raw.Bytes += l.Raw.Bytes
	l.usedChange, l.liveChange, l.Raw = 0, 0, Tally{}
}

// visit settles a block's loan, if it is lent, and lets its ranges be used until leave.
func (b *Block) visit() {
	if b.lent && !b.visited {
		b.loan.guard.Visit()
		b.loan.Settle()
		b.visited = true
	}
}

// inspect is visit for a caller that reads the block's ranges, or is about to place some.
func (b *Block) inspect() {
	b.visit()
	if b.lent {
		b.loan.guard.FreeSpares()
	}
}

func (b *Block) leave() {
	if b.visited {
		b.loan.live, b.visited = b.live-1, false
		b.loan.guard.Unlock()
	}
}

// TakeStock brings the counts of every lent block up to date, those of doomed places too.
func (a *Allocator) TakeStock() {
	a.DoomLent()
	for _, l := range a.lists {
		a.settleLoans(l)
	}
}

// settleLoans returns the bytes that are free in a list's lent blocks.
func (a *Allocator) settleLoans(l *list) (free uint64) {
	for i := 0; l.lent > 0 && i < len(l.blocks); i++ {
		if b := l.blocks[i]; b.lent {
			b.visit()
			a.takeTrash(b.loan.guard)
			b.leave()
			free += b.size - b.used
		}
	}
	return free
}

// recall ends a block's loan.
func (a *Allocator) recall(b *Block) {
	b.inspect()
	b.loan.recalled = true
	a.takeTrash(b.loan.guard)
	b.leave()
	a.stir(b)
	b.lent = false
	b.list.lent--
	b.live--
	if b.live == 0 {
		a.emptied(b)
	}
}

// RecallIfEmpty ends a loan, unless something has been placed in its block again.
func (a *Allocator) RecallIfEmpty(l *Loan) {
	if b := l.block; b.lent {
		b.visit()
		a.leaveOrRecall(b)
	}
}

// leaveOrRecall ends a visit, and the loan too if the block is empty.
func (a *Allocator) leaveOrRecall(b *Block) {
	if b.visited && b.live == 1 {
		a.recall(b)
	}
	b.leave()
}

// RecallAll ends every loan.
func (a *Allocator) RecallAll() { a.recallWhere(func(*Block) bool { return true }) }

func (a *Allocator) recallWhere(which func(*Block) bool) (some bool) {
	// Backwards, since the last block takes the position of one that goes.
	for _, b := range slices.Backward(a.blocks) {
		if b.lent && which(b) {
			a.recall(b)
			some = true
		}
	}
	return some
}

// recallRoomy ends the loans of a list's emptier blocks, if much lies unused in them, as after a borrower has stopped.
func (a *Allocator) recallRoomy(l *list) bool {
	return a.settleLoans(l) > max(2*l.blockSize, l.size/4) && a.recallWhere(func(b *Block) bool { return b.list == l && b.used < b.size/4*3 })
}
