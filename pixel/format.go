// Package pixel names texel formats and computes the sizes of their rows,
// levels and whole textures, with every product checked for overflow.
//
// A block is the unit in which a format is stored: one texel, or for a
// compressed format a rectangle of them. In a planar format it is the 2×2 texels
// that share their chroma, though its bytes lie in two planes. Content is tightly
// packed: largest level first, and within a level by layer, cube face, depth slice and row.
package pixel

import (
	"fmt"
	"strings"
)

// Format is a texel format. Its value is that of the same VkFormat; zero is no format.
type Format uint32

type traits struct {
	name                 string
	bytes, width, height uint8
	flags                uint8
}

const (
	srgb = 1 << iota
	integer
	depth
	stencil
	planar
)

func (f Format) traits() *traits {
	switch {
	case uint64(f) < uint64(len(table)):
		return &table[f]
	case f == NV12:
		return &nv12
	case f == P010:
		return &p010
	}
	return &table[0]
}

// Formats lists every format, in order of value.
func Formats() []Format {
	var all []Format
	for f := range Format(len(table)) {
		if f.Valid() {
			all = append(all, f)
		}
	}
	return append(all, NV12, P010)
}

// ParseFormat finds a format by the name that String gives, in any letter
// case, with or without the prefix VK_FORMAT_.
func ParseFormat(name string) (Format, error) {
	want := strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(name)), "VK_FORMAT_")
	for _, f := range Formats() {
		if strings.EqualFold(f.String(), want) {
			return f, nil
		}
	}
	return 0, fmt.Errorf("unknown format %q: names are Vulkan's, such as R8G8B8A8_SRGB or BC7_UNORM_BLOCK", name)
}

// Valid reports whether f is one of this package's formats.
func (f Format) Valid() bool { return f.traits().bytes != 0 }

// String returns the VkFormat's name without its prefix, such as BC7_SRGB_BLOCK, also of one that is not Valid.
func (f Format) String() string {
	if f.Valid() {
		return f.traits().name
	}
	if name, known := otherNames[f]; known {
		return name
	}
	return fmt.Sprintf("Format(%d)", uint32(f))
}

// Block returns a block's size in texels and in bytes, or zeros if f is not valid.
func (f Format) Block() (width, height, bytes int) {
	t := f.traits()
	return int(t.width), int(t.height), int(t.bytes)
}

// Compressed reports whether a block holds more than one texel, and f is not planar.
func (f Format) Compressed() bool { return f.traits().width > 1 && f.traits().flags&planar == 0 }

// Plane returns the format in which one plane is copied, or 0 if f has no such plane.
// A planar format has luma and then chroma, and a depth-stencil one has depth
// and then stencil. Any other is its own plane 0.
func (f Format) Plane(i int) Format {
	planes := [2]Format{f}
	switch f {
	case NV12:
		planes = [2]Format{R8, RG8}
	case P010:
		planes = [2]Format{R16, RG16}
	case D24S8:
		planes = [2]Format{D24, S8}
	case D32FS8:
		planes = [2]Format{D32F, S8}
	}
	if i < 0 || i >= len(planes) {
		return 0
	}
	return planes[i]
}

// SRGB reports whether colours are stored with the sRGB curve.
func (f Format) SRGB() bool { return f.traits().flags&srgb != 0 }

// Integer reports whether shaders read the colours as integers, which cannot be filtered.
func (f Format) Integer() bool { return f.traits().flags&integer != 0 }

// HasDepth reports whether f is a depth format.
func (f Format) HasDepth() bool { return f.traits().flags&depth != 0 }

// HasStencil reports whether f holds stencil values.
func (f Format) HasStencil() bool { return f.traits().flags&stencil != 0 }
