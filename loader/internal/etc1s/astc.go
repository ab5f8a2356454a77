package etc1s

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/resmgr/resmgr/internal/formats/blocks"
)

// The first 17 bits of a block with 4×4 weights and one partition.
const (
	oneBitWeights, twoBitWeights, twoPlanes = 0x41, 0x42, 0x400
	greyAlphaEnds, rgbaEnds                 = 4 << 13, 12 << 13
	// alphaPlane gives the second plane to alpha. It lies just below the weights.
	alphaPlane = 3
)

// coarseValue undoes the quantisation to 48 levels: a trit above four bits.
func coarseValue(code int) int { return int(blocks.ASTCColour(3, 4, code)) }

// coarseCodes lists the 48 codes by rising value.
var coarseCodes = sync.OnceValue(func() []int {
	codes := make([]int, 48)
	for i := range codes {
		codes[i] = i
	}
	slices.SortFunc(codes, func(a, b int) int { return coarseValue(a) - coarseValue(b) })
	return codes
})

var (
	coarseRamps = sixtyFourths(func() (levels []int) {
		for _, code := range coarseCodes() {
			levels = append(levels, coarseValue(code))
		}
		return levels
	}, twoBits)
	twoToneRamps = sixtyFourths(func() []int { return replicated(8) }, []int{0, 64})
	planeLayout  = newLayout(func(x, y int, pick uint64) uint64 { return pick << (4 * (4*y + x)) })
)

// packTrits encodes up to five codes of 48 levels, which come a byte each.
func packTrits(v uint64, table *[256]uint8) uint64 {
	t := uint64(table[v>>4&3+3*(v>>12&3)+9*(v>>20&3)+27*(v>>28&3)+81*(v>>36&3)])
	return v&15 | t&3<<4 | v>>8&15<<6 | t>>2&3<<10 | v>>16&15<<12 | t>>4&1<<16 | v>>24&15<<17 | t>>5&3<<21 | v>>32&15<<23 | t>>7<<27
}

// astcLines keeps the brighter end second, as the other order asks for blue to be contracted. codes is nil for ends of 8 bits.
func (c *Codebook) astcLines(ramps [3]*ramp, codes []int) *lines {
	r := ramps[0]
	return c.newLines(ramps, func(ends [3][2]uint8, to [4]int) (uint64, [4]int) {
		rise := 0
		for ch, e := range ends {
			rise += r.levels[e[1]] - r.levels[e[0]]
			if codes != nil {
				ends[ch] = [2]uint8{uint8(codes[e[0]]), uint8(codes[e[1]])}
			}
		}
		if rise < 0 {
			for ch, e := range ends {
				ends[ch] = [2]uint8{e[1], e[0]}
			}
			for i := range to {
				to[i] = len(r.weights) - 1 - to[i]
			}
		}
		return interleave(ends, 8), to
	})
}

func flat(ends uint64) bool { return (ends^ends>>8)&0xff00ff00ff == 0 }

// astc writes ends of 8 bits wherever a block has room for them. Only where
// colour and alpha both vary richly do two planes of weights leave 48 levels.
func (c *Codebook) astc() Writer {
	fine := c.astcLines(byteRamps(), nil)
	forAlpha := sync.OnceValues(func() (_, _ *lines) {
		return c.astcLines(twoToneRamps(), nil), c.astcLines(coarseRamps(), coarseCodes())
	})
	spread, trits := planeLayout(), blocks.ASTCPacking(3)
	return func(dst []byte, colour, alpha []Block, _, _ int) {
		var twoTone, coarse *lines
		if alpha != nil {
			twoTone, coarse = forAlpha()
		}
		for i, b := range colour {
			l, picks := fine.of(b)
			a, alphaPicks := line(0xffff<<16), uint64(0)
			if alpha != nil {
				a, alphaPicks = fine.of(alpha[i])
			}
			// below and above are the two words of the block, but for its ends and weights.
			var below, above, weights uint64
			ends := func() uint64 { return l.ends() | a.ends()>>16<<48 }
			planes := func() uint64 {
				return l.mapping().apply(spread.of(uint32(picks)), ones4) | a.mapping().apply(spread.of(uint32(alphaPicks)), ones4)<<2
			}
			var packed uint64
			switch {
			case flat(a.ends()):
				below, packed, weights = twoBitWeights|rgbaEnds, ends(), l.mapping().apply(picks, ones2)
			case flat(l.ends()):
				below, packed, weights = twoBitWeights|rgbaEnds, ends(), a.mapping().apply(alphaPicks, ones2)
			case bits.OnesCount8(c.selectors[b.selector].used) <= 2 && bits.OnesCount8(c.selectors[alpha[i].selector].used) <= 2:
				l, _ = twoTone.of(b)
				a, _ = twoTone.of(alpha[i])
				below, above, packed = twoPlanes|oneBitWeights|rgbaEnds, alphaPlane<<30, ends()
				weights = l.mapping().apply(picks, ones2) | a.mapping().apply(alphaPicks, ones2)<<1
			case l.ends()>>16 == l.ends()&0xffffffff:
				below, packed, weights = twoPlanes|twoBitWeights|greyAlphaEnds|alphaPlane<<62, ends()>>32, planes()
			default:
				l, _ = coarse.of(b)
				a, _ = coarse.of(alpha[i])
				below, weights = twoPlanes|twoBitWeights|rgbaEnds|alphaPlane<<62, planes()
				packed = packTrits(ends(), trits) | packTrits(ends()>>40, trits)<<28
			}
			out := (*[16]byte)(dst[16*i:])
			le.PutUint64(out[:8], below|packed<<17)
			le.PutUint64(out[8:], above|packed>>47|bits.Reverse64(weights))
		}
	}
}
