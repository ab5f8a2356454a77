//go:build linux && wine

package ctest

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

const mingw = "x86_64-w64-mingw32-gcc"

// unpacked is the folder of the Windows archive.
type unpacked string

// unpack builds the archive, and unpacks it where a path is not ASCII and has a space, as a user's folder may.
func unpack(t *testing.T) unpacked {
	t.Helper()
	const version = "v0.0.0-test"
	const name = "resmgr-" + version + "-windows-amd64"
	dir := filepath.Join(t.TempDir(), "Zoë 游戏")
	build := exec.CommandContext(t.Context(), "go", "run", "./internal/dev/dist", "-o", dir, "-version", version, "windows/amd64")
	build.Dir = testenv.Root()
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	archive, err := zip.OpenReader(filepath.Join(dir, name+".zip"))
	must(t, err)
	defer archive.Close()
	must(t, os.CopyFS(dir, archive))
	return unpacked(filepath.Join(dir, name))
}

func (u unpacked) path(name string) string { return filepath.Join(string(u), name) }

// compile makes a program beside the DLL, which it links unless an argument is the static library.
func (u unpacked) compile(t *testing.T, name, compiler string, args ...string) string {
	t.Helper()
	program := u.path("bin/" + name + ".exe")
	words := slices.Concat([]string{compiler, "-Wall", "-Wextra", "-Werror", "-static", "-I", u.path("include"), "-o", program}, args)
	if !slices.Contains(args, u.path("lib/libresmgr.a")) {
		words = append(words, u.path("lib/libresmgr.dll.a"))
	}
	run(t, nil, words...)
	return program
}

// static returns what links the static library, with the system's libraries that the archive's resmgr.pc lists.
func (u unpacked) static(t *testing.T) []string {
	t.Helper()
	_, libs, _ := strings.Cut(read(t, u.path("lib/pkgconfig/resmgr.pc")), "Libs.private:")
	libs, _, _ = strings.Cut(libs, "\n")
	return append([]string{u.path("lib/libresmgr.a")}, strings.Fields(libs)...)
}

// onDriveZ returns a path as Windows spells it.
func onDriveZ(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// running is a program in the background.
type running struct {
	*exec.Cmd
	input io.WriteCloser

	mu     sync.Mutex
	output bytes.Buffer
}

func start(t *testing.T, words ...string) *running {
	t.Helper()
	r := &running{Cmd: exec.CommandContext(t.Context(), words[0], words[1:]...)}
	r.Stdout, r.Stderr, r.WaitDelay = r, r, time.Second
	var err error
	r.input, err = r.StdinPipe()
	must(t, err)
	must(t, r.Start())
	return r
}

func (r *running) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.Write(p)
}

func (r *running) said() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.String()
}

// await asks until the answer matches.
func await(t *testing.T, ask func() string, pattern string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if text := ask(); regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %q in:\n%s", pattern, text)
		}
	}
}
