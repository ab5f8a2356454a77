package perfetto

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// A trace has the time of each frame's end, and of nothing within a frame. So a run is told in steps, from one
// sample to the next. The last step goes from the last sample to the end.
type step struct {
	number             int
	from, to           report.Sample
	uploads, evictions movers
}

// movers are the resources that were uploaded to, or evicted, in a step.
type movers struct {
	count   int
	largest []mover
}

type mover struct {
	Name  string `json:"name"`
	Bytes uint64 `json:"bytes"`
}

const mostMovers = 8

func (m *movers) add(name string, bytes uint64) {
	m.count++
	at, _ := slices.BinarySearchFunc(m.largest, bytes, func(m mover, bytes uint64) int { return cmp.Or(cmp.Compare(bytes, m.Bytes), -1) })
	m.largest = slices.Insert(m.largest, at, mover{name, bytes})
	m.largest = m.largest[:min(len(m.largest), mostMovers)]
}

// gauge follows one budget.
type gauge struct {
	report.Budget        // at the run's end
	known         bool   // the trace has told its use
	now, high     uint64 // its use, and the highest in this step
	// The bytes of the resources that count against it, and the most in this step. A budget charges more than those.
	held, mostHeld uint64
	overhead       int64 // a category's use less held, at the last State
}

func (g *gauge) set(use uint64) {
	g.known, g.now = true, min(use, g.Peak) // an estimate may overshoot
	g.high = max(g.high, g.now)
}

// of returns a budget's share of the use of the two kinds of memory.
func (g *gauge) of(s report.Sample) uint64 {
	switch g.Name {
	case "vram":
		return s.VRAM
	case "ram":
		return s.RAM
	}
	return s.VRAM + s.RAM
}

func (g *gauge) counts(r *resource) bool {
	if g.Category {
		return strings.EqualFold(r.category, g.Name)
	}
	return g.Name == "unified" || r.inVRAM == (g.Name == "vram")
}

type resource struct {
	name, category           string
	bytes, content, uploaded uint64
	evictions                int32
	inVRAM                   bool
}

// follower turns events into steps.
type follower struct {
	gauges []gauge
	step   step
	clock  trace.Clock
	// onStep is called at the end of each step, and onPeak, if set, with each peak so far that a State tells.
	onStep func() error
	onPeak func(gauge int, peak uint64)

	fold      registry.Fold
	resources []resource // by registry.ID
	charged   bool       // the trace tells each change of use, as older ones do not
}

// follow goes through a run that ends as end does.
func (f *follower) follow(events source, end *report.Snapshot) error {
	for _, b := range end.Budgets {
		b.Peak = max(b.Peak, b.Used)
		f.gauges = append(f.gauges, gauge{Budget: b})
	}
	if err := events(f.apply); err != nil {
		return err
	}
	for i := range f.gauges {
		g := &f.gauges[i]
		if end.Run == nil || !g.known { // the report of a watched program is of its fullest moment
			g.set(g.Used)
		}
		if f.onPeak != nil {
			f.onPeak(i, g.Peak)
		}
	}
	last := f.step.from
	last.Micros, last.Uploaded, last.Evicted = max(f.clock.Micros, last.Micros+1), end.Transfers.Uploaded, end.Transfers.Evicted
	return f.endStep(last)
}

func (f *follower) endStep(to report.Sample) error {
	from := f.step.from
	to.Frame, to.Micros = max(to.Frame, from.Frame), max(to.Micros, from.Micros)
	to.Uploaded, to.Evicted = max(to.Uploaded, from.Uploaded), max(to.Evicted, from.Evicted)
	f.step.to = to
	err := f.onStep()
	f.step = step{number: f.step.number + 1, from: to}
	for i := range f.gauges {
		g := &f.gauges[i]
		if g.high, g.mostHeld = 0, g.held; f.charged || g.Category {
			g.high = g.now
		}
	}
	return err
}

func (f *follower) apply(e *trace.Event) error {
	switch e.Kind {
	case trace.Frame:
		for i := range f.gauges {
			switch g := &f.gauges[i]; {
			case g.Category:
			case !f.charged:
				g.set(g.of(e.Sample))
			case g.Name != "unified": // the two highs may be of different moments
				g.high = max(g.high, min(g.of(e.Sample), g.Peak))
			}
		}
		return f.endStep(e.Sample)
	case trace.Charged:
		f.charged = true
		for i := range f.gauges {
			if g := &f.gauges[i]; !g.Category {
				g.set(g.of(e.Sample))
			}
		}
		return nil
	case trace.State:
		return f.state(e.Text)
	}
	return f.change(e)
}

func (f *follower) state(text string) error {
	state := struct {
		Budgets []report.Budget
		Clock   *trace.Clock
	}{Clock: &f.clock}
	if err := json.Unmarshal([]byte(text), &state); err != nil {
		return err
	}
	for _, b := range state.Budgets {
		if i := slices.IndexFunc(f.gauges, func(g gauge) bool { return g.Name == b.Name && g.Category == b.Category }); i >= 0 {
			g := &f.gauges[i]
			g.overhead = int64(b.Used - g.held)
			if g.set(b.Used); f.onPeak != nil {
				f.onPeak(i, min(b.Peak, g.Peak))
			}
		}
	}
	return nil
}

// change follows an event about a resource.
func (f *follower) change(e *trace.Event) error {
	id, _ := f.fold.Named(e.Slot)
	if err := f.fold.Apply(e); err != nil {
		return err
	}
	switch e.Kind {
	case trace.Create:
		if id, _ = f.fold.Named(e.Slot); int(id) == len(f.resources) {
			f.resources = append(f.resources, resource{})
		}
		f.resources[id] = resource{}
		fallthrough
	case trace.Redefine:
		r := &f.resources[id]
		f.place(r, trace.Where{})
		r.name, r.category, r.content = e.Name, e.Category, e.Spec.Size
		f.place(r, e.Where)
	case trace.Place:
		f.place(&f.resources[id], e.Where)
	case trace.Release, trace.Rebind:
		if !f.fold.Alive(id) {
			f.place(&f.resources[id], trace.Where{})
		}
	case trace.Activity:
		r := &f.resources[id]
		if e.Counts.Uploaded > r.uploaded {
			f.step.uploads.add(r.name, e.Counts.Uploaded-r.uploaded)
		}
		if int32(e.Counts.Evictions) > r.evictions {
			f.step.evictions.add(r.name, r.content)
		}
		r.uploaded, r.evictions = e.Counts.Uploaded, int32(e.Counts.Evictions)
	}
	return nil
}

func (f *follower) place(r *resource, at trace.Where) {
	before := *r
	r.bytes, r.inVRAM = at.Bytes, at.InVRAM
	for i := range f.gauges {
		g := &f.gauges[i]
		if g.counts(&before) {
			g.held -= before.bytes
		}
		if g.counts(r) {
			g.held += r.bytes
		}
		if g.mostHeld = max(g.mostHeld, g.held); g.Category {
			g.set(uint64(max(int64(g.held)+g.overhead, 0)))
		}
	}
}
