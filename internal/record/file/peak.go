package file

import (
	"cmp"
	"io"
	"slices"

	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// peak is where a trace is at its fullest.
type peak struct {
	events  int  // up to it
	samples int  // likewise
	inside  bool // the last of those events is no Frame
	foot    int  // the sample, counted from 1, after which the rise to it starts; 0 for the trace's start
	height  height

	allSamples int  // of the whole trace
	watched    bool // its program has ended under `resmgr run`, so that its report is of its fullest moment
}

// height is how full a moment is: its use of vram, then its resources there, then those in RAM. Blocks stay
// for a while when their resources have gone, so the first alone would not tell the cause from its aftermath.
type height [3]uint64

// peakSearch goes through the moments of a trace.
type peakSearch struct {
	best     peak
	lasting  bool // no moment since best has been lower
	loading  bool // that height was reached by the end of the first frame
	marked   bool // an older trace of a watched program has said itself where it is fullest
	frame    uint64
	events   int
	atSample []height
}

// consider takes a moment. Of those that are equally high it prefers the first end of a frame. What is
// loaded at the start is still being uploaded then, so in that case it takes the last.
func (s *peakSearch) consider(h height, inside bool) {
	here := peak{events: s.events, samples: len(s.atSample), inside: inside, height: h}
	switch order := slices.Compare(h[:], s.best.height[:]); {
	case s.marked:
	case order > 0:
		s.best, s.lasting, s.loading = here, true, s.frame == 0 || s.frame == 1 && !inside
	case order < 0:
		s.lasting = false
	case s.best.inside && (s.lasting || !inside), s.loading && s.lasting && !inside:
		s.best = here
	}
}

func findPeak(in io.ReadSeeker) (peak, error) {
	p, s := registry.NewReplay(), peakSearch{best: peak{inside: true}, lasting: true, loading: true}
	now := func() (h height) {
		h[0], h[1], h[2] = p.Use()
		return h
	}
	var previous trace.Kind
	err := walk(in, func(e *trace.Event) error {
		switch e.Kind {
		case trace.Release, trace.Rebind, trace.Place, trace.Redefine: // these may lower it
			s.consider(now(), true)
		case trace.Block, trace.Charged: // use may have fallen before these tell of it, so they only prolong a peak
			if previous != trace.Block && now() == s.best.height {
				s.consider(now(), true)
			}
		case trace.Fullest:
			if !p.Exact() {
				s.best, s.marked = peak{events: s.events, samples: len(s.atSample), inside: true, height: now()}, true
			}
		}
		if err := p.Apply(e); err != nil {
			return err
		}
		s.events, previous = s.events+1, e.Kind
		switch e.Kind {
		case trace.Charged:
			s.consider(now(), true)
		case trace.Frame:
			s.frame, s.atSample = e.Sample.Frame, append(s.atSample, now())
			s.consider(now(), false)
		}
		return nil
	})
	s.consider(now(), true)
	s.best.foot = footOf(s.best.height, s.atSample[:s.best.samples])
	run := p.Head().Run
	s.best.allSamples, s.best.watched = len(s.atSample), run != nil && run.Ended != ""
	return s.best, err
}

// footOf returns the last sample, counted from 1, at which use was still about what it usually was before the peak.
// If vram was usually within a twentieth of the peak, the resources decide; if they were too, it is 0.
func footOf(top height, before []height) int {
	for measure := 0; measure < 2 && len(before) > 0; measure++ {
		levels := make([]uint64, len(before))
		for i, h := range before {
			levels[i] = h[measure]
		}
		usual := slices.Sorted(slices.Values(levels))[(len(levels)-1)/2]
		if usual >= top[measure]-top[measure]/20 {
			continue
		}
		foot := len(levels)
		for levels[foot-1] > usual+(top[measure]-usual)/50 {
			foot--
		}
		return foot
	}
	return 0
}

// causes groups by stack what the resources of a snapshot have in VRAM beyond their earlier sizes.
func causes(s *report.Snapshot, before map[uint32]uint64) []report.Cause {
	const mostCauses, mostNames = 8, 3
	all := make([]report.Cause, len(s.Stacks))
	for i := range s.Resources {
		if r := &s.Resources[i]; r.Where == report.VRAM && r.Bytes > before[r.ID] {
			c := &all[r.Stack]
			c.Count, c.Bytes, c.Stack = c.Count+1, c.Bytes+r.Bytes-before[r.ID], s.Stacks[r.Stack]
			if len(c.Names) < mostNames && !slices.Contains(c.Names, r.Name) {
				c.Names = append(c.Names, r.Name)
			}
		}
	}
	all = slices.DeleteFunc(all, func(c report.Cause) bool { return c.Count == 0 })
	slices.SortStableFunc(all, func(a, b report.Cause) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return all[:min(len(all), mostCauses)]
}
