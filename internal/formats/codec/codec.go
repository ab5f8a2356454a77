// Package codec converts the texels of uncompressed colour formats to and from linear values.
package codec

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// Codec is that of one format.
type Codec struct {
	size     int
	channels []channel
}

// A channel is a field of bits in a little-endian texel.
type channel struct {
	shift, bits int
	place       int // in RGBA
	number
}

// A number is a way to store a value in a field of the given width.
type number struct {
	decode func(field uint64, bits int) float64
	encode func(v float64, bits int) uint64
}

// Of returns nil for a format whose texels cannot be filtered, or that is compressed.
func Of(f pixel.Format) *Codec { return codecs()[f] }

// Channels returns how many values a texel has.
func (c *Codec) Channels() int { return len(c.channels) }

var codecs = sync.OnceValue(func() map[pixel.Format]*Codec {
	all := map[pixel.Format]*Codec{}
	field := regexp.MustCompile(`([RGBA])(\d+)`)
	numbers := map[string]number{"UNORM": unorm, "SNORM": snorm, "SRGB": srgb(), "SFLOAT": sfloat, "UFLOAT": ufloat}
	for _, f := range pixel.Formats() {
		if f.Compressed() || formats.Planar(f) || f.Integer() || f.HasDepth() || f == pixel.RGB9E5 {
			continue
		}
		// A name spells out the channels: from the top bit down if packed, else in order of address.
		name := strings.Split(f.String(), "_")
		fields := field.FindAllStringSubmatch(name[0], -1)
		if len(name) > 2 {
			slices.Reverse(fields)
		}
		c, shift := &Codec{}, 0
		for _, m := range fields {
			bits, _ := strconv.Atoi(m[2])
			n := numbers[name[1]]
			if f.SRGB() && m[1] == "A" {
				n = unorm
			}
			c.channels = append(c.channels, channel{shift, bits, strings.Index("RGBA", m[1]), n})
			shift += bits
		}
		c.size, all[f] = shift/8, c
	}
	return all
})

// RGBA returns a texel's values in that order. One that it lacks is 0, or for alpha 1.
func (c *Codec) RGBA(texel []byte) [4]float64 {
	var stored [4]float64
	c.Add(stored[:], texel, 1)
	values := [4]float64{3: 1}
	for i, ch := range c.channels {
		values[ch.place] = stored[i]
	}
	return values
}

// Add adds a row's values, times weight, to sum. Converting a product keeps it
// from being fused with the addition, so every processor gives the same texels.
func (c *Codec) Add(sum []float64, row []byte, weight float64) {
	for i, ch := range c.channels {
		first, last := ch.shift/8, (ch.shift+ch.bits-1)/8
		for at, out := 0, i; at < len(row); at, out = at+c.size, out+len(c.channels) {
			var field uint64
			for b := last; b >= first; b-- {
				field = field<<8 | uint64(row[at+b])
			}
			sum[out] += float64(weight * ch.decode(field>>(ch.shift%8)&ones(ch.bits), ch.bits))
		}
	}
}

// Encode writes values, which the format must be able to hold, to a row.
func (c *Codec) Encode(row []byte, values []float64) {
	clear(row)
	for i, ch := range c.channels {
		for at, in := ch.shift/8, i; in < len(values); at, in = at+c.size, in+len(c.channels) {
			field := ch.encode(values[in], ch.bits) & ones(ch.bits) << (ch.shift % 8)
			for b := at; field != 0; b, field = b+1, field>>8 {
				row[b] |= byte(field)
			}
		}
	}
}

func ones(bits int) uint64 { return 1<<bits - 1 }

// A filtered value lies between its inputs, so no encoder has to clamp.
var (
	unorm = number{
		func(field uint64, bits int) float64 { return float64(field) / float64(ones(bits)) },
		func(v float64, bits int) uint64 { return uint64(float64(v*float64(ones(bits))) + 0.5) },
	}
	snorm = number{
		func(field uint64, bits int) float64 {
			return max(float64(int64(field<<(64-bits))>>(64-bits))/float64(ones(bits-1)), -1)
		},
		func(v float64, bits int) uint64 { return uint64(int64(math.Round(v * float64(ones(bits-1))))) },
	}
	ufloat = number{decodeSmallFloat, encodeSmallFloat}
	sfloat = number{
		func(field uint64, bits int) float64 {
			if bits == 32 {
				return float64(math.Float32frombits(uint32(field)))
			}
			return math.Copysign(decodeSmallFloat(field&ones(15), 15), float64(int16(field)))
		},
		func(v float64, bits int) uint64 {
			if bits == 32 {
				return uint64(math.Float32bits(float32(v)))
			}
			return math.Float64bits(v)>>63<<15 | encodeSmallFloat(math.Abs(v), 15)
		},
	}
)

func srgb() number {
	linear := func(code float64) float64 {
		if v := code / 255; v > 0.04045 {
			return math.Pow((v+0.055)/1.055, 2.4)
		}
		return code / 255 / 12.92
	}
	var values, upTo [256]float64
	for i := range values {
		values[i], upTo[i] = linear(float64(i)), linear(float64(i)+0.5)
	}
	return number{
		func(field uint64, _ int) float64 { return values[field] },
		func(v float64, _ int) uint64 {
			i, _ := slices.BinarySearch(upTo[:], v)
			return uint64(i)
		},
	}
}

// A small float has no sign, five bits of exponent biased by 15, and the rest as its fraction.
func decodeSmallFloat(field uint64, bits int) float64 {
	n := bits - 5
	switch exponent, fraction := int(field>>n), field&ones(n); {
	case exponent == 0:
		return math.Ldexp(float64(fraction), -14-n)
	case exponent < 31:
		return math.Ldexp(float64(fraction|1<<n), exponent-15-n)
	case fraction == 0:
		return math.Inf(1)
	}
	return math.NaN()
}

func encodeSmallFloat(v float64, bits int) uint64 {
	n := bits - 5
	switch {
	case math.IsNaN(v):
		return ones(bits)
	case math.IsInf(v, 1):
		return 31 << n
	}
	// The leading one of a normal value carries into the exponent.
	exponent := max(math.Ilogb(v), -14)
	return uint64(exponent+14)<<n + uint64(math.RoundToEven(math.Ldexp(v, n-exponent)))
}
