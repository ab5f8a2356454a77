package calibrate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/cli/margin"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/internal/driver/sim/tiling"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func driverOf(dev *device.Device) driver.Driver { return (*driver.Device)(dev).Driver() }

func TestLayoutsAgreeWithTheirDrivers(t *testing.T) {
	for _, c := range []struct{ chip, layout string }{
		{"vangogh", "steam-deck"}, {"navi21", "amd-rx6800xt"}, {"tgl", "intel-iris-xe"}, {"skl", "intel-skylake"},
	} {
		realdriver.On(t, c.chip, func(t *testing.T) {
			gpu, simulated := testdev.Vulkan(t), testdev.Sim(t, sim.Options{Layout: c.layout, NoContent: true})
			sameFormats(t, driverOf(gpu), driverOf(simulated))
			near := sameSizes(t, driverOf(gpu), driverOf(simulated))
			sameLevels(t, gpu, simulated)
			documented(t, gpu, c.layout, driverOf(simulated).(*simdriver.Driver).Basis(), near)
		})
	}
}

func sameFormats(t *testing.T, gpu, simulated driver.Driver) {
	want, got := simdriver.ProbeFormats(gpu), simdriver.ProbeFormats(simulated)
	for _, f := range pixel.Formats() {
		if got[f] != want[f] {
			t.Errorf("%v has %q, and on the driver %q", f, got[f], want[f])
		}
	}
	if want, got := simdriver.ProbeLimits(gpu), simdriver.ProbeLimits(simulated); got != want {
		t.Errorf("the limits are %+v, and the driver's %+v", got, want)
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range sampleSize {
		s := tiling.RandomTexture(r)
		_, want := gpu.Needs(s)
		if _, got := simulated.Needs(s); (got == nil) != (want == nil) {
			t.Errorf("%+v gives %v, and on the driver %v", s, got, want)
		}
	}
}

// sameSizes returns how many of the random textures are close to the driver's size.
func sameSizes(t *testing.T, gpu, simulated driver.Driver) (near int) {
	for _, s := range randomTextures(gpu) {
		want, err := gpu.Needs(s)
		check(t, err)
		if got, err := simulated.Needs(s); err == nil && within2Percent(got.Size, want.Size) {
			near++
		}
	}
	if near < 980 {
		t.Errorf("%d of 1,000 textures are within 2%%", near)
	}
	return near
}

func within2Percent(got, want uint64) bool { return math.Abs(float64(got)/float64(want)-1) <= 0.02 }

func sameLevels(t *testing.T, gpu, simulated *device.Device) {
	for _, l := range levels(driverOf(gpu)) {
		want, got := vramOf(t, gpu, l), vramOf(t, simulated, l)
		t.Logf("%s: %d textures take %d bytes of vram, and %d on the driver", l.name, len(l.textures), got, want)
		if want < 100<<20 || !within2Percent(got, want) {
			t.Errorf("%s is not within 2%%", l.name)
		}
	}
}

func vramOf(t *testing.T, dev *device.Device, l level) uint64 {
	// Blocks follow the limit, which would else be a heap whose size is this machine's.
	m, err := resmgr.New(dev, resmgr.Options{Profile: budget.Profile{VRAM: budget.Budget{Limit: 1 << 30}}, Report: io.Discard})
	check(t, err)
	for _, s := range l.textures {
		_, err := m.NewTexture(describe(s), nil)
		check(t, err)
	}
	check(t, m.WaitIdle())
	vram := m.Snapshot().Budgets[0].Used
	if err := m.Close(); !errors.Is(err, resmgr.ErrLeaked) {
		t.Fatal(err)
	}
	return vram
}

// documented holds a layout's basis and its row of the manual to what is measured, and calibrate to that layout.
func documented(t *testing.T, gpu *device.Device, layout string, basis simdriver.Basis, near int) {
	c, err := Compare(gpu)
	check(t, err)
	best := c.fits[0]
	generic := c.fits[slices.IndexFunc(c.fits, func(f fit) bool { return f.family == tiling.Generic.Name })]
	if best.family != basis.Family || !best.good() || math.Abs(best.worstError()-basis.Error) > 0.0005 || generic.levelError > simdriver.UnverifiedMargin {
		t.Errorf("the basis is %+v, and the fits are %+v", basis, c.fits)
	}
	page, err := os.ReadFile("../../../docs/check.md")
	check(t, err)
	row := fmt.Sprintf("| `%s` | %s | %d | %.1f%% | %.1f%% |", layout, basis.Driver, near, 100*best.levelError, 100*generic.levelError)
	if !bytes.Contains(page, []byte(row)) {
		t.Errorf("docs/check.md lacks the row\n%s", row)
	}

	dev := openCalibrated(t, c)
	if sizes := margin.Of(dev, nil, nil); sizes.Basis != report.Measured || sizes.Margin != 0.02 {
		t.Errorf("the file's sizes are %v", sizes)
	}
	calibrated := driverOf(dev)
	sameFormats(t, driverOf(gpu), calibrated)
	sameSizes(t, driverOf(gpu), calibrated)
	if got, want := calibrated.Info(), driverOf(gpu).Info(); !slices.Equal(got.Heaps, want.Heaps) || !slices.Equal(got.Types, want.Types) || got.Limits != want.Limits ||
		got.Integrated != want.Integrated || got.AllocationUnit != want.AllocationUnit {
		t.Errorf("the file has %+v, and the driver %+v", got, want)
	}
}

func openCalibrated(t *testing.T, c *Comparison) *device.Device {
	var file bytes.Buffer
	check(t, c.WriteLayout(&file))
	path := filepath.Join(t.TempDir(), "gpu.json")
	check(t, os.WriteFile(path, file.Bytes(), 0o600))
	return testdev.Sim(t, sim.Options{Layout: path})
}

// padding is a driver that gives each small texture three times the room that its family does. A game's total hardly shows that.
type padding struct{ driver.Driver }

func (p padding) Needs(s driver.Spec) (driver.Needs, error) {
	needs, err := p.Driver.Needs(s)
	if err == nil && s.Width <= 16 && s.Height <= 16 {
		needs.Size = 3 * room(needs.Size, needs.Align)
	}
	return needs, err
}

func TestADriverThatNoFamilyFitsIsUnverified(t *testing.T) {
	gpu := padding{driverOf(testdev.Sim(t, sim.Options{Layout: "intel-iris-xe", NoContent: true}))}
	c, err := Compare((*device.Device)(driver.NewDevice(gpu)))
	check(t, err)
	var out strings.Builder
	check(t, c.WriteText(&out))
	if !strings.Contains(out.String(), "No family fits") || strings.Contains(out.String(), "fits best") {
		t.Error(out.String())
	}
	dev := openCalibrated(t, c)
	icon := driver.Spec{Format: pixel.RGBA8SRGB, Shape: driver.Flat, Width: 9, Height: 7, Depth: 1, Layers: 1, Levels: 1, Samples: 1, Usage: driver.Sampled}
	icon.Size = icon.LevelOffset(1)
	want, err := gpu.Needs(icon)
	check(t, err)
	got, err := driverOf(dev).Needs(icon)
	check(t, err)
	off := float64(want.Size)/float64(room(got.Size, got.Align)) - 1
	if off <= simdriver.UnverifiedMargin {
		t.Fatalf("icons are only %s off, which any margin covers", percent(off))
	}
	if sizes := margin.Of(dev, nil, nil); sizes.Basis != report.Unverified || sizes.Driver != "" || sizes.Margin < off {
		t.Errorf("a folder of icons is %s off, but the sizes are %v", percent(off), sizes)
	}
}

// counting is a driver whose count of memory is half as much again as its textures need.
type counting struct {
	driver.Driver
	used uint64
}

func (c *counting) Create(s driver.Spec, in driver.Memory, offset, size uint64) (driver.Object, error) {
	c.count(s)
	return c.Driver.Create(s, in, offset, size)
}

func (c *counting) CreateDedicated(s driver.Spec, r driver.Request) (driver.Object, driver.Memory, error) {
	c.count(s)
	return c.Driver.CreateDedicated(s, r)
}

func (c *counting) count(s driver.Spec) {
	if needs, err := c.Needs(s); err == nil && s.Shape != driver.Buffer {
		c.used += needs.Size * 3 / 2
	}
}

func (c *counting) Budgets(heaps []driver.HeapBudget) bool {
	heaps[0] = driver.HeapBudget{Budget: 8 << 30, Usage: c.used}
	return true
}

func TestEstimatesAreComparedWithTheDriversCount(t *testing.T) {
	dev := testdev.Sim(t, sim.Options{NoContent: true})
	var out strings.Builder
	if err := Estimates(&out, dev); err == nil || !strings.Contains(err.Error(), "nothing to compare with") {
		t.Errorf("with no count: %v", err)
	}
	check(t, Estimates(&out, (*device.Device)(driver.NewDevice(&counting{Driver: driverOf(dev)}))))
	if strings.Count(out.String(), "+50.0%") != 4 {
		t.Error(out.String())
	}
}

// Zink is OpenGL on a Vulkan driver, whose count it passes on.
func TestTheMarginOfOpenGLCoversZink(t *testing.T) {
	realdriver.On(t, "tgl", func(t *testing.T) {
		t.Setenv("GALLIUM_DRIVER", "zink")
		t.Setenv("LIBGL_ALWAYS_SOFTWARE", "false")
		dev := testdev.OpenGL(t)
		var out strings.Builder
		check(t, Estimates(&out, dev))
		t.Log(out.String())
		all := regexp.MustCompile(`all .* [-+]([\d.]+)%`).FindStringSubmatch(out.String())
		if all == nil {
			t.Fatal("there is no sum")
		}
		percent, err := strconv.ParseFloat(all[1], 64)
		check(t, err)
		if percent > 100*margin.Of(dev, nil, nil).Margin {
			t.Errorf("%v%% is outside the margin", percent)
		}
	})
}
