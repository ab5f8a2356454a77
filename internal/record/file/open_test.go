package file_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/report"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestVMASampleHasItsStatedTotals(t *testing.T) {
	s := must(reportfile.Open(testenv.Corpus(t, "traces", "vma", "Sample.json")))
	var resources, blocks uint64
	for _, r := range s.Resources {
		resources += r.Bytes
	}
	for _, b := range s.Blocks {
		blocks += b.Size
	}
	got := [...]uint64{uint64(len(s.Blocks)), blocks, uint64(len(s.Resources)), resources, s.Budgets[0].Used, s.Budgets[1].Used}
	if want := [...]uint64{69, 201392128, 132, 73401500, 83918848, 117473280}; got != want {
		t.Errorf("totals are %v, want %v", got, want)
	}
}

func TestMomentsAndPage(t *testing.T) {
	dir := t.TempDir()
	trace, page := filepath.Join(dir, "run"), filepath.Join(dir, "run.HTML")
	dev := must(sim.Open(sim.Options{}))
	defer dev.Close()
	m := must(resmgr.New(dev, resmgr.Options{Report: io.Discard, TraceFile: trace, ReportFile: page}))
	for frame := 1; frame <= 30; frame++ {
		must(0, m.BeginFrame())
		if frame == 2 {
			must(m.NewBuffer(resmgr.BufferDesc{Name: "leaked", Size: 64, Usage: resmgr.Vertex}, nil))
		}
		if frame != 3 {
			must(0, m.EndFrame())
			continue
		}
		big := must(m.NewBuffer(resmgr.BufferDesc{Name: "big", Size: 300 << 20, Usage: resmgr.Vertex}, nil))
		must(0, m.EndFrame())
		must(0, m.Release(big))
	}
	if m.Close() == nil {
		t.Fatal("Close found no leak")
	}
	for at, want := range map[reportfile.Moment]int{1: 0, 2: 1, 3: 2, 4: 1, reportfile.Peak: 2, reportfile.End: 1} {
		s := must(reportfile.OpenAt(trace, at))
		if len(s.Resources) != want || len(s.Leaks) != 1 || len(s.Timeline) != 30 || s.CutOff {
			t.Errorf("moment %d (frame %d): %d resources, want %d; %d leaks, %d samples", at, s.Frame, len(s.Resources), want, len(s.Leaks), len(s.Timeline))
		}
	}
	if _, err := reportfile.OpenAt(trace, 31); err == nil || !strings.Contains(err.Error(), "no frame 31") {
		t.Errorf("a frame past the end gives %v", err)
	}
	if html := string(must(os.ReadFile(page))); !strings.HasPrefix(html, "<!doctype html>") || !strings.Contains(html, `["leaked"]`) {
		t.Error("the report file is not the run's page")
	}
}

func TestMomentKeepsGrowthThatShutdownReleases(t *testing.T) {
	for _, tidy := range []bool{true, false} {
		trace, dev := filepath.Join(t.TempDir(), "run"), must(sim.Open(sim.Options{}))
		m := must(resmgr.New(dev, resmgr.Options{Report: io.Discard, TraceFile: trace}))
		var cache []resmgr.Buffer
		for frame := range 400 {
			must(0, m.BeginFrame())
			cache = append(cache, must(m.NewBuffer(resmgr.BufferDesc{Size: 64, Usage: resmgr.Vertex}, nil)))
			must(m.UseBuffer(cache[frame]))
			must(0, m.EndFrame())
		}
		for i := 0; tidy && i < len(cache); i++ {
			must(0, m.Release(cache[i]))
		}
		if err := m.Close(); (err == nil) != tidy {
			t.Fatalf("Close gives %v", err)
		}
		must(0, dev.Close())
		for _, at := range []reportfile.Moment{reportfile.Peak, 400} {
			if found := must(reportfile.OpenAt(trace, at)).Findings; len(found) != 1 || found[0].Kind != report.Growing {
				t.Errorf("released at the end: %t; moment %d has %+v", tidy, at, found)
			}
		}
	}
}
