package blocks

import "encoding/binary"

// ETCModifiers gives the small and the large step of each table of ETC.
var ETCModifiers = [8][2]int32{{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}}

var etcDistances = [8]int{3, 6, 11, 16, 23, 32, 41, 64}

// EACModifiers gives the step of each index, in each table of EAC.
var EACModifiers = [16][8]int{
	{-3, -6, -9, -15, 2, 5, 8, 14}, {-3, -7, -10, -13, 2, 6, 9, 12}, {-2, -5, -8, -13, 1, 4, 7, 12}, {-2, -4, -6, -13, 1, 3, 5, 12},
	{-3, -6, -8, -12, 2, 5, 7, 11}, {-3, -7, -9, -11, 2, 6, 8, 10}, {-4, -7, -8, -11, 3, 6, 7, 10}, {-3, -5, -8, -11, 2, 4, 7, 10},
	{-2, -6, -8, -10, 1, 5, 7, 9}, {-2, -5, -8, -10, 1, 4, 7, 9}, {-2, -4, -8, -10, 1, 3, 7, 9}, {-2, -5, -7, -10, 1, 4, 6, 9},
	{-3, -4, -7, -10, 2, 3, 6, 9}, {-1, -2, -3, -10, 0, 1, 2, 9}, {-4, -6, -8, -9, 3, 5, 7, 8}, {-3, -5, -7, -9, 2, 4, 6, 8},
}

// etcWord is a block of ETC2 or EAC. Its texels are in column order.
type etcWord uint64

func (w etcWord) bits(at, n int) int { return int(w >> at & (1<<n - 1)) }

// etcColour is a base colour, of eight bits in each channel.
type etcColour [3]int

func etcColourOf(r, g, b, bits int) etcColour {
	return etcColour{Expand(r, bits, 8), Expand(g, bits, 8), Expand(b, bits, 8)}
}

func (c etcColour) plus(n int) uint32 { return opaque(c[0]+n, c[1]+n, c[2]+n) }

func (c etcColour) palette(table int, holes bool) [4]uint32 {
	small, large := int(ETCModifiers[table][0]), int(ETCModifiers[table][1])
	if holes {
		small = 0
	}
	return [4]uint32{c.plus(small), c.plus(large), c.plus(-small), c.plus(-large)}
}

// decodeETC2 decodes the colours. With one bit of alpha, the bit that otherwise chooses
// the individual mode says that the block has holes.
func decodeETC2(tile, src []byte, oneBitAlpha bool) {
	w := etcWord(binary.BigEndian.Uint64(src))
	flag := w.bits(33, 1) == 0
	holes := flag && oneBitAlpha
	r, g, b := w.bits(59, 5), w.bits(51, 5), w.bits(43, 5)
	r2, g2, b2 := r+signExtend(w.bits(56, 3), 3), g+signExtend(w.bits(48, 3), 3), b+signExtend(w.bits(40, 3), 3)
	var halves [2][4]uint32
	switch { // a second colour that is out of range chooses one of the modes that ETC2 adds
	case flag && !oneBitAlpha:
		halves[0] = etcColourOf(w.bits(60, 4), w.bits(52, 4), w.bits(44, 4), 4).palette(w.bits(37, 3), false)
		halves[1] = etcColourOf(w.bits(56, 4), w.bits(48, 4), w.bits(40, 4), 4).palette(w.bits(34, 3), false)
	case uint(r2) > 31:
		halves[0] = w.paletteT()
		halves[1] = halves[0]
	case uint(g2) > 31:
		halves[0] = w.paletteH()
		halves[1] = halves[0]
	case uint(b2) > 31:
		w.decodePlanar(tile)
		return
	default:
		halves[0] = etcColourOf(r, g, b, 5).palette(w.bits(37, 3), holes)
		halves[1] = etcColourOf(r2, g2, b2, 5).palette(w.bits(34, 3), holes)
	}
	if holes {
		halves[0][2], halves[1][2] = 0, 0
	}
	split := 3 - 2*w.bits(32, 1) // the bit of a texel's number that says which half it is in
	for i := range 16 {
		le.PutUint32(tile[4*transposed(i):], halves[i>>split&1][w>>(15+i)&2|w>>i&1])
	}
}

// transposed turns a texel's number in column order into that in row order, and back.
func transposed(i int) int { return i&3<<2 | i>>2 }

func (w etcWord) paletteT() [4]uint32 {
	a := etcColourOf(w.bits(59, 2)<<2|w.bits(56, 2), w.bits(52, 4), w.bits(48, 4), 4)
	b := etcColourOf(w.bits(44, 4), w.bits(40, 4), w.bits(36, 4), 4)
	d := etcDistances[w.bits(34, 2)<<1|w.bits(32, 1)]
	return [4]uint32{a.plus(0), b.plus(d), b.plus(0), b.plus(-d)}
}

func (w etcWord) paletteH() [4]uint32 {
	r, g, b := w.bits(59, 4), w.bits(56, 3)<<1|w.bits(52, 1), w.bits(51, 1)<<3|w.bits(47, 3)
	index := w.bits(34, 1)<<2 | w.bits(32, 1)<<1
	if r<<8|g<<4|b >= w.bits(35, 12) { // the order of the colours is the last bit
		index++
	}
	first, second, d := etcColourOf(r, g, b, 4), etcColourOf(w.bits(43, 4), w.bits(39, 4), w.bits(35, 4), 4), etcDistances[index]
	return [4]uint32{first.plus(d), first.plus(-d), second.plus(d), second.plus(-d)}
}

func (w etcWord) decodePlanar(tile []byte) {
	colour := func(r, g, b int) etcColour { return etcColour{Expand(r, 6, 8), Expand(g, 7, 8), Expand(b, 6, 8)} }
	origin := colour(w.bits(57, 6), w.bits(56, 1)<<6|w.bits(49, 6), w.bits(48, 1)<<5|w.bits(43, 2)<<3|w.bits(39, 3))
	right := colour(w.bits(34, 5)<<1|w.bits(32, 1), w.bits(25, 7), w.bits(19, 6))
	below := colour(w.bits(13, 6), w.bits(6, 7), w.bits(0, 6))
	for i := range 16 {
		var texel etcColour
		for c, o := range origin {
			texel[c] = (i%4*(right[c]-o) + i/4*(below[c]-o) + 4*o + 2) >> 2
		}
		le.PutUint32(tile[4*i:], texel.plus(0))
	}
}

func (w etcWord) eacModifier(i int) int { return EACModifiers[w.bits(48, 4)][w.bits(45-3*i, 3)] }

// decodeEACAlpha fills the first channel of a tile of RGBA8.
func decodeEACAlpha(tile, src []byte) {
	w := etcWord(binary.BigEndian.Uint64(src))
	for i := range 16 {
		tile[4*transposed(i)] = byte(clamp8(int(src[0]) + w.bits(52, 4)*w.eacModifier(i)))
	}
}

// decodeEAC11 fills the first channel of a tile of RGBA16F.
func decodeEAC11(tile, src []byte, signed bool) {
	w := etcWord(binary.BigEndian.Uint64(src))
	base, step, least, most := int(src[0])*8+4, max(w.bits(52, 4)*8, 1), 0, 2047
	if signed {
		base, least, most = max(int(int8(src[0])), -127)*8, -1023, 1023
	}
	for i := range 16 {
		le.PutUint16(tile[8*transposed(i):], halfOf(min(max(base+step*w.eacModifier(i), least), most), most))
	}
}
