//go:build cgo

package gl

import (
	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/pixel"
)

// format is a pixel.Format in OpenGL's terms.
type format struct {
	internal       uint32
	layout, scalar uint32 // the "format" and "type" of a transfer; zero if compressed
	can            uint8
}

const (
	canTarget = 1 << iota
	canStore
	canVolume // for a compressed format; every other colour format can

	canBoth = canTarget | canStore
)

func (f *format) compressed() bool { return f.layout == 0 }

// Formats that go-gl's core profile has no name for.
const (
	sr8, srg8     = 0x8FBD, 0x8FBE
	srgbDXT1      = 0x8C4C
	firstASTC     = gl.COMPRESSED_RGBA_ASTC_4x4_KHR
	firstSRGBASTC = gl.COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR
)

// coreFormats holds the formats of 3.3, each with the uses that every driver gives it.
func coreFormats() map[pixel.Format]format {
	return map[pixel.Format]format{
		pixel.R8:       {gl.R8, gl.RED, gl.UNSIGNED_BYTE, canBoth},
		pixel.R8SNorm:  {gl.R8_SNORM, gl.RED, gl.BYTE, canStore},
		pixel.R8UI:     {gl.R8UI, gl.RED_INTEGER, gl.UNSIGNED_BYTE, canBoth},
		pixel.R8I:      {gl.R8I, gl.RED_INTEGER, gl.BYTE, canBoth},
		pixel.R16:      {gl.R16, gl.RED, gl.UNSIGNED_SHORT, canBoth},
		pixel.R16SNorm: {gl.R16_SNORM, gl.RED, gl.SHORT, canStore},
		pixel.R16UI:    {gl.R16UI, gl.RED_INTEGER, gl.UNSIGNED_SHORT, canBoth},
		pixel.R16I:     {gl.R16I, gl.RED_INTEGER, gl.SHORT, canBoth},
		pixel.R16F:     {gl.R16F, gl.RED, gl.HALF_FLOAT, canBoth},
		pixel.R32UI:    {gl.R32UI, gl.RED_INTEGER, gl.UNSIGNED_INT, canBoth},
		pixel.R32I:     {gl.R32I, gl.RED_INTEGER, gl.INT, canBoth},
		pixel.R32F:     {gl.R32F, gl.RED, gl.FLOAT, canBoth},

		pixel.RG8:       {gl.RG8, gl.RG, gl.UNSIGNED_BYTE, canBoth},
		pixel.RG8SNorm:  {gl.RG8_SNORM, gl.RG, gl.BYTE, canStore},
		pixel.RG8UI:     {gl.RG8UI, gl.RG_INTEGER, gl.UNSIGNED_BYTE, canBoth},
		pixel.RG8I:      {gl.RG8I, gl.RG_INTEGER, gl.BYTE, canBoth},
		pixel.RG16:      {gl.RG16, gl.RG, gl.UNSIGNED_SHORT, canBoth},
		pixel.RG16SNorm: {gl.RG16_SNORM, gl.RG, gl.SHORT, canStore},
		pixel.RG16UI:    {gl.RG16UI, gl.RG_INTEGER, gl.UNSIGNED_SHORT, canBoth},
		pixel.RG16I:     {gl.RG16I, gl.RG_INTEGER, gl.SHORT, canBoth},
		pixel.RG16F:     {gl.RG16F, gl.RG, gl.HALF_FLOAT, canBoth},
		pixel.RG32UI:    {gl.RG32UI, gl.RG_INTEGER, gl.UNSIGNED_INT, canBoth},
		pixel.RG32I:     {gl.RG32I, gl.RG_INTEGER, gl.INT, canBoth},
		pixel.RG32F:     {gl.RG32F, gl.RG, gl.FLOAT, canBoth},

		pixel.RGB8:       {gl.RGB8, gl.RGB, gl.UNSIGNED_BYTE, canTarget},
		pixel.RGB8SNorm:  {gl.RGB8_SNORM, gl.RGB, gl.BYTE, 0},
		pixel.RGB8UI:     {gl.RGB8UI, gl.RGB_INTEGER, gl.UNSIGNED_BYTE, 0},
		pixel.RGB8I:      {gl.RGB8I, gl.RGB_INTEGER, gl.BYTE, 0},
		pixel.RGB16:      {gl.RGB16, gl.RGB, gl.UNSIGNED_SHORT, 0},
		pixel.RGB16SNorm: {gl.RGB16_SNORM, gl.RGB, gl.SHORT, 0},
		pixel.RGB16UI:    {gl.RGB16UI, gl.RGB_INTEGER, gl.UNSIGNED_SHORT, 0},
		pixel.RGB16I:     {gl.RGB16I, gl.RGB_INTEGER, gl.SHORT, 0},
		pixel.RGB16F:     {gl.RGB16F, gl.RGB, gl.HALF_FLOAT, 0},
		pixel.RGB32UI:    {gl.RGB32UI, gl.RGB_INTEGER, gl.UNSIGNED_INT, 0},
		pixel.RGB32I:     {gl.RGB32I, gl.RGB_INTEGER, gl.INT, 0},
		pixel.RGB32F:     {gl.RGB32F, gl.RGB, gl.FLOAT, 0},

		pixel.RGBA8:       {gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, canBoth},
		pixel.RGBA8SNorm:  {gl.RGBA8_SNORM, gl.RGBA, gl.BYTE, canStore},
		pixel.RGBA8UI:     {gl.RGBA8UI, gl.RGBA_INTEGER, gl.UNSIGNED_BYTE, canBoth},
		pixel.RGBA8I:      {gl.RGBA8I, gl.RGBA_INTEGER, gl.BYTE, canBoth},
		pixel.RGBA16:      {gl.RGBA16, gl.RGBA, gl.UNSIGNED_SHORT, canBoth},
		pixel.RGBA16SNorm: {gl.RGBA16_SNORM, gl.RGBA, gl.SHORT, canStore},
		pixel.RGBA16UI:    {gl.RGBA16UI, gl.RGBA_INTEGER, gl.UNSIGNED_SHORT, canBoth},
		pixel.RGBA16I:     {gl.RGBA16I, gl.RGBA_INTEGER, gl.SHORT, canBoth},
		pixel.RGBA16F:     {gl.RGBA16F, gl.RGBA, gl.HALF_FLOAT, canBoth},
		pixel.RGBA32UI:    {gl.RGBA32UI, gl.RGBA_INTEGER, gl.UNSIGNED_INT, canBoth},
		pixel.RGBA32I:     {gl.RGBA32I, gl.RGBA_INTEGER, gl.INT, canBoth},
		pixel.RGBA32F:     {gl.RGBA32F, gl.RGBA, gl.FLOAT, canBoth},

		pixel.RGB8SRGB:  {gl.SRGB8, gl.RGB, gl.UNSIGNED_BYTE, 0},
		pixel.RGBA8SRGB: {gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, canTarget},
		pixel.BGR8:      {gl.RGB8, gl.BGR, gl.UNSIGNED_BYTE, canTarget},
		pixel.BGR8SRGB:  {gl.SRGB8, gl.BGR, gl.UNSIGNED_BYTE, 0},
		pixel.BGRA8:     {gl.RGBA8, gl.BGRA, gl.UNSIGNED_BYTE, canBoth},
		pixel.BGRA8SRGB: {gl.SRGB8_ALPHA8, gl.BGRA, gl.UNSIGNED_BYTE, canTarget},
		pixel.RGBA4:     {gl.RGBA4, gl.RGBA, gl.UNSIGNED_SHORT_4_4_4_4, canTarget},
		pixel.BGRA4:     {gl.RGBA4, gl.BGRA, gl.UNSIGNED_SHORT_4_4_4_4, canTarget},
		pixel.RGB5A1:    {gl.RGB5_A1, gl.RGBA, gl.UNSIGNED_SHORT_5_5_5_1, canTarget},
		pixel.BGR5A1:    {gl.RGB5_A1, gl.BGRA, gl.UNSIGNED_SHORT_5_5_5_1, canTarget},
		pixel.A1RGB5:    {gl.RGB5_A1, gl.BGRA, gl.UNSIGNED_SHORT_1_5_5_5_REV, canTarget},
		pixel.BGR10A2:   {gl.RGB10_A2, gl.BGRA, gl.UNSIGNED_INT_2_10_10_10_REV, canBoth},
		pixel.RGB10A2:   {gl.RGB10_A2, gl.RGBA, gl.UNSIGNED_INT_2_10_10_10_REV, canBoth},
		pixel.RGB10A2UI: {gl.RGB10_A2UI, gl.RGBA_INTEGER, gl.UNSIGNED_INT_2_10_10_10_REV, canBoth},
		pixel.RG11B10F:  {gl.R11F_G11F_B10F, gl.RGB, gl.UNSIGNED_INT_10F_11F_11F_REV, canBoth},
		pixel.RGB9E5:    {gl.RGB9_E5, gl.RGB, gl.UNSIGNED_INT_5_9_9_9_REV, 0},
		pixel.D16:       {gl.DEPTH_COMPONENT16, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT, canTarget},
		pixel.D32F:      {gl.DEPTH_COMPONENT32F, gl.DEPTH_COMPONENT, gl.FLOAT, canTarget},
		pixel.D24S8:     {gl.DEPTH24_STENCIL8, gl.DEPTH_STENCIL, gl.UNSIGNED_INT_24_8, canTarget},
		pixel.D32FS8:    {gl.DEPTH32F_STENCIL8, gl.DEPTH_STENCIL, gl.FLOAT_32_UNSIGNED_INT_24_8_REV, canTarget},
		// Only with a stencil does OpenGL pass 24 bits of depth unconverted: see depthShift.
		pixel.D24: {gl.DEPTH24_STENCIL8, gl.DEPTH_STENCIL, gl.UNSIGNED_INT_24_8, canTarget},
	}
}

// learnFormats returns the formats that a context has.
func learnFormats(o offer) map[pixel.Format]*format {
	all := coreFormats()
	blocks := func(offered bool, can uint8, internal uint32, formats ...pixel.Format) {
		for i, f := range formats {
			if offered {
				all[f] = format{internal: internal + uint32(i), can: can}
			}
		}
	}
	s3tc := o.has(never, "EXT_texture_compression_s3tc")
	blocks(s3tc, 0, gl.COMPRESSED_RGB_S3TC_DXT1_EXT, pixel.BC1RGB, pixel.BC1, pixel.BC2, pixel.BC3)
	blocks(s3tc, 0, srgbDXT1, pixel.BC1RGBSRGB, pixel.BC1SRGB, pixel.BC2SRGB, pixel.BC3SRGB)
	blocks(true, 0, gl.COMPRESSED_RED_RGTC1, pixel.BC4, pixel.BC4SNorm, pixel.BC5, pixel.BC5SNorm)
	blocks(o.has(42, "ARB_texture_compression_bptc"), canVolume, gl.COMPRESSED_RGBA_BPTC_UNORM_ARB, pixel.BC7, pixel.BC7SRGB, pixel.BC6HSigned, pixel.BC6H)
	blocks(o.has(43, "ARB_ES3_compatibility"), 0, gl.COMPRESSED_R11_EAC, pixel.EACR11, pixel.EACR11SNorm, pixel.EACRG11, pixel.EACRG11SNorm,
		pixel.ETC2RGB8, pixel.ETC2RGB8SRGB, pixel.ETC2RGB8A1, pixel.ETC2RGB8A1SRGB, pixel.ETC2RGBA8, pixel.ETC2RGBA8SRGB)
	for f := pixel.ASTC4x4; f <= pixel.ASTC12x12 && o.has(never, "KHR_texture_compression_astc_ldr"); f += 2 {
		i := uint32(f-pixel.ASTC4x4) / 2
		all[f], all[f+1] = format{internal: firstASTC + i}, format{internal: firstSRGBASTC + i}
	}
	if o.has(41, "ARB_ES2_compatibility") {
		all[pixel.RGB565] = format{gl.RGB565, gl.RGB, gl.UNSIGNED_SHORT_5_6_5, canTarget}
		all[pixel.BGR565] = format{gl.RGB565, gl.RGB, gl.UNSIGNED_SHORT_5_6_5_REV, canTarget}
	}
	if o.has(never, "EXT_texture_sRGB_R8") {
		all[pixel.R8SRGB] = format{sr8, gl.RED, gl.UNSIGNED_BYTE, 0}
	}
	if o.has(never, "EXT_texture_sRGB_RG8") {
		all[pixel.RG8SRGB] = format{srg8, gl.RG, gl.UNSIGNED_BYTE, 0}
	}

	canAsk := o.has(43, "ARB_internalformat_query2", "glGetInternalformativ")
	learned := map[pixel.Format]*format{}
	for name, f := range all {
		if canAsk && f.can&canTarget == 0 && !f.compressed() && f.internal != gl.RGB9_E5 {
			var support int32
			if gl.GetInternalformativ(gl.TEXTURE_2D, f.internal, gl.FRAMEBUFFER_RENDERABLE, 1, &support); support == gl.FULL_SUPPORT {
				f.can |= canTarget
			}
		}
		learned[name] = &f
	}
	return learned
}
