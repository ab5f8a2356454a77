package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Fold rebuilds a program's registry from its events, in memory that follows
// what is alive. The zero Fold is ready.
type Fold struct {
	registry Registry
	slots    map[uint32]*Holder
	head     report.Snapshot
	stale    bool // resources have changed since the head was written
	ended    bool

	// Older traces have no events for these.
	charged   bool
	vram, ram uint64
	blocks    blockBook
}

// FoldTrace reads a whole trace, and returns the state at its end.
func FoldTrace(in io.Reader) (*report.Snapshot, error) {
	r, err := trace.NewReader(in)
	if err != nil {
		return nil, err
	}
	var f Fold
	f.FollowLives()
	err = r.Each(func(e *trace.Event) error {
		if err := f.Apply(e); err != nil {
			return r.Damaged("%v", err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return f.Snapshot(true), nil
}

// FollowLives has each Life in a snapshot go on changing with the events that are applied after it.
func (f *Fold) FollowLives() { f.registry.WholeLives = true }

// Live returns how many handles are alive.
func (f *Fold) Live() int { return len(f.slots) }

// Blocks returns how many blocks the trace has told of, and not of their end.
func (f *Fold) Blocks() int { return len(f.blocks.all) }

// Ended reports whether the program closed its Manager.
func (f *Fold) Ended() bool { return f.ended }

// Named returns the resource that a handle names, if the handle is alive.
func (f *Fold) Named(slot uint32) (ID, bool) {
	if h := f.slots[slot]; h != nil {
		return h.Resource, true
	}
	return 0, false
}

// Alive reports whether a resource that Named gave still has a handle.
func (f *Fold) Alive(id ID) bool { return f.registry.Resource(id).holders != nil }

// Apply takes the next event. One that cannot follow those before is an error, and changes nothing.
func (f *Fold) Apply(e *trace.Event) error {
	r := &f.registry
	if (e.Kind == trace.Create || e.Kind == trace.Redefine) && e.Spec.Shape > driver.Volume {
		return fmt.Errorf("shape %d is not known", e.Spec.Shape)
	}
	switch e.Kind {
	case trace.Stack:
		if int(e.StackID) != r.stacks.Len() {
			return fmt.Errorf("stack %d is out of order", e.StackID)
		}
		r.AddStack(e.Frames)
	case trace.Frame:
		r.EndFrame(e.Sample)
		clear(f.blocks.added)
		f.stale = true
	case trace.Block:
		f.blocks.set(e.Block)
		f.stale = true
	case trace.Charged:
		f.charged, f.vram, f.ram, f.stale = true, e.Sample.VRAM, e.Sample.RAM, true
	case trace.State:
		var head report.Snapshot
		if err := json.Unmarshal([]byte(e.Text), &head); err != nil {
			return fmt.Errorf("its state is not JSON: %w", err)
		}
		f.head, f.stale = head, false
	case trace.End:
		f.ended = true
	case trace.Fullest, trace.AtlasSize:
	case trace.Create, trace.Share, trace.Retain:
		return f.open(e)
	default:
		return f.change(e)
	}
	return nil
}

func (f *Fold) holder(slot uint32) (*Holder, error) {
	if h := f.slots[slot]; h != nil {
		return h, nil
	}
	return nil, fmt.Errorf("handle %d is not alive", slot)
}

func (f *Fold) open(e *trace.Event) error {
	r, label, at := &f.registry, Label{e.Name, e.Category}, stack.ID(e.StackID)
	other, err := f.holder(e.Other)
	switch {
	case f.slots[e.Slot] != nil:
		return fmt.Errorf("handle %d is made twice", e.Slot)
	case int(at) >= r.stacks.Len():
		return fmt.Errorf("stack %d is not known", at)
	case e.Kind != trace.Create && err != nil:
		return err
	}
	var h Handle
	switch e.Kind {
	case trace.Create:
		var id ID
		h, id = r.AddAt(label, at)
		res := r.Resource(id)
		res.Spec, res.Traits, res.Priority, res.Where, f.stale = e.Spec, e.Traits, e.Priority, e.Where, true
		f.blocks.made(e.Where)
	case trace.Share:
		h = r.share(other.Resource, label, at)
	default:
		h = r.retain(other, at)
	}
	if f.slots == nil {
		f.slots = map[uint32]*Holder{}
	}
	f.slots[e.Slot], _ = r.Get(h)
	return nil
}

func (f *Fold) change(e *trace.Event) error {
	r := &f.registry
	h, err := f.holder(e.Slot)
	if err != nil {
		return err
	}
	switch id := h.Resource; e.Kind {
	case trace.Release:
		r.Release(h)
		delete(f.slots, e.Slot)
	case trace.Rebind:
		to, err := f.holder(e.Other)
		if err != nil || to.Resource == id {
			return errors.Join(err, errors.New("a replacement is impossible"))
		}
		r.Rebind(h, to, func(*Holder) {})
	case trace.Place:
		r.Resource(id).Where = e.Where
	case trace.Redefine:
		res := r.Resource(id)
		if res.tiled && e.Spec != res.Spec {
			return errors.New("a texture with tiles changes its shape")
		}
		h.Label, res.Spec, res.Traits, res.Where, f.stale = Label{e.Name, e.Category}, e.Spec, e.Traits, e.Where, true
	case trace.Content:
		if r.ForgetContent(id); e.Hash[2] != 0 {
			r.SetContent(id, dedup.FromBits(e.Hash), nil)
		}
	case trace.Forget:
		r.ForgetContent(id)
	case trace.Activity:
		r.Activity(id).Counts = e.Counts
	case trace.Rewrite:
		if int(e.StackID) >= r.stacks.Len() {
			return fmt.Errorf("stack %d is not known", e.StackID)
		}
		r.RewrittenAt(id, stack.ID(e.StackID))
	case trace.Virtual, trace.Atlas, trace.Tiles, trace.Wants:
		return r.applyTiles(id, e)
	case trace.Lived:
		r.SetLife(id, e.Life)
	case trace.Thumbnail:
		r.SetThumbnail(id, []byte(e.Text))
	case trace.Use:
		r.Used(id)
	case trace.Outlive:
		r.outlive(h, e.Text)
	}
	return nil
}

// Snapshot returns the state so far. If over, no event will follow, so what is
// alive is listed as leaks, even if the trace was cut off.
func (f *Fold) Snapshot(over bool) *report.Snapshot {
	s := f.head
	s.Schema, s.CutOff = report.Schema, over && !f.ended
	s.Budgets, s.Findings, s.Leaks = append([]report.Budget(nil), s.Budgets...), append([]report.Finding(nil), s.Findings...), append([]report.Leak(nil), s.Leaks...)
	s.Fits = s.Fits || f.head.Schema == 0 && len(s.Budgets) == 0 // before the first State, no budget is known
	f.registry.Describe(&s, over || f.ended)
	if f.stale {
		f.catchUp(&s)
	}
	return &s
}

// catchUp brings the totals of an old head up to the last frame, and to what is alive.
func (f *Fold) catchUp(s *report.Snapshot) {
	var vram, ram, peakVRAM, peakRAM uint64
	for _, res := range f.registry.Live {
		if res.InVRAM {
			vram += res.Bytes
		} else {
			ram += res.Bytes
		}
	}
	last := f.registry.timeline.last
	for _, sample := range s.Timeline {
		peakVRAM, peakRAM = max(peakVRAM, sample.VRAM), max(peakRAM, sample.RAM)
	}
	if last.Frame > s.Frame {
		t := &s.Transfers
		s.Frame, t.Uploaded, t.ReadBack, t.Moved, t.Evicted = last.Frame, last.Uploaded, last.ReadBack, last.Moved, last.Evicted
	}
	if f.charged {
		s.Heaps, s.Blocks = f.blocks.sum(s.Heaps), f.blocks.list()
	}
	for i := range s.Budgets {
		b := &s.Budgets[i]
		if !b.Category {
			b.Used = f.used(b, vram, ram)
			b.Peak = max(b.Peak, pick(b.Name, peakVRAM, peakRAM, 0))
		}
		b.Peak = max(b.Peak, b.Used)
		s.Fits = s.Fits && (b.Limit == 0 || b.Peak <= b.Limit)
	}
}

// used returns the present use of one of the head's budgets that is no category. The resources take inVRAM and inRAM.
func (f *Fold) used(b *report.Budget, inVRAM, inRAM uint64) uint64 {
	if f.charged {
		return pick(b.Name, f.vram, f.ram, f.vram+f.ram)
	}
	used := b.Used
	if last := f.registry.timeline.last; f.head.Frame < last.Frame {
		used = pick(b.Name, last.VRAM, last.RAM, last.VRAM+last.RAM)
	}
	return max(used, pick(b.Name, inVRAM, inRAM, 0))
}

func pick(budget string, vram, ram, unified uint64) uint64 {
	switch budget {
	case "vram":
		return vram
	case "ram":
		return ram
	}
	return unified
}
