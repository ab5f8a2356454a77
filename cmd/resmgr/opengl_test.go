package main

import (
	"errors"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/cli/opendevice"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func needOpenGL(t *testing.T) {
	t.Helper()
	dev, err := opendevice.Open("opengl", opendevice.Options{Validate: true})
	if err != nil {
		testenv.Missing(t, "the build tag opengl, and a driver with EGL", err)
	}
	if err := dev.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestLampVerifiesOnOpenGL(t *testing.T) {
	needOpenGL(t)
	verifyLamp(t, "opengl")
}

func TestOpenGLScripts(t *testing.T) {
	needOpenGL(t)
	runScripts(t, "testdata/opengl")
}

func TestOpenGLWithoutItsTag(t *testing.T) {
	if opendevice.HasOpenGL {
		t.Skip("this build has the tag")
	}
	if _, stderr := resmgr(t, 2, "demo", "--device", "opengl"); !strings.Contains(stderr, "-tags opengl") {
		t.Error(stderr)
	}
}

// go-gl is what would make a plain `go install` need the system's headers.
func TestOnlyTheTagLinksGoGL(t *testing.T) {
	for tags, want := range map[string]bool{"": false, "opengl": true} {
		list := exec.Command("go", "list", "-deps", "-tags="+tags)
		list.Env = append(list.Environ(), "CGO_ENABLED=1")
		out, err := list.Output()
		if errors.Is(err, exec.ErrNotFound) {
			testenv.Missing(t, "the go command", err)
		}
		if got := regexp.MustCompile(`(?m)^github.com/go-gl/`).Match(out); err != nil || got != want {
			t.Errorf("with the tags %q, go-gl is linked: %v (%v)", tags, got, err)
		}
	}
}
