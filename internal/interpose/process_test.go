//go:build linux

package interpose_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/cli/replay"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/interpose"
)

func shell(t *testing.T, opt interpose.Options, script string) outcome {
	t.Helper()
	opt.Env = append(opt.Env, "play="+vkplay(t))
	return plain.watch(t, opt, "sh", "-c", script)
}

func TestAProgramThatTidiesItsProcessIsStillSeen(t *testing.T) {
	s := plain.play(t, interpose.Options{}, "open drop-descriptors clear-environment leak drop-descriptors close").ok(t)
	wantPlanted(t, s.Leaks)
}

func TestProcessesOneAfterAnotherDoNotAddUp(t *testing.T) {
	for name, o := range map[string]outcome{
		"shell": shell(t, interpose.Options{Profile: limited(64 * mib), Enforce: true}, "$play open take=40; $play open take=40; $play open leak close"),
		"exec":  plain.play(t, interpose.Options{Profile: limited(64 * mib), Enforce: true}, "open take=40 exec open take=40 exec open leak close"),
	} {
		s := o.ok(t)
		wantPlanted(t, s.Leaks)
		if s.Run.Processes != 3 || s.Budgets[0].Peak != 40*mib || !s.Fits || marks(t, s.Run.AliveAtExit)["take"].Count != 2 ||
			!strings.HasPrefix(s.Leaks[0].Names[0], "vkplay[") {
			t.Errorf("%s: %s", name, text(t, s))
		}
	}
}

func TestAForkedChildSharesTheBudgetAndNothingElse(t *testing.T) {
	eachBuild(t, func(t *testing.T, b build) {
		o := b.play(t, interpose.Options{Profile: limited(64 * mib), Enforce: true}, "open take=40 fork open take=40 take=20 give leak close quit")
		s := o.ok(t)
		wantPlanted(t, s.Leaks)
		if o.stdout != "40 MiB: 0\n40 MiB: -2\n20 MiB: 0\n" || s.Budgets[0].Peak != 60*mib || len(s.Run.AliveAtExit) != 1 {
			t.Errorf("%s%s", o.stdout, text(t, s))
		}
	})
}

func TestWhatAChildHeldIsFreeAsSoonAsItEnds(t *testing.T) {
	steps := "open" + strings.Repeat(" child open take=40 heap quit take=40 give", 4) + " close"
	for _, enforce := range []bool{false, true} {
		o := plain.play(t, interpose.Options{Profile: limited(64 * mib), Enforce: enforce}, steps)
		if s := o.ok(t); !s.Fits || s.Budgets[0].Peak != 40*mib || strings.Count(o.stdout, "40 MiB: 0") != 8 {
			t.Errorf("%s%s", o.stdout, text(t, s))
		}
	}
}

func TestALauncherThatExitsFirst(t *testing.T) {
	o := shell(t, interpose.Options{}, `(while kill -0 $$ 2>/dev/null; do sleep 0.01; done; $play open leak close) & exit 3`)
	if o.Status != 3 || o.Report == nil || o.Report.CutOff {
		t.Fatalf("%+v", o)
	}
	wantPlanted(t, o.Report.Leaks)
}

func TestTheUsersEnvironmentStaysInForce(t *testing.T) {
	env := []string{"LD_PRELOAD=libm.so.6", "XDG_CONFIG_DIRS=/mine", "VK_LAYER_PATH=/nowhere", "RESMGR_RUN_ENFORCE=1 0 0 0"}
	o := shell(t, interpose.Options{Env: env}, `echo $LD_PRELOAD $XDG_CONFIG_DIRS; $play open leak close`)
	wantPlanted(t, o.ok(t).Leaks)
	if !strings.Contains(o.stdout, ".so:libm.so.6 ") || !strings.HasSuffix(o.stdout, ":/mine\n") || o.stderr != "" {
		t.Errorf("%s%s", o.stdout, o.stderr)
	}
	o = shell(t, interpose.Options{NoPreload: true, Env: []string{"LD_PRELOAD="}}, `echo $LD_PRELOAD; $play open leak close`)
	if wantPlanted(t, o.ok(t).Leaks); o.stdout != "\n" {
		t.Errorf("it preloads %s", o.stdout)
	}
}

func TestTheLayerOutlivesABanOnOverlays(t *testing.T) {
	wantPlanted(t, plain.play(t, interpose.Options{Env: []string{"VK_LOADER_LAYERS_DISABLE=~implicit~"}}, "open leak close").ok(t).Leaks)
}

func TestALimitOnFilesDoesNotKillTheProgram(t *testing.T) {
	o := shell(t, interpose.Options{}, "ulimit -f 1000; $play open leak close say")
	if o.Status != 0 || o.stdout != "say\n" || !o.Incomplete || len(o.warnings) != 1 {
		t.Errorf("%+v, %+v", o, o.Result)
	}
}

func TestAProgramThatUsesNeitherAPIHasNoReport(t *testing.T) {
	if o := shell(t, interpose.Options{}, "$play say exit=4"); o.Report != nil || o.Status != 4 || o.stdout != "say\n" {
		t.Errorf("%+v", o)
	}
}

func TestAGoProgramIsReportedAtItsGoLine(t *testing.T) {
	testenv.Heavy(t)
	need(t, "go", "vulkaninfo")
	program := filepath.Join(t.TempDir(), "gogame")
	if out, err := exec.Command("go", "build", "-trimpath=false", "-o", program, "./testdata/gogame").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	eachBuild(t, func(t *testing.T, b build) {
		s := b.watch(t, interpose.Options{}, program).ok(t)
		if l := marks(t, s.Leaks)["go"]; l.Bytes != mib || l.Stack[len(l.Stack)-1].Func != "main.main" {
			t.Error(text(t, s))
		}
	})
}

func TestReplayOfAWatchedProgram(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "run.trace"))
	check(t, err)
	defer file.Close()
	plain.play(t, interpose.Options{Trace: file}, "open leak tidy close").ok(t)
	for limit, fits := range map[uint64]bool{12 * mib: true, 11 * mib: false} {
		dev, err := sim.Open(sim.Options{})
		check(t, err)
		_, err = file.Seek(0, 0)
		check(t, err)
		r, err := replay.Play(file, dev, limited(limit))
		check(t, err)
		check(t, dev.Close())
		if r.Fits != fits {
			t.Errorf("under %d bytes: %+v", limit, r)
		}
	}
}
