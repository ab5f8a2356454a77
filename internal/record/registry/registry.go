// Package registry knows all that is alive: each resource, each handle on it
// with its name and stack, and which content is there twice. It is plain data
// under its owner's lock, and makes every Snapshot.
package registry

import (
	"iter"

	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/base/prefetch"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// ID numbers a live resource, densely from 0, so that owners can keep side tables.
type ID = uint32

// Resource is what reports say of a texture or buffer.
type Resource struct {
	Spec driver.Spec
	trace.Where
	Charged  uint64 // to its category
	Category uint16 // as ledger.Ledger.Category numbers it
	Traits   trace.Traits
	Priority int8

	announced bool  // Placed has been called
	active    bool  // it has an Activity
	unlogged  bool  // that has changed since it was recorded
	tiled     bool  // it is a virtual texture or an atlas
	uses      uint8 // 0, 1, or 2 for in several periods

	serial    uint32 // a report.Resource's ID
	usedAt    uint32 // the frame of its last use, or else of its making
	creations uint32 // the calls that made or shared it
	content   dedup.Content
	holders   *Holder // a list, oldest last, with those of one creation together; nil in a free slot
}

// Raw reports whether it is memory that the program binds objects of its own to.
func (res *Resource) Raw() bool { return res.Traits&trace.Raw != 0 }

const resourcePage = 1024

// resourceTable is in pages, so that it never needs the room of a second copy to grow.
type resourceTable struct {
	pages []*[resourcePage]Resource
	len   int
}

func (t *resourceTable) grow() {
	if t.len%resourcePage == 0 {
		t.pages = append(t.pages, new([resourcePage]Resource))
	}
	t.len++
}

// Holder is what one handle stands for.
type Holder struct {
	Label
	Resource ID
	Pinned   bool
	Changed  bool // its owner has yet to tell the program of a new native object

	retained, outlived bool
	handle             Handle // the program's
	inner              Handle // in the registry's own table; the same, unless it was adopted
	creation           uint32 // which call made it, or the handle that it was retained from
	stack              stack.ID
	prev, next         *Holder
}

// Stack returns that of the call that made it.
func (h *Holder) Stack() stack.ID { return h.stack }

// Label is what a program calls a resource.
type Label struct{ Name, Category string }

// Handle names a Holder.
type Handle = handles.Handle[Holder]

// Registry is ready when zero.
type Registry struct {
	// Outside is nil if there is none.
	Outside  Outside
	starting bool // a trace is being started
	// WholeLives has each Life in a snapshot go on changing with its object, so that the lock guards snapshots too.
	WholeLives bool
	// Clock, if set, dates each State.
	Clock func() trace.Clock

	holders   handles.Table[Holder]
	resources resourceTable
	free      []ID
	made      uint32 // resources so far
	stacks    stack.Table
	contents  dedup.Index
	// wasted remembers content that was held twice, for the report at exit.
	wasted map[dedup.Content]report.Duplicate

	activity      activityTable
	lives         []*life // by ID; nil for all but a watched program's objects
	usages        usageNames
	AtlasSize     uint64 // the Manager's option, which a replay needs
	foldedWords   int    // in the sets of all virtual textures; only a Fold keeps it right
	newestVirtual ID
	virtuals      map[ID]*virtual
	atlases       map[ID]int // their slots
	departed      departed
	pastRewrites  []report.Duplicate
	pastFindings  []report.Finding

	frame    uint32 // frames ended
	timeline timeline
	sites    []site             // by stack
	outlived map[*Holder]string // the scopes that they outlived
	log      recorder
}

// Resource returns a live resource.
func (r *Registry) Resource(id ID) *Resource {
	return &r.resources.pages[id/resourcePage][id%resourcePage]
}

// Get returns what a handle stands for.
func (r *Registry) Get(h Handle) (*Holder, error) {
	if IsOutside(h) && r.Outside != nil {
		return r.Outside.Holder(h)
	}
	return r.holders.Get(h)
}

// Expect guesses the ID of a handle's resource without waiting for its holder,
// and prefetches that record. Handles and IDs are reused in the same order, so
// the guess is right unless resources have had several handles.
func (r *Registry) Expect(h Handle) (id int) {
	if h.Index() < r.resources.len {
		prefetch.Value(r.Resource(ID(h.Index())))
	}
	return h.Index()
}

// All yields every handle. The loop may release them.
func (r *Registry) All() iter.Seq2[Handle, *Holder] { return r.holders.All() }

// Add records a new resource, to be filled in by the caller, with its first handle.
func (r *Registry) Add(label Label, at *stack.Trace) (Handle, ID) {
	return r.AddAt(label, r.stacks.Intern(at))
}

// AddStack keeps a stack that another process took, for AddAt.
func (r *Registry) AddStack(frames []report.Frame) stack.ID {
	r.stacks.AddResolved(frames)
	return stack.ID(r.stacks.Len() - 1)
}

// AddLike is Add with the label and stack of another holder.
func (r *Registry) AddLike(like *Holder) (Handle, ID) { return r.AddAt(like.Label, like.stack) }

// AddAt is Add with a stack that the registry knows.
func (r *Registry) AddAt(label Label, at stack.ID) (Handle, ID) {
	id := ID(r.resources.len)
	if n := len(r.free); n > 0 {
		id, r.free = r.free[n-1], r.free[:n-1]
		*r.Resource(id) = Resource{}
	} else {
		r.resources.grow()
	}
	r.made++
	res := r.Resource(id)
	res.serial, res.creations, res.usedAt = r.made, 1, r.frame
	return r.hold(id, label, 1, at, nil).handle, id
}

// Share gives a handle to a call that would have made the same resource again.
func (r *Registry) Share(id ID, label Label, at *stack.Trace) Handle {
	return r.share(id, label, r.stacks.Intern(at))
}

func (r *Registry) share(id ID, label Label, at stack.ID) Handle {
	other := r.slot(id)
	r.Resource(id).creations++
	h := r.hold(id, label, r.Resource(id).creations, at, nil)
	if r.Recording() {
		r.logStacks(at)
		r.log.Share(h.slot(), other, label.Name, label.Category, uint32(at))
	}
	return h.handle
}

// Retain gives a second handle like that of a holder.
func (r *Registry) Retain(like *Holder, at *stack.Trace) Handle {
	return r.retain(like, r.stacks.Intern(at))
}

func (r *Registry) retain(like *Holder, at stack.ID) Handle {
	h := r.hold(like.Resource, like.Label, like.creation, at, like)
	if h.retained = true; r.Recording() {
		r.logStacks(at)
		r.log.Retain(h.slot(), like.slot(), uint32(at))
	}
	return h.handle
}

func (r *Registry) hold(id ID, label Label, creation uint32, at stack.ID, relative *Holder) *Holder {
	h := r.holders.Insert(Holder{})
	holder, _ := r.holders.Get(h)
	holder.Label, holder.creation, holder.stack = label, creation, at
	holder.handle, holder.inner = h, h
	r.attach(holder, id, relative)
	r.site(at).live++
	return holder
}

// attach puts a holder first in its resource's list, unless that would part it from a relative of the same creation.
func (r *Registry) attach(holder *Holder, id ID, relative *Holder) {
	res := r.Resource(id)
	holder.Resource, holder.prev, holder.next = id, nil, res.holders
	if relative != nil && res.holders.creation != relative.creation {
		holder.prev, holder.next = relative.prev, relative
		holder.prev.next = holder
	} else {
		res.holders = holder
	}
	if holder.next != nil {
		holder.next.prev = holder
	}
}

// Relatives yields the holders of h's creation, however many others share the resource. The loop may detach them.
func (h *Holder) Relatives(yield func(*Holder) bool) {
	creation := h.creation
	for h.prev != nil && h.prev.creation == creation {
		h = h.prev
	}
	for h != nil && h.creation == creation {
		next := h.next
		if !yield(h) {
			return
		}
		h = next
	}
}

// Release ends the handle of a holder, and reports whether its resource ended
// with it. That resource's record can be read until the next Add.
func (r *Registry) Release(holder *Holder) (last bool) {
	if r.Recording() {
		r.catchUp()
		r.logActivity(holder.Resource)
		r.logTiles(holder.Resource)
		r.logLife(holder.Resource)
		r.log.Simple(trace.Release, holder.slot())
	}
	s := &r.sites[holder.stack]
	if s.live--; s.rises >= growthRises {
		res := r.Resource(holder.Resource)
		if s.lastName, s.shed = holder.Name, s.shed+1; holder.prev == nil && holder.next == nil {
			s.shedBytes += max(res.Bytes, res.Spec.Size) // a watched program's is unbound by now
		}
	}
	if holder.outlived {
		delete(r.outlived, holder)
	}
	last = r.detach(holder)
	// One that ends in Rebind is not counted: it stood in for another, and may have had no chance to be used.
	if res := r.Resource(holder.Resource); last && r.neverUsed(res) {
		s.wasted, s.wastedBytes, s.wastedName = s.wasted+1, s.wastedBytes+res.Bytes, holder.Name
	}
	if holder.handle != holder.inner {
		r.Outside.Forget(holder.handle)
	}
	_, _ = r.holders.Remove(holder.inner) // it is live, as its holder is
	return last
}

// Rebind makes a handle, and those that are related to it by Retain, name the
// resource of another holder, which is not theirs, as its creation, and first calls each with them.
// It reports whether their old resource ended.
func (r *Registry) Rebind(holder, to *Holder, each func(*Holder)) (last bool) {
	if r.Recording() {
		r.logActivity(holder.Resource)
		r.log.Rebind(holder.slot(), to.slot())
	}
	for h := range holder.Relatives {
		each(h)
		last, h.creation = r.detach(h), to.creation
		r.attach(h, to.Resource, to)
	}
	return last
}

func (r *Registry) detach(holder *Holder) (last bool) {
	id := holder.Resource
	res := r.Resource(id)
	if last = holder.prev == nil && holder.next == nil; last {
		if res.content.Known() {
			r.noteWaste(id)
			if r.contents.Alone(id) {
				r.departed.add(res.content, holder.Name)
			}
			r.forgetContent(id)
		}
		if res.active {
			r.notePast(id)
		}
		if res.tiled {
			r.endTiling(id)
		}
		if int(id) < len(r.lives) {
			r.lives[id] = nil
		}
		r.free = append(r.free, id)
	}
	if holder.prev != nil {
		holder.prev.next = holder.next
	} else {
		res.holders = holder.next
	}
	if holder.next != nil {
		holder.next.prev = holder.prev
	}
	return last
}

// Handles yields every handle on a resource.
func (r *Registry) Handles(id ID) iter.Seq[Handle] {
	return func(yield func(Handle) bool) {
		for h := r.Resource(id).holders; h != nil && yield(h.handle); h = h.next {
			continue
		}
	}
}

// First returns one of a resource's handles.
func (r *Registry) First(id ID) Handle { return r.Resource(id).holders.handle }

// Live yields every resource.
func (r *Registry) Live(yield func(ID, *Resource) bool) {
	for id := range ID(r.resources.len) {
		if res := r.Resource(id); res.holders != nil && !yield(id, res) {
			return
		}
	}
}

// Label returns the oldest of a resource's labels.
func (r *Registry) Label(id ID) Label { return r.Resource(id).labels()[0] }

// Name returns one of a resource's names.
func (r *Registry) Name(id ID) string { return r.Resource(id).holders.Name }

// Handle returns the handle that stands for h.
func (h *Holder) Handle() Handle { return h.handle }
