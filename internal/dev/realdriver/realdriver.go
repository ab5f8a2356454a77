// Package realdriver runs tests on Vulkan drivers other than the system's default, with no GPU.
//
// A chip's driver runs on a stand-in for the kernel, in kernel/. Its sizes, alignments, formats,
// heaps and budgets are real, and the validation layer works. Nothing executes, so content is not real.
// A software driver executes. One is the layer in discrete/, which gives lavapipe a discrete GPU's memory and queues.
//
// A driver is chosen by the environment with which a process starts. So a test runs in a child
// process of the test binary, where vulkan.Open finds that driver alone.
package realdriver

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// driverVariable names the driver that a process runs on.
const driverVariable = "RESMGR_REAL_DRIVER"

// Current names the driver that this process runs on. It is empty for the system's own.
func Current() string { return os.Getenv(driverVariable) }

// Each runs a subtest on every chip, as On does.
func Each(t *testing.T, test func(t *testing.T, chip string)) {
	t.Helper()
	for _, chip := range Chips() {
		On(t, chip, func(t *testing.T) { test(t, chip) })
	}
}

// On runs a subtest, named for a driver, in a child process that has that driver. The child's logs,
// failure or skip become the subtest's. The child also runs what t does around the call, and
// what the subtest stores in variables does not reach the parent.
func On(t *testing.T, driver string, test func(t *testing.T)) {
	t.Helper()
	t.Run(driver, func(t *testing.T) {
		t.Helper()
		r, err := find(driver)
		if err != nil {
			t.Fatal(err)
		}
		if runtime.GOOS != "linux" {
			t.Skip("these drivers are Linux's")
		}
		if current := Current(); current == driver {
			test(t)
			return
		} else if current != "" {
			t.Skipf("this process runs on %s", current)
		}
		env, err := r.environ(t.TempDir())
		if err != nil {
			testenv.Missing(t, "the driver of "+driver, err)
		}
		runChild(t, env)
	})
}

// Environ returns this process's environment, changed so that a command runs on a driver.
// The folder scratch must last as long as the command.
func Environ(driver, scratch string) ([]string, error) {
	r, err := find(driver)
	if err != nil {
		return nil, err
	}
	return r.environ(scratch)
}

func find(driver string) (rig, error) {
	all := slices.Concat(chips, software, []rig{mesa26, mesa26Discrete})
	i := slices.IndexFunc(all, func(r rig) bool { return r.name == driver })
	if i < 0 {
		return rig{}, fmt.Errorf("there is no driver %q; the drivers are %q", driver, names(all))
	}
	return all[i], nil
}

func (r rig) environ(scratch string) ([]string, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("%s runs on Linux alone", r.name)
	}
	if testenv.Emulated() {
		return nil, fmt.Errorf("%s is not there for qemu's processor", r.name)
	}
	env, err := r.env(scratch)
	if err != nil {
		return nil, err
	}
	return slices.Concat(os.Environ(), env, []string{driverVariable + "=" + r.name}), nil
}
