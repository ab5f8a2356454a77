package thumbnail

import (
	"image/color"
	"strings"

	"github.com/resmgr/resmgr/internal/formats/codec"
	"github.com/resmgr/resmgr/pixel"
)

// decoderOf returns what gives a block's colour, or nil if a format cannot be shown.
func decoderOf(f pixel.Format) func(block []byte) color.NRGBA {
	from, to := codec.Of(f), codec.Of(pixel.RGBA8)
	if from == nil {
		return blockDecoderOf(f)
	}
	// Floats are taken for light, and all else is shown as it is stored.
	if f.SRGB() || strings.Contains(f.String(), "FLOAT") {
		to = codec.Of(pixel.RGBA8SRGB)
	}
	return func(texel []byte) color.NRGBA {
		values := from.RGBA(texel)
		if from.Channels() == 1 {
			values[1], values[2] = values[0], values[0]
		}
		for i, v := range values {
			if values[i] = min(v, 1); !(v > 0) { // or it is not a number
				values[i] = 0
			}
		}
		var c [4]byte
		to.Encode(c[:], values[:])
		return color.NRGBA{c[0], c[1], c[2], c[3]}
	}
}
