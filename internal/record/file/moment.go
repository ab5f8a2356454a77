package file

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Moment is a point in a trace: the end of a frame, counted from 1, or else End or Peak.
type Moment int64

// The moments that have a name.
const (
	End  Moment = 0
	Peak Moment = -1 // that of the highest use of VRAM, which may be inside a frame
)

// ParseMoment reads "end", "peak" or a frame's number.
func ParseMoment(s string) (Moment, error) {
	switch n, err := strconv.ParseInt(s, 10, 64); {
	case s == "end":
		return End, nil
	case s == "peak":
		return Peak, nil
	case err == nil && n > 0:
		return Moment(n), nil
	}
	return End, errors.New("want end, peak, or a frame's number from 1")
}

// is reports whether a stop of a tour is this moment. Of a watched program's several samples of one frame, the first is.
func (at Moment) is(here *stop) bool {
	switch at {
	case End:
		return here.end
	case Peak:
		return here.peak
	}
	return !here.inside && here.Frame >= uint64(at)
}

// rewind returns the state at a moment of the trace that folds to end, with the
// whole run's peaks, timeline, transfers and findings.
func rewind(in io.ReadSeeker, end *report.Snapshot, at Moment) (*report.Snapshot, error) {
	if at != Peak && uint64(at) > end.Frame {
		return nil, fmt.Errorf("there is no frame %d: the trace has %d", at, end.Frame)
	}
	top, err := findPeak(in)
	if err != nil {
		return nil, err
	}
	var (
		s      *report.Snapshot
		since  uint64
		before map[uint32]uint64
	)
	p := registry.NewReplay()
	err = tour(in, p, top, func(here *stop) error {
		if here.foot {
			since, before = here.Frame, p.Sizes()
		}
		if s != nil || !at.is(here) {
			return nil
		}
		s = WithWholeRun(p.Snapshot(), end)
		s.Frame, s.Moment = min(here.Frame, end.Frame), here.moment(p)
		if here.peak {
			s.Moment.Since, s.Moment.Causes = since, causes(s, before)
		}
		if end.Run == nil {
			return io.EOF
		}
		return nil // the lives of a watched program's objects go on
	})
	if s == nil && err == nil {
		err = fmt.Errorf("the trace has no end of frame %d", at)
	}
	return s, err
}

// fullest returns the report of a watched program, from the trace that folds to end.
func fullest(in io.ReadSeeker, end *report.Snapshot) (*report.Snapshot, error) {
	marks := 0
	err := walk(in, func(e *trace.Event) error {
		if e.Kind == trace.Fullest {
			marks++
		}
		return nil
	})
	if err != nil || marks == 0 {
		return end, err
	}
	var f registry.Fold
	f.FollowLives()
	s := end
	err = walk(in, func(e *trace.Event) error {
		if e.Kind == trace.Fullest {
			if marks--; marks == 0 {
				s = WithWholeRun(f.Snapshot(false), end)
			}
		}
		return f.Apply(e)
	})
	s.Frame = end.Frame
	return s, err
}

// WithWholeRun gives the state at a moment the peaks, timeline, transfers and findings of the end, and returns it.
func WithWholeRun(s, end *report.Snapshot) *report.Snapshot {
	s.Fits, s.CutOff, s.Timeline, s.Transfers, s.Run = end.Fits, end.CutOff, end.Timeline, end.Transfers, end.Run
	s.Leaks, s.Duplicates, s.Findings = end.Leaks, end.Duplicates, withPassing(end.Findings, s.Findings)
	for i, b := range s.Budgets {
		for _, last := range end.Budgets {
			if last.Name == b.Name && last.Category == b.Category {
				s.Budgets[i].Peak = last.Peak
			}
		}
	}
	return s
}

// withPassing adds to the findings of the end those of a moment that last only
// while their handles live, which a tidy shutdown would hide.
func withPassing(end, moment []report.Finding) []report.Finding {
	all := slices.Clone(end)
	for _, f := range moment {
		same := func(e report.Finding) bool {
			// Callers that came later may have moved the blame for growth further out.
			a, b := upToLine(e), upToLine(f)
			n := min(len(a), len(b))
			return e.Kind == f.Kind && slices.Equal(a[:n], b[:n])
		}
		if (f.Kind == report.Growing || f.Kind == report.Idle || f.Kind == report.Outlived) && !slices.ContainsFunc(end, same) {
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, func(a, b report.Finding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return all
}

// upToLine returns a finding's calls from the innermost to the line that it names.
func upToLine(f report.Finding) []report.Frame {
	return slices.Concat(f.Through, f.Stack[:min(len(f.Stack), 1)])
}

// walk visits a trace's events from its start, until they end or visit returns io.EOF.
func walk(in io.ReadSeeker, visit func(*trace.Event) error) error {
	if _, err := in.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("the trace must be read twice to find this moment, so save it to a file first: %w", err)
	}
	r, err := trace.NewReader(in)
	if err != nil {
		return err
	}
	return r.Each(visit)
}
