package dds

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

type pixelFormat struct {
	_, Flags uint32
	FourCC   [4]byte
	Masks    stored.Masks
}

const (
	flagFourCC    = 4
	flagPalette   = 0x28
	flagYUV       = 0x200
	flagLuminance = 0x20000
	flagBumpLuma  = 0x40000
	flagSigned    = 0x80000
)

var fourCCs = map[string]pixel.Format{
	"DXT1": pixel.BC1, "DXT2": pixel.BC2, "DXT3": pixel.BC2, "DXT4": pixel.BC3, "DXT5": pixel.BC3, "RXGB": pixel.BC3,
	"ATI1": pixel.BC4, "BC4U": pixel.BC4, "BC4S": pixel.BC4SNorm,
	"ATI2": pixel.BC5, "A2XY": pixel.BC5, "BC5U": pixel.BC5, "BC5S": pixel.BC5SNorm,
	"BC6H": pixel.BC6H, "BC7L": pixel.BC7, "BC7\x00": pixel.BC7,
	"ETC1": pixel.ETC2RGB8, "ETC2": pixel.ETC2RGB8, "ETCA": pixel.ETC2RGBA8,
}

// d3dFormats are the numbers that stand in a FourCC's place.
var d3dFormats = map[byte]pixel.Format{
	20: pixel.BGR8, 21: pixel.BGRA8, 23: pixel.RGB565, 32: pixel.RGBA8, 34: pixel.RG16, 36: pixel.RGBA16, 50: pixel.R8,
	60: pixel.RG8SNorm, 63: pixel.RGBA8SNorm, 64: pixel.RG16SNorm, 81: pixel.R16, 110: pixel.RGBA16SNorm,
	111: pixel.R16F, 112: pixel.RG16F, 113: pixel.RGBA16F, 114: pixel.R32F, 115: pixel.RG32F, 116: pixel.RGBA32F,
}

// d3dMasks are the other numbers that name unsigned texels.
var d3dMasks = map[byte]stored.Masks{
	22: {Bits: 32, R: 0xff0000, G: 0xff00, B: 0xff},
	24: {Bits: 16, R: 0x7c00, G: 0x3e0, B: 0x1f},
	25: {Bits: 16, R: 0x7c00, G: 0x3e0, B: 0x1f, A: 0x8000},
	26: {Bits: 16, R: 0xf00, G: 0xf0, B: 0xf, A: 0xf000},
	27: {Bits: 8, R: 0xe0, G: 0x1c, B: 3},
	28: {Bits: 8, A: 0xff},
	29: {Bits: 16, R: 0xe0, G: 0x1c, B: 3, A: 0xff00},
	30: {Bits: 16, R: 0xf00, G: 0xf0, B: 0xf},
	31: {Bits: 32, R: 0x3ff, G: 0xffc00, B: 0x3ff00000, A: 0xc0000000},
	33: {Bits: 32, R: 0xff, G: 0xff00, B: 0xff0000},
	35: {Bits: 32, R: 0x3ff00000, G: 0xffc00, B: 0x3ff, A: 0xc0000000},
	51: {Bits: 16, R: 0xff, G: 0xff00},
	52: {Bits: 8, R: 0xf, G: 0xf, B: 0xf, A: 0xf0},
}

var signed = map[pixel.Format]pixel.Format{
	pixel.R8: pixel.R8SNorm, pixel.RG8: pixel.RG8SNorm, pixel.RGBA8: pixel.RGBA8SNorm, pixel.R16: pixel.R16SNorm, pixel.RG16: pixel.RG16SNorm,
}

// masked reports whether the masks count, whatever the FourCC holds.
func (p pixelFormat) masked() bool {
	m := p.Masks
	return p.Flags&flagFourCC == 0 && m.Bits != 0 && m.R|m.G|m.B|m.A != 0
}

func (p pixelFormat) encoding() (stored.Encoding, error) {
	f := fourCCs[string(p.FourCC[:])]
	if string(p.FourCC[1:]) == "\x00\x00\x00" {
		if m, ok := d3dMasks[p.FourCC[0]]; ok && !p.masked() {
			return m.Encoding()
		}
		f = d3dFormats[p.FourCC[0]]
	}
	m := p.Masks
	switch {
	case f != 0 && !p.masked():
		return stored.Of(f), nil
	case p.FourCC != [4]byte{} && (p.Flags&flagFourCC != 0 || m.Bits == 0):
		return stored.Encoding{}, fmt.Errorf("%s: %w", fourCCName(p.FourCC), errors.ErrUnsupported)
	case p.Flags&(flagPalette|flagYUV|flagBumpLuma) != 0:
		return stored.Encoding{}, fmt.Errorf("paletted, YUV or bump-luminance texels (flags %#x): %w", p.Flags, errors.ErrUnsupported)
	case m == stored.Masks{Bits: 32, R: 0xffffffff}:
		return stored.Of(pixel.R32F), nil
	case m == stored.Masks{Bits: 32, R: 0x3ff00000, G: 0xffc00, B: 0x3ff, A: 0xc0000000}:
		// D3DX wrote these masks for the opposite order, and Microsoft's readers follow it.
		return stored.Of(pixel.RGB10A2), nil
	case m.R == 0xff && m.A == 0xff00 && m.Bits <= 16:
		// Luminance and alpha, whose bit count some writers give as 8.
		return stored.Of(pixel.RG8), nil
	case m.Bits == 8 && m.R == m.G && m.R == m.B && (m.R == 0xff || m.R|m.A == 0), p.Flags&flagLuminance != 0 && m.Bits == 8 && m.R > 0xff:
		return stored.Of(pixel.R8), nil
	case p.Flags&flagLuminance != 0 && m.Bits <= 16 && m.A == 0:
		m.G, m.B = 0, 0
	case p.Flags&flagLuminance != 0 && m.G|m.B == 0:
		m.G, m.B = m.R, m.R
	}
	if m.Bits < 32 && m.A>>m.Bits != 0 {
		m.A = 0
	}
	e, err := m.Encoding()
	if err != nil || p.Flags&flagSigned == 0 {
		return e, err
	}
	if f = signed[e.File]; f == 0 {
		return e, fmt.Errorf("signed texels with the masks %x/%x/%x/%x: %w", m.R, m.G, m.B, m.A, errors.ErrUnsupported)
	}
	return stored.Of(f), nil
}

// A typeless format counts as its usual view.
var dxgi = map[uint32]pixel.Format{
	1: pixel.RGBA32F, 2: pixel.RGBA32F, 3: pixel.RGBA32UI, 4: pixel.RGBA32I,
	5: pixel.RGB32F, 6: pixel.RGB32F, 7: pixel.RGB32UI, 8: pixel.RGB32I,
	9: pixel.RGBA16F, 10: pixel.RGBA16F, 11: pixel.RGBA16, 12: pixel.RGBA16UI, 13: pixel.RGBA16SNorm, 14: pixel.RGBA16I,
	15: pixel.RG32F, 16: pixel.RG32F, 17: pixel.RG32UI, 18: pixel.RG32I,
	23: pixel.RGB10A2, 24: pixel.RGB10A2, 25: pixel.RGB10A2UI, 26: pixel.RG11B10F,
	27: pixel.RGBA8, 28: pixel.RGBA8, 29: pixel.RGBA8SRGB, 30: pixel.RGBA8UI, 31: pixel.RGBA8SNorm, 32: pixel.RGBA8I,
	33: pixel.RG16F, 34: pixel.RG16F, 35: pixel.RG16, 36: pixel.RG16UI, 37: pixel.RG16SNorm, 38: pixel.RG16I,
	39: pixel.R32F, 40: pixel.D32F, 41: pixel.R32F, 42: pixel.R32UI, 43: pixel.R32I,
	48: pixel.RG8, 49: pixel.RG8, 50: pixel.RG8UI, 51: pixel.RG8SNorm, 52: pixel.RG8I,
	53: pixel.R16, 54: pixel.R16F, 55: pixel.D16, 56: pixel.R16, 57: pixel.R16UI, 58: pixel.R16SNorm, 59: pixel.R16I,
	60: pixel.R8, 61: pixel.R8, 62: pixel.R8UI, 63: pixel.R8SNorm, 64: pixel.R8I, 67: pixel.RGB9E5,
	70: pixel.BC1, 71: pixel.BC1, 72: pixel.BC1SRGB, 73: pixel.BC2, 74: pixel.BC2, 75: pixel.BC2SRGB,
	76: pixel.BC3, 77: pixel.BC3, 78: pixel.BC3SRGB, 79: pixel.BC4, 80: pixel.BC4, 81: pixel.BC4SNorm,
	82: pixel.BC5, 83: pixel.BC5, 84: pixel.BC5SNorm,
	85: pixel.RGB565, 86: pixel.A1RGB5, 87: pixel.BGRA8, 90: pixel.BGRA8, 91: pixel.BGRA8SRGB,
	94: pixel.BC6H, 95: pixel.BC6H, 96: pixel.BC6HSigned, 97: pixel.BC7, 98: pixel.BC7, 99: pixel.BC7SRGB,
	191: pixel.RGBA4,
}

func dxgiEncoding(format uint32) (stored.Encoding, error) {
	const a8, bgrx, bgrxTypeless, bgrxSRGB, bgra4, firstASTC, lastASTC = 65, 88, 92, 93, 115, 133, 187
	switch format {
	case a8:
		return stored.Masks{Bits: 8, A: 0xff}.Encoding()
	case bgra4:
		return stored.Masks{Bits: 16, R: 0xf00, G: 0xf0, B: 0xf, A: 0xf000}.Encoding()
	case bgrx, bgrxTypeless:
		return stored.Opaque(pixel.BGRA8), nil
	case bgrxSRGB:
		return stored.Opaque(pixel.BGRA8SRGB), nil
	}
	// Each size of ASTC has four numbers: typeless, linear, sRGB and one unused.
	if n := format - firstASTC; n <= lastASTC-firstASTC && n%4 != 3 {
		return stored.Of(pixel.ASTC4x4 + pixel.Format(n/4*2+n%4/2)), nil
	}
	if f, ok := dxgi[format]; ok {
		return stored.Of(f), nil
	}
	return stored.Encoding{}, fmt.Errorf("%s: %w", dxgiName(format), errors.ErrUnsupported)
}
