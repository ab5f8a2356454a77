package engine_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/windows"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
)

// The child has a console of its own, so that its Ctrl-C reaches no other process.
func TestReportOnCtrlC(t *testing.T) {
	if os.Getenv("RESMGR_TEST_CRASH") != "" {
		m, err := resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer m.ReportOnCrash()()
		_, err = m.NewBuffer(resmgr.BufferDesc{Name: "held at the crash", Size: 4}, nil)
		if err := errors.Join(err, windows.GenerateConsoleCtrlEvent(windows.CTRL_C_EVENT, 0)); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute)
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "RESMGR_TEST_CRASH=ctrl-c")
	child.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	out, err := child.CombinedOutput()
	if windows.NTStatus(child.ProcessState.ExitCode()) != windows.STATUS_CONTROL_C_EXIT || !strings.Contains(string(out), "held at the crash") {
		t.Errorf("%v\n%s", err, out)
	}
}
