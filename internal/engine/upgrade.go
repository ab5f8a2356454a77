package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// A stream that comes back within so many ticks of an eviction is counted as ping-ponging.
const pingPongTicks = 60

// upgrade brings a stream's levels from top on back. It holds their place while a goroutine
// reads those that are missing. If that is slow, the place may be taken, and is then found again.
type upgrade struct {
	stream  *streamed
	top     int
	place   alloc.Allocation
	payload transfer.Payload
	load    stream.Load

	// Where the levels go by the device's Uploaders, it has its object and waits for them before it is installed.
	object   driver.Object
	writes   transfer.List
	uploaded uint64 // the bytes of the payload, which is then theirs

	loaded bool          // the Source has returned
	done   chan struct{} // closed with that, for those who wait without the lock
	err    error
}

func (up *upgrade) slow() bool { return !up.loaded && up.load.Overdue() > 0 }

// startUpgrade finds a place and RAM for a stream's levels from top on, and starts to read them. It may unlock.
func (st *streaming) startUpgrade(s *streamed, top int, claim policy.Claim) error {
	e := st.e
	search := search{e: e, Claim: claim, self: s}
	up := upgrade{stream: s, top: top}
	err := search.placeLevels(&up.place, top)
	if err == nil && !s.ended && !s.blank {
		up.payload, err = search.loadBuffer(s.Offset(s.top) - s.Offset(top))
	}
	s.Outbid = err != nil && (s.Outbid || search.tookOften)
	if err != nil || s.ended {
		e.transfers.Discard(up.payload)
		e.undo(&backing{place: up.place})
		if !s.ended {
			st.recount(s)
		}
		return err
	}

	s.upgrade = &upgrade{stream: s, top: top, place: up.place, payload: up.payload, loaded: s.blank, done: make(chan struct{})}
	st.upgrades = append(st.upgrades, s.upgrade)
	e.setState(s.id, upgrading)
	st.recount(s)
	e.ledger.MarkPeak()
	if s.ShrunkAt != 0 && st.tick-s.ShrunkAt < pingPongTicks {
		a := e.registry.Activity(s.id)
		a.PingPongs = min(a.PingPongs+1, a.Evictions) // one eviction may be undone in several steps
	}
	if !s.blank {
		st.startLoad(s.upgrade)
	}
	return nil
}

// startLoad has a goroutine fill an upgrade's payload. That touches only what never changes.
func (st *streaming) startLoad(up *upgrade) {
	s := up.stream
	from, kept, hashes := s.source, s.copy, s.hashes
	if kept != nil {
		from = kept
		st.e.spill.Retain(kept)
	}
	st.loads = append(st.loads, up)
	read := func() error { return s.Read(from, up.payload.Bytes, up.top, hashes) }
	st.unstarted = append(st.unstarted, func() { st.loader.Start(&up.load, read, func(err error) { st.endLoad(up, kept, err) }) })
	st.startSoon()
}

// endLoad takes the lock, on the goroutine of a load whose Source has returned. That may be long after Close.
func (st *streaming) endLoad(up *upgrade, kept *spill.Copy, err error) {
	e, s := st.e, up.stream
	e.mu.Lock()
	defer e.mu.Unlock()
	if kept != nil {
		e.spill.Release(kept)
	}
	st.loads = slices.DeleteFunc(st.loads, func(other *upgrade) bool { return other == up })
	gaveUp := up.err != nil
	up.loaded, up.err = true, err
	close(up.done)
	if s.upgrade != up {
		e.transfers.Discard(up.payload)
	}
	switch {
	case s.ended:
		e.closeHostMemory()
	case gaveUp:
		st.retry(s) // it does answer after all
	case s.upgrade == up && up.load.Overdue() > 0:
		e.registry.Activity(s.id).Failure = ""
	}
}

// awaitLoad waits for a load's Source to return, and reports whether it did in time. It may unlock.
func (st *streaming) awaitLoad(up *upgrade, most time.Duration) bool {
	st.startGoroutines()
	st.e.mu.Unlock()
	defer st.e.mu.Lock()
	select {
	case <-up.done:
		return true
	case <-time.After(most):
		return false
	}
}

// awaitLoads waits, for some time in all, until no Source is being read. It may unlock.
func (st *streaming) awaitLoads(most time.Duration) {
	for _, up := range st.loads {
		up.load.Cancel()
	}
	deadline := time.Now().Add(most)
	for len(st.loads) > 0 && st.awaitLoad(st.loads[0], time.Until(deadline)) {
		continue
	}
}

// dropUpgrade frees what a stream's upgrade holds, if it has one. A Source that is still reading keeps its payload.
func (st *streaming) dropUpgrade(s *streamed) {
	up := s.upgrade
	if up == nil {
		return
	}
	s.upgrade = nil
	up.load.Cancel()
	if up.loaded {
		st.e.transfers.Discard(up.payload)
	}
	e, next := st.e, backing{place: up.place, object: up.object}
	elsewhere := s.ended && e.info.RenderThreadOnly && up.object.Handle != 0
	if e.transfers.Forsake(&up.writes, e.timeline.Open()) || elsewhere {
		e.retire(next)
	} else {
		e.destroy(&next)
	}
}

func (st *streaming) cancelUpgrade(s *streamed) {
	st.dropUpgrade(s)
	st.rest(s)
}

// lose ends an upgrade whose levels cannot be had. That is the resource's error, and not the frame's.
func (st *streaming) lose(s *streamed, cause error) {
	st.dropUpgrade(s)
	st.resourceOf(s).failure = cause
	st.e.registry.Activity(s.id).Failure = cause.Error()
	st.e.setState(s.id, lost)
	st.recount(s)
}

// giveUpOn takes a Source that does not return as failed, until it does. Its payload can no
// longer be used or unmapped, so it stops counting against the budget.
func (st *streaming) giveUpOn(up *upgrade) {
	up.err = fmt.Errorf("its source has not answered in %v: %w", up.load.Overdue().Round(time.Millisecond), driver.ErrTimeout)
	st.e.transfers.WriteOff(&up.payload)
	if s := up.stream; s.upgrade == up {
		st.lose(s, up.err)
	}
}

// giveUpOnSources gives up on each Source that is overdue by more than some time. One whose upgrade is cancelled holds RAM too.
func (st *streaming) giveUpOnSources(after time.Duration) {
	for _, up := range st.loads {
		if up.err == nil && up.load.Overdue() > after {
			st.giveUpOn(up)
		}
	}
	st.e.tiling.giveUpOnSources(after)
}

// finishUpgrade takes a loaded upgrade one step on. It may unlock.
// It uploads or installs one whose place is free, and finds a place again for one that lost its own.
func (st *streaming) finishUpgrade(s *streamed, claim policy.Claim) error {
	e, up := st.e, s.upgrade
	switch {
	case up.err != nil:
		st.lose(s, up.err)
		return nil //nolint:nilerr // it is now the resource's error
	case !up.place.Placed():
		return st.replaceUpgrade(s, claim)
	}
	req, spec := s.request(up.top, e.registry.Name(s.id)), s.Spec.From(up.top)
	req.NoSpill = e.ledger.VRAM.Evictable() > s.evictable
	next := backing{place: up.place, object: up.object}
	s.upgrade = nil // so that nothing else frees the place while the object is made
	if !up.writes.Empty() {
		e.transfers.Commit(&up.writes, next.object, &spec)
		st.install(up, next)
		return nil
	}
	if err := e.makeFor(e.refTo(s.id), &next, &req, &spec); err != nil || s.ended {
		e.transfers.Discard(up.payload)
		if s.ended {
			return nil
		}
		st.rest(s)
		if errors.Is(err, driver.ErrOutOfMemory) && e.lowerCeiling() && req.NoSpill {
			return nil // it is still wished for, and is tried again under the ceiling
		}
		return err
	}

	if w := firstWrite(&spec, up.payload); e.transfers.Upload(&up.writes, &w, next.object, &spec, e.fills(&spec)) {
		up.place, up.object = next.place, next.object
		up.payload, up.uploaded = transfer.Payload{}, uint64(len(up.payload.Bytes))
		e.registry.Activity(s.id).Uploaded += up.uploaded
		s.upgrade = up
		st.recount(s)
		st.startSoon()
		return nil
	}
	st.install(up, next)
	return nil
}

// install ends an upgrade, by making its backing the stream's own.
func (st *streaming) install(up *upgrade, next backing) {
	e, s := st.e, up.stream
	if old := e.install(s.id, next, up.top, up.uploaded == 0); old.place.Placed() {
		e.retire(old)
	}
	if up.payload.Bytes != nil {
		spec := s.Spec.From(up.top)
		e.queueWrite(s.id, firstWrite(&spec, up.payload))
	}
	if s.top == 0 {
		s.denials = 0
		st.applyDeferred(s)
	}
	st.rest(s)
}

// replaceUpgrade finds a new place for a loaded upgrade, or else cancels it. It may unlock.
func (st *streaming) replaceUpgrade(s *streamed, claim policy.Claim) error {
	search := search{e: st.e, Claim: claim, self: s}
	var place alloc.Allocation
	err := search.placeLevels(&place, s.upgrade.top)
	switch {
	case s.ended:
		st.e.undo(&backing{place: place})
	case err != nil:
		st.cancelUpgrade(s)
	default:
		s.upgrade.place = place
		st.recount(s)
	}
	return err
}

// restore takes one step toward all of a stream being resident, waiting if need be. It may unlock.
func (st *streaming) restore(s *streamed) error {
	e, up := st.e, s.upgrade
	claim := policy.Claim{Must: true, Priority: s.priority}
	switch {
	case st.resourceOf(s).state == lost:
		return st.resourceOf(s).failure
	case up == nil:
		return st.startUpgrade(s, 0, claim)
	case !up.loaded:
		if !st.awaitLoad(up, e.opts.Timeout) {
			return fmt.Errorf("its source gave nothing in %v: %w", e.opts.Timeout, driver.ErrTimeout)
		}
		return nil
	case !up.place.Placed() || e.alloc.Ready(&up.place):
		return st.finishUpgrade(s, claim)
	}
	if err := e.poll(); err != nil || s.upgrade != up || e.alloc.Ready(&up.place) {
		return err
	}
	more, err := e.reclaim()
	if err == nil && !more && s.upgrade == up { // its place is not free until this frame ends
		if e.frozen() { // and no other could be made free
			return ErrPending
		}
		st.cancelUpgrade(s)
	}
	return err
}
