package blocks

import (
	"encoding/binary"
	"math"
	"math/bits"
)

var le = binary.LittleEndian

// bitReader gives out the 128 bits of a block from the lowest up, and then zeros.
type bitReader struct{ lo, hi uint64 }

func readBlock(src []byte) bitReader { return bitReader{le.Uint64(src), le.Uint64(src[8:])} }

// take removes up to 31 bits.
func (r *bitReader) take(n int) int {
	v := r.lo & (1<<(n&63) - 1)
	r.lo, r.hi = r.lo>>(n&63)|r.hi<<1<<(^n&63), r.hi>>(n&63)
	return int(v)
}

// field returns n bits that start at a position.
func (r bitReader) field(at, n int) bitReader {
	if at >= 64 {
		r.lo, r.hi, at = r.hi, 0, at-64
	}
	return bitReader{(r.lo>>at | r.hi<<(64-at)) & (1<<n - 1), r.hi >> at & (1<<max(n-64, 0) - 1)}
}

func (r bitReader) reversed() bitReader { return bitReader{bits.Reverse64(r.hi), bits.Reverse64(r.lo)} }

// bitWriter fills the 128 bits of a block from the lowest up.
type bitWriter struct {
	bitReader
	at int
}

// put adds the low n bits of v.
func (w *bitWriter) put(v int64, n int) {
	u := uint64(v) & (1<<(n&63) - 1)
	if w.at < 64 {
		w.lo, w.hi = w.lo|u<<(w.at&63), w.hi|u>>1>>(^w.at&63)
	} else {
		w.hi |= u << (w.at & 63)
	}
	w.at += n
}

func (w *bitWriter) store(dst []byte) {
	le.PutUint64(dst, w.lo)
	le.PutUint64(dst[8:], w.hi)
}

// Expand widens a value by repeating its bits.
func Expand(v, from, to int) int {
	v <<= to - from
	for ; from < to; from *= 2 {
		v |= v >> from
	}
	return v
}

func signExtend(v, n int) int { return int(int32(v) << (32 - n) >> (32 - n)) }

func clamp8(v int) int { return min(max(v, 0), 255) }

// between interpolates with a weight from 0 to 64.
func between(a, b, weight int) int { return (a*(64-weight) + b*weight + 32) >> 6 }

const opaqueBlack = 0xff000000

// opaque returns a texel of RGBA8, clamped.
func opaque(r, g, b int) uint32 { return uint32(clamp8(r)|clamp8(g)<<8|clamp8(b)<<16) | opaqueBlack }

// halfOf returns n/one as a half float. It must be zero, or no smaller in size than 2⁻¹⁴.
func halfOf(n, one int) uint16 {
	if n == 0 {
		return 0
	}
	f := math.Float32bits(float32(n) / float32(one))
	return uint16(f>>16&0x8000 | (f&0x7fffffff-(127-15)<<23+1<<12)>>13)
}
