package wanted

// A view that only just fits must do so for this many ticks in a row before detail returns.
const calmTicks = 30

// Bias is by how many levels all tiles of a texture fall short. It rises at once and falls
// with reluctance, so that a view at the edge of the budget does not flicker.
type Bias struct {
	Levels int
	calm   int // ticks in a row in which a lower one would have fitted
}

// Fit is the least bias at which all fits in some room, and the least at which it fits with ease.
type Fit struct{ Tight, Easy int }

// Follow moves the bias on by one tick.
func (b *Bias) Follow(fit Fit) {
	b.Levels = min(b.Levels, fit.Easy)
	if b.calm++; fit.Tight >= b.Levels || b.calm >= calmTicks {
		b.Levels, b.calm = fit.Tight, 0
	}
}

// MayFall reports whether the bias will fall if nothing changes.
func (b *Bias) MayFall() bool { return b.calm > 0 }
