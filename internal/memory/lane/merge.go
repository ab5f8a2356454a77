package lane

import (
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// This file is what the rest asks of the lanes. All of it needs the shared lock.

// visitDirty calls visit under the lock of each lane that has something to merge.
func (s *Set) visitDirty(visit func(*lane)) {
	for i := range s.lanes {
		if l := &s.lanes[i]; l.dirty.Load() {
			l.lock.Visit()
			visit(l)
			l.dirty.Store(len(l.fresh) > 0 || l.log != nil && l.log.Len() > 0)
			l.lock.Unlock()
		}
	}
}

// MergeEvents implements registry.Outside.
func (s *Set) MergeEvents() { s.visitDirty(s.mergeLog) }

func (s *Set) mergeLog(l *lane) {
	if l.log != nil {
		s.registry.AppendEvents(l.log)
		s.followRecording(l)
	}
}

// followRecording has a lane keep a log for as long as anybody listens.
func (s *Set) followRecording(l *lane) {
	switch {
	case !s.registry.Recording():
		l.log = nil
	case l.log == nil:
		l.log = trace.NewPart()
	}
}

// MergeSites implements registry.Outside.
func (s *Set) MergeSites() {
	for i := range s.lanes {
		l := &s.lanes[i]
		l.lock.Visit()
		for j := range l.sites {
			s.mergeSite(&l.sites[j])
		}
		l.lock.Unlock()
	}
}

func (s *Set) mergeSite(at *site) {
	at.rising = s.registry.CountHandles(at.id, at.change)
	at.change = 0
}

// SetFrame tells the lanes how many frames have ended.
func (s *Set) SetFrame(frame uint32) { s.frame.Store(frame) }

// TakeFresh passes each texture that has yet to get its first operation to commit. Sent must follow the submit.
func (s *Set) TakeFresh(commit func(driver.Object, *driver.Spec)) {
	s.visitDirty(func(l *lane) {
		for _, sl := range l.fresh {
			sl.state = submitted
			s.setUnsent(true)
			commit(sl.object(), &sl.shape.spec)
		}
		clear(l.fresh)
		l.fresh = l.fresh[:0]
	})
}

// Sent says that all which TakeFresh has given is submitted.
func (s *Set) Sent() { s.setUnsent(false) }

// Unsent reports whether Sent is still to come.
func (s *Set) Unsent() bool { return s.unsent.Load() }

func (s *Set) setUnsent(unsent bool) {
	if s.unsent.Load() != unsent {
		s.unsent.Store(unsent)
	}
}

// Record is a plain resource that is being adopted.
type Record struct {
	Handle registry.Handle
	Label  registry.Label
	Spec   driver.Spec
	Kind   Kind
	Stack  stack.ID
	Place  alloc.Allocation
	Object driver.Object
	Serial uint64 // not 0 if it has been handed out
	Uses   uint8
	UsedAt uint32

	Align    uint64  // of memory alone
	UserData uintptr // likewise

	Fresh     bool // it is a texture that has yet to get its first operation
	Submitted bool // the GPU may be doing that
}

// Holder implements registry.Outside. It has the resource adopted, if that is still to be done.
func (s *Set) Holder(h registry.Handle) (*registry.Holder, error) {
	p, sl, gen := s.table.find(h)
	if p == nil {
		return nil, s.table.explain(h)
	}
	p.lane.lock.Visit()
	defer p.lane.lock.Unlock()
	if !sl.is(gen) {
		return nil, errReleased
	}
	s.adoptSlot(p, sl)
	return p.holders[sl.index], nil
}

func (s *Set) adoptSlot(p *page, sl *slot) {
	l := p.lane
	if sl.state == free || sl.state == adopted {
		return
	}
	s.mergeLog(l)
	s.mergeSite(&l.sites[sl.stack])
	sl.loan.Settle()
	r := &s.adopting
	*r = Record{
		Handle: s.table.handleOf(p, sl), Label: sl.label, Spec: sl.spec(), Kind: sl.kind, Stack: l.sites[sl.stack].id,
		Place: sl.loan.Place(sl.rng), Object: sl.object(), Uses: sl.uses, UsedAt: sl.usedAt,
		Fresh: sl.state == fresh, Submitted: sl.state == submitted, Align: sl.handle, UserData: uintptr(sl.view),
	}
	if sl.shown != nil {
		r.Serial = sl.shown.Object.Serial
	}
	if r.Fresh {
		l.dropFresh(sl)
	}
	if p.holders == nil {
		p.holders = new([PageSize]*registry.Holder)
	}
	sl.state, p.holders[sl.index] = adopted, s.adopt(r)
}

// Forget implements registry.Outside.
func (s *Set) Forget(h registry.Handle) {
	p, sl, _ := s.table.find(h)
	p.lane.lock.Visit()
	defer p.lane.lock.Unlock()
	p.holders[sl.index] = nil
	s.table.freeSlot(p, sl)
}

// AdoptAll implements registry.Outside. If record is set, the lanes log all that they do from then on.
func (s *Set) AdoptAll(record bool) {
	if s.MakeRoom != nil {
		s.MakeRoom(s.objects())
	}
	for i := range s.lanes {
		l := &s.lanes[i]
		l.lock.Visit()
		s.mergeLog(l)
		for _, p := range s.table.directory.All {
			if p.lane == l && p.live > 0 {
				for j := range p.slots {
					s.adoptSlot(p, &p.slots[j])
				}
			}
		}
		for j := range l.sites {
			s.mergeSite(&l.sites[j])
		}
		if record && l.log == nil { // last, since a merge ends the log while nobody listens yet
			l.log = trace.NewPart()
		}
		l.lock.Unlock()
	}
}

// objects counts the textures and buffers that have yet to be adopted.
func (s *Set) objects() (n int) {
	for i := range s.lanes {
		l := &s.lanes[i]
		l.lock.Visit()
		for _, p := range s.table.directory.All {
			if p.lane == l && p.live > 0 {
				for j := range p.slots {
					if sl := &p.slots[j]; sl.state != free && sl.state != adopted && sl.kind < LinearMemory {
						n++
					}
				}
			}
		}
		l.lock.Unlock()
	}
	return n
}

// SetProfile has the lanes create under a profile, once they are warm. What they made under another must then be adopted.
func (s *Set) SetProfile(p *budget.Profile) {
	if !s.shut && s.plainCreates > warmUp {
		own := *p
		for i := range s.lanes {
			l := &s.lanes[i]
			l.lock.Visit()
			l.shapes = nil
			l.lock.Unlock()
		}
		s.profile.Store(&own)
	}
}

// Shut ends the short path for good. Every resource is adopted, and every loan recalled.
func (s *Set) Shut() {
	s.shut = true
	s.profile.Store(nil)
	s.AdoptAll(false)
	s.alloc.RecallAll()
}

// Busy reports whether some create is in the driver, and will need its block again.
func (s *Set) Busy() (busy bool) {
	for i := range s.lanes {
		l := &s.lanes[i]
		l.lock.Visit()
		busy = busy || l.making > 0
		l.lock.Unlock()
	}
	return busy
}
