package memory

import (
	"errors"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// Only the render thread evicts, and an Allocator never waits for it. So an allocation
// that needs evictions is refused, and the next rounds make room for another try.

// starvedTicks is for how many rounds that room is kept.
const starvedTicks = 60

// Starved is an allocation that was refused. The zero value is none.
type Starved struct {
	Size     uint64 // that was asked for
	Bytes    uint64 // of vram, that must be free
	Category uint16 // that must have Size free
	ticks    int    // left
}

// CouldHold reports whether evicting everything would make room in an account for size bytes of a class.
func (c *Core) CouldHold(a *ledger.Account, class alloc.Class, size uint64) bool {
	if a == &c.Ledger.VRAM || a == &c.Ledger.RAM {
		return c.Alloc.CouldHold(a, class, size)
	}
	need, room := size+a.Awaited(), a.RoomLater()
	return need <= room || need-room+a.Excess() <= a.Evictable()
}

// Starve remembers a refusal of size bytes that evictions can end, and says so in it.
func (c *Core) Starve(err error, size uint64) {
	refusal, ok := errors.AsType[*ledger.Refusal](err)
	if !ok || refusal.Budget == c.Ledger.RAM.Name {
		return
	}
	next := Starved{Size: size, Category: c.Ledger.Category(refusal.Budget), ticks: starvedTicks}
	a, need := c.Category(next.Category), max(size, refusal.Need)
	if a == nil {
		a, next.Bytes = &c.Ledger.VRAM, need
	}
	if a.Action != budget.Evict || a.Evictable() == 0 || !c.CouldHold(a, alloc.Fixed, need) {
		return
	}
	refusal.Advice = "the next frames evict for it, so try again after BeginFrame"
	if size >= c.Starved.Size {
		c.Starved = next
		c.Alloc.RecallAll() // so that the next try does not take the short path, and is seen by feed
	}
}

// feed is told of an allocation that has succeeded.
func (c *Core) feed(size uint64) {
	if c.Starved.Size != 0 && size >= c.Starved.Size {
		c.Starved = Starved{}
	}
}

// AgeStarved counts a round, and returns what it should make room for.
func (c *Core) AgeStarved() Starved {
	c.Starved.ticks--
	if c.Starved.ticks < 0 {
		c.Starved = Starved{}
	}
	return c.Starved
}
