// Package wanted knows which tiles of a virtual texture are needed. It is plain data.
//
// The program asks for tiles. Under a bias of b, the ancestor b levels above each stands in for it,
// and a tile is needed if it stands in for one or is an ancestor of one that does. So each tile has
// a reach: how many levels it spans down to the finest tile that is asked for beneath it, its own
// included. It is needed if its reach is above the bias. Roots are always resident, and have no reach.
package wanted

import (
	"math/bits"
	"slices"

	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/engine/policy"
)

// Origin says who asks. A tile is asked for while either does.
type Origin uint8

// The origins.
const (
	Shaders Origin = iota
	Host
)

// Watcher is told of each change to a Set.
type Watcher interface {
	Asked(tile int, on bool)
	// Reached says that a tile's reach has changed.
	Reached(tile int)
}

// Set is the tiles that are asked for. A change costs time only for the tiles that it affects.
type Set struct {
	layout  *pagetable.Layout
	asked   [2]Bits // by Origin
	reach   []uint8
	byReach [policy.MostBias + 2]int // the number of tiles; that for 0 means nothing
}

// NewSet returns an empty set.
func NewSet(l *pagetable.Layout) Set {
	return Set{layout: l, asked: [2]Bits{NewBits(l.Count()), NewBits(l.Count())}, reach: make([]uint8, l.Count())}
}

// Reach returns a tile's reach, which is 0 if nothing beneath it is asked for.
func (s *Set) Reach(tile int) int { return int(s.reach[tile]) }

// Needed returns how many tiles are needed under a bias.
func (s *Set) Needed(bias int) (count int) {
	for _, n := range s.byReach[bias+1:] {
		count += n
	}
	return count
}

// Asked reports whether a tile itself is asked for.
func (s *Set) Asked(tile int) bool { return s.asked[Shaders].Has(tile) || s.asked[Host].Has(tile) }

// Replace takes all that one origin now asks for. Bits beyond the last tile are ignored.
func (s *Set) Replace(from Origin, now Bits, w Watcher) {
	old, other := s.asked[from], s.asked[1-from]
	for i, word := range now[:len(old)] {
		if word == old[i] {
			continue
		}
		changed := (word ^ old[i]) &^ other[i]
		old[i] = word
		for ; changed != 0; changed &= changed - 1 {
			if tile := 32*i + bits.TrailingZeros32(changed); tile >= s.layout.Roots() && tile < len(s.reach) {
				w.Asked(tile, old.Has(tile))
				s.update(tile, w)
			}
		}
	}
}

// update works out the reach of a tile again, and of its ancestors as far as that changes.
func (s *Set) update(tile int, w Watcher) {
	for t := s.layout.Tile(tile); tile >= s.layout.Roots(); tile = s.layout.Index(t) {
		reach := s.reachOfChildren(t)
		if reach > 0 || s.Asked(tile) {
			reach++
		}
		if reach == s.reach[tile] {
			return
		}
		s.byReach[s.reach[tile]]--
		s.byReach[reach]++
		s.reach[tile] = reach
		w.Reached(tile)
		across, down := s.layout.Grid(t.Level + 1)
		t.Level, t.X, t.Y = t.Level+1, min(t.X/2, across-1), min(t.Y/2, down-1)
	}
}

// reachOfChildren returns the greatest among them.
func (s *Set) reachOfChildren(t pagetable.Tile) (most uint8) {
	if t.Level == 0 {
		return 0
	}
	// The last column and row also cover what halving an odd side leaves over.
	across, down := s.layout.Grid(t.Level)
	right, bottom := s.layout.Grid(t.Level - 1)
	if t.X < across-1 {
		right = 2*t.X + 2
	}
	if t.Y < down-1 {
		bottom = 2*t.Y + 2
	}
	for y := 2 * t.Y; y < bottom; y++ {
		row := s.layout.Index(pagetable.Tile{Level: t.Level - 1, Layer: t.Layer, Y: y})
		for _, reach := range s.reach[row+2*t.X : row+right] {
			most = max(most, reach)
		}
	}
	return most
}

// Differs reports whether the host asks for anything else than some tiles.
func (s *Set) Differs(tiles Bits) bool { return !slices.Equal(s.asked[Host], tiles) }
