package etc1s

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/formats/blocks"
)

// The lowest bit of each of 16 fields that are two, three and four bits wide.
const (
	ones2 = 0x55555555
	ones3 = 0x249249249249
	ones4 = 0x1111111111111111
)

// mapping takes each of a selector's four values to an index of another format.
// It holds the terms, three bits each, of a polynomial in the value's two bits.
type mapping uint16

func newMapping(to [4]int) mapping {
	return mapping(to[0] | (to[0]^to[1])<<3 | (to[0]^to[2])<<6 | (to[0]^to[1]^to[2]^to[3])<<9)
}

// apply maps all 16 fields of picks at once.
func (m mapping) apply(picks, ones uint64) uint64 {
	low, high, terms := picks&ones, picks>>1&ones, uint64(m)
	return ones*(terms&7) ^ low*(terms>>3&7) ^ high*(terms>>6&7) ^ (low&high)*(terms>>9&7)
}

// ramp is how a format makes one channel: it blends two ends by one of a few weights.
//
// An endpoint's four values are not evenly spaced, so no ramp holds them exactly.
// For each shade and each set of values in use, a ramp finds the best ends under
// every mapping. The three channels then agree on the mapping of least error.
type ramp struct {
	// levels are the values that an end can have, in rising order.
	levels []int
	// A blend is (low×(whole−weight) + high×weight + bias) / whole.
	weights     []int
	whole, bias int

	// These are by intensity and set of values in use, and are made on demand.
	once  [8][16]sync.Once
	fits  [8][16]*fits
	floor [256]uint8 // the last level that is at most each value
}

type fits struct {
	mappings [][4]int
	// These are by base and mapping.
	ends [32][][2]uint8
	errs [32][]uint32
}

func newRamp(levels, weights []int, whole, bias int) *ramp {
	r := &ramp{levels: levels, weights: weights, whole: whole, bias: bias}
	for i, level := range levels {
		for v := level; v < len(r.floor); v++ {
			r.floor[v] = uint8(i)
		}
	}
	return r
}

// replicated returns the levels of an end of n bits, which repeat to fill a byte.
func replicated(n int) []int {
	levels := make([]int, 1<<n)
	for i := range levels {
		levels[i] = blocks.Expand(i, n, 8)
	}
	return levels
}

// mappings lists the ways to give the values in use rising weights, but for those that waste most of the ramp.
func (r *ramp) mappings(used uint8) (all [][4]int) {
	count, last := bits.OnesCount8(used), len(r.weights)-1
	var extend func(to [4]int, value, first, least int)
	extend = func(to [4]int, value, first, least int) {
		switch {
		case value == len(to):
			if least-first >= min(count-1, 2, last) {
				all = append(all, to)
			}
		case used>>value&1 == 0:
			extend(to, value+1, first, least)
		default:
			for i := least; i <= last; i++ {
				to[value] = i
				extend(to, value+1, min(first, i), i)
			}
		}
	}
	extend([4]int{}, 0, last, 0)
	return all
}

func (r *ramp) fitsOf(intensity shade, used uint8) *fits {
	r.once[intensity][used].Do(func() {
		f := &fits{mappings: r.mappings(used)}
		for base := range shade(len(f.ends)) {
			f.ends[base], f.errs[base] = make([][2]uint8, len(f.mappings)), make([]uint32, len(f.mappings))
			for i, to := range f.mappings {
				points := make([]point, 0, 4)
				for value, v := range (base<<3 | intensity).values() {
					if used>>value&1 == 1 {
						points = append(points, point{v, r.weights[to[value]], shares[value]})
					}
				}
				f.ends[base][i], f.errs[base][i] = r.fit(points)
			}
		}
		r.fits[intensity][used] = f
	})
	return r.fits[intensity][used]
}

// point is a value to come close to by one weight. share is how much that matters.
type point struct{ value, weight, share int }

// shares favours the outer two values a little, which suits blocks with sharp edges and costs the others next to nothing.
var shares = [4]int{5, 4, 4, 5}

// fit solves for the ends by least squares, and tries the levels around them.
func (r *ramp) fit(points []point) (ends [2]uint8, least uint32) {
	var ll, lh, hh, lv, hv int
	for _, p := range points {
		l, h, v := r.whole-p.weight, p.weight, p.value*r.whole
		sl, sh := p.share*l, p.share*h
		ll, lh, hh, lv, hv = ll+sl*l, lh+sl*h, hh+sh*h, lv+sl*v, hv+sh*v
	}
	low, reach := points[0].value, 4 // one weight leaves a choice, and ends far apart can blend to a closer value
	if det := int64(ll)*int64(hh) - int64(lh)*int64(lh); det != 0 {
		low, reach = int((int64(lv)*int64(hh)-int64(hv)*int64(lh))/det), 1
		if (hv-lh*low)/hh > 255 {
			low = (lv - lh*255) / ll
		}
	}
	least = math.MaxUint32
	centre, top := int(r.floor[clamp(low)]), len(r.levels)-1
	for step := range 2*reach + 2 {
		// Outwards from the centre, so that a flat block gets equal ends if they will do.
		i := centre + (step+1)/2*(step%2*2-1)
		if i < 0 || i > top {
			continue
		}
		below := i
		if hh != 0 {
			below = int(r.floor[clamp((hv-lh*r.levels[i])/hh)])
		}
		for j := below; j <= min(below+1, top); j++ {
			var sum uint32
			for _, p := range points {
				d := (r.levels[i]*(r.whole-p.weight)+r.levels[j]*p.weight+r.bias)/r.whole - p.value
				sum += uint32(p.share * d * d)
			}
			if sum < least {
				ends, least = [2]uint8{uint8(i), uint8(j)}, sum
			}
			if sum == 0 {
				return ends, 0
			}
		}
	}
	return ends, least
}

func clamp(v int) int { return min(max(v, 0), 255) }

// line is an endpoint as another format has it: 48 bits of ends, then a mapping, then a bit that is always set.
type line uint64

func (l line) ends() uint64     { return uint64(l) & (1<<48 - 1) }
func (l line) mapping() mapping { return mapping(l >> 48) }

// lines remembers the line of each endpoint of a codebook, for each set of values in use.
// Goroutines that race to fill an entry store the same.
type lines struct {
	book  *Codebook
	ramps [3]*ramp
	// pack lays out the levels of each channel's ends as the format does.
	pack  func(ends [3][2]uint8, to [4]int) (uint64, [4]int)
	known []atomic.Uint64
}

func (c *Codebook) newLines(ramps [3]*ramp, pack func([3][2]uint8, [4]int) (uint64, [4]int)) *lines {
	return &lines{c, ramps, pack, make([]atomic.Uint64, 16*len(c.endpoints))}
}

// of returns a block's line, and its selector's picks.
func (l *lines) of(b Block) (line, uint64) {
	s := l.book.selectors[b.selector]
	found := l.known[int(b.endpoint)<<4|int(s.used)].Load()
	if found == 0 {
		found = l.find(b.endpoint, s.used)
	}
	return line(found), uint64(s.picks)
}

func (l *lines) find(index uint16, used uint8) uint64 {
	e := l.book.endpoints[index]
	r, g, b := l.ramps[0].fitsOf(e[0]&7, used), l.ramps[1].fitsOf(e[0]&7, used), l.ramps[2].fitsOf(e[0]&7, used)
	reds := r.errs[e[0]>>3]
	greens, blues := g.errs[e[1]>>3][:len(reds)], b.errs[e[2]>>3][:len(reds)]
	least := uint32(math.MaxUint32)
	for i := range reds {
		least = min(least, (reds[i]+greens[i]+blues[i])<<8|uint32(i))
	}
	best := uint8(least)
	ends, to := l.pack([3][2]uint8{r.ends[e[0]>>3][best], g.ends[e[1]>>3][best], b.ends[e[2]>>3][best]}, r.mappings[best])
	found := ends | uint64(newMapping(to))<<48 | 1<<63
	l.known[int(index)<<4|int(used)].Store(found)
	return found
}

// interleave packs ends of a width in the order of BC7 and ASTC: red's low and high, then green's, then blue's.
func interleave(ends [3][2]uint8, width int) (packed uint64) {
	for ch, e := range ends {
		packed |= (uint64(e[0]) | uint64(e[1])<<width) << (2 * width * ch)
	}
	return packed
}
