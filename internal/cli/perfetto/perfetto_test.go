package perfetto_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/cli/perfetto"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type event struct {
	Name, Cat, Ph, S  string
	TS, Dur, PID, TID *uint64
	Args              struct {
		Name    string
		Bytes   uint64
		Largest []struct{ Name string }
		Stack   []string
	}
}

type events []event

func (all events) named(name string) events {
	return slices.DeleteFunc(slices.Clone(all), func(e event) bool { return !strings.HasPrefix(e.Name, name) })
}

// during returns a counter's value as a frame begins.
func (all events) during(frame int, counter string) (bytes uint64) {
	i := slices.IndexFunc(all, func(e event) bool { return e.Name == fmt.Sprint("frame ", frame) })
	for _, e := range all {
		if e.Ph == "C" && e.Name == counter && *e.TS <= *all[i].TS {
			bytes = e.Args.Bytes
		}
	}
	return bytes
}

// checked holds a file to the rules of the Trace Event Format, and its figures to the report's.
func checked(t *testing.T, file []byte, s *report.Snapshot) events {
	t.Helper()
	var whole map[string]json.RawMessage
	var all events
	var raw []struct{ Args map[string]json.RawMessage }
	must(0, json.Unmarshal(file, &whole))
	must(0, errors.Join(json.Unmarshal(whole["traceEvents"], &all), json.Unmarshal(whole["traceEvents"], &raw)))
	peaks, sums, counted, busyUntil := map[string]uint64{}, map[string]uint64{}, map[string]uint64{}, map[uint64]uint64{}
	for i, e := range all {
		valid := e.Name != "" && e.TS != nil && e.PID != nil && e.TID != nil
		switch {
		case !valid:
		case e.Ph == "M":
			valid = e.Args.Name != "" && (e.Name == "process_name" || e.Name == "thread_name")
		case e.Ph == "C": // each argument is a series of numbers
			valid = len(raw[i].Args) == 1 && raw[i].Args["bytes"] != nil && *e.TS >= counted[e.Name]
			peaks[e.Name], counted[e.Name] = max(peaks[e.Name], e.Args.Bytes), *e.TS
		case e.Ph == "X": // those of a thread must not overlap in part
			if valid = e.Dur != nil && *e.Dur < 1<<53 && *e.TS >= busyUntil[*e.TID]; valid {
				busyUntil[*e.TID], sums[e.Cat] = *e.TS+*e.Dur, sums[e.Cat]+e.Args.Bytes
			}
		default:
			valid = e.Ph == "i" && slices.Contains([]string{"t", "p", "g"}, e.S)
		}
		if !valid {
			t.Errorf("event %d is not valid: %+v", i, e)
		}
	}
	for _, b := range s.Budgets {
		if got, ok := peaks[text.BudgetName(b.Name, b.Category)]; !ok || got != b.Peak {
			t.Errorf("the counter of %s reaches %d, and the report's peak is %d", b.Name, got, b.Peak)
		}
	}
	if len(peaks) != len(s.Budgets) || sums["uploads"] != s.Transfers.Uploaded || sums["evictions"] != s.Transfers.Evicted {
		t.Errorf("counters %v and sums %v, for %+v", peaks, sums, s.Transfers)
	}
	for _, f := range s.Findings {
		if len(all.named(string(f.Kind)+": ")) == 0 {
			t.Errorf("no event for the finding %+v", f)
		}
	}
	return all
}

// convert checks a trace's events, and those of its report alone.
func convert(t *testing.T, path string) events {
	t.Helper()
	s := must(reportfile.Open(path))
	var coarse, fine bytes.Buffer
	must(0, perfetto.WriteSnapshot(&coarse, s))
	checked(t, coarse.Bytes(), s)
	must(0, perfetto.WriteTrace(&fine, bytes.NewReader(must(os.ReadFile(path))), s))
	all := checked(t, fine.Bytes(), s)
	if n := len(all.named("frame ")); n != int(s.Frame) {
		t.Errorf("%d frames, want %d", n, s.Frame)
	}
	return all
}

func TestStoredTraces(t *testing.T) {
	for _, name := range []string{"v1/run.trace", "v1/run/vulkan.trace", "v1/run/opengl.trace", "v2/run.trace"} {
		t.Run(name, func(t *testing.T) { convert(t, filepath.Join(testenv.Root(), "testdata", name)) })
	}
}

// record returns the trace of a Manager that calls each within every frame.
func record(t *testing.T, profile budget.Profile, frames int, each func(m *resmgr.Manager, frame int)) string {
	path, dev := filepath.Join(t.TempDir(), "run.trace"), must(sim.Open(sim.Options{}))
	defer dev.Close()
	m := must(resmgr.New(dev, resmgr.Options{Profile: profile, Report: io.Discard, TraceFile: path, SpillDir: t.TempDir()}))
	for frame := 1; frame <= frames; frame++ {
		must(0, m.BeginFrame())
		each(m, frame)
		must(0, m.EndFrame())
	}
	if err := m.Close(); err != nil && !errors.Is(err, resmgr.ErrLeaked) {
		t.Fatal(err)
	}
	return path
}

func TestPeakInsideOneFrame(t *testing.T) {
	profile := budget.Profile{Unified: 1 << 30, Categories: []budget.Category{{Name: "scratch", Budget: budget.Budget{Limit: 100 << 20, AtLimit: budget.Warn}}}}
	path := record(t, profile, 130, func(m *resmgr.Manager, frame int) {
		switch frame {
		case 3:
			must(m.NewBuffer(resmgr.BufferDesc{Name: "\"kept\"\n\xff", Size: 1024, Usage: resmgr.Vertex}, make([]byte, 1024)))
		case 90:
			must(0, m.Release(must(m.NewBuffer(resmgr.BufferDesc{Name: "spike", Category: "Scratch", Size: 300 << 20, Usage: resmgr.Vertex}, nil))))
			must(0, m.Flush())
		}
	})
	all := convert(t, path)
	for _, counter := range []string{"vram", "unified", "category scratch"} {
		if before, in, after := all.during(88, counter), all.during(90, counter), all.during(125, counter); before >= 300<<20 || in < 300<<20 || after >= 300<<20 {
			t.Errorf("%s goes from %d to %d to %d", counter, before, in, after)
		}
	}
	if leaks := all.named("leak: "); len(leaks) != 1 || !strings.Contains(leaks[0].Args.Stack[0], "perfetto_test.go:") {
		t.Errorf("leaks: %+v", leaks)
	}
	if len(all.named("peak of vram")) != 1 || len(all.named("over budget: category scratch")) != 1 {
		t.Errorf("the peak and the overspent category are not marked once each: %+v", all)
	}

	whole := must(os.ReadFile(path))
	for n := 20; n < len(whole); n += len(whole) / 13 {
		must(0, os.WriteFile(path, whole[:n], 0o600))
		convert(t, path)
	}
}

func TestUploadsAndEvictionsNameTheirResources(t *testing.T) {
	all := convert(t, record(t, budget.Profile{VRAM: budget.Budget{Limit: 16 << 20}}, 24, func(m *resmgr.Manager, frame int) {
		desc := resmgr.TextureDesc{Name: fmt.Sprint("tile", frame), Width: 512, Height: 512, Format: pixel.RGBA8, Usage: resmgr.Sampled | resmgr.Storage, Evictable: true}
		must(m.UseTexture(must(m.NewTexture(desc, bytes.Repeat([]byte{byte(frame)}, 1<<20)))))
	}))
	for _, name := range []string{"upload", "eviction"} {
		if !slices.ContainsFunc(all.named(name), func(e event) bool {
			return e.Args.Bytes > 0 && len(e.Args.Largest) > 0 && strings.HasPrefix(e.Args.Largest[0].Name, "tile")
		}) {
			t.Errorf("no %s names a texture: %+v", name, all.named(name))
		}
	}
}

// A trace of version 1 has the use at each frame's end, and the peak only in a later State.
func TestOldTraceHasItsPeakInTheFrameThatMadeIt(t *testing.T) {
	var file bytes.Buffer
	w := trace.NewWriter(&trace.Sink{Writer: &file, Version1: true})
	w.Stack(0, nil)
	for frame := uint64(1); frame <= 9; frame++ {
		if size := map[uint64]uint64{2: 50, 4: 800, 7: 300}[frame]; size != 0 {
			w.Define(trace.Create, 0, "brief", "", 0, &driver.Spec{Size: size}, 0, 0, &trace.Where{Bytes: size, InVRAM: true})
			w.Simple(trace.Release, 0)
		}
		w.Frame(&report.Sample{Frame: frame, Micros: 1000 * frame, VRAM: 100})
	}
	w.Text(trace.State, 0, `{"schema": 1, "frame": 9, "budgets": [{"name": "vram", "used": 100, "peak": 1000}]}`)
	w.Flush()
	path := filepath.Join(t.TempDir(), "old.trace")
	must(0, os.WriteFile(path, file.Bytes(), 0o600))
	all := convert(t, path)
	if got := [...]uint64{all.during(3, "vram"), all.during(4, "vram"), all.during(5, "vram"), all.during(7, "vram")}; got != [...]uint64{100, 1000, 100, 100} {
		t.Errorf("frames 3, 4, 5 and 7 have %v", got)
	}
}

func TestWriteErrorIsReturned(t *testing.T) {
	r, w := io.Pipe()
	r.CloseWithError(io.ErrShortWrite)
	if err := perfetto.WriteSnapshot(w, &report.Snapshot{}); !errors.Is(err, io.ErrShortWrite) {
		t.Error(err)
	}
}
