package thumbnail

import (
	"encoding/binary"
	"image/color"
	"math/bits"

	"github.com/resmgr/resmgr/pixel"
)

// A thumbnail has at most a pixel for each block of all but a small texture, so a block's mean colour is enough.

// blockDecoderOf returns nil for BC6H, ASTC, and the formats that are signed or of EAC alone.
func blockDecoderOf(f pixel.Format) func(block []byte) color.NRGBA {
	switch f {
	case pixel.BC1RGB, pixel.BC1RGBSRGB:
		return func(b []byte) color.NRGBA { return withAlpha(bc1(b, true), 255) }
	case pixel.BC1, pixel.BC1SRGB:
		return func(b []byte) color.NRGBA { return bc1(b, true) }
	case pixel.BC2, pixel.BC2SRGB:
		return func(b []byte) color.NRGBA { return withAlpha(bc1(b[8:], false), b[2]>>4*17) }
	case pixel.BC3, pixel.BC3SRGB:
		return func(b []byte) color.NRGBA { return withAlpha(bc1(b[8:], false), bc4(b)) }
	case pixel.BC4:
		return func(b []byte) color.NRGBA { return color.NRGBA{bc4(b), bc4(b), bc4(b), 255} }
	case pixel.BC5:
		return func(b []byte) color.NRGBA { return color.NRGBA{bc4(b), bc4(b[8:]), 0, 255} }
	case pixel.BC7, pixel.BC7SRGB:
		return bc7
	case pixel.ETC2RGB8, pixel.ETC2RGB8SRGB:
		return func(b []byte) color.NRGBA { return etc(b, b[3]&2 != 0) }
	case pixel.ETC2RGB8A1, pixel.ETC2RGB8A1SRGB:
		return func(b []byte) color.NRGBA { return etc(b, true) }
	case pixel.ETC2RGBA8, pixel.ETC2RGBA8SRGB:
		return func(b []byte) color.NRGBA { return withAlpha(etc(b[8:], b[11]&2 != 0), b[0]) }
	}
	return nil
}

func withAlpha(c color.NRGBA, alpha uint8) color.NRGBA {
	c.A = alpha
	return c
}

// widen takes n bits of a word to the range of a byte.
func widen(word uint64, shift, n int) int { return int(word>>shift&(1<<n-1)) * 255 / (1<<n - 1) }

func bc1(b []byte, mayHaveHoles bool) color.NRGBA {
	word := binary.LittleEndian.Uint64(b)
	weights := [4][2]int{{6, 0}, {0, 6}, {4, 2}, {2, 4}}
	if mayHaveHoles && uint16(word) <= uint16(word>>16) {
		weights[2], weights[3] = [2]int{3, 3}, [2]int{}
	}
	var first, second int
	for i := range 16 {
		w := weights[word>>(32+2*i)&3]
		first, second = first+w[0], second+w[1]
	}
	mean := func(shift, n int) uint8 {
		return uint8((first*widen(word, shift, n) + second*widen(word, 16+shift, n)) / max(first+second, 1))
	}
	return color.NRGBA{mean(11, 5), mean(5, 6), mean(0, 5), uint8((first + second) * 255 / (6 * 16))}
}

func bc4(b []byte) uint8 {
	first, second, steps := int(b[0]), int(b[1]), 7
	values := [8]int{first, second, 7: 255}
	if first <= second {
		steps = 5
	}
	for i := 1; i < steps; i++ {
		values[i+1] = (first*(steps-i) + second*i) / steps
	}
	word, sum := binary.LittleEndian.Uint64(b), 0
	for i := range 16 {
		sum += values[word>>(16+3*i)&7]
	}
	return uint8(sum / 16)
}

// bc7 gives the mean of the endpoints.
func bc7(b []byte) color.NRGBA {
	modes := [8]struct{ start, endpoints, colour, alpha int }{
		{5, 6, 4, 0}, {8, 4, 6, 0}, {9, 6, 5, 0}, {10, 4, 7, 0}, {8, 2, 5, 6}, {8, 2, 7, 8}, {7, 2, 7, 7}, {14, 4, 5, 5},
	}
	mode := bits.TrailingZeros8(b[0])
	if mode == len(modes) {
		return color.NRGBA{}
	}
	m, low, high := modes[mode], binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])
	c, at := [4]uint8{3: 255}, m.start
	for channel, n := range [...]int{m.colour, m.colour, m.colour, m.alpha} {
		if n == 0 {
			break
		}
		sum := 0
		for range m.endpoints {
			word := high >> max(at-64, 0)
			if at < 64 {
				word = low>>at | high<<(64-at)
			}
			sum, at = sum+widen(word, 0, n), at+n
		}
		c[channel] = uint8(sum / m.endpoints)
	}
	if rotation := b[0] >> (mode + 1) & 3; (mode == 4 || mode == 5) && rotation != 0 {
		c[rotation-1], c[3] = c[3], c[rotation-1]
	}
	return color.NRGBA{c[0], c[1], c[2], c[3]}
}

// etc gives the mean of the two base colours, or for a planar block its origin.
func etc(b []byte, differential bool) color.NRGBA {
	word := binary.BigEndian.Uint64(b)
	field := func(shift, n int) uint64 { return word >> shift & (1<<n - 1) }
	nibbles := func(p, q uint64) uint8 { return uint8((p + q) * 17 / 2) }
	if !differential {
		return color.NRGBA{nibbles(field(60, 4), field(56, 4)), nibbles(field(52, 4), field(48, 4)), nibbles(field(44, 4), field(40, 4)), 255}
	}
	// A second colour that is out of range picks another mode, by its channel.
	var c [3]uint8
	for i := range c {
		first := int(b[i] >> 3)
		second := first + int(int8(b[i]<<5)>>5)
		switch {
		case second >= 0 && second < 32:
			c[i] = uint8((first + second) * 255 / 62)
		case i == 0: // T
			return color.NRGBA{nibbles(field(59, 2)<<2|field(56, 2), field(44, 4)), nibbles(field(52, 4), field(40, 4)), nibbles(field(48, 4), field(36, 4)), 255}
		case i == 1: // H
			green, blue := field(56, 3)<<1|field(52, 1), field(51, 1)<<3|field(47, 3)
			return color.NRGBA{nibbles(field(59, 4), field(43, 4)), nibbles(green, field(39, 4)), nibbles(blue, field(35, 4)), 255}
		default:
			green, blue := field(56, 1)<<6|field(49, 6), field(48, 1)<<5|field(43, 2)<<3|field(39, 3)
			return color.NRGBA{uint8(widen(word, 57, 6)), uint8(widen(green, 0, 7)), uint8(widen(blue, 0, 6)), 255}
		}
	}
	return color.NRGBA{c[0], c[1], c[2], 255}
}
