package engine

import (
	"errors"
	"math"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// This file answers how much room there is, and how much evictions could make.

// accountsOf returns vram, and the account of a resource's category or nil.
func (e *Engine) accountsOf(id registry.ID) [2]*ledger.Account {
	return [...]*ledger.Account{&e.ledger.VRAM, e.core.Category(e.registry.Resource(id).Category)}
}

// capacity is the most that evictions could make of vram. It is the same whatever is resident.
func (e *Engine) capacity() uint64 {
	vram := &e.ledger.VRAM
	return min(vram.RoomLater(), math.MaxUint64/2) + vram.Evictable() + e.alloc.Slack(vram)
}

// reserve is the part of vram that streaming leaves free, for moves, new resources and a starved Allocator.
func (e *Engine) reserve() uint64 {
	reserve := e.ledger.VRAM.Limit() / 32
	if unified := e.ledger.Profile.Unified; unified != 0 {
		reserve = unified / 16 // uploads pass through it too
	}
	return reserve + e.core.Starved.Bytes
}

// evictionsSuffice reports whether evicting everything would make room for size bytes more that are to stay.
func (e *Engine) evictionsSuffice(a *ledger.Account, size uint64) bool {
	return a.Action == budget.Evict && a.Evictable() > 0 && e.core.CouldHold(a, alloc.Fixed, size)
}

// couldHoldSoon reports whether size bytes of a class fit, with all evicted and the blocks that hold nothing live gone.
func (e *Engine) couldHoldSoon(a *ledger.Account, class alloc.Class, size uint64) bool {
	if e.core.CouldHold(a, class, size) {
		return true
	}
	e.alloc.GiveBack()
	return e.core.CouldHold(a, class, size)
}

// couldBringIn reports whether a request will fit when it is needed. A lease or a ceiling may have risen by then.
func (e *Engine) couldBringIn(req *alloc.Request) bool {
	a := e.alloc.Account(req)
	if a == nil || a.Warns() || a.Ceiling() != 0 || a.Limit() < a.Most() {
		return e.alloc.CanEverHold(req)
	}
	return e.couldHoldSoon(a, req.Class, e.alloc.Cost(req))
}

// freeSoon reports whether size bytes of vram will be free once the blocks that hold nothing live have gone.
func (e *Engine) freeSoon(size uint64) bool {
	e.alloc.GiveBack()
	return e.ledger.VRAM.Excess() == 0 && e.ledger.VRAM.RoomLater() >= size
}

// refuse is a refusal for when evicting everything would not be enough.
func (e *Engine) refuse(a *ledger.Account, size uint64) error {
	r := a.Refuse(size)
	if a.Action != budget.Evict || !e.streaming.everEvicted {
		return r
	}
	if a == &e.ledger.VRAM {
		r.Left += e.alloc.Reclaimable(a, alloc.Fixed)
	} else {
		r.Left += a.Evictable()
	}
	r.Left -= min(r.Left, a.Awaited())
	r.Advice = "pins, mip tails and resources that are not Evictable alone leave no more; unpin or release some, or raise the limit"
	return r
}

func outOfRoom(err error) bool {
	return errors.Is(err, ledger.ErrOverBudget) || errors.Is(err, driver.ErrOutOfMemory)
}

// lowerCeiling takes the present use as the limit for a while, after the driver
// has run out below the budget. It reports whether evictions can then help.
func (e *Engine) lowerCeiling() bool {
	if !e.evictionsSuffice(&e.ledger.VRAM, 0) {
		return false
	}
	e.alloc.Trim()
	e.ledger.VRAM.LowerCeiling()
	e.streaming.ceilingSince = e.streaming.tick
	return true
}

// payloadInRAM reserves a copy in RAM for a transfer. It may unlock.
func (e *Engine) payloadInRAM(size uint64) (transfer.Payload, error) {
	// If the next submit makes the room, it does so at no cost.
	if ram := &e.ledger.RAM; size-min(size, e.transfers.HeldInRAM()) > ram.Room() {
		e.relieveRAM(size, ram.Room)
	}
	if ram := &e.ledger.RAM; size > ram.Room() && !ram.Warns() {
		e.tiling.giveUpOnSources(hopelessAfter)
	}
	payload, err := e.transfers.InRAM(size)
	return payload, e.unlessStuck(err)
}

// unlessStuck returns a refusal of RAM as it is, unless no frame will free any. It then
// drops the ErrBacklog, which would have the program repeat its call for ever.
func (e *Engine) unlessStuck(err error) error {
	refusal, refused := errors.AsType[*ledger.Refusal](err)
	if !refused || !errors.Is(err, transfer.ErrBacklog) {
		return err
	}
	if e.ramMayComeBack() {
		if e.frozen() && e.backlog.count(forRoom) > 0 {
			refusal.Advice = "uploads that wait for evictions hold it, and with Options.Bindless only BeginFrame evicts: run a frame, or raise the limit"
		}
		return err
	}
	refusal.Advice = "it is held by writes to resources that have no room or whose Sources have failed; release some, or raise the limits"
	return refusal
}

// ramMayComeBack reports whether another call, an upload, a load or a later round may free RAM.
func (e *Engine) ramMayComeBack() bool {
	st := &e.streaming
	otherCalls := e.rendering != "" || !e.core.Alone()
	return otherCalls || e.backlog.count(forObject) > 0 || st.holdsRAM() || st.awaitsSource() || e.moreToCome()
}

// relieveRAM frees RAM until room gives size, and reports whether that was needed and enough. It may unlock.
// Idle blocks go first, and then idle copies move to disk.
func (e *Engine) relieveRAM(size uint64, room func() uint64) bool {
	ram := &e.ledger.RAM
	if ram.Warns() || size <= room() || size > room()+e.alloc.Slack(ram)+e.spill.Held() {
		return false
	}
	e.alloc.Trim()
	e.core.Leave()
	defer e.core.ComeBack()
	_ = e.spill.MoveToDisk(func() bool { return size > room() }) // the budget's refusal follows a failure
	return size <= room()
}
