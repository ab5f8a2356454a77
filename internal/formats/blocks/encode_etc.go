package blocks

import "encoding/binary"

// ETC1Halves is an ETC1 block but for its texels' indices. ETC2 reads ETC1 too.
type ETC1Halves struct {
	// Flip puts the halves above each other, and not side by side.
	Flip bool
	// Differential makes the colours 5 bits wide, and not 4. The second is then
	// stored as the nearest that is within -4 and 3 of the first.
	Differential bool
	Colors       [2][3]int32
	Tables       [2]uint8
}

// etc1Halves has the texels of each half, without and with Flip.
var etc1Halves = [2][2][8]uint8{
	{{0, 1, 4, 5, 8, 9, 12, 13}, {2, 3, 6, 7, 10, 11, 14, 15}},
	{{0, 1, 2, 3, 4, 5, 6, 7}, {8, 9, 10, 11, 12, 13, 14, 15}},
}

// EncodeETC1 encodes the colours of 16 RGBA8 texels as an ETC1 block.
func EncodeETC1(dst *[8]byte, texels *[64]byte) {
	var best ETC1Halves
	least := int32(1<<31 - 1)
	for _, flip := range [...]bool{false, true} {
		h := ETC1Halves{Flip: flip, Differential: true}
		h.Average(texels)
		for c, first := range h.Colors[0] {
			if delta := h.Colors[1][c] - first; delta < -4 || delta > 3 {
				h.Differential = false
				h.Average(texels)
				break
			}
		}
		if miss := h.chooseTable(texels, 0) + h.chooseTable(texels, 1); miss < least {
			best, least = h, miss
		}
	}
	best.Encode(dst, texels)
}

func (h *ETC1Halves) texels(half int) *[8]uint8 {
	if h.Flip {
		return &etc1Halves[1][half]
	}
	return &etc1Halves[0][half]
}

// color returns a half's colour in 8 bits.
func (h *ETC1Halves) color(half int) (r, g, b int32) {
	c := &h.Colors[half]
	if h.Differential {
		return c[0] * 33 >> 2, c[1] * 33 >> 2, c[2] * 33 >> 2
	}
	return c[0] * 17, c[1] * 17, c[2] * 17
}

// Average sets Colors to the mean of each half.
func (h *ETC1Halves) Average(texels *[64]byte) {
	top := uint32(15)
	if h.Differential {
		top = 31
	}
	for half := range h.Colors {
		var redBlue, green uint32
		for _, i := range h.texels(half) {
			texel := binary.LittleEndian.Uint32(texels[i&15*4:])
			redBlue += texel & 0xff00ff
			green += texel & 0xff00
		}
		for c, sum := range [...]uint32{redBlue & 0xffff, green >> 8, redBlue >> 16} {
			h.Colors[half][c] = int32((sum*top + 1020) / 2040)
		}
	}
}

// chooseTable sets a half's table, and returns the squared error that remains
// if no channel is clamped.
func (h *ETC1Halves) chooseTable(texels *[64]byte, half int) int32 {
	r, g, b := h.color(half)
	var brighter [8]int32
	var miss int32
	for k, i := range h.texels(half) {
		texel := texels[i&15*4:]
		x, y, z := int32(texel[0])-r, int32(texel[1])-g, int32(texel[2])-b
		miss += x*x + y*y + z*z
		brighter[k] = 2 * max(x+y+z, -x-y-z)
	}
	least := int32(1<<31 - 1)
	for table, steps := range &ETCModifiers {
		var change int32
		for _, v := range &brighter {
			change += min(steps[0]*(3*steps[0]-v), steps[1]*(3*steps[1]-v))
		}
		if change < least {
			least, h.Tables[half] = change, uint8(table)
		}
	}
	return miss + least
}

// Encode writes the block, with the nearest index for each texel.
func (h *ETC1Halves) Encode(dst *[8]byte, texels *[64]byte) {
	var head uint32
	for c, first := range h.Colors[0] {
		if h.Differential {
			delta := min(max(h.Colors[1][c]-first, -4), 3)
			h.Colors[1][c] = first + delta
			head = head<<8 | uint32(first<<3|delta&7)
		} else {
			head = head<<8 | uint32(first<<4|h.Colors[1][c])
		}
	}
	head = head<<8 | uint32(h.Tables[0])<<5 | uint32(h.Tables[1])<<2
	if h.Differential {
		head |= 2
	}
	if h.Flip {
		head |= 1
	}
	binary.BigEndian.PutUint32(dst[:], head)
	binary.BigEndian.PutUint32(dst[4:], h.indices(texels, 0)|h.indices(texels, 1))
}

// indices returns a half's bits of the indices. The upper 16 say that a texel is
// darker than the half's colour, and the lower 16 that it takes the large step.
func (h *ETC1Halves) indices(texels *[64]byte, half int) (indices uint32) {
	r, g, b := h.color(half)
	small, large := ETCModifiers[h.Tables[half]&7][0], ETCModifiers[h.Tables[half]&7][1]
	if min(r, g, b) >= large && max(r, g, b)+large <= 255 {
		middle, between := r+g+b, 3*(small+large)/2
		for _, i := range h.texels(half) {
			texel := texels[i&15*4:]
			v := int32(texel[0]) + int32(texel[1]) + int32(texel[2]) - middle
			indices |= (uint32(v)>>31<<16 | uint32(between-max(v, -v))>>31) << (transposed(int(i)) & 15)
		}
		return indices
	}
	// Clamping bends the line of four colours, so brightness is no guide. The
	// nearest colour c to texel t has the least c·c - 2c·t. All four of those
	// are found at once, two to a word, each above its index.
	var start, red, green, blue [2]uint64
	for index, step := range [...]int32{small, large, -small, -large} {
		x, y, z := uint64(min(max(r+step, 0), 255)), uint64(min(max(g+step, 0), 255)), uint64(min(max(b+step, 0), 255))
		word, shift := index>>1&1, index&1*32
		start[word] |= ((1<<20+x*x+y*y+z*z)<<2 | uint64(index)) << shift
		red[word] |= 8 * x << shift
		green[word] |= 8 * y << shift
		blue[word] |= 8 * z << shift
	}
	for _, i := range h.texels(half) {
		texel := texels[i&15*4:]
		x, y, z := uint64(texel[0]), uint64(texel[1]), uint64(texel[2])
		up, down := start[0]-x*red[0]-y*green[0]-z*blue[0], start[1]-x*red[1]-y*green[1]-z*blue[1]
		index := min(uint32(up), uint32(up>>32), uint32(down), uint32(down>>32))
		indices |= (index&2<<15 | index&1) << (transposed(int(i)) & 15)
	}
	return indices
}

// eacSteps is EACModifiers with each table in ascending order.
var eacSteps = func() (steps [16][8]int32) {
	for table, modifiers := range EACModifiers {
		for i := range 4 {
			steps[table][3-i], steps[table][4+i] = int32(modifiers[i]), int32(modifiers[4+i])
		}
	}
	return steps
}()

// EncodeEAC encodes one channel of 16 RGBA8 texels as an EAC block. Its
// multiplier is never 0, so the block means the same as ETC2's alpha and as an
// unsigned 11-bit channel.
func EncodeEAC(dst *[8]byte, texels *[64]byte, channel int) {
	EncodeEACWith(dst, texels, channel, 0, 0)
}

// EncodeEACWith is EncodeEAC for a caller that knows a good table and
// multiplier, both below 16. A multiplier of 0 has both searched for.
func EncodeEACWith(dst *[8]byte, texels *[64]byte, channel int, table, multiplier int32) {
	low, high := channelRange(texels, channel)
	// Table 13 has every step from -3 to 2.
	const exact = 13
	var best uint64
	switch {
	case low == high:
		best = uint64(low)<<56 | 1<<52 | exact<<48 | 0o4444444444444444
	case high-low <= 5:
		best, _ = eacFit(texels, channel, min(low+3, 255), exact, 1)
	case multiplier != 0:
		best, _ = eacFit(texels, channel, eacBase(low, high, table), table, multiplier)
	default:
		least := int32(1<<31 - 1)
		for _, table := range [...]int32{2, 8, 11, exact, 7, 0} {
			span := eacSteps[table][7] - eacSteps[table][0]
			multiplier := min(max((high-low+span/2)/span, 1), 15)
			if block, miss := eacFit(texels, channel, eacBase(low, high, table), table, multiplier); miss < least {
				best, least = block, miss
			}
		}
	}
	binary.BigEndian.PutUint64(dst[:], best)
}

// eacBase returns the base that centres a table on the values from low to high.
func eacBase(low, high, table int32) int32 {
	steps := &eacSteps[table&15]
	span := steps[7] - steps[0]
	return low + (span/2-(high-low)*steps[0])/span
}

// eacFit returns the block with the nearest indices, and its squared error.
func eacFit(texels *[64]byte, channel int, base, table, multiplier int32) (block uint64, miss int32) {
	var values, between [8]int32
	for i, step := range &eacSteps[table&15] {
		values[i] = min(max(base+step*multiplier, 0), 255)
	}
	for i := range 7 {
		between[i] = (values[i] + values[i+1]) >> 1
	}
	block = uint64(base<<8 | multiplier<<4 | table)
	for i := range 16 {
		v := int32(texels[(4*transposed(i)+channel)&63])
		rank := (between[3] - v) >> 31 & 4
		rank |= (between[rank|1] - v) >> 31 & 2
		rank |= (between[rank&7] - v) >> 31 & 1
		v -= values[rank&7]
		miss += v * v
		block = block<<3 | uint64(rank)
	}
	// The four steps below the base are numbered downwards.
	return block ^ ^block&0o4444444444444444>>2*3, miss
}
