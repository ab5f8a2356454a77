package uastc

import "math/bits"

// astc returns the ASTC block with the same texels.
func (b *block) astc() word {
	if b.solid() {
		// This is a void-extent block with no extent, and 16 bits to a channel.
		const head = 0xfffffffffffffdfc
		return word{head, spread(b.color()) * 257}
	}
	m := b.mode
	weights := b.weights
	if m.channels > 2 {
		// ASTC takes a second endpoint darker than the first to ask for blue
		// contraction, so such a subset is turned round.
		for subset := range m.subsets {
			ends := b.ends[subset&3]
			const sumRGB = 1<<48 | 1<<32 | 1<<16
			if ends&lanes*sumRGB>>48 <= ends>>8&lanes*sumRGB>>48 {
				continue
			}
			for i := 2 * m.channels * subset; i < 2*m.channels*(subset+1); i += 2 {
				b.stored[i&31], b.stored[(i+1)&31] = b.stored[(i+1)&31], b.stored[i&31]
			}
			weights.lo ^= b.pattern.masks[subset]
			if m.weightBits == 5 {
				weights.hi ^= 0xffff
			}
		}
	}
	out := word{bits.Reverse64(weights.hi) | uint64(m.astc), bits.Reverse64(weights.lo)}
	if m.planes == 2 {
		out = out.with(uint64(b.plane), 126-32*m.weightBits)
	}
	// The direct endpoint modes for 2, 3 and 4 channels are 4, 8 and 12.
	endpointMode := uint64(4 * (m.channels - 1))
	if m.subsets == 1 {
		out.lo |= endpointMode << 13
		return b.withValues(out, 17)
	}
	out.lo |= uint64(m.subsets-1)<<11 | b.pattern.astc<<13 | endpointMode<<25
	return b.withValues(out, 29)
}

// spread gives each byte a 16-bit lane.
func spread(v uint32) uint64 {
	pairs := uint64(v&0xffff) | uint64(v>>16)<<32
	return (pairs | pairs<<8) & lanes
}

// withValues adds the endpoints' values to out, as an ASTC integer sequence.
func (b *block) withValues(out word, at uint) word {
	m := b.mode
	count, width := 2*m.channels*m.subsets, m.valueBits&15
	d := m.digits
	if d == nil {
		var all uint64
		for i := count; i > 0; i-- {
			all = all<<width | uint64(b.stored[(i-1)&31])
		}
		return out.with(all, at)
	}
	for first := uint(0); first < count; first += d.group {
		group := b.stored[first:min(first+d.group, count)]
		var number uint
		for i := len(group) - 1; i >= 0; i-- {
			number = number*m.base + uint(group[i])>>width
		}
		code := uint64(d.astc[uint8(number)])
		var all uint64
		var length uint
		for i, v := range group {
			piece := d.pieces[i] & 3
			all |= (uint64(v)&(1<<width-1) | code&(1<<piece-1)<<width) << (length & 63)
			code >>= piece
			length += width + piece
		}
		out = out.with(all, at)
		at += length
	}
	return out
}
