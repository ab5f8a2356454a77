package engine

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// loadsAtOnce bounds the Sources that are read at the same time, slow ones aside.
const loadsAtOnce = 2

// streaming takes the levels of streams out of vram, and brings them back. This file has its
// bookkeeping. round.go decides what happens when, evict.go shrinks a stream and upgrade.go grows one.
type streaming struct {
	e *Engine
	schedule

	loader    stream.Loader
	upgrades  []*upgrade  // oldest first; some may have been cancelled
	loads     []*upgrade  // those whose Sources have yet to return, cancelled or not
	unstarted []func()    // each starts one of those loads
	fewCores  bool        // see startSoon
	unsaved   []*streamed // some may have ended
	demanded  []*streamed // the same
	deferring int         // streams whose deferred writes can still be applied
	// largestRestore is the most memory that one of those needs to become whole, its load included.
	largestRestore uint64

	inRound      bool   // the program holds no native object that may move
	ceilingSince uint64 // the tick in which the driver last ran out
	everEvicted  bool   // anything has ever been evicted, or made evicted
	unsettled    bool   // the last round left something to do
	uploaded     uint64 // by the upgrades of this round
	pressure     Pressure
	givers       policy.Givers // of the search under way, kept here so that one allocates nothing

	shortfall                     shortfall
	shortfallSince, shortfallSeen uint64 // the first and the latest tick in which a search met it
}

func (st *streaming) start(e *Engine) {
	st.e, st.loader = e, stream.NewLoader(loadsAtOnce)
	st.tick, st.spell = 1, 1
	st.fewCores = e.uploaders != (driver.Uploaders{}) && runtime.GOMAXPROCS(0) <= loadsAtOnce+1
}

func (st *streaming) resourceOf(s *streamed) *resource { return &st.e.resources[s.id] }

// add takes in a stream that is being published.
func (st *streaming) add(s *streamed, id registry.ID) {
	s.id = id
	st.ranking.Add(id, s.priority, int(st.e.registry.Resource(id).Category))
}

// end frees all that a stream holds beside its resource's own backing.
func (st *streaming) end(s *streamed) {
	s.ended = true
	st.dropUpgrade(s)
	st.e.transfers.Cancel(&s.deferred)
	st.forgetContent(s)
	st.account(s, 0, 0)
	st.countDeferring(s, false)
	st.ranking.Remove(s.id)
	if s.tail.object.Handle != 0 {
		st.e.retire(s.tail)
	} else {
		st.e.destroy(&s.tail)
	}
}

// use records a use of a stream. No pass can write one that is evicted, and what is stored is then all that there is of it.
func (st *streaming) use(s *streamed) {
	if s.gpuWrites && s.top == 0 {
		st.forgetContent(s)
	}
	st.noteUse(s)
}

// forgetContent says that the content on the device is about to differ from all that is stored.
func (st *streaming) forgetContent(s *streamed) {
	if s.copy != nil {
		st.e.spill.Release(s.copy)
	}
	s.source, s.copy, s.blank, s.hashes = nil, nil, false, nil
	s.tailFresh = false
	s.version++
}

// rest puts a stream with nothing under way in the state that its levels give it.
func (st *streaming) rest(s *streamed) {
	st.resourceOf(s).failure = nil
	st.e.setState(s.id, s.restingState())
	st.recount(s)
	if s.needsAll() {
		st.wish(s, 1)
	}
}

// retry lets a stream whose Source failed be read again. A failure that no round has seen stays, or the program might never learn of it.
func (st *streaming) retry(s *streamed) {
	if st.resourceOf(s).state == lost {
		st.e.registry.Activity(s.id).Failure = ""
		st.rest(s)
	}
}

// dropFailures is retry for a call that waits, and so gives the error of a load of its own. It reports whether
// that is the next load. If not, an older one is under way, and may yet fail.
func (st *streaming) dropFailures(s *streamed) (all bool) {
	if up := s.upgrade; up != nil && up.loaded && up.err != nil {
		st.cancelUpgrade(s)
	}
	st.retry(s)
	return s.upgrade == nil
}

// recount brings the ranking, the allocator and the accounts up to date with a stream.
func (st *streaming) recount(s *streamed) {
	res := st.resourceOf(s)
	// One that is pending counts as evictable, since it will be by the time that matters.
	var evictable, awaited uint64
	if !s.evicted() && s.pins == 0 && res.state != unsaved && res.place.Placed() && res.place.InVRAM() {
		evictable = res.place.Size()
	}
	res.place.Offer(evictable > 0)
	if res.state.made() && res.state != upgrading {
		st.ranking.Resident(s.id, evictable)
	} else {
		st.ranking.Resident(s.id, 0)
	}

	charge := st.e.registry.Resource(s.id).Bytes
	if up := s.upgrade; up != nil && up.place.Placed() {
		// Its category pays for what it will have. An evicted stream's own place is its tail's.
		charge = up.place.Size() + s.tail.place.Size()
		if s.evicted() {
			charge += res.place.Size()
		}
		up.place.Offer(s.pins == 0)
		if s.pins == 0 {
			evictable += up.place.Size()
		}
	} else if s.pins > 0 && s.top > 0 {
		awaited = s.cost
	}
	st.e.core.Charge(s.id, charge)
	st.account(s, evictable, awaited)
	st.countDeferring(s, !s.deferred.Empty() && res.state != lost)
}

func (st *streaming) account(s *streamed, evictable, awaited uint64) {
	for _, a := range st.e.accountsOf(s.id) {
		a.ChangeEvictable(s.evictable, evictable)
		a.ChangeAwaited(s.awaited, awaited)
	}
	s.evictable, s.awaited = evictable, awaited
}

// restart enters every stream afresh, once a new profile has emptied the accounts.
func (st *streaming) restart() {
	st.ranking = policy.Policy{}
	var used []*streamed
	for s := range st.all {
		s.evictable, s.awaited, s.denials = 0, 0, 0
		s.mayOverdraw = st.lostStandby(s)
		s.Resume()
		st.add(s, s.id)
		st.recount(s)
		if s.needsAll() {
			st.wish(s, 1)
		}
		if s.UsedAt != 0 {
			used = append(used, s)
		}
	}
	// The ranking takes uses in order only: an older one would count as the latest.
	slices.SortStableFunc(used, func(a, b *streamed) int { return cmp.Compare(a.UsedAt, b.UsedAt) })
	for _, s := range used {
		st.ranking.Touch(s.id, s.UsedAt)
	}
	st.retrySaving()
	st.unsettled = true
}

func (st *streaming) all(yield func(*streamed) bool) {
	for id := range st.e.resources {
		if s := st.e.resources[id].stream; s != nil && !yield(s) {
			return
		}
	}
}

// roomGrew is called when a lease rises.
func (st *streaming) roomGrew() { st.unsettled, st.e.tiling.margin = st.unsettled || st.everEvicted, 0 }

// wishing reports whether any stream is growing, or waits to.
func (st *streaming) wishing() bool { return len(st.upgrades)+len(st.urgent)+len(st.wishes) > 0 }

// takePressure returns what there is to tell since it was last called.
func (st *streaming) takePressure() Pressure {
	p, vram := st.pressure, &st.e.ledger.VRAM
	st.pressure = Pressure{}
	p.VRAM, p.Excess = vram.Describe(), vram.Excess()
	p.Short = p.Short || p.Evicted+p.Excess > 0
	return p
}

// describeAll tells the registry where the content of each stream is, and which Sources are slow.
func (st *streaming) describeAll() {
	for s := range st.all {
		st.describe(s)
	}
	for _, v := range st.e.tiling.virtuals {
		v.describe()
	}
	for _, up := range st.loads {
		if s := up.stream; s.upgrade == up && up.slow() {
			st.e.registry.Activity(s.id).Failure = "its source has been asked for levels, and has not answered"
		}
	}
}

func (st *streaming) describe(s *streamed) {
	a, inRAM := st.e.registry.Activity(s.id), s.copy != nil && s.copy.InRAM()
	a.Dropped = s.top
	a.IdleCopy = inRAM && s.top == 0 && (s.pins > 0 || !st.everEvicted)
	switch {
	case !s.evicted():
		a.Elsewhere = ""
	case inRAM:
		a.Elsewhere = report.RAM
	default:
		a.Elsewhere = report.Disk
	}
}

// holdsRAM reports whether loads or uploads are under way, whose RAM will come back.
func (st *streaming) holdsRAM() bool {
	return len(st.upgrades)+st.e.backlog.count(forSubmit) > 0 || st.e.transfers.Behind() || st.e.transfers.Uploading()
}

// awaitsSource reports whether a Source that has not been given up on still holds RAM, though its upgrade may be cancelled.
func (st *streaming) awaitsSource() bool {
	return slices.ContainsFunc(st.loads, func(up *upgrade) bool { return up.err == nil })
}
