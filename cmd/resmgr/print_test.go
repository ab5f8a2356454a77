package main

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/cli/check"
)

func TestFailedWriteIsAnError(t *testing.T) {
	r, w := io.Pipe()
	r.CloseWithError(errors.New("disk full"))
	var stderr strings.Builder
	if got := run([]string{"profiles"}, w, &stderr); got != 2 || !strings.Contains(stderr.String(), "disk full") {
		t.Errorf("exit status %d, %q", got, &stderr)
	}
}

func TestNoticeStaysText(t *testing.T) {
	var b strings.Builder
	notice(&b, warning, "a\x1b[2J\nerror: forged\n")
	if want := "warning: a\\x1b[2J\n  error: forged\n"; b.String() != want {
		t.Errorf("got %q, want %q", &b, want)
	}
}

func TestNoColor(t *testing.T) {
	t.Setenv("TERM", "xterm")
	t.Setenv("WT_SESSION", "1")
	for value, want := range map[string]string{"": "\x1b[1;31merror:\x1b[0m", "1": "error:"} {
		t.Setenv("NO_COLOR", value)
		if got := failure.paint(colorAllowed()); got != want {
			t.Errorf("NO_COLOR=%s: got %q", value, got)
		}
	}
}

// A sound driver gives neither of these, so no script can.
func TestDriverFaultsAreFindings(t *testing.T) {
	res := new(check.Result)
	if err := checkStatus(res, true, 1); !errors.Is(err, errFinding) {
		t.Errorf("a validation message: %v", err)
	}
	res.Verified.Mismatches = []string{"level 0"}
	if err := checkStatus(res, true, 0); !errors.Is(err, errFinding) {
		t.Errorf("a mismatch: %v", err)
	}
}
