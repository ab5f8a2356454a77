package uastc

import "encoding/binary"

// lanes covers the low byte of each of four 16-bit lanes.
const lanes = 0x00ff00ff00ff00ff

// word is 128 bits, numbered from the lowest of lo.
type word struct{ lo, hi uint64 }

// from returns the 64 bits that start at bit n, which is not 0.
func (w word) from(n uint) uint64 {
	if n >= 64 {
		return w.hi >> (n & 63)
	}
	return w.lo>>(n&63) | w.hi<<(-n&63)
}

// with returns w with v added at bit n, which is not 0.
func (w word) with(v uint64, n uint) word {
	if n >= 64 {
		return word{w.lo, w.hi | v<<(n&63)}
	}
	return word{w.lo | v<<(n&63), w.hi | v>>(-n&63)}
}

func (w word) store(dst []byte) {
	binary.LittleEndian.PutUint64(dst[8:], w.hi)
	binary.LittleEndian.PutUint64(dst, w.lo)
}

// block is an unpacked block. If it has one colour, only raw and mode are set.
type block struct {
	raw     word
	mode    *mode
	pattern *pattern
	// plane is the channel that takes the second weight of each texel.
	plane uint
	// stored has the endpoints' values as stored: low and high for each channel
	// of each subset.
	stored [32]uint8
	// ends has the same in 8 bits, for R, G, B and A, with a word to a subset.
	ends [4]uint64
	// weights has the omitted bits put back. Only mode 18 reaches into hi.
	weights word
}

func (b *block) solid() bool { return b.mode.channels == 0 }

// color returns the RGBA of a solid block.
func (b *block) color() uint32 { return uint32(b.raw.lo >> 5) }

// unpack reports whether the block is valid.
func (b *block) unpack(raw word, m *mode) bool {
	b.raw, b.mode = raw, m
	if m == nil || b.solid() {
		return m != nil
	}
	choice := raw.lo >> (m.choiceAt & 63)
	if choice&m.patternMask >= uint64(len(m.patterns)) {
		return false
	}
	p := &m.patterns[choice&m.patternMask]
	b.pattern = p
	b.plane = uint(choice&m.planeMask | 3&^m.planeMask)

	// Adding the bits above a place to themselves opens a gap there.
	w := raw.from(m.weightsAt)
	w += w & p.anchors[0]
	w += w & p.anchors[1]
	w += w & p.anchors[2]
	b.weights = word{lo: w & m.weightsMask}
	if m.weightBits == 5 {
		b.weights.hi = raw.hi >> 48
	}
	b.unpackEnds()
	return true
}

func (b *block) unpackEnds() {
	m := b.mode
	var digits uint64
	if d := m.digits; d != nil {
		for numbers, at := b.raw.lo>>(m.digitsAt&63)&m.digitsMask, uint(0); numbers != 0; numbers, at = numbers>>(d.bits&63), at+3*d.group {
			digits |= uint64(d.split[uint8(numbers&(1<<(d.bits&63)-1))]) << (at & 63)
		}
	}
	values, bits := b.raw.from(m.valuesAt), m.valueBits&63
	mask := uint64(1)<<bits - 1
	n := uint(0)
	for subset := range m.subsets {
		// Values come in at the top, so that no shift varies.
		var ends uint64
		for last := n + 2*m.channels; n < last; n++ {
			v := uint8(digits&7<<bits | values&mask)
			digits, values = digits>>3, values>>bits
			b.stored[n&31] = v
			ends = ends>>8 | uint64(m.values[v])<<56
		}
		switch m.channels {
		case 2:
			ends |= ends >> 32 & 0xffff * 0x10001
		case 3:
			ends = ends>>16 | 0xffff<<48
		}
		b.ends[subset&3] = ends
	}
}

// halves returns the weights of the first eight texels and of the last.
func (b *block) halves() [2]uint64 {
	return [2]uint64{b.weights.lo, b.weights.from(8 * b.mode.weightBits * b.mode.planes)}
}

// decode writes the block's texels as RGBA8. All four channels of a texel are
// worked on at once, in the lanes of a word.
func (b *block) decode(texels *[64]byte) {
	m := b.mode
	if b.solid() {
		for i := 0; i < 64; i += 8 {
			binary.LittleEndian.PutUint64(texels[i:], uint64(b.color())*(1<<32+1))
		}
		return
	}
	bits := m.weightBits & 7
	mask := (uint64(1)<<bits - 1) & 31
	ends := swapGreenAndBlue(b.ends[0])
	low, high := ends&lanes, ends>>8&lanes
	switch {
	case m.planes == 2:
		apart := swapGreenAndBlue(0xffff << (16 * b.plane & 63))
		start, first, second := low<<6, high&^apart-low&^apart, high&apart-low&apart
		for i, w := 0, b.weights.lo; i <= 60; i += 4 {
			sum := start + first*uint64(m.weights[w&mask])
			w >>= bits
			sum += second * uint64(m.weights[w&mask])
			w >>= bits
			binary.LittleEndian.PutUint32(texels[i:i+4], narrow(sum))
		}
	case bits <= 3:
		// There are fewer colours than texels, or as many.
		var palette [32]uint32
		for subset := range m.subsets {
			ends := swapGreenAndBlue(b.ends[subset&3])
			start, slope := ends&lanes<<6, ends>>8&lanes-ends&lanes
			for w := range mask + 1 {
				palette[(uint64(subset)+w<<2)&31] = narrow(start + slope*uint64(m.weights[w&31]))
			}
		}
		for i, w, subsets := 0, b.weights.lo, uint64(b.pattern.subsets); i <= 60; i += 4 {
			binary.LittleEndian.PutUint32(texels[i:i+4], palette[(subsets&3+w&mask<<2)&31])
			w, subsets = w>>bits, subsets>>2
		}
	default:
		start, slope := low<<6, high-low
		for half, w := range b.halves() {
			out := (*[32]byte)(texels[32*half:])
			for i := 0; i <= 28; i += 4 {
				binary.LittleEndian.PutUint32(out[i:i+4], narrow(start+slope*uint64(m.weights[w&mask])))
				w >>= bits
			}
		}
	}
}

// swapGreenAndBlue puts the lanes in the order from which one shift packs them.
func swapGreenAndBlue(v uint64) uint64 {
	differ := (v ^ v>>16) & 0xffff0000
	return v ^ differ ^ differ<<16
}

// narrow turns weighted sums of 8-bit endpoints, in lanes R, B, G and A, into a
// texel. ASTC interpolates 16-bit endpoints, which makes each (257×sum+32)>>14.
func narrow(sum uint64) uint32 {
	v := (sum + (sum+0x0020002000200020)>>8&lanes) >> 6 & lanes
	return uint32(v | v>>24)
}
