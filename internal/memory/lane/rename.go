package lane

import (
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// Rename changes a plain resource's name, or else reports false. It takes no shared lock, unless it fills its log.
func (s *Set) Rename(h registry.Handle, name string) bool {
	p, sl, gen := s.table.find(h)
	if p == nil || !p.lane.lock.LockSoon(lock.Other) {
		return false
	}
	l := p.lane
	ok := sl.is(gen) && sl.state != adopted
	if ok {
		sl.label.Name = name
	}
	if ok && l.log != nil {
		spec, where := sl.spec(), sl.where()
		l.log.Define(trace.Redefine, registry.SlotOf(h), name, sl.label.Category, uint32(l.sites[sl.stack].id), &spec, sl.traits(), 0, &where)
		l.markDirty()
	}
	s.leave(l)
	return ok
}
