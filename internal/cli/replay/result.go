package replay

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/report"
)

// Result is how a play-through would have gone. Frames count from 0.
type Result struct {
	Schema        int           `json:"schema"`
	Device        report.Device `json:"device"`
	Profile       string        `json:"profile"`
	Fits          bool          `json:"fits"`
	Sizes         *report.Sizes `json:"sizes"`
	CutOff        bool          `json:"cut_off"`
	Events        uint64        `json:"events"`
	Frames        uint64        `json:"frames"`
	FramesOver    uint64        `json:"frames_over"`
	Budgets       []Budget      `json:"budgets"`
	FirstOver     *Over         `json:"first_over"`
	Streaming     Streaming     `json:"streaming"`
	Rejected      []Rejection   `json:"rejected"` // the first few
	RejectedCount int           `json:"rejected_count"`
}

// Budget is a limit and the most that was needed of it. Above the limit, that leaves out what could be evicted.
type Budget struct {
	Name      string `json:"name"`
	Category  bool   `json:"category"`
	Limit     uint64 `json:"limit"`
	Peak      uint64 `json:"peak"`
	PeakFrame uint64 `json:"peak_frame"`

	kept uint64 // the most that no eviction could have freed
}

// Over is a frame in which a budget was exceeded.
type Over struct {
	Frame   uint64   `json:"frame"`
	Budget  string   `json:"budget"`
	By      uint64   `json:"by"`
	Largest []Holder `json:"largest"`

	category bool
}

// Holder is a resource that took memory.
type Holder struct {
	Name     string `json:"name"`
	Category string `json:"category"`
	Bytes    uint64 `json:"bytes"`
}

// Rejection is a resource that the profile rules out, or that the device could not make.
type Rejection struct {
	Frame  uint64 `json:"frame"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Streaming is what staying within the budgets cost.
type Streaming struct {
	Evicted   uint64 `json:"evicted"`
	Restored  uint64 `json:"restored"`
	PeakFrame uint64 `json:"peak_frame"` // restored in one frame
	Moved     uint64 `json:"moved"`
	// Uses are of Evictable and virtual textures, one for each in a frame. A degraded one got less than it asked for.
	Uses           uint64 `json:"uses"`
	DegradedUses   uint64 `json:"degraded_uses"`
	DegradedFrames uint64 `json:"degraded_frames"`
	WorstLevels    int    `json:"worst_levels"`
	// LateUses would have given ErrPending.
	LateUses uint64 `json:"late_uses"`

	lastDegraded uint64 // 1 + its frame
}

func (s *Streaming) countUse(frame uint64, lacking int) {
	if s.Uses++; lacking <= 0 {
		return
	}
	s.DegradedUses, s.WorstLevels = s.DegradedUses+1, max(s.WorstLevels, lacking)
	if s.lastDegraded != frame+1 {
		s.lastDegraded, s.DegradedFrames = frame+1, s.DegradedFrames+1
	}
}

// WriteJSON writes all of it.
func (r *Result) WriteJSON(w io.Writer) error {
	out := *r
	out.Rejected = append([]Rejection{}, r.Rejected...)
	return text.WriteJSON(w, &out)
}

// WriteText writes it for people.
func (r *Result) WriteText(w io.Writer) error {
	var out strings.Builder
	out.WriteString(text.Table("", "ll", r.head()))
	rows := [][]string{{"name", "peak", "in frame", "limit", "headroom"}}
	for _, b := range r.Budgets {
		name, limit, room := text.Escape(text.BudgetName(b.Name, b.Category)), "none", "-"
		if b.Limit != 0 {
			limit, room = bytesize.Format(b.Limit), bytesize.Headroom(b.Peak, b.Limit)
		}
		rows = append(rows, []string{name, bytesize.Format(b.Peak), strconv.FormatUint(b.PeakFrame, 10), limit, room})
	}
	out.WriteString("\nBudgets\n" + text.Table("  ", "lrrrr", rows))
	if o := r.FirstOver; o != nil && len(o.Largest) > 0 {
		rows = nil
		for _, h := range o.Largest {
			rows = append(rows, []string{bytesize.Format(h.Bytes), text.Name(h.Name)})
		}
		fmt.Fprintf(&out, "\nLargest in frame %d\n%s", o.Frame, text.Table("  ", "rl", rows))
	}
	if len(r.Rejected) > 0 {
		out.WriteString("\nRuled out\n")
		for _, x := range r.Rejected {
			fmt.Fprintf(&out, "  frame %d, %s: %s\n", x.Frame, text.Name(x.Name), text.Escape(x.Reason))
		}
		out.WriteString(text.More(r.RejectedCount - len(r.Rejected)))
	}
	out.WriteString("\n" + r.Streaming.text())
	_, err := io.WriteString(w, out.String())
	return err
}

func (r *Result) head() [][]string {
	played, verdict := text.Count(int(r.Frames), "frame")+", "+text.Count(int(r.Events), "event"), "fits"
	if r.CutOff {
		played += ", up to where the trace is cut off"
	}
	if !r.Fits {
		verdict = "DOES NOT FIT"
	} else if r.Streaming.DegradedUses > 0 {
		verdict = "fits, with lost detail"
	}
	if r.Fits {
		verdict += text.WithinMargin(r.Sizes.WithinMargin)
	}
	rows := [][]string{
		{"Device", text.Escape(fmt.Sprintf("%s (%s)", r.Device.Name, r.Device.API))},
		{"Profile", text.Escape(r.Profile)}, {"Played", played},
		{"Sizes", text.Escape(r.Sizes.String())}, {"Verdict", verdict},
	}
	if o := r.FirstOver; o != nil {
		rows = append(rows, []string{"", fmt.Sprintf("%q is first over in frame %d, by %s; over in %s", o.Budget, o.Frame, bytesize.Format(o.By), text.Count(int(r.FramesOver), "frame"))})
	}
	if r.RejectedCount > 0 {
		rows = append(rows, []string{"", "the target cannot take " + text.Count(r.RejectedCount, "resource")})
	}
	return rows
}

func (s *Streaming) text() string {
	if s.Evicted|s.Restored|s.DegradedUses|s.LateUses == 0 {
		return "Nothing was evicted, and no detail was lost.\n"
	}
	detail := "none"
	if s.DegradedUses > 0 {
		detail = fmt.Sprintf("%d of %s (%.1f%%), in %s, by at most %s", s.DegradedUses, text.Count(int(s.Uses), "texture use"),
			100*float64(s.DegradedUses)/float64(s.Uses), text.Count(int(s.DegradedFrames), "frame"), text.Count(s.WorstLevels, "level"))
	}
	rows := [][]string{
		{"evicted", bytesize.Format(s.Evicted)},
		{"streamed in", fmt.Sprintf("%s, at most %s in a frame", bytesize.Format(s.Restored), bytesize.Format(s.PeakFrame))},
		{"moved", bytesize.Format(s.Moved)}, {"lost detail", detail},
	}
	if s.LateUses > 0 {
		rows = append(rows, []string{"late", text.Count(int(s.LateUses), "use") + " would have had to wait a frame for memory"})
	}
	return "Streaming\n" + text.Table("  ", "ll", rows)
}
