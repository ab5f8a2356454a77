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
)

// A fit is how well a family gives a driver's sizes.
type fit struct {
	family string
	close  int // of the random textures
	// levelError is that of the worst level. Errors in the two directions add up, so that they cannot cancel by luck.
	levelError float64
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
	var games [][]measurement
	for _, l := range levels(d) {
		game, err := measure(d, l.textures)
		if err != nil {
			return nil, err
		}
		games = append(games, game)
	}
	c := &Comparison{device: d}
	for _, family := range tiling.Families() {
		f := fit{family: family.Name}
		for i := range random {
			if errorOf(family, random[i:i+1]) <= tolerance {
				f.close++
			}
		}
		for _, game := range games {
			f.levelError = max(f.levelError, errorOf(family, game))
		}
		c.fits = append(c.fits, f)
	}
	slices.SortStableFunc(c.fits, func(a, b fit) int { return cmp.Or(cmp.Compare(a.levelError, b.levelError), b.close-a.close) })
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

// WriteLayout writes the device's layout file, with the family that fits best.
func (c *Comparison) WriteLayout(w io.Writer) error {
	best, info := c.fits[0], c.device.Info()
	source := fmt.Sprintf("resmgr calibrate: %d of %d random textures are within 2%%", best.close, sampleSize)
	return simdriver.WriteLayout(w, c.device, source, simdriver.Basis{Family: best.family, Driver: info.Name + ", Vulkan " + info.Version, Error: best.levelError})
}

// WriteText writes each family's fit for people.
func (c *Comparison) WriteText(w io.Writer) error {
	rows := [][]string{{"family", "random textures within 2%", "error of the worst level"}}
	for _, f := range c.fits {
		rows = append(rows, []string{f.family, fmt.Sprintf("%d of %d", f.close, sampleSize), fmt.Sprintf("%.1f%%", 100*f.levelError)})
	}
	_, err := fmt.Fprintf(w, "%s\n%sThe family %s fits best.\n", heading(c.device.Info()), text.Table("  ", "lrr", rows), c.fits[0].family)
	return err
}

func heading(info *driver.Info) string {
	return text.Escape(fmt.Sprintf("%s (%s %s)", info.Name, info.API, info.Version))
}
