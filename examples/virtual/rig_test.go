//go:build linux && cgo

package main

import (
	"bytes"
	"image"
	"math"
	"os"
	"runtime"
	"testing"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
)

// asProgram, in the environment, makes the test binary the example itself.
const asProgram = "RESMGR_TEST_VIRTUAL"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eachWay runs a test with the program's defaults but a small picture, on each API and path that this
// process's drivers have. Of those that execute, only the lavapipe of `make test-drivers` has sparse binding.
func eachWay(t *testing.T, test func(t *testing.T, c config)) {
	t.Helper()
	testenv.Heavy(t)
	ways := [][2]string{{"vulkan", "atlas"}, {"opengl", "atlas"}}
	if realdriver.Current() == "mesa26" {
		ways[1] = [2]string{"vulkan", "sparse"}
	}
	for _, way := range ways {
		t.Run(way[0]+"-"+way[1], func(t *testing.T) {
			c := small()
			c.api, c.path = way[0], way[1]
			test(t, c)
		})
	}
}

func small() config {
	c := defaults
	c.Options, c.headless = viewer.Options{Width: 192, Height: 128}, true
	c.Manager.Profile.VRAM.Limit = defaultBudget
	return c
}

// with runs a test on a flight that has no land yet. It fails after a validation message, a finding
// or a leak, or if more memory than the budget was ever asked of the driver.
func with(t *testing.T, c config, test func(f *flight)) {
	t.Helper()
	t.Setenv("RESMGR_PROFILE", "")
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if c.api == "vulkan" {
		testdev.Vulkan(t)
	} else {
		must(t, testdev.OpenGL(t).Close())
	}
	var findings bytes.Buffer
	var spy *drivertest.Spy
	c.Manager.Report, c.OnMessage = &findings, func(message string) { t.Errorf("validation: %s", message) }
	opened := c.watch
	c.watch = func(dev *device.Device) *device.Device {
		if opened != nil {
			dev = opened(dev)
		}
		dev, spy = testdev.Spy(dev)
		return dev
	}
	f, err := open(c)
	must(t, err)
	defer func() {
		if err := f.close(); err != nil || findings.Len() > 0 {
			t.Errorf("close: %v\n%s", err, &findings)
		}
	}()
	test(f)
	peak, limit := spy.Counts().PeakDeviceBytes, c.Manager.Profile.VRAM.Limit
	t.Logf("%s held at most %.1f MiB", f.name, float64(peak)/(1<<20))
	if limit != 0 && peak > limit {
		t.Errorf("the driver held %d bytes, under a budget of %d", peak, limit)
	}
}

func settled(t *testing.T, f *flight, patches []patch) *image.NRGBA {
	t.Helper()
	picture, err := f.settle(patches)
	must(t, err)
	return picture
}

// difference returns the peak signal-to-noise ratio of two pictures' colours in dB, and the most that one byte differs.
func difference(a, b *image.NRGBA) (psnr float64, worst int) {
	sum := 0
	for i := range a.Pix {
		d := int(a.Pix[i]) - int(b.Pix[i])
		sum, worst = sum+d*d, max(worst, d, -d)
	}
	return 10 * math.Log10(255*255*float64(len(a.Pix)/4*3)/float64(sum)), worst
}
