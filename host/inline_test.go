package host_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// The speed of these paths rests on how the compiler counts their cost, which an edit or a new Go can change.
func TestFastPathsAreInlined(t *testing.T) {
	testenv.Heavy(t)
	out, err := exec.Command("go", "build", "-gcflags=-m", "./testdata/callers").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	inlined := regexp.MustCompile(`callers\.go:\d+:\d+: inlining call to .*`).FindAllString(string(out), -1)
	report := strings.Join(inlined, "\n") + "\n"
	// The compiler names a literal after the caller that it was inlined into.
	for _, want := range []string{
		"linear.(*bump).Alloc.func1", "stack.(*bump).Alloc.func1", "frame.(*bump).Alloc.func1",
		"take.(*SlotPool).Alloc.func1", "give.(*SlotPool).Free.func1",
		"host.address", "host.padding", "host.sound", "host.piece", "host.(*SlotPool).slotAt", "host.(*loans).none",
	} {
		if !strings.Contains(report, " "+want+"\n") {
			t.Errorf("%s is not inlined", want)
		}
	}
	if t.Failed() {
		t.Log(report)
	}
}
