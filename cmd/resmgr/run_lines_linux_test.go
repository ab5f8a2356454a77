package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/cli/diff"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/report"
)

// linesHome has ./engine, with debug information, and ./stripped, the same build without.
type linesHome struct{ runHome }

func TestRunNamesTheUsersLine(t *testing.T) {
	testenv.Native(t, "an OpenGL driver")
	if err := exec.Command("gcc", "-E", "-include", "EGL/egl.h", "-include", "GL/gl.h", "-xc", os.DevNull).Run(); err != nil {
		testenv.Missing(t, "gcc and OpenGL's headers", err)
	}
	dir := t.TempDir()
	t.Chdir(dir)
	env := []string{"LIBGL_ALWAYS_SOFTWARE=1", "GALLIUM_DRIVER=llvmpipe"}
	h := linesHome{runHome{t, dir, env}}
	h.compile("engine")
	h.tool("strip", "-o", "stripped", "engine")
	for name, test := range map[string]func(linesHome){
		"growth": linesHome.growth, "duplicate": linesHome.duplicate, "skip": linesHome.skip, "SDL": linesHome.sdl,
		"two runs": linesHome.twoRuns, "later": linesHome.later, "purego": linesHome.purego,
	} {
		t.Run(name, func(t *testing.T) { test(linesHome{runHome{t, dir, env}}) })
	}
}

func linesFixture(name string) string {
	return filepath.Join(testenv.Root(), "internal", "interpose", "testdata", name)
}

func (h linesHome) tool(name string, args ...string) {
	h.Helper()
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		h.Fatalf("%s: %v\n%s", name, err, out)
	}
}

func (h linesHome) compile(name string, flags ...string) {
	h.Helper()
	h.tool("gcc", append(flags, "-g", "-Wall", "-Wextra", "-Werror", "-Wl,--build-id", "-o", name, linesFixture("engine.c"), "-lEGL", "-lGL")...)
}

func (h linesHome) open(name string) *report.Snapshot {
	h.Helper()
	s, err := reportfile.Open(name)
	succeed(h.T, err)
	return s
}

// resmgr runs another command than run.
func (h linesHome) resmgr(status int, pattern, line string) {
	h.Helper()
	var out bytes.Buffer
	if got := run(strings.Fields(line), &out, &out); got != status || !regexp.MustCompile(pattern).Match(out.Bytes()) {
		h.Errorf("%s: status %d, want %d and %q in:\n%s", line, got, status, pattern, &out)
	}
}

// mark returns what follows "// @" on the line of a stack's first call, or else that call.
func (h linesHome) mark(stack []report.Frame) string {
	if len(stack) > 0 && stack[0].Line > 0 {
		source, _ := os.ReadFile(stack[0].File)
		if lines := strings.Split(string(source), "\n"); stack[0].Line <= len(lines) {
			if _, mark, ok := strings.Cut(lines[stack[0].Line-1], "// @"); ok {
				return mark
			}
		}
	}
	return fmt.Sprint(stack)
}

func (h linesHome) wantLeaks(file string, want ...string) {
	h.Helper()
	var got []string
	for _, l := range h.open(file).Leaks {
		got = append(got, h.mark(l.Stack))
	}
	if !slices.Equal(got, want) {
		h.Errorf("%s has leaks at %q, want %q", file, got, want)
	}
}

func (h linesHome) growth() {
	h.want("exit status 1", `growing.*\n.*\(draw_hud\)\n +by way of .*\(make_texture\)`, "-q --fail-on growing --report r.json --trace r.trace ./engine level grow tidy")
	for _, file := range []string{"r.json", "r.trace"} {
		var got []string
		for _, f := range h.open(file).Findings {
			got = append(got, fmt.Sprint(f.Kind, " ", h.mark(f.Stack), " ", h.mark(f.Through), " ", f.Count, " ", f.Bytes))
		}
		if want := []string{"growing hud wrapper 300 307200", "growing map wrapper 300 76800"}; !slices.Equal(got, want) {
			h.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
	h.want("exit status 0", "^$", "-q --fail-on growing ./engine level still tidy")
	h.want("exit status 2", "^error: --fail-on cannot judge growth: it takes 240 frames", "-q --fail-on growing ./engine level tidy")
	h.want("exit status 1", "never released", "-q --fail-on growing,leak ./engine level")
}

func (h linesHome) duplicate() {
	h.want("exit status 0", "^warning: no upload was seen", "-q --fail-on duplicate ./engine tidy")
	h.want("exit status 1", `held 2 times(?s:.*)\(make_texture\)(?s:.*\(load_twice\)){2}`, "-q --fail-on duplicate --report r.json --trace r.trace ./engine twice tidy")
	for _, file := range []string{"r.json", "r.trace"} {
		var got []string
		for _, d := range h.open(file).Duplicates {
			for _, p := range d.Paths {
				got = append(got, h.mark(p.Stack[1:]))
			}
		}
		if want := []string{"first", "second"}; !slices.Equal(got, want) {
			h.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func (h linesHome) skip() {
	h.want("exit status 0", "3 leaks", "--skip absent --skip ^make_* --report r.json ./engine level twice")
	h.wantLeaks("r.json", "level", "first", "second")
	h.want("exit status 0", "1 leak", "--skip * --report r.json ./engine level")
	h.wantLeaks("r.json", "wrapper")
	h.want("exit status 2", "--skip: the pattern is empty", "--skip= ./engine")
}

// The engine stands in for SDL, as a library of that name that a program calls.
func (h linesHome) sdl() {
	h.compile("libSDL2-2.0.so.0", "-shared", "-fPIC", "-Dmain=play")
	h.write("game.c", "int play(int, char **);\nint main(int argc, char **argv) {\n\treturn play(argc, argv); // @game\n}\n", 0o666)
	h.tool("gcc", "-g", "-o", "game", "game.c", "./libSDL2-2.0.so.0")
	h.want("exit status 0", "2 leaks", "--report r.json ./game leak")
	h.wantLeaks("r.json", "game")
	h.write("known", "libSDL2\n", 0o666)
	h.want("exit status 0", "2 objects suppressed", "--suppress known ./game leak")
}

func (h linesHome) twoRuns() {
	succeed(h.T, os.Mkdir("elsewhere", 0o777))
	succeed(h.T, os.Link("stripped", "elsewhere/stripped"))
	h.want("exit status 0", "2 leaks", "--report a.json --trace a.trace ./stripped probe leak")
	h.want("exit status 0", "2 leaks", "--report b.json --trace b.trace elsewhere/stripped probe leak")
	if a, b := h.open("a.json").Leaks[0].Names, h.open("b.json").Leaks[0].Names; !slices.Equal(a, b) {
		h.Errorf("one object is %q and %q", a, b)
	}
	const same = `"names": \[\],\s*"lines": \[\],\s*"new_leaks": \[\]`
	h.resmgr(0, same, "diff --fail-on-leak --max-growth 0 --format json a.json b.json")
	h.resmgr(0, same, "diff --fail-on-leak --max-growth 0 --format json a.trace b.trace")
	// The new leak takes the name of an old one.
	h.want("exit status 0", "3 leaks", "--report c.json ./stripped probe level leak")
	if got := diff.Compare(h.open("a.json"), h.open("c.json")).NewLeaks; len(got) != 1 || got[0].Bytes != 256*256*4 {
		h.Errorf("the new leaks are %+v", got)
	}
}

func (h linesHome) later() {
	h.want("exit status 0", `stripped\+0x`, "--report s.json --trace s.trace ./stripped probe leak twice")
	h.want("exit status 0", "4 leaks", "--report whole.json ./engine probe leak twice")
	succeed(h.T, os.MkdirAll("symbols/deep", 0o777))
	h.tool("objcopy", "--only-keep-debug", "engine", "symbols/deep/engine.debug")
	h.compile("symbols/other", "-O1")
	for _, args := range []string{"s.trace --debug engine", "s.json --debug symbols/deep/engine.debug", "s.trace --debug symbols"} {
		h.resmgr(0, "^$", "report -o later.json "+args)
		h.wantLeaks("later.json", "large", "wrapper", "small")
		got, want := h.open("later.json"), h.open("whole.json")
		if fmt.Sprint(got.Stacks, got.Duplicates[0].Paths) != fmt.Sprint(want.Stacks, want.Duplicates[0].Paths) {
			h.Errorf("%s: got %v, want %v", args, got.Stacks, want.Stacks)
		}
	}
	h.resmgr(0, `"lines": \[\]`, "diff --fail-on-leak --format json --debug symbols whole.json s.trace")
	succeed(h.T, os.Mkdir("empty", 0o777))
	for path, pattern := range map[string]string{
		"symbols/other": `symbols/other is of another build, [0-9a-f]{40}: .*stripped \([0-9a-f]{40}\)`,
		"stripped":      "has no debug information", "s.json": "not a debug file", "empty": "no debug file of this build", "absent": "no such file",
	} {
		h.resmgr(2, pattern, "report s.trace --debug "+path)
	}
}

func (h linesHome) purego() {
	testenv.Heavy(h)
	// With neither cgo nor DWARF, a program shows least of itself.
	for cgo, strip := range map[string]string{"1": "", "0": "-s -w"} {
		build := exec.Command("go", "build", "-buildvcs=false", "-trimpath=false", "-ldflags", strip, "-o", filepath.Join(h.dir, "purego"), ".")
		build.Dir, build.Env = linesFixture("purego"), append(os.Environ(), "CGO_ENABLED="+cgo)
		if out, err := build.CombinedOutput(); err != nil {
			h.Fatalf("%v\n%s", err, out)
		}
		h.want("exit status 0", "2 leaks", "--skip main.wrapped --report r.json ./purego")
		h.wantLeaks("r.json", "registered", "direct")
	}
}
