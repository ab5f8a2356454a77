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
}

var srgbCurve = sync.OnceValue(func() *curve {
	light := func(v float64) float64 {
		if v /= 255; v <= 0.04045 {
			return 0xffff * v / 12.92
		}
		return 0xffff * math.Pow((v+0.055)/1.055, 2.4)
	}
	c := new(curve)
	next := 0
	for v := range c.light {
		c.light[v] = uint32(light(float64(v)) + 0.5)
		for end := min(int(math.Ceil(light(float64(v)+0.5))), len(c.srgb)); next < end; next++ {
			c.srgb[next] = byte(v)
		}
	}
	return c
})

// fillMips makes each level from the one before. A texel is the mean of the
// area that it covers, channel by channel. The arithmetic is in integers, so
// that every machine gives the same bytes.
func fillMips(content []byte, hd Header) {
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
		dst[0] = c.srgb[uint16((l[a[0]]+l[a[4]]+l[b[0]]+l[b[4]]+2)>>2)]
		dst[1] = c.srgb[uint16((l[a[1]]+l[a[5]]+l[b[1]]+l[b[5]]+2)>>2)]
		dst[2] = c.srgb[uint16((l[a[2]]+l[a[6]]+l[b[2]]+l[b[6]]+2)>>2)]
		dst[3] = byte((uint32(a[3]) + uint32(a[7]) + uint32(b[3]) + uint32(b[7]) + bias) >> 2)
		dst, a, b = dst[4:], a[8:], b[8:]
	}
}

// taps returns how much texel i of a halved side of length n covers of texels
// 2i onward, and the sum of those weights.
func taps(n, i int) (weights [3]uint64, count int, sum uint64) {
	switch half := n / 2; {
	case n == 1:
		return [3]uint64{1}, 1, 1
	case n%2 == 0:
		return [3]uint64{1, 1}, 2, 2
	default:
		return [3]uint64{uint64(half - i), uint64(half), uint64(i + 1)}, 3, uint64(n)
	}
}

// reduce makes the next level for any size and format.
func reduce(dst, src []byte, w, h int, f pixel.Format) {
	_, _, texel := f.Block()
	c := srgbCurve()
	columns := make([]uint64, 4*w)
	for y := range pixel.LevelExtent(h, 1) {
		clear(columns)
		wy, ny, sumY := taps(h, y)
		for k, weight := range wy[:ny] {
			c.accumulate(columns, src[(2*y+k)*w*texel:][:w*texel], weight, f)
		}
		for x := range pixel.LevelExtent(w, 1) {
			wx, nx, sumX := taps(w, x)
			total := sumX * sumY
			for ch := range 4 {
				v := total / 2
				for k, weight := range wx[:nx] {
					v += weight * columns[4*(2*x+k)+ch]
				}
				switch v /= total; {
				case f == pixel.RGBA16:
					le.PutUint16(dst[2*ch:], uint16(v))
				case f == pixel.RGBA8SRGB && ch < 3:
					dst[ch] = c.srgb[uint16(v)]
				default:
					dst[ch] = byte(v)
				}
			}
			dst = dst[texel:]
		}
	}
}

// accumulate adds a weighted row, in linear light, to sums.
func (c *curve) accumulate(sums []uint64, row []byte, weight uint64, f pixel.Format) {
	if f == pixel.RGBA16 {
		for i := range sums {
			sums[i] += weight * uint64(le.Uint16(row[2*i:]))
		}
		return
	}
	for i, v := range row {
		if f == pixel.RGBA8SRGB && i%4 < 3 {
			sums[i] += weight * uint64(c.light[v])
		} else {
			sums[i] += weight * uint64(v)
		}
	}
}
