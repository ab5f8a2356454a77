package formats

import "github.com/resmgr/resmgr/pixel"

// The layouts and types of transfers.
const (
	glRed          = 0x1903 // GL_RED
	glRG           = 0x8227 // GL_RG
	glRGB          = 0x1907 // GL_RGB
	glRGBA         = 0x1908 // GL_RGBA
	glBGR          = 0x80E0 // GL_BGR
	glBGRA         = 0x80E1 // GL_BGRA
	glRedInt       = 0x8D94 // GL_RED_INTEGER
	glRGInt        = 0x8228 // GL_RG_INTEGER
	glRGBInt       = 0x8D98 // GL_RGB_INTEGER
	glRGBAInt      = 0x8D99 // GL_RGBA_INTEGER
	glDepth        = 0x1902 // GL_DEPTH_COMPONENT
	glStencil      = 0x1901 // GL_STENCIL_INDEX
	glDepthStencil = 0x84F9 // GL_DEPTH_STENCIL

	glUByte        = 0x1401 // GL_UNSIGNED_BYTE
	glByte         = 0x1400 // GL_BYTE
	glUShort       = 0x1403 // GL_UNSIGNED_SHORT
	glShort        = 0x1402 // GL_SHORT
	glUInt         = 0x1405 // GL_UNSIGNED_INT
	glInt          = 0x1404 // GL_INT
	glHalf         = 0x140B // GL_HALF_FLOAT
	glFloat        = 0x1406 // GL_FLOAT
	gl4444         = 0x8033 // GL_UNSIGNED_SHORT_4_4_4_4
	gl5551         = 0x8034 // GL_UNSIGNED_SHORT_5_5_5_1
	gl1555Rev      = 0x8366 // GL_UNSIGNED_SHORT_1_5_5_5_REV
	gl2101010Rev   = 0x8368 // GL_UNSIGNED_INT_2_10_10_10_REV
	gl10F11F11FRev = 0x8C3B // GL_UNSIGNED_INT_10F_11F_11F_REV
	gl5999Rev      = 0x8C3E // GL_UNSIGNED_INT_5_9_9_9_REV
	gl248          = 0x84FA // GL_UNSIGNED_INT_24_8
	glF32248Rev    = 0x8DAD // GL_FLOAT_32_UNSIGNED_INT_24_8_REV
	gl565          = 0x8363 // GL_UNSIGNED_SHORT_5_6_5
	gl565Rev       = 0x8364 // GL_UNSIGNED_SHORT_5_6_5_REV
)

const both = CanTarget | CanStore

// glTable has a row for each format that OpenGL has. Where two share an internal format, or
// a layout and a type, those stand for the earlier one.
var glTable = append([]GL{
	{pixel.R8, 0x8229, glRed, glUByte, both},                       // GL_R8
	{pixel.R8SNorm, 0x8F94, glRed, glByte, CanStore},               // GL_R8_SNORM
	{pixel.R8UI, 0x8232, glRedInt, glUByte, both},                  // GL_R8UI
	{pixel.R8I, 0x8231, glRedInt, glByte, both},                    // GL_R8I
	{pixel.R16, 0x822A, glRed, glUShort, both},                     // GL_R16
	{pixel.R16SNorm, 0x8F98, glRed, glShort, CanStore},             // GL_R16_SNORM
	{pixel.R16UI, 0x8234, glRedInt, glUShort, both},                // GL_R16UI
	{pixel.R16I, 0x8233, glRedInt, glShort, both},                  // GL_R16I
	{pixel.R16F, 0x822D, glRed, glHalf, both},                      // GL_R16F
	{pixel.R32UI, 0x8236, glRedInt, glUInt, both},                  // GL_R32UI
	{pixel.R32I, 0x8235, glRedInt, glInt, both},                    // GL_R32I
	{pixel.R32F, 0x822E, glRed, glFloat, both},                     // GL_R32F
	{pixel.RG8, 0x822B, glRG, glUByte, both},                       // GL_RG8
	{pixel.RG8SNorm, 0x8F95, glRG, glByte, CanStore},               // GL_RG8_SNORM
	{pixel.RG8UI, 0x8238, glRGInt, glUByte, both},                  // GL_RG8UI
	{pixel.RG8I, 0x8237, glRGInt, glByte, both},                    // GL_RG8I
	{pixel.RG16, 0x822C, glRG, glUShort, both},                     // GL_RG16
	{pixel.RG16SNorm, 0x8F99, glRG, glShort, CanStore},             // GL_RG16_SNORM
	{pixel.RG16UI, 0x823A, glRGInt, glUShort, both},                // GL_RG16UI
	{pixel.RG16I, 0x8239, glRGInt, glShort, both},                  // GL_RG16I
	{pixel.RG16F, 0x822F, glRG, glHalf, both},                      // GL_RG16F
	{pixel.RG32UI, 0x823C, glRGInt, glUInt, both},                  // GL_RG32UI
	{pixel.RG32I, 0x823B, glRGInt, glInt, both},                    // GL_RG32I
	{pixel.RG32F, 0x8230, glRG, glFloat, both},                     // GL_RG32F
	{pixel.RGB8, 0x8051, glRGB, glUByte, CanTarget},                // GL_RGB8
	{pixel.RGB8SNorm, 0x8F96, glRGB, glByte, 0},                    // GL_RGB8_SNORM
	{pixel.RGB8UI, 0x8D7D, glRGBInt, glUByte, 0},                   // GL_RGB8UI
	{pixel.RGB8I, 0x8D8F, glRGBInt, glByte, 0},                     // GL_RGB8I
	{pixel.RGB16, 0x8054, glRGB, glUShort, 0},                      // GL_RGB16
	{pixel.RGB16SNorm, 0x8F9A, glRGB, glShort, 0},                  // GL_RGB16_SNORM
	{pixel.RGB16UI, 0x8D77, glRGBInt, glUShort, 0},                 // GL_RGB16UI
	{pixel.RGB16I, 0x8D89, glRGBInt, glShort, 0},                   // GL_RGB16I
	{pixel.RGB16F, 0x881B, glRGB, glHalf, 0},                       // GL_RGB16F
	{pixel.RGB32UI, 0x8D71, glRGBInt, glUInt, 0},                   // GL_RGB32UI
	{pixel.RGB32I, 0x8D83, glRGBInt, glInt, 0},                     // GL_RGB32I
	{pixel.RGB32F, 0x8815, glRGB, glFloat, 0},                      // GL_RGB32F
	{pixel.RGBA8, 0x8058, glRGBA, glUByte, both},                   // GL_RGBA8
	{pixel.RGBA8SNorm, 0x8F97, glRGBA, glByte, CanStore},           // GL_RGBA8_SNORM
	{pixel.RGBA8UI, 0x8D7C, glRGBAInt, glUByte, both},              // GL_RGBA8UI
	{pixel.RGBA8I, 0x8D8E, glRGBAInt, glByte, both},                // GL_RGBA8I
	{pixel.RGBA16, 0x805B, glRGBA, glUShort, both},                 // GL_RGBA16
	{pixel.RGBA16SNorm, 0x8F9B, glRGBA, glShort, CanStore},         // GL_RGBA16_SNORM
	{pixel.RGBA16UI, 0x8D76, glRGBAInt, glUShort, both},            // GL_RGBA16UI
	{pixel.RGBA16I, 0x8D88, glRGBAInt, glShort, both},              // GL_RGBA16I
	{pixel.RGBA16F, 0x881A, glRGBA, glHalf, both},                  // GL_RGBA16F
	{pixel.RGBA32UI, 0x8D70, glRGBAInt, glUInt, both},              // GL_RGBA32UI
	{pixel.RGBA32I, 0x8D82, glRGBAInt, glInt, both},                // GL_RGBA32I
	{pixel.RGBA32F, 0x8814, glRGBA, glFloat, both},                 // GL_RGBA32F
	{pixel.RGB8SRGB, 0x8C41, glRGB, glUByte, 0},                    // GL_SRGB8
	{pixel.RGBA8SRGB, 0x8C43, glRGBA, glUByte, CanTarget},          // GL_SRGB8_ALPHA8
	{pixel.BGR8, 0x8051, glBGR, glUByte, CanTarget},                // GL_RGB8
	{pixel.BGR8SRGB, 0x8C41, glBGR, glUByte, 0},                    // GL_SRGB8
	{pixel.BGRA8, 0x8058, glBGRA, glUByte, both},                   // GL_RGBA8
	{pixel.BGRA8SRGB, 0x8C43, glBGRA, glUByte, CanTarget},          // GL_SRGB8_ALPHA8
	{pixel.RGBA4, 0x8056, glRGBA, gl4444, CanTarget},               // GL_RGBA4
	{pixel.BGRA4, 0x8056, glBGRA, gl4444, CanTarget},               // GL_RGBA4
	{pixel.RGB5A1, 0x8057, glRGBA, gl5551, CanTarget},              // GL_RGB5_A1
	{pixel.BGR5A1, 0x8057, glBGRA, gl5551, CanTarget},              // GL_RGB5_A1
	{pixel.A1RGB5, 0x8057, glBGRA, gl1555Rev, CanTarget},           // GL_RGB5_A1
	{pixel.RGB10A2, 0x8059, glRGBA, gl2101010Rev, both},            // GL_RGB10_A2
	{pixel.BGR10A2, 0x8059, glBGRA, gl2101010Rev, both},            // GL_RGB10_A2
	{pixel.RGB10A2UI, 0x906F, glRGBAInt, gl2101010Rev, both},       // GL_RGB10_A2UI
	{pixel.RG11B10F, 0x8C3A, glRGB, gl10F11F11FRev, both},          // GL_R11F_G11F_B10F
	{pixel.RGB9E5, 0x8C3D, glRGB, gl5999Rev, 0},                    // GL_RGB9_E5
	{pixel.D16, 0x81A5, glDepth, glUShort, CanTarget},              // GL_DEPTH_COMPONENT16
	{pixel.D32F, 0x8CAC, glDepth, glFloat, CanTarget},              // GL_DEPTH_COMPONENT32F
	{pixel.S8, 0x8D48, glStencil, glUByte, CanTarget},              // GL_STENCIL_INDEX8
	{pixel.D24S8, 0x88F0, glDepthStencil, gl248, CanTarget},        // GL_DEPTH24_STENCIL8
	{pixel.D32FS8, 0x8CAD, glDepthStencil, glF32248Rev, CanTarget}, // GL_DEPTH32F_STENCIL8
	// Only with a stencil does OpenGL pass 24 bits of depth unconverted.
	{pixel.D24, 0x88F0, glDepthStencil, gl248, CanTarget}, // GL_DEPTH24_STENCIL8
	{pixel.RGB565, 0x8D62, glRGB, gl565, CanTarget},       // GL_RGB565
	{pixel.BGR565, 0x8D62, glRGB, gl565Rev, CanTarget},    // GL_RGB565
	{pixel.R8SRGB, 0x8FBD, glRed, glUByte, 0},             // GL_SR8_EXT
	{pixel.RG8SRGB, 0x8FBE, glRG, glUByte, 0},             // GL_SRG8_EXT
	{pixel.BC1RGB, 0x83F0, 0, 0, 0},                       // GL_COMPRESSED_RGB_S3TC_DXT1_EXT
	{pixel.BC1, 0x83F1, 0, 0, 0},                          // GL_COMPRESSED_RGBA_S3TC_DXT1_EXT
	{pixel.BC2, 0x83F2, 0, 0, 0},                          // GL_COMPRESSED_RGBA_S3TC_DXT3_EXT
	{pixel.BC3, 0x83F3, 0, 0, 0},                          // GL_COMPRESSED_RGBA_S3TC_DXT5_EXT
	{pixel.BC1RGBSRGB, 0x8C4C, 0, 0, 0},                   // GL_COMPRESSED_SRGB_S3TC_DXT1_EXT
	{pixel.BC1SRGB, 0x8C4D, 0, 0, 0},                      // GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT
	{pixel.BC2SRGB, 0x8C4E, 0, 0, 0},                      // GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT
	{pixel.BC3SRGB, 0x8C4F, 0, 0, 0},                      // GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT
	{pixel.BC4, 0x8DBB, 0, 0, 0},                          // GL_COMPRESSED_RED_RGTC1
	{pixel.BC4SNorm, 0x8DBC, 0, 0, 0},                     // GL_COMPRESSED_SIGNED_RED_RGTC1
	{pixel.BC5, 0x8DBD, 0, 0, 0},                          // GL_COMPRESSED_RG_RGTC2
	{pixel.BC5SNorm, 0x8DBE, 0, 0, 0},                     // GL_COMPRESSED_SIGNED_RG_RGTC2
	{pixel.BC7, 0x8E8C, 0, 0, CanVolume},                  // GL_COMPRESSED_RGBA_BPTC_UNORM
	{pixel.BC7SRGB, 0x8E8D, 0, 0, CanVolume},              // GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM
	{pixel.BC6HSigned, 0x8E8E, 0, 0, CanVolume},           // GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT
	{pixel.BC6H, 0x8E8F, 0, 0, CanVolume},                 // GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT
	{pixel.EACR11, 0x9270, 0, 0, 0},                       // GL_COMPRESSED_R11_EAC
	{pixel.EACR11SNorm, 0x9271, 0, 0, 0},                  // GL_COMPRESSED_SIGNED_R11_EAC
	{pixel.EACRG11, 0x9272, 0, 0, 0},                      // GL_COMPRESSED_RG11_EAC
	{pixel.EACRG11SNorm, 0x9273, 0, 0, 0},                 // GL_COMPRESSED_SIGNED_RG11_EAC
	{pixel.ETC2RGB8, 0x9274, 0, 0, 0},                     // GL_COMPRESSED_RGB8_ETC2
	{pixel.ETC2RGB8SRGB, 0x9275, 0, 0, 0},                 // GL_COMPRESSED_SRGB8_ETC2
	{pixel.ETC2RGB8A1, 0x9276, 0, 0, 0},                   // GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2
	{pixel.ETC2RGB8A1SRGB, 0x9277, 0, 0, 0},               // GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2
	{pixel.ETC2RGBA8, 0x9278, 0, 0, 0},                    // GL_COMPRESSED_RGBA8_ETC2_EAC
	{pixel.ETC2RGBA8SRGB, 0x9279, 0, 0, 0},                // GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC
}, astcRows()...)

// astcRows relies on OpenGL and package pixel having the block sizes in one order.
func astcRows() (rows []GL) {
	const firstLinear, firstSRGB = 0x93B0, 0x93D0 // GL_COMPRESSED_RGBA_ASTC_4x4_KHR, GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR
	for f := pixel.ASTC4x4; f <= pixel.ASTC12x12; f += 2 {
		size := uint32(f-pixel.ASTC4x4) / 2
		rows = append(rows, GL{Format: f, Internal: firstLinear + size}, GL{Format: f + 1, Internal: firstSRGB + size})
	}
	return rows
}

// glStandIns gives each sized internal format that has no row the nearest format that holds it.
var glStandIns = map[uint32]pixel.Format{
	0x93A1: pixel.BGRA8,    // GL_BGRA8_EXT
	0x81A6: pixel.D24,      // GL_DEPTH_COMPONENT24
	0x81A7: pixel.D32F,     // GL_DEPTH_COMPONENT32
	0x8DAB: pixel.D32F,     // GL_DEPTH_COMPONENT32F_NV
	0x8DAC: pixel.D32FS8,   // GL_DEPTH32F_STENCIL8_NV
	0x8D46: pixel.R8UI,     // GL_STENCIL_INDEX1
	0x8D47: pixel.R8UI,     // GL_STENCIL_INDEX4
	0x8D49: pixel.R16UI,    // GL_STENCIL_INDEX16
	0x2A10: pixel.RGB565,   // GL_R3_G3_B2
	0x804F: pixel.RGBA4,    // GL_RGB4
	0x8050: pixel.RGB565,   // GL_RGB5
	0x8052: pixel.RGB10A2,  // GL_RGB10
	0x8053: pixel.RGB16,    // GL_RGB12
	0x8055: pixel.RGBA4,    // GL_RGBA2
	0x805A: pixel.RGBA16,   // GL_RGBA12
	0x8C47: pixel.R8SRGB,   // GL_SLUMINANCE8
	0x8C45: pixel.RG8SRGB,  // GL_SLUMINANCE8_ALPHA8
	0x8043: pixel.RG8,      // GL_LUMINANCE4_ALPHA4
	0x8044: pixel.RG8,      // GL_LUMINANCE6_ALPHA2
	0x8045: pixel.RG8,      // GL_LUMINANCE8_ALPHA8
	0x8046: pixel.RG16,     // GL_LUMINANCE12_ALPHA4
	0x8047: pixel.RG16,     // GL_LUMINANCE12_ALPHA12
	0x8048: pixel.RG16,     // GL_LUMINANCE16_ALPHA16
	0x881F: pixel.RG16F,    // GL_LUMINANCE_ALPHA16F_ARB
	0x8819: pixel.RG32F,    // GL_LUMINANCE_ALPHA32F_ARB
	0x803B: pixel.R8,       // GL_ALPHA4
	0x803C: pixel.R8,       // GL_ALPHA8
	0x803D: pixel.R16,      // GL_ALPHA12
	0x803E: pixel.R16,      // GL_ALPHA16
	0x881C: pixel.R16F,     // GL_ALPHA16F_ARB
	0x8816: pixel.R32F,     // GL_ALPHA32F_ARB
	0x803F: pixel.R8,       // GL_LUMINANCE4
	0x8040: pixel.R8,       // GL_LUMINANCE8
	0x8041: pixel.R16,      // GL_LUMINANCE12
	0x8042: pixel.R16,      // GL_LUMINANCE16
	0x881E: pixel.R16F,     // GL_LUMINANCE16F_ARB
	0x8818: pixel.R32F,     // GL_LUMINANCE32F_ARB
	0x804A: pixel.R8,       // GL_INTENSITY4
	0x804B: pixel.R8,       // GL_INTENSITY8
	0x804C: pixel.R16,      // GL_INTENSITY12
	0x804D: pixel.R16,      // GL_INTENSITY16
	0x881D: pixel.R16F,     // GL_INTENSITY16F_ARB
	0x8817: pixel.R32F,     // GL_INTENSITY32F_ARB
	0x8C70: pixel.BC4,      // GL_COMPRESSED_LUMINANCE_LATC1_EXT
	0x8C71: pixel.BC4SNorm, // GL_COMPRESSED_SIGNED_LUMINANCE_LATC1_EXT
	0x8C72: pixel.BC5,      // GL_COMPRESSED_LUMINANCE_ALPHA_LATC2_EXT
	0x8C73: pixel.BC5SNorm, // GL_COMPRESSED_SIGNED_LUMINANCE_ALPHA_LATC2_EXT
	0x8D64: pixel.ETC2RGB8, // GL_ETC1_RGB8_OES
}

// glUnsized gives each unsized internal format the one that drivers most often choose for it.
var glUnsized = map[uint32]pixel.Format{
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
