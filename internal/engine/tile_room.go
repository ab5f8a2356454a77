package engine

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/engine/wanted"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// This file shares memory between tiles, and between tiles and streams.

const (
	sheetsPerBudget = 256
	largestSheet    = 1024 // in slots
)

// followBias gives each texture the bias at which it fits beside all others of its priority or a higher one.
func (t *tiling) followBias() {
	var like *virtual
	var fit wanted.Fit
	for _, v := range t.virtuals {
		if like == nil || like.priority != v.priority || like.pool != v.pool || like.category() != v.category() {
			like, fit = v, t.fitOf(v)
		}
		before := v.bias.Levels
		v.bias.Follow(fit)
		for tile := v.layout.Roots(); before != v.bias.Levels && tile < len(v.slotOf); tile++ {
			if reach := v.wanted.Reach(tile); reach > before != (reach > v.bias.Levels) {
				v.Reached(tile)
			}
		}
		if st := &t.e.streaming; v.bias.Levels > 0 {
			st.pressure.Degraded++
			st.pressure.Short, st.everEvicted = true, true
		}
	}
}

// fitOf returns the biases at which a texture fits its pool and its category.
func (t *tiling) fitOf(v *virtual) wanted.Fit {
	e, p, category := t.e, v.pool, v.category()
	fit := wanted.Fit{}
	within := func(room uint64, peer func(*virtual) bool, streams bool, category int) {
		total := func(bias int) (sum uint64) {
			for _, other := range t.virtuals {
				switch {
				case !peer(other):
				case other.priority == v.priority:
					sum += other.neededBytes(bias)
				case other.priority > v.priority:
					sum += other.neededBytes(other.bias.Levels)
				}
			}
			if streams {
				sum += t.streamsBeside(v.priority, bias, category)
			}
			return sum
		}
		// Where streams alone fill the room, no bias helps beyond the one that leaves the roots.
		most := 0
		for _, other := range t.virtuals {
			for peer(other) && other.wanted.Needed(most) > 0 {
				most++
			}
		}
		fit.Tight = max(fit.Tight, min(policy.Bias(room, total), most))
		fit.Easy = max(fit.Easy, min(policy.Bias(room-room/8, total), most))
	}

	if vram := &e.ledger.VRAM; !p.sparse() {
		within(uint64(max(p.size-p.roots, 0))*p.slotBytes, func(other *virtual) bool { return other.pool == p }, false, anyCategory)
	} else if !vram.Warns() {
		room, evicts := min(vram.RoomLater(), math.MaxUint64/2)+t.evictable, vram.Action == budget.Evict
		if evicts {
			room = e.capacity()
		}
		room -= min(room, e.reserve()+t.margin+vram.Excess()+vram.Awaited())
		within(room, func(other *virtual) bool { return other.layout.Sparse }, evicts, anyCategory)
	}
	if a := e.core.Category(uint16(category)); a != nil && !a.Warns() && a.Limit() != 0 {
		within(t.roomOf(a, category), func(other *virtual) bool { return other.category() == category }, a.Action == budget.Evict, category)
	}
	return fit
}

// roomOf returns how much of a category's budget tiles could have.
func (t *tiling) roomOf(a *ledger.Account, category int) uint64 {
	fixed := a.Used() + a.Awaited()
	streams := a.Evictable()
	for _, v := range t.virtuals {
		if v.category() == category {
			fixed, streams = fixed-v.heldBytes(), streams-v.evictable
		}
	}
	if a.Action == budget.Evict {
		fixed -= min(fixed, streams)
	}
	return a.Limit() - min(fixed, a.Limit())
}

func (v *virtual) neededBytes(bias int) uint64 {
	return uint64(v.wanted.Needed(bias)) * v.pool.slotBytes
}

// streamsBeside returns what the streams in use may keep from tiles of some priority and bias.
func (t *tiling) streamsBeside(priority, bias, category int) (total uint64) {
	for _, s := range t.e.streaming.inUse {
		switch {
		case s.ended || s.pins > 0 || category != anyCategory && int(t.e.registry.Resource(s.id).Category) != category:
		case !s.Tailed:
			total += s.Spec.Size
		case s.priority == priority:
			total += s.SizeFrom(s.hint + bias)
		case s.priority > priority:
			total += s.SizeFrom(s.hint)
		}
	}
	return total
}

// sparseBytes returns what all sparse textures need under a bias.
func (t *tiling) sparseBytes(bias int) (total uint64) {
	for _, v := range t.virtuals {
		if v.layout.Sparse {
			total += v.neededBytes(bias)
		}
	}
	return total
}

// sparseLack returns what sparse textures would need beyond their sheets, to have all that is asked for.
func (t *tiling) sparseLack() uint64 {
	all := t.sparseBytes(0)
	return all - min(all, t.evictable)
}

// starve notes whether a texture was refused room. Unless memory is on its way back, all sparse tiles then make do with less.
func (t *tiling) starve(v *virtual, refused bool) {
	st := &t.e.streaming
	if v.starved = refused; !refused || v.ended {
		return
	}
	st.pressure.Short = true
	switch {
	case st.memoryReturns() || t.e.backlog.hopeful():
		st.unsettled = true
	case v.layout.Sparse && v.pool.surplus() < 1 && !t.e.frozen():
		t.margin += max(t.margin/2, t.e.ledger.VRAM.Limit()/sheetsPerBudget, driver.TileBytes)
		t.marginSince, st.unsettled = st.tick, st.unsettled || t.margin < t.e.ledger.VRAM.Limit()
	}
}

// searchFor returns a search for the room of a texture's needed tiles.
func (t *tiling) searchFor(v *virtual) search {
	return search{e: t.e, forTiles: true, Claim: policy.Claim{Priority: v.priority, Deficit: v.bias.Levels, InUse: true}}
}

// roomInCategory evicts until a texture's category has room for one more tile, and reports whether it has. It may unlock.
func (t *tiling) roomInCategory(v *virtual) (bool, error) {
	e := t.e
	for !v.ended && e.core.Category(uint16(v.category())).DeniesNew(v.pool.slotBytes) {
		category, search := v.category(), t.searchFor(v)
		if e.core.Category(uint16(category)).Action == budget.Evict && search.evictOne(category) > 0 {
			continue
		}
		if search.err != nil {
			return false, search.err
		}
		p, id := t.idlest(category)
		if p == nil {
			return false, nil
		}
		p.drop(id)
	}
	return !v.ended, nil
}

// roomInPool sees that a texture's pool has so many slots to spare, and reports whether it has. It may unlock.
// Free memory is taken first, then whatever has been unused the longest, and last the levels of streams that are better off.
func (t *tiling) roomInPool(v *virtual, spare int) (bool, error) {
	e, p := t.e, v.pool
	for !v.ended && p.surplus() < spare {
		if p.sparse() && !e.backlog.hopeful() {
			grown, err := t.grow(v)
			if err != nil {
				return false, err
			}
			if grown {
				continue
			}
		}
		id := p.victim(anyCategory)
		if id == noSlot {
			return false, nil
		}
		p.drop(id)
	}
	return !v.ended, nil
}

func (p *tilePool) sheetRequest(slots int) alloc.Request {
	needs := driver.Needs{Size: uint64(slots) * driver.TileBytes, Align: driver.TileBytes, Types: p.types, RequiresDedicated: true}
	return alloc.Request{Needs: needs, Class: alloc.Evictable, Texture: true, Quiet: true, NoSpill: true, Spare: p.t.e.reserve()}
}

// grow places another sheet, unless an idle tile should give its slot instead. It may unlock.
func (t *tiling) grow(v *virtual) (grown bool, err error) {
	e, p := t.e, v.pool
	sh := &sheet{size: min(max(int(e.ledger.VRAM.Limit()/sheetsPerBudget/driver.TileBytes), 1), max((p.size+p.coming)/4, 4), largestSheet)}
	req := p.sheetRequest(sh.size)
	if e.alloc.Place(&sh.place, &req) != nil {
		search := t.searchFor(v)
		if idle := p.victim(anyCategory); idle != noSlot {
			if s := search.unusedSince(e.streaming.tick, anyCategory); s == nil || p.slots[idle].goesBefore(s) {
				return false, nil
			}
			search.InUse = false
		}
		if err = search.place(&sh.place, &req, 0, 0); err != nil {
			if outOfRoom(err) {
				err = nil
			}
			return false, err
		}
	}
	if v.ended {
		e.alloc.Cancel(&sh.place)
		return false, nil
	}
	if e.alloc.Ready(&sh.place) {
		return t.makeSheet(p, sh)
	}
	p.sheets, p.coming = append(p.sheets, sh), p.coming+sh.size
	p.offer(sh, true)
	return true, nil
}

// makeSheets makes the sheets whose places have become free. It may unlock.
func (t *tiling) makeSheets() error {
	for _, p := range t.pools {
		for p.coming > 0 {
			i := slices.IndexFunc(p.sheets, func(sh *sheet) bool { return sh.slots == nil && t.e.alloc.Ready(&sh.place) })
			if i < 0 {
				break
			}
			sh := p.sheets[i]
			p.offer(sh, false)
			p.sheets, p.coming = slices.Delete(p.sheets, i, i+1), p.coming-sh.size
			if _, err := t.makeSheet(p, sh); err != nil {
				return err
			}
		}
	}
	return nil
}

// makeSheet asks the driver for a sheet's memory, and adds it to a pool. It may unlock.
func (t *tiling) makeSheet(p *tilePool, sh *sheet) (made bool, err error) {
	e, req := t.e, p.sheetRequest(sh.size)
	switch err = e.alloc.Commit(&sh.place, &req, driver.Object{}); {
	case errors.Is(err, driver.ErrOutOfMemory):
		e.lowerCeiling()
		return false, nil
	case err != nil:
		return false, e.core.Note(err)
	case p.users == 0:
		e.alloc.Cancel(&sh.place)
		return false, nil
	}
	p.sheets = append(p.sheets, sh)
	p.addSlots(sh, sh.size)
	p.offer(sh, true)
	return true, nil
}

// goesBefore reports whether an idle tile is evicted before an unused stream, which may be nil.
func (s *slot) goesBefore(other *streamed) bool {
	return other == nil || cmp.Or(cmp.Compare(s.owner.priority, other.priority), cmp.Compare(s.idleSince, max(other.UsedAt, other.prefetchedAt))) <= 0
}

// idlest returns the idle tile of a category that goes first. Its pool is nil if there is none.
func (t *tiling) idlest(category int) (in *tilePool, id slotID) {
	for _, p := range t.pools {
		next := p.victim(category)
		if next == noSlot {
			continue
		}
		if s := &p.slots[next]; in == nil || cmp.Or(s.owner.priority-in.slots[id].owner.priority, cmp.Compare(s.idleSince, in.slots[id].idleSince)) < 0 {
			in, id = p, next
		}
	}
	return in, id
}

// finestTile returns the slot of one of the finest tiles in a pool and category, of the lowest priority.
func (t *tiling) finestTile(p *tilePool, category int) slotID {
	for _, v := range slices.Backward(t.virtuals) {
		if v.pool == p && v.resident > 0 && (category == anyCategory || v.category() == category) {
			return v.finestTile()
		}
	}
	return noSlot
}

// finestTile returns the slot of the last of its resident tiles, of which there must be one.
func (v *virtual) finestTile() slotID {
	for v.slotOf[v.finest] == noSlot || !v.pool.slots[v.slotOf[v.finest]].resident() {
		v.finest--
	}
	return v.slotOf[v.finest]
}

func (v *virtual) standing() policy.Standing {
	return policy.Standing{Priority: v.priority, Deficit: v.bias.Levels, Size: v.evictable}
}

// takeIdleTiles evicts tiles that are not needed, if they go before an unused stream, which may be nil. It may unlock.
// A category gets back a single tile. vram gets back a sheet, if the other sheets can take its needed tiles.
func (s *search) takeIdleTiles(rival *streamed, category int) (freed uint64) {
	t := &s.e.tiling
	if category != anyCategory {
		p, id := t.idlest(category)
		if p == nil || !p.slots[id].goesBefore(rival) {
			return 0
		}
		p.drop(id)
		return p.slotBytes
	}
	for _, p := range t.pools {
		sh := p.emptiest()
		if s.forTiles || sh == nil || sh.needed > 0 && !s.Must && !s.InUse {
			continue
		}
		spare := p.surplus()
		for _, v := range t.virtuals {
			if v.pool == p {
				spare -= v.lacking
			}
		}
		if spare >= sh.size || spare+p.idle >= sh.size && p.slots[p.victim(anyCategory)].goesBefore(rival) {
			return s.takeSheet(p, sh)
		}
	}
	return 0
}

// takeNeededTiles evicts tiles that are needed, if the claim may and they give before a stream in use, which may be nil. It may unlock.
func (s *search) takeNeededTiles(rival *streamed, category int) (freed uint64) {
	t := &s.e.tiling
	if s.forTiles || rival != nil && !s.e.streaming.usedNow(rival) {
		return 0
	}
	var giver *virtual
	for _, v := range t.virtuals {
		has := v.resident > 0 && v.category() == category
		if category == anyCategory {
			has = v.pool.emptiest() != nil && (v.resident > 0 || s.Must)
		}
		if has && s.MayTake(v.standing()) && (giver == nil || v.standing().GivesBefore(giver.standing())) {
			giver = v
		}
	}
	switch {
	case giver == nil || rival != nil && !giver.standing().GivesBefore(rival.standing()):
		return 0
	case category == anyCategory:
		return s.takeSheet(giver.pool, giver.pool.emptiest())
	}
	giver.pool.drop(giver.finestTile())
	return giver.pool.slotBytes
}

// takeSheet evicts a sheet. It may unlock.
// A frame that needs the memory cannot wait for its own end. What it submits from now on sees the new tables, so it waits for the GPU.
func (s *search) takeSheet(p *tilePool, sh *sheet) (freed uint64) {
	e := s.e
	freed = sh.place.Size()
	e.streaming.pressure.Evicted += freed
	e.streaming.everEvicted = true
	if !e.timeline.InFrame {
		p.retire(sh)
		return freed
	}
	p.close(sh)
	if s.err = e.tiling.drain(); s.err == nil {
		var serial uint64
		if serial, s.err = e.submit(false); s.err == nil {
			s.err = e.await(serial)
		}
	}
	if e.tiling.freeOrphans(); s.err != nil || sh.taken > 0 {
		p.retire(sh)
	} else {
		e.alloc.Free(&sh.place)
	}
	return freed
}
