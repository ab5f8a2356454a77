package lane

import (
	"slices"
	"strings"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/suballoc"
)

// Kind is what a plain resource is.
type Kind uint8

// The kinds. The last two are memory alone, for an Allocator.
const (
	Buffer Kind = iota
	Texture
	LinearMemory
	OptimalMemory
)

// Key names a shape: descriptors with one Key have one spec. That spares a create the work of finding the spec. The zero Key names none.
type Key [2]uint64

// bufferKey is like no texture's, whose first word is never so small.
func bufferKey(spec *driver.Spec) Key {
	if *spec != (driver.Spec{Size: spec.Size, Usage: spec.Usage}) {
		return Key{}
	}
	return Key{uint64(spec.Usage), spec.Size}
}

// Request is a plain create.
type Request struct {
	Label    registry.Label
	Spec     driver.Spec // of memory, only its Size
	Key      Key         // of a texture, in place of its Spec
	Needs    driver.Needs
	Kind     Kind
	Intent   alloc.Intent
	At       stack.Trace
	UserData uintptr // of memory
}

// Made is a plain resource's handle and place.
type Made struct {
	Handle registry.Handle
	Loan   *alloc.Loan // only for what never changes in it
	Offset uint64
}

// shelf is a lane's loans for one kind of resource in one memory type.
type shelf struct {
	alloc.Terms
	kind   Kind
	number uint8         // in its lane
	loans  []*alloc.Loan // oldest first; some may have been recalled
	hint   *alloc.Loan   // where a range was last freed or found
}

func (l *lane) shelfFor(kind Kind, typ int) *shelf {
	for i := range l.shelves {
		if sh := &l.shelves[i]; sh.kind == kind && sh.Type == typ {
			return sh
		}
	}
	return nil
}

func (l *lane) take(sh *shelf, needs *driver.Needs) (*alloc.Loan, suballoc.Range) {
	if needs.Size > sh.Large {
		return nil, suballoc.Range{}
	}
	size, align := alloc.Pad(needs.Size, needs.Align, sh.Page)
	loan, r := l.lock.TakeSpare(size, align, sh.number)
	if loan == nil {
		loan, r = sh.take(size, align)
	}
	if loan == nil && l.lock.FreeSpares() {
		return sh.take(size, align)
	}
	return loan, r
}

// free gives up a range, and reports whether its block is then empty.
func (l *lane) free(loan *alloc.Loan, r suballoc.Range, shelf uint8) bool {
	l.shelves[shelf].hint = loan
	return loan.Free(r, shelf)
}

func (sh *shelf) take(size, align uint64) (*alloc.Loan, suballoc.Range) {
	hint := sh.hint
	if !hint.Recalled() {
		if r, ok := hint.Take(size, align); ok {
			return hint, r
		}
	}
	for _, loan := range sh.loans {
		if loan != hint && !loan.Recalled() {
			if r, ok := loan.Take(size, align); ok {
				sh.hint = loan
				return loan, r
			}
		}
	}
	return nil, suballoc.Range{}
}

func limited(p *budget.Profile, category string) bool {
	return slices.ContainsFunc(p.Categories, func(c budget.Category) bool { return strings.EqualFold(c.Name, category) })
}

// Create makes a plain resource, or else reports false and changes nothing. It takes the shared lock only to
// learn a stack, undo, give back a block or merge a long log. Only a request for memory alone comes with its Needs.
func (s *Set) Create(req *Request, made *Made) bool {
	profile, needs := s.profile.Load(), &req.Needs
	if profile == nil || req.Label.Category != "" && limited(profile, req.Label.Category) {
		return false
	}
	if req.Kind == Buffer && !s.alloc.Predict(needs, &req.Spec) {
		req.Key = bufferKey(&req.Spec)
	}
	l := s.enter()
	if l == nil {
		return false
	}
	at := l.stackOf(&req.At)
	if at == unknownStack {
		l.lock.Unlock()
		return s.learnStack(l, &req.At) && s.Create(req, made)
	}
	var emptied *alloc.Loan
	if l.retiring.Len() > 0 {
		emptied = s.reap(l)
	}
	// To change the profile, or to shut the lanes, is to set this and then visit each of them.
	ok := s.profile.Load() == profile && s.create(l, profile, req, at, made)
	s.leave(l)
	if emptied != nil {
		s.giveBack(emptied)
	}
	return ok
}

// create needs the lane's lock, which it releases while the driver makes an object.
func (s *Set) create(l *lane, profile *budget.Profile, req *Request, at stack.ID, made *Made) bool {
	var known *shape
	needs, spec := &req.Needs, &req.Spec
	if needs.Size == 0 {
		if known = l.shapes[req.Key]; known == nil {
			return false
		}
		needs, spec = &known.needs, &known.spec
	}
	if needs.RequiresDedicated || needs.PrefersDedicated {
		return false
	}
	sh := l.shelfFor(req.Kind, s.alloc.BestType(req.Intent, needs.Types))
	if sh == nil {
		return false
	}
	shelf := sh.number
	loan, rng := l.take(sh, needs)
	if loan == nil {
		return false
	}
	var obj driver.Object
	hasOwn := req.Kind == Texture || req.Kind == Buffer && !loan.Whole.Serves(spec, rng.Offset)
	if hasOwn {
		var err error
		l.making++
		obj, err = s.alloc.BindLent(loan, spec, rng, req.Label.Name)
		if err != nil || s.profile.Load() != profile {
			s.undo(l, loan, rng, obj)
			return false // the ordinary way knows what to do about it
		}
		l.making--
	}

	p, sl := s.table.takeSlot(l)
	sl.state, sl.kind, sl.uses, sl.hasOwn = plain, req.Kind, 0, hasOwn
	sl.stack, sl.usedAt, sl.loan, sl.rng = at, s.frame.Load(), loan, rng
	sl.label, sl.size, sl.usage, sl.shape = req.Label, spec.Size, spec.Usage, known
	sl.handle, sl.view, sl.shelf = obj.Handle, obj.View, shelf
	l.sites[at].change++
	if req.Kind == Texture {
		known.layout = obj.Layout
		sl.state, sl.position = fresh, uint32(len(l.fresh))
		l.fresh = append(l.fresh, sl)
		l.markDirty()
	} else if req.Kind != Buffer {
		sl.handle, sl.view, sl.position = needs.Align, uint64(req.UserData), uint32(rng.Size-req.Spec.Size)
		loan.Raw.Add(req.Spec.Size)
	}
	made.Handle, made.Loan, made.Offset = s.table.handleOf(p, sl), loan, rng.Offset
	if l.log != nil {
		where := sl.where()
		l.log.Define(trace.Create, registry.SlotOf(made.Handle), sl.label.Name, sl.label.Category, uint32(l.sites[at].id), spec, sl.traits(), 0, &where)
		l.markDirty()
	}
	return true
}

// undo gives up the range and the object of a create that has come back from the driver. It takes the shared lock, and the lane's again.
func (s *Set) undo(l *lane, loan *alloc.Loan, rng suballoc.Range, obj driver.Object) {
	l.lock.Unlock()
	s.shared.Lock()
	place := loan.Place(rng)
	l.lock.Visit()
	loan.Settle()
	l.making--
	l.lock.Unlock()
	s.alloc.Destroy(&obj)
	s.alloc.Free(&place)
	s.back.Broadcast()
	s.shared.Unlock()
	l.lock.Lock(lock.Other)
}

func (sl *slot) where() trace.Where {
	block, inVRAM := sl.loan.BlockID()
	return trace.Where{Bytes: sl.rng.Size, Offset: sl.rng.Offset, Block: block, InVRAM: inVRAM, Resident: true}
}

func (sl *slot) traits() trace.Traits {
	if sl.kind >= LinearMemory {
		return trace.Raw
	}
	return 0
}

func (sl *slot) object() driver.Object {
	switch {
	case sl.kind == Texture:
		return driver.Object{Handle: sl.handle, View: sl.view, Layout: sl.shape.layout, Texture: true}
	case sl.hasOwn:
		return driver.Object{Handle: sl.handle, View: sl.view}
	case sl.kind == Buffer:
		return sl.loan.Whole.Range(sl.usage, sl.rng.Offset)
	}
	return driver.Object{}
}

const unknownStack = ^stack.ID(0)

func (l *lane) stackOf(at *stack.Trace) stack.ID {
	if l.stacks != nil {
		if id, known := l.stacks.Find(at); known {
			return id
		}
	}
	return unknownStack
}

// learnStack takes the shared lock, and enters a stack in the registry and in a lane.
func (s *Set) learnStack(l *lane, at *stack.Trace) bool {
	s.shared.Lock()
	defer s.shared.Unlock()
	if s.shut {
		return false
	}
	id := s.registry.Intern(at)
	l.lock.Visit()
	defer l.lock.Unlock()
	if l.stacks == nil {
		l.stacks = new(stack.Table)
	}
	if int(l.stacks.Intern(at)) == len(l.sites) {
		l.sites = append(l.sites, site{id: id})
	}
	return true
}
