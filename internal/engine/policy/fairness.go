package policy

import "cmp"

// When the textures of one frame do not all fit, they share the shortage. A
// texture's deficit is how many levels it is short of the one that it wants. A
// claim takes a level only from one that is then no worse off than the claimant
// will be, so every exchange evens the deficits out, and they come to rest.

// Standing is what a resource in use holds.
type Standing struct {
	Priority, Deficit int
	Size              uint64
	Whole             bool // it cannot lose some levels only
}

// GivesBefore orders those that give: the lowest priority, the best off, the largest.
func (s Standing) GivesBefore(o Standing) bool {
	return cmp.Or(cmp.Compare(s.Priority, o.Priority), cmp.Compare(s.Deficit, o.Deficit), cmp.Compare(o.Size, s.Size)) < 0
}

// Claim is a wish for memory.
type Claim struct {
	Priority, Deficit int
	InUse             bool // not merely prefetched
	Must              bool // no lower detail will do
}

// Compare orders claims, the neediest first.
func (c Claim) Compare(o Claim) int {
	rank := func(c Claim) int {
		switch {
		case c.Must:
			return 0
		case c.InUse:
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(rank(c), rank(o)), cmp.Compare(o.Priority, c.Priority), cmp.Compare(o.Deficit, c.Deficit))
}

// Step returns the claim with the deficit to try for next: straight to the
// common bias, and from there one level at a time.
func (c Claim) Step(bias int) Claim {
	if c.Deficit = min(c.Deficit-1, bias); c.Must {
		c.Deficit = 0
	}
	return c
}

// Standing returns what a claim from Step holds once it is met.
func (c Claim) Standing() Standing { return Standing{Priority: c.Priority, Deficit: c.Deficit} }

// MayTake reports whether a claim from Step may take a level from a resource in use.
func (c Claim) MayTake(s Standing) bool {
	switch {
	case c.Must, s.Deficit < 0:
		return true
	case !c.InUse, s.Whole:
		return false
	}
	return s.Priority < c.Priority || s.Priority == c.Priority && s.Deficit < c.Deficit
}

// MostBias leaves any texture with its tail alone.
const MostBias = 16

// Bias returns the least deficit, common to all, at which their total fits the room, or else MostBias.
func Bias(room uint64, total func(bias int) uint64) (bias int) {
	for bias < MostBias && total(bias) > room {
		bias++
	}
	return bias
}
