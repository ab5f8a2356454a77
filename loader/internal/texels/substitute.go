package texels

import "github.com/resmgr/resmgr/pixel"

// substitutes gives each format that a device need not sample and filter one that every
// Vulkan device does. Formats of three channels are not here: they are widened as they are read.
var substitutes = map[pixel.Format]pixel.Format{
	pixel.R32F: pixel.R16F, pixel.RG32F: pixel.RG16F, pixel.RGBA32F: pixel.RGBA16F,
	pixel.R16: pixel.R16F, pixel.RG16: pixel.RG16F, pixel.RGBA16: pixel.RGBA16F,
	pixel.R16SNorm: pixel.R16F, pixel.RG16SNorm: pixel.RG16F, pixel.RGBA16SNorm: pixel.RGBA16F,
	pixel.R8SRGB: pixel.RGBA8SRGB, pixel.RG8SRGB: pixel.RGBA8SRGB,
	pixel.RGBA4: pixel.RGBA8, pixel.BGRA4: pixel.RGBA8, pixel.RGB565: pixel.RGBA8, pixel.BGR565: pixel.RGBA8,
	pixel.RGB5A1: pixel.RGBA8, pixel.BGR5A1: pixel.RGBA8, pixel.A1RGB5: pixel.RGBA8,
	pixel.BGR10A2: pixel.RGB10A2,
}

// channelMasks says where red, green, blue and alpha lie in a little-endian texel of up to four bytes.
var channelMasks = map[pixel.Format][4]uint32{
	pixel.RGBA4: {0xf000, 0xf00, 0xf0, 0xf}, pixel.BGRA4: {0xf0, 0xf00, 0xf000, 0xf},
	pixel.RGB565: {0xf800, 0x7e0, 0x1f}, pixel.BGR565: {0x1f, 0x7e0, 0xf800},
	pixel.RGB5A1: {0xf800, 0x7c0, 0x3e, 1}, pixel.BGR5A1: {0x3e, 0x7c0, 0xf800, 1}, pixel.A1RGB5: {0x7c00, 0x3e0, 0x1f, 0x8000},
	pixel.BGR10A2: {0x3ff00000, 0xffc00, 0x3ff, 0xc0000000},
	pixel.RGB10A2: {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000},
}

// Substitute returns the format to use on a device that cannot sample and filter f, or zero if there is none.
func Substitute(f pixel.Format) pixel.Format { return substitutes[f] }
