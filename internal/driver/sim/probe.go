package sim

import (
	"sort"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats/codec"
	"github.com/resmgr/resmgr/pixel"
)

// ProbeFormats asks any driver what it can do with each format.
func ProbeFormats(d driver.Driver) Formats {
	all := Formats{}
	for _, f := range allFormats {
		var has Features
		try := func(feature Features, s driver.Spec) {
			s.Format, s.Width, s.Height, s.Layers = f, 64, 64, 1
			if Makes(d, s) {
				has |= feature
			}
		}
		try(sampled, driver.Spec{Usage: driver.Sampled})
		try(storage, driver.Spec{Usage: driver.Storage})
		try(target, driver.Spec{Usage: driver.RenderTarget})
		if has == 0 {
			continue
		}
		if has&sampled != 0 && driver.Filters(d, f) {
			has |= filter
		}
		if codec.Of(f) != nil {
			try(mips, driver.Spec{Mips: true})
		}
		try(volume, driver.Spec{Shape: driver.Volume, Depth: 4})
		for _, samples := range []uint8{2, 4, 8, 16} {
			feature, _ := sampleCount(samples)
			try(feature, driver.Spec{Usage: driver.RenderTarget, Samples: samples})
		}
		try(storageSamples, driver.Spec{Usage: driver.Storage, Samples: 4})
		all[f] = has
	}
	return all
}

// ProbeLimits asks any driver for the largest textures that it makes.
func ProbeLimits(d driver.Driver) TextureLimits {
	most := func(shape func(n uint32) driver.Spec) uint32 {
		return uint32(sort.Search(maxTextureLimit, func(i int) bool {
			s := shape(uint32(i + 1))
			s.Format, s.Usage, s.Height = pixel.RGBA8, driver.Sampled, 1
			return !Makes(d, s)
		}))
	}
	return TextureLimits{
		Side:       most(func(n uint32) driver.Spec { return driver.Spec{Width: n, Layers: 1} }),
		VolumeSide: most(func(n uint32) driver.Spec { return driver.Spec{Shape: driver.Volume, Width: n, Layers: 1} }),
		Layers:     most(func(n uint32) driver.Spec { return driver.Spec{Shape: driver.Array, Width: 1, Layers: n} }),
	}
}

// Makes reports whether a driver takes a texture of one level, whose other fields get their least values.
func Makes(d driver.Driver, s driver.Spec) bool {
	s.Shape, s.Depth, s.Levels, s.Samples = max(s.Shape, driver.Flat), max(s.Depth, 1), 1, max(s.Samples, 1)
	s.Size = s.Level(0).Size(s.Format)
	_, err := d.Needs(s)
	return err == nil
}
