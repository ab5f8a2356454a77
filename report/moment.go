package report

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

// Moment says which point of a trace a Snapshot's resources, blocks and use are from.
type Moment struct {
	// Frame is the one at whose end it is or, if Inside, the one that was under way. That may have had no end.
	Frame  uint64 `json:"frame"`
	Inside bool   `json:"inside"`
	// Peak says that no moment uses more vram, and none that uses as much has more in resources.
	Peak bool `json:"peak"`
	// Causes is, for the peak, the stacks that have added most to VRAM since the end of the frame Since, largest first.
	Since  uint64  `json:"since"`
	Causes []Cause `json:"causes,omitempty"`
	// BlocksFrom is nil unless the trace is an older one that lacks this moment's heaps and blocks. It is then the frame that they are from.
	BlocksFrom *uint64 `json:"blocks_from,omitempty"`
}

// Cause is the resources of one stack that were made, or grew, on the way to a peak.
type Cause struct {
	Names []string `json:"names"` // of the largest few
	Count int      `json:"count"`
	Bytes uint64   `json:"bytes"` // that they added
	Stack []Frame  `json:"stack"`
}

// momentRows is the lines of the heading that say what a Moment does.
func (s *Snapshot) momentRows() [][]string {
	m := s.Moment
	when, ended := fmt.Sprintf("the end of frame %d", m.Frame), uint64(0)
	if n := len(s.Timeline); n > 0 {
		ended = s.Timeline[n-1].Frame
	}
	switch {
	case m.Inside && ended == 0:
		when = "before any frame ended"
	case m.Inside && m.Frame > ended:
		when = fmt.Sprintf("after frame %d", ended)
	case m.Inside:
		when = fmt.Sprintf("inside frame %d", m.Frame)
	}
	if m.Peak {
		when = "the peak, " + when
	}
	rows := [][]string{{"Moment", when}}
	if ended > 0 {
		rows = append(rows, []string{"Frames", fmt.Sprint(ended)})
	}
	if m.BlocksFrom != nil {
		rows = append(rows, []string{"", fmt.Sprintf("this older trace lacks that moment's heaps and blocks: those below are from frame %d", *m.BlocksFrom)})
	}
	return rows
}

func (s *Snapshot) causeText() string {
	if s.Moment == nil || len(s.Moment.Causes) == 0 {
		return ""
	}
	rows := [][]string{{"added", "resources", "largest", "made at"}}
	for _, c := range s.Moment.Causes {
		line := ""
		if len(c.Stack) > 0 {
			line = c.Stack[0].text()
		}
		rows = append(rows, []string{bytesize.Format(c.Bytes), fmt.Sprint(c.Count), text.Names(c.Names, len(c.Names)), line})
	}
	since := "the start"
	if s.Moment.Since > 0 {
		since = fmt.Sprint("frame ", s.Moment.Since)
	}
	return section("What made the peak (since "+since+")", "rrll", rows)
}
