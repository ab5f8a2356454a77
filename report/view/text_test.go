package view_test

import (
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/report/view"
)

func writtenAs(t *testing.T, s *report.Snapshot) map[string]string {
	t.Helper()
	all := map[string]string{}
	for format, write := range map[string]func(io.Writer) error{
		"text": s.WriteText, "findings": s.WriteFindings, "json": s.WriteJSON, "csv": func(w io.Writer) error { return view.WriteCSV(w, s) },
	} {
		var out strings.Builder
		if err := write(&out); err != nil {
			t.Fatal(err)
		}
		all[format] = out.String()
	}
	return all
}

func TestAModulesOffsetHasNoLine(t *testing.T) {
	stack := []report.Frame{{File: "game+0x1a2b"}}
	s := &report.Snapshot{Resources: []report.Resource{{Bytes: 1}}, Stacks: [][]report.Frame{stack}, Leaks: []report.Leak{{Count: 1, Stack: stack}}}
	for format, out := range writtenAs(t, s) {
		if !strings.Contains(out, "game+0x1a2b") || strings.Contains(out, "0x1a2b:") {
			t.Errorf("%s:\n%s", format, out)
		}
	}
}

func TestAHugeNameIsShortenedForPeopleAlone(t *testing.T) {
	name := "start" + strings.Repeat("語", 1<<16) + "end"
	names, stack := []string{name}, []report.Frame{{Func: name, File: name}}
	s := &report.Snapshot{
		Device: report.Device{Name: name}, Profile: name, Stacks: [][]report.Frame{stack},
		Budgets:    []report.Budget{{Name: name, Category: true, Limit: 1, Peak: 2}},
		Resources:  []report.Resource{{Name: name, Aliases: names, Category: name, Format: name, Bytes: 1, Evictions: 1}},
		Allocators: []report.Allocator{{Name: name}},
		Leaks:      []report.Leak{{Names: names, Count: 1, Stack: stack}},
		Duplicates: []report.Duplicate{{Names: names, Copies: 2, Stack: stack}},
		Findings:   []report.Finding{{Names: names, Detail: name}},
	}
	for format, out := range writtenAs(t, s) {
		if format == "json" || format == "csv" {
			if !strings.Contains(out, name) {
				t.Errorf("%s lacks the whole name", format)
			}
		} else if len(out) > 40<<10 || !utf8.ValidString(out) || strings.Contains(out, `\x`) || !strings.Contains(out, "語end") || !strings.Contains(out, "bytes left out]") {
			t.Errorf("%s has %d bytes: %.2000s", format, len(out), out)
		}
	}
}
