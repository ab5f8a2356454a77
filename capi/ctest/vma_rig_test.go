//go:build linux

package ctest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/dev/clib"
)

const vmaSources = "testdata/vma/"

// vmaDebugging turns on VMA's margins, canaries and fill patterns.
var vmaDebugging = []string{"-DVMA_DEBUG_MARGIN=16", "-DVMA_DEBUG_DETECT_CORRUPTION=1", "-DVMA_DEBUG_INITIALIZE_ALLOCATIONS=1"}

// vmaRig builds programs against VMA's header, and notes which of the drop-in's functions they call.
type vmaRig struct {
	header, dropIn string
	noting         string // the object that prints those functions
	called         map[string]bool
}

func newVMARig(t *testing.T) *vmaRig {
	r := &vmaRig{header: clib.VMA(t), called: map[string]bool{}}
	r.dropIn = clib.Prefix(t) + "/share/resmgr/resmgr_vma.cpp"
	r.noting = r.object(t, vmaSources+"called.cpp")
	return r
}

func (r *vmaRig) object(t *testing.T, source string, flags ...string) string {
	t.Helper()
	return clib.Compile(t, "g++", slices.Concat([]string{"-std=c++14", "-g1", "-isystem", r.header, "-c", source}, flags)...)
}

// real compiles VMA itself, without its assertions.
func (r *vmaRig) real(t *testing.T, flags ...string) string {
	t.Helper()
	return r.object(t, vmaSources+"real.cpp", append(flags, "-std=c++17", "-DNDEBUG", "-w")...)
}

// noted compiles a source so that its program prints the vma functions that were called.
func (r *vmaRig) noted(t *testing.T, source string, flags ...string) string {
	t.Helper()
	return r.object(t, source, append(flags, "-finstrument-functions", "-finstrument-functions-exclude-file-list=/c++/")...)
}

func (r *vmaRig) link(t *testing.T, objects ...string) string {
	t.Helper()
	return clib.Compile(t, "g++", append(objects, r.noting, "-rdynamic", "-Wl,--no-as-needed", "-lvulkan", "-ldl")...)
}

// run returns a program's lines of output but for its remarks, which start with #, and what it wrote to standard error.
func (r *vmaRig) run(t *testing.T, env []string, words ...string) (lines []string, complaints string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Env, cmd.Stderr = slices.Concat(os.Environ(), env), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	for line := range strings.Lines(string(out)) {
		if name, found := strings.CutPrefix(line, "# called "); found {
			r.called[strings.TrimSpace(name)] = true
		} else if !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines, stderr.String()
}

// agree runs a program on VMA and on the drop-in, and returns the lines that both must print and the drop-in's complaints.
func (r *vmaRig) agree(t *testing.T, env []string, onVMA, onDropIn string, args ...string) (lines []string, complaints string) {
	t.Helper()
	theirs, _ := r.run(t, env, append([]string{onVMA}, args...)...)
	ours, complaints := r.run(t, env, append([]string{onDropIn}, args...)...)
	for i := range min(len(theirs), len(ours)) {
		if theirs[i] != ours[i] {
			t.Fatalf("after:\n%sVMA prints:\n%sand the drop-in:\n%s", strings.Join(ours[max(i-6, 0):i], ""), theirs[i], ours[i])
		}
	}
	if len(theirs) != len(ours) || len(ours) == 0 {
		t.Fatalf("VMA prints %d lines, and the drop-in %d", len(theirs), len(ours))
	}
	return ours, complaints
}
