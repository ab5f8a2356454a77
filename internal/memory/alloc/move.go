package alloc

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/internal/memory/alloc/defrag"
)

// owner links a movable range into its block's list. Links are as Allocation.owner.
type owner struct {
	prev, next uint32
	size       uint64
}

// Own offers an allocation of a movable class for moving, under a number that
// no other has. Numbers should be dense.
func (a *Allocator) Own(al *Allocation, number uint32) {
	b := al.block
	if b.ranges == nil || b.list.class == Fixed || b.list.class == Tail {
		return
	}
	for int(number) >= len(a.owners) {
		a.owners = append(a.owners, owner{})
	}
	al.owner, a.owners[number].size = number+1, al.rng.Size
	b.owned += al.rng.Size
	a.pushOwner(b, al.owner)
}

func (a *Allocator) pushOwner(b *Block, o uint32) {
	a.owners[o-1].prev, a.owners[o-1].next = 0, b.firstOwner
	if b.firstOwner != 0 {
		a.owners[b.firstOwner-1].prev = o
	}
	b.firstOwner = o
}

// Disown undoes Own, if that was called. Free does it too.
func (a *Allocator) Disown(al *Allocation) {
	if al.owner == 0 {
		return
	}
	b, o := al.block, a.owners[al.owner-1]
	if o.prev != 0 {
		a.owners[o.prev-1].next = o.next
	} else {
		b.firstOwner = o.next
	}
	if o.next != 0 {
		a.owners[o.next-1].prev = o.prev
	}
	b.owned -= o.size
	al.owner = 0
}

// Stay says that a disowned allocation will not move after all. Its block cannot
// be emptied while it lives, so takes new ranges again.
func (a *Allocator) Stay(al *Allocation) {
	if !al.stays {
		al.stays = true
		al.block.staying++
	}
	a.SetDraining(al.block, false)
}

// NextMove returns the number of the allocation of a class that is best moved
// next. It gives the same one until that is disowned, or PlaceMove fails for it.
func (a *Allocator) NextMove(class Class) (number uint32, ok bool) {
	for _, l := range a.lists {
		if l.class != class {
			continue
		}
		if l.victim == nil || l.victim.firstOwner == 0 {
			a.chooseVictim(l)
		}
		if l.victim != nil {
			return l.victim.firstOwner - 1, true
		}
	}
	return 0, false
}

func (a *Allocator) chooseVictim(l *list) {
	l.victim = nil
	candidates, uses := a.sorting.blocks[:0], a.sorting.uses[:0]
	for _, b := range l.blocks {
		if !b.draining && !b.promised {
			candidates = append(candidates, b)
			uses = append(uses, defrag.Block{Size: b.size, Used: b.used, Movable: b.owned, Settled: b.settled || b.staying > 0})
		}
	}
	if i := defrag.Victim(uses, l.blockSize); i >= 0 {
		a.drain(candidates[i])
	}
	clear(candidates)
	a.sorting.blocks, a.sorting.uses = candidates, uses
}

// drain makes b its list's victim, with its largest owner first, and puts the
// fullest blocks first so that they are filled before others.
func (a *Allocator) drain(b *Block) {
	l := b.list
	l.victim, b.draining = b, true
	slices.SortStableFunc(l.blocks, func(x, y *Block) int { return cmp.Compare(x.size-x.owned, y.size-y.owned) })
	owners := a.sorting.owners[:0]
	for o := b.firstOwner; o != 0; o = a.owners[o-1].next {
		owners = append(owners, o)
	}
	slices.SortFunc(owners, func(x, y uint32) int { return cmp.Compare(a.owners[x-1].size, a.owners[y-1].size) })
	b.firstOwner = 0
	for _, o := range owners {
		a.pushOwner(b, o)
	}
	a.sorting.owners = owners
}

// stopDraining opens the list's draining blocks to new ranges again, and reports whether it had any.
func (l *list) stopDraining() (stopped bool) {
	for _, b := range l.blocks {
		if b.draining {
			b.draining, b.settled, stopped = false, true, true
		}
	}
	l.victim = nil
	return stopped
}

// Vacatable lists the Manager's movable blocks in VRAM that hold nothing but
// owners and doomed ranges, those with the fewest owned bytes first.
func (a *Allocator) Vacatable() (blocks []*Block) {
	for _, l := range a.lists {
		for _, b := range l.blocks {
			if (l.class == Movable || l.class == Evictable) && l.heap.vram && b.owned > 0 && b.owned+b.doomed == b.used {
				blocks = append(blocks, b)
			}
		}
	}
	slices.SortStableFunc(blocks, func(x, y *Block) int { return cmp.Compare(x.owned, y.owned) })
	return blocks
}

// Owners lists the numbers of a block's owners.
func (a *Allocator) Owners(b *Block) (numbers []uint32) {
	for o := b.firstOwner; o != 0; o = a.owners[o-1].next {
		numbers = append(numbers, o-1)
	}
	return numbers
}

// SetDraining keeps new ranges out of a block, or lets them in again.
func (a *Allocator) SetDraining(b *Block, draining bool) {
	if b.draining = draining; !draining && b.list.victim == b {
		b.list.victim = nil
	}
}

// PlaceMove finds a Ready place for a copy of from, outside its block. If there
// is none within the budget, it gives that block up as a victim.
func (a *Allocator) PlaceMove(to, from *Allocation, req *Request) bool {
	l := from.block.list
	size, align := a.pad(l, req, a.info.Limits.Granularity > maxPaddedPage)
	// While creates wait for evictions, a pinned range must not pin a block that they count on.
	careful := l.class == Evictable && !from.offered && l.heap.account.Awaited() > 0
	takes := func(b *Block) bool { return a.usable(b) && (!careful || b.stays() > 0) && b.take(to, size, align) }
	if !slices.ContainsFunc(l.blocks, takes) {
		room, _ := a.heapRoom(l.heap)
		charge := a.chargeFor(req, size)
		if room = min(room, l.heap.account.Room()); charge > room {
			from.block.draining, from.block.settled, l.victim = false, true, nil
			return false
		}
		a.inNewBlock(to, l, req, size, align, false, room, false)
		to.block.settled = true
	}
	a.count(to)
	return true
}
