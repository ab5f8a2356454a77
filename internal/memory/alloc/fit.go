package alloc

import (
	"slices"

	"github.com/resmgr/resmgr/suballoc"
)

// Fit is how one request chooses among the free ranges of a block that has no rule of its own.
type Fit uint8

// The fits.
const (
	QuickFit Fit = iota
	FirstFit     // the lowest
	BestFit      // the shortest
)

// inBlocksByFit places a range in the oldest of a list's blocks that has room, lent or not.
func (a *Allocator) inBlocksByFit(al *Allocation, l *list, size, align uint64, fit Fit) bool {
	a.reclaimLent(l)
	return slices.ContainsFunc(l.blocks, func(b *Block) bool { return a.usable(b) && b.takeByFit(al, size, align, fit) })
}

// takeByFit is take with a Fit.
func (b *Block) takeByFit(al *Allocation, size, align uint64, fit Fit) bool {
	ranges, free := b.ranges.(*suballoc.TLSF)
	if !free || fit == QuickFit || b.refused || b.draining || b.lent {
		return b.take(al, size, align)
	}
	r, ok := ranges.AllocFit(size, align, [...]suballoc.Fit{FirstFit: suballoc.FirstFit, BestFit: suballoc.BestFit}[fit])
	if ok {
		b.hold(al, r)
	}
	return ok
}
