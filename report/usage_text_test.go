package report_test

import (
	"strings"
	"testing"

	"github.com/resmgr/resmgr/report"
)

func TestTextLeadsToLines(t *testing.T) {
	stack := []report.Frame{{Func: "f", File: "a.go", Line: 1}, {Func: "g", File: "b.go", Line: 2}}
	s := &report.Snapshot{
		Resources: []report.Resource{{Bytes: 3}, {Bytes: 4}, {Bytes: 9, Stack: 7}}, Stacks: [][]report.Frame{stack},
		Blocks:     []report.Block{{ID: 1, Size: 100, Used: 90}, {ID: 2, Size: 100, Used: 10}},
		Timeline:   []report.Sample{{Frame: 1, VRAM: 5, Uploaded: 10}, {Frame: 2, VRAM: 6, Uploaded: 13, Evicted: 2}},
		Duplicates: []report.Duplicate{{Names: []string{"a", "b"}, Bytes: 8, Copies: 2, Stack: stack}},
		Findings: []report.Finding{
			{Kind: report.Growing, Names: []string{"spark"}, Count: 9, Bytes: 2, Stack: stack},
			{Kind: report.Outlived, Names: []string{"map"}, Count: 1, Bytes: 1, Stack: stack[1:]},
		},
	}
	says := func(wanted ...string) {
		t.Helper()
		got := written(t, s.WriteText)
		for _, want := range wanted {
			if !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
				t.Errorf("no %q in:\n%s", want, got)
			}
		}
	}
	says("2 6 B 0 B 3 B 2 B", "half used (1 of 2) block heap size used pool 2 0 100 B 10.0%", "7 B 2 a.go:1 (f)",
		"a, b created at a.go:1 (f) 2 findings", "growing, 9 handles spark created at a.go:1 (f) called from b.go:2 (g)", "map retained at b.go:2 (g)")
	s.Leaks = []report.Leak{{Kind: report.Buffer, Names: []string{"x"}, Count: 2, Bytes: 5, Stack: stack, Retained: true}}
	says("2 leaks, 5 B never released 5 B in 2 buffers: x retained at a.go:1 (f)")
	s.CutOff = true
	says("Cut off", "2 handles, 5 B alive when the run was cut off, and not proven leaked")
}

// Frames 1 and 2 look alike too, but one row for both would halve what they uploaded.
func TestTimelineJoinsQuietSpans(t *testing.T) {
	s := &report.Snapshot{}
	for i, vram := range []uint64{5, 5, 5, 5, 5, 9, 5, 5} {
		s.Timeline = append(s.Timeline, report.Sample{Frame: uint64(i + 1), VRAM: vram, Uploaded: uint64(min(i+1, 2) * 10)})
	}
	const want = `Timeline
  to frame  vram  ram  uploaded  evicted
         1   5 B  0 B      10 B      0 B
         2   5 B  0 B      10 B      0 B
         5   5 B  0 B       0 B      0 B
         6   9 B  0 B       0 B      0 B
         8   5 B  0 B       0 B      0 B

`
	if got := written(t, s.WriteText); !strings.Contains(got, want) {
		t.Errorf("want:\n%sin:\n%s", want, got)
	}
}
