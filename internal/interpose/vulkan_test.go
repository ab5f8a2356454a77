//go:build linux

package interpose_test

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/interpose"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/report"
)

const (
	mib        = 1 << 20
	validation = "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"
)

func vkplay(tb testing.TB) string {
	tb.Helper()
	need(tb, "vulkaninfo")
	return fixture(tb, "vkplay", "-lvulkan")
}

func (b build) play(t *testing.T, opt interpose.Options, steps string) outcome {
	t.Helper()
	return b.watch(t, opt, append([]string{vkplay(t)}, strings.Fields(steps)...)...)
}

// wantPlanted checks for what vkplay's step "leak" makes.
func wantPlanted(t *testing.T, leaks []report.Leak) {
	t.Helper()
	got := marks(t, leaks)
	for mark, want := range map[string]report.Leak{
		"memory":  {Kind: report.Memory, Count: 1, Bytes: 4 * mib},
		"image":   {Kind: report.Texture, Count: 1, Bytes: mib, Within: mib},
		"buffers": {Kind: report.Buffer, Count: 3, Bytes: 3 * 4096, Within: 3 * 4096},
	} {
		l := got[mark]
		if l.Kind != want.Kind || l.Count != want.Count || l.Bytes != want.Bytes || l.Within != want.Within {
			t.Fatalf("%s: got %+v, want %+v", mark, l, want)
		}
		if l.Stack[0].Func != "leak" || l.Stack[1].Func != "main" || len(l.Stack) != 2 {
			t.Errorf("%s: the stack is %+v", mark, l.Stack)
		}
	}
	if len(leaks) != 3 || !strings.HasSuffix(got["image"].Names[0], "hero") {
		t.Errorf("leaks: %+v", leaks)
	}
}

func text(t *testing.T, s *report.Snapshot) string {
	t.Helper()
	var out strings.Builder
	check(t, s.WriteText(&out))
	return out.String()
}

func TestVulkanLeaksAtTheirLines(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		s := b.play(t, interpose.Options{}, "open tidy leak tidy close").ok(t)
		wantPlanted(t, s.Leaks)
		if s.CutOff || len(s.Run.AliveAtExit) > 0 || !strings.Contains(text(t, s), "5 leaks, 4.0 MiB never released") {
			t.Error(text(t, s))
		}
	})
}

func TestAliveAtExitIsListedApart(t *testing.T) {
	s := plain.play(t, interpose.Options{}, "open leak").ok(t)
	wantPlanted(t, s.Run.AliveAtExit)
	if len(s.Leaks) > 0 || s.CutOff || !strings.Contains(text(t, s), "5 objects, 4.0 MiB alive at exit") {
		t.Error(text(t, s))
	}
}

func TestVulkanLeaksAfterAKillOrCrash(t *testing.T) {
	for steps, signal := range map[string]int{"raise=9": 9, "raise=6": 6} {
		o := plain.play(t, interpose.Options{}, "open take=1 close open leak "+steps)
		if o.Signal != signal || o.Status != 128+signal || !o.Report.CutOff || o.Report.Run.Signal != signal || o.Report.Run.Status != o.Status {
			t.Fatalf("%s: %+v", steps, o.Result)
		}
		proven := slices.DeleteFunc(slices.Clone(o.Report.Leaks), func(l report.Leak) bool { return !l.Proven })
		if len(proven) != 1 || marks(t, proven)["take"].Bytes != mib {
			t.Errorf("proven: %+v", proven)
		}
		wantPlanted(t, slices.DeleteFunc(o.Report.Leaks, func(l report.Leak) bool { return l.Proven }))
	}
}

func TestMemoryCountsOnceWithItsBoundBytes(t *testing.T) {
	o := plain.play(t, interpose.Options{Profile: limited(6 * mib), Env: []string{validation}}, "open tidy tidy close")
	s := o.ok(t)
	if o.stdout+o.stderr != "" {
		t.Errorf("validation says: %s%s", o.stdout, o.stderr)
	}
	if want := (report.Budget{Name: "vram", Limit: 6 * mib, Used: 8 * mib, Peak: 8 * mib}); s.Budgets[0] != want || s.Fits {
		t.Errorf("fits %v, budget %+v", s.Fits, s.Budgets[0])
	}
	// The two buffers are aliased.
	if h := s.Heaps[0]; h.Blocks != 1 || h.Reserved != 8*mib || h.Used != 2*mib || h.LargestFree != 5*mib {
		t.Errorf("heap %+v", h)
	}
	rows := map[string]report.Resource{}
	for _, r := range s.Resources {
		rows[r.Name] = r
	}
	sky, buffer := rows["sky"], rows["buffer 2"]
	if len(rows) != 4 || sky.Format != "R8G8B8A8_SRGB" || sky.Width != 512 || sky.Bytes != mib || buffer.Offset != 2*mib || buffer.Block != s.Blocks[0].ID ||
		rows["memory 1"].Bytes != 6*mib || rows["memory 1"].ContentBytes != 8*mib {
		t.Errorf("rows %+v", rows)
	}
	if len(s.Leaks)+len(s.Run.AliveAtExit) > 0 || calls(s, "vkBindBufferMemory2") != 2 || calls(s, "vkFreeMemory") != 4 {
		t.Error(text(t, s))
	}
}

func TestEnforce(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		profile := limited(64 * mib)
		profile.Reserved = []budget.Reservation{{Name: "system", Bytes: 4 * mib}}
		o := b.play(t, interpose.Options{Profile: profile, Enforce: true}, "open take=128 take=40 heap give take=61 take=60 give close")
		s := o.ok(t)
		if want := "128 MiB: -2\n40 MiB: 0\nheap 64 64 budget 60 usage 40\n61 MiB: -2\n60 MiB: 0\n"; o.stdout != want {
			t.Errorf("got\n%swant\n%s", o.stdout, want)
		}
		if s.Run.Refused != 2 || s.Fits || s.Budgets[0].Peak != 64*mib || len(s.Leaks) > 0 {
			t.Error(text(t, s))
		}
		if f := s.Findings; len(f) != 1 || f[0].Kind != report.Refused || f[0].Count != 2 || f[0].Bytes != 128*mib ||
			f[0].Detail != "vram had 60.0 MiB left" || markAt(t, f[0].Stack) != "take" {
			t.Errorf("findings: %+v", f)
		}
		if o := b.play(t, interpose.Options{Profile: limited(64 * mib), Enforce: true}, "open fill"); o.stdout != "got 64\n" {
			t.Errorf("four threads %s", o.stdout)
		}
	})
	if o := plain.play(t, interpose.Options{Profile: limited(64 * mib)}, "open take=128 heap"); !strings.HasPrefix(o.stdout, "128 MiB: 0\nheap ") || strings.Contains(o.stdout, "heap 64 ") {
		t.Errorf("without Enforce: %s", o.stdout)
	}
}

func TestMoreEventsThanTheRingHolds(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		s := b.play(t, interpose.Options{}, "open churn=20000 leak close").ok(t)
		wantPlanted(t, s.Leaks)
		if made, gone := calls(s, "vkCreateBuffer"), calls(s, "vkDestroyBuffer"); made != 80003 || gone != 80000 {
			t.Errorf("%d made, %d destroyed", made, gone)
		}
	})
}

func TestSuppress(t *testing.T) {
	path := filepath.Join(t.TempDir(), "known")
	check(t, os.WriteFile(path, []byte("# known\n^hero$\nbuffer *\n"), 0o644))
	known, err := symbols.LoadSuppressions(path)
	check(t, err)
	s := plain.play(t, interpose.Options{Suppressions: known}, "open leak close").ok(t)
	if got := slices.Collect(maps.Keys(marks(t, s.Leaks))); !slices.Equal(got, []string{"memory"}) || s.Run.Suppressed != 4 {
		t.Error(text(t, s))
	}
}

func TestTheTraceGivesTheSameReport(t *testing.T) {
	for _, steps := range []string{"open tidy leak close open take=2", "open leak close open tidy take=1 raise=9", "open close"} {
		file, err := os.Create(filepath.Join(t.TempDir(), "run.trace"))
		check(t, err)
		live := plain.play(t, interpose.Options{Trace: file}, steps).Report
		check(t, file.Close())
		folded, err := reportfile.Open(file.Name())
		check(t, err)
		var want, got strings.Builder
		check(t, live.WriteJSON(&want))
		check(t, folded.WriteJSON(&got))
		if want.String() != got.String() {
			t.Errorf("%s: the run gave\n%s\nand its trace\n%s", steps, &want, &got)
		}
		read, err := report.ReadJSON(strings.NewReader(want.String()))
		check(t, err)
		if !reflect.DeepEqual(read.Run.Calls, live.Run.Calls) || text(t, read) != text(t, live) {
			t.Errorf("%s: JSON loses something", steps)
		}
	}
}

func TestAFailingTraceIsAWarning(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	check(t, err)
	defer full.Close()
	o := plain.play(t, interpose.Options{Trace: full}, "open leak close")
	if o.Status != 0 || len(o.warnings) != 1 || !strings.Contains(o.warnings[0], "no space") {
		t.Fatalf("status %d, warnings %q", o.Status, o.warnings)
	}
	wantPlanted(t, o.Report.Leaks)
}
