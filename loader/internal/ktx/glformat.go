package ktx

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

// OpenGL's pixel formats and types.
const (
	glDepth, glRed, glAlpha, glRGB, glRGBA  = 0x1902, 0x1903, 0x1906, 0x1907, 0x1908
	glLuminance, glLuminanceAlpha           = 0x1909, 0x190a
	glBGR, glBGRA, glRG, glSRGB, glSRGBA    = 0x80e0, 0x80e1, 0x8227, 0x8c40, 0x8c42
	glRedInt, glRGInt, glRGBInt, glRGBAInt  = 0x8d94, 0x8228, 0x8d98, 0x8d99
	glByte, glUByte, glShort, glUShort      = 0x1400, 0x1401, 0x1402, 0x1403
	glInt, glUInt, glFloat, glHalf, glHalfE = 0x1404, 0x1405, 0x1406, 0x140b, 0x8d61
)

var compressed = map[uint32]pixel.Format{
	0x83f0: pixel.BC1RGB, 0x83f1: pixel.BC1, 0x83f2: pixel.BC2, 0x83f3: pixel.BC3,
	0x8c4c: pixel.BC1RGBSRGB, 0x8c4d: pixel.BC1SRGB, 0x8c4e: pixel.BC2SRGB, 0x8c4f: pixel.BC3SRGB,
	0x8dbb: pixel.BC4, 0x8dbc: pixel.BC4SNorm, 0x8dbd: pixel.BC5, 0x8dbe: pixel.BC5SNorm,
	0x8c70: pixel.BC4, 0x8c71: pixel.BC4SNorm, 0x8c72: pixel.BC5, 0x8c73: pixel.BC5SNorm, // LATC
	0x8e8c: pixel.BC7, 0x8e8d: pixel.BC7SRGB, 0x8e8e: pixel.BC6HSigned, 0x8e8f: pixel.BC6H,
	0x8d64: pixel.ETC2RGB8, // ETC1, of which ETC2 is a superset
	0x9270: pixel.EACR11, 0x9271: pixel.EACR11SNorm, 0x9272: pixel.EACRG11, 0x9273: pixel.EACRG11SNorm,
	0x9274: pixel.ETC2RGB8, 0x9275: pixel.ETC2RGB8SRGB, 0x9276: pixel.ETC2RGB8A1, 0x9277: pixel.ETC2RGB8A1SRGB,
	0x9278: pixel.ETC2RGBA8, 0x9279: pixel.ETC2RGBA8SRGB,
}

// whole lists, for each type, its formats of one to four channels, then the same as integers.
var whole = map[uint32][8]pixel.Format{
	glUByte:  {pixel.R8, pixel.RG8, pixel.RGB8, pixel.RGBA8, pixel.R8UI, pixel.RG8UI, pixel.RGB8UI, pixel.RGBA8UI},
	glByte:   {pixel.R8SNorm, pixel.RG8SNorm, pixel.RGB8SNorm, pixel.RGBA8SNorm, pixel.R8I, pixel.RG8I, pixel.RGB8I, pixel.RGBA8I},
	glUShort: {pixel.R16, pixel.RG16, pixel.RGB16, pixel.RGBA16, pixel.R16UI, pixel.RG16UI, pixel.RGB16UI, pixel.RGBA16UI},
	glShort:  {pixel.R16SNorm, pixel.RG16SNorm, pixel.RGB16SNorm, pixel.RGBA16SNorm, pixel.R16I, pixel.RG16I, pixel.RGB16I, pixel.RGBA16I},
	glUInt:   {4: pixel.R32UI, pixel.RG32UI, pixel.RGB32UI, pixel.RGBA32UI},
	glInt:    {4: pixel.R32I, pixel.RG32I, pixel.RGB32I, pixel.RGBA32I},
	glHalf:   {pixel.R16F, pixel.RG16F, pixel.RGB16F, pixel.RGBA16F},
	glFloat:  {pixel.R32F, pixel.RG32F, pixel.RGB32F, pixel.RGBA32F},
}

var column = map[uint32]int{
	glRed: 0, glLuminance: 0, glRG: 1, glLuminanceAlpha: 1, glRGB: 2, glSRGB: 2, glRGBA: 3, glSRGBA: 3,
	glRedInt: 4, glRGInt: 5, glRGBInt: 6, glRGBAInt: 7,
}

// special is keyed by format and type.
var special = map[[2]uint32]struct {
	format pixel.Format
	word   int
}{
	{glBGR, glUByte}: {pixel.BGR8, 1}, {glBGRA, glUByte}: {pixel.BGRA8, 1},
	{glRGBA, 0x8367}: {pixel.RGBA8, 4}, {glBGRA, 0x8367}: {pixel.BGRA8, 4},
	{glRGB, 0x8363}: {pixel.RGB565, 2}, {glRGB, 0x8364}: {pixel.BGR565, 2},
	{glRGBA, 0x8033}: {pixel.RGBA4, 2}, {glBGRA, 0x8033}: {pixel.BGRA4, 2},
	{glRGBA, 0x8034}: {pixel.RGB5A1, 2}, {glBGRA, 0x8034}: {pixel.BGR5A1, 2}, {glBGRA, 0x8366}: {pixel.A1RGB5, 2},
	{glRGBA, 0x8368}: {pixel.RGB10A2, 4}, {glBGRA, 0x8368}: {pixel.BGR10A2, 4}, {glRGBAInt, 0x8368}: {pixel.RGB10A2UI, 4},
	{glRGB, 0x8c3b}: {pixel.RG11B10F, 4}, {glRGB, 0x8c3e}: {pixel.RGB9E5, 4},
	{glDepth, glUShort}: {pixel.D16, 2}, {glDepth, glFloat}: {pixel.D32F, 4},
}

var srgbTwin = map[pixel.Format]pixel.Format{
	pixel.R8: pixel.R8SRGB, pixel.RG8: pixel.RG8SRGB, pixel.RGB8: pixel.RGB8SRGB, pixel.RGBA8: pixel.RGBA8SRGB,
	pixel.BGR8: pixel.BGR8SRGB, pixel.BGRA8: pixel.BGRA8SRGB,
}

// glEncoding also returns the size of the words whose byte order is the
// file's. Format and type give the layout of uncompressed data, as they do in
// glTexImage, so an unsized internal format serves.
func glEncoding(internal, format, typ uint32) (e stored.Encoding, word int, err error) {
	const astc, astcSRGB, astcSizes = 0x93b0, 0x93d0, 14
	if typ == glHalfE {
		typ = glHalf
	}
	var f pixel.Format
	switch col, plain := column[format]; {
	case compressed[internal] != 0:
		f = compressed[internal]
	case internal-astc < astcSizes:
		f = pixel.ASTC4x4 + pixel.Format(2*(internal-astc))
	case internal-astcSRGB < astcSizes:
		f = pixel.ASTC4x4SRGB + pixel.Format(2*(internal-astcSRGB))
	case format == glAlpha && typ == glUByte:
		e, err = stored.Masks{Bits: 8, A: 0xff}.Encoding()
		return e, 1, err
	case plain && whole[typ][col] != 0:
		f = whole[typ][col]
		_, _, size := f.Block()
		word = size / (col%4 + 1)
	default:
		s := special[[2]uint32{format, typ}]
		f, word = s.format, s.word
	}
	if f == 0 {
		return e, 0, fmt.Errorf("the internal format %#x, with format %#x and type %#x: %w", internal, format, typ, errors.ErrUnsupported)
	}
	const lastSRGB, sr8, srg8 = 0x8c47, 0x8fbd, 0x8fbe
	if twin, ok := srgbTwin[f]; ok && (internal >= glSRGB && internal <= lastSRGB || internal == sr8 || internal == srg8) {
		f = twin
	}
	return stored.Of(f), word, nil
}
