package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

// How much of a long list is written as text. Every leaking line is.
const (
	mostNames      = 5
	mostDuplicates = 20
	mostFindings   = 20
	mostChanges    = 10
	mostResources  = 10
	mostCategories = 20
	mostCalls      = 4
	mostBlocks     = 5
	mostPaths      = 8
	mostLines      = 10
	mostSamples    = 8
	mostFunctions  = 16
)

// WriteFindings writes only what calls for action: leaks with their stacks,
// duplicates, Findings and overspent budgets. If there are none, it writes nothing.
func (s *Snapshot) WriteFindings(w io.Writer) error {
	var out strings.Builder
	for _, section := range append([]string{s.leakText(), s.duplicateText(), s.findingText()}, s.overspent()...) {
		if section != "" {
			out.WriteString("resmgr: " + section)
		}
	}
	if out.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// overspent has a line for each budget that has been above its limit.
func (s *Snapshot) overspent() []string {
	var lines []string
	for _, b := range s.Budgets {
		if peak := max(b.Peak, b.Used); b.Limit != 0 && peak > b.Limit {
			noun := "budget"
			if b.Category {
				noun = "category"
			}
			lines = append(lines, fmt.Sprintf("%s %q is over by %s: a peak of %s against a limit of %s\n",
				noun, text.Short(b.Name), bytesize.Format(peak-b.Limit), bytesize.Format(peak), bytesize.Format(b.Limit)))
		}
	}
	return lines
}

func origin(retained bool) string {
	if retained {
		return "retained at"
	}
	return "created at"
}

// stackText has a line for each call. lead says what the first did.
func stackText(stack []Frame, lead string) string {
	var out strings.Builder
	for _, f := range stack {
		fmt.Fprintf(&out, "    %s %s\n", lead, f.text())
		lead = "called from"
	}
	return out.String()
}

// throughText names the wrappers below a finding's line, from that line down.
func throughText(calls []Frame) string {
	var out strings.Builder
	for _, f := range slices.Backward(calls) {
		fmt.Fprintf(&out, "      by way of %s\n", f.text())
	}
	return out.String()
}

// annotated is a table with some lines under each row.
func annotated(rows [][]string, under []string) string {
	var out strings.Builder
	for line := range strings.Lines(text.Table("  ", "rll", rows)) {
		out.WriteString(line + under[0])
		under = under[1:]
	}
	return out.String()
}

// duplicateStack shows more of a watched program's, whose first call is most often the one wrapper that all go through.
func (s *Snapshot) duplicateStack(d Duplicate) string {
	if len(d.Paths) > 0 {
		return (&Leak{Stack: d.Stack, Paths: d.Paths}).pathText()
	}
	calls, lead := 1, origin(false)
	if s.Run != nil {
		if calls = mostCalls; d.Kind == Reupload {
			lead = "again at"
		}
	}
	return stackText(d.Stack[:min(len(d.Stack), calls)], lead)
}

func (s *Snapshot) duplicateText() string {
	if len(s.Duplicates) == 0 {
		return ""
	}
	var (
		rows         [][]string
		lines        []string
		waste, again uint64
	)
	for i, d := range largestFirst(s.Duplicates, func(d Duplicate) uint64 { return d.Bytes }) {
		held, extra := "shared, held once", d.Bytes*uint64(max(d.Copies-1, 0))
		switch {
		case d.Kind == Reupload:
			held, again = "uploaded "+text.Count(d.Copies, "time"), again+extra
		case d.Kind == RAMAndVRAM:
			held, waste = "in both RAM and VRAM", waste+d.Bytes
		case !d.Shared:
			held, waste = "held "+text.Count(d.Copies, "time"), waste+extra
		}
		if i < mostDuplicates {
			rows = append(rows, []string{bytesize.Format(d.Bytes), held, text.Names(d.Names, mostNames)})
			lines = append(lines, s.duplicateStack(d)+objectText(d.Objects))
		}
	}
	var costs []string
	if waste > 0 {
		costs = append(costs, bytesize.Format(waste)+" wasted")
	}
	if again > 0 {
		costs = append(costs, bytesize.Format(again)+" uploaded again")
	}
	return fmt.Sprintf("%s, %s\n", text.Count(len(s.Duplicates), "duplicate"), cmp.Or(strings.Join(costs, ", "), "nothing wasted")) +
		annotated(rows, lines) + text.More(len(s.Duplicates)-len(rows))
}

// counted is what a finding's Count is of, where that is not times.
var counted = map[FindingKind]string{Growing: "handle", Outlived: "handle", NeverUsed: "resource", Idle: "resource"}

func (s *Snapshot) findingText() string {
	if len(s.Findings) == 0 {
		return ""
	}
	var rows [][]string
	var stacks []string
	for _, f := range largestFirst(s.Findings, func(f Finding) uint64 { return f.Bytes })[:min(len(s.Findings), mostFindings)] {
		kind, about := text.Escape(string(f.Kind)), text.Names(f.Names, mostNames)
		if f.Count > 1 {
			noun := cmp.Or(counted[f.Kind], "time")
			if s.Run != nil && noun == "handle" {
				noun = "object"
			}
			kind += ", " + text.Count(f.Count, noun)
		}
		if f.Detail != "" {
			about += ": " + text.Escape(f.Detail)
		}
		rows = append(rows, []string{bytesize.Format(f.Bytes), kind, about})
		lead := origin(f.Kind == Outlived)
		if f.Kind == Refused {
			lead = "called at"
		}
		line, shown := min(len(f.Stack), 1), min(len(f.Stack), mostCalls)
		stacks = append(stacks, stackText(f.Stack[:line], lead)+throughText(f.Through)+stackText(f.Stack[line:shown], "called from"))
	}
	return text.Count(len(s.Findings), "finding") + "\n" + annotated(rows, stacks) + text.More(len(s.Findings)-len(rows))
}
