package interpose

import (
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const (
	lackMemory  = 2 * time.Second // for which an allocation that did not fit counts as demand
	startupTime = 2 * time.Second // in which a program that reads its budget asks for all, whoever else is there
	maxHeadroom = 64 << 20        // of a program that uses next to nothing
)

// need is what a run's demand depends on.
type need struct {
	active      bool // some process counts against the lease
	readsBudget bool
	taken, most uint64
	priority    uint64
	grant       wire.Grant
}

// appetite decides how much a run asks a daemon for.
//
// A program that keeps within its budget never shows that it wants more. So one that reads its budget asks for
// the whole pool. Once another client may be short, it asks for little over twice its peak and an eighth of the pool,
// which leaves room to grow for one that fills only half of its budget.
// Any other asks for a quarter more than it takes.
type appetite struct {
	asked, peak uint64
	lack        uint64
	lackedAt    time.Time
	readSince   time.Time
	modest      bool
}

// lacked says that an allocation needs a lease of so many bytes.
func (a *appetite) lacked(bytes uint64, now time.Time) {
	if bytes >= a.lack || now.Sub(a.lackedAt) > lackMemory {
		a.lack, a.lackedAt = bytes, now
	}
}

func (a *appetite) demand(n need, now time.Time) uint64 {
	if !n.active {
		*a = appetite{}
		return 0
	}
	want := n.taken
	if now.Sub(a.lackedAt) <= lackMemory {
		want = max(want, a.lack)
	}
	a.peak = max(a.peak, n.taken)
	if n.readsBudget {
		if a.readSince.IsZero() {
			a.readSince = now
		}
		// A client that is short has a weight of at least 1, and as much for it as this one has.
		g := n.grant
		crowded := g.Target < n.most && g.Capacity-g.Target >= g.Target/n.priority
		if a.modest = a.modest || crowded && now.Sub(a.readSince) > startupTime; !a.modest {
			return n.most
		}
		want = max(want, 2*a.peak+g.Capacity/8)
	}
	// The figure stays until half of the headroom is used or as much again is spare, so that it seldom changes.
	headroom := max(want/4, min(n.grant.Capacity/64, maxHeadroom))
	if a.asked < want+headroom/2 || a.asked > want+2*headroom {
		a.asked = want + headroom
	}
	return min(a.asked, n.most)
}
