package thumbnail

import (
	"image/color"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/formats/blocks"
	"github.com/resmgr/resmgr/internal/formats/codec"
	"github.com/resmgr/resmgr/pixel"
)

// decoderOf returns what gives a block's colour, or nil if a format cannot be shown.
func decoderOf(f pixel.Format) func(block []byte) color.NRGBA {
	if from := codec.Of(f); from != nil {
		colourOf := shown(f, from.Channels() == 1)
		return func(texel []byte) color.NRGBA { return colourOf(from.RGBA(texel)) }
	}
	return meanOf(f)
}

// meanOf gives a compressed block's mean colour. That is enough, as only a small texture has several pixels for a block.
func meanOf(f pixel.Format) func(block []byte) color.NRGBA {
	plain := blocks.Plain(f)
	width, height, blockBytes := f.Block()
	_, _, texelBytes := plain.Block()
	tile := make([]byte, width*height*texelBytes)
	if blocks.Decode(tile, plain, make([]byte, blockBytes), f, width, height) != nil {
		return nil
	}
	from, colourOf := codec.Of(plain), shown(f, f == pixel.BC4 || f == pixel.BC4SNorm || f == pixel.EACR11 || f == pixel.EACR11SNorm)
	return func(block []byte) color.NRGBA {
		_ = blocks.Decode(tile, plain, block, f, width, height) // it has taken these sizes
		var r, g, b, alpha float64
		for texel := range slices.Chunk(tile, texelBytes) {
			v := from.RGBA(texel) // by its alpha, or holes would darken the rest
			r, g, b, alpha = r+v[0]*v[3], g+v[1]*v[3], b+v[2]*v[3], alpha+v[3]
		}
		return colourOf([4]float64{r / alpha, g / alpha, b / alpha, alpha / float64(width*height)})
	}
}

// shown returns what makes a colour of a format's values. Floats are taken for light, and all else is shown as it is stored.
func shown(f pixel.Format, grey bool) func(values [4]float64) color.NRGBA {
	to := codec.Of(pixel.RGBA8)
	if f.SRGB() || strings.Contains(f.String(), "FLOAT") {
		to = codec.Of(pixel.RGBA8SRGB)
	}
	return func(values [4]float64) color.NRGBA {
		if grey {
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
