package realdriver

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// startFolder is where the child starts too, wherever a test has gone since.
var startFolder, _ = os.Getwd()

// runChild runs t again in a child process, and ends t as it ended there.
func runChild(t *testing.T, env []string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	child := exec.Command(self, childFlags(t)...)
	child.Env = env
	child.Dir = startFolder
	out, err := child.CombinedOutput()
	for line := range strings.Lines(string(out)) {
		if !chatter.MatchString(line) {
			fmt.Fprint(t.Output(), line)
		}
	}
	switch {
	case err != nil:
		t.Fatalf("the child process failed: %v", err)
	case strings.Contains(string(out), "--- SKIP: "+t.Name()+" ("):
		t.SkipNow()
	case !strings.Contains(string(out), "--- PASS: "+t.Name()+" ("):
		t.Fatal("the child process did not run this test; its name must be the same in every run")
	}
}

// chatter matches the lines of a verbose test that tell of no log, failure or skip.
var chatter = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME) |\s*--- PASS: |(PASS|FAIL)\n|coverage: )`)

// childFlags selects t alone, and passes on the flags that change what a test does.
func childFlags(t *testing.T) []string {
	levels := strings.Split(t.Name(), "/")
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	var flags []string
	flag.Visit(func(f *flag.Flag) {
		switch {
		case f.Name == "test.run":
			// Each alternative has levels of its own, so a pattern that has several narrows nothing below t.
			pattern := f.Value.String()
			if asked := strings.Split(pattern, "/"); len(asked) > len(levels) && !strings.Contains(pattern, "|") {
				levels = append(levels, asked[len(levels):]...)
			}
		case f.Name == "test.short", f.Name == "test.skip", f.Name == "test.gocoverdir", !strings.HasPrefix(f.Name, "test."):
			flags = append(flags, "-"+f.Name+"="+f.Value.String())
		}
	})
	// A child that hangs times out first, so that it is the child's stacks that are printed.
	if deadline, ok := t.Deadline(); ok {
		flags = append(flags, "-test.timeout="+max(time.Until(deadline)*9/10, time.Millisecond).String())
	}
	return append(flags, "-test.v", "-test.run="+strings.Join(levels, "/"))
}
