package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
)

// perfetto checks the counters of a watched program against its report, and their times against the clock.
func (h runHome) perfetto() {
	now := func() uint64 {
		var ts unix.Timespec
		succeed(h.T, unix.ClockGettime(unix.CLOCK_MONOTONIC, &ts))
		return uint64(ts.Nano() / 1000)
	}
	before := now()
	h.want("exit status 0", "5 leaks", "--trace p.trace --report p.json ./play open leak close")
	after := now()
	var out, stderr strings.Builder
	if status := run([]string{"report", filepath.Join(h.dir, "p.trace"), "--format", "perfetto"}, &out, &stderr); status != 0 {
		h.Fatal(status, stderr.String())
	}
	var file struct {
		TraceEvents []struct {
			Name, Ph string
			TS       uint64
			Args     struct{ Bytes uint64 }
		}
	}
	succeed(h.T, json.Unmarshal([]byte(out.String()), &file))
	peaks := map[string]uint64{}
	for _, e := range file.TraceEvents {
		if e.Ph == "C" {
			peaks[e.Name] = max(peaks[e.Name], e.Args.Bytes)
		}
		if e.TS < before || e.TS > after {
			h.Errorf("%s is at %d, and the run was from %d to %d", e.Name, e.TS, before, after)
		}
	}
	s, err := reportfile.Open(filepath.Join(h.dir, "p.json"))
	succeed(h.T, err)
	for _, b := range s.Budgets {
		if peaks[b.Name] != b.Peak || peaks["vram"] == 0 {
			h.Errorf("the counters reach %v, and the report has %+v", peaks, b)
		}
	}
}

// A limit on the size of files stands for a full disk.
func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	testenv.Native(t, "a limit on files that qemu's own would exceed")
	for _, line := range []string{
		"resmgr report \"$TRACE\" -o old --format json",
		"resmgr report \"$TRACE\" -o old --format perfetto",
		"resmgr report \"$TRACE\" -o new.html",
		"resmgr simulate --frames 200 --csv old",
		"RESMGR_REPORT=old resmgr demo --device sim",
	} {
		dir := t.TempDir()
		succeed(t, os.WriteFile(filepath.Join(dir, "old"), []byte("before"), 0o600))
		trace, err := filepath.Abs("../../testdata/v1/run.trace")
		succeed(t, err)
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -f 1; "+line)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "TRACE="+trace, "GORACE=atexit_sleep_ms=0")
		out, err := cmd.CombinedOutput()
		left, _ := os.ReadDir(dir)
		old, _ := os.ReadFile(filepath.Join(dir, "old"))
		if err == nil || !strings.Contains(string(out), "file too large") || len(left) != 1 || string(old) != "before" {
			t.Errorf("%s: %v; it left %v, and %.20q\n%s", line, err, left, old, out)
		}
	}
}
