package texels

import (
	"math"
	"sync"

	"github.com/resmgr/resmgr/pixel"
)

// curve maps sRGB bytes to 16-bit linear light and back. The round trip is exact.
type curve struct {
	light [256]uint32
	srgb  [1 << 16]byte
	plain [256]uint32 // the identity, for channels that are linear already
}

func linearLight(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

var deepLight = sync.OnceValue(func() *[1 << 16]uint16 {
	var table [1 << 16]uint16
	for v := range table {
		table[v] = uint16(math.Round(0xffff * linearLight(float64(v)/0xffff)))
	}
	return &table
})

// linearize takes the sRGB curve out of RGBA16 texels, as no format of 16 bits has it.
func linearize(texels []byte) {
	table := deepLight()
	for ; len(texels) >= 8; texels = texels[8:] {
		for i := 0; i < 6; i += 2 {
			le.PutUint16(texels[i:], table[le.Uint16(texels[i:])])
		}
	}
}

var srgbCurve = sync.OnceValue(func() *curve {
	light := func(v float64) float64 { return 0xffff * linearLight(v/255) }
	c := new(curve)
	next := 0
	for v := range c.light {
		c.light[v], c.plain[v] = uint32(math.Round(light(float64(v)))), uint32(v)
		for end := min(int(math.Ceil(light(float64(v)+0.5))), len(c.srgb)); next < end; next++ {
			c.srgb[next] = byte(v)
		}
	}
	return c
})

// fillMips makes each level from the one before. A texel is the mean of the
// area that it covers, channel by channel. For a flat RGBA picture, sums are in
// integers, so that every machine gives the same bytes.
func fillMips(content []byte, hd Header) {
	if f := hd.Format; f != pixel.RGBA8 && f != pixel.RGBA8SRGB && f != pixel.RGBA16 || hd.Depth*hd.Layers*hd.Faces > 1 {
		fillAnyMips(content, hd)
		return
	}
	_, _, texel := hd.Format.Block()
	w, h := hd.Width, hd.Height
	for level := 1; level < hd.Levels; level++ {
		src, dst := content[:w*h*texel], content[w*h*texel:]
		if w%2 != 0 || h%2 != 0 || hd.Format == pixel.RGBA16 {
			reduce(dst, src, w, h, hd.Format)
		} else {
			halve := halveLinear
			if hd.Format.SRGB() {
				halve = srgbCurve().halve
			}
			// Ties round up and down on alternate levels, or the chain would brighten.
			bias, row := uint32(1+level%2), 4*w
			for y := range h / 2 {
				halve(dst[y*row/2:][:row/2], src[2*y*row:][:row], src[(2*y+1)*row:][:row], bias)
			}
		}
		content, w, h = dst, pixel.LevelExtent(w, 1), pixel.LevelExtent(h, 1)
	}
}

// halveLinear averages 2×2 texels, with each channel's sum in 16 bits of a word.
func halveLinear(dst, top, bottom []byte, bias uint32) {
	const lanes = 0x00ff00ff_00ff00ff
	bias *= 0x10001
	for len(dst) >= 4 && len(top) >= 8 && len(bottom) >= 8 {
		a, b := le.Uint64(top), le.Uint64(bottom)
		even, odd := a&lanes+b&lanes, a>>8&lanes+b>>8&lanes
		rb := (uint32(even) + uint32(even>>32) + bias) >> 2 & 0x00ff00ff
		ga := (uint32(odd) + uint32(odd>>32) + bias) >> 2 & 0x00ff00ff
		le.PutUint32(dst, rb|ga<<8)
		dst, top, bottom = dst[4:], top[8:], bottom[8:]
	}
}

func (c *curve) halve(dst, a, b []byte, bias uint32) {
	l := &c.light
	for len(dst) >= 4 && len(a) >= 8 && len(b) >= 8 {
		if p := le.Uint64(a); p == le.Uint64(b) && uint32(p) == uint32(p>>32) {
			le.PutUint32(dst, uint32(p))
		} else {
			dst[0] = c.srgb[uint16((l[a[0]]+l[a[4]]+l[b[0]]+l[b[4]]+2)>>2)]
			dst[1] = c.srgb[uint16((l[a[1]]+l[a[5]]+l[b[1]]+l[b[5]]+2)>>2)]
			dst[2] = c.srgb[uint16((l[a[2]]+l[a[6]]+l[b[2]]+l[b[6]]+2)>>2)]
			dst[3] = byte((uint32(a[3]) + uint32(a[7]) + uint32(b[3]) + uint32(b[7]) + bias) >> 2)
		}
		dst, a, b = dst[4:], a[8:], b[8:]
	}
}

// taps returns how much texel i of a halved side of length n covers of texels
// 2i, 2i+1 and 2i+2, and the sum of those weights, which is alike for every i.
func taps(n, i int) (a, b, c, sum int64) {
	switch half := n / 2; {
	case n == 1:
		return 1, 0, 0, 1
	case n%2 == 0:
		return 1, 1, 0, 2
	default:
		return int64(half - i), int64(half), int64(i + 1), int64(n)
	}
}

// reduce makes the next level for any size and format.
func reduce(dst, src []byte, w, h int, f pixel.Format) {
	_, _, texel := f.Block()
	c := srgbCurve()
	// Taps of no weight may fall on the two columns past the edge.
	columns := make([][4]int64, w+2)
	for y := range pixel.LevelExtent(h, 1) {
		row := func(k int) []byte { return src[min(2*y+k, h-1)*w*texel:][:w*texel] }
		y0, y1, y2, sumY := taps(h, y)
		c.blend(columns[:w], row(0), row(1), row(2), y0, y1, y2, f)

		_, _, _, sumX := taps(w, 0)
		// A lone product rounds alike everywhere, and is much faster than a division.
		half, scale := sumX*sumY/2, math.Nextafter(1/float64(sumX*sumY), 2)
		for x := range pixel.LevelExtent(w, 1) {
			x0, x1, x2, _ := taps(w, x)
			p := (*[3][4]int64)(columns[2*x:])
			mean := func(ch int) uint16 {
				return uint16(int64(float64(x0*p[0][ch]+x1*p[1][ch]+x2*p[2][ch]+half) * scale))
			}
			r, g, b, a := mean(0), mean(1), mean(2), mean(3)
			switch f {
			case pixel.RGBA16:
				le.PutUint64(dst, uint64(r)|uint64(g)<<16|uint64(b)<<32|uint64(a)<<48)
			case pixel.RGBA8SRGB:
				*(*[4]byte)(dst) = [4]byte{c.srgb[r], c.srgb[g], c.srgb[b], byte(a)}
			default:
				*(*[4]byte)(dst) = [4]byte{byte(r), byte(g), byte(b), byte(a)}
			}
			dst = dst[texel:]
		}
	}
}

// blend sets sums to the weighted sum of three rows, in linear light.
func (c *curve) blend(sums [][4]int64, r0, r1, r2 []byte, w0, w1, w2 int64, f pixel.Format) {
	if f == pixel.RGBA16 {
		for i := range 4 * len(sums) {
			sums[i/4][i%4] = w0*int64(le.Uint16(r0[2*i:])) + w1*int64(le.Uint16(r1[2*i:])) + w2*int64(le.Uint16(r2[2*i:]))
		}
		return
	}
	colour := &c.plain
	if f.SRGB() {
		colour = &c.light
	}
	for x := range sums {
		p0, p1, p2 := (*[4]byte)(r0[4*x:]), (*[4]byte)(r1[4*x:]), (*[4]byte)(r2[4*x:])
		sum := func(t *[256]uint32, ch int) int64 {
			return w0*int64(t[p0[ch]]) + w1*int64(t[p1[ch]]) + w2*int64(t[p2[ch]])
		}
		s := &sums[x]
		s[0], s[1], s[2], s[3] = sum(colour, 0), sum(colour, 1), sum(colour, 2), sum(&c.plain, 3)
	}
}
