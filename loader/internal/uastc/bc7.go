package uastc

import (
	"sync"

	"github.com/resmgr/resmgr/internal/formats/blocks"
)

// bc7Mode is the layout of one of the BC7 modes that UASTC maps to.
type bc7Mode struct {
	subsets, channels uint
	// bits is the width of an endpoint's channel, less its p-bit: a lowest bit
	// that all its channels share. A subset has 0, 1 or 2 of those.
	bits, pBits uint
	// nearest has, for each 8-bit value, the best stored one under either
	// p-bit, and how much more squared error a p-bit of 0 leaves.
	nearest [256]struct {
		stored [2]uint8
		gain   int16
	}
}

var bc7Modes = sync.OnceValue(func() *[8]bc7Mode {
	modes := &[8]bc7Mode{
		1: {subsets: 2, channels: 3, bits: 6, pBits: 1},
		2: {subsets: 3, channels: 3, bits: 5},
		3: {subsets: 2, channels: 3, bits: 7, pBits: 2},
		5: {subsets: 1, channels: 3, bits: 7},
		6: {subsets: 1, channels: 4, bits: 7, pBits: 2},
		7: {subsets: 2, channels: 4, bits: 5, pBits: 2},
	}
	for i := range modes {
		m := &modes[i]
		top := 1<<m.bits - 1
		for v := range m.nearest {
			near := &m.nearest[v]
			if m.pBits == 0 {
				near.stored[0] = uint8((v*top + 127) / 255)
				continue
			}
			for p := range 2 {
				stored := min((v*(2*top+1)+255*(1-p))/510, top)
				miss := blocks.Expand(2*stored+p, int(m.bits)+1, 8) - v
				near.stored[p] = uint8(stored)
				near.gain += int16(miss * miss * (1 - 2*p))
			}
		}
	}
	return modes
})

// bc7Indices maps weights of 2, 3 and 5 bits to the nearest of 4 bits.
var bc7Indices = [8][32]uint8{
	2: {0, 5, 10, 15},
	3: {0, 2, 4, 6, 9, 11, 13, 15},
	5: {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 6, 7, 8, 9, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13, 14, 14, 15, 15},
}

// bc7 returns the nearest BC7 block.
func (b *block) bc7(modes *[8]bc7Mode) word {
	if b.solid() {
		return solidBC7(b.color())
	}
	m := b.mode
	to := &modes[m.bc7&7]
	out := word{lo: 1 << (m.bc7 & 7)}
	indices := b.weights.lo
	switch m.bc7 {
	case 5:
		return b.twoPlaneBC7(to)
	case 6:
		if m.weightBits != 4 {
			bits := m.weightBits & 7
			for _, w := range b.halves() {
				for range 8 {
					indices = indices>>4 | uint64(bc7Indices[bits][w&(1<<bits-1)&31])<<60
					w >>= bits
				}
			}
		}
		out, _ = to.withEnds(out, 7, &b.ends)
		out.hi |= indices&^15 | indices&7<<1
		return out
	}
	// BC7 has anchors of its own. A subset whose anchor has its top bit set is
	// turned round.
	var ends [4]uint64
	for i := range to.subsets {
		subset := &b.pattern.bc7Subsets[i]
		e := b.ends[subset.from&3]
		if indices&subset.anchor != 0 {
			indices ^= subset.mask
			e = e>>8&lanes | e&lanes<<8
		}
		ends[i&3] = e
	}
	for _, above := range &b.pattern.bc7Anchors {
		indices -= indices & above >> 1
	}
	out.lo |= b.pattern.bc7 << (m.bc7&7 + 1)
	out, at := to.withEnds(out, m.bc7+7, &ends)
	return out.with(indices, at)
}

// withEnds adds the endpoints and their p-bits to out, and returns where they end.
func (m *bc7Mode) withEnds(out word, at uint, ends *[4]uint64) (word, uint) {
	var red, green, blue, alpha, pBits uint64
	bits := m.bits & 7
	for subset := m.subsets; subset > 0; subset-- {
		e := ends[(subset-1)&3]
		r0, r1, g0, g1 := &m.nearest[uint8(e)], &m.nearest[uint8(e>>8)], &m.nearest[uint8(e>>16)], &m.nearest[uint8(e>>24)]
		b0, b1, a0, a1 := &m.nearest[uint8(e>>32)], &m.nearest[uint8(e>>40)], &m.nearest[uint8(e>>48)], &m.nearest[e>>56]
		gain0, gain1 := r0.gain+g0.gain+b0.gain, r1.gain+g1.gain+b1.gain
		if m.channels == 4 {
			gain0, gain1 = gain0+a0.gain, gain1+a1.gain
		}
		if m.pBits == 1 {
			gain0, gain1 = gain0+gain1, gain0+gain1
		}
		p0, p1 := uint16(-gain0)>>15, uint16(-gain1)>>15
		red = (red<<bits|uint64(r1.stored[p1]))<<bits | uint64(r0.stored[p0])
		green = (green<<bits|uint64(g1.stored[p1]))<<bits | uint64(g0.stored[p0])
		blue = (blue<<bits|uint64(b1.stored[p1]))<<bits | uint64(b0.stored[p0])
		alpha = (alpha<<bits|uint64(a1.stored[p1]))<<bits | uint64(a0.stored[p0])
		pBits = pBits<<(m.pBits&3) | uint64(p1<<1|p0)&(1<<(m.pBits&3)-1)
	}
	width := 2 * m.subsets * bits & 63
	if m.channels == 4 {
		blue |= alpha << width
	}
	end := at + m.channels*width
	return out.with(red|green<<width, at).with(blue, at+2*width).with(pBits, end), end + m.subsets*m.pBits
}

// twoPlaneBC7 returns a block of mode 5, where the channel with weights of its
// own changes places with alpha.
func (b *block) twoPlaneBC7(to *bc7Mode) word {
	ends, at := b.ends[0], 16*b.plane&63
	apart := ends >> at & 0xffff
	ends ^= (apart ^ ends>>48) << at
	out, _ := to.withEnds(word{lo: 1<<5 | uint64(b.plane+1)&3<<6}, 8, &[4]uint64{ends})

	var first, second uint64
	if w := b.weights.lo; b.mode.weightBits == 1 {
		first, second = w&0x55555555*3, w>>1&0x55555555*3
	} else {
		first, second = evenPairs(w), evenPairs(w>>2)
	}
	// Each plane's first index has one bit.
	return out.with(apart, 50).with(first>>1|first&1, 66).with(second>>1|second&1, 97)
}

// evenPairs gathers every other pair of bits.
func evenPairs(v uint64) uint64 {
	v &= 0x3333333333333333
	v = (v | v>>2) & 0x0f0f0f0f0f0f0f0f
	v = (v | v>>4) & lanes
	v = (v | v>>8) & 0x0000ffff0000ffff
	return uint64(uint32(v | v>>16))
}

// solidBC7 returns a block of mode 5, where index 1 can reach every colour exactly.
func solidBC7(color uint32) word {
	out := word{lo: 1 << 5}
	for at := uint(8); at < 50; at, color = at+14, color>>8 {
		v := uint64(color & 255)
		out.lo |= (v>>1 | (v>>1+v&1-v>>7)<<7) << at
	}
	return out.with(uint64(color)*257, 50).with(0x55555555>>1|1, 66)
}
