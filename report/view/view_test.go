package view_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/report/view"
)

// scene has resources of 1 to n KiB in three folders, end to end in one block.
func scene(n int) *report.Snapshot {
	stack := []report.Frame{{Func: "main.load", File: "game/level.go", Line: 7}, {Func: "main.main", File: "game/main.go", Line: 3}}
	s := &report.Snapshot{
		Device: report.Device{Name: "test", API: "sim"}, Frame: 2, Stacks: [][]report.Frame{stack},
		Leaks:    []report.Leak{{Kind: report.Buffer, Names: []string{"lost"}, Count: 1, Bytes: 8, Stack: stack}},
		Findings: []report.Finding{{Kind: "of-a-later-version"}},
		Timeline: []report.Sample{{Frame: 1, VRAM: 5}, {Frame: 2, VRAM: 9, Uploaded: 4, Evicted: 1}},
	}
	var total uint64
	for i := range n {
		s.Resources = append(s.Resources, report.Resource{
			Name: fmt.Sprintf("zone%d/tile%d", i%3, i), Category: "world", Kind: report.Buffer, Where: report.VRAM,
			Bytes: uint64(i+1) << 10, Block: 1, Offset: total,
		})
		total += uint64(i+1) << 10
	}
	s.Budgets, s.Blocks = []report.Budget{{Name: "vram", Used: total}}, []report.Block{{ID: 1, Size: total, Used: total}}
	s.Heaps = []report.Heap{{Blocks: 1, Reserved: total, Used: total}}
	return s
}

func TestPprofTotals(t *testing.T) {
	testenv.Native(t, "the host's C compiler, for go tool pprof")
	s := scene(4)
	s.Resources[0].Where, s.Resources[1].Stack = report.RAM, 99
	testenv.Program(t, "go")
	server := httptest.NewServer(view.Handler(func() *report.Snapshot { return s }))
	defer server.Close()
	for flag, wants := range map[string][]string{
		"-lines":                  {"Type: vram", "of 9216B total", "7168B 77.78%  main.load game/level.go:7", "2048B 22.22%  zone1/tile1"},
		"-tagfocus=name=tile3":    {"accounting for 4096B"},
		"-sample_index=ram":       {"of 1024B total"},
		"-sample_index=resources": {"of 4"},
	} {
		cmd := exec.Command("go", "tool", "pprof", "-top", "-unit=B", flag, server.URL+"/any/path?format=pprof")
		cmd.Env = append(os.Environ(), "PPROF_TMPDIR="+t.TempDir())
		out, err := cmd.CombinedOutput()
		for _, want := range wants {
			if err != nil || !strings.Contains(string(out), want) {
				t.Errorf("%s: %v; want %q in\n%s", flag, err, want, out)
			}
		}
	}
}

func TestCSVNamesStayText(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "   +1": "'   +1", "-1": "'-1", "@A1": "'@A1", "a;=1": "a;'=1", "\t=1": `\t=1`, "a,\"b\"\n\u202e": `a,"b"\n\u202e`, "a-b": "a-b",
	} {
		s := scene(1)
		s.Resources[0].Name, s.Resources[0].Category = name, name
		var out bytes.Buffer
		if err := view.WriteCSV(&out, s); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(&out).ReadAll()
		if err != nil || rows[1][0] != want || rows[1][3] != want || rows[1][22] != "game/level.go:7" {
			t.Errorf("%q gives %q, %v; want %q", name, rows, err, want)
		}
	}
}

func TestHandlerRefusals(t *testing.T) {
	h := view.Handler(func() *report.Snapshot { return nil })
	for want, r := range map[int]*http.Request{
		http.StatusMethodNotAllowed:   httptest.NewRequest("POST", "/", nil),
		http.StatusBadRequest:         httptest.NewRequest("GET", "/?format=xml", nil),
		http.StatusServiceUnavailable: httptest.NewRequest("GET", "/", nil),
	} {
		w := httptest.NewRecorder()
		if h.ServeHTTP(w, r); w.Code != want {
			t.Errorf("%s %s gives %d, want %d", r.Method, r.URL, w.Code, want)
		}
	}
}

func ExampleHandler() {
	snapshot := func() *report.Snapshot { // in a program, the Manager's Snapshot method
		return &report.Snapshot{Resources: []report.Resource{{Name: "sky", Where: report.VRAM, Bytes: 1 << 20}}}
	}
	mux := http.NewServeMux()
	mux.Handle("/debug/gpu", view.Handler(snapshot))

	w := httptest.NewRecorder()
	mux.ServeHTTP(w, httptest.NewRequest("GET", "/debug/gpu?format=json", nil))
	s, err := report.ReadJSON(w.Body)
	fmt.Println(s.Resources[0].Name, err)
	// Output: sky <nil>
}
