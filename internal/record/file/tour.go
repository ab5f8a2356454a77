package file

import (
	"io"

	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// stop is a moment of a trace that can be shown: the end of a frame, the peak or the end.
type stop struct {
	report.Sample      // the last, but with the Frame that a report.Moment has
	samples       int  // so far
	inside        bool // it is not the end of a frame
	peak, end     bool
	foot          bool // the rise to the peak starts here
	described     bool // a State has come since the last other event
}

func (here *stop) moment(p *registry.Replay) *report.Moment {
	m := &report.Moment{Frame: here.Frame, Inside: here.inside, Peak: here.peak}
	if !p.Exact() && !here.described {
		if head := p.Head(); len(head.Heaps) > 0 {
			m.BlocksFrom = &head.Frame
		}
	}
	return m
}

// tour applies a trace's events to p, and calls visit at each stop, until that returns io.EOF.
// The page and --at both take their moments from it, so they agree.
func tour(in io.ReadSeeker, p *registry.Replay, top peak, visit func(*stop) error) error {
	var (
		last      report.Sample
		waiting   *stop // the end of a frame, to which the States that follow it belong
		described bool
		events    int
		samples   int
	)
	inside := func() *stop {
		here := &stop{Sample: last, samples: samples, inside: true, described: described}
		here.Frame++
		return here
	}
	arrive := func(next trace.Kind) (err error) {
		atPeak := top.inside && events == top.events
		if waiting != nil && (next != trace.State || atPeak) {
			waiting.described = described
			err, waiting = visit(waiting), nil
		}
		if atPeak && err == nil {
			here := inside()
			here.peak = true
			err = visit(here)
		}
		return err
	}
	stopped := false
	err := walk(in, func(e *trace.Event) error {
		if err := arrive(e.Kind); err != nil {
			stopped = true
			return err
		}
		events++
		described = e.Kind == trace.State || described && (e.Kind == trace.Fullest || e.Kind == trace.End)
		if e.Kind == trace.Frame {
			// A watched program is also sampled by the clock, inside a frame.
			again := e.Sample.Frame == last.Frame
			last, samples = e.Sample, samples+1
			waiting = &stop{Sample: last, samples: samples}
			if again {
				waiting = inside()
			}
			waiting.peak, waiting.foot = !top.inside && events == top.events, samples == top.foot
		}
		return p.Apply(e)
	})
	if err != nil || stopped {
		return err
	}
	if err = arrive(trace.End); err == nil {
		here := inside()
		here.end = true
		err = visit(here)
	}
	if err == io.EOF { //nolint:errorlint // as in walk
		return nil
	}
	return err
}
