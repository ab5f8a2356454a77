package blocks

import "math/bits"

// bc7Mode gives the bits of each field of a mode. A low bit is one more bit below all channels
// of an endpoint: each endpoint has its own, or the two of a subset share one.
type bc7Mode struct{ subsets, partition, rotation, selection, colour, alpha, ownLow, sharedLow, index, index2 int }

var bc7Modes = [8]bc7Mode{
	{3, 4, 0, 0, 4, 0, 1, 0, 3, 0},
	{2, 6, 0, 0, 6, 0, 0, 1, 3, 0},
	{3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
	{2, 6, 0, 0, 7, 0, 1, 0, 2, 0},
	{1, 0, 2, 1, 5, 6, 0, 0, 2, 3},
	{1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
	{1, 0, 0, 0, 7, 7, 1, 0, 4, 0},
	{2, 6, 0, 0, 5, 5, 1, 0, 2, 0},
}

// bptcWeights gives the weight of an index, by its number of bits.
var bptcWeights = [5][16]uint8{
	2: {0, 21, 43, 64},
	3: {0, 9, 18, 27, 37, 46, 55, 64},
	4: {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
}

// partitions2 has one bit for the subset of each texel, and partitions3 has two.
var (
	partitions2 = [64]uint16{
		0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000,
		0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c,
		0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660,
		0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22,
	}
	partitions3 = [64]uint32{
		0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
		0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
		0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
		0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
		0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
		0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
		0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
		0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254,
	}
)

// An anchor is the texel of a subset whose index is stored without its top bit, which is zero.
// That of the first subset is texel 0. These are the others, for each partition.
var (
	anchors2 = [64]uint8{
		15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2, 8, 2, 2, 8, 8, 15, 2, 8, 2, 2, 8, 8, 2, 2,
		15, 15, 6, 8, 2, 8, 15, 15, 2, 8, 2, 2, 2, 15, 15, 6, 6, 2, 6, 8, 15, 15, 2, 2, 15, 15, 15, 15, 15, 2, 2, 15,
	}
	anchors3 = [2][64]uint8{{
		3, 3, 15, 15, 8, 3, 15, 15, 8, 8, 6, 6, 6, 5, 3, 3, 3, 3, 8, 15, 3, 3, 6, 10, 5, 8, 8, 6, 8, 5, 15, 15,
		8, 15, 3, 5, 6, 10, 8, 15, 15, 3, 15, 5, 15, 15, 15, 15, 3, 15, 5, 5, 5, 8, 5, 10, 5, 10, 8, 13, 15, 12, 3, 3,
	}, {
		15, 8, 8, 3, 15, 15, 3, 8, 15, 15, 15, 15, 15, 15, 15, 8, 15, 8, 15, 3, 15, 8, 15, 8, 3, 15, 6, 10, 15, 15, 10, 8,
		15, 3, 15, 10, 10, 8, 9, 10, 6, 15, 8, 15, 3, 6, 6, 8, 15, 3, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3, 15, 15, 8,
	}}
)

// bptcPartition returns the subset of each texel, and a bit for each texel that is an anchor.
func bptcPartition(subsets, partition int) (subset [16]uint8, anchors int) {
	switch subsets {
	case 2:
		for i := range subset {
			subset[i] = uint8(partitions2[partition] >> i & 1)
		}
		anchors = 1 << anchors2[partition]
	case 3:
		for i := range subset {
			subset[i] = uint8(partitions3[partition] >> (2 * i) & 3)
		}
		anchors = 1<<anchors3[0][partition] | 1<<anchors3[1][partition]
	}
	return subset, anchors | 1
}

// takeWeights reads sixteen indices of n bits.
func (r *bitReader) takeWeights(n, anchors int) (weights [16]uint8) {
	for i := range weights {
		weights[i] = bptcWeights[n][r.take(n-anchors>>i&1)]
	}
	return weights
}

func decodeBC7(tile, src []byte) {
	if src[0] == 0 { // a reserved mode
		clear(tile)
		return
	}
	r, mode := readBlock(src), bits.TrailingZeros8(src[0])
	r.take(mode + 1)
	m := &bc7Modes[mode]
	subset, anchors := bptcPartition(m.subsets, r.take(m.partition))
	rotation, selection := r.take(m.rotation), r.take(m.selection)
	ends := m.takeEndpoints(&r)
	colour := r.takeWeights(m.index, anchors)
	alpha := colour
	if m.index2 != 0 {
		alpha = r.takeWeights(m.index2, anchors)
	}
	if selection != 0 {
		colour, alpha = alpha, colour
	}
	for i, s := range subset {
		a, b, t, w := &ends[2*s], &ends[2*s+1], tile[4*i:][:4], int(colour[i])
		t[0], t[1], t[2] = byte(between(a[0], b[0], w)), byte(between(a[1], b[1], w)), byte(between(a[2], b[2], w))
		t[3] = byte(between(a[3], b[3], int(alpha[i])))
		if rotation != 0 {
			t[3], t[rotation-1] = t[rotation-1], t[3]
		}
	}
}

func (m *bc7Mode) takeEndpoints(r *bitReader) (ends [6][4]int) {
	widths := [4]int{m.colour, m.colour, m.colour, m.alpha}
	for c, n := range widths {
		for e := range 2 * m.subsets {
			ends[e][c] = r.take(n)
		}
	}
	low, lowBits := 0, m.ownLow+m.sharedLow
	for e := range 2 * m.subsets {
		if m.ownLow != 0 || e%2 == 0 {
			low = r.take(lowBits)
		}
		for c, n := range widths {
			if n == 0 {
				ends[e][c] = 255
			} else {
				ends[e][c] = Expand(ends[e][c]<<lowBits|low, n+lowBits, 8)
			}
		}
	}
	return ends
}
