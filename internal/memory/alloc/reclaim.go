package alloc

import "github.com/resmgr/resmgr/internal/memory/ledger"

// A create that needs evictions is accepted before they are made, so what they
// will give must never be overestimated. The budget counts whole blocks: the gaps
// in a block that stays give nothing, and nor does a range that is evicted from it.

// Offer says whether an allocation can be evicted.
func (al *Allocation) Offer(evictable bool) {
	switch {
	case al.block == nil || al.offered == evictable:
		return
	case evictable:
		al.block.offered += al.rng.Size
	default:
		al.block.offered -= al.rng.Size
	}
	al.offered = evictable
}

// stays returns the bytes of a block that are neither released nor evictable.
func (b *Block) stays() uint64 { return b.used - b.doomed - b.offered }

// Reclaimable returns how much of an account evicting everything would make
// available to requests of a class, beyond the account's own room.
func (a *Allocator) Reclaimable(account *ledger.Account, class Class) uint64 {
	var emptied, mixed, pinned, largest uint64
	for _, b := range a.blocks {
		if b.list.class != Evictable || b.list.heap.account != account || b.dying {
			continue
		}
		if b.stays() == 0 {
			emptied += b.charge
		} else if b.ranges != nil && (class == Evictable || b.owned+b.doomed == b.used) {
			mixed, pinned, largest = mixed+b.charge, pinned+b.stays(), max(largest, b.charge)
		}
	}
	// Other classes cannot use the holes between pinned ranges. Those must first be moved together, which packs them loosely.
	if class != Evictable {
		pinned += pinned/4 + largest
	}
	return emptied + mixed - min(pinned, mixed)
}

// Cost returns what a request takes of its budget among others like it.
func (a *Allocator) Cost(req *Request) uint64 {
	typ := a.BestType(req.Intent, req.Types)
	if req.Tracked || typ < 0 {
		return req.Size
	}
	l, apart := a.listFor(typ, req)
	size, align := a.pad(l, req, apart)
	if a.wantsOwnBlock(l, req, size) {
		return roundUp(req.ownSize(), a.unit)
	}
	return roundUp(size, align)
}

// CouldHold reports whether evicting everything would make room in an account
// for cost bytes of a class, and also for all that waits for evictions already.
func (a *Allocator) CouldHold(account *ledger.Account, class Class, cost uint64) bool {
	// The margin pays for the ends of the blocks that those will fill.
	margin := min(account.Awaited()/16+min(account.Awaited(), 4*a.unit), account.Limit()/64)
	need, room := roundUp(cost, a.unit)+account.Awaited()+margin, account.RoomLater()
	return need <= room || need-room+account.Excess() <= a.Reclaimable(account, class)
}

// leaveAwaited cuts the room for a block that is to stay, so that the resources
// which wait for evictions can still have theirs. own is the least that will do.
func (a *Allocator) leaveAwaited(account *ledger.Account, req *Request, own, room uint64) uint64 {
	if account.Awaited() <= req.Awaited || req.Class == Evictable {
		return room
	}
	others, supply := account.Awaited()-req.Awaited, account.RoomLater()
	if supply >= others && supply-others >= room+own {
		return room
	}
	supply += a.Reclaimable(account, req.Class)
	switch free := supply - min(supply, others); {
	case free >= own:
		return min(room, own+(free-own)/2)
	case req.Awaited > 0:
		return min(room, own)
	case supply < others: // they cannot all be served anyway, and must not hold up everything else
		return room
	}
	return 0
}
