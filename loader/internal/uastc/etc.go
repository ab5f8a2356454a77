package uastc

import "github.com/resmgr/resmgr/internal/formats/blocks"

// etc1 encodes the block's texels with the choices that its encoder left in it.
func (b *block) etc1(dst *[8]byte, texels *[64]byte) {
	if b.solid() {
		hints := b.raw.lo >> 37
		h := blocks.ETC1Halves{Differential: hints&1 != 0}
		top := int32(15 + hints&1<<4)
		color, table := [3]int32{int32(hints>>6) & top, int32(hints>>11) & top, int32(hints>>16) & top}, uint8(hints>>1&7)
		h.Colors, h.Tables = [2][3]int32{color, color}, [2]uint8{table, table}
		h.Encode(dst, texels)
		return
	}
	hints := b.raw.lo >> (b.mode.etcAt & 63)
	h := blocks.ETC1Halves{Flip: hints&1 != 0, Differential: hints&2 != 0, Tables: [2]uint8{uint8(hints >> 2 & 7), uint8(hints >> 5 & 7)}}
	h.Average(texels)
	if b.mode.biasAt != 0 {
		top := int32(15 + hints&2<<3)
		for half, deltas := range &biases[hints>>8&31] {
			for c, delta := range deltas {
				h.Colors[half][c] = biased(h.Colors[half][c], int32(delta), top)
			}
		}
	}
	h.Encode(dst, texels)
}

// biases has what each value of the bias hint adds to the colours of the halves.
var biases = func() [32][2][3]int8 {
	table := [32][2][3]int8{
		2: {{-1, 0, 0}}, 5: {{0, -1, 0}}, 6: {{0, 0, -1}},
		7: {{1, 0, 0}}, 11: {{0, 1, 0}}, 15: {{0, 0, 1}},
		18: {1: {-1, 0, 0}}, 19: {1: {0, -1, 0}}, 20: {1: {0, 0, -1}},
		21: {1: {1, 0, 0}}, 24: {1: {0, 1, 0}}, 8: {1: {0, 0, 1}},
		10: {{-2, -2, -2}, {-2, -2, -2}}, 28: {{1, 1, 1}, {-1, -1, -1}},
		27: {{-1, -1, -1}}, 31: {{1, 1, 1}}, 30: {1: {-1, -1, -1}}, 29: {1: {1, 1, 1}},
	}
	// Any other value has a base-3 digit for each channel, the same for both halves.
	for i := range int8(len(table)) {
		if table[i] == [2][3]int8{} {
			deltas := [3]int8{i%3 - 1, i/3%3 - 1, i/9 - 1}
			table[i] = [2][3]int8{deltas, deltas}
		}
	}
	return table
}()

// biased adds delta to v. At the ends of the range, each delta gets a different
// value that is inside it.
func biased(v, delta, top int32) int32 {
	switch {
	case v == top:
		return v + delta - 1
	case v == 0 && delta != -2:
		return delta + 1
	case v+delta < 0:
		return 3
	}
	return v + delta
}

// eacAlpha encodes the alpha half of an ETC2 block, likewise with the block's hints.
func (b *block) eacAlpha(dst *[8]byte, texels *[64]byte) {
	// Modes with no such hints have one alpha, for which the hints are not used.
	hints := int32(b.raw.lo >> (b.mode.eacAt & 63))
	blocks.EncodeEACWith(dst, texels, 3, hints&15, hints>>4&15)
}
