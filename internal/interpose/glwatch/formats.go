package glwatch

import "github.com/resmgr/resmgr/pixel"

// formatOf returns what an internal format is most likely stored as, or 0 if it is not known.
// Where it is unsized, drivers go by the type of the pixels given: GLES always, OpenGL only to save room.
func formatOf(internal, pixelType uint32, es bool) pixel.Format {
	if f, ok := sized[internal]; ok {
		return f
	}
	f := unsized[internal]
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

var unsized = map[uint32]pixel.Format{
	// OpenGL 1.0 counted channels.
	1: pixel.R8, 2: pixel.RG8, 3: pixel.RGB8, 4: pixel.RGBA8,

	0x1903: pixel.R8,         // GL_RED
	0x1906: pixel.R8,         // GL_ALPHA
	0x1909: pixel.R8,         // GL_LUMINANCE
	0x8049: pixel.R8,         // GL_INTENSITY
	0x8227: pixel.RG8,        // GL_RG
	0x190A: pixel.RG8,        // GL_LUMINANCE_ALPHA
	0x1907: pixel.RGB8,       // GL_RGB
	0x1908: pixel.RGBA8,      // GL_RGBA
	0x80E1: pixel.BGRA8,      // GL_BGRA
	0x8C40: pixel.RGB8SRGB,   // GL_SRGB
	0x8C42: pixel.RGBA8SRGB,  // GL_SRGB_ALPHA
	0x8C46: pixel.R8SRGB,     // GL_SLUMINANCE
	0x8C44: pixel.RG8SRGB,    // GL_SLUMINANCE_ALPHA
	0x1902: pixel.D24,        // GL_DEPTH_COMPONENT
	0x84F9: pixel.D24S8,      // GL_DEPTH_STENCIL
	0x1901: pixel.R8UI,       // GL_STENCIL_INDEX
	0x8225: pixel.BC4,        // GL_COMPRESSED_RED
	0x8226: pixel.BC5,        // GL_COMPRESSED_RG
	0x84ED: pixel.BC1RGB,     // GL_COMPRESSED_RGB
	0x84EE: pixel.BC3,        // GL_COMPRESSED_RGBA
	0x8C48: pixel.BC1RGBSRGB, // GL_COMPRESSED_SRGB
	0x8C49: pixel.BC3SRGB,    // GL_COMPRESSED_SRGB_ALPHA
	0x84E9: pixel.R8,         // GL_COMPRESSED_ALPHA
	0x84EA: pixel.R8,         // GL_COMPRESSED_LUMINANCE
	0x84EC: pixel.R8,         // GL_COMPRESSED_INTENSITY
	0x84EB: pixel.RG8,        // GL_COMPRESSED_LUMINANCE_ALPHA
}

// A format that package pixel lacks stands as the nearest that holds it.
var sized = map[uint32]pixel.Format{
	0x8229: pixel.R8,             // GL_R8
	0x8F94: pixel.R8SNorm,        // GL_R8_SNORM
	0x8232: pixel.R8UI,           // GL_R8UI
	0x8231: pixel.R8I,            // GL_R8I
	0x822A: pixel.R16,            // GL_R16
	0x8F98: pixel.R16SNorm,       // GL_R16_SNORM
	0x8234: pixel.R16UI,          // GL_R16UI
	0x8233: pixel.R16I,           // GL_R16I
	0x822D: pixel.R16F,           // GL_R16F
	0x8236: pixel.R32UI,          // GL_R32UI
	0x8235: pixel.R32I,           // GL_R32I
	0x822E: pixel.R32F,           // GL_R32F
	0x822B: pixel.RG8,            // GL_RG8
	0x8F95: pixel.RG8SNorm,       // GL_RG8_SNORM
	0x8238: pixel.RG8UI,          // GL_RG8UI
	0x8237: pixel.RG8I,           // GL_RG8I
	0x822C: pixel.RG16,           // GL_RG16
	0x8F99: pixel.RG16SNorm,      // GL_RG16_SNORM
	0x823A: pixel.RG16UI,         // GL_RG16UI
	0x8239: pixel.RG16I,          // GL_RG16I
	0x822F: pixel.RG16F,          // GL_RG16F
	0x823C: pixel.RG32UI,         // GL_RG32UI
	0x823B: pixel.RG32I,          // GL_RG32I
	0x8230: pixel.RG32F,          // GL_RG32F
	0x8051: pixel.RGB8,           // GL_RGB8
	0x8F96: pixel.RGB8SNorm,      // GL_RGB8_SNORM
	0x8D7D: pixel.RGB8UI,         // GL_RGB8UI
	0x8D8F: pixel.RGB8I,          // GL_RGB8I
	0x8054: pixel.RGB16,          // GL_RGB16
	0x8F9A: pixel.RGB16SNorm,     // GL_RGB16_SNORM
	0x8D77: pixel.RGB16UI,        // GL_RGB16UI
	0x8D89: pixel.RGB16I,         // GL_RGB16I
	0x881B: pixel.RGB16F,         // GL_RGB16F
	0x8D71: pixel.RGB32UI,        // GL_RGB32UI
	0x8D83: pixel.RGB32I,         // GL_RGB32I
	0x8815: pixel.RGB32F,         // GL_RGB32F
	0x8058: pixel.RGBA8,          // GL_RGBA8
	0x8F97: pixel.RGBA8SNorm,     // GL_RGBA8_SNORM
	0x8D7C: pixel.RGBA8UI,        // GL_RGBA8UI
	0x8D8E: pixel.RGBA8I,         // GL_RGBA8I
	0x805B: pixel.RGBA16,         // GL_RGBA16
	0x8F9B: pixel.RGBA16SNorm,    // GL_RGBA16_SNORM
	0x8D76: pixel.RGBA16UI,       // GL_RGBA16UI
	0x8D88: pixel.RGBA16I,        // GL_RGBA16I
	0x881A: pixel.RGBA16F,        // GL_RGBA16F
	0x8D70: pixel.RGBA32UI,       // GL_RGBA32UI
	0x8D82: pixel.RGBA32I,        // GL_RGBA32I
	0x8814: pixel.RGBA32F,        // GL_RGBA32F
	0x8FBD: pixel.R8SRGB,         // GL_SR8_EXT
	0x8FBE: pixel.RG8SRGB,        // GL_SRG8_EXT
	0x8C41: pixel.RGB8SRGB,       // GL_SRGB8
	0x8C43: pixel.RGBA8SRGB,      // GL_SRGB8_ALPHA8
	0x93A1: pixel.BGRA8,          // GL_BGRA8_EXT
	0x8056: pixel.RGBA4,          // GL_RGBA4
	0x8D62: pixel.RGB565,         // GL_RGB565
	0x8057: pixel.RGB5A1,         // GL_RGB5_A1
	0x8059: pixel.RGB10A2,        // GL_RGB10_A2
	0x906F: pixel.RGB10A2UI,      // GL_RGB10_A2UI
	0x8C3A: pixel.RG11B10F,       // GL_R11F_G11F_B10F
	0x8C3D: pixel.RGB9E5,         // GL_RGB9_E5
	0x81A5: pixel.D16,            // GL_DEPTH_COMPONENT16
	0x81A6: pixel.D24,            // GL_DEPTH_COMPONENT24
	0x81A7: pixel.D32F,           // GL_DEPTH_COMPONENT32
	0x8CAC: pixel.D32F,           // GL_DEPTH_COMPONENT32F
	0x8DAB: pixel.D32F,           // GL_DEPTH_COMPONENT32F_NV
	0x88F0: pixel.D24S8,          // GL_DEPTH24_STENCIL8
	0x8CAD: pixel.D32FS8,         // GL_DEPTH32F_STENCIL8
	0x8DAC: pixel.D32FS8,         // GL_DEPTH32F_STENCIL8_NV
	0x8D46: pixel.R8UI,           // GL_STENCIL_INDEX1
	0x8D47: pixel.R8UI,           // GL_STENCIL_INDEX4
	0x8D48: pixel.R8UI,           // GL_STENCIL_INDEX8
	0x8D49: pixel.R16UI,          // GL_STENCIL_INDEX16
	0x2A10: pixel.RGB565,         // GL_R3_G3_B2
	0x804F: pixel.RGBA4,          // GL_RGB4
	0x8050: pixel.RGB565,         // GL_RGB5
	0x8052: pixel.RGB10A2,        // GL_RGB10
	0x8053: pixel.RGB16,          // GL_RGB12
	0x8055: pixel.RGBA4,          // GL_RGBA2
	0x805A: pixel.RGBA16,         // GL_RGBA12
	0x8C47: pixel.R8SRGB,         // GL_SLUMINANCE8
	0x8C45: pixel.RG8SRGB,        // GL_SLUMINANCE8_ALPHA8
	0x8043: pixel.RG8,            // GL_LUMINANCE4_ALPHA4
	0x8044: pixel.RG8,            // GL_LUMINANCE6_ALPHA2
	0x8045: pixel.RG8,            // GL_LUMINANCE8_ALPHA8
	0x8046: pixel.RG16,           // GL_LUMINANCE12_ALPHA4
	0x8047: pixel.RG16,           // GL_LUMINANCE12_ALPHA12
	0x8048: pixel.RG16,           // GL_LUMINANCE16_ALPHA16
	0x881F: pixel.RG16F,          // GL_LUMINANCE_ALPHA16F_ARB
	0x8819: pixel.RG32F,          // GL_LUMINANCE_ALPHA32F_ARB
	0x803B: pixel.R8,             // GL_ALPHA4
	0x803C: pixel.R8,             // GL_ALPHA8
	0x803D: pixel.R16,            // GL_ALPHA12
	0x803E: pixel.R16,            // GL_ALPHA16
	0x881C: pixel.R16F,           // GL_ALPHA16F_ARB
	0x8816: pixel.R32F,           // GL_ALPHA32F_ARB
	0x803F: pixel.R8,             // GL_LUMINANCE4
	0x8040: pixel.R8,             // GL_LUMINANCE8
	0x8041: pixel.R16,            // GL_LUMINANCE12
	0x8042: pixel.R16,            // GL_LUMINANCE16
	0x881E: pixel.R16F,           // GL_LUMINANCE16F_ARB
	0x8818: pixel.R32F,           // GL_LUMINANCE32F_ARB
	0x804A: pixel.R8,             // GL_INTENSITY4
	0x804B: pixel.R8,             // GL_INTENSITY8
	0x804C: pixel.R16,            // GL_INTENSITY12
	0x804D: pixel.R16,            // GL_INTENSITY16
	0x881D: pixel.R16F,           // GL_INTENSITY16F_ARB
	0x8817: pixel.R32F,           // GL_INTENSITY32F_ARB
	0x83F0: pixel.BC1RGB,         // GL_COMPRESSED_RGB_S3TC_DXT1_EXT
	0x83F1: pixel.BC1,            // GL_COMPRESSED_RGBA_S3TC_DXT1_EXT
	0x83F2: pixel.BC2,            // GL_COMPRESSED_RGBA_S3TC_DXT3_EXT
	0x83F3: pixel.BC3,            // GL_COMPRESSED_RGBA_S3TC_DXT5_EXT
	0x8C4C: pixel.BC1RGBSRGB,     // GL_COMPRESSED_SRGB_S3TC_DXT1_EXT
	0x8C4D: pixel.BC1SRGB,        // GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT
	0x8C4E: pixel.BC2SRGB,        // GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT
	0x8C4F: pixel.BC3SRGB,        // GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT
	0x8DBB: pixel.BC4,            // GL_COMPRESSED_RED_RGTC1
	0x8DBC: pixel.BC4SNorm,       // GL_COMPRESSED_SIGNED_RED_RGTC1
	0x8DBD: pixel.BC5,            // GL_COMPRESSED_RG_RGTC2
	0x8DBE: pixel.BC5SNorm,       // GL_COMPRESSED_SIGNED_RG_RGTC2
	0x8C70: pixel.BC4,            // GL_COMPRESSED_LUMINANCE_LATC1_EXT
	0x8C72: pixel.BC5,            // GL_COMPRESSED_LUMINANCE_ALPHA_LATC2_EXT
	0x8E8C: pixel.BC7,            // GL_COMPRESSED_RGBA_BPTC_UNORM
	0x8E8D: pixel.BC7SRGB,        // GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM
	0x8E8E: pixel.BC6HSigned,     // GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT
	0x8E8F: pixel.BC6H,           // GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT
	0x9270: pixel.EACR11,         // GL_COMPRESSED_R11_EAC
	0x9271: pixel.EACR11SNorm,    // GL_COMPRESSED_SIGNED_R11_EAC
	0x9272: pixel.EACRG11,        // GL_COMPRESSED_RG11_EAC
	0x9273: pixel.EACRG11SNorm,   // GL_COMPRESSED_SIGNED_RG11_EAC
	0x9274: pixel.ETC2RGB8,       // GL_COMPRESSED_RGB8_ETC2
	0x9275: pixel.ETC2RGB8SRGB,   // GL_COMPRESSED_SRGB8_ETC2
	0x9276: pixel.ETC2RGB8A1,     // GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2
	0x9277: pixel.ETC2RGB8A1SRGB, // GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2
	0x9278: pixel.ETC2RGBA8,      // GL_COMPRESSED_RGBA8_ETC2_EAC
	0x9279: pixel.ETC2RGBA8SRGB,  // GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC
	0x8D64: pixel.ETC2RGB8,       // GL_ETC1_RGB8_OES
	0x93B0: pixel.ASTC4x4,        // GL_COMPRESSED_RGBA_ASTC_4x4_KHR
	0x93D0: pixel.ASTC4x4SRGB,    // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR
	0x93B1: pixel.ASTC5x4,        // GL_COMPRESSED_RGBA_ASTC_5x4_KHR
	0x93D1: pixel.ASTC5x4SRGB,    // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_5x4_KHR
	0x93B2: pixel.ASTC5x5,        // GL_COMPRESSED_RGBA_ASTC_5x5_KHR
	0x93D2: pixel.ASTC5x5SRGB,    // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_5x5_KHR
	0x93B3: pixel.ASTC6x5,        // GL_COMPRESSED_RGBA_ASTC_6x5_KHR
	0x93D3: pixel.ASTC6x5SRGB,    // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_6x5_KHR
	0x93B4: pixel.ASTC6x6,        // GL_COMPRESSED_RGBA_ASTC_6x6_KHR
	0x93D4: pixel.ASTC6x6SRGB,    // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_6x6_KHR
	0x93B5: pixel.ASTC8x5,        // GL_COMPRESSED_RGBA_ASTC_8x5_KHR
	0x93D5: pixel.ASTC8x5SRGB,    // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x5_KHR
	0x93B6: pixel.ASTC8x6,        // GL_COMPRESSED_RGBA_ASTC_8x6_KHR
	0x93D6: pixel.ASTC8x6SRGB,    // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x6_KHR
	0x93B7: pixel.ASTC8x8,        // GL_COMPRESSED_RGBA_ASTC_8x8_KHR
	0x93D7: pixel.ASTC8x8SRGB,    // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x8_KHR
	0x93B8: pixel.ASTC10x5,       // GL_COMPRESSED_RGBA_ASTC_10x5_KHR
	0x93D8: pixel.ASTC10x5SRGB,   // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x5_KHR
	0x93B9: pixel.ASTC10x6,       // GL_COMPRESSED_RGBA_ASTC_10x6_KHR
	0x93D9: pixel.ASTC10x6SRGB,   // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x6_KHR
	0x93BA: pixel.ASTC10x8,       // GL_COMPRESSED_RGBA_ASTC_10x8_KHR
	0x93DA: pixel.ASTC10x8SRGB,   // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x8_KHR
	0x93BB: pixel.ASTC10x10,      // GL_COMPRESSED_RGBA_ASTC_10x10_KHR
	0x93DB: pixel.ASTC10x10SRGB,  // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x10_KHR
	0x93BC: pixel.ASTC12x10,      // GL_COMPRESSED_RGBA_ASTC_12x10_KHR
	0x93DC: pixel.ASTC12x10SRGB,  // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_12x10_KHR
	0x93BD: pixel.ASTC12x12,      // GL_COMPRESSED_RGBA_ASTC_12x12_KHR
	0x93DD: pixel.ASTC12x12SRGB,  // GL_COMPRESSED_SRGB8_ALPHA8_ASTC_12x12_KHR
}
