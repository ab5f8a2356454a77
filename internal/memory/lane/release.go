package lane

import (
	"github.com/resmgr/resmgr/internal/base/prefetch"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// Release ends a plain resource, or else reports false and changes nothing. It takes no shared lock, unless it empties a block or fills its log.
func (s *Set) Release(h registry.Handle) bool {
	p, sl, gen := s.table.find(h)
	if p == nil {
		return false
	}
	prefetch.Value(sl)
	if shown := s.Natives.Find(h); shown != nil {
		prefetch.Value(shown)
	}
	if !p.lane.lock.LockSoon(lock.Other) {
		return false
	}
	l := p.lane
	if !sl.is(gen) || sl.state == adopted || sl.loan.Recalled() || s.isFinding(l, sl) {
		l.lock.Unlock()
		return false
	}
	if l.log != nil {
		l.log.Simple(trace.Release, registry.SlotOf(h))
		l.markDirty()
	}
	l.sites[sl.stack].change--
	loan, emptied := sl.loan, false
	if sl.shown != nil || sl.state == submitted {
		s.retire(l, sl)
	} else {
		emptied = l.destroy(sl)
	}
	s.table.freeSlot(p, sl)
	s.leave(l)

	s.home().follow(l)
	if emptied {
		s.giveBack(loan)
	}
	return true
}

// Expect has the cache fetch what Release will read. A caller that has several to release then waits for them all at once.
func (s *Set) Expect(h registry.Handle) {
	if p, sl, _ := s.table.find(h); p != nil {
		prefetch.Value(sl)
	}
}

// giveBack takes the shared lock, and ends a loan whose block has become empty.
func (s *Set) giveBack(loan *alloc.Loan) {
	s.shared.Lock()
	s.alloc.RecallIfEmpty(loan)
	s.shared.Unlock()
}

// isFinding reports whether the registry has something to note about a release.
func (s *Set) isFinding(l *lane, sl *slot) bool {
	return l.sites[sl.stack].rising || sl.kind < LinearMemory && registry.NeverUsed(sl.uses, s.frame.Load()-sl.usedAt)
}

// destroy frees what the GPU has never seen, and reports whether its block is then empty.
func (l *lane) destroy(sl *slot) bool {
	if sl.state == fresh {
		l.dropFresh(sl)
	}
	if sl.hasOwn {
		l.lock.Discard(sl.object())
	} else if sl.kind >= LinearMemory {
		sl.loan.Raw.Remove(sl.rng.Size - uint64(sl.position))
	}
	return l.free(sl.loan, sl.rng, sl.shelf)
}

func (l *lane) dropFresh(sl *slot) {
	last := len(l.fresh) - 1
	l.fresh[sl.position], l.fresh[last].position = l.fresh[last], sl.position
	l.fresh[last], l.fresh = nil, l.fresh[:last]
}
