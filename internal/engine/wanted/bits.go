package wanted

import "math/bits"

// Bits has a bit for each tile, as the feedback buffer does.
type Bits []uint32

// NewBits returns so many clear bits.
func NewBits(count int) Bits { return make(Bits, (count+31)/32) }

// Has reports whether a tile's bit is set.
func (b Bits) Has(tile int) bool { return b[tile>>5]>>(tile&31)&1 != 0 }

// Put sets or clears a tile's bit.
func (b Bits) Put(tile int, on bool) {
	if on {
		b[tile>>5] |= 1 << (tile & 31)
	} else {
		b[tile>>5] &^= 1 << (tile & 31)
	}
}

// Next returns the first tile in a range whose bit is set, or else the range's end.
func (b Bits) Next(from, end int) int {
	for ; from < end; from = from | 31 + 1 {
		if word := b[from>>5] >> (from & 31); word != 0 {
			return min(from+bits.TrailingZeros32(word), end)
		}
	}
	return end
}

// Fill sets the bits of a range of tiles.
func (b Bits) Fill(from, end int) {
	for ; from < end; from = from | 31 + 1 {
		b[from>>5] |= uint32(1<<min(end-from, 32)-1) << (from & 31)
	}
}
