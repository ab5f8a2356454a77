// Package registry knows all that is alive: each resource, each handle on it
// with its name and stack, and which content is there twice. It is plain data
// under its owner's lock, and makes every Snapshot.
package registry

import (
	"iter"

	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/dedup"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/stack"
	"github.com/resmgr/resmgr/report"
)

// ID numbers a live resource, densely from 0, so that owners can keep side tables.
type ID = uint32

// Resource is what reports say of a texture or buffer.
type Resource struct {
	Spec      driver.Spec
	Bytes     uint64
	InVRAM    bool
	Resident  bool // its native object exists
	Estimated bool

	creations uint32 // the calls that made or shared it
	content   dedup.Content
	holders   *Holder // a list; nil in a free slot
}

// Holder is what one handle stands for.
type Holder struct {
	Label
	Resource ID

	slot       uint32
	creation   uint32 // which call made it, or the handle that it was retained from
	stack      stack.ID
	prev, next *Holder
}

// Label is what a program calls a resource.
type Label struct{ Name, Category string }

// Handle names a Holder.
type Handle = handles.Handle[Holder]

// Registry is ready when zero.
type Registry struct {
	holders   handles.Table[Holder]
	resources []Resource
	free      []ID
	stacks    stack.Table
	contents  dedup.Index
	// wasted remembers content that was held twice, for the report at exit.
	wasted map[dedup.Content]report.Duplicate
}

// Resource returns a live resource. The pointer is good until the next Add.
func (r *Registry) Resource(id ID) *Resource { return &r.resources[id] }

// Get returns what a handle stands for.
func (r *Registry) Get(h Handle) (*Holder, error) { return r.holders.Get(h) }

// All yields every handle. The loop may release them.
func (r *Registry) All() iter.Seq2[Handle, *Holder] { return r.holders.All() }

// Add records a new resource, to be filled in by the caller, with its first handle.
func (r *Registry) Add(label Label, at *stack.Trace) (Handle, ID) {
	id := ID(len(r.resources))
	if n := len(r.free); n > 0 {
		id, r.free = r.free[n-1], r.free[:n-1]
		r.resources[id] = Resource{}
	} else {
		r.resources = append(r.resources, Resource{})
	}
	return r.Share(id, label, at), id
}

// Share gives a handle to a call that would have made the same resource again.
func (r *Registry) Share(id ID, label Label, at *stack.Trace) Handle {
	r.resources[id].creations++
	return r.hold(id, label, r.resources[id].creations, at)
}

// Retain gives a second handle like that of a holder.
func (r *Registry) Retain(like *Holder, at *stack.Trace) Handle {
	return r.hold(like.Resource, like.Label, like.creation, at)
}

func (r *Registry) hold(id ID, label Label, creation uint32, at *stack.Trace) Handle {
	res := &r.resources[id]
	h := r.holders.Insert(Holder{Label: label, Resource: id, creation: creation, stack: r.stacks.Intern(at), next: res.holders})
	holder, _ := r.holders.Get(h)
	holder.slot = uint32(h.Index())
	if res.holders != nil {
		res.holders.prev = holder
	}
	res.holders = holder
	return h
}

// Release ends the handle of a holder, and reports whether its resource ended
// with it. That resource's record can be read until the next Add.
func (r *Registry) Release(h Handle, holder *Holder) (last bool) {
	id := holder.Resource
	res := &r.resources[id]
	if last = holder.prev == nil && holder.next == nil; last {
		if res.content.Known() {
			r.noteWaste(id)
			r.ForgetContent(id)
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
	_, _ = r.holders.Remove(h) // Get has vouched for it
	return last
}

// Slots yields the index of every handle on a resource.
func (r *Registry) Slots(id ID) iter.Seq[int] {
	return func(yield func(int) bool) {
		for h := r.resources[id].holders; h != nil && yield(int(h.slot)); h = h.next {
			continue
		}
	}
}

// SetContent records what a resource was made from, and reports whether another holds the same.
func (r *Registry) SetContent(id ID, c dedup.Content, shareable bool) (duplicate bool) {
	res := &r.resources[id]
	res.content = c
	return r.contents.Add(id, c, &res.Spec, shareable)
}

// ForgetContent says that a resource no longer holds what it was made from.
func (r *Registry) ForgetContent(id ID) {
	if res := &r.resources[id]; res.content.Known() {
		r.contents.Remove(id, res.content, &res.Spec)
		res.content = dedup.Content{}
	}
}

// Shareable returns the resource that can stand in for one of this content and spec.
func (r *Registry) Shareable(c dedup.Content, spec *driver.Spec) (ID, bool) {
	return r.contents.Shareable(c, spec)
}
