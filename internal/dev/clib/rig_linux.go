package clib

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// Prefix returns a prefix that has the library installed. It lies in build/, and serves the tests of every package.
func Prefix(tb testing.TB) string {
	tb.Helper()
	prefix, err := installOnce()
	if err != nil {
		tb.Fatal(err)
	}
	return prefix
}

var installOnce = sync.OnceValues(func() (string, error) {
	root := testenv.Root()
	b := Build{Root: root, Work: filepath.Join(root, "build", "clib-test", runtime.GOARCH), Version: "v0.0.0-test", OpenGL: HasOpenGL() && !testenv.Emulated()}
	if err := os.MkdirAll(b.Work, 0o755); err != nil {
		return "", err
	}
	folder, err := os.Open(b.Work)
	if err != nil {
		return "", err
	}
	defer folder.Close()
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX); err != nil {
		return "", err
	}
	files, err := b.Files()
	if err != nil {
		return "", err
	}
	readSources(b)
	prefix := filepath.Join(b.Work, "prefix")
	return prefix, Install(prefix, files)
})

// readSources has go test forget a cached result when any of the library's source changes.
func readSources(b Build) {
	list := exec.Command("go", "list", "-deps", b.tags(), "-f={{.Dir}}", "./capi")
	list.Dir = b.Root
	folders, _ := list.Output()
	for folder := range strings.Lines(string(folders)) {
		_, _ = os.ReadDir(strings.TrimSpace(folder))
	}
}

// Compile runs a C or C++ compiler with all warnings as errors, and returns the path of its output.
// Unless an argument is -c or a static library, it links the shared library.
func Compile(tb testing.TB, compiler string, args ...string) string {
	tb.Helper()
	if _, err := exec.LookPath(compiler); err != nil {
		testenv.Missing(tb, compiler, err)
	}
	prefix, out := Prefix(tb), filepath.Join(tb.TempDir(), "program")
	words := slices.Concat([]string{"-g", "-Wall", "-Wextra", "-Werror", "-pthread", "-I", prefix + "/include"}, args)
	switch {
	case slices.Contains(args, "-c"):
		out += ".o"
	case !slices.Contains(args, prefix+"/lib/libresmgr.a"):
		words = append(words, "-L", prefix+"/lib", "-Wl,-rpath,"+prefix+"/lib", "-lresmgr")
	}
	for _, arg := range args {
		_, _ = os.Stat(arg) // for go test's cache, as above
	}
	if err := run(exec.Command(compiler, append(words, "-o", out)...)); err != nil {
		tb.Fatal(err)
	}
	if !slices.Contains(args, "-c") && !slices.Contains(args, "-shared") {
		if err := testenv.Startable(out); err != nil {
			tb.Fatal(err)
		}
	}
	return out
}

// VMA returns the folder of vk_mem_alloc.h, from $RESMGR_VMA. `make test-drivers` sets that; without it the test is skipped.
func VMA(tb testing.TB) string {
	tb.Helper()
	top := os.Getenv("RESMGR_VMA")
	if top == "" {
		tb.Skip("RESMGR_VMA does not name the folder of vk_mem_alloc.h")
	}
	for _, folder := range []string{top, filepath.Join(top, "vma")} {
		if _, err := os.Stat(filepath.Join(folder, "vk_mem_alloc.h")); err == nil {
			return folder
		}
	}
	tb.Fatalf("RESMGR_VMA is %s, which has no vk_mem_alloc.h", top)
	return ""
}
