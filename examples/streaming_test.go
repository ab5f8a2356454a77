//go:build linux && cgo

package examples

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/examples/internal/world"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver/drivertest"
)

const (
	flightBudget = 4 << 20
	flightFrames = 2000
	flightSide   = 64 // the window's
	flightReach  = 3
	rowsPerFrame = 0.05
	restEvery    = 250 // frames
)

// spied is a renderer whose device is counted at the driver boundary.
type spied struct {
	viewer.Renderer
	*drivertest.Spy
	real *device.Device
}

func (s *spied) Open(window *glfw.Window, onMessage func(string)) (dev *device.Device, err error) {
	if s.real, err = s.Renderer.Open(window, onMessage); err != nil {
		return nil, err
	}
	dev, s.Spy = testdev.Spy(s.real)
	return dev, nil
}

func (s *spied) Close() (err error) {
	if s.real != nil {
		err = s.real.Close()
	}
	return errors.Join(err, s.Renderer.Close())
}

// flyer draws a world of four times flightBudget.
type flyer struct {
	*world.World
	t     *testing.T
	w     *viewer.Window
	frame viewer.Frame
}

// fly runs a flight under a vram limit, or none if that is 0, and returns the most that the driver held.
func fly(t *testing.T, r viewer.Renderer, limit uint64, flight func(f *flyer)) (peak uint64) {
	s := &spied{Renderer: r}
	o := viewer.Options{Width: flightSide, Height: flightSide, Manager: resmgr.Options{Profile: budget.Profile{VRAM: budget.Budget{Limit: limit}}}}
	inWindow(t, s, o, func(t *testing.T, w *viewer.Window) {
		valley, err := world.New(w.Manager, 4*flightBudget, flightReach)
		must(t, err)
		defer func() { must(t, valley.Release()) }()
		flight(&flyer{World: valley, t: t, w: w})
	})
	return s.Counts().PeakDeviceBytes
}

func (f *flyer) drawAt(flown float64) {
	must(f.t, f.View(&f.frame, flown, flightSide, nil))
	must(f.t, f.w.Draw(&f.frame))
}

func (f *flyer) picture() []byte {
	picture, err := f.w.Pixels()
	must(f.t, err)
	return picture.Pix
}

func (f *flyer) restAt(flown float64) []byte {
	deadline := time.Now().Add(30 * time.Second)
	for f.drawAt(flown); f.w.Manager.Streaming(); f.drawAt(flown) {
		if time.Now().After(deadline) {
			f.t.Fatalf("at row %.1f, streaming never comes to rest", flown)
		}
	}
	return f.picture()
}

// returns counts, for each tile, how often it has been seen to come back from Evicted.
type returns map[resmgr.Texture]struct {
	evicted bool
	count   int
}

func (r returns) observe(f *flyer) {
	for i := range f.Rows() * world.Lanes {
		texture := f.Texture(i/world.Lanes, i%world.Lanes)
		state, err := f.w.Manager.State(texture)
		if err != nil || state == resmgr.Failed {
			f.t.Fatalf("tile %d is %v: %v", i, state, err)
		}
		seen := r[texture]
		if seen.evicted && state != resmgr.Evicted {
			seen.count++
		}
		seen.evicted = state == resmgr.Evicted
		r[texture] = seen
	}
}

func TestAWorldOfFourTimesTheBudget(t *testing.T) {
	testenv.Heavy(t)
	t.Setenv("RESMGR_PROFILE", "")
	stop := func(i int) float64 { return float64((i+1)*restEvery) * rowsPerFrame }
	eachRenderer(t, func(t *testing.T, newRenderer func() viewer.Renderer) {
		var want [flightFrames / restEvery][]byte
		unlimited := fly(t, newRenderer(), 0, func(f *flyer) {
			for i := range want {
				want[i] = f.restAt(stop(i))
			}
			if evicted := f.w.Manager.Snapshot().Transfers.Evicted; evicted != 0 {
				t.Errorf("with no limit, %d bytes were evicted", evicted)
			}
		})
		if unlimited < 4*flightBudget {
			t.Errorf("with no limit the driver held %d bytes, less than four budgets", unlimited)
		}

		peak := fly(t, newRenderer(), flightBudget, func(f *flyer) {
			check := func(i int) {
				if !bytes.Equal(f.restAt(stop(i)), want[i]) {
					t.Errorf("at rest at row %.1f, the picture differs from the unlimited run's", stop(i))
				}
			}
			seen := returns{}
			for frame := 1; frame <= flightFrames; frame++ {
				f.drawAt(float64(frame) * rowsPerFrame)
				if frame%10 == 0 {
					seen.observe(f)
				}
				if frame%restEvery == 0 {
					check(frame/restEvery - 1)
				}
			}
			var twice, blurred int
			for _, tile := range seen {
				if tile.count >= 2 {
					twice++
				}
			}
			// A jump outruns the prefetch, so its first frame shows what the comparison would catch.
			for i := range want {
				if f.drawAt(stop(i)); !bytes.Equal(f.picture(), want[i]) {
					blurred++
				}
				check(i)
			}
			t.Logf("%d of %d tiles came back twice or more; %d of %d pictures differed before rest", twice, len(seen), blurred, len(want))
			if twice < len(seen)/3 {
				t.Error("too few tiles were evicted and brought back")
			}
			if blurred == 0 {
				t.Error("no picture differs before rest, so the comparison shows nothing")
			}
		})
		t.Logf("the driver held at most %d bytes of %d, and %d with no limit", peak, flightBudget, unlimited)
		if peak > flightBudget {
			t.Error("that is over the budget")
		}
	})
}

func TestStreamingProgram(t *testing.T) {
	testenv.Heavy(t)
	needViewers(t)
	profile := func(mib int) string {
		path := filepath.Join(t.TempDir(), "small.toml")
		must(t, os.WriteFile(path, fmt.Appendf(nil, "[vram]\nlimit = \"%d MiB\"\n", mib), 0o666))
		return "--profile=" + path
	}
	small := profile(24)
	var plain image.Image
	for _, api := range []string{"opengl", "vulkan"} {
		plain = screenshot(t, "streaming", small, "--api", api, "--colors=false", "--overlay")
	}
	tinted := screenshot(t, "streaming", small, "--overlay")
	if corner := tinted.Bounds().Max.Sub(image.Pt(1, 1)); colorAt(tinted, corner.X, corner.Y).distance(colorAt(plain, corner.X, corner.Y)) < 20 {
		t.Error("--colors=false leaves the nearest tile as it is")
	}

	for _, c := range []struct {
		flag, want string
		status     int
	}{
		{small, "Generating 96 MiB", 0},
		{"--api=metal", "want vulkan or opengl", 2},
		{"--world=0", "above 0", 2},
		{"--world=NaN", "above 0", 2},
		{profile(2), `budget "vram"`, 1},
	} {
		if out, status := run(t, "streaming", "--frames=1", "--size=400x300", c.flag); status != c.status || !strings.Contains(out, c.want) {
			t.Errorf("%s: exit status %d, want %d and %q in:\n%s", c.flag, status, c.status, c.want, out)
		}
	}
}
