package glwatch

import (
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// formatOf returns what an internal format is most likely stored as, or 0 if it is not known.
// Where it is unsized, drivers go by the type of the pixels given: GLES always, OpenGL only to save room.
func formatOf(internal, pixelType uint32, es bool) pixel.Format {
	f, sized := formats.FromGLInternal(internal)
	if sized {
		return f
	}
	if byType, ok := narrowed[typed{f, pixelType}]; ok {
		return byType
	}
	if pixelType == typeHalfFloatOES {
		pixelType = typeHalfFloat
	}
	if byType, ok := widened[typed{f, pixelType}]; ok && es {
		return byType
	}
	return f
}

// stored returns the format whose size f takes: GPUs pad texels of three small channels to four.
func stored(f pixel.Format) pixel.Format {
	switch _, _, bytes := f.Block(); bytes {
	case 3:
		return pixel.RGBA8
	case 6:
		return pixel.RGBA16
	}
	return f
}

const (
	redLayout   = 0x1903 // GL_RED
	alphaLayout = 0x1906 // GL_ALPHA

	typeUnsignedShort = 0x1403 // GL_UNSIGNED_SHORT
	typeFloat         = 0x1406 // GL_FLOAT
	typeHalfFloat     = 0x140B // GL_HALF_FLOAT
	typeHalfFloatOES  = 0x8D61 // GL_HALF_FLOAT_OES
	type4444          = 0x8033 // GL_UNSIGNED_SHORT_4_4_4_4
	type5551          = 0x8034 // GL_UNSIGNED_SHORT_5_5_5_1
	type565           = 0x8363 // GL_UNSIGNED_SHORT_5_6_5
)

type typed struct {
	unsized   pixel.Format
	pixelType uint32
}

var narrowed = map[typed]pixel.Format{
	{pixel.RGBA8, type4444}: pixel.RGBA4, {pixel.RGBA8, type5551}: pixel.RGB5A1,
	{pixel.RGB8, type565}: pixel.RGB565, {pixel.D24, typeUnsignedShort}: pixel.D16,
}

var widened = map[typed]pixel.Format{
	{pixel.R8, typeHalfFloat}: pixel.R16F, {pixel.R8, typeFloat}: pixel.R32F,
	{pixel.RG8, typeHalfFloat}: pixel.RG16F, {pixel.RG8, typeFloat}: pixel.RG32F,
	{pixel.RGB8, typeHalfFloat}: pixel.RGB16F, {pixel.RGB8, typeFloat}: pixel.RGB32F,
	{pixel.RGBA8, typeHalfFloat}: pixel.RGBA16F, {pixel.RGBA8, typeFloat}: pixel.RGBA32F,
}
