package blocks

import (
	"math"
	"slices"
	"sync"

	"github.com/resmgr/resmgr/pixel"
)

// astcCodes is the reverse of astcTables.
type astcCodes struct {
	colours [len(astcRanges)][256]uint8
	weights [astcWeightRanges][256]uint8
}

var sharedASTCCodes = sync.OnceValue(func() *astcCodes {
	t, c := sharedASTCTables(), new(astcCodes)
	for i, q := range astcRanges {
		c.colours[i] = nearestCodes(t.colours[i][:q.base<<q.bits], 255)
		if i < astcWeightRanges {
			c.weights[i] = nearestCodes(t.weights[i][:q.base<<q.bits], 64)
		}
	}
	return c
})

// put writes the integers of a range that are nearest to some values.
func (c *astcCodes) put(w *bitWriter, values []uint8, q astcRange, codes *[256]uint8) {
	group, packing := astcGroups[q.base], ASTCPacking(q.base)
	for some := range slices.Chunk(values, len(group)) {
		number := 0
		for _, v := range slices.Backward(some) {
			number = number*q.base + int(codes[v])>>q.bits
		}
		packed := int64(packing[number])
		for i, v := range some {
			w.put(int64(codes[v]), q.bits)
			w.put(packed, group[i])
			packed >>= group[i]
		}
	}
}

// astcMode is a way to share a block's bits between weights and endpoints.
type astcMode struct {
	astcGrid
	number       int
	colourRanges [4]int // by the number of channels less one, or -1
}

// astcEncoder makes blocks of one subset, with one plane of weights or two.
type astcEncoder struct {
	*astc
	codes *astcCodes
	// modes is by the number of planes less one, and then by grid, the coarsest first.
	modes  [2][astcGridSides][]astcMode
	texels []colour
	parts  [2][]colour
}

// The grids that are tried are square, but where the block is narrower than that.
const astcLeastSide, astcGridSides = 3, 6

func newASTCEncoder(f pixel.Format) *astcEncoder {
	e := &astcEncoder{astc: newASTC(f), codes: sharedASTCCodes()}
	n := e.width * e.height
	e.texels, e.parts = make([]colour, n), [2][]colour{make([]colour, n), make([]colour, n)}
	for number := range 2048 {
		g, legal := e.grid(number)
		side := max(g.width, g.height)
		if !legal || side < astcLeastSide+2-g.planes || side >= astcLeastSide+astcGridSides || g.width != min(side, e.width) || g.height != min(side, e.height) {
			continue
		}
		m := astcMode{astcGrid: g, number: number}
		for i := range m.colourRanges {
			m.colourRanges[i] = astcColourRange(2*i+2, 128-17-2*(g.planes-1)-g.size())
		}
		list := &e.modes[g.planes-1][side-astcLeastSide]
		*list = append(*list, m)
	}
	return e
}

func (e *astcEncoder) encode(dst, tile []byte) {
	readColours(e.texels, tile)
	flat, grey, opaque := true, true, true
	for _, t := range e.texels {
		flat, grey, opaque = flat && t == e.texels[0], grey && t.r == t.g && t.g == t.b, opaque && t.a == 255
	}
	if flat {
		le.PutUint64(dst, 0xfffffffffffffdfc)
		for i := range 8 {
			dst[8+i] = tile[i/2]
		}
		return
	}
	channels := []int{0, 1, 2, 3}
	if grey {
		channels = []int{0, 3}
	}
	if opaque {
		channels = channels[:len(channels)-1]
	}
	missed := e.try(dst, channels, -1, e.texels)
	if len(channels) == 1 || missed.sum() <= 8*int64(len(e.texels)) {
		return
	}
	apart := 3
	if opaque || !grey && missed.a == 0 {
		apart = missed.worst()
	}
	var second [16]byte
	splitChannel(e.parts[0], e.parts[1], e.texels, apart)
	miss := e.try(second[:], channels, apart, e.parts[:]...).sum()
	if apart != 3 { // a colour on a plane of its own errs in hue, which shows more
		miss *= 2
	}
	if miss < missed.sum() {
		copy(dst, second[:])
	}
}

// astcPlane holds weights from 0 to 64.
type astcPlane = [256]uint8

// choose returns the mode that promises the least error, and the weights of its grid.
func (e *astcEncoder) choose(channels int, planes [][]colour) (best *astcMode, grids [2]astcPlane) {
	var ideal, tried [2]astcPlane
	var lengths [2]int64 // of the lines, squared
	for p, texels := range planes {
		l := lineThrough(texels, 255)
		l.place(ideal[p][:], texels)
		lengths[p] = l.to.minus(l.from).dot(l.to.minus(l.from))
	}
	least := int64(math.MaxInt64)
	for _, modes := range &e.modes[len(planes)-1] {
		// Errors are the mean square of a texel, times 64². Rounding to a step adds a twelfth of its square.
		var mode *astcMode
		miss := least
		for i := range modes {
			if m, q := &modes[i], modes[i].colourRanges[channels-1]; q >= 0 {
				weight, end := astcRanges[m.weightRange].steps(), astcRanges[q].steps()
				if rounding := (lengths[0]+lengths[1])*(64*64/12)/(weight*weight) + 3*255*255*64*64/18/(end*end); rounding < miss {
					mode, miss = m, rounding
				}
			}
		}
		if mode == nil {
			continue
		}
		for p := range planes {
			miss += lengths[p] * e.shrink(&tried[p], &ideal[p], mode.astcGrid) / int64(len(e.texels))
		}
		if miss < least {
			best, grids, least = mode, tried, miss
		}
	}
	return best, grids
}

func (q astcRange) steps() int64 { return int64(q.base<<q.bits - 1) }

// shrink finds a grid for the texels' weights, and returns the sum of the squared errors.
func (e *astcEncoder) shrink(grid, ideal *astcPlane, g astcGrid) (miss int64) {
	if g.width == e.width && g.height == e.height {
		*grid = *ideal
		return 0
	}
	// Each pass gives every point the mean error of the texels that it has a share in. The first alone would blur.
	*grid = astcPlane{}
	taps := e.tapsOf(g)
	var shares [256]int32
	for pass := range 3 {
		var sums [256]int32
		for i := range taps {
			t, d := &taps[i], int32(ideal[i])
			if pass == 0 {
				for k, at := range t.at {
					shares[at] += int32(t.share[k])
				}
			} else {
				d -= int32(t.weight(grid))
			}
			if pass == 2 {
				miss += int64(d * d)
				continue
			}
			for k, at := range t.at {
				sums[at] += d * int32(t.share[k])
			}
		}
		if pass == 2 {
			break
		}
		for at := range g.width * g.height {
			// The second pass goes twice as far, which stands in for more passes.
			grid[at] = uint8(min(max((2*(int32(grid[at])*shares[at]+sums[at]<<pass)+shares[at])/(2*shares[at]), 0), 64))
		}
	}
	return miss
}

// try makes a block that stores some channels, and returns its errors. With two planes, the second has the channel apart.
func (e *astcEncoder) try(dst []byte, channels []int, apart int, planes ...[]colour) (missed colour) {
	m, grids := e.choose(len(channels), planes)
	q, taps, points := m.colourRanges[len(channels)-1], e.tapsOf(m.astcGrid), m.width*m.height
	round := func(v int64) int64 { return int64(e.colours[q][e.codes.colours[q][v]]) }
	var ends line
	var weights astcPlane
	var stored [64]uint8
	for p, texels := range planes {
		for i, w := range grids[p][:points] {
			grids[p][i] = e.weights[m.weightRange][e.codes.weights[m.weightRange][w]]
			stored[i*m.planes+p] = grids[p][i]
		}
		for i := range taps {
			weights[i] = uint8(taps[i].weight(&grids[p]))
		}
		l := lineFor(texels, weights[:], 255)
		l = line{l.from.each(round), l.to.each(round)}
		ends, missed = line{ends.from.plus(l.from), ends.to.plus(l.to)}, missed.plus(l.miss(texels, weights[:]))
	}
	if d := ends.to.minus(ends.from); d.r+d.g+d.b < 0 { // that order would mean another coding of the colours
		ends.from, ends.to = ends.to, ends.from
		for i, w := range stored {
			stored[i] = 64 - w
		}
	}
	var values [8]uint8
	from, to := ends.from.channels(), ends.to.channels()
	for i, c := range channels {
		values[2*i], values[2*i+1] = uint8(from[c]), uint8(to[c])
	}
	var low, high bitWriter
	low.put(int64(m.number|(len(channels)-1)<<15), 17)
	e.codes.put(&low, values[:2*len(channels)], astcRanges[q], &e.codes.colours[q])
	e.codes.put(&high, stored[:m.count()], astcRanges[m.weightRange], &e.codes.weights[m.weightRange])
	if m.planes == 2 {
		low.at = 128 - m.size() - 2
		low.put(int64(apart), 2)
	}
	top := high.reversed() // the weights run down from the top
	low.lo, low.hi = low.lo|top.lo, low.hi|top.hi
	low.store(dst)
	return missed
}
