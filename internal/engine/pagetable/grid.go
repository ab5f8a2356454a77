package pagetable

// Grid is the slots of an atlas.
type Grid struct{ Across, Down, Layers int }

// FitGrid returns the grid of the fewest layers that comes closest to a count of slots without passing it.
func FitGrid(slots, mostAcross, mostDown int) (best Grid) {
	layers := ceilDiv(slots, mostAcross*mostDown)
	for across := 1; across <= mostAcross; across++ {
		g := Grid{Across: across, Down: min(slots/layers/across, mostDown), Layers: layers}
		if g.Count() > best.Count() || g.Count() == best.Count() && across <= g.Down {
			best = g
		}
	}
	return best
}

// Count returns the number of slots.
func (g Grid) Count() int { return g.Across * g.Down * g.Layers }

// Slot returns the slot with an index.
func (g Grid) Slot(index int) Slot {
	row := index / g.Across
	return Slot{X: index % g.Across, Y: row % g.Down, Layer: row / g.Down}
}
