// Package formats has the families of texel formats that profiles name, and the table of OpenGL's formats.
package formats

import (
	"slices"
	"strings"

	"github.com/resmgr/resmgr/pixel"
)

// Uncompressed is the family of all formats that have no blocks.
const Uncompressed = "uncompressed"

// Names lists the families, each before those that are part of it.
func Names() []string {
	return []string{Uncompressed, "bc", "etc2", "astc", "bc1", "bc2", "bc3", "bc4", "bc5", "bc6h", "bc7"}
}

// Members returns the formats of a family, in any letter case, or nil if there is no such family.
func Members(name string) []pixel.Format {
	if name = strings.ToLower(name); !slices.Contains(Names(), name) {
		return nil
	}
	return slices.DeleteFunc(pixel.Formats(), func(f pixel.Format) bool {
		if name == Uncompressed {
			return f.Compressed()
		}
		// Devices have EAC and ETC2 together.
		return !strings.HasPrefix(strings.Replace(f.String(), "EAC", "ETC2", 1), strings.ToUpper(name))
	})
}

// Describe names the families that formats holds whole, and then the other formats.
func Describe(formats []pixel.Format) []string {
	left := slices.Clone(formats)
	var names []string
	for _, name := range Names() {
		members := Members(name)
		if !slices.ContainsFunc(members, func(f pixel.Format) bool { return !slices.Contains(left, f) }) {
			names = append(names, name)
			left = slices.DeleteFunc(left, func(f pixel.Format) bool { return slices.Contains(members, f) })
		}
	}
	for _, f := range left {
		names = append(names, f.String())
	}
	return names
}

// Planar reports whether a format stores luma and chroma apart.
// No other has blocks of several texels without being compressed.
func Planar(f pixel.Format) bool {
	width, _, _ := f.Block()
	return width > 1 && !f.Compressed()
}

// Special reports whether a format is one that only a renderer's own passes or a video
// decoder fill: stencil alone, 64-bit integers, or planes. No image file is loaded in it.
func Special(f pixel.Format) bool {
	return f == pixel.S8 || f == pixel.R64UI || f == pixel.R64I || Planar(f)
}

// Plain returns the uncompressed format that holds all values of a block format.
func Plain(f pixel.Format) pixel.Format {
	switch f {
	case pixel.BC4SNorm, pixel.BC5SNorm, pixel.BC6H, pixel.BC6HSigned, pixel.EACR11, pixel.EACR11SNorm, pixel.EACRG11, pixel.EACRG11SNorm:
		return pixel.RGBA16F
	}
	if f.SRGB() {
		return pixel.RGBA8SRGB
	}
	return pixel.RGBA8
}
