package diff

import (
	"fmt"

	"github.com/resmgr/resmgr/report"
)

// lines finds a line of an old build in a new one. An edit above a line changes
// its number, and a checkout its path, so it is known by its function and by the
// name of something that it made. A key with no line or no name stands for any.
type lines map[lineKey]report.Frame

type lineKey struct {
	function string
	line     int
	name     string
	named    bool
}

const ranks = 3

// keys has the surest first.
func keys(at report.Frame, name string) [ranks]lineKey {
	return [...]lineKey{{at.Func, at.Line, name, true}, {at.Func, 0, name, true}, {at.Func, at.Line, "", false}}
}

func newLines(s *report.Snapshot) lines {
	all := lines{}
	add := func(at report.Frame, name string) {
		for _, k := range keys(at, name) {
			if _, known := all[k]; !known {
				all[k] = at
			}
		}
	}
	for _, r := range s.Resources {
		if at, ok := madeAt(s, r); ok {
			add(at, r.Name)
		}
	}
	for _, l := range s.Leaks {
		for _, name := range l.Names {
			add(top(l.Stack), name)
		}
	}
	return all
}

// find returns the new build's line for one that made these names, or that line itself if it is gone.
func (l lines) find(at report.Frame, names ...string) report.Frame {
	for rank := range ranks {
		for _, name := range names {
			if now, ok := l[keys(at, name)[rank]]; ok {
				return now
			}
		}
	}
	return at
}

func top(stack []report.Frame) report.Frame {
	if len(stack) == 0 {
		return report.Frame{}
	}
	return stack[0]
}

func madeAt(s *report.Snapshot, r report.Resource) (report.Frame, bool) {
	if r.Stack < 0 || r.Stack >= len(s.Stacks) {
		return report.Frame{}, false
	}
	return top(s.Stacks[r.Stack]), len(s.Stacks[r.Stack]) > 0
}

func lineName(f report.Frame) string { return fmt.Sprintf("%s:%d (%s)", f.File, f.Line, f.Func) }
