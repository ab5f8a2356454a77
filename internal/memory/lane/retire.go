package lane

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/suballoc"
)

// What the GPU may still use stays in its lane when it is released. Later creates there free it, a few
// at a time, so that the render thread has nothing to do for it. It takes over only what they leave.

// retiring is a released resource that waits for its epoch.
type retiring struct {
	loan         *alloc.Loan
	rng          suballoc.Range
	handle, view uint64 // 0 unless it has an object of its own
	layout       uint32
	kind         Kind
	shelf        uint8
}

func (r *retiring) object() driver.Object {
	return driver.Object{Handle: r.handle, View: r.view, Layout: r.layout, Texture: r.kind == Texture}
}

func (s *Set) retire(l *lane, sl *slot) {
	r := retiring{loan: sl.loan, rng: sl.rng, kind: sl.kind, shelf: sl.shelf}
	if sl.hasOwn {
		obj := sl.object()
		r.handle, r.view, r.layout = obj.Handle, obj.View, obj.Layout
	}
	sl.shown.Forget()
	epoch := s.open.Load() // only now, since no later epoch can get it from Use
	l.retiring.Push(r, timeline.Epoch(epoch))
	if l.newest.Load() != epoch {
		l.newest.Store(epoch)
	}
}

// maxReaped is the most that one create frees. It bounds that create's time.
const maxReaped = 4

// reap frees some of what the GPU is done with. It stops if that empties a block, and returns its loan.
func (s *Set) reap(l *lane) (emptied *alloc.Loan) {
	retired := timeline.Epoch(s.retired.Load())
	for n := 0; n < maxReaped && emptied == nil; n++ {
		r := l.retiring.Due(retired)
		if r == nil || r.loan.Recalled() {
			break
		}
		if r.handle != 0 {
			l.lock.Discard(r.object())
		}
		if l.free(r.loan, r.rng, r.shelf) {
			emptied = r.loan
		}
		l.retiring.Drop()
	}
	return emptied
}

// SetEpochs tells the lanes where a timeline stands. It needs the shared lock.
func (s *Set) SetEpochs(t *timeline.Timeline) {
	if open := uint64(t.Open()); s.open.Load() != open {
		s.open.Store(open)
	}
	if retired := uint64(t.Retired()); s.retired.Load() != retired {
		s.retired.Store(retired)
	}
}

// Newest returns an epoch that nothing which was released here waits beyond.
func (s *Set) Newest() (newest timeline.Epoch) {
	for i := range s.lanes {
		newest = max(newest, timeline.Epoch(s.lanes[i].newest.Load()))
	}
	return newest
}

// TakeReleased passes to take what was released here, and waits for the epochs up to last. It needs the shared lock.
func (s *Set) TakeReleased(last timeline.Epoch, take func(alloc.Allocation, driver.Object, timeline.Epoch)) {
	for i := range s.lanes {
		l := &s.lanes[i]
		if l.newest.Load() == 0 {
			continue
		}
		l.lock.Visit()
		for l.retiring.Due(last) != nil {
			r, epoch := l.retiring.Oldest()
			r.loan.Settle()
			take(r.loan.Place(r.rng), r.object(), epoch)
			l.retiring.Drop()
		}
		l.retiring.Shrink()
		l.newest.Store(uint64(l.retiring.Newest()))
		l.lock.Unlock()
	}
}
