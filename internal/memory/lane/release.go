package lane

import (
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/base/prefetch"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// Release ends a plain resource, or else reports false and changes nothing. It takes no shared lock, unless it empties a block.
func (s *Set) Release(h registry.Handle) bool {
	p, sl, gen := s.table.find(h)
	if p == nil {
		return false
	}
	prefetch.Value(sl)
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
	if sl.ticket != nil || sl.state == submitted {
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
	}
	return l.free(sl.loan, sl.rng, sl.shelf)
}

func (l *lane) dropFresh(sl *slot) {
	last := len(l.fresh) - 1
	l.fresh[sl.position], l.fresh[last].position = l.fresh[last], sl.position
	l.fresh[last], l.fresh = nil, l.fresh[:last]
}

// Used is what a Use needs of a plain resource.
type Used struct {
	Object driver.Object
	Size   uint64
}

// Use records that the render thread hands a plain resource out under a ticket, which it validates, and numbers
// if that is new. It reports false for any other, and for a texture whose first operation may not have been sent.
func (s *Set) Use(h registry.Handle, t *Ticket, serial *uint64, texturesReady bool) (used Used, ok bool) {
	p, sl, gen := s.table.find(h)
	if p == nil || !p.lane.lock.LockSoon(lock.Other) {
		return used, false
	}
	l := p.lane
	if s.Open() && sl.is(gen) && (sl.state == plain || sl.state == submitted && texturesReady) {
		if sl.ticket == nil {
			*serial++
			sl.ticket, t.Serial = t, *serial
		}
		atomic.StoreUint32(&t.Valid, 1)
		now := s.frame.Load()
		sl.uses, sl.usedAt = registry.CountUse(sl.uses, now-sl.usedAt), now
		if l.log != nil {
			l.log.Simple(trace.Use, registry.SlotOf(h))
			l.markDirty()
		}
		used, ok = Used{sl.object(), sl.size}, true
	}
	s.leave(l)
	return used, ok
}

// HasPage reports whether the page of handles with a number exists. It needs no lock.
func (s *Set) HasPage(number uint32) bool { return s.table.directory.Get(number) != nil }

// Owns reports whether a handle may be that of a live resource of these lanes. It needs no lock.
func (s *Set) Owns(h registry.Handle) bool {
	p, _, _ := s.table.find(h)
	return p != nil
}
