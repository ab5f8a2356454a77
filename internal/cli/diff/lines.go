package diff

import (
	"path"
	"regexp"
	"strings"

	"github.com/resmgr/resmgr/report"
)

// lines finds a line of an old build in a new one. An edit above a line changes
// its number, and a checkout its path, so it is known by its function and by the
// name of something that it made.
type lines struct {
	byKey map[lineKey]*report.Frame
	// places has one copy of each place in byKey, which may have millions of keys.
	places map[place]*place
	// unmoved says that a watched program still has every line at which it leaked. Its objects' names
	// are mostly numbers, which its threads may deal out differently each time, so lines count for more.
	unmoved bool
	// sameBuild has the modules, by the names of their files, that are one build in both runs. No call in them has moved.
	sameBuild map[string]bool
}

// lineKey with no line stands for any.
type lineKey struct {
	at   *place
	name string
}

// place is a call, less what may differ between two runs of one program.
type place struct {
	function, file string
	line           int
	anyName        bool // in a lineKey, whose name is then empty
}

// placeOf leaves out the folder of a call's module, and the address of generated code.
func placeOf(at report.Frame) place {
	switch {
	case at.Line != 0:
		return place{function: at.Func, file: at.File, line: at.Line}
	case strings.HasPrefix(at.File, "0x"):
		return place{function: at.Func}
	}
	return place{function: at.Func, file: path.Base(at.File)}
}

// The ranks of a line's keys, the surest first.
const (
	byBoth = iota
	byName
	byLine
	ranks
)

func (l *lines) keys(at report.Frame, name string) [ranks]lineKey {
	exact := placeOf(at)
	if exact.line != 0 {
		exact.file = ""
	}
	around := place{function: at.Func}
	if at.Func == "" {
		around.file = moduleOf(at)
	}
	line := exact
	line.anyName = true
	return [...]lineKey{byBoth: {l.shared(exact), name}, byName: {l.shared(around), name}, byLine: {at: l.shared(line)}}
}

func (l *lines) shared(p place) *place {
	known := l.places[p]
	if known == nil {
		known = new(p)
		l.places[p] = known
	}
	return known
}

// moduleOf returns the name of the file that a call with no line is in.
func moduleOf(at report.Frame) string {
	name, _, _ := strings.Cut(placeOf(at).file, "+0x")
	return name
}

func sameBuilds(before, after *report.Snapshot) map[string]bool {
	same := map[string]bool{}
	if before.Run != nil && after.Run != nil {
		builds := map[[2]string]bool{}
		for _, m := range before.Run.Modules {
			builds[[2]string{path.Base(m.Path), m.BuildID}] = true
		}
		for _, m := range after.Run.Modules {
			if name := path.Base(m.Path); builds[[2]string{name, m.BuildID}] {
				same[name] = true
			}
		}
	}
	return same
}

var processPrefix = regexp.MustCompile(`^[^/]*\[\d+\]/`)

// nameIn leaves out which process of a run an object is in: they may start in any order.
func nameIn(s *report.Snapshot, name string) string {
	if s.Run == nil || s.Run.Processes < 2 {
		return name
	}
	return processPrefix.ReplaceAllString(name, "")
}

func newLines(before *report.Snapshot, after Side) *lines {
	l := &lines{byKey: map[lineKey]*report.Frame{}, places: map[place]*place{}, unmoved: after.Run != nil, sameBuild: sameBuilds(before, after.Snapshot)}
	add := func(at *report.Frame, name string) {
		for _, k := range l.keys(*at, nameIn(after.Snapshot, name)) {
			if _, known := l.byKey[k]; !known {
				l.byKey[k] = at
			}
		}
	}
	for _, r := range after.rows {
		if _, ok := after.madeAt(r); ok {
			add(&after.Stacks[r.stack][0], r.name)
		}
	}
	for _, leak := range after.Leaks {
		at := top(leak.Stack)
		for _, name := range leak.Names {
			add(&at, name)
		}
	}
	for _, leak := range before.Leaks {
		_, kept := l.byKey[l.keys(top(leak.Stack), "")[byLine]]
		l.unmoved = l.unmoved && kept
	}
	return l
}

// find returns the new build's line for one that made these names in s, or that line itself if it is gone.
func (l *lines) find(s *report.Snapshot, at report.Frame, names ...string) report.Frame {
	order := []int{byBoth, byName, byLine}
	switch {
	case at.Line == 0 && l.sameBuild[moduleOf(at)]:
		order = []int{byLine}
	case l.unmoved:
		order = []int{byBoth, byLine, byName}
	}
	for _, rank := range order {
		for _, name := range names {
			if now, ok := l.byKey[l.keys(at, nameIn(s, name))[rank]]; ok {
				return *now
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
