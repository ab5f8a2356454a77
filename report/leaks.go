package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

func (s *Snapshot) leakText() string {
	handle := "handle"
	if s.Run != nil {
		handle = "object"
	}
	var proven, alive []Leak
	for _, l := range s.Leaks {
		if s.CutOff && !l.Proven {
			alive = append(alive, l)
		} else {
			proven = append(proven, l)
		}
	}
	return s.leakList(proven, "leak", "never released") + s.leakList(alive, handle, "alive when the run was cut off, and not proven leaked")
}

// leakList has a total, of things that noun names and state describes, and then each line with its stack.
func (s *Snapshot) leakList(leaks []Leak, noun, state string) string {
	if len(leaks) == 0 {
		return ""
	}
	var (
		out   strings.Builder
		count int
		total uint64
	)
	for _, l := range largestFirst(leaks, func(l Leak) uint64 { return l.Bytes }) {
		count += l.Count
		total += l.Bytes - min(l.Within, l.Bytes)
		kind, names := text.Escape(string(l.Kind)), text.Names(l.Names, mostNames)
		switch {
		case l.Kind == Memory && s.Run != nil:
			kind = "allocation"
		case l.Kind == Memory:
			kind = "memory range"
		}
		if s.Run != nil && len(l.Names) > mostNames && len(l.Names) < l.Count { // a run keeps only so many
			names = text.Names(l.Names[:mostNames], mostNames) + " and more"
		}
		what := text.Count(l.Count, kind)
		if !s.Run.sizeless(l.Kind) {
			what = bytesize.Format(l.Bytes) + " in " + what
		}
		fmt.Fprintf(&out, "  %s: %s\n", what, names)
		if n := len(l.Holds); n > mostNames {
			fmt.Fprintf(&out, "    still holds %s and more\n", text.Names(l.Holds[:mostNames], mostNames))
		} else if n > 0 {
			fmt.Fprintf(&out, "    still holds %s\n", text.Names(l.Holds, mostNames))
		}
		out.WriteString(l.pathText() + objectText(l.Objects))
	}
	if slices.ContainsFunc(leaks, func(l Leak) bool { return !s.Run.sizeless(l.Kind) }) {
		state = bytesize.Format(total) + " " + state
	}
	return fmt.Sprintf("%s, %s\n%s", text.Count(count, noun), state, out.String())
}

// pathText has the calls that all of a leak's handles have in common, and then those of each path.
func (l *Leak) pathText() string {
	common := len(l.Stack)
	for _, p := range l.Paths {
		n := 0
		for n < min(common, len(p.Stack)) && p.Stack[n] == l.Stack[n] {
			n++
		}
		common = n
	}
	var out strings.Builder
	out.WriteString(stackText(l.Stack[:common], origin(l.Retained)))
	for i, p := range l.Paths {
		if i == mostPaths {
			fmt.Fprintf(&out, "    and %s\n", text.Count(len(l.Paths)-i, "more path"))
			break
		}
		fmt.Fprintf(&out, "    %d of them, %s\n", p.Count, bytesize.Format(p.Bytes))
		lead := "called from"
		if common == 0 {
			lead = origin(l.Retained)
		}
		for line := range strings.Lines(stackText(p.Stack[common:], lead)) {
			out.WriteString("  " + line)
		}
	}
	return out.String()
}
