package device

import (
	"errors"
	"fmt"
	"math"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// Move is an offer to move an allocation.
type Move struct{ From, To Allocation }

// Defragment allocates better places for up to maxBytes of Movable allocations,
// or for one larger one.
// For each, make a new object in To, copy to it, and call Finish or free From once
// the GPU has finished; or free To, to decline for good. No To is moved on while its From
// lives, so the copies need no order. Call it until it returns none with no move open.
func (a *Allocator) Defragment(maxBytes uint64) ([]Move, error) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if err := c.Bindable(); err != nil {
		return nil, err
	}
	var moves []Move
	for limit := uint64(math.MaxUint64); ; limit = maxBytes {
		from, to, err := c.MoveRaw(limit)
		if err != nil && moves == nil {
			return nil, fmt.Errorf("defragmenting %s: %w", bytesize.Format(maxBytes), err)
		}
		if to == (registry.Handle{}) {
			return moves, nil
		}
		move := Move{describe(c, from), describe(c, to)}
		moves, maxBytes = append(moves, move), maxBytes-min(maxBytes, move.To.Size)
	}
}

// Finish ends a move whose copy is done. From keeps its ID and lies where To did, as the result says, and
// To is stale. A Map of To now counts for From, and those of the old place are undone.
func (a *Allocator) Finish(m Move) (Allocation, error) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	err := c.FinishMove(m.From.handle(), m.To.handle())
	if err != nil && !errors.Is(err, ErrCorrupted) {
		return Allocation{}, fmt.Errorf("finishing a move: %w", err)
	}
	return describe(c, m.From.handle()), err
}

// CompactOptions says what a Compaction moves.
type CompactOptions struct {
	_ [0]func() // not comparable, so that it can gain any field

	// Pool is the one to pack, which is not Linear. If it is nil, all that is in no pool is packed.
	Pool *Pool
	// Fast moves nothing twice, and takes any range of a fuller block rather than its lowest.
	Fast bool
	// MaxBytes and MaxMoves limit each pass, unless they are 0. An allocation above MaxBytes stays.
	MaxBytes uint64
	MaxMoves int
}

// Compaction packs allocations, Movable or not, toward the starts of the fullest
// blocks. It opens no block, and leaves dedicated memory alone. It needs no Close.
type Compaction memory.Compaction

// NewCompaction prepares for passes. Other calls may go on between and during them.
func (a *Allocator) NewCompaction(opts CompactOptions) (*Compaction, error) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if err := c.Bindable(); err != nil {
		return nil, err
	}
	k, err := c.NewCompaction((*memory.Pool)(opts.Pool), memory.PassLimits{Fast: opts.Fast, MaxBytes: opts.MaxBytes, MaxMoves: opts.MaxMoves})
	return (*Compaction)(k), err
}

// Pass offers moves as Defragment does. One that is declined is not offered again by this
// Compaction. All is packed once it returns none with no move open.
func (k *Compaction) Pass() ([]Move, error) {
	if k == nil || (*memory.Compaction)(k).Core() == nil {
		return nil, memory.Invalid("Compaction", "it does not come from NewCompaction")
	}
	c := (*memory.Compaction)(k).Core()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if c.Broken != nil {
		return nil, c.Broken
	}
	opened, err := (*memory.Compaction)(k).Pass()
	var moves []Move
	for _, m := range opened {
		moves = append(moves, Move{describe(c, m.From), describe(c, m.To)})
	}
	return moves, err
}
