package registry

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// recorder writes the registry's changes as events. Its writer is nil while nobody listens.
type recorder struct {
	*trace.Writer
	stacks  int  // those with lower IDs have been written
	changed []ID // resources whose Activity has yet to be written
	lived   []ID // resources whose Life has yet to be written
	flipped []ID // virtual textures whose tiles have changed since they were written

	charged   bool // a Charged event has been written, with these:
	vram, ram uint64
}

func (h *Holder) slot() uint32 { return SlotOf(h.handle) }

func (r *Registry) slot(id ID) uint32 { return r.Resource(id).holders.slot() }

// Recording reports whether any sink listens.
func (r *Registry) Recording() bool { return r.log.Writer != nil }

// Record starts a trace to a sink. It begins with all that is alive, and head, which is as for RecordState.
func (r *Registry) Record(sink *trace.Sink, head *report.Snapshot) {
	if r.Outside != nil {
		r.Outside.AdoptAll(true)
	}
	// What happens outside from now on is for every sink, so it waits until they have been joined.
	r.starting = true
	defer func() { r.starting = false }()
	r.FlushTrace()
	others := r.log
	if r.Recording() {
		r.logStacks(stack.ID(r.stacks.Len() - 1))
	}
	r.log = recorder{Writer: trace.NewWriter(sink)}
	if r.AtlasSize != 0 {
		r.log.AtlasSize(r.AtlasSize)
	}
	r.logStacks(stack.ID(r.stacks.Len() - 1))
	if r.frame > 0 {
		r.log.Frame(&r.timeline.last)
	}
	for id := range r.Live {
		r.logWhole(id)
	}
	r.RecordState(head)
	if others.Writer != nil {
		r.log.Join(others.Writer)
	}
	r.FlushTrace()
}

// logWhole writes the events that would have led to a resource as it is.
func (r *Registry) logWhole(id ID) {
	res := r.Resource(id)
	var holders []*Holder
	for h := res.holders; h != nil; h = h.next {
		holders = append(holders, h)
	}
	slices.Reverse(holders)
	slices.SortStableFunc(holders, func(a, b *Holder) int { return cmp.Compare(a.creation, b.creation) })
	r.logCreate(holders[0])
	for i, h := range holders[1:] {
		if before := holders[i]; h.creation == before.creation {
			r.log.Retain(h.slot(), before.slot(), uint32(h.stack))
		} else {
			r.log.Share(h.slot(), before.slot(), h.Name, h.Category, uint32(h.stack))
		}
	}
	if res.content.Known() {
		r.log.Content(r.slot(id), res.content.Bits())
	}
	if res.active {
		r.log.Activity(r.slot(id), &r.activity.at(id).Counts)
		r.logRewriter(id)
	}
	if res.tiled {
		r.logTiling(id)
	}
	if l := r.life(id); l != nil {
		if r.log.Lived(r.slot(id), r.Life(id)); l.uploaded > 0 && !res.active {
			r.log.Activity(r.slot(id), &trace.Counts{Uploaded: l.uploaded})
		}
	}
	if res.uses > 0 {
		r.log.Simple(trace.Use, r.slot(id))
	}
}

func (r *Registry) logStacks(upTo stack.ID) {
	for ; r.log.stacks <= int(int32(upTo)); r.log.stacks++ {
		r.log.Stack(uint32(r.log.stacks), r.stacks.Frames(stack.ID(r.log.stacks)))
	}
}

func (r *Registry) logCreate(h *Holder) { r.logDefinition(trace.Create, h) }

func (r *Registry) logDefinition(kind trace.Kind, h *Holder) {
	res := r.Resource(h.Resource)
	r.catchUp()
	r.logStacks(h.stack)
	r.log.Define(kind, h.slot(), h.Name, h.Category, uint32(h.stack), &res.Spec, res.Traits, res.Priority, &res.Where)
}

// Placed says that a resource's record has been filled in, or that its Where has
// changed. The first call must come before anything else is done with the resource.
func (r *Registry) Placed(id ID) {
	res := r.Resource(id)
	first := !res.announced
	res.announced = true
	switch {
	case !r.Recording():
	case first:
		r.logCreate(res.holders)
	default:
		r.log.Place(r.slot(id), &res.Where)
	}
	if first && res.internal() {
		r.Used(id) // so that no reader, of any release, finds it never used
	}
}

// Redefined says that a holder's label has changed, or the Spec of its resource, and perhaps its Where too.
func (r *Registry) Redefined(h *Holder) {
	if r.Recording() {
		r.logDefinition(trace.Redefine, h)
	}
}

// RecordFullest is RecordState for the moment that a watched program's report is to show, unless a later one follows.
func (r *Registry) RecordFullest(head *report.Snapshot) {
	if r.FlushTrace(); r.Recording() {
		r.RecordState(head)
		r.log.Simple(trace.Fullest, 0)
	}
}

// RecordBlock records that a block has come, changed or gone. RecordCharged must follow those of one moment.
func (r *Registry) RecordBlock(b *trace.BlockState) {
	if r.catchUp(); r.Recording() {
		r.log.Block(b)
	}
}

// RecordCharged records the use of the two budgets, unless the trace has it already.
func (r *Registry) RecordCharged(vram, ram uint64) {
	if r.catchUp(); r.Recording() && (!r.log.charged || r.log.vram != vram || r.log.ram != ram) {
		r.log.charged, r.log.vram, r.log.ram = true, vram, ram
		r.log.Charged(vram, ram)
	}
}

// Steered records a call that steers a resource's residency, for a replay.
func (r *Registry) Steered(h *Holder, call trace.Steering, value uint64) {
	if r.Recording() {
		r.log.Steer(h.slot(), call, value)
	}
}

func (r *Registry) logRewriter(id ID) {
	if a := r.activity.at(id); a.located && r.Recording() {
		r.logStacks(a.rewriter)
		r.log.Rewrite(r.slot(id), uint32(a.rewriter))
	}
}

func (r *Registry) logActivity(id ID) {
	if res := r.Resource(id); res.unlogged && r.Recording() {
		r.log.Activity(r.slot(id), &r.activity.at(id).Counts)
	}
	r.Resource(id).unlogged = false
}

// A trace has the heaps and blocks of every so many frames.
const statePeriod = 60

// StateDue reports whether RecordState should follow the end of a frame.
func (r *Registry) StateDue(frame uint64) bool { return r.Recording() && frame%statePeriod == 1 }

// RecordState writes what a snapshot has that the registry does not know: head
// is one on which Describe has not been called.
func (r *Registry) RecordState(head *report.Snapshot) {
	if r.Recording() {
		timed := struct {
			*report.Snapshot
			Clock trace.Clock `json:"clock,omitzero"`
		}{Snapshot: head}
		if r.Clock != nil {
			timed.Clock = r.Clock()
		}
		state, _ := json.Marshal(timed) // plain data cannot fail
		r.log.Text(trace.State, 0, string(state))
	}
}

// logDeferred writes the changes of which a trace gets only the last before each flush.
func (r *Registry) logDeferred() {
	r.catchUp()
	for _, id := range r.log.changed {
		r.logActivity(id)
	}
	for _, id := range r.log.lived {
		r.logLife(id)
	}
	r.log.changed, r.log.lived = r.log.changed[:0], r.log.lived[:0]
	r.logAllTiles()
}

// FlushTrace sends every event so far to the sinks.
func (r *Registry) FlushTrace() {
	if r.logDeferred(); r.Recording() {
		if r.log.Flush(); r.log.Idle() {
			r.log = recorder{}
		}
	}
}

// EndTrace stops recording. If orderly, it tells every sink that the program has ended its use.
func (r *Registry) EndTrace(orderly bool) {
	if r.FlushTrace(); r.Recording() {
		if orderly {
			r.log.Simple(trace.End, 0)
		}
		r.log.Flush()
		r.log = recorder{}
	}
}
