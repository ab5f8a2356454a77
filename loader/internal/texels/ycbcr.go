package texels

import (
	"image"
	"math"
	"sync"
)

// matrix converts BT.601 YCbCr by tables. An entry holds what a sample adds to
// red, green and blue, in three lanes of a word, so a texel costs two additions.
type matrix struct {
	y, cb, cr [256]uint64
	clamp     [1 << laneWhole]uint32
}

const (
	laneFraction, laneWhole = 10, 10
	laneBits                = laneFraction + laneWhole
	// laneBias keeps each lane's sum positive.
	laneBias = 384
)

var (
	// JPEG uses all of each byte.
	fullRange = sync.OnceValue(func() *matrix { return newMatrix(0, 1, 1) })
	// Lossy WebP uses 16 to 235 for luma, and 16 to 240 for chroma.
	videoRange = sync.OnceValue(func() *matrix { return newMatrix(16, 255.0/219, 255.0/224) })
)

func newMatrix(black, lumaScale, chromaScale float64) *matrix {
	lanes := func(r, g, b float64) uint64 {
		fixed := func(v float64) int64 { return int64(math.Round(v * (1 << laneFraction))) }
		return uint64(fixed(r) + fixed(g)<<laneBits + fixed(b)<<(2*laneBits))
	}
	m := new(matrix)
	for v := range 256 {
		y, c := float64((float64(v)-black)*lumaScale)+laneBias+0.5, float64(v-128)*chromaScale // converted, so as not to be fused
		m.y[v], m.cb[v], m.cr[v] = lanes(y, y, y), lanes(0, -0.344136*c, 1.772*c), lanes(1.402*c, -0.714136*c, 0)
	}
	for v := range m.clamp {
		m.clamp[v] = uint32(min(max(v-laneBias, 0), 255))
	}
	return m
}

func (m *matrix) texel(sum uint64) uint32 {
	const whole = 1<<laneWhole - 1
	return m.clamp[sum>>laneFraction&whole] | m.clamp[sum>>(laneFraction+laneBits)&whole]<<8 |
		m.clamp[sum>>(laneFraction+2*laneBits)&whole]<<16 | 0xff<<24
}

func (m *matrix) convert(dst []byte, p *image.YCbCr) {
	w := p.Rect.Dx()
	// The distance between chroma samples is found by asking, as there are many ratios.
	shift := 0
	for shift < 2 && p.COffset(1<<shift, 0) == 0 {
		shift++
	}
	for y := range p.Rect.Dy() {
		at := p.COffset(0, y)
		m.row(dst[4*w*y:], p.Y[y*p.YStride:][:w], p.Cb[at:], p.Cr[at:], shift)
	}
}

// row converts luma, whose texel x has chroma sample x>>shift.
func (m *matrix) row(dst, luma, cb, cr []byte, shift int) {
	// Flat areas are common in textures. They show as words that a shift by a byte leaves alike.
	span := 8 >> (shift & 3)
	chroma := uint64(1)<<(8*span-8) - 1
	for ; shift < 2 && len(luma) >= 8 && len(cb) >= 8 && len(cr) >= 8; dst, luma, cb, cr = dst[32:], luma[8:], cb[span:], cr[span:] {
		out, y, u, v := (*[32]byte)(dst), le.Uint64(luma), le.Uint64(cb), le.Uint64(cr)
		switch {
		case (y^y>>8)<<8|((u^u>>8)|(v^v>>8))&chroma == 0:
			two := uint64(m.texel(m.y[byte(y)]+m.cb[byte(u)]+m.cr[byte(v)])) * (1<<32 + 1)
			le.PutUint64(out[0:], two)
			le.PutUint64(out[8:], two)
			le.PutUint64(out[16:], two)
			le.PutUint64(out[24:], two)
		case shift == 0:
			for i := 0; i <= 28; i, y, u, v = i+4, y>>8, u>>8, v>>8 {
				le.PutUint32(out[i:i+4], m.texel(m.y[byte(y)]+m.cb[byte(u)]+m.cr[byte(v)]))
			}
		default:
			for i := 0; i <= 24; i, y, u, v = i+8, y>>16, u>>8, v>>8 {
				c := m.cb[byte(u)] + m.cr[byte(v)]
				le.PutUint64(out[i:i+8], uint64(m.texel(c+m.y[byte(y)]))|uint64(m.texel(c+m.y[byte(y>>8)]))<<32)
			}
		}
	}
	for x, v := range luma {
		i := x >> (shift & 3)
		le.PutUint32(dst[4*x:4*x+4], m.texel(m.y[v]+m.cb[cb[i]]+m.cr[cr[i]]))
	}
}
