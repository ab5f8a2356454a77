package symbols

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/report"
)

// rig is a folder with the libraries of testdata, in which programs are built.
type rig struct {
	*testing.T
	dir string
}

func newRig(t *testing.T) rig {
	r := rig{t, t.TempDir()}
	for name, source := range map[string]string{"resmgr-interpose": "probe.c", "vulkan_fake": "driver.c", "plugin": "plugin.c"} {
		r.tool("gcc", "-g", "-shared", "-fPIC", "-o", r.path("lib"+name+".so"), "testdata/"+source)
	}
	return r
}

func (r rig) in(t *testing.T) rig { return rig{t, r.dir} }

func (r rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) tool(name string, args ...string) string {
	r.Helper()
	if strings.HasPrefix(name, "clang") {
		testenv.Native(r, "a clang that builds for that processor")
	}
	if _, err := exec.LookPath(name); err != nil {
		if strings.HasPrefix(name, "clang") {
			r.Skip("a second compiler is tested only where there is one")
		}
		testenv.Missing(r, name, err)
	}
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		r.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// build compiles a file of testdata, by a relative path as build systems do.
func (r rig) build(command, source string) string {
	r.Helper()
	exe := filepath.Join(r.TempDir(), "game")
	words := append(strings.Fields(command), "-fno-optimize-sibling-calls", "-pthread", "-o", exe, "testdata/"+source,
		"-L"+r.dir, "-Wl,-rpath,"+r.dir, "-lplugin", "-lvulkan_fake", "-lresmgr-interpose")
	r.tool(words[0], words[1:]...)
	return exe
}

// recording is what a program has printed of itself.
type recording struct {
	modules []module
	stacks  map[string][]uint64
}

func (r rig) record(exe string) recording {
	r.Helper()
	rec := recording{stacks: map[string][]uint64{}}
	link := filepath.Join(r.TempDir(), "link") // for Startable, so that exe stays as it is
	r.check(os.Symlink(exe, link))
	r.check(testenv.Startable(link))
	for line := range strings.Lines(r.tool(link)) {
		if words := strings.Fields(line); words[0] == "stack" {
			for _, word := range words[2:] {
				ret, err := strconv.ParseUint(word, 10, 64)
				r.check(err)
				rec.stacks[words[1]] = append(rec.stacks[words[1]], ret)
			}
			continue
		}
		var m module
		_, err := fmt.Sscanf(line, "module %d %d %d %q", &m.bias, &m.start, &m.end, &m.path)
		r.check(err)
		if m.path == "" {
			m.path = exe
		}
		rec.modules = append(rec.modules, m)
	}
	return rec
}

func (rec recording) process(files *Files) *Process {
	p := files.NewProcess()
	for _, m := range rec.modules {
		p.Map(m.path, m.bias, m.start, m.end)
	}
	return p
}

func (r rig) files() *Files {
	files := &Files{}
	r.Cleanup(files.Close)
	return files
}

// marked returns the frame of the line in testdata that ends in "// @" and mark:
// the name of a function, and for main a colon and a label.
func (r rig) marked(mark string) report.Frame {
	r.Helper()
	for _, name := range []string{"game.c", "inline.h", "driver.c", "plugin.c", "engine.cpp", "gomain/main.go"} {
		path, err := filepath.Abs("testdata/" + name)
		r.check(err)
		source, err := os.ReadFile(path)
		r.check(err)
		if before, _, ok := strings.Cut(string(source), "// @"+mark+"\n"); ok {
			if strings.HasPrefix(mark, "main:") {
				mark = "main"
			}
			return report.Frame{Func: mark, File: path, Line: 1 + strings.Count(before, "\n")}
		}
	}
	r.Fatalf("no line is marked %q", mark)
	return report.Frame{}
}

// expect checks that each stack resolves to exactly the marked lines.
func (r rig) expect(files *Files, rec recording, stacks map[string][]string) {
	r.Helper()
	p := rec.process(files)
	for label, marks := range stacks {
		var got, want []report.Frame
		for _, mark := range marks {
			want = append(want, r.marked(mark))
		}
		for _, c := range p.Resolve(rec.stacks[label]) {
			got = append(got, c.Frame)
		}
		if !slices.Equal(got, want) {
			r.Errorf("%s:\n got %v\nwant %v", label, got, want)
		}
	}
}
