package suballoc

import (
	"fmt"
	"math"
	"math/bits"
)

// SlotPool divides a block into equal slots. Alloc, Free and Stats take constant
// time. A range holds its whole slot, so it wastes the slot's size less its own.
type SlotPool struct {
	slotSize uint64
	capacity int
	live     int
	slots    []slot // those that have ever been handed out
	freed    uint32 // 1 + the index of the slot freed last, or 0
	gens     generations
	invalid  error // why NewSlotPool gave it no slots
}

type slot struct {
	size       uint64 // as asked for; 0 while free
	generation uint32
	nextFreed  uint32 // like SlotPool.freed
}

// eagerSlots bounds the records made up front, so that a huge pool costs only
// what is used of it.
const eagerSlots = 1024

// NewSlotPool returns a pool over a block of slotSize × slots bytes. If slotSize is
// 0, slots is negative or above 2^31−1, or their product overflows, the pool
// has no slots and Validate says why.
func NewSlotPool(slotSize uint64, slots int) *SlotPool {
	overflow, _ := bits.Mul64(slotSize, uint64(slots))
	if slotSize == 0 || slots < 0 || slots > math.MaxInt32 || overflow != 0 {
		return &SlotPool{invalid: fmt.Errorf(
			"suballoc: a pool cannot have %d slots of %d bytes: it needs 0 to 2^31-1 slots of at least 1 byte, and under 2^64 bytes in all",
			slots, slotSize)}
	}
	return &SlotPool{slotSize: slotSize, capacity: slots, slots: make([]slot, 0, min(slots, eagerSlots))}
}

// Alloc takes a slot. It reports false if none is free, if size is 0 or more
// than a slot, or if align does not divide the slot's size, since only some
// slots would then be aligned. An align of 0 means 1.
func (p *SlotPool) Alloc(size, align uint64) (Range, bool) {
	if size == 0 || size > p.slotSize || p.live == p.capacity || padding(p.slotSize, max(align, 1)) != 0 {
		return Range{}, false
	}
	var i uint32
	if p.freed != 0 {
		i = p.freed - 1
		p.freed = p.slots[i].nextFreed
	} else {
		i = uint32(len(p.slots))
		p.slots = append(p.slots, slot{})
	}
	gen := p.gens.next()
	p.slots[i] = slot{size: size, generation: gen}
	p.live++
	return Range{Offset: uint64(i) * p.slotSize, Size: size, index: i, generation: gen}, true
}

// Free gives r's slot back. If r is not live in p, it changes nothing and
// returns an error that wraps [ErrBadFree].
func (p *SlotPool) Free(r Range) error {
	if uint(r.index) >= uint(len(p.slots)) || r.Size == 0 {
		return badFree(r)
	}
	s := &p.slots[r.index]
	if s.size != r.Size || s.generation != r.generation || r.Offset != uint64(r.index)*p.slotSize {
		return badFree(r)
	}
	*s = slot{nextFreed: p.freed}
	p.freed = r.index + 1
	p.live--
	return nil
}

// Stats counts whole slots. Free slots never merge, so each is one free range,
// and Fragmentation says nothing of a pool's health.
func (p *SlotPool) Stats() Stats {
	free := p.capacity - p.live
	return Stats{
		Size:        uint64(p.capacity) * p.slotSize,
		Used:        uint64(p.live) * p.slotSize,
		Free:        uint64(free) * p.slotSize,
		LargestFree: uint64(min(free, 1)) * p.slotSize,
		Allocations: p.live,
		FreeRanges:  free,
	}
}

// Validate recounts every slot and reports the first inconsistency.
func (p *SlotPool) Validate() error {
	if p.invalid != nil {
		return p.invalid
	}
	live := 0
	for i, s := range p.slots {
		if s.size > p.slotSize {
			return corrupt("slot %d holds %d bytes of %d", i, s.size, p.slotSize)
		}
		if s.size != 0 {
			live++
		}
	}
	if live != p.live || len(p.slots) > p.capacity {
		return corrupt("%d of %d slots are live, but %d of %d are counted", live, len(p.slots), p.live, p.capacity)
	}
	unlisted := len(p.slots) - live
	for n := p.freed; n != 0; n = p.slots[n-1].nextFreed {
		if uint(n) > uint(len(p.slots)) || p.slots[n-1].size != 0 || unlisted == 0 {
			return corrupt("slot %d does not belong on the free list", n-1)
		}
		unlisted--
	}
	if unlisted != 0 {
		return corrupt("%d free slots are not on the free list", unlisted)
	}
	return nil
}
