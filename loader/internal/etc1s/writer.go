package etc1s

import (
	"math/bits"
	"sync"

	"github.com/resmgr/resmgr/pixel"
)

// Writer fills dst with whole rows of blocks, which cover width×height texels.
// alpha is nil for an image without that slice. It is safe for concurrent use.
type Writer func(dst []byte, colour, alpha []Block, width, height int)

// half writes 8 bytes for each block, stride apart.
type half func(dst []byte, stride int, blocks []Block)

// A grey slice could be read in any channel.
const red, green = 0, 1

// NewWriter returns the writer of a format that is not sRGB, or nil if there is none.
// A format of two channels gets red, and then alpha.
func (c *Codebook) NewWriter(to pixel.Format) Writer {
	// Opaque halves: the ends 255 and 255, and a base of 255 with the modifier +2 throughout.
	const opaqueBC4, opaqueEAC = 0xffff, 0x2449922449_92_10ff
	switch to {
	case pixel.RGBA8:
		return c.texels()
	case pixel.BC1, pixel.BC1RGB:
		return alone(c.bc1Half())
	case pixel.BC3:
		return paired(c.bc1Half(), c.bc4Half(green), 0, opaqueBC4)
	case pixel.BC4:
		return alone(c.bc4Half(red))
	case pixel.BC5:
		return paired(c.bc4Half(red), c.bc4Half(green), 8, opaqueBC4)
	case pixel.BC7:
		return c.bc7()
	case pixel.ETC2RGB8:
		return alone(c.etcHalf())
	case pixel.ETC2RGBA8:
		return paired(c.etcHalf(), c.eacHalf(green), 0, opaqueEAC)
	case pixel.EACR11:
		return alone(c.eacHalf(red))
	case pixel.EACRG11:
		return paired(c.eacHalf(red), c.eacHalf(green), 8, opaqueEAC)
	case pixel.ASTC4x4:
		return c.astc()
	}
	return nil
}

func alone(write half) Writer {
	return func(dst []byte, colour, _ []Block, _, _ int) { write(dst, 8, colour) }
}

func paired(writeColour, writeAlpha half, alphaAt int, opaque uint64) Writer {
	return func(dst []byte, colour, alpha []Block, _, _ int) {
		writeColour(dst[8-alphaAt:], 16, colour)
		if alpha != nil {
			writeAlpha(dst[alphaAt:], 16, alpha)
			return
		}
		for i := range colour {
			le.PutUint64(dst[16*i+alphaAt:], opaque)
		}
	}
}

func (c *Codebook) texels() Writer {
	palettes := make([][4]uint32, len(c.endpoints))
	for i, e := range c.endpoints {
		r, g, b := e[0].values(), e[1].values(), e[2].values()
		for v := range palettes[i] {
			palettes[i][v] = uint32(r[v] | g[v]<<8 | b[v]<<16)
		}
	}
	return func(dst []byte, colour, alpha []Block, width, height int) {
		across := (width + 3) / 4
		for y := 0; y < height; y += 4 {
			for x := range across {
				i := y/4*across + x
				p, picks := &palettes[colour[i].endpoint], c.selectors[colour[i].selector].picks
				a, alphaPicks := [4]uint32{0xff << 24}, uint32(0)
				if alpha != nil {
					grey := &palettes[alpha[i].endpoint]
					a, alphaPicks = [4]uint32{grey[0] >> 8 << 24, grey[1] >> 8 << 24, grey[2] >> 8 << 24, grey[3] >> 8 << 24}, c.selectors[alpha[i].selector].picks
				}
				for row := y; row < min(y+4, height); row++ {
					left := uint64(p[picks&3]|a[alphaPicks&3]) | uint64(p[picks>>2&3]|a[alphaPicks>>2&3])<<32
					right := uint64(p[picks>>4&3]|a[alphaPicks>>4&3]) | uint64(p[picks>>6&3]|a[alphaPicks>>6&3])<<32
					picks, alphaPicks = picks>>8, alphaPicks>>8
					if at := 4 * (row*width + 4*x); 4*x+4 <= width {
						out := (*[16]byte)(dst[at : at+16])
						le.PutUint64(out[:8], left)
						le.PutUint64(out[8:], right)
					} else {
						var edge [16]byte
						le.PutUint64(edge[:8], left)
						le.PutUint64(edge[8:], right)
						copy(dst[at:4*(row+1)*width], edge[:])
					}
				}
			}
		}
	}
}

// etcLayout has a plane of signs above one of sizes, by columns.
var etcLayout = newLayout(func(x, y int, pick uint64) uint64 {
	index := [4]uint64{3, 2, 0, 1}[pick]
	return bits.ReverseBytes64((index>>1<<16 | index&1) << (4*x + y))
})

// etcHalf loses nothing: ETC1S is ETC1's differential mode with two equal halves.
func (c *Codebook) etcHalf() half {
	const differential = 2
	spread := etcLayout()
	return func(dst []byte, stride int, blocks []Block) {
		for i, b := range blocks {
			e := c.endpoints[b.endpoint]
			head := (uint64(e[0])|uint64(e[1])<<8|uint64(e[2])<<16)&0xf8f8f8 | (uint64(e[0]&7)*(1<<5|1<<2)|differential)<<24
			le.PutUint64(dst[i*stride:], head|spread.of(c.selectors[b.selector].picks))
		}
	}
}

var bc1Ramps = sync.OnceValue(func() [3]*ramp {
	thirds := []int{0, 1, 2, 3}
	five := newRamp(replicated(5), thirds, 3, 1)
	return [3]*ramp{five, newRamp(replicated(6), thirds, 3, 1), five}
})

// packBC1 puts the greater colour first, which asks for four colours and no transparency.
func packBC1(ends [3][2]uint8, to [4]int) (uint64, [4]int) {
	colour := func(end int) uint64 { return uint64(ends[0][end])<<11 | uint64(ends[1][end])<<5 | uint64(ends[2][end]) }
	first, second, index := colour(0), colour(1), [4]int{0, 2, 3, 1}
	if first < second {
		first, second, index = second, first, [4]int{1, 3, 2, 0}
	} else if first == second {
		index = [4]int{}
	}
	return first | second<<16, [4]int{index[to[0]], index[to[1]], index[to[2]], index[to[3]]}
}

func (c *Codebook) bc1Half() half {
	known := c.newLines(bc1Ramps(), packBC1)
	return func(dst []byte, stride int, blocks []Block) {
		for i, b := range blocks {
			l, picks := known.of(b)
			le.PutUint64(dst[i*stride:], uint64(uint32(l))|l.mapping().apply(picks, ones2)<<32)
		}
	}
}

// twoBits are the weights of two-bit indices in BC7 and ASTC.
var twoBits = []int{0, 21, 43, 64}

// sixtyFourths returns three equal ramps that blend as BC7 and ASTC do.
func sixtyFourths(levels func() []int, weights []int) func() [3]*ramp {
	return sync.OnceValue(func() [3]*ramp {
		r := newRamp(levels(), weights, 64, 32)
		return [3]*ramp{r, r, r}
	})
}

var (
	sevenBitRamps = sixtyFourths(func() []int { return replicated(7) }, twoBits)
	byteRamps     = sixtyFourths(func() []int { return replicated(8) }, twoBits)
)

// bc7 writes mode 5, which has separate indices for colour and alpha.
func (c *Codebook) bc7() Writer {
	const mode = 1 << 5
	colours := c.newLines(sevenBitRamps(), func(ends [3][2]uint8, to [4]int) (uint64, [4]int) { return interleave(ends, 7), to })
	alphas := sync.OnceValue(func() *lines {
		return c.newLines(byteRamps(), func(ends [3][2]uint8, to [4]int) (uint64, [4]int) { return interleave(ends, 8) >> 16 & 0xffff, to })
	})
	return func(dst []byte, colour, alpha []Block, _, _ int) {
		var greys *lines
		if alpha != nil {
			greys = alphas()
		}
		for i, b := range colour {
			l, picks := colours.of(b)
			ends, indices := anchor(l.ends(), l.mapping().apply(picks, ones2), 0x7f|0x7f<<14|0x7f<<28, 7)
			alphaEnds, alphaIndices := uint64(0xffff), uint64(0)
			if alpha != nil {
				l, picks = greys.of(alpha[i])
				alphaEnds, alphaIndices = anchor(l.ends(), l.mapping().apply(picks, ones2), 0xff, 8)
			}
			out := (*[16]byte)(dst[16*i:])
			le.PutUint64(out[:8], mode|ends<<8|alphaEnds<<50)
			le.PutUint64(out[8:], alphaEnds>>14|indices<<2|alphaIndices<<33)
		}
	}
}

// anchor drops the high bit of the first index, which BC7 takes to be clear. If it is set, the line is turned round.
func anchor(ends, indices, lows uint64, width uint) (_, _ uint64) {
	turn := -(indices >> 1 & 1)
	differ := (ends ^ ends>>width) & lows & turn
	indices ^= turn >> 32
	return ends ^ differ ^ differ<<width, indices&1 | indices>>2<<1
}
