package etc1s

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/formats/blocks"
)

// channelFormat is BC4 or EAC: a block of one channel, with two bytes that make a
// palette of eight values, and three bits of index for each texel.
type channelFormat struct {
	// search offers palettes for values from low to high.
	search func(low, high int, best *palette)
	// known is by shade and set of values in use: the two bytes, then a mapping, then a bit that is always set.
	known [256 << 4]atomic.Uint32
}

var bc4, eac = &channelFormat{search: searchBC4}, &channelFormat{search: searchEAC}

// palette is the best that has been offered for some values.
type palette struct {
	values [4]int
	used   uint8

	header, err int
	to          [4]int
}

func (p *palette) offer(header int, entries *[8]int) {
	var to [4]int
	sum := 0
	for value, v := range p.values {
		if p.used>>value&1 == 0 {
			continue
		}
		least := math.MaxInt32
		for i, entry := range entries {
			least = min(least, (entry-v)*(entry-v)<<3|i)
		}
		if to[value], sum = least&7, sum+least>>3; sum >= p.err {
			return
		}
	}
	p.header, p.err, p.to = header, sum, to
}

func (f *channelFormat) of(s shade, used uint8) uint32 {
	if found := f.known[int(s)<<4|int(used&15)].Load(); found != 0 {
		return found
	}
	return f.find(s, used)
}

func (f *channelFormat) find(s shade, used uint8) uint32 {
	best := palette{values: s.values(), used: used, err: math.MaxInt32}
	f.search(best.values[bits.TrailingZeros8(used)], best.values[bits.Len8(used)-1], &best)
	found := uint32(best.header) | uint32(newMapping(best.to))<<16 | 1<<31
	f.known[int(s)<<4|int(used)].Store(found)
	return found
}

// searchBC4 puts the extremes on each pair of steps of both modes. The mode of
// five steps has 0 and 255 for free, so there the extremes may be inner values.
func searchBC4(low, high int, best *palette) {
	try := func(low, high, steps int) {
		for span := steps; span > 1; span-- {
			for first := 0; first+span <= steps && best.err > 0; first++ {
				from, to := low-(high-low)*first/span, high+(high-low)*(steps-first-span)/span
				for around := range 25 {
					a, b := clamp(from+around%5-2), clamp(to+around/5-2)
					if steps == 7 {
						a, b = b, a
					}
					if steps == 7 != (a > b) {
						continue
					}
					entries := [8]int{a, b, 6: 0, 7: 255}
					for i := 1; i < steps; i++ {
						entries[i+1] = (a*(steps-i) + b*i + steps/2) / steps
					}
					best.offer(a|b<<8, &entries)
				}
			}
		}
	}
	try(low, high, 5)
	try(low, high, 7)
	if low == 0 || high == 255 {
		low, high = 255, 0
		for value, v := range best.values {
			if best.used>>value&1 == 1 && v != 0 && v != 255 {
				low, high = min(low, v), max(high, v)
			}
		}
		try(low, high, 5)
	}
}

// searchEAC puts two values on each pair of modifiers of each table. They are the
// extremes, and then those short of 0 and 255, which any modifier that overshoots gives.
func searchEAC(low, high int, best *palette) {
	try := func(low, high int) {
		for table, steps := range &blocks.EACModifiers {
			for _, from := range steps {
				for _, to := range steps {
					if to < from {
						continue
					}
					scale := min(max((2*(high-low)+to-from)/max(2*(to-from), 1), 1), 15)
					if miss := high - low - scale*(to-from); miss*miss >= 2*best.err {
						continue
					}
					centre := (low + high - scale*(from+to)) / 2
					for base := max(centre-1, 0); base <= min(centre+1, 255); base++ {
						var entries [8]int
						for i, step := range steps {
							entries[i] = clamp(base + scale*step)
						}
						best.offer(base<<8|scale<<4|table, &entries)
					}
				}
			}
		}
	}
	best.err = 1 << 20
	try(low, high)
	if low == 0 || high == 255 {
		for value, v := range best.values {
			if best.used>>value&1 == 1 && v != 0 && v != 255 {
				low, high = min(v, high), v
				if best.used>>value>>1&1 == 1 && best.values[value+1] != 255 {
					high = best.values[value+1]
				}
				try(low, high)
			}
		}
	}
}

// layout moves a selector's picks to where a format has its indices, a row at a time.
type layout [4][256]uint64

// newLayout takes the bits that one texel's pick becomes.
func newLayout(place func(x, y int, pick uint64) uint64) func() *layout {
	return sync.OnceValue(func() *layout {
		l := new(layout)
		for y := range l {
			for row := range l[y] {
				for x := range 4 {
					l[y][row] |= place(x, y, uint64(row>>(2*x)&3))
				}
			}
		}
		return l
	})
}

func (l *layout) of(picks uint32) uint64 {
	return l[0][uint8(picks)] | l[1][uint8(picks>>8)] | l[2][uint8(picks>>16)] | l[3][picks>>24]
}

var (
	bc4Layout = newLayout(func(x, y int, pick uint64) uint64 { return pick << (3 * (4*y + x)) })
	eacLayout = newLayout(func(x, y int, pick uint64) uint64 { return pick << (45 - 3*(4*x+y)) })
)

// bc4Half writes one channel of the endpoints as BC4.
func (c *Codebook) bc4Half(channel int) half {
	spread := bc4Layout()
	return func(dst []byte, stride int, row []Block) {
		for i, b := range row {
			s := c.selectors[b.selector]
			found := bc4.of(c.endpoints[b.endpoint][channel&3], s.used)
			le.PutUint64(dst[i*stride:], uint64(uint16(found))|mapping(found>>16).apply(spread.of(s.picks), ones3)<<16)
		}
	}
}

// eacHalf writes one channel of the endpoints as EAC. The same block serves for 8 bits and for 11.
func (c *Codebook) eacHalf(channel int) half {
	spread := eacLayout()
	return func(dst []byte, stride int, row []Block) {
		for i, b := range row {
			s := c.selectors[b.selector]
			found := eac.of(c.endpoints[b.endpoint][channel&3], s.used)
			le.PutUint64(dst[i*stride:], bits.ReverseBytes64(uint64(found)<<48|mapping(found>>16).apply(spread.of(s.picks), ones3)))
		}
	}
}
