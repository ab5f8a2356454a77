// Package testenv finds what tests need from outside the repository. What is
// missing skips a test on a developer's machine and fails it in CI.
package testenv

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Missing ends a test that lacks something from its environment.
func Missing(tb testing.TB, what string, cause error) {
	tb.Helper()
	// Under Wine every driver is there, but none of Linux's programs and files.
	excused := runtime.GOOS == "windows" && (errors.Is(cause, exec.ErrNotFound) || errors.Is(cause, fs.ErrNotExist))
	if os.Getenv("CI") == "true" && !excused {
		tb.Fatalf("CI needs %s: %v", what, cause)
	}
	tb.Skipf("skipped for want of %s: %v", what, cause)
}

// Program ends a test that needs a program which is not on PATH.
func Program(tb testing.TB, name string) {
	tb.Helper()
	if _, err := exec.LookPath(name); err != nil {
		Missing(tb, name, err)
	}
}

// Wine reports whether this is a Windows program that runs under Wine.
func Wine() bool { return runtime.GOOS == "windows" && os.Getenv("WINECONFIGDIR") != "" }

// SteersDriver marks a test that changes a driver by the environment.
func SteersDriver(tb testing.TB) {
	tb.Helper()
	if Wine() {
		tb.Skip("under Wine the drivers are on the Linux side, which sees no variable that a program sets")
	}
}

// Heavy skips a test under -short. It marks those that move much data on one
// goroutine: `make test` runs them without the race detector, and only so.
func Heavy(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("too heavy for -short")
	}
}

// startFolder is where the process began, wherever a test has gone since.
var startFolder, _ = os.Getwd()

// Root returns the repository's top folder.
func Root() string {
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		return filepath.Join(filepath.Dir(file), "..", "..", "..")
	}
	// Under -trimpath the program does not know where its source is.
	for dir := startFolder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "dev", "testenv")); err == nil {
			return dir
		}
	}
	return startFolder
}

// Corpus returns the path of a file in the corpus of third-party assets, which
// lies in $RESMGR_CORPUS or else in ../shared/corpus beside the repository.
func Corpus(tb testing.TB, elem ...string) string {
	tb.Helper()
	dir := os.Getenv("RESMGR_CORPUS")
	if dir == "" {
		dir = filepath.Join(Root(), "..", "shared", "corpus")
	}
	if _, err := os.Stat(dir); err != nil {
		Missing(tb, "the corpus", err)
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}
