package resmgr

import (
	"cmp"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
)

const (
	anyCategory  = -1
	maxSettlings = 16 // waits for the GPU in one search
)

// settling reports whether a fence would bring memory back, or let more be evicted.
func (m *Manager) settling() bool { return !m.timeline.InFrame && m.doomed.Len()+len(m.blocked) > 0 }

// room is the state of one search for memory. Render thread.
type room struct {
	*Manager
	policy.Claim
	self *stream // the one that the memory is for, if any
	err  error   // of the device, which ends the search
}

// makeRoom places a request that counts for extra bytes more in a category,
// evicting as far as the claim allows. Inside a frame the place is Ready.
func (m *Manager) makeRoom(al *alloc.Allocation, req *alloc.Request, category uint16, extra uint64, r room) error {
	r.Manager = m
	err := r.search(al, req, category, extra)
	// What has just been evicted, or was still Pending, can be had only after a fence.
	for try := 0; try < maxSettlings && outOfRoom(err) && r.err == nil && r.Must && !m.betweenFrames && m.settling(); try++ {
		if _, r.err = m.reclaim(); r.err != nil {
			return r.err
		}
		err = r.search(al, req, category, extra)
	}
	// Sooner than refuse a call, see whether the disk takes copies again.
	if outOfRoom(err) && r.err == nil && r.Must && !m.betweenFrames && m.unstick() {
		err = r.search(al, req, category, extra)
	}
	return err
}

func (r *room) search(al *alloc.Allocation, req *alloc.Request, category uint16, extra uint64) error {
	m := r.Manager
	if req.Later = !m.timeline.InFrame; !req.Later {
		for m.timeline.NextFence() != 0 {
			if err := m.await(m.timeline.NextFence()); err != nil {
				return err
			}
		}
	}
	if m.core.Lease != nil && r.Must && !m.betweenFrames {
		m.core.Lease.Widen(req.Size, req.Size > r.obtainable())
	}
	if vram := &m.ledger.VRAM; r.Must && vram.Ceiling == 0 && !vram.Warns() && req.Size > r.obtainable() {
		return r.refusal(vram, req.Size) // evicting would only do harm
	}
	err := r.evictInCategory(category, extra)
	if err != nil {
		return err
	}
	req.Quiet, req.NoSpill = true, true
	placed := func() bool {
		err = m.place(al, req)
		return !outOfRoom(err)
	}
	if r.evictUntil(req.Size, placed) {
		return err
	}
	if r.err != nil || !r.Must {
		return cmp.Or(r.err, err)
	}
	// Sooner than refuse, ask again a driver that ran out in an earlier tick.
	if r.streams.ceilingUntil != r.streams.tick+ceilingTicks {
		m.ledger.VRAM.Ceiling = 0
	}
	// As for any resource, a full heap spills to another, and a full budget does not.
	if req.Quiet, req.NoSpill, req.Spare = false, false, 0; placed() {
		return err
	}
	return r.refusal(&m.ledger.VRAM, req.Size)
}

// evictInCategory evicts until a category has room for extra bytes.
func (r *room) evictInCategory(category uint16, extra uint64) error {
	for a := r.core.Category(category); a.Denies(extra); a = r.core.Category(category) {
		if a.Action != budget.Evict || r.evictOne(int(category)) == 0 {
			return cmp.Or(r.err, r.refusal(a, extra))
		}
	}
	return nil
}

// obtainable is the capacity less what the program holds.
func (r *room) obtainable() uint64 {
	room := r.capacity()
	for _, s := range r.streams.inUse {
		if r.live(s) && s.heldIn == r.streams.hold && s.upgrade == nil {
			room -= min(s.offered, room)
		}
	}
	return room
}

func (r *room) refusal(a *ledger.Account, size uint64) error {
	if !r.Must {
		return errNoRoomInCategory
	}
	refusal := a.Refuse(size)
	refusal.Advice = "pins, mip tails, and resources that are in use or not Evictable alone leave no more"
	if r.timeline.Ended == 0 && !r.timeline.InFrame {
		refusal.Advice += "; without frames, what Use gave is in use until Flush"
	}
	return r.core.Note(refusal)
}

// evictUntil evicts, in rounds, until done. A round takes twice the need in the
// policy's order, and then empties a block, since the budget counts whole blocks.
func (r *room) evictUntil(need uint64, done func() bool) bool {
	if done() {
		return true
	}
	for r.ledger.VRAM.Action == budget.Evict {
		var freed uint64
		for n := uint64(1); freed < 2*need && n > 0; freed += n {
			if n = r.evictOne(anyCategory); n > 0 && done() {
				return true
			}
		}
		vacated := r.err == nil && (freed > 0 || r.Must) && r.vacate()
		if vacated && done() {
			return true
		}
		if r.err != nil || !r.Must || freed == 0 && !vacated {
			break
		}
	}
	return false
}

// evictOne frees some memory, and returns how much: an unused resource's, or
// else a level of one that is in use and better off than the claimant.
func (r *room) evictOne(category int) (freed uint64) {
	// A try frees nothing if its resource is written meanwhile or cannot be saved.
	for tries := 0; freed == 0 && r.err == nil && tries < 16; tries++ {
		// A call that waits runs before its frame has used all that it will. What the
		// frame before used is likely among that, and goes only after the upgrades.
		if !r.betweenFrames {
			if s := r.unusedSince(r.streams.tick-1, category); s != nil {
				freed, r.err = r.shrink(s, s.floor)
				continue
			}
			if freed = r.abandonUpgrade(category); freed > 0 {
				break
			}
		}
		if s := r.victim(category); s != nil {
			freed, r.err = r.shrink(s, s.floor)
		} else if s := r.donor(category); s != nil {
			freed, r.err = r.shrink(s, min(max(s.top+1, s.want), s.floor))
			r.rest(s)
			r.streams.harried = r.streams.harried || s.strikes >= harriedStrikes
		} else {
			return r.abandonUpgrade(category)
		}
	}
	return freed
}

// unusedSince returns the policy's choice among the streams last used before a tick, unless that is the claimant.
func (r *room) unusedSince(tick uint64, category int) *stream {
	if id, ok := r.streams.policy.Victim(tick, category); ok && r.resources[id].stream != r.self {
		return r.resources[id].stream
	}
	return nil
}

// victim returns the unused stream that goes next. Those that were just prefetched
// go last, and not to another prefetch.
func (r *room) victim(category int) (best *stream) {
	if s := r.unusedSince(r.streams.tick, category); s != nil {
		return s
	}
	if !r.Must && !r.InUse {
		return nil
	}
	for _, s := range r.streams.ahead {
		if r.live(s) && s.used != r.streams.tick && r.canShrink(s) && r.inCategory(s, category) && (best == nil || s.priority <= best.priority) {
			best = s
		}
	}
	return best
}

// canShrink reports whether a stream can be evicted from at this moment.
func (r *room) canShrink(s *stream) bool {
	return s != nil && s != r.self && s.offered > 0 && s.upgrade == nil && s.heldIn != r.streams.hold && r.resources[s.id].state == Ready
}

func (r *room) inCategory(s *stream, category int) bool {
	return category == anyCategory || int(r.registry.Resource(s.id).Category) == category
}

func (s *stream) share() policy.Share {
	return policy.Share{Priority: s.priority, Deficit: s.top - s.want, Size: s.offered, Whole: !s.tailed}
}

func (r *room) donor(category int) (best *stream) {
	if !r.Must && r.self != nil && r.self.futile {
		return nil
	}
	for _, s := range r.streams.inUse {
		if r.live(s) && r.canShrink(s) && r.inCategory(s, category) && r.MayTake(s.share()) && (best == nil || s.share().GivesBefore(best.share())) {
			best = s
		}
	}
	return best
}

// abandonUpgrade is the last resort of a claim that must be met. A wish
// leaves those that are needed as much, or the two would cancel each other for ever.
func (r *room) abandonUpgrade(category int) uint64 {
	wish := r.betweenFrames && r.self != nil
	for _, up := range r.streams.upgrades {
		if s := up.stream; r.Must && s.upgrade == up && s != r.self && s.pins == 0 && (!wish || s.held.Empty()) && r.inCategory(s, category) {
			size := up.place.Size()
			if r.cancelUpgrade(s); !s.held.Empty() {
				s.denials = min(s.denials+1, maxDenials)
			}
			r.rest(s)
			r.offer(s)
			return size
		}
	}
	return 0
}

// vacate empties the emptiest block that it can: unused resources are evicted,
// and the others moved or, if the claim must be met, evicted too.
func (r *room) vacate() bool {
	for _, b := range r.alloc.Vacatable() {
		if owners := r.alloc.Owners(b); r.canVacate(owners) {
			r.alloc.SetDraining(b, true)
			if r.clear(b, owners) {
				return true
			}
			if r.alloc.SetDraining(b, false); !r.Must || r.err != nil {
				break
			}
		}
	}
	return false
}

func (r *room) canVacate(owners []registry.ID) bool {
	for _, id := range owners {
		s := r.resources[id].stream
		if !r.canShrink(s) && (r.timeline.InFrame || s != nil && s.heldIn == r.streams.hold || s == nil && !r.betweenFrames) {
			return false
		}
	}
	return len(owners) > 0
}

func (r *room) clear(b *alloc.Block, owners []registry.ID) bool {
	for _, id := range owners {
		if !r.resources[id].place.In(b) {
			continue // it was released meanwhile
		}
		s := r.resources[id].stream
		// One that is of a higher priority than the claim is treated as if in use.
		if !r.canShrink(s) || s.used == r.streams.tick || s.priority > r.Priority {
			if !r.timeline.InFrame {
				if _, r.err = r.move(id); outOfRoom(r.err) {
					r.err = nil
				}
				r.alloc.SetDraining(b, true)
			}
			if !r.Must && r.resources[id].place.In(b) {
				return false
			}
		}
		if r.err == nil && r.resources[id].place.In(b) && r.canShrink(s) {
			_, r.err = r.shrink(s, s.floor)
		}
		if r.err != nil || r.resources[id].place.In(b) {
			return false
		}
	}
	return true
}

// shed evicts until every budget that has been lowered is kept again.
func (m *Manager) shed() error {
	r := room{Manager: m, Claim: policy.Claim{Must: true}}
	for i := 0; i < len(m.ledger.Categories); i++ {
		for a := &m.ledger.Categories[i]; a.Action == budget.Evict && a.Excess() > 0 && r.evictOne(i+1) > 0; {
			continue
		}
	}
	if vram := &m.ledger.VRAM; vram.Excess() > 0 && !vram.Warns() {
		r.evictUntil(vram.Excess()/2+1, func() bool { return m.plan(0) })
	}
	return r.err
}

// plan reports whether size bytes of vram will be free once the blocks that hold nothing live have gone.
func (m *Manager) plan(size uint64) bool {
	m.alloc.Trim()
	whole := alloc.Request{}
	for i := range m.doomed.Len() {
		if d := m.doomed.At(i); d.place.Placed() && d.place.Helps(&whole) {
			m.alloc.FreeAfter(&d.place, d.epoch)
		}
	}
	return m.ledger.VRAM.Excess() == 0 && m.ledger.VRAM.RoomLater() >= size
}
