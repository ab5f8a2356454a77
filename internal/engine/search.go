package engine

import (
	"cmp"
	"errors"
	"time"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
)

const (
	anyCategory = -1
	maxWaits    = 16 // for the GPU, in one search
	// A Source that has not answered for so long loses its RAM to a load that has no other.
	hopelessAfter = 10 * stream.Patience
)

var (
	errNoRoomInCategory = errors.New("no room in its category")
	errNoRAM            = errors.New("no room in RAM yet")
)

// search is one search for room, on the render thread. It evicts as far as its claim allows.
type search struct {
	e *Engine
	policy.Claim
	self     *streamed // the stream that the room is for, if any
	forTiles bool      // it is for those of a virtual texture instead, so other needed tiles do not give
	err      error     // of the device, which ends the search

	ranked    bool // streaming.givers has been filled, for the category rankedFor
	rankedFor int
	tookOften bool // it has taken from a stream that often has to give
}

// mustSearch returns a search for which no lower detail will do.
func (e *Engine) mustSearch() search { return search{e: e, Claim: policy.Claim{Must: true}} }

// blocks reports whether the search is for a call that waits for its result.
func (s *search) blocks() bool { return s.Must && !s.e.streaming.inRound }

// placeLevels places the levels of the search's own stream from top on. It may unlock.
func (s *search) placeLevels(al *alloc.Allocation, top int) error {
	e, self := s.e, s.self
	req := self.request(top, e.registry.Name(self.id))
	// A stream that must become whole may take the reserve for that, even once it is no longer urgent.
	completes := top == 0 && self.needsAll()
	if !s.Must && !completes {
		req.Spare = e.reserve()
	}
	e.streaming.ranking.Resident(self.id, 0) // until the caller recounts it
	return s.place(al, &req, e.registry.Resource(self.id).Category, req.Size-min(req.Size, self.evictable))
}

// place places a request that counts for extra bytes more in a category. It may unlock.
// Inside a frame the place is free at once.
func (s *search) place(al *alloc.Allocation, req *alloc.Request, category uint16, extra uint64) error {
	e := s.e
	err := s.try(al, req, category, extra)
	retriedSaving := false
	for waits := 0; outOfRoom(err) && s.err == nil && s.blocks(); err = s.try(al, req, category, extra) {
		switch {
		// What has just been evicted, or was still pending, can be had only after a fence.
		case waits < maxWaits && !e.timeline.InFrame && e.retirement.count()+e.backlog.count(forFence) > 0:
			waits++
			if _, err := e.reclaim(); err != nil {
				return err
			}
		// Sooner than refuse a call, see whether the disk takes copies again.
		case !retriedSaving && e.streaming.retrySaving():
			retriedSaving = true
		default:
			return err
		}
	}
	return err
}

// try is one attempt of place. It may unlock.
func (s *search) try(al *alloc.Allocation, req *alloc.Request, category uint16, extra uint64) error {
	e, vram := s.e, &s.e.ledger.VRAM
	req.Later = !e.timeline.InFrame
	for e.timeline.InFrame && e.timeline.NextFence() != 0 {
		if err := e.await(e.timeline.NextFence()); err != nil {
			return err
		}
	}
	if e.core.Lease != nil && s.blocks() {
		e.core.Lease.Widen(req.Size, req.Size > s.obtainable())
	}
	if s.Must && vram.Ceiling() == 0 && !vram.Warns() && req.Size > s.obtainable() {
		return s.refusal(vram, req.Size) // evicting would only do harm
	}
	err := s.evictInCategory(category, extra)
	if err != nil {
		return err
	}
	placed := func() bool {
		err = e.place(al, req)
		return !outOfRoom(err)
	}
	req.Quiet, req.NoSpill = true, true
	if s.evictUntil(req.Size, placed) {
		return err
	}
	if s.err != nil || !s.Must {
		return cmp.Or(s.err, err)
	}
	// Sooner than refuse, ask again a driver that ran out in an earlier tick.
	if e.streaming.ceilingSince != e.streaming.tick {
		vram.LiftCeiling()
	}
	// As for any resource, a full heap spills to another, and a full budget does not.
	req.Quiet, req.NoSpill, req.Spare = false, false, 0
	if placed() {
		return err
	}
	return s.refusal(vram, req.Size)
}

// obtainable is the capacity, less what the program holds.
func (s *search) obtainable() uint64 {
	st, room := &s.e.streaming, s.e.capacity()
	if st.inRound {
		return room
	}
	for _, used := range st.inUse {
		if !used.ended && st.inHand(used) && used.upgrade == nil {
			room -= min(used.evictable, room)
		}
	}
	return room
}

func (s *search) refusal(a *ledger.Account, size uint64) error {
	if !s.Must {
		return errNoRoomInCategory
	}
	refusal := a.Refuse(size)
	refusal.Advice = "pins, mip tails, and resources that are in use or not Evictable alone leave no more"
	if t := &s.e.timeline; t.Ended == 0 && !t.InFrame {
		refusal.Advice += "; without frames, what Use gave is in use until Flush"
	}
	if s.e.streaming.inRound {
		return refusal // nobody reads it, so it needs no names
	}
	return s.e.core.Note(refusal)
}

// evictInCategory evicts until a category has room for extra bytes. It may unlock.
func (s *search) evictInCategory(category uint16, extra uint64) error {
	for {
		a := s.e.core.Category(category)
		if !a.Denies(extra) {
			return nil
		}
		if a.Action != budget.Evict || s.evictOne(int(category)) == 0 {
			return cmp.Or(s.err, s.refusal(a, extra))
		}
	}
}

// evictUntil evicts, in passes, until done. It may unlock.
// A pass takes twice the need in the policy's order, and then empties a block, since the budget counts whole blocks.
func (s *search) evictUntil(need uint64, done func() bool) bool {
	if done() {
		return true
	}
	for s.e.ledger.VRAM.Action == budget.Evict {
		var freed uint64
		for freed < 2*need {
			n := s.evictOne(anyCategory)
			if n == 0 {
				break
			}
			if done() {
				return true
			}
			freed += n
		}
		vacated := s.err == nil && (freed > 0 || s.Must) && s.vacate()
		if vacated && done() {
			return true
		}
		if s.err != nil || !s.Must || freed == 0 && !vacated {
			break
		}
	}
	return false
}

// loadBuffer reserves the RAM that levels are read into. It may unlock.
func (s *search) loadBuffer(size uint64) (transfer.Payload, error) {
	e, st, ram := s.e, &s.e.streaming, &s.e.ledger.RAM
	room := ram.Room
	deferring := s.self != nil && !s.self.deferred.Empty()
	// The writes that the standby is kept for may never get vram, so other loads may borrow it, one at a time.
	mayBorrow := s.self != nil && !st.holdsRAM()
	if deferring || mayBorrow || s.blocks() {
		room = ram.RoomWithStandby
	}
	short := func() bool { return !ram.Warns() && size > room() }
	if short() && e.ledger.Profile.Unified != 0 {
		s.evictUntil(size, func() bool {
			if e.timeline.InFrame { // what this frame has released comes back too late
				e.alloc.Trim()
				return !short()
			}
			return e.freeSoon(size)
		})
	}
	if short() {
		st.giveUpOnSources(hopelessAfter)
	}
	for s.Must && s.err == nil && short() && s.freeRAM() {
		continue
	}
	if s.err != nil {
		return transfer.Payload{}, s.err
	}
	if s.Must || deferring || e.transfers.HeldInRAM() == 0 {
		e.relieveRAM(size, room)
	}
	// Only this load can free the RAM of the writes that wait for it, so it passes a limit that came after them.
	if short() && deferring && s.self.mayOverdraw && !st.holdsRAM() {
		e.ledger.ResumeShrinking()
		return e.transfers.InRAMWithin(size, size)
	}
	// Other loads and uploads hold RAM for a few frames only, so a round can wait for them.
	willPass := !s.Must || st.inRound && (st.holdsRAM() || deferring && st.awaitsSource())
	if short() && willPass {
		return transfer.Payload{}, errNoRAM
	}
	payload, err := e.transfers.InRAMWithin(size, room())
	return payload, e.core.Note(err)
}

// freeRAM takes one step that may free RAM, and reports whether there was any to take. It may unlock.
func (s *search) freeRAM() bool {
	e, st := s.e, &s.e.streaming
	if s.blocks() && e.transfers.Uploading() {
		s.err = e.awaitUploads()
		return true
	}
	more, err := e.reclaim()
	if more || err != nil {
		s.err = err
		return true
	}
	if s.cancelAnUpgrade(anyCategory) > 0 {
		return true
	}
	if !s.blocks() {
		return false
	}
	if e.transfers.Behind() || e.backlog.count(forSubmit) > 0 {
		_, s.err = e.submit(false)
		return true
	}
	// The payload of a cancelled upgrade is free once its Source has returned.
	for _, up := range st.loads {
		if up.stream.upgrade != up && up.err == nil {
			if !st.awaitLoad(up, hopelessAfter+time.Millisecond) && !up.loaded {
				st.giveUpOn(up)
			}
			return true
		}
	}
	return false
}
