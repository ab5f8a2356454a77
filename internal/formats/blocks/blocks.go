// Package blocks decodes and encodes the block formats: BC1 to BC7, ETC2, EAC and ASTC.
// It follows Khronos's Data Format Specification. Everything runs on the calling goroutine.
//
// A block holds the texels of a small rectangle. Most formats store two colours, the endpoints,
// and for each texel a weight, or the index of one, that says where it lies between them.
// A tile is a block's texels in row order, uncompressed.
package blocks

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// mostTexels is the number of texels in the largest block.
const mostTexels = 12 * 12

// Plain returns what Decode makes of a block format.
func Plain(f pixel.Format) pixel.Format { return formats.Plain(f) }

// Decode fills dst with one 2D image of a block format, as a shader would read it. The format to is
// Plain(from), though RGBA8 and RGBA8SRGB stand for each other. An illegal block gets its format's error colour.
func Decode(dst []byte, to pixel.Format, src []byte, from pixel.Format, width, height int) error {
	decode := decoderOf(from)
	if decode == nil || !holds(to, Plain(from)) {
		return fmt.Errorf("%v cannot be decoded to %v", from, to)
	}
	if err := checkSizes(dst, to, src, from, width, height); err != nil {
		return err
	}
	w, h, size := from.Block()
	_, _, texel := to.Block()
	tile := make([]byte, w*h*texel)
	for y := 0; y < height; y += h {
		for x := 0; x < width; x, src = x+w, src[size:] {
			decode(tile, src)
			for row := range min(h, height-y) {
				copy(dst[((y+row)*width+x)*texel:], tile[row*w*texel:][:min(w, width-x)*texel])
			}
		}
	}
	return nil
}

// holds reports whether two plain formats differ at most in their colour space.
func holds(f, plain pixel.Format) bool {
	if plain == pixel.RGBA16F {
		return f == plain
	}
	return f == pixel.RGBA8 || f == pixel.RGBA8SRGB
}

func checkSizes(dst []byte, to pixel.Format, src []byte, from pixel.Format, width, height int) error {
	check := func(data []byte, f pixel.Format) error {
		size, err := f.LevelSize(width, height, 1)
		if err == nil && size != uint64(len(data)) {
			err = fmt.Errorf("%d×%d texels of %v take %d bytes, not %d", width, height, f, size, len(data))
		}
		return err
	}
	if err := check(src, from); err != nil {
		return err
	}
	return check(dst, to)
}

// decoderOf returns the function that fills a tile from the first block of src, or nil.
func decoderOf(f pixel.Format) func(tile, src []byte) {
	switch f {
	case pixel.BC1RGB, pixel.BC1RGBSRGB:
		return func(tile, src []byte) { decodeBC1(tile, src, true, opaqueBlack) }
	case pixel.BC1, pixel.BC1SRGB:
		return func(tile, src []byte) { decodeBC1(tile, src, true, 0) }
	case pixel.BC2, pixel.BC2SRGB:
		return decodeBC2
	case pixel.BC3, pixel.BC3SRGB:
		return func(tile, src []byte) {
			decodeBC1(tile, src[8:], false, 0)
			decodeBC4(tile[3:], src)
		}
	case pixel.BC4, pixel.BC5:
		return byChannel(f, []byte{0, 0, 0, 255}, decodeBC4)
	case pixel.BC4SNorm, pixel.BC5SNorm:
		return byChannel(f, halfBlack, decodeSignedBC4)
	case pixel.BC6H, pixel.BC6HSigned:
		return func(tile, src []byte) { decodeBC6H(tile, src, f == pixel.BC6HSigned) }
	case pixel.BC7, pixel.BC7SRGB:
		return decodeBC7
	case pixel.ETC2RGB8, pixel.ETC2RGB8SRGB:
		return func(tile, src []byte) { decodeETC2(tile, src, false) }
	case pixel.ETC2RGB8A1, pixel.ETC2RGB8A1SRGB:
		return func(tile, src []byte) { decodeETC2(tile, src, true) }
	case pixel.ETC2RGBA8, pixel.ETC2RGBA8SRGB:
		return func(tile, src []byte) {
			decodeETC2(tile, src[8:], false)
			decodeEACAlpha(tile[3:], src)
		}
	case pixel.EACR11, pixel.EACRG11:
		return byChannel(f, halfBlack, func(tile, src []byte) { decodeEAC11(tile, src, false) })
	case pixel.EACR11SNorm, pixel.EACRG11SNorm:
		return byChannel(f, halfBlack, func(tile, src []byte) { decodeEAC11(tile, src, true) })
	}
	if isASTC(f) {
		return newASTC(f).decode
	}
	return nil
}

// halfBlack is an opaque black texel of RGBA16F.
var halfBlack = []byte{0, 0, 0, 0, 0, 0, 0, 0x3c}

// byChannel decodes a format whose block has eight bytes for red, and perhaps eight more for green.
func byChannel(f pixel.Format, black []byte, decode func(tile, src []byte)) func(tile, src []byte) {
	_, _, size := f.Block()
	return func(tile, src []byte) {
		fillTile(tile, black)
		decode(tile, src)
		if size == 16 {
			decode(tile[len(black)/4:], src[8:])
		}
	}
}

func fillTile(tile, texel []byte) {
	for n := copy(tile, texel); n < len(tile); n *= 2 {
		copy(tile[n:], tile[:n])
	}
}
