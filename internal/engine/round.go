package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/engine/policy"
)

const (
	ceilingTicks   = 600 // for which a driver that ran out is not asked for more
	unsavedTicks   = 600 // after which a full disk is tried again
	maxRefusals    = 8   // of wishes, in one round
	framesOnTheWay = 4   // of uploads, that may be being read at once
)

// round does one tick's evictions, uploads and moves, while no native object is in use. It may unlock.
func (st *streaming) round() error {
	e := st.e
	st.endSpell()
	st.unsettled, st.wished, st.inRound = false, false, true
	defer func() { st.inRound = false }()
	if st.tick >= st.ceilingSince+ceilingTicks {
		e.ledger.VRAM.LiftCeiling()
	}
	if st.tick%unsavedTicks == 0 {
		st.retrySaving()
	}
	st.giveUpOnSources(e.opts.Timeout)
	st.endStandby()
	e.endDemands()
	_ = e.spill.Shed(0) // copies that the disk cannot take stay in RAM, and the budget shows it

	if err := st.shed(); err != nil {
		return err
	}
	if err := e.dropUnseen(); err != nil {
		return err
	}
	if err := e.placeAwaiting(); err != nil {
		return err
	}
	if err := st.finishUpgrades(); err != nil {
		return err
	}
	if err := e.tiling.round(); err != nil {
		return err
	}
	if err := st.startUpgrades(); err != nil {
		return err
	}
	if err := e.defragment(); err != nil {
		return err
	}

	st.reportWishes()
	st.endTick()
	st.unsettled = st.unsettled || st.pressure.Evicted > 0
	e.ledger.MarkPeak()
	return nil
}

// shed evicts until lowered budgets are kept again, and the Allocator can have what it was refused. It may unlock.
func (st *streaming) shed() error {
	e := st.e
	s, starved := e.mustSearch(), e.core.AgeStarved()
	for i := 0; i < len(e.ledger.Categories); i++ {
		a, starves := &e.ledger.Categories[i], int(starved.Category) == i+1
		for a.Action == budget.Evict && (a.Excess() > 0 || starves && a.DeniesNew(starved.Size)) && s.evictOne(i+1) > 0 {
			continue
		}
	}
	if vram := &e.ledger.VRAM; !vram.Warns() && (vram.Excess() > 0 || vram.RoomLater() < starved.Bytes) {
		s.evictUntil((vram.Excess()+starved.Bytes)/2+1, func() bool { return e.freeSoon(starved.Bytes) })
	}
	return s.err
}

func (st *streaming) uploadAllowance() uint64 {
	return cmp.Or(st.e.ledger.Profile.UploadPerFrame, st.e.staging.uploads.place.Size()/4)
}

// finishUpgrades installs those that are ready, oldest first. It may unlock.
// It keeps within the frame's allowance, and one that is larger goes alone.
func (st *streaming) finishUpgrades() error {
	st.uploaded = 0
	for _, up := range st.upgrades {
		s, size := up.stream, uint64(len(up.payload.Bytes))
		if s.upgrade != up || !up.loaded || up.place.Placed() && !st.e.alloc.Ready(&up.place) || st.e.transfers.Underway(&up.writes) {
			continue
		}
		if st.uploaded > 0 && st.uploaded+size > st.uploadAllowance() {
			break
		}
		st.uploaded += size
		st.unsettled = true
		claim := st.claimOf(s)
		claim.Deficit, claim.Must = max(up.top-s.target(), 0), s.isUrgent()
		if err := st.finishUpgrade(s, claim); err != nil && !refused(err) {
			return err
		}
	}
	st.upgrades = slices.DeleteFunc(st.upgrades, func(up *upgrade) bool { return up.stream.upgrade != up })
	return nil
}

// refused reports whether an upgrade failed only for want of memory.
func refused(err error) bool {
	return outOfRoom(err) || errors.Is(err, errNoRAM) || errors.Is(err, errNoRoomInCategory)
}

// granting is the state of one round's startUpgrades.
type granting struct {
	*streaming
	onTheWay uint64 // the bytes that are being read, by Sources that are not slow
	underWay bool   // there is such an upgrade
	refusals int
	paused   bool // nothing more starts in this round
}

// startUpgrades starts those of urgent streams and then of wishes, while few bytes are on their way. It may unlock.
func (st *streaming) startUpgrades() error {
	if len(st.urgent)+len(st.wishes) == 0 {
		return nil
	}
	for _, s := range st.inUse {
		if s.deficit() > 0 && st.canGrow(s) {
			st.pressure.Degraded++
		}
	}
	// Creates that have been accepted come first, as they count on all that can be evicted.
	g := granting{streaming: st, paused: st.e.backlog.hopeful()}
	for _, up := range st.upgrades {
		if !up.slow() {
			g.count(up)
		}
	}
	if err := g.startUrgent(); err != nil {
		return err
	}
	return g.startWished()
}

func (st *streaming) canGrow(s *streamed) bool {
	return !s.ended && (st.resourceOf(s).state == partial || st.resourceOf(s).state == evicted)
}

func (g *granting) count(up *upgrade) {
	if up != nil {
		g.onTheWay += uint64(len(up.payload.Bytes)) + up.uploaded
		g.underWay = true
	}
}

func (g *granting) mayStart() bool {
	return !g.paused && g.onTheWay <= framesOnTheWay*g.uploadAllowance()
}

// startUrgent serves the streams that must become whole, in the order of their asking. It may unlock.
func (g *granting) startUrgent() error {
	for left := len(g.urgent); left > 0 && len(g.urgent) > 0 && g.mayStart() && g.refusals < maxRefusals; left-- {
		// What denied it may be the upgrades on their way, so those end before it tries again.
		if g.urgent[0].denials > 0 && g.underWay {
			g.paused = true
			break
		}
		s := g.takeUrgent()
		if !g.canGrow(s) {
			continue // it asks again when it comes to rest
		}
		if !s.isUrgent() {
			if g.usedNow(s) || s.needsAll() {
				g.wish(s, useWishTicks)
			}
			continue
		}
		err := g.startUpgrade(s, 0, policy.Claim{Priority: s.priority, InUse: g.usedNow(s), Must: true})
		switch {
		case err == nil:
			g.count(s.upgrade)
			continue
		case errors.Is(err, errNoRAM):
			g.paused = true
		case outOfRoom(err):
			s.denials++
			g.refusals++
			g.pressure.Short = true
		}
		g.unsettled = true
		g.wish(s, 1)
		if !refused(err) {
			return err
		}
	}
	return nil
}

// startWished serves the other streams that lack levels, the neediest first. It may unlock.
func (g *granting) startWished() error {
	wishes := g.sortedWishes()
	if len(wishes) == 0 {
		return nil
	}
	bias := 0
	if !g.e.ledger.VRAM.Warns() {
		room := g.e.capacity()
		bias = g.bias(room-min(room, g.e.reserve()), g.e.tiling.sparseBytes)
	}
	var unmet policy.Claim // the neediest that was refused
	for _, s := range wishes {
		if !g.canGrow(s) || s.deficit() <= 0 {
			continue
		}
		// It has nothing to show, and no Use will evict for it. The pin is in vain unless all that is in use can fit.
		if g.e.opts.Bindless && !s.Tailed && g.usedNow(s) && bias < policy.MostBias {
			_ = g.e.demand(s, markTicks) // if it is refused, the wish remains
		}
		if g.refusals < maxRefusals && (!g.mayStart() || s.Paused(g.tick)) {
			g.unsettled = true
			continue
		}
		// Levels that an unmet claim could take back at once would only flicker.
		claim := g.claimOf(s).Step(bias)
		if g.refusals >= maxRefusals || unmet.InUse && unmet.MayTake(claim.Standing()) {
			g.lapse(s)
			continue
		}
		err := g.startUpgrade(s, s.target()+claim.Deficit, claim)
		switch {
		case err == nil:
			g.count(s.upgrade)
			continue
		case errors.Is(err, errNoRAM):
			g.unsettled = g.unsettled || g.memoryReturns()
			g.refusals++
		case errors.Is(err, errNoRoomInCategory):
			g.pressure.Short = true
		case outOfRoom(err):
			g.pressure.Short = true
			g.refusals++
			if !unmet.InUse && !s.Outbid {
				unmet = claim
			}
		default:
			return err
		}
		g.lapse(s)
	}
	return nil
}

// memoryReturns reports whether some memory is about to come back by itself.
func (st *streaming) memoryReturns() bool { return st.e.retirement.count()+len(st.upgrades) > 0 }

// lapse ends a wish that was not granted, unless it soon may be. The next Use or Prefetch makes it anew.
func (st *streaming) lapse(s *streamed) {
	if !st.usedNow(s) && !s.ended && !st.memoryReturns() {
		s.wishUntil = st.tick
	}
}

// reportWishes tells the daemon of the levels that are evicted and wished for.
func (st *streaming) reportWishes() {
	lease := st.e.core.Lease
	if lease == nil {
		return
	}
	lease.Wished = st.e.tiling.sparseLack()
	for _, list := range [...][]*streamed{st.urgent, st.wishes} {
		for _, s := range list {
			if !s.ended && s.deficit() > 0 && (s.upgrade == nil || s.upgrade.top > s.target()) {
				lease.Wished += s.SizeFrom(s.target())
			}
		}
	}
	lease.Update()
}
