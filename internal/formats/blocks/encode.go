package blocks

import (
	"fmt"

	"github.com/resmgr/resmgr/pixel"
)

// CanEncode reports whether Encode makes a format. It makes all but the signed ones, and ETC2 with one bit of alpha.
func CanEncode(f pixel.Format) bool { return isASTC(f) || encoderOf(f) != nil }

// Encode fills dst with one 2D image, or a band of whole block rows of one, in a block format. It takes RGBA16F for
// BC6H, and RGBA8 or RGBA8SRGB for all others. The encoders are made for speed, and always give the same bytes.
func Encode(dst []byte, to pixel.Format, src []byte, from pixel.Format, width, height int) error {
	encode, takes := encoderOf(to), pixel.RGBA8
	if to == pixel.BC6H {
		takes = pixel.RGBA16F
	}
	if encode == nil || !holds(from, takes) {
		return fmt.Errorf("%v cannot be encoded as %v", from, to)
	}
	if err := checkSizes(dst, to, src, from, width, height); err != nil {
		return err
	}
	w, h, size := to.Block()
	_, _, texel := from.Block()
	tile := make([]byte, w*h*texel)
	for y := 0; y < height; y += h {
		for x := 0; x < width; x, dst = x+w, dst[size:] {
			for row := range h { // beyond the image, its edge is repeated
				out := tile[row*w*texel:][:w*texel]
				n := copy(out, src[(min(y+row, height-1)*width+x)*texel:][:min(w, width-x)*texel])
				fillTile(out[n-texel:], out[n-texel:n])
			}
			encode(dst, tile)
		}
	}
	return nil
}

// encoderOf returns the function that makes the first block of dst from a tile, which it may change, or nil.
func encoderOf(f pixel.Format) func(dst, tile []byte) {
	type half = func(dst *[8]byte, tile *[64]byte)
	of := func(encode func(*[8]byte, *[64]byte, int), channel int) half {
		return func(dst *[8]byte, tile *[64]byte) { encode(dst, tile, channel) }
	}
	joined := func(halves ...half) func(dst, tile []byte) {
		return func(dst, tile []byte) {
			for i, encode := range halves {
				encode((*[8]byte)(dst[8*i:]), (*[64]byte)(tile))
			}
		}
	}
	switch f {
	case pixel.BC1RGB, pixel.BC1RGBSRGB:
		return joined(EncodeBC1)
	case pixel.BC1, pixel.BC1SRGB:
		return joined(encodeBC1WithHoles)
	case pixel.BC2, pixel.BC2SRGB:
		return joined(encodeBC2Alpha, EncodeBC1)
	case pixel.BC3, pixel.BC3SRGB:
		return joined(of(EncodeBC4, 3), EncodeBC1)
	case pixel.BC4:
		return joined(of(EncodeBC4, 0))
	case pixel.BC5:
		return joined(of(EncodeBC4, 0), of(EncodeBC4, 1))
	case pixel.BC6H:
		return encodeBC6H
	case pixel.BC7, pixel.BC7SRGB:
		return encodeBC7
	case pixel.ETC2RGB8, pixel.ETC2RGB8SRGB:
		return joined(EncodeETC1)
	case pixel.ETC2RGBA8, pixel.ETC2RGBA8SRGB:
		return joined(of(EncodeEAC, 3), EncodeETC1)
	case pixel.EACR11:
		return joined(of(EncodeEAC, 0))
	case pixel.EACRG11:
		return joined(of(EncodeEAC, 0), of(EncodeEAC, 1))
	}
	if isASTC(f) {
		return newASTCEncoder(f).encode
	}
	return nil
}

func encodeBC2Alpha(dst *[8]byte, tile *[64]byte) {
	for i := range dst {
		dst[i] = byte((int(tile[8*i+3])+8)/17 | (int(tile[8*i+7])+8)/17<<4)
	}
}

// encodeBC1WithHoles makes a hole of each texel that is less than half opaque.
func encodeBC1WithHoles(dst *[8]byte, tile *[64]byte) {
	var holes uint32
	solid := 0
	for i := range 16 {
		if tile[4*i+3] < 128 {
			holes |= 3 << (2 * i)
		} else {
			solid = i
		}
	}
	for i := range 16 { // the colour of a hole must not sway the endpoints
		if holes>>(2*i)&1 != 0 {
			copy(tile[4*i:][:4], tile[4*solid:])
		}
	}
	if EncodeBC1(dst, tile); holes == 0 {
		return
	}
	// With the endpoints swapped, indices 0 and 1 trade places, 2 is midway, and 3 is a hole.
	ends, indices := le.Uint32(dst[:]), le.Uint32(dst[4:])
	le.PutUint32(dst[:], ends<<16|ends>>16)
	le.PutUint32(dst[4:], indices&0xaaaaaaaa|^(indices|indices>>1)&0x55555555|holes)
}
