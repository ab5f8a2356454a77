package engine

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// tilePool is the slots that some virtual textures share: those of one format's atlas, or those of sheets.
type tilePool struct {
	t         *tiling
	slotBytes uint64
	users     int // textures, also those that are being made

	// An atlas has these.
	atlas     registry.Handle
	atlasID   registry.ID
	atlasSpec driver.Spec
	grid      pagetable.Grid
	roots     int // the slots that its users keep for life
	owed      int // those of them that they have yet to take

	// A sparse pool has these.
	types  uint32 // of memory
	sheets []*sheet

	slots   []slot   // by slotID
	free    []slotID // to be filled
	unused  []slotID // numbers that stand for no slot
	ranking policy.Policy
	size    int // slots
	idle    int
	coming  int // slots that will be free with no further eviction
	claims  int // reads that count on a slot
}

// sheet is a block that holds sparse tiles alone. The budget counts whole blocks, so tiles make room for others sheet by sheet.
type sheet struct {
	place  alloc.Allocation
	size   int      // in slots
	slots  []slotID // nil until its memory is made
	needed int      // of those
	taken  int      // the slots that are not free

	// Once it is closed its place is released, and may be freed when no tile is bound to it.
	closed  bool
	epoch   timeline.Epoch // of that release
	bound   int            // tiles that have yet to be unbound
	unbound uint64         // the serial that follows the last unbinding, or 0
}

type slotID = uint32

const noSlot slotID = 0

// slot is the place of one tile.
type slot struct {
	owner     *virtual
	sheet     *sheet // nil in an atlas
	idleSince uint64 // a tick
	tile      int32
	index     uint32 // in its sheet or atlas
	state     slotState
}

type slotState uint8

const (
	slotFree    slotState = iota
	slotFixed             // it holds a root, or is being filled
	slotNeeded            // its tile is in the table
	slotIdle              // the same, and in the ranking
	slotLeaving           // its tile has left the table, and frames in flight may still read it
	slotOrphan            // its texture has been released, and they may still read that
)

func (s *slot) resident() bool { return s.state == slotNeeded || s.state == slotIdle }

func (p *tilePool) sparse() bool { return p.types != 0 }

// surplus returns how many slots are free or about to be, and not spoken for.
func (p *tilePool) surplus() int { return len(p.free) + p.coming - p.claims - p.owed }

func (p *tilePool) addSlots(in *sheet, count int) {
	for index := count - 1; index >= 0; index-- {
		id := slotID(len(p.slots))
		if last := len(p.unused) - 1; last >= 0 {
			id, p.unused = p.unused[last], p.unused[:last]
		} else {
			p.slots = append(p.slots, slot{})
		}
		p.slots[id], p.free = slot{sheet: in, index: uint32(index)}, append(p.free, id)
		if in != nil {
			in.slots = append(in.slots, id)
		}
	}
	p.size += count
}

// take gives a tile a free slot.
func (p *tilePool) take(v *virtual, tile int) slotID {
	id := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	s := &p.slots[id]
	s.owner, s.tile, s.state, v.slotOf[tile] = v, int32(tile), slotFixed, id
	if s.sheet != nil {
		s.sheet.taken++
	}
	return id
}

// vacate frees a slot that nothing can read any more.
func (p *tilePool) vacate(id slotID) {
	s := &p.slots[id]
	if s.owner.slotOf[s.tile] == id {
		s.owner.slotOf[s.tile] = noSlot
	}
	if s.sheet != nil {
		s.sheet.taken--
	}
	if s.sheet != nil && s.sheet.closed {
		if s.state == slotLeaving {
			s.sheet.bound--
		}
		*s, p.unused = slot{}, append(p.unused, id)
		return
	}
	if s.state != slotFixed {
		p.coming--
	}
	s.owner, s.state, p.free = nil, slotFree, append(p.free, id)
}

// setState moves a slot in or out of the ranking and the counts.
func (p *tilePool) setState(id slotID, next slotState) {
	s := &p.slots[id]
	switch {
	case s.state == slotIdle:
		p.ranking.Remove(id)
		p.idle--
	case s.state == slotNeeded && s.sheet != nil:
		s.sheet.needed--
	}
	switch s.state = next; {
	case next == slotIdle:
		s.idleSince = p.t.e.streaming.tick
		p.rank(id)
		p.idle++
	case next == slotNeeded && s.sheet != nil:
		s.sheet.needed++
	}
}

func (p *tilePool) rank(id slotID) {
	s := &p.slots[id]
	p.ranking.Add(id, s.owner.priority, s.owner.category())
	p.ranking.Touch(id, s.idleSince)
	p.ranking.Resident(id, p.slotBytes)
}

func (p *tilePool) setNeeded(id slotID, needed bool) {
	next := slotIdle
	if needed {
		next = slotNeeded
	}
	if p.slots[id].state != next {
		p.setState(id, next)
	}
}

// victim returns the idle slot of a category that the policy would take first, or noSlot.
func (p *tilePool) victim(category int) slotID {
	id, _ := p.ranking.Victim(p.t.e.streaming.tick+1, category)
	return id
}

// drop takes a resident tile out of its table. Its slot is free once the frames in flight have finished.
func (p *tilePool) drop(id slotID) {
	t, s := p.t, &p.slots[id]
	v, tile := s.owner, int(s.tile)
	p.setState(id, slotLeaving)
	p.coming++
	t.leaving.Push(leavingSlot{owner: v, id: id})
	if !p.sparse() {
		v.slotOf[tile] = noSlot
	}
	v.table.Clear(tile)
	v.resident--
	v.Reached(tile)
	v.recount()
	t.e.registry.SetResident(v.id, tile, false)
	t.e.transfers.Totals.Evicted += p.slotBytes
	t.e.streaming.everEvicted = true
}

// orphan has the slot of a released texture freed with that texture.
// One of a closed sheet is still unbound by itself, since that sheet may be freed sooner.
func (p *tilePool) orphan(id slotID) {
	s := &p.slots[id]
	if s.sheet != nil && s.sheet.closed {
		return
	}
	if s.state != slotLeaving {
		p.coming++
	}
	p.setState(id, slotOrphan)
	p.t.orphans.Push(leavingSlot{owner: s.owner, id: id}, p.t.e.timeline.Open())
}

// offer counts a sheet as evictable, or no longer.
func (p *tilePool) offer(sh *sheet, on bool) {
	if !sh.place.InVRAM() {
		return
	}
	sh.place.Offer(on)
	before := p.t.evictable
	if on {
		p.t.evictable += sh.place.Size()
	} else {
		p.t.evictable -= sh.place.Size()
	}
	p.t.e.ledger.VRAM.ChangeEvictable(before, p.t.evictable)
}

// close drops all tiles of a sheet and takes it out of the pool. The caller frees or retires its place.
func (p *tilePool) close(sh *sheet) {
	p.offer(sh, false)
	p.sheets = slices.DeleteFunc(p.sheets, func(other *sheet) bool { return other == sh })
	p.free = slices.DeleteFunc(p.free, func(id slotID) bool { return p.slots[id].sheet == sh })
	if sh.slots == nil {
		p.coming -= sh.size
	}
	for _, id := range sh.slots {
		if p.slots[id].resident() {
			p.drop(id)
		}
		if p.slots[id].state == slotFree {
			p.slots[id], p.unused = slot{}, append(p.unused, id)
			continue
		}
		if p.coming--; p.slots[id].state == slotLeaving {
			sh.bound++
		}
	}
	p.size -= len(sh.slots)
	sh.closed = true
}

// retire closes a sheet, and has its memory freed once that is safe.
func (p *tilePool) retire(sh *sheet) {
	if !sh.closed {
		p.close(sh)
	}
	e := p.t.e
	e.retire(backing{place: sh.place})
	if sh.place = (alloc.Allocation{}); sh.bound > 0 {
		sh.epoch = e.timeline.Open()
		p.t.closing = append(p.t.closing, sh)
	}
}

// emptiest returns the sheet that has the smallest share of needed tiles, or nil if there is none in vram.
func (p *tilePool) emptiest() (best *sheet) {
	for _, sh := range p.sheets {
		if !sh.place.InVRAM() {
			continue
		}
		if best == nil || sh.needed*best.size < best.needed*sh.size || sh.needed*best.size == best.needed*sh.size && sh.taken < best.taken {
			best = sh
		}
	}
	return best
}
