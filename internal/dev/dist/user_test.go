package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

const testVersion = "v1.2.3"

// user runs programs in a folder outside the checkout.
type user struct {
	*testing.T
	dir string
	env []string
}

// newUser gives a folder that holds a scene. The test needs the named programs.
func newUser(t *testing.T, programs ...string) user {
	t.Helper()
	testenv.Heavy(t)
	if runtime.GOOS != "linux" {
		t.Skip("the steps are those for Linux")
	}
	for _, name := range append(programs, "go", "gcc", "vulkaninfo") {
		testenv.Program(t, name)
	}
	if err := exec.Command("vulkaninfo", "--summary").Run(); err != nil {
		testenv.Missing(t, "a Vulkan driver", err)
	}
	u := user{T: t, dir: t.TempDir()}
	u.must(os.CopyFS(u.path("scene"), fixture.Triangle()))

	// Only child processes read the tree. Listing it has go test's cache of results notice a change.
	u.must(filepath.WalkDir(testenv.Root(), func(_ string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() && (e.Name() == ".git" || e.Name() == "build") {
			return fs.SkipDir
		}
		return err
	}))
	return u.with("XDG_RUNTIME_DIR="+u.dir, "RESMGR_PROFILE=", "CGO_ENABLED=1", "GOWORK=off")
}

func (u user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u user) path(name string) string { return filepath.Join(u.dir, name) }

func (u user) in(dir string) user {
	u.dir = dir
	return u
}

func (u user) with(env ...string) user {
	u.env = slices.Concat(u.env, env)
	return u
}

// run returns all that a program prints. It must exit with the status.
func (u user) run(status int, words ...string) string {
	u.Helper()
	cmd := exec.CommandContext(u.Context(), words[0], words[1:]...)
	cmd.Dir = u.dir
	cmd.Env = append(cmd.Environ(), u.env...)
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran || cmd.ProcessState.ExitCode() != status {
		u.Fatalf("%q: %v, want status %d:\n%s", words, err, status, out)
	}
	return string(bytes.TrimSpace(out))
}

func (u user) want(text string, patterns ...string) {
	u.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			u.Errorf("no %q in:\n%s", pattern, text)
		}
	}
}

func (u user) mainJob(resmgr string) {
	u.Helper()
	u.want(u.run(0, resmgr, "version"), `^resmgr `+regexp.QuoteMeta(testVersion)+` go`)
	u.want(u.run(0, resmgr, "check", "scene/scene.gltf", "--profile", "steam-deck", "--device", "vulkan", "--verify"),
		`^Device .*\(vulkan\)`, `^Verdict +fits`, `compared [1-9]\d* textures .*: all match`)
	u.want(u.run(0, resmgr, "demo"), `^Played a generated scene on Vulkan`, `^1 leak, `, `\bdemo/\w+\.go:\d+`)
}
