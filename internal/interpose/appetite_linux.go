package interpose

import "time"

const (
	lackMemory  = 2 * time.Second // for which an allocation that did not fit counts as wanted
	startupTime = 2 * time.Second // in which a program that reads its budget wants all that it can get
	maxHeadroom = 64 << 20        // of a program that uses next to nothing
)

// need is what a run's demand depends on.
type need struct {
	active                bool // some process counts against the lease
	readsBudget           bool
	taken, most, capacity uint64
}

// appetite decides how much a run asks a daemon for.
//
// A program that keeps within its budget never shows that it could use more. So one that reads its budget
// demands the whole pool. Of that it wants twice its peak and an eighth of the pool, which lets it grow
// even if it fills only half of its budget. Any other wants what it takes, and demands a quarter more.
type appetite struct {
	asked, peak uint64
	lack        uint64
	lackedAt    time.Time
	readSince   time.Time
}

// lacked says that an allocation needs a lease of so many bytes.
func (a *appetite) lacked(bytes uint64, now time.Time) {
	if bytes >= a.lack || now.Sub(a.lackedAt) > lackMemory {
		a.lack, a.lackedAt = bytes, now
	}
}

// demand returns the lease to ask for, and the part of it that does not yield to what others want.
func (a *appetite) demand(n need, now time.Time) (demand, want uint64) {
	if !n.active {
		*a = appetite{}
		return 0, 0
	}
	a.peak, want = max(a.peak, n.taken), n.taken
	if now.Sub(a.lackedAt) <= lackMemory {
		want = max(want, a.lack)
	}
	if n.readsBudget {
		if a.readSince.IsZero() {
			a.readSince = now
		}
		if now.Sub(a.readSince) <= startupTime {
			return n.most, n.most
		}
		return n.most, min(max(want, 2*a.peak+n.capacity/8), n.most)
	}
	// The figure stays until half of the headroom is used or as much again is spare, so that it seldom changes.
	headroom := max(want/4, min(n.capacity/64, maxHeadroom))
	if a.asked < want+headroom/2 || a.asked > want+2*headroom {
		a.asked = want + headroom
	}
	return min(a.asked, n.most), min(want, n.most)
}
