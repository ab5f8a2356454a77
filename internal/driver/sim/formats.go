package sim

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/internal/formats/codec"
	"github.com/resmgr/resmgr/pixel"
)

// Features are what a device can do with a format.
type Features uint16

const (
	sampled Features = 1 << iota
	filter
	mips // they can be generated
	storage
	target
	volume
	x2 // samples
	x4
	x8
	x16
	storageSamples // storage usage with several samples
)

// featureNames is in the order of the bits of Features.
var featureNames = []string{"sampled", "filter", "mips", "storage", "target", "volume", "2x", "4x", "8x", "16x", "multisampled-storage"}

// String gives the words that a layout file has.
func (f Features) String() string {
	var names []string
	for bit, name := range featureNames {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// sampleCount returns the feature for so many samples, which is none for one.
func sampleCount(samples uint8) (f Features, known bool) {
	switch samples {
	case 0, 1:
		return 0, true
	case 2:
		return x2, true
	case 4:
		return x4, true
	case 8:
		return x8, true
	case 16:
		return x16, true
	}
	return 0, false
}

// Formats holds the formats that a device has.
type Formats map[pixel.Format]Features

// TextureLimits are the most texels on a side, and the most layers.
type TextureLimits struct{ Side, VolumeSide, Layers uint32 }

// commonLimits are those of a layout that gives none. Package sim documents them.
var commonLimits = TextureLimits{Side: 16384, VolumeSide: 2048, Layers: 2048}

// A formatRow gives features to formats, which are Vulkan's names or patterns with *, between spaces.
// It replaces what an earlier row gave them, and with no features it takes them away.
type formatRow struct {
	features Features
	names    string
}

// formatTable builds a table from rows when it is first needed. They are built in, so a bad one panics.
func formatTable(rows ...[]formatRow) func() Formats {
	return sync.OnceValue(func() Formats {
		table := Formats{}
		for _, row := range slices.Concat(rows...) {
			for pattern := range strings.FieldsSeq(row.names) {
				if !table.set(pattern, row.features) {
					panic(fmt.Sprintf("no format matches %q", pattern))
				}
			}
		}
		return table
	})
}

// set gives features to the formats that match, and reports whether any did.
func (t Formats) set(pattern string, features Features) (matched bool) {
	for _, f := range allFormats {
		if ok, _ := path.Match(pattern, f.String()); !ok {
			continue
		}
		matched, t[f] = true, features
		if features == 0 {
			delete(t, f)
		}
	}
	return matched
}

var allFormats = pixel.Formats()

// everyFormat is for a GPU whose formats are not known. It lacks only what next to no GPU has.
var everyFormat = sync.OnceValue(func() Formats {
	all := Formats{}
	for _, f := range allFormats {
		_, _, block := f.Block()
		has := sampled
		if !f.Integer() {
			has |= filter
		}
		if formats.Planar(f) {
			all[f] = has
			continue
		}
		if !f.HasDepth() && !f.HasStencil() {
			has |= volume
		}
		if codec.Of(f) != nil {
			has |= mips
		}
		if !f.Compressed() && block%3 != 0 && f != pixel.RGB9E5 {
			has |= target | x2 | x4 | x8
			if !f.SRGB() && !f.HasDepth() && !f.HasStencil() {
				has |= storage | storageSamples
			}
		}
		all[f] = has
	}
	return all
})

// Filters implements driver.Filterer.
func (d *Driver) Filters(f pixel.Format) bool { return d.formats[f]&filter != 0 }

// supported refuses what a caller may ask about, but this device cannot make.
func (d *Driver) supported(s *driver.Spec) error {
	side := d.textureLimits.Side
	if s.Shape == driver.Volume {
		side = d.textureLimits.VolumeSide
	}
	has := d.formats[s.Format]
	for _, f := range s.ViewFormats {
		if f != 0 && d.formats[f] == 0 {
			return unsupported("%s does not have the view format %v", d.info.Name, f)
		}
		if has != 0 && s.VulkanFlags&driver.ExtendedUsage != 0 {
			has |= d.formats[f] & (storage | target)
		}
	}
	samples, known := sampleCount(s.Samples)
	switch {
	case max(s.Width, s.Height, s.Depth) > side:
		return unsupported("a side of %d texels is over the limit of %d", max(s.Width, s.Height, s.Depth), side)
	case s.Layers > d.textureLimits.Layers:
		return unsupported("%d layers are over the limit of %d", s.Layers, d.textureLimits.Layers)
	case has == 0:
		return unsupported("%s does not have the format", d.info.Name)
	case !s.PlanesFit():
		return unsupported("a planar texture is one sampled image with even sides")
	case s.Shape == driver.Volume && s.Format.HasDepth() && has&volume == 0:
		return unsupported("a volume cannot have a depth format")
	case s.Shape == driver.Volume && has&volume == 0:
		return unsupported("a volume cannot have the format")
	case s.Usage&driver.Sampled != 0 && has&sampled == 0:
		return unsupported("the format does not allow sampled usage")
	case s.Usage&driver.RenderTarget != 0 && has&target == 0:
		return unsupported("the format cannot be a render target")
	case s.Usage&driver.Storage != 0 && has&storage == 0:
		return unsupported("the format does not allow storage usage")
	case has&samples != samples, !known && s.Samples > 16:
		return unsupported("the format cannot be multisampled with %d samples", s.Samples)
	case s.Usage&driver.Storage != 0 && s.Samples > 1 && has&storageSamples == 0:
		return unsupported("the format does not allow storage usage with %d samples", s.Samples)
	case s.Mips && (has&mips == 0 || codec.Of(s.Format) == nil):
		return unsupported("the format cannot be filtered, so its mips cannot be generated")
	}
	return nil
}
