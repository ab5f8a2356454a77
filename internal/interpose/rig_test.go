//go:build linux

package interpose_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/interpose"
	"github.com/resmgr/resmgr/internal/interpose/native"
	"github.com/resmgr/resmgr/report"
)

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "interpose"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	defer func() { stopDisplay() }()
	m.Run()
}

// need ends a test that lacks a program.
func need(tb testing.TB, programs ...string) {
	tb.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(tb, program, err)
		}
	}
}

var (
	stopDisplay = func() {}
	displayName = sync.OnceValues(func() (name string, err error) {
		name, stop, err := testenv.StartDisplay(scratch)
		if err == nil {
			stopDisplay = stop
		}
		return name, err
	})
)

// display returns the variable that gives a program a screen.
func display(tb testing.TB) string {
	tb.Helper()
	name, err := displayName()
	if err != nil {
		testenv.Missing(tb, "Xvfb", err)
	}
	return "DISPLAY=" + name
}

var built sync.Map // path to func() error

func once(tb testing.TB, name string, build func(path string) error) string {
	tb.Helper()
	need(tb, "gcc")
	path := filepath.Join(scratch, name)
	f, _ := built.LoadOrStore(path, sync.OnceValue(func() error { return build(path) }))
	if err := f.(func() error)(); err != nil {
		tb.Fatal(err)
	}
	return path
}

// build is one way to compile the interposers. Each has warnings as errors.
type build struct {
	name  string
	flags []string
}

var (
	plain     = build{"plain", nil}
	sanitized = build{"sanitized", []string{"-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}}
	timed     = build{"timed", []string{"-DRM_TIMING"}}
)

func (b build) library(tb testing.TB) string {
	tb.Helper()
	return once(tb, native.Prefix+"-"+b.name+".so", func(path string) error {
		return native.Build(context.Background(), path, append([]string{"-Wall", "-Wextra", "-Wshadow", "-Werror"}, b.flags...)...)
	})
}

// Under qemu, this is all that can be tried of the library.
func TestTheLibraryBuildsWithoutWarnings(t *testing.T) { plain.library(t) }

// eachBuild runs a test with the usual library, and with one under the sanitizers.
func eachBuild(t *testing.T, test func(*testing.T, build)) {
	for _, b := range []build{plain, sanitized} {
		t.Run(b.name, func(t *testing.T) {
			if b.name == sanitized.name {
				testenv.Heavy(t)
			}
			test(t, b)
		})
	}
}

// fixture compiles testdata/NAME.c with debug information.
func fixture(tb testing.TB, name string, flags ...string) string {
	tb.Helper()
	testenv.Native(tb, "drivers or sanitizers")
	return once(tb, name, func(path string) error {
		args := append([]string{"-g", "-O0", "-Wall", "-Werror", "-pthread", "-o", path, filepath.Join("testdata", name+".c")}, flags...)
		if out, err := exec.Command("gcc", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("compiling %s: %w\n%s", name, err, out)
		}
		return nil
	})
}

// outcome is a run's result, and all that it printed.
type outcome struct {
	*interpose.Result
	stdout, stderr string
	warnings       []string
}

// watch runs a command. opt.Env is added to the test's own environment. A sanitizer's message fails the test.
func (b build) watch(tb testing.TB, opt interpose.Options, command ...string) outcome {
	tb.Helper()
	testenv.Native(tb, "to preload a library into the programs that it starts")
	var o outcome
	dir := tb.TempDir()
	opt.Command, opt.Library, opt.Env = command, b.library(tb), slices.Concat(os.Environ(), []string{"XDG_RUNTIME_DIR=" + dir}, opt.Env)
	if b.name == sanitized.name {
		runtime, err := exec.Command("gcc", "-print-file-name=libasan.so").Output()
		check(tb, err)
		// The drivers' leaks are not ours.
		opt.Env = append(opt.Env, "LD_PRELOAD="+string(bytes.TrimSpace(runtime)), "ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0")
	}
	var err error
	opt.Stdout, err = os.Create(filepath.Join(dir, "stdout"))
	check(tb, err)
	defer opt.Stdout.Close()
	opt.Stderr, err = os.Create(filepath.Join(dir, "stderr"))
	check(tb, err)
	defer opt.Stderr.Close()
	var mu sync.Mutex
	opt.Warn = func(message string) {
		mu.Lock()
		defer mu.Unlock()
		o.warnings = append(o.warnings, message)
	}
	o.Result, err = interpose.Run(tb.Context(), opt)
	check(tb, err)
	o.stdout, o.stderr = contents(tb, opt.Stdout.Name()), contents(tb, opt.Stderr.Name())
	if strings.Contains(o.stderr, "Sanitizer") || strings.Contains(o.stderr, "runtime error:") {
		tb.Fatalf("a sanitizer complains:\n%s", o.stderr)
	}
	return o
}

// ok returns the report of a run that must have succeeded.
func (o outcome) ok(tb testing.TB) *report.Snapshot {
	tb.Helper()
	if o.Status != 0 || o.Report == nil || len(o.warnings) > 0 {
		tb.Fatalf("status %d, a report: %v, warnings %q\n%s%s", o.Status, o.Report != nil, o.warnings, o.stdout, o.stderr)
	}
	return o.Report
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func contents(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	check(tb, err)
	return string(data)
}

func limited(vram uint64) budget.Profile {
	return budget.Profile{Name: "small", VRAM: budget.Budget{Limit: vram}}
}

// calls returns how often the program called a function.
func calls(s *report.Snapshot, function string) uint64 {
	for _, c := range s.Run.Calls {
		if c.Name == function {
			return c.Count
		}
	}
	return 0
}

// marks names each leak by the comment "// @NAME" on the source line that it is reported at, and fails if that line has none.
func marks(tb testing.TB, leaks []report.Leak) map[string]report.Leak {
	tb.Helper()
	found := map[string]report.Leak{}
	for _, l := range leaks {
		found[markAt(tb, l.Stack)] = l
	}
	return found
}

func markAt(tb testing.TB, stack []report.Frame) string {
	tb.Helper()
	if len(stack) == 0 || stack[0].Line == 0 {
		tb.Fatalf("the stack has no line: %+v", stack)
	}
	line := strings.Split(contents(tb, stack[0].File), "\n")[stack[0].Line-1]
	_, mark, ok := strings.Cut(line, "// @")
	if !ok {
		tb.Fatalf("reported at %+v, where nothing is planted: %s", stack[0], line)
	}
	return mark
}
