package policy

import "container/heap"

// Victims is a kind of resource that can give memory to a claim.
type Victims uint8

// The kinds of victim.
const (
	// LongUnused resources were used neither in this tick nor in the one before.
	LongUnused Victims = iota
	// Unused resources were not used in this tick. The Policy ranks both kinds.
	Unused
	// SlowUpgrades hold a place for levels whose Source is slow to give them.
	SlowUpgrades
	// Active resources were used or prefetched in this tick. Givers ranks them.
	Active
	// Upgrades hold a place for levels that are on their way.
	Upgrades
)

var (
	betweenFrames = []Victims{Unused, SlowUpgrades, Active, Upgrades}
	// A call that waits runs before its frame has used all that it will. What the frame
	// before used is likely among that, and so goes only after the upgrades.
	duringFrames = []Victims{LongUnused, SlowUpgrades, Upgrades, Unused, Active}
)

// Order lists the kinds of victim, from the first to be evicted to the last.
func Order(inRound bool) []Victims {
	if inRound {
		return betweenFrames
	}
	return duringFrames
}

// Giver is an Active resource.
type Giver struct {
	ID uint32
	Standing
	// Prefetched is 0 for a resource in use. For one that was only prefetched, it rises with the time of that.
	Prefetched int
}

func (g *Giver) before(other *Giver) bool {
	switch {
	case g.Prefetched == 0 && other.Prefetched == 0:
		return g.GivesBefore(other.Standing)
	case g.Prefetched == 0 || other.Prefetched == 0:
		return other.Prefetched == 0
	case g.Priority != other.Priority:
		return g.Priority < other.Priority
	}
	return g.Prefetched > other.Prefetched
}

// Givers ranks the Active resources that one claim may take from. Those that were
// only prefetched come first, and never give to another prefetch. The zero value is ready.
type Givers struct {
	claim Claim
	heap  giverHeap
}

// Reset empties the ranking, for a new claim.
func (g *Givers) Reset(claim Claim) { g.claim, g.heap = claim, g.heap[:0] }

// Offer ranks a resource, if the claim may take from it.
func (g *Givers) Offer(giver Giver) {
	allowed := g.claim.MayTake(giver.Standing)
	if giver.Prefetched != 0 {
		allowed = g.claim.Must || g.claim.InUse
	}
	if allowed {
		g.heap = append(g.heap, giver)
		heap.Fix(&g.heap, len(g.heap)-1)
	}
}

// Next removes the resource that gives first.
func (g *Givers) Next() (Giver, bool) {
	if len(g.heap) == 0 {
		return Giver{}, false
	}
	first := g.heap[0]
	heap.Pop(&g.heap)
	return first, true
}

// giverHeap is a heap.Interface. Values do not pass through Push and Pop, which would allocate.
type giverHeap []Giver

func (h *giverHeap) Len() int           { return len(*h) }
func (h *giverHeap) Less(i, j int) bool { return (*h)[i].before(&(*h)[j]) }
func (h *giverHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *giverHeap) Push(any)           {}

func (h *giverHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
