//go:build linux

// Package ctest tests libresmgr as its users meet it: installed, and from C and C++.
package ctest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// write returns the path of a new file.
func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// noDriver is the status with which the tests' programs say that the machine lacks one.
const noDriver = 77

// attempt returns all that a program prints, with more in its environment, and how it ended.
func attempt(t *testing.T, env []string, words ...string) (string, error) {
	t.Helper()
	if _, err := exec.LookPath(words[0]); err != nil {
		testenv.Missing(t, words[0], err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Env = append(append(os.Environ(), "RESMGR_PROFILE=", "RESMGR_SOCKET="), env...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() == noDriver {
		testenv.Missing(t, "a driver", fmt.Errorf("%s", out))
	}
	return string(out), err
}

// run is attempt for a program that must succeed.
func run(t *testing.T, env []string, words ...string) string {
	t.Helper()
	out, err := attempt(t, env, words...)
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(words, " "), err, out)
	}
	return out
}

func want(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no %q in:\n%s", pattern, text)
		}
	}
}

// lineOf returns a pattern for the file and line that hold some text.
func lineOf(t *testing.T, path, text string) string {
	t.Helper()
	before, _, found := strings.Cut(read(t, path), text)
	if !found {
		t.Fatalf("%s lacks %q", path, text)
	}
	return fmt.Sprintf(`\b%s:%d\b`, regexp.QuoteMeta(filepath.Base(path)), strings.Count(before, "\n")+1)
}
