// Package calibrate compares resmgr's sizes with those of a real driver.
//
// Vulkan tells the size of a texture without making it, so each family of the simulator is
// compared with it, and the best goes into a layout file. OpenGL tells only how much memory
// is free, so there whole levels are made, and the estimates are compared with the change.
package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/internal/driver/sim/tiling"
)

const (
	sampleSize = 1000
	// mostDraws bounds the search for random textures that a device supports.
	mostDraws = 100 * sampleSize
	// tolerance is how far off a texture may be, and still count as close.
	tolerance = 0.02
	// leastClose is how many of the random textures must be close for a family to fit.
	leastClose = sampleSize * 98 / 100
)

// A fit is how well a family gives a driver's sizes.
type fit struct {
	family string
	close  int // of the random textures
	// levelError is that of the worst level. Errors in the two directions add up, so that they cannot cancel by luck.
	levelError float64
	// oddError is the same for the levels of small and odd textures, and for the random textures as one level.
	oddError float64
}

func (f fit) good() bool { return f.close >= leastClose }

func (f fit) worstError() float64 { return max(f.levelError, f.oddError) }

// compareFits puts the good fits first, and then those with the least error on a game's level.
func compareFits(a, b fit) int {
	if a.good() != b.good() {
		return b.close - a.close
	}
	return cmp.Or(cmp.Compare(a.levelError, b.levelError), b.close-a.close)
}

// Comparison holds the fit of every family to one device.
type Comparison struct {
	device driver.Driver
	fits   []fit // best first
}

// A measurement is a texture, and the room that a driver gives it.
type measurement struct {
	spec driver.Spec
	room uint64
}

// room is what a resource takes among others of its kind.
func room(size, align uint64) uint64 { return (size + align - 1) / align * align }

// Compare asks a device for the sizes of textures. It allocates nothing.
func Compare(dev *device.Device) (*Comparison, error) {
	d := (*driver.Device)(dev).Driver()
	random, err := measure(d, randomTextures(d))
	if err != nil {
		return nil, err
	}
	if len(random) < sampleSize {
		return nil, fmt.Errorf("%s supports only %d of %d random textures", d.Info().Name, len(random), mostDraws)
	}
	games, err := measureLevels(d, levels(d))
	if err != nil {
		return nil, err
	}
	odd, err := measureLevels(d, oddLevels(d))
	if err != nil {
		return nil, err
	}
	odd = append(odd, random)
	c := &Comparison{device: d}
	for _, family := range tiling.Families() {
		f := fit{family: family.Name, levelError: worstErrorOf(family, games), oddError: worstErrorOf(family, odd)}
		for i := range random {
			if errorOf(family, random[i:i+1]) <= tolerance {
				f.close++
			}
		}
		c.fits = append(c.fits, f)
	}
	slices.SortStableFunc(c.fits, compareFits)
	return c, nil
}

// randomTextures returns a seeded sample of those that a device does not refuse.
func randomTextures(d driver.Driver) (specs []driver.Spec) {
	r := rand.New(rand.NewPCG(2, 1))
	for draws := 0; draws < mostDraws && len(specs) < sampleSize; draws++ {
		s := tiling.RandomTexture(r)
		if _, err := d.Needs(s); !errors.Is(err, errors.ErrUnsupported) {
			specs = append(specs, s)
		}
	}
	return specs
}

func measure(d driver.Driver, specs []driver.Spec) (all []measurement, err error) {
	for _, s := range specs {
		needs, err := d.Needs(s)
		if err != nil {
			return nil, fmt.Errorf("asking for the size of a %d×%d texture of %v: %w", s.Width, s.Height, s.Format, err)
		}
		all = append(all, measurement{s, room(needs.Size, needs.Align)})
	}
	return all, nil
}

func measureLevels(d driver.Driver, levels []level) (all [][]measurement, err error) {
	for _, l := range levels {
		measured, err := measure(d, l.textures)
		if err != nil {
			return nil, err
		}
		all = append(all, measured)
	}
	return all, nil
}

func worstErrorOf(family *tiling.Family, levels [][]measurement) (worst float64) {
	for _, l := range levels {
		worst = max(worst, errorOf(family, l))
	}
	return worst
}

// errorOf returns the sum of a family's errors, as a fraction of the sum of its sizes.
func errorOf(family *tiling.Family, all []measurement) float64 {
	var off, total uint64
	for _, m := range all {
		size := family.Texture(m.spec)
		modelled := room(size.Bytes, size.Align)
		off, total = off+max(modelled, m.room)-min(modelled, m.room), total+modelled
	}
	return float64(off) / float64(max(total, 1))
}

// basis names the driver only if a family fits it. The sizes are otherwise unverified.
func (c *Comparison) basis() simdriver.Basis {
	best, info := c.fits[0], c.device.Info()
	b := simdriver.Basis{Family: best.family, Error: best.worstError()}
	if best.good() {
		b.Driver = info.Name + ", Vulkan " + info.Version
	}
	return b
}

// WriteLayout writes the device's layout file, with the family that fits best.
func (c *Comparison) WriteLayout(w io.Writer) error {
	best := c.fits[0]
	source := fmt.Sprintf("resmgr calibrate: %d of %d random textures are within 2%%", best.close, sampleSize)
	if !best.good() {
		source += ", so no family fits"
	}
	return simdriver.WriteLayout(w, c.device, source, c.basis())
}

// WriteText writes each family's fit for people.
func (c *Comparison) WriteText(w io.Writer) error {
	rows := [][]string{{"family", "random textures within 2%", "error of the worst level", "of small or odd textures"}}
	for _, f := range c.fits {
		rows = append(rows, []string{f.family, fmt.Sprintf("%d of %d", f.close, sampleSize), percent(f.levelError), percent(f.oddError)})
	}
	best := c.fits[0]
	verdict := fmt.Sprintf("The family %s fits best.", best.family)
	if !best.good() {
		verdict = fmt.Sprintf("No family fits: none has %d of %d textures within 2%%.\n"+
			"The layout gets the nearest, %s. Its sizes are an unverified estimate, and may be off by %s.",
			leastClose, sampleSize, best.family, percent(c.basis().Margin()))
	}
	_, err := fmt.Fprintf(w, "%s\n%s%s\n", heading(c.device.Info()), text.Table("  ", "lrrr", rows), verdict)
	return err
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

func heading(info *driver.Info) string {
	return text.Escape(fmt.Sprintf("%s (%s %s)", info.Name, info.API, info.Version))
}
