package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/pixel"
)

// Tiles that could not be read are tried again after so many ticks.
const retryTilesTicks = 600

// tiling keeps the needed tiles of all virtual textures resident. This file has its bookkeeping and its part of a round.
// tile_reads.go gets tiles, tile_room.go finds them slots and gives those to others, and tile_device.go tells the device.
type tiling struct {
	e           *Engine
	makingAtlas sync.Mutex // taken before the lock, so that two creates make one atlas

	// These two are replaced and never changed, since a round may be reading them.
	virtuals []*virtual // those of the highest priority first
	pools    []*tilePool

	reading   int           // reads whose Sources have yet to return
	answered  chan struct{} // gets a token when one has
	loaded    []*tileRead   // oldest first; some may have ended
	abandoned []*tileRead   // of released textures: those that still count against ram
	burst     int           // the most reads at once since there were none

	leaving fifo.Queue[leavingSlot]
	fenced  int // the first of those, which have a serial
	orphans timeline.Queue[leavingSlot]
	closing []*sheet // oldest first
	reached uint64   // the last serial that the device is known to have reached

	evictable uint64 // in sheets
	changes   uint64 // counts changes in what is asked for, and answers
	// margin is by how much the room for sparse tiles has proved smaller than it seemed, since a tick.
	margin, marginSince uint64

	// Kept so that a round allocates nothing.
	binds   []driver.Bind
	filling []*tileRead
}

// leavingSlot is a slot that frames in flight may still read.
type leavingSlot struct {
	owner  *virtual
	id     slotID
	serial uint64 // of a submit after which the table does not name it
}

func (t *tiling) start(e *Engine) { t.e, t.answered = e, make(chan struct{}, 1) }

// add takes in a virtual texture that is being published.
func (t *tiling) add(v *virtual, id registry.ID) {
	v.t, v.id = t, id
	t.virtuals = append(slices.Clone(t.virtuals), v)
	t.sort()
}

// sort puts side by side the textures that have the same bias.
func (t *tiling) sort() {
	slices.SortStableFunc(t.virtuals, func(a, b *virtual) int {
		return cmp.Or(b.priority-a.priority, slices.Index(t.pools, a.pool)-slices.Index(t.pools, b.pool), a.category()-b.category())
	})
}

func (t *tiling) addPool(slotBytes uint64) *tilePool {
	p := &tilePool{t: t, slotBytes: slotBytes, slots: make([]slot, noSlot+1)}
	t.pools = append(slices.Clone(t.pools), p)
	return p
}

func (t *tiling) sparsePool(types uint32) *tilePool {
	for _, p := range t.pools {
		if p.types == types {
			return p
		}
	}
	p := t.addPool(driver.TileBytes)
	p.types = types
	return p
}

// atlasOf returns the pool of a format's atlas, or nil if there is none that works.
func (t *tiling) atlasOf(f pixel.Format) *tilePool {
	for _, p := range t.pools {
		if !p.sparse() && p.atlasSpec.Format == f && t.e.resources[p.atlasID].state != failed {
			return p
		}
	}
	return nil
}

// closePool frees the memory of a pool that has lost its last user.
func (t *tiling) closePool(p *tilePool) {
	t.pools = slices.DeleteFunc(slices.Clone(t.pools), func(other *tilePool) bool { return other == p })
	p.free = nil
	for len(p.sheets) > 0 {
		p.retire(p.sheets[0])
	}
	if holder, err := t.e.registry.Get(p.atlas); !p.sparse() && err == nil { // Close may have come to it first
		t.e.release(holder)
	}
}

// restart enters everything afresh, once a new profile has emptied the accounts and renumbered the categories.
func (t *tiling) restart() {
	t.margin, t.virtuals = 0, slices.Clone(t.virtuals)
	t.sort()
	t.e.ledger.VRAM.ChangeEvictable(0, t.evictable)
	for _, v := range t.virtuals {
		v.evictable, v.awaited, v.starved = 0, [2]uint64{}, false
		v.recount()
	}
	for _, p := range t.pools {
		var idle []slotID
		for id := range p.slots {
			if p.slots[id].state == slotIdle {
				idle = append(idle, slotID(id))
				p.ranking.Remove(slotID(id))
			}
		}
		slices.SortFunc(idle, func(a, b slotID) int { return cmp.Compare(p.slots[a].idleSince, p.slots[b].idleSince) })
		for _, id := range idle {
			p.rank(id)
		}
	}
}

// round does one tick's work for tiles. It may unlock.
func (t *tiling) round() error {
	t.freeOrphans()
	if len(t.virtuals)+t.leaving.Len()+len(t.closing)+len(t.loaded) == 0 {
		return nil
	}
	tick := t.e.streaming.tick
	if tick >= t.marginSince+ceilingTicks {
		t.margin = 0
	}
	for _, v := range t.virtuals {
		v.takeRequests(tick)
		if v.failedAt != 0 && tick >= v.failedAt+retryTilesTicks {
			v.retry()
		}
	}
	t.followBias()
	for _, v := range t.virtuals {
		if err := t.open(v); err != nil && !refused(err) {
			return err
		}
	}
	return t.advance()
}

// advance takes every tile one step on. It may unlock.
func (t *tiling) advance() error {
	if err := t.makeSheets(); err != nil {
		return err
	}
	if err := t.startReads(); err != nil {
		return err
	}
	if err := t.chooseArrivals(); err != nil {
		t.undoArrivals()
		return err
	}
	return t.flush()
}

// freeOrphans frees the slots of the released textures that the GPU is done with, and the sheets that this empties.
func (t *tiling) freeOrphans() {
	retired := t.e.timeline.Retired()
	if t.orphans.Due(retired) == nil {
		return
	}
	for t.orphans.Due(retired) != nil {
		orphan, _ := t.orphans.Oldest()
		orphan.owner.pool.vacate(orphan.id)
		*orphan = leavingSlot{}
		t.orphans.Drop()
	}
	t.orphans.Shrink()
	for _, p := range t.pools {
		for _, sh := range slices.Clone(p.sheets) {
			if sh.taken == 0 && p.surplus() >= sh.size {
				p.retire(sh)
			}
		}
	}
}

// busy reports whether further rounds may change any table.
func (t *tiling) busy() bool {
	return slices.ContainsFunc(t.virtuals, func(v *virtual) bool {
		mayGrow := v.layout.Sparse && (v.starved || v.bias.Levels > 0) && t.e.retirement.count() > 0
		return v.brokenBy() == nil && (v.busy() || mayGrow || v.bias.MayFall() || v.requested && v.wanted.Differs(v.requests))
	})
}

// busy reports whether tiles are on their way.
func (v *virtual) busy() bool { return (!v.open || v.lacking > 0) && !v.starved || v.claims > 0 }

// awaitTiles works until none of a texture's tiles is on its way, and returns the error of its Source. It may unlock.
func (t *tiling) awaitTiles(v *virtual) error {
	e := t.e
	v.takeRequests(e.streaming.tick)
	e.core.Lease.Widen(t.sparseLack(), false)
	v.starved = false
	for !v.ended && e.core.Broken == nil {
		t.giveUpOnReads(v, e.opts.Timeout)
		t.freeOrphans()
		if t.followBias(); !v.busy() {
			break
		}
		before := t.mark()
		for _, step := range [...]func() error{t.advance, t.drain, e.sync, t.makeSheets} {
			if err := step(); err != nil {
				return err
			}
		}
		switch t.freeOrphans(); {
		case v.ended || !v.busy() || t.mark() != before:
		case v.awaitsSource():
			t.awaitAnswer(stream.Patience)
		default: // its slots are to come from memory that was released
			if err := e.reclaimOrPending(); err != nil {
				return err
			}
		}
	}
	if v.needsFailedTile() {
		return v.failure
	}
	return e.core.Broken
}

// mark returns figures of which some change whenever a tile takes a step.
func (t *tiling) mark() [3]uint64 {
	free := 0
	for _, p := range t.pools {
		free += len(p.free)
	}
	return [...]uint64{t.changes, t.e.transfers.Totals.Uploaded, uint64(free)}
}

func (v *virtual) awaitsSource() bool {
	for _, r := range v.reads {
		if r.claimed && !r.loaded {
			return true
		}
	}
	return false
}
