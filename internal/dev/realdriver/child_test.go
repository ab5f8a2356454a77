package realdriver_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/realdriver"
)

var ending = flag.String("ending", "", "how the child of TestEndingsReachTheParent ends")

func TestEndingsReachTheParent(t *testing.T) {
	if *ending != "" {
		end(t)
		return
	}
	realdriver.On(t, "skl", func(*testing.T) {})
	if realdriver.Current() != "" {
		return
	}
	if _, err := realdriver.Environ("skl", t.TempDir()); err != nil {
		t.Skip(err) // The subtest above has failed, where that is due.
	}
	for ending, want := range map[string][2]string{
		"log":     {"PASS", "a log"},
		"skip":    {"SKIP", "a reason"},
		"fail":    {"FAIL", "a fault"},
		"panic":   {"FAIL", "a panic"},
		"exit":    {"FAIL", "did not run"},
		"renamed": {"FAIL", "did not run"},
	} {
		out, _ := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", "-ending="+ending).CombinedOutput()
		verdict := "\n    --- " + want[0] + ": " + t.Name() + "/"
		_, summary, _ := strings.Cut(string(out), "\n--- ")
		if !strings.Contains(summary, verdict) || !strings.Contains(string(out), want[1]) {
			t.Errorf("%s: want %q in:\n%s", ending, want, out)
		}
	}
}

// end has a child end as the flag says.
func end(t *testing.T) {
	if *ending == "renamed" {
		t.Run(fmt.Sprint(os.Getpid()), func(t *testing.T) { realdriver.On(t, "skl", func(*testing.T) {}) })
		return
	}
	realdriver.On(t, "skl", func(t *testing.T) {
		switch *ending {
		case "log":
			t.Log("a log")
		case "skip":
			t.Skip("a reason")
		case "fail":
			t.Error("a fault")
		case "panic":
			panic("a panic")
		case "exit":
			os.Exit(0)
		}
	})
}
