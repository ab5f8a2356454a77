package suballoc

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A planner stacks items from offset 0 upward, always taking next the one that
// would lie lowest. An order of the items breaks the many ties, and so decides
// the plan. The planner tries a few natural orders, then moves one item at a
// time within the best of them, and keeps each move that does no harm.
type planner struct {
	items   []Item
	bound   uint64 // no plan is smaller
	waiting []waiter
	offsets []uint64
	work    int // what is left, in visits to a waiter

	best       []uint64 // nil until a plan fits in 64 bits
	bestSize   uint64
	overflowed int // an item that did not
}

// A waiter is an item not yet placed.
type waiter struct {
	floor      uint64 // its lowest offset above the placed items that it meets
	start, end int
	item       int
}

const maxWork = 250_000_000

// naturalOrders put first what is hardest to fit later.
var naturalOrders = [...]func(a, b Item) int{
	func(a, b Item) int { return cmp.Or(cmp.Compare(b.steps(), a.steps()), cmp.Compare(b.Size, a.Size)) },
	func(a, b Item) int { return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(b.steps(), a.steps())) },
	func(a, b Item) int {
		return cmp.Compare(float64(b.Size)*float64(b.steps()), float64(a.Size)*float64(a.steps()))
	},
	func(a, b Item) int { return cmp.Or(cmp.Compare(b.Align, a.Align), cmp.Compare(b.steps(), a.steps())) },
	func(a, b Item) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) },
	func(a, b Item) int { return cmp.Or(cmp.Compare(b.End, a.End), cmp.Compare(a.Start, b.Start)) },
}

func (it Item) steps() uint { return uint(it.End - it.Start) }

func newPlanner(items []Item, bound uint64) *planner {
	// A frame's passes are planned while the user waits, and a larger set ahead of time.
	n := int64(min(len(items), 1000))
	attempts := max(400, n*n*n/500)
	return &planner{
		items: items, bound: bound, waiting: make([]waiter, len(items)), offsets: make([]uint64, len(items)),
		work: int(min(attempts*n*n/2, maxWork)),
	}
}

func (p *planner) done() bool { return p.work <= 0 || (p.best != nil && p.bestSize == p.bound) }

func (p *planner) search() {
	var order []int
	least := uint64(math.MaxUint64)
	for _, compare := range naturalOrders {
		o := sortedBy(p.items, compare)
		if excess, ok := p.stack(o, least); ok || order == nil {
			order, least = o, excess
		}
		if p.done() {
			return
		}
	}
	var rng sequence
	for !p.done() {
		from, to := rng.below(len(order)), rng.below(len(order))
		move(order, from, to)
		if excess, ok := p.stack(order, least); ok {
			least = excess
		} else {
			move(order, to, from)
		}
	}
}

func move(order []int, from, to int) {
	item := order[from]
	if from < to {
		copy(order[from:], order[from+1:to+1])
	} else {
		copy(order[to+1:], order[to:from])
	}
	order[to] = item
}

// stack places every item and keeps the plan if it is the smallest yet. It
// returns the sum of how far items end above the bound, which shows progress
// where the size alone does not, and gives up once that exceeds limit.
func (p *planner) stack(order []int, limit uint64) (excess uint64, ok bool) {
	waiting := p.waiting
	for k, i := range order {
		waiting[k] = waiter{start: p.items[i].Start, end: p.items[i].End, item: i}
	}
	var size uint64
	for next := 0; len(waiting) > 0; {
		p.work -= min(len(waiting), p.work)
		w := waiting[next]
		top, carry := bits.Add64(w.floor, p.items[w.item].Size, 0)
		if carry != 0 {
			p.overflowed = w.item
			return math.MaxUint64, false
		}
		if top > p.bound {
			if excess = saturatingAdd(excess, top-p.bound); excess > limit {
				return excess, false
			}
		}
		p.offsets[w.item], size = w.floor, max(size, top)
		copy(waiting[1:], waiting[:next])
		waiting = waiting[1:]
		next = p.lift(waiting, w.start, w.end, top)
	}
	if p.best == nil || size < p.bestSize {
		p.best, p.bestSize = slices.Clone(p.offsets), size
	}
	return excess, true
}

// lift raises to top the waiters that are live between start and end, and
// returns the first of the lowest.
func (p *planner) lift(waiting []waiter, start, end int, top uint64) (lowest int) {
	least := uint64(math.MaxUint64)
	for k := range waiting {
		w := &waiting[k]
		if w.start < end && start < w.end && w.floor < top {
			w.floor = saturatingAdd(top, padding(top, max(p.items[w.item].Align, 1)))
		}
		if w.floor < least {
			lowest, least = k, w.floor
		}
	}
	return lowest
}

func saturatingAdd(a, b uint64) uint64 {
	sum, carry := bits.Add64(a, b, 0)
	return sum | -carry
}
