package lane

import (
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/memory/native"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// Use hands a plain resource out, and has Natives remember it until a spell. It takes no shared lock, unless it fills its log.
// It reports false
// for any other resource, for one whose page Natives lacks, and for a texture whose first operation may not have been sent.
func (s *Set) Use(h registry.Handle, until uint32, out *native.Object) bool {
	p, sl, gen := s.table.find(h)
	entry := s.Natives.Find(h)
	if p == nil || entry == nil || !p.lane.lock.LockSoon(lock.Other) {
		return false
	}
	l := p.lane
	ok := s.Open() && sl.is(gen) && (sl.state == plain || sl.state == submitted && !s.Unsent())
	if ok {
		obj := sl.object()
		out.Handle, out.Offset, out.View, out.Size, out.Layout = obj.Handle, obj.Offset, obj.View, sl.size, obj.Layout
		out.Serial, out.Level = s.serialOf(l, sl), 0
		entry.Set(h, out, until)
		now := s.frame.Load()
		sl.shown, sl.uses, sl.usedAt = entry, registry.CountUse(sl.uses, now-sl.usedAt), now
		if l.log != nil {
			l.log.Simple(trace.Use, registry.SlotOf(h))
			l.markDirty()
		}
	}
	s.leave(l)
	return ok
}

func (s *Set) serialOf(l *lane, sl *slot) uint64 {
	const batch = 256
	if sl.shown != nil {
		return sl.shown.Object.Serial
	}
	if l.serial == l.lastSerial {
		l.serial = s.Natives.NewSerials(batch) - 1
		l.lastSerial = l.serial + batch
	}
	l.serial++
	return l.serial
}

// HasPage reports whether the page of handles with a number exists. It needs no lock.
func (s *Set) HasPage(number uint32) bool { return s.table.directory.Get(number) != nil }

// Owns reports whether a handle may be that of a live resource of these lanes. It needs no lock.
func (s *Set) Owns(h registry.Handle) bool {
	p, _, _ := s.table.find(h)
	return p != nil
}
