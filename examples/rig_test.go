//go:build linux && cgo

// Package examples tests the example programs, on a display of its own.
package examples

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/examples/internal/glrender"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/examples/internal/vkrender"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

var (
	scratch    string // holds the programs, and the screen's pixels
	displayErr error
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "resmgr-examples"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(scratch)
	display, stop, err := testenv.StartDisplay(scratch)
	if displayErr = err; err == nil {
		defer stop()
		displayErr = os.Setenv("DISPLAY", display)
	}
	m.Run()
}

// onScreen reports whether the screen shows a picture with its corner at x, y.
func onScreen(t *testing.T, picture *image.NRGBA, x, y int) bool {
	t.Helper()
	shown, err := testenv.OnScreen(scratch, picture, x, y)
	must(t, err)
	return shown
}

var probeVulkan = sync.OnceValue(func() error {
	dev, err := vulkan.Open(vulkan.Options{Validate: true})
	if err != nil {
		return err
	}
	return dev.Close()
})

func needVulkan(t *testing.T) {
	t.Helper()
	if err := probeVulkan(); err != nil {
		testenv.Missing(t, "a Vulkan driver with the validation layer", err)
	}
}

// needViewers ends a test that cannot have windows. Mesa, which Xvfb depends on, brings OpenGL.
func needViewers(t *testing.T) {
	t.Helper()
	if displayErr != nil {
		testenv.Missing(t, "Xvfb", displayErr)
	}
	needVulkan(t)
}

// eachRenderer runs a test for each API, on a thread of its own.
func eachRenderer(t *testing.T, test func(t *testing.T, newRenderer func() viewer.Renderer)) {
	t.Helper()
	needViewers(t)
	on := func(name string, newRenderer func() viewer.Renderer) {
		t.Run(name, func(t *testing.T) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			test(t, newRenderer)
		})
	}
	on("opengl", glrender.New)
	on("vulkan", func() viewer.Renderer { return vkrender.New() })
}

// inWindow runs a test in a window. A validation message or a leak fails it.
func inWindow(t *testing.T, r viewer.Renderer, o viewer.Options, test func(t *testing.T, w *viewer.Window)) {
	t.Helper()
	var findings bytes.Buffer
	o.Manager.Report, o.OnMessage = &findings, func(message string) { t.Errorf("validation: %s", message) }
	w, err := viewer.Open(r, o)
	must(t, err)
	defer func() {
		if err := w.Close(); err != nil {
			t.Errorf("Close: %v\n%s", err, &findings)
		}
	}()
	test(t, w)
}

// eachAPI runs a test in a window on each API.
func eachAPI(t *testing.T, width, height int, test func(t *testing.T, w *viewer.Window)) {
	t.Helper()
	eachRenderer(t, func(t *testing.T, newRenderer func() viewer.Renderer) {
		inWindow(t, newRenderer(), viewer.Options{Width: width, Height: height}, test)
	})
}

// programTags are the build tags of the programs under test.
var programTags string

var buildPrograms = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-buildvcs=false", "-tags="+programTags, "-o", scratch, "./minimal", "./viewer-gl", "./viewer-vk", "./streaming").CombinedOutput()
})

// run runs an example, and returns all that it printed and its exit status.
func run(t *testing.T, program string, args ...string) (string, int) {
	t.Helper()
	if out, err := buildPrograms(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(scratch, program), args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type rgb [3]uint8

func colorAt(picture image.Image, x, y int) rgb {
	r, g, b, _ := picture.At(x, y).RGBA()
	return rgb{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8)}
}

// distance is the largest difference in a channel.
func (c rgb) distance(d rgb) (largest uint8) {
	for i := range c {
		largest = max(largest, max(c[i], d[i])-min(c[i], d[i]))
	}
	return largest
}
