package texels

import (
	"math"

	"github.com/resmgr/resmgr/pixel"
)

// filter reads and writes the channels of a format as numbers that can be averaged.
type filter struct {
	bytes int
	get   func(p []byte, channel int) float64
	put   func(p []byte, channel int, v float64)
}

// filterOf returns nil for a format whose levels cannot be made: compressed, packed, integer or depth.
func filterOf(f pixel.Format) *filter {
	whole := func(bytes int, get func([]byte) float64) *filter {
		return &filter{bytes, func(p []byte, _ int) float64 { return get(p) }, func(p []byte, _ int, v float64) {
			for i, n := 0, int32(math.RoundToEven(v)); i < bytes; i++ {
				p[i] = byte(n >> (8 * i))
			}
		}}
	}
	switch f {
	case pixel.R8, pixel.RG8, pixel.RGBA8, pixel.BGRA8:
		return whole(1, func(p []byte) float64 { return float64(p[0]) })
	case pixel.R8SNorm, pixel.RG8SNorm, pixel.RGBA8SNorm:
		return whole(1, func(p []byte) float64 { return float64(int8(p[0])) })
	case pixel.R16, pixel.RG16, pixel.RGBA16:
		return whole(2, func(p []byte) float64 { return float64(le.Uint16(p)) })
	case pixel.R16SNorm, pixel.RG16SNorm, pixel.RGBA16SNorm:
		return whole(2, func(p []byte) float64 { return float64(int16(le.Uint16(p))) })
	case pixel.R8SRGB, pixel.RG8SRGB, pixel.RGBA8SRGB, pixel.BGRA8SRGB:
		return &filter{1, func(p []byte, ch int) float64 {
			if ch == 3 {
				return float64(p[0])
			}
			return float64(srgbCurve().light[p[0]])
		}, func(p []byte, ch int, v float64) {
			if p[0] = byte(math.RoundToEven(min(v, 255))); ch != 3 {
				p[0] = srgbCurve().srgb[uint16(math.RoundToEven(v))]
			}
		}}
	case pixel.R16F, pixel.RG16F, pixel.RGBA16F:
		return &filter{
			2, func(p []byte, _ int) float64 { return fromHalf(le.Uint16(p)) },
			func(p []byte, _ int, v float64) { le.PutUint16(p, toHalf(v)) },
		}
	case pixel.R32F, pixel.RG32F, pixel.RGBA32F:
		return &filter{
			4, func(p []byte, _ int) float64 { return float64(math.Float32frombits(le.Uint32(p))) },
			func(p []byte, _ int, v float64) { le.PutUint32(p, math.Float32bits(float32(v))) },
		}
	}
	return nil
}

// A half float's bits, moved to a double's place, are its value times this.
const halfScale = 0x1p-1008

func fromHalf(h uint16) float64 {
	bits := uint64(h&0x8000)<<48 | uint64(h&0x7fff)<<42
	if h&0x7c00 == 0x7c00 {
		return math.Float64frombits(bits | 0x7ff<<52)
	}
	return math.Float64frombits(bits) / halfScale
}

// toHalf takes a mean of half floats, which cannot overflow.
func toHalf(v float64) uint16 {
	if math.IsNaN(v) {
		return 0x7e00
	}
	bits := math.Float64bits(v * halfScale)
	return uint16(bits>>48)&0x8000 | uint16((bits+1<<41-1+bits>>42&1)>>42)&0x7fff
}

// fillAnyMips is fillMips for every shape, and every format that has a filter. Converting
// a product keeps it from being fused with the addition, so every processor gives the same texels.
func fillAnyMips(content []byte, hd Header) {
	f := filterOf(hd.Format)
	_, _, texel := hd.Format.Block()
	channels, images := texel/f.bytes, hd.Layers*hd.Faces
	w, h, d := hd.Width, hd.Height, hd.Depth
	sums := make([]float64, w*channels)
	for range hd.Levels - 1 {
		w2, h2, d2 := pixel.LevelExtent(w, 1), pixel.LevelExtent(h, 1), pixel.LevelExtent(d, 1)
		next := content[images*d*h*w*texel:]
		dst := next
		for row := range images * d2 * h2 {
			image, z, y := row/h2/d2, row/h2%d2, row%h2
			clear(sums)
			eachTap(d, z, func(z int, wz float64) {
				eachTap(h, y, func(y int, wy float64) {
					src := content[((image*d+z)*h+y)*w*texel:]
					for i := range w * channels {
						sums[i] += float64(wz * wy * f.get(src[i*f.bytes:], i&(channels-1)))
					}
				})
			})
			for x := range w2 {
				var mean [4]float64
				eachTap(w, x, func(x int, wx float64) {
					for ch := range channels {
						mean[ch] += float64(wx * sums[x*channels+ch])
					}
				})
				for ch := range channels {
					f.put(dst, ch, mean[ch])
					dst = dst[f.bytes:]
				}
			}
		}
		content, w, h, d = next, w2, h2, d2
	}
}

// eachTap visits the texels that texel i of a halved side of length n covers.
func eachTap(n, i int, visit func(at int, weight float64)) {
	a, b, c, sum := taps(n, i)
	for k, weight := range [...]int64{a, b, c} {
		if weight != 0 {
			visit(2*i+k, float64(weight)/float64(sum))
		}
	}
}
