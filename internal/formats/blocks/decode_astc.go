package blocks

import "github.com/resmgr/resmgr/pixel"

func isASTC(f pixel.Format) bool { return f >= pixel.ASTC4x4 && f <= pixel.ASTC12x12SRGB }

// astc decodes blocks of one size. Package pixel has only the formats of low dynamic range,
// in which a colour of high range is an error.
type astc struct {
	*astcTables
	width, height int
	srgb          bool
	taps          [13][13][]astcTap // by the width and height of a grid, made when first needed
}

func newASTC(f pixel.Format) *astc {
	w, h, _ := f.Block()
	return &astc{astcTables: sharedASTCTables(), width: w, height: h, srgb: f.SRGB()}
}

var astcError = []byte{255, 0, 255, 255}

// astcGrid is the grid of weights that is stretched over a block. With two planes, one channel has weights of its own.
type astcGrid struct{ width, height, planes, weightRange int }

func (g astcGrid) count() int { return g.width * g.height * g.planes }
func (g astcGrid) size() int  { return astcRanges[g.weightRange].size(g.count()) }

// grid decodes a block's first eleven bits, and reports whether they are legal.
func (d *astc) grid(mode int) (g astcGrid, legal bool) {
	a, b, precise, precision := mode>>5&3, mode>>7&3, mode>>9&1, mode>>4&1
	g.planes = 1 + mode>>10
	if mode&3 != 0 {
		precision |= mode & 3 << 1
		switch kind := mode >> 2 & 3; {
		case kind < 2:
			g.width, g.height = b+4+4*kind, a+2
		case kind == 2:
			g.width, g.height = a+2, b+8
		case b < 2:
			g.width, g.height = a+2, b+6
		default:
			g.width, g.height = b, a+2
		}
	} else {
		precision |= mode >> 2 & 3 << 1
		switch {
		case b == 0:
			g.width, g.height = 12, a+2
		case b == 1:
			g.width, g.height = a+2, 12
		case b == 2:
			g.width, g.height, g.planes, precise = a+6, mode>>9+6, 1, 0
		case a < 2:
			g.width, g.height = 6+4*a, 10-4*a
		}
	}
	g.weightRange = precision - 2 + 6*precise
	return g, precision >= 2 && g.width <= d.width && g.height <= d.height && g.count() <= 64 && g.size() >= 24 && g.size() <= 96
}

// astcTap says which four weights of a grid make a texel's, and their shares in sixteenths.
type astcTap struct{ at, share [4]uint8 }

func (t *astcTap) weight(grid *[256]uint8) int {
	return (int(grid[t.at[0]])*int(t.share[0]) + int(grid[t.at[1]])*int(t.share[1]) +
		int(grid[t.at[2]])*int(t.share[2]) + int(grid[t.at[3]])*int(t.share[3]) + 8) >> 4
}

func (d *astc) tapsOf(g astcGrid) []astcTap {
	taps := &d.taps[g.width][g.height]
	if *taps != nil {
		return *taps
	}
	place := func(i, texels, points int) (whole, sixteenths int) {
		at := ((1024+texels/2)/(texels-1)*i*(points-1) + 32) >> 6
		return at >> 4, at & 15
	}
	*taps = make([]astcTap, d.width*d.height)
	for i := range *taps {
		x, right := place(i%d.width, d.width, g.width)
		y, down := place(i/d.width, d.height, g.height)
		at, row, both := uint8(y*g.width+x), uint8(g.width), (right*down+8)>>4
		(*taps)[i] = astcTap{
			[4]uint8{at, at + 1, at + row, at + row + 1},
			[4]uint8{uint8(16 - right - down + both), uint8(right - both), uint8(down - both), uint8(both)},
		}
	}
	return *taps
}

// astcColours is what a block says between its mode and its weights.
type astcColours struct {
	subsets, seed int
	apart         int          // the channel that the second plane is for, or -1
	ends          [4][2][4]int // by subset, endpoint and channel
}

func (d *astc) decode(tile, src []byte) {
	block := readBlock(src)
	if block.lo&0x1ff == 0x1fc {
		decodeASTCSolid(tile, block)
		return
	}
	var colours astcColours
	g, legal := d.grid(int(block.lo & 0x7ff))
	if !legal || !d.readColours(&colours, block, g) {
		fillTile(tile, astcError)
		return
	}
	var planes [2][256]uint8
	d.take(planes[0][:g.count()], block.reversed().field(0, g.size()), astcRanges[g.weightRange], &d.weights[g.weightRange])
	if g.planes == 2 {
		for i := range g.width * g.height {
			planes[0][i], planes[1][i] = planes[0][2*i], planes[0][2*i+1]
		}
	}
	var subset [mostTexels]uint8
	if colours.subsets > 1 {
		d.partition(&subset, colours.subsets, colours.seed)
	}
	taps := d.tapsOf(g)
	for i := range taps {
		a, b, t, w := &colours.ends[subset[i]][0], &colours.ends[subset[i]][1], tile[4*i:][:4], taps[i].weight(&planes[0])
		t[0], t[1] = byte(between(a[0], b[0], w)>>8), byte(between(a[1], b[1], w)>>8)
		t[2], t[3] = byte(between(a[2], b[2], w)>>8), byte(between(a[3], b[3], w)>>8)
		if c := colours.apart; c >= 0 {
			t[c] = byte(between(a[c], b[c], taps[i].weight(&planes[1])) >> 8)
		}
	}
}

// decodeASTCSolid decodes a block of one colour, which also says how far around it that colour goes on.
func decodeASTCSolid(tile []byte, block bitReader) {
	colour := []byte{byte(block.hi >> 8), byte(block.hi >> 24), byte(block.hi >> 40), byte(block.hi >> 56)}
	highRange, unbounded := block.take(12)>>9&1 != 0, block.lo<<12 == 1<<64-1<<12
	left, right, top, bottom := block.take(13), block.take(13), block.take(13), block.take(13)
	if highRange || !unbounded && (left >= right || top >= bottom) {
		colour = astcError
	}
	fillTile(tile, colour)
}

// readColours gives the endpoints in 16 bits, and reports whether they are legal.
func (d *astc) readColours(c *astcColours, block bitReader, g astcGrid) bool {
	r, start, end := block, 17, 128-g.size()
	c.subsets, c.apart = r.take(13)>>11+1, -1
	mixed := 0
	if c.subsets > 1 {
		c.seed, mixed, start = r.take(10), r.take(2), 29
	}
	mode := r.take(4)
	modes := [4]int{mode, mode, mode, mode}
	if mixed != 0 { // each subset has a bit for its class, and then each has two for its mode in that
		end -= 3*c.subsets - 4
		all := mode | int(block.field(end, 3*c.subsets-4).lo)<<4
		for s := range c.subsets {
			modes[s] = (mixed-1+all>>s&1)<<2 | all>>(c.subsets+2*s)&3
		}
	}
	if g.planes == 2 {
		end -= 2
		c.apart = int(block.field(end, 2).lo)
	}
	count := 0
	for _, mode := range modes[:c.subsets] {
		count += mode>>2*2 + 2
	}
	q := astcColourRange(count, end-start)
	if q < 0 || count > 18 || g.planes == 2 && c.subsets == 4 {
		return false
	}
	var values [18 + 8]uint8
	d.take(values[:count], block.field(start, astcRanges[q].size(count)), astcRanges[q], &d.colours[q])
	rest := values[:]
	for s, mode := range modes[:c.subsets] {
		c.ends[s], rest = astcEndpoints(mode, rest), rest[mode>>2*2+2:]
		for i := range 8 {
			if v := &c.ends[s][i/4][i%4]; d.srgb {
				*v = clamp8(*v)<<8 | 0x80
			} else {
				*v = clamp8(*v) * 0x101
			}
		}
	}
	return true
}

// astcEndpoints returns a subset's two colours, not yet clamped. Most modes store a pair for each channel.
func astcEndpoints(mode int, v []uint8) [2][4]int {
	a, b := [4]int{3: 255}, [4]int{3: 255}
	for c := range mode>>2 + 1 {
		a[c], b[c] = int(v[2*c]), int(v[2*c+1])
		if mode == 5 || mode == 9 || mode == 13 { // a base, whose top bit is kept with the offset
			a[c] = a[c]>>1 | b[c]&0x80
			b[c] = a[c] + signExtend(b[c]>>1, 6)
		}
	}
	grey := func(level, alpha int) [4]int { return [4]int{level, level, level, alpha} }
	switch mode {
	case 0:
		return [2][4]int{grey(a[0], 255), grey(b[0], 255)}
	case 1:
		level := a[0]>>2 | b[0]&0xc0
		return [2][4]int{grey(level, 255), grey(level+b[0]&63, 255)}
	case 4, 5:
		return [2][4]int{grey(a[0], a[1]), grey(b[0], b[1])}
	case 6, 10: // a colour, a scale that darkens it, and perhaps two alphas
		red, green, blue, scale := a[0], b[0], a[1], b[1]
		if mode == 6 {
			a[2], b[2] = 255, 255
		}
		return [2][4]int{{red * scale >> 8, green * scale >> 8, blue * scale >> 8, a[2]}, {red, green, blue, b[2]}}
	case 8, 9, 12, 13:
		if b[0]+b[1]+b[2] >= a[0]+a[1]+a[2] {
			return [2][4]int{a, b}
		}
		towardsBlue := func(c [4]int) [4]int { return [4]int{(c[0] + c[2]) >> 1, (c[1] + c[2]) >> 1, c[2], c[3]} }
		return [2][4]int{towardsBlue(b), towardsBlue(a)}
	}
	return [2][4]int{{255, 0, 255, 255}, {255, 0, 255, 255}}
}

// partition gives each texel its subset: a hash of the seed makes a sawtooth for each, and the highest wins.
func (d *astc) partition(subset *[mostTexels]uint8, subsets, seed int) {
	h := uint32(seed + (subsets-1)*1024)
	h ^= h >> 15
	h *= 1<<32 + 1 - 1<<17
	h *= (1 + 1<<7) * (1 + 1<<4)
	h ^= h >> 5
	h *= 1 + 1<<16
	h ^= h >> 7
	h ^= h >> 3
	h ^= h << 6
	h ^= h >> 17
	shiftX, shiftY, scale := 5, 5-seed>>1&1, uint32(1)
	if subsets == 3 {
		shiftX = 6
	}
	if seed&1 != 0 {
		shiftX, shiftY = shiftY, shiftX
	}
	if d.width*d.height < 31 {
		scale = 2
	}
	var highest [mostTexels]uint32
	for s := range subsets {
		sx, sy := h>>(8*s)&15, h>>(8*s+4)&15
		sx, sy = sx*sx>>shiftX*scale, sy*sy>>shiftY*scale
		for y := range d.height {
			for x := range d.width {
				if i, v := y*d.width+x, (sx*uint32(x)+sy*uint32(y)+h>>(14-4*s))&63; v > highest[i] {
					highest[i], subset[i] = v, uint8(s)
				}
			}
		}
	}
}
