package memory

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// Compaction packs the program's own memory in the blocks that it has. The public device.Compaction is defined as this type.
type Compaction struct {
	_ [0]func() // not comparable, so that it can gain any field

	core    *Core
	pool    *alloc.Pool
	limits  PassLimits
	packing alloc.Packing
	// offered has where memory was when it was last offered a move. If it is still there, the move is open or was declined.
	offered map[registry.Handle]trace.Where
}

// PassLimits are those of a device.CompactOptions, which documents them.
type PassLimits struct {
	Fast     bool
	MaxBytes uint64
	MaxMoves int
}

// NewCompaction starts on a pool or, if that is nil, on all that is in no pool. It needs the lock.
func (c *Core) NewCompaction(p *Pool, limits PassLimits) (*Compaction, error) {
	pool, err := p.In(c)
	switch {
	case err != nil:
		return nil, err
	case limits.MaxMoves < 0:
		return nil, Invalid("MaxMoves", "%d is negative", limits.MaxMoves)
	case pool != nil && pool.Linear():
		return nil, fmt.Errorf("pool %q is Linear, so nothing in it can move: %w", pool.Name(), errors.ErrUnsupported)
	}
	limits.MaxBytes, limits.MaxMoves = cmp.Or(limits.MaxBytes, math.MaxUint64), cmp.Or(limits.MaxMoves, math.MaxInt)
	return &Compaction{core: c, pool: pool, limits: limits, offered: map[registry.Handle]trace.Where{}}, nil
}

// Core returns whose memory it is, or nil for a zero Compaction.
func (k *Compaction) Core() *Core { return k.core }

// Move is memory and the place that it is offered.
type Move struct{ From, To registry.Handle }

// Pass opens the next moves. It may unlock.
func (k *Compaction) Pass() (moves []Move, err error) {
	c, bytes := k.core, k.limits.MaxBytes
	for _, id := range k.candidates() {
		req := c.requestLike(id)
		if !k.limits.Fast {
			req.Fit = alloc.FirstFit
		}
		var place alloc.Allocation
		if req.Size > bytes || !k.packing.PlaceEarlier(c.Alloc, &place, &c.raw[id].place, &req) {
			continue
		}
		from := c.Registry.First(id)
		holder, _ := c.Registry.Get(from)
		k.offered[from] = c.raw[id].place.Where()
		moves, bytes = append(moves, Move{from, c.openMove(holder, &place, &req)}), bytes-req.Size
		if len(moves) == k.limits.MaxMoves {
			break
		}
	}
	if !c.Poison {
		return moves, nil
	}
	for _, m := range moves {
		err = cmp.Or(c.poisonNew(m.To), err)
	}
	// Some may have been freed meanwhile.
	moves = slices.DeleteFunc(moves, func(m Move) bool {
		_, _, gone := c.moveBetween(m.From, m.To)
		if target, stale := c.rawHolder(m.To); stale == nil && cmp.Or(gone, err) != nil {
			c.freeRaw(target)
		}
		return cmp.Or(gone, err) != nil
	})
	return moves, err
}

// candidates lists the memory that may move, from the end of the packing to its start.
func (k *Compaction) candidates() (ids []registry.ID) {
	c := k.core
	if k.pool == nil {
		c.Alloc.RecallAll()
		c.Registry.AdoptAll()
	}
	k.packing.Extend(c.Alloc, k.pool)
	for id, record := range c.Registry.Live {
		if !record.Raw() {
			continue
		}
		r := &c.raw[id]
		at, offered := k.offered[c.Registry.First(id)]
		if _, ok := k.packing.Rank(&r.place); ok && c.moving(r) == nil && (!offered || !k.limits.Fast && at != r.place.Where()) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(x, y registry.ID) int {
		first, second := &c.raw[x].place, &c.raw[y].place
		firstRank, _ := k.packing.Rank(first)
		secondRank, _ := k.packing.Rank(second)
		return cmp.Or(cmp.Compare(secondRank, firstRank), cmp.Compare(second.Offset(), first.Offset()))
	})
	return ids
}
