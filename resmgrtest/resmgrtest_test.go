package resmgrtest_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/resmgrtest"
)

// fakeTest keeps what a test would have printed.
type fakeTest struct {
	testing.TB
	end            func()
	failures, logs string
}

func (f *fakeTest) Helper()                   {}
func (f *fakeTest) Cleanup(end func())        { f.end = end }
func (f *fakeTest) Errorf(s string, a ...any) { f.failures += fmt.Sprintf(s, a...) }
func (f *fakeTest) Logf(s string, a ...any)   { f.logs += fmt.Sprintf(s, a...) }

func TestVerdicts(t *testing.T) {
	brief := func(size uint64) func(*resmgr.Manager) {
		return func(m *resmgr.Manager) {
			b, _ := m.NewBuffer(resmgr.BufferDesc{Name: "big", Size: size}, nil)
			_ = m.Release(b)
		}
	}
	twice := func(m *resmgr.Manager) {
		for range 2 {
			b, _ := m.NewBuffer(resmgr.BufferDesc{Size: 3}, []byte("abc"))
			defer func() { _ = m.Release(b) }()
		}
	}
	raw := func(m *resmgr.Manager) {
		_, _ = m.Allocator().Alloc(device.Requirements{Size: 2 << 20, TypeBits: 255}, device.AllocOptions{Name: "raw"})
	}
	type options = []resmgrtest.Option
	small := resmgrtest.VRAM(1 << 20)
	warns := resmgrtest.Manager(resmgr.Options{Profile: budget.Profile{VRAM: budget.Budget{AtLimit: budget.Warn}}})
	for name, c := range map[string]struct {
		options      options
		body         func(*resmgr.Manager)
		failure, log string
	}{
		"sound":     {options{small}, brief(100), "", ""},
		"refused":   {options{small}, brief(2 << 20), `buffer "big" needs 2.0 MiB`, ""},
		"raw":       {options{small}, raw, `memory "raw" needs 2.0 MiB`, ""},
		"allowed":   {options{small, resmgrtest.AllowRefusals()}, brief(2 << 20), "", ""},
		"overspent": {options{small, warns}, brief(2 << 20), `budget "vram" is over by`, ""},
		"duplicate": {nil, twice, "", "1 duplicate"},
	} {
		f := new(fakeTest)
		c.body(resmgrtest.New(f, c.options...))
		f.end()
		if (f.failures == "") != (c.failure == "") || !strings.Contains(f.failures, c.failure) || !strings.Contains(f.logs, c.log) {
			t.Errorf("%s: failed with %q and logged %q", name, f.failures, f.logs)
		}
	}
}

func TestVariableYieldsToOptions(t *testing.T) {
	t.Setenv("RESMGR_PROFILE", "switch")
	for want, m := range map[string]*resmgr.Manager{
		"switch": resmgrtest.New(t), "ps4": resmgrtest.New(t, resmgrtest.Profile("ps4")), "custom": resmgrtest.New(t, resmgrtest.VRAM(1<<20)),
	} {
		if got := m.Snapshot().Profile; got != want {
			t.Errorf("profile %q, want %q", got, want)
		}
	}
}

func TestDeviceOutranksTheProfilesLayout(t *testing.T) {
	m := resmgrtest.New(t, resmgrtest.Profile("steam-deck"), resmgrtest.Device(sim.Options{Layout: "apple-m1"}))
	if got := m.Snapshot().Device.Name; !strings.Contains(got, "Apple M1") {
		t.Errorf("the device is %q", got)
	}
}

func TestLeakFailsARealTest(t *testing.T) {
	_, _, line, _ := runtime.Caller(0)
	if os.Getenv("LEAK") != "" {
		_, _ = resmgrtest.New(t).NewBuffer(resmgr.BufferDesc{Name: "forgotten", Size: 8}, nil)
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "LEAK=1")
	out, err := cmd.CombinedOutput()
	for _, want := range []string{"--- FAIL", "1 buffer: forgotten", fmt.Sprintf("resmgrtest_test.go:%d (", line+2)} {
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%v; no %q in:\n%s", err, want, out)
		}
	}
}
