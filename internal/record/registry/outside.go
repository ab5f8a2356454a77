package registry

import (
	"unsafe"

	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// Outside keeps handles and resources that the registry does not know yet. It needs the registry's lock.
type Outside interface {
	// Holder returns what one of its handles stands for, after Adopt if need be.
	Holder(Handle) (*Holder, error)
	// Forget makes the handle of an adopted resource stale.
	Forget(Handle)
	// AdoptAll has every resource adopted, as a trace may be about to start.
	AdoptAll(record bool)
	// MergeEvents calls AppendEvents, and MergeSites CountHandles, for all that has happened.
	MergeEvents()
	MergeSites()
}

// OutsideBit is set in the index of each handle of an Outside.
const OutsideBit = 1 << 31

// parts is how package handles lays a Handle out.
type parts struct {
	key   uint64 // the table's number above the generation
	index uint32
}

var _ [unsafe.Sizeof(Handle{})]byte = [unsafe.Sizeof(parts{})]byte{}

// PartsOf takes a handle apart.
func PartsOf(h Handle) (key uint64, index uint32) {
	p := (*parts)(unsafe.Pointer(&h))
	return p.key, p.index
}

// HandleFrom undoes PartsOf.
func HandleFrom(key uint64, index uint32) Handle {
	return *(*Handle)(unsafe.Pointer(&parts{key, index}))
}

// IsOutside reports whether a handle comes from an Outside.
func IsOutside(h Handle) bool { return uint32(h.Index()) >= OutsideBit }

// SlotOf returns the number by which traces know a handle. It is odd for those of an Outside.
func SlotOf(h Handle) uint32 { return uint32(h.Index())<<1 | uint32(h.Index())>>31 }

// Intern returns the ID of a stack, which any trace then has too.
func (r *Registry) Intern(at *stack.Trace) stack.ID {
	id := r.stacks.Intern(at)
	if r.Recording() {
		r.logStacks(id)
	}
	return id
}

// Adopt enters a resource that was made outside, under its handle there. Its site has counted it, and
// any trace has it. The caller fills in its record. It was used so often, and last in a frame.
func (r *Registry) Adopt(h Handle, label Label, at stack.ID, uses uint8, usedAt uint32) *Holder {
	inner, id := r.AddAt(label, at)
	r.site(at).live--
	res := r.Resource(id)
	res.announced, res.uses, res.usedAt = true, uses, usedAt
	holder, _ := r.holders.Get(inner)
	holder.handle = h
	return holder
}

// CountHandles adds to the live handles of a stack, and reports whether the registry must see each of its releases.
func (r *Registry) CountHandles(at stack.ID, change int32) (rising bool) {
	s := r.site(at)
	s.live += change
	return s.rises >= growthRises && s.rising(r.frame)
}

// AppendEvents moves the events of a part to the trace, if there still is one.
func (r *Registry) AppendEvents(part *trace.Writer) {
	if r.Recording() {
		r.log.Append(part)
	}
	part.Reset()
}

// catchUp writes what has happened outside, so that the next event follows it.
func (r *Registry) catchUp() {
	if r.Outside != nil && r.Recording() && !r.starting {
		r.Outside.MergeEvents()
	}
}

// AdoptAll has the registry know all that is alive.
func (r *Registry) AdoptAll() {
	if r.Outside != nil {
		r.Outside.AdoptAll(false)
	}
}
