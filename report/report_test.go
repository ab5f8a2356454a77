package report_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/report"
)

const large = 1<<32 + 256

// sample has name in every string that a file or a program may supply.
func sample(name string) *report.Snapshot {
	return &report.Snapshot{
		Schema: report.Schema, Device: report.Device{Name: name, API: "sim"}, Profile: name,
		Budgets: []report.Budget{{Name: name, Limit: 1 << 32, Used: large, Peak: 1<<63 + 1}},
		Heaps:   []report.Heap{{Size: 8 << 30, Blocks: 1, Reserved: large, Used: large, Fragmentation: 0.25}},
		Resources: []report.Resource{
			{Name: name, Aliases: []string{name}, Kind: report.Kind(name), Category: name, Where: report.Place(name), Format: name, Bytes: large},
		},
		Duplicates: []report.Duplicate{{Kind: report.SameContent, Names: []string{name, "b"}, Bytes: large, Copies: 3}},
		Reserved:   []report.Reservation{{Name: name, Budget: name, Bytes: 1}},
		Files:      []report.File{{Name: name, Resource: name, Format: name, Computed: true, ComputedFrom: name}},
		Failed:     []string{name},
		Scenes:     []report.Scene{{Path: name, Bytes: 3, Own: 1}},
		Unread:     []report.Unread{{Path: name, Kind: name}},
		Allocators: []report.Allocator{{Name: name, Kind: name, Size: large, FreeRanges: 2, Fragmentation: 0.5}},
		Findings:   []report.Finding{{Kind: report.FindingKind(name), Names: []string{name}, Count: 4, Bytes: 64, Detail: name}},
		Advice:     []report.Advice{{Kind: report.AdviceKind(name), Changes: []report.Change{{Name: name, Format: name, SameAs: name}}}},
		Leaks: []report.Leak{
			{Kind: report.Buffer, Names: []string{"small"}, Count: 2, Bytes: 16, Stack: []report.Frame{{Func: name, File: name, Line: 7}}},
			{Kind: report.Texture, Names: []string{name}, Count: 1, Bytes: large, Stack: []report.Frame{{Func: "f", File: "a.go", Line: 1}, {Func: "g", File: "b.go", Line: 2}}},
		},
	}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestJSONRoundTrip(t *testing.T) {
	want := sample("<\x1b❤>")
	stack := want.Leaks[1].Stack
	want.Stacks, want.Duplicates[0].Stack, want.Findings[0].Stack = [][]report.Frame{stack}, stack, stack
	want.Blocks, want.Timeline = []report.Block{{ID: 1, Size: large}}, []report.Sample{{Frame: 1, VRAM: large}}
	got, err := report.ReadJSON(strings.NewReader("\uFEFF" + written(t, want.WriteJSON)))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	want.Scenes, want.Unread = nil, nil
	if got, err = report.ReadJSON(strings.NewReader(written(t, want.WriteJSON))); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("without the lists that came later: got %+v, %v; want %+v", got, err, want)
	}
}

func TestListsAreNeverNull(t *testing.T) {
	nested := func() *report.Snapshot {
		return &report.Snapshot{
			Resources: make([]report.Resource, 1), Duplicates: make([]report.Duplicate, 1), Leaks: make([]report.Leak, 1),
			Findings: make([]report.Finding, 1), Advice: make([]report.Advice, 1),
		}
	}
	s := nested()
	if out := written(t, s.WriteJSON) + written(t, new(report.Snapshot).WriteJSON); strings.Contains(out, "null") {
		t.Error(out)
	}
	if !reflect.DeepEqual(s, nested()) {
		t.Errorf("writing changed the snapshot to %+v", s)
	}
}

func TestReadJSONRefuses(t *testing.T) {
	good := written(t, sample("a").WriteJSON)
	for in, want := range map[string]string{
		" \n":                           "is empty",
		"\x89PNG":                       "not a resmgr report",
		"[1]":                           "not a resmgr report",
		`{"asset": {}}`:                 "not a resmgr report",
		`{"schema": "v1"}`:              "not a resmgr report",
		`{"schema": 1}`:                 "not a resmgr report",
		`{"schema": 2, "budgets": "x"}`: "has schema 2",
		good[:len(good)/2]:              "cut off",
		good + good:                     "damaged",
		strings.Replace(good, `"bytes": 16`, `"bytes": -1`, 1): "damaged",
	} {
		if _, err := report.ReadJSON(strings.NewReader(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", in, err, want)
		}
	}
}

func TestFindings(t *testing.T) {
	s := sample("a")
	s.Budgets = []report.Budget{{Name: "vram", Limit: 1 << 20, Peak: 3 << 20}, {Name: "ram", Peak: 1 << 20}, {Name: "full", Limit: 9, Peak: 9}}
	want := `resmgr: 3 leaks, 4.0 GiB never released
  4.0 GiB in 1 texture: a
    created at a.go:1 (f)
    called from b.go:2 (g)
  16 B in 2 buffers: small
    created at a:7 (a)
resmgr: 1 duplicate, 8.0 GiB wasted
  4.0 GiB  held 3 times  a, b
resmgr: 1 finding
  64 B  a, 4 times  a: a
resmgr: budget "vram" is over by 2.0 MiB: a peak of 3.0 MiB against a limit of 1.0 MiB
`
	if got := written(t, s.WriteFindings); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if s.Leaks[0].Bytes != 16 {
		t.Error("writing sorted the snapshot")
	}
	s.Leaks, s.Duplicates, s.Findings, s.Budgets = nil, nil, nil, s.Budgets[1:]
	if got := written(t, s.WriteFindings); got != "" {
		t.Errorf("with no findings: %q", got)
	}
}

func TestResidencyInText(t *testing.T) {
	s := &report.Snapshot{
		Budgets:  []report.Budget{{Name: "ui", Limit: 10, Peak: 30, Category: true}},
		Reserved: []report.Reservation{{Name: "system", Budget: "ram", Bytes: 1 << 30}},
		Resources: []report.Resource{
			{Name: "rock", Kind: report.Texture, Where: report.Disk, Width: 8, Height: 8, Levels: 4, ResidentLevels: 1, Evictions: 2, Uploaded: 900, ReadBack: 5},
			{Name: "kept", Kind: report.Buffer},
		},
		Duplicates: []report.Duplicate{
			{Kind: report.Reupload, Names: []string{"a"}, Bytes: 100, Copies: 4},
			{Kind: report.RAMAndVRAM, Names: []string{"b"}, Bytes: 50, Copies: 1},
		},
		Transfers: report.Transfers{Evicted: 7, Moved: 8, LastFrame: 1, PeakFrame: 9},
	}
	out := strings.Join(strings.Fields(written(t, s.WriteText)), " ")
	for _, want := range []string{
		`category "ui" is over by 20 B`, "category ui 0 B 30 B 10 B", "1.0 GiB ram system",
		"(1 resource) uploaded read back evictions now in shape name 900 B 5 B 2 disk 8x8, 1 of 4 levels rock",
		"2 duplicates, 50 B wasted, 300 B uploaded again 100 B uploaded 4 times a 50 B in both RAM and VRAM b",
		"7 B evicted, 8 B moved 1 B uploaded in the last frame, and at most 9 B in one",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	s := sample("x\x1b[2J\nforged")
	for _, out := range []string{written(t, s.WriteText), written(t, s.WriteFindings)} {
		if strings.Contains(out, "\x1b") || strings.Contains(out, "\nforged") || !strings.Contains(out, `x\x1b[2J\nforged`) {
			t.Errorf("%q", out)
		}
	}
}

func TestLongListsAreCut(t *testing.T) {
	s := sample("a")
	for i := range 1000 {
		name := fmt.Sprint("r", i)
		s.Resources = append(s.Resources, report.Resource{Name: name, Category: name, Bytes: uint64(i)})
		s.Leaks[1].Names = append(s.Leaks[1].Names, name)
		s.Duplicates = append(s.Duplicates, report.Duplicate{Shared: true})
	}
	out := written(t, s.WriteText)
	for _, want := range []string{"r991\n  and 991 more\n", "r981\n  and 981 more\n", "r3 and 996 more\n", "(unnamed)\n  and 981 more\n"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	r, w := io.Pipe()
	r.CloseWithError(bytes.ErrTooLarge)
	s := sample("a")
	for i, write := range []func(io.Writer) error{s.WriteText, s.WriteFindings, s.WriteJSON} {
		if err := write(w); !errors.Is(err, bytes.ErrTooLarge) {
			t.Errorf("writer %d: %v", i, err)
		}
	}
}
