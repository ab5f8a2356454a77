package blocks

import "math/bits"

// The encoders of BC6H, BC7 and ASTC fit a line through a block's colours.
// They use integers alone, so that every processor gives the same bytes.

// colour has fields and no elements, since the compiler keeps only those in registers.
type colour struct{ r, g, b, a int64 }

func (c colour) plus(d colour) colour  { return colour{c.r + d.r, c.g + d.g, c.b + d.b, c.a + d.a} }
func (c colour) minus(d colour) colour { return colour{c.r - d.r, c.g - d.g, c.b - d.b, c.a - d.a} }
func (c colour) times(n int64) colour  { return colour{c.r * n, c.g * n, c.b * n, c.a * n} }
func (c colour) dot(d colour) int64    { return c.r*d.r + c.g*d.g + c.b*d.b + c.a*d.a }
func (c colour) by(d colour) colour    { return colour{c.r * d.r, c.g * d.g, c.b * d.b, c.a * d.a} }
func (c colour) shifted(n int) colour  { return colour{c.r >> n, c.g >> n, c.b >> n, c.a >> n} }
func (c colour) channels() [4]int64    { return [4]int64{c.r, c.g, c.b, c.a} }
func (c colour) largest() int64        { return max(c.r, c.g, c.b, c.a, -c.r, -c.g, -c.b, -c.a) }

func (c colour) each(f func(int64) int64) colour { return colour{f(c.r), f(c.g), f(c.b), f(c.a)} }

// over divides to the nearest, and keeps the result between 0 and top.
func (c colour) over(n, top int64) colour {
	return c.each(func(v int64) int64 { return min(max((v+n/2)/n, 0), top) })
}

// onlyChannel has, for each channel, the colour by which to multiply to keep it alone.
var onlyChannel = [4]colour{{r: 1}, {g: 1}, {b: 1}, {a: 1}}

func readColours(texels []colour, tile []byte) {
	for i := range texels {
		t := tile[4*i:][:4]
		texels[i] = colour{int64(t[0]), int64(t[1]), int64(t[2]), int64(t[3])}
	}
}

// splitChannel parts texels into one channel and the rest.
func splitChannel(rest, alone, texels []colour, channel int) {
	for i, t := range texels {
		alone[i] = t.by(onlyChannel[channel])
		rest[i] = t.minus(alone[i])
	}
}

// line is a pair of endpoints.
type line struct{ from, to colour }

// lineThrough returns the line along which the texels vary most, from the first of them to the last.
func lineThrough(texels []colour, top int64) line {
	var sum, axis colour
	for _, t := range texels {
		sum = sum.plus(t)
	}
	mean, farthest := sum.over(int64(len(texels)), top), int64(0)
	for _, t := range texels {
		if d := t.minus(mean); d.dot(d) > farthest {
			axis, farthest = d, d.dot(d)
		}
	}
	if farthest == 0 {
		return line{mean, mean}
	}
	// The texel that is farthest from the mean is a good guess, and one step of power iteration is enough after it.
	var better colour
	for _, t := range texels {
		d := t.minus(mean)
		better = better.plus(d.times(d.dot(axis)))
	}
	axis = better.shifted(max(bits.Len64(uint64(better.largest()))-10, 0))
	var least, most int64
	for _, t := range texels {
		along := t.minus(mean).dot(axis)
		least, most = min(least, along), max(most, along)
	}
	n := axis.dot(axis)
	return line{mean.times(n).plus(axis.times(least)).over(n, top), mean.times(n).plus(axis.times(most)).over(n, top)}
}

// place gives each texel the weight, from 0 to 64, of the nearest point of the line.
func (l line) place(weights []uint8, texels []colour) {
	axis := l.to.minus(l.from)
	axis = axis.times(64 << 40 / max(axis.dot(axis), 1))
	start := 1<<39 - l.from.dot(axis)
	for i, t := range texels {
		weights[i] = uint8(min(max((start+t.dot(axis))>>40, 0), 64))
	}
}

// lineFor returns the line with the least squared error for texels of the given weights.
func lineFor(texels []colour, weights []uint8, top int64) line {
	var sum, moment colour
	var total, squares int64
	for i, t := range texels {
		w := int64(weights[i])
		sum, moment, total, squares = sum.plus(t), moment.plus(t.times(w)), total+w, squares+w*w
	}
	n := int64(len(texels))
	spread := n*squares - total*total
	if spread == 0 {
		return line{sum.over(n, top), sum.over(n, top)}
	}
	from := sum.times(squares).minus(moment.times(total))
	return line{from.over(spread, top), from.plus(moment.times(n).minus(sum.times(total)).times(64)).over(spread, top)}
}

// miss returns each channel's sum of squared errors.
func (l line) miss(texels []colour, weights []uint8) (sum colour) {
	start, axis := l.from.times(64).plus(colour{32, 32, 32, 32}), l.to.minus(l.from)
	for i, t := range texels {
		d := start.plus(axis.times(int64(weights[i]))).shifted(6).minus(t)
		sum = sum.plus(d.by(d))
	}
	return sum
}

func (c colour) sum() int64 { return c.r + c.g + c.b + c.a }

// worst returns the channel with the greatest value.
func (c colour) worst() (channel int) {
	all := c.channels()
	for i, v := range all {
		if v >= all[channel] {
			channel = i
		}
	}
	return channel
}

// nearestCodes returns, for each value up to top, the place of the nearest in a list.
func nearestCodes(list []uint8, top int) (codes [256]uint8) {
	for v := range top + 1 {
		least := 256
		for code, u := range list {
			if d := max(int(u)-v, v-int(u)); d < least {
				least, codes[v] = d, uint8(code)
			}
		}
	}
	return codes
}
