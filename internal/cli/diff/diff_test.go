package diff

import (
	"reflect"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/report"
)

// build has two lines in one function, from a line on, in a checkout.
func build(checkout string, line int, resources ...report.Resource) *report.Snapshot {
	s := &report.Snapshot{Resources: resources, Budgets: []report.Budget{{Name: "vram", Peak: 1000}}}
	for i := range 2 {
		s.Stacks = append(s.Stacks, []report.Frame{{Func: "load", File: checkout + "/a.go", Line: line + i}})
	}
	for _, r := range resources {
		s.Leaks = append(s.Leaks, report.Leak{Kind: report.Buffer, Names: []string{r.Name}, Count: 1, Bytes: r.Bytes, Stack: s.Stacks[r.Stack]})
	}
	return s
}

func TestLinesAreFollowedAcrossEdits(t *testing.T) {
	sky, hero := report.Resource{Name: "sky", Bytes: 100}, report.Resource{Name: "hero", Category: "people", Bytes: 50, Stack: 1}
	before := build("/old", 10, sky, hero)
	hero.Bytes = 80
	after := build("/new", 11, sky, hero)
	d := Compare(before, after)
	for name, got := range map[string][]Change{"people": d.Categories, "hero": d.Names, "/new/a.go:12 (load)": d.Lines} {
		if want := []Change{{name, 50, 80, 30, 1, 1}}; !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if len(d.NewLeaks) != 0 {
		t.Errorf("old leaks count as new: %v", d.NewLeaks)
	}
	after.Leaks[1].Count, after.Leaks[1].Names[0] = 2, "hero\x1b"
	var out strings.Builder
	if d = Compare(build("/new", 11, sky, hero), after); len(d.NewLeaks) != 1 || d.WriteText(&out) != nil || !strings.Contains(out.String(), "a.go:12") || strings.Contains(out.String(), "\x1b") {
		t.Errorf("%v\n%s", d.NewLeaks, &out)
	}
	if after.CutOff = true; len(Compare(before, after).NewLeaks) != 0 {
		t.Error("what was alive at a cut counts as leaked")
	}
}

func TestLimits(t *testing.T) {
	before, after := build("", 1, report.Resource{Bytes: 100}), build("", 1, report.Resource{Bytes: 130})
	after.Budgets[0].Peak = 1100
	for limit, want := range map[string]int{"0": 2, "0 MiB": 2, "0%": 2, "29": 2, "30": 1, "100": 0, "1KiB": 0, "9,9 %": 2, "10%": 1, "30%": 0, "200%": 0} {
		l, err := ParseLimit(limit)
		d, back := Compare(before, after), Compare(after, before)
		d.Judge(l)
		if back.Judge(l); err != nil || len(d.Exceeded) != want || len(back.Exceeded) != 0 {
			t.Errorf("%s: %v, %v, %v", limit, err, d.Exceeded, back.Exceeded)
		}
	}
	for _, bad := range []string{"", "%", "-1%", "NaN%", "lots", "0 cats", "-5"} {
		if _, err := ParseLimit(bad); err == nil {
			t.Errorf("%q is taken", bad)
		}
	}
}

// A watched program's objects are numbered, so a new leak may well have the name of one that was mended.
func TestNoCallMovesWithinOneBuild(t *testing.T) {
	leakAt := func(buildID, offset string) *report.Snapshot {
		return &report.Snapshot{
			Run:   &report.Run{Modules: []report.Module{{Path: "/bin/game", BuildID: buildID}}},
			Leaks: []report.Leak{{Kind: report.Buffer, Names: []string{"buffer 1"}, Count: 1, Stack: []report.Frame{{File: "/bin/game+" + offset}}}},
		}
	}
	for _, c := range []struct {
		buildID, offset string
		newLeaks        int
	}{{"aa", "0x10", 0}, {"aa", "0x20", 1}, {"bb", "0x20", 0}} {
		if got := Compare(leakAt("aa", "0x10"), leakAt(c.buildID, c.offset)).NewLeaks; len(got) != c.newLeaks {
			t.Errorf("%+v: the new leaks are %+v", c, got)
		}
	}
}
