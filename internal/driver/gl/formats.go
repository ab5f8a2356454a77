//go:build cgo

package gl

import (
	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// hasFormat reports whether a context has a format. All that are not named here are in 3.3.
func (o offer) hasFormat(f pixel.Format) bool {
	switch {
	case f >= pixel.BC1RGB && f <= pixel.BC3SRGB:
		return o.has(never, "EXT_texture_compression_s3tc")
	case f >= pixel.BC6H && f <= pixel.BC7SRGB:
		return o.has(42, "ARB_texture_compression_bptc")
	case f >= pixel.ETC2RGB8 && f <= pixel.EACRG11SNorm:
		return o.has(43, "ARB_ES3_compatibility")
	case f >= pixel.ASTC4x4 && f <= pixel.ASTC12x12SRGB:
		return o.has(never, "KHR_texture_compression_astc_ldr")
	case f == pixel.RGB565 || f == pixel.BGR565:
		return o.has(41, "ARB_ES2_compatibility")
	case f == pixel.S8:
		return o.has(44, "ARB_texture_stencil8")
	case f == pixel.R8SRGB:
		return o.has(never, "EXT_texture_sRGB_R8")
	case f == pixel.RG8SRGB:
		return o.has(never, "EXT_texture_sRGB_RG8")
	}
	return true
}

// learnFormats returns the formats that a context has.
func learnFormats(o offer) map[pixel.Format]*formats.GL {
	canAsk := o.has(43, "ARB_internalformat_query2", "glGetInternalformativ")
	learned := map[pixel.Format]*formats.GL{}
	for _, f := range formats.AllGL() {
		if !o.hasFormat(f.Format) {
			continue
		}
		if canAsk && f.Can&formats.CanTarget == 0 && !f.Format.Compressed() && f.Format != pixel.RGB9E5 {
			var support int32
			gl.GetInternalformativ(gl.TEXTURE_2D, f.Internal, gl.FRAMEBUFFER_RENDERABLE, 1, &support)
			if support == gl.FULL_SUPPORT {
				f.Can |= formats.CanTarget
			}
		}
		learned[f.Format] = &f
	}
	return learned
}
