package lane

import (
	"slices"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// maxShapes bounds those that a lane remembers. It starts afresh when it has so many.
const maxShapes = 4096

// Lend is told of a plain create that went the ordinary way, and prepares the caller's lane for the next like it.
// It needs the shared lock. Memory alone has no spec, and only a texture has a key.
func (s *Set) Lend(kind Kind, key Key, spec *driver.Spec, place *alloc.Allocation, req *alloc.Request, profile *budget.Profile) {
	s.plainCreates++
	if s.shut || s.plainCreates <= warmUp {
		return
	}
	if !s.Open() {
		s.SetProfile(profile)
	}
	l := &s.lanes[s.home().lane.Load()]
	loan, terms, lent := s.alloc.Lend(place, req, &l.lock)
	l.lock.Visit()
	defer l.lock.Unlock()
	if kind == Buffer && !s.alloc.Predict(new(driver.Needs), spec) {
		key = bufferKey(spec)
	}
	if key != (Key{}) && driver.Admits(profile, spec) == nil {
		l.rememberShape(key, spec, &req.Needs)
	}
	if !lent {
		return
	}
	s.followRecording(l)
	sh := l.shelfFor(kind, terms.Type)
	if sh == nil {
		l.shelves = append(l.shelves, shelf{kind: kind, number: uint8(len(l.shelves))})
		sh = &l.shelves[len(l.shelves)-1]
	}
	sh.loans = slices.DeleteFunc(sh.loans, func(other *alloc.Loan) bool { return other.Recalled() || other == loan })
	sh.Terms, sh.loans, sh.hint = terms, append(sh.loans, loan), loan
}

func (l *lane) rememberShape(key Key, spec *driver.Spec, needs *driver.Needs) {
	if l.shapes == nil || len(l.shapes) == maxShapes {
		l.shapes = map[Key]*shape{}
	}
	if l.shapes[key] == nil {
		l.shapes[key] = &shape{spec: *spec, needs: *needs}
	}
}
