package perfetto

import (
	"github.com/resmgr/resmgr/report"
)

// survey is what must be known of a run before its first event is written.
type survey struct {
	origin uint64 // as in trace.Clock
	// hidden has the peaks that came and went between two samples of an older trace, or of a category. A later State tells
	// their height, and they are put in the step since the State before in which the budget's resources took most.
	hidden map[gaugeInStep]uint64
}

type gaugeInStep struct{ gauge, step int }

// search is the step that is likeliest to hold a budget's next hidden peak.
type search struct {
	shown      uint64 // the highest use so far
	found      bool
	step       int
	held, high uint64
}

func (s *search) consider(g *gauge, step int) {
	s.shown = max(s.shown, g.high)
	if g.known && (!s.found || g.mostHeld > s.held || g.mostHeld == s.held && g.high > s.high) {
		s.found, s.step, s.held, s.high = true, step, g.mostHeld, g.high
	}
}

func newSurvey(events source, end *report.Snapshot) (survey, error) {
	var f follower
	searches, hidden := make([]search, len(end.Budgets)), map[gaugeInStep]uint64{}
	f.onStep = func() error {
		for i := range searches {
			searches[i].consider(&f.gauges[i], f.step.number)
		}
		return nil
	}
	f.onPeak = func(i int, peak uint64) {
		s := &searches[i]
		if s.consider(&f.gauges[i], f.step.number); peak > s.shown {
			hidden[gaugeInStep{i, s.step}] = peak
		}
		*s = search{shown: max(s.shown, peak)}
	}
	err := f.follow(events, end)
	return survey{f.clock.Origin, hidden}, err
}
