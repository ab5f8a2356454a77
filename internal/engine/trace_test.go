package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

func asJSON(t *testing.T, s *report.Snapshot) string {
	var b strings.Builder
	if err := s.WriteJSON(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func sameSnapshot(t *testing.T, got, want *report.Snapshot) {
	t.Helper()
	a, b := strings.Split(asJSON(t, got), "\n"), strings.Split(asJSON(t, want), "\n")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			t.Fatalf("they differ at line %d:\n%s\nwant\n%s", i, strings.Join(a[max(i-8, 0):i+1], "\n"), b[i])
		}
	}
}

// foldSoFar folds a trace that is still being written.
func foldSoFar(t *testing.T, data []byte) *report.Snapshot {
	r, err := trace.NewReader(bytes.NewReader(data))
	var f registry.Fold
	for e := new(trace.Event); err == nil; {
		if err = r.Next(e); err == nil {
			err = f.Apply(e)
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return f.Snapshot(false)
}

// eventful does some of everything that a trace records, and calls check now and then.
func eventful(r *rig, check func()) {
	tiles := r.tiles(30, evictable("tile", 128))
	m := &model{rig: r, rng: rand.New(rand.NewPCG(5, 1))}
	level := handles.NewScope("level")
	for step := range 3000 {
		if m.rng.IntN(3) == 0 {
			m.render()
			if err := r.use(tiles[step/100].Texture); !errors.Is(err, resmgr.ErrPending) {
				r.ok(err)
			}
		} else {
			m.produce(60)
		}
		if step%500 == 250 {
			kept, with := r.buffer("kept", noise(1, 9)), r.buffer("with", noise(2, 9))
			_, err := r.RetainBuffer(kept)
			r.ok(errors.Join(err, r.ReplaceBuffer(kept, with), r.WriteBuffer(kept, 0, noise(3, 4)), r.WriteBuffer(kept, 0, noise(3, 4))))
			r.ok(errors.Join(level.Hold(r.Owned(kept)), level.Drain(), r.Hint(tiles[0].Texture, 1)))
			_, _ = r.Allocator().Alloc(device.Requirements{Size: 100, TypeBits: 255}, device.AllocOptions{Name: "raw"})
			check()
		}
	}
}

func TestFoldedTraceIsTheLiveSnapshot(t *testing.T) {
	opts := limited(3 * MiB)
	opts.TraceFile = filepath.Join(t.TempDir(), "run.trace")
	onEach(t, opts, func(t *testing.T, r *rig) {
		recorded := func() []byte {
			data, err := os.ReadFile(opts.TraceFile)
			r.ok(err)
			return data
		}
		eventful(r, func() {
			live := r.Snapshot()
			sameSnapshot(t, foldSoFar(t, recorded()), live)
		})
		wantError(t, r.Close(), resmgr.ErrLeaked)
		folded, err := registry.FoldTrace(bytes.NewReader(recorded()))
		r.ok(err)
		if sameSnapshot(t, folded, r.Snapshot()); len(folded.Findings)*len(folded.Duplicates)*len(folded.Timeline)*len(folded.Blocks) == 0 {
			t.Errorf("the run was dull: %+v", folded)
		}
	})
}

func TestLateListenerLearnsAllThatIsAlive(t *testing.T) {
	r := simRig(t, limited(3*MiB))
	var traces []*bytes.Buffer
	eventful(r, func() {
		traces = append(traces, new(bytes.Buffer))
		r.Record(&trace.Sink{Writer: traces[len(traces)-1]})
	})
	wantError(t, r.Close(), resmgr.ErrLeaked)
	summary := func(s *report.Snapshot) (rows []string) {
		for _, l := range s.Leaks {
			rows = append(rows, fmt.Sprint(l.Kind, l.Count, l.Stack[0]))
		}
		return append(rows, fmt.Sprint(len(s.Resources), s.Budgets))
	}
	for i, data := range traces {
		folded, err := registry.FoldTrace(data)
		r.ok(err)
		got, want := summary(folded), summary(r.Snapshot())
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("listener %d: %q, want %q", i, got, want)
		}
	}
}

func TestCutOrDamagedTrace(t *testing.T) {
	testenv.Heavy(t)
	opts := resmgr.Options{TraceFile: filepath.Join(t.TempDir(), "run.trace")}
	r := simRig(t, opts)
	for i := range 40 {
		r.frame(r.buffer(fmt.Sprint("b", i), noise(uint64(i), 8)))
	}
	_ = r.Close()
	whole, err := os.ReadFile(opts.TraceFile)
	r.ok(err)
	seen, most := map[int]bool{}, 0
	for n := len("resmgr trace\n") + 1; n < len(whole); n += 7 {
		s, err := registry.FoldTrace(bytes.NewReader(whole[:n]))
		if r.ok(err); !s.CutOff || len(s.Resources) < most {
			t.Fatalf("cut at %d: %d resources after %d", n, len(s.Resources), most)
		}
		most, seen[len(s.Resources)] = len(s.Resources), true

		damaged := bytes.Clone(whole)
		damaged[n] ^= 0x10
		_, err = registry.FoldTrace(bytes.NewReader(damaged))
		wantError(t, err, trace.ErrDamaged)
	}
	if len(seen) != 41 {
		t.Errorf("only %d of the states were seen", len(seen))
	}
	if s, err := registry.FoldTrace(bytes.NewReader(append(whole, make([]byte, 4096)...))); err != nil || s.CutOff {
		t.Errorf("with zeros after it: %v", err)
	}
	for data, want := range map[string]string{"resmgr trace\n\x03": "version 3", "{}": "not a resmgr trace", "": "not a resmgr trace"} {
		if _, err := registry.FoldTrace(strings.NewReader(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", data, err)
		}
	}
}

func TestFullDiskEndsTheTraceWithAWarning(t *testing.T) {
	for _, file := range []string{"/dev/full", filepath.Join(t.TempDir(), "no", "such", "folder")} {
		r := simRig(t, resmgr.Options{TraceFile: file})
		for range 3 {
			b := r.buffer("b", noise(r.seeds, 8))
			r.seeds++
			r.frame(b)
			r.ok(r.Release(b))
		}
		if r.ok(r.Close()); strings.Count(r.report.String(), "the trace ends here") != 1 {
			t.Errorf("it said %q", &r.report)
		}
	}
}

// TestCrashChild is the program that TestReportOnCrash stops.
func TestCrashChild(t *testing.T) {
	how := os.Getenv("RESMGR_TEST_CRASH")
	if how == "" {
		return
	}
	dev, _ := sim.Open(sim.Options{})
	m, err := resmgr.New(dev, resmgr.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	defer m.ReportOnCrash()()
	_, _ = m.NewBuffer(resmgr.BufferDesc{Name: "held at the crash", Size: 4}, nil)
	if how == "panic" {
		panic("planted")
	}
	_ = errors.Join(m.BeginFrame(), m.EndFrame())
	self, _ := os.FindProcess(os.Getpid())
	if how == "ignored" {
		_, how = self.Signal(os.Interrupt), "terminated"
		time.Sleep(200 * time.Millisecond)
	}
	_ = self.Signal(map[string]os.Signal{"interrupt": os.Interrupt, "terminated": syscall.SIGTERM, "killed": os.Kill}[how])
	time.Sleep(10 * time.Second)
}

func TestReportOnCrash(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no signals; TestReportOnCtrlC is its counterpart")
	}
	for how, status := range map[string]string{"panic": "exit status 2", "interrupt": "interrupt", "terminated": "terminated", "killed": "killed", "ignored": "terminated"} {
		dir := t.TempDir()
		cmd := exec.Command(os.Args[0], "-test.run=^TestCrashChild$")
		if how == "ignored" { // as a script starts a program in the background
			cmd = exec.Command("sh", append([]string{"-c", `trap "" INT; exec "$@"`, "sh"}, cmd.Args...)...)
		}
		cmd.Env = append(os.Environ(), "RESMGR_TEST_CRASH="+how, "RESMGR_TRACE="+dir+"/t", "RESMGR_REPORT="+dir+"/r.json")
		out, err := cmd.CombinedOutput()
		if err == nil || !strings.HasSuffix(err.Error(), status) || strings.Contains(string(out), "held at the crash") == (how == "killed") {
			t.Errorf("%s: %v\n%s", how, err, out)
		}
		for name, read := range map[string]func(io.Reader) (*report.Snapshot, error){"t": registry.FoldTrace, "r.json": report.ReadJSON} {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			if s, err := read(bytes.NewReader(data)); (how != "killed" || name == "t") && (err != nil || !s.CutOff || s.Leaks[0].Names[0] != "held at the crash") {
				t.Errorf("%s: %s: %+v, %v", how, name, s, err)
			}
		}
	}
}

func TestTraceReachesItsFileBeforeTheFirstFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "run.trace")
		r := simRig(t, resmgr.Options{TraceFile: path})
		for want := 1; want <= 2; want++ {
			r.texture(square("early", 4), nil)
			time.Sleep(time.Second)
			s, err := reportfile.Open(path)
			if r.ok(err); len(s.Resources) != want {
				t.Errorf("the trace has %d resources, want %d", len(s.Resources), want)
			}
		}
	})
}
