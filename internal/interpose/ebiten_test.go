//go:build linux && amd64

package interpose_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/interpose"
	"github.com/resmgr/resmgr/internal/interpose/ebitenwatch"
	"github.com/resmgr/resmgr/report"
)

// ebitenGame builds testdata/ebiten under Ebitengine's module path, and strips it.
func ebitenGame(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/ebiten")))
	check(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module github.com/hajimehoshi/ebiten/v2\ngo 1.26\n"), 0o644))
	cmd := exec.Command("go", "build", "-C", dir, "-buildvcs=false", "-trimpath=false", "-ldflags=-s -w", "-o", "play", "./game")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, "play")
}

// respell copies a program, with the other encoding of movq %rsp, %rbp in the prologues of large frames.
func respell(t *testing.T, program string) string {
	t.Helper()
	const compare, distanceSize, openFrame, respelt = "\x4d\x3b\x66\x10\x0f\x86", 4, "\x55\x48\x89\xe5", "\x55\x48\x8b\xec"
	parts := strings.SplitAfter(contents(t, program), compare)
	for i, part := range parts {
		if len(part) > distanceSize && strings.HasPrefix(part[distanceSize:], openFrame) {
			parts[i] = strings.Replace(part, openFrame, respelt, 1)
		}
	}
	check(t, os.WriteFile(program+"-respelt", []byte(strings.Join(parts, "")), 0o755))
	return program + "-respelt"
}

// gameLines returns the bytes that are left at each marked line of the game, and under "" those at no line of it.
func gameLines(t *testing.T, s *report.Snapshot) map[string]uint64 {
	t.Helper()
	lines := map[string]uint64{}
	for _, l := range s.Run.AliveAtExit {
		if len(l.Stack) > 0 && strings.HasPrefix(l.Stack[0].Func, "main.") {
			lines[markAt(t, l.Stack)] += l.Bytes
		} else {
			lines[""] += l.Bytes
		}
	}
	return lines
}

func TestAnEbitengineGameIsReportedAtItsOwnLines(t *testing.T) {
	testenv.Heavy(t)
	need(t, "go")
	needGLHeaders(t)
	const kib = 1 << 10
	first := map[string]uint64{"early": 4 * kib, "helper": 8 * kib, "starts": 256 * kib, "grows": 256 * kib, "used": 32 * kib, "mipmap": 8 * kib}
	and := func(line string, bytes uint64) map[string]uint64 {
		all := maps.Clone(first)
		all[line] = bytes
		return all
	}
	game := ebitenGame(t)
	printed, _ := alone(t, llvmpipe, game, "plain")
	expect := func(t *testing.T, o outcome, warning string, want map[string]uint64) {
		t.Helper()
		warned := strings.Join(o.warnings, "\n")
		if o.Status != 0 || o.stdout != printed || len(o.warnings) > 1 || (warned == "") != (warning == "") || !strings.Contains(warned, warning) {
			t.Fatalf("status %d, warnings %q; it printed %q, and alone %q\n%s", o.Status, o.warnings, o.stdout, printed, o.stderr)
		}
		if got := gameLines(t, o.Report); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v\n%s", got, want, text(t, o.Report))
		}
		if got := o.Report.Run.NotChecked; len(got) != 1 || got[0].What != ebitenwatch.Unchecked {
			t.Errorf("not checked: %v", got)
		}
	}
	opt, other := interpose.Options{Env: llvmpipe}, respell(t, game)

	t.Run("a crowd of goroutines", func(t *testing.T) {
		eachBuild(t, func(t *testing.T, b build) { expect(t, b.watch(t, opt, game, "crowd"), "", and("last", 4*mib)) })
	})
	t.Run("a full queue", func(t *testing.T) {
		expect(t, plain.watch(t, opt, game, "flood"), "more images at once", and("", 4*mib))
	})
	t.Run("a foreign texture", func(t *testing.T) {
		want := and("last", 4*mib)
		want["foreign"] = kib
		expect(t, plain.watch(t, opt, game, "foreign"), "", want)
	})
	t.Run("a texture without a note", func(t *testing.T) {
		expect(t, plain.watch(t, opt, game, "unnoted"), "did not expect", and("", 4*mib+kib))
	})
	t.Run("a refusal", func(t *testing.T) {
		o := plain.watch(t, interpose.Options{Env: llvmpipe, Enforce: true, Profile: limited(mib)}, game, "plain")
		expect(t, o, "", first)
		i := slices.IndexFunc(o.Report.Findings, func(f report.Finding) bool { return f.Kind == report.Refused })
		if i < 0 || markAt(t, o.Report.Findings[i].Stack) != "last" {
			t.Error(text(t, o.Report))
		}
	})
	t.Run("an unknown prologue", func(t *testing.T) {
		expect(t, plain.watch(t, opt, other, "plain"), "does not know this build", map[string]uint64{"": 4*mib + 564*kib})
	})
	t.Run("an engine that never draws", func(t *testing.T) {
		for _, program := range []string{game, other} {
			o := plain.watch(t, opt, program, "unused")
			if o.Status != 0 || len(o.warnings) > 0 || len(o.Report.Run.NotChecked) > 0 || gameLines(t, o.Report)["foreign"] != kib {
				t.Errorf("%s: status %d, warnings %q\n%s", program, o.Status, o.warnings, text(t, o.Report))
			}
		}
	})
}
