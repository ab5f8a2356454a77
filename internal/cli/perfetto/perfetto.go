// Package perfetto writes a run in the Trace Event Format, which Perfetto and chrome://tracing open:
// budgets as counters, and frames, uploads, evictions and findings as events.
package perfetto

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// source visits a run's events from its start, each time that it is called.
type source func(visit func(*trace.Event) error) error

// WriteTrace writes every frame of a trace whose report is end. It needs none of end's Resources.
func WriteTrace(w io.Writer, file io.ReaderAt, end *report.Snapshot) error {
	size := int64(math.MaxInt64)
	return write(w, end, func(visit func(*trace.Event) error) error {
		in := io.NewSectionReader(file, 0, size)
		r, err := trace.NewReader(in)
		if err == nil {
			err = r.Each(visit)
		}
		size, _ = in.Seek(0, io.SeekCurrent) // each pass is to see the same, though the program may still run
		return err
	})
}

// WriteSnapshot writes what a report knows of its run: the samples of its timeline, its peaks and its findings.
func WriteSnapshot(w io.Writer, s *report.Snapshot) error {
	return write(w, s, func(visit func(*trace.Event) error) error {
		for _, sample := range s.Timeline {
			if err := visit(&trace.Event{Kind: trace.Frame, Sample: sample}); err != nil {
				return err
			}
		}
		return nil
	})
}

// chart writes a run's steps.
type chart struct {
	follower
	survey
	out      *eventWriter
	counters []counter // one for each gauge
	framed   uint64    // when the last frame ended
}

type counter struct {
	value          uint64
	begun, crested bool
}

func write(w io.Writer, end *report.Snapshot, events source) (err error) {
	c := &chart{counters: make([]counter, len(end.Budgets))}
	if c.survey, err = newSurvey(events, end); err != nil {
		return err
	}
	c.out, c.onStep = newEventWriter(w, "GPU memory: "+text.Short(cmp.Or(end.Device.Name, "resmgr")), c.origin), c.writeStep
	if err := c.follow(events, end); err != nil {
		return err
	}
	at := c.step.from.Micros
	for i, g := range c.gauges {
		c.counters[i].begun = false // so that each track reaches the end
		c.count(i, at, g.now)
	}
	c.writeFindings(end, at)
	return c.out.close()
}

func (c *chart) writeStep() error {
	from, to := c.step.from, c.step.to
	if to.Frame > from.Frame {
		name := fmt.Sprint("frame ", to.Frame)
		if to.Frame > from.Frame+1 {
			name = fmt.Sprintf("frames %d to %d", from.Frame+1, to.Frame)
		}
		c.out.slice(frames, name, c.framed, to.Micros, details{Frame: to.Frame})
		c.framed = to.Micros
	}
	for i, g := range c.gauges {
		if g.known {
			c.count(i, from.Micros, max(g.high, c.hidden[gaugeInStep{i, c.step.number}]))
		}
	}
	c.writeTransfer(uploads, "upload", to.Uploaded-from.Uploaded, c.step.uploads)
	c.writeTransfer(evictions, "eviction", to.Evicted-from.Evicted, c.step.evictions)
	return c.out.err
}

// count gives a budget's counter a value from a time on, and marks its peak and where it passes the limit.
func (c *chart) count(i int, at, value uint64) {
	g, last := &c.gauges[i], &c.counters[i]
	if last.begun && last.value == value {
		return
	}
	name := text.Short(text.BudgetName(g.Name, g.Category))
	c.out.counter(name, at, value)
	if g.Limit != 0 && value > g.Limit && last.value <= g.Limit {
		c.out.instant("over budget: "+name, at, details{Bytes: value, Limit: g.Limit})
	}
	if value == g.Peak && value > 0 && !last.crested {
		last.crested = true
		c.out.instant("peak of "+name, at, details{Bytes: value, Limit: g.Limit})
	}
	last.value, last.begun = value, true
}

func (c *chart) writeTransfer(on track, name string, bytes uint64, m movers) {
	if bytes == 0 && m.count == 0 {
		return
	}
	for i := range m.largest {
		m.largest[i].Name = text.Short(m.largest[i].Name)
	}
	c.out.slice(on, name, c.step.from.Micros, c.step.to.Micros, details{Bytes: bytes, Count: m.count, Largest: m.largest})
}

// writeFindings puts them at the end, since they are judged from the whole run.
func (c *chart) writeFindings(end *report.Snapshot, at uint64) {
	add := func(kind string, names []string, stack []report.Frame, d details) {
		for _, name := range names[:min(len(names), mostMovers)] {
			d.Names = append(d.Names, text.Short(name))
		}
		for _, f := range stack {
			d.Stack = append(d.Stack, text.Call(f.File, f.Line, f.Func))
		}
		c.out.instant(kind+": "+text.Names(names, 1), at, d)
	}
	for _, l := range end.Leaks {
		kind := "leak"
		if end.CutOff && !l.Proven {
			kind = "alive when cut off"
		}
		add(kind, l.Names, l.Stack, details{Bytes: l.Bytes, Count: l.Count})
	}
	if end.Run != nil {
		for _, l := range end.Run.AliveAtExit {
			add("alive at exit", l.Names, l.Stack, details{Bytes: l.Bytes, Count: l.Count})
		}
	}
	for _, d := range end.Duplicates {
		add("duplicate", d.Names, d.Stack, details{Bytes: d.Bytes, Count: d.Copies, Detail: string(d.Kind)})
	}
	for _, f := range end.Findings {
		add(string(f.Kind), f.Names, f.Stack, details{Bytes: f.Bytes, Count: f.Count, Detail: f.Detail})
	}
}
