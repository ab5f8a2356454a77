package blocks

import (
	"encoding/binary"
	"math/bits"
	"sync"
)

// EncodeBC4 encodes one channel of 16 RGBA8 texels as a BC4 block, which is also
// the alpha half of BC3 and either half of BC5.
func EncodeBC4(dst *[8]byte, texels *[64]byte, channel int) {
	channel &= 3
	low, high := channelRange(texels, channel)
	var codes uint64
	if high > low {
		// The codes of the eight steps from low to high, three bits each.
		const order = 0o02345671
		scale := 7 << 20 / uint32(high-low)
		for i := 60; i >= 0; i -= 4 {
			step := ((uint32(texels[(i+channel)&63])-uint32(low))*scale + 1<<19) >> 20
			codes = codes<<3 | order>>(3*step&31)&7
		}
	}
	binary.LittleEndian.PutUint64(dst[:], codes<<16|uint64(low)<<8|uint64(high))
}

func channelRange(texels *[64]byte, channel int) (low, high int32) {
	low = 255
	for i := 0; i < 64; i += 4 {
		v := int32(texels[(i+channel)&63])
		low, high = min(low, v), max(high, v)
	}
	return low, high
}

// EncodeBC1 encodes the colours of 16 RGBA8 texels as an opaque BC1 block, which
// is also the colour half of BC2 and BC3.
func EncodeBC1(dst *[8]byte, texels *[64]byte) {
	axis, sum := bc1Axis(texels)
	// Each key is a texel's place along the axis, above its offset.
	least, most := int32(1<<31-1), int32(-1<<31)
	for i := 0; i < 64; i += 4 {
		key := (axis[0]*int32(texels[i])+axis[1]*int32(texels[i+1])+axis[2]*int32(texels[i+2]))<<6 | int32(i)
		least, most = min(least, key), max(most, key)
	}
	fit := bc1Fit{texels: texels, sum: sum}
	if least>>6 != most>>6 {
		a, b := texels[least&60:], texels[most&60:]
		fit.choose([3]int32{int32(a[0]), int32(a[1]), int32(a[2])}, [3]int32{int32(b[0]), int32(b[1]), int32(b[2])})
	}
	flat := bc1Fit{sum: sum}
	flat.flatten()
	if fit.refine() {
		fit.choose(fit.widened(0), fit.widened(1))
		if fit.cost() < flat.cost() {
			fit.store(dst)
			return
		}
	}
	flat.store(dst)
}

// bc1Axis returns the direction in which the colours vary most, with parts of at
// most 1024, and the sum of the colours.
func bc1Axis(texels *[64]byte) (axis, sum [3]int32) {
	// One product of a channel with all three, 21 bits apart, gives a row of the
	// covariance matrix.
	const lane = 1<<21 - 1
	var total, red, green, blue uint64
	for i := 0; i < 64; i += 4 {
		r, g, b := uint64(texels[i]), uint64(texels[i+1]), uint64(texels[i+2])
		all := r | g<<21 | b<<42
		total += all
		red += r * all
		green += g * all
		blue += b * b
	}
	r, g, b := int32(total&lane), int32(total>>21&lane), int32(total>>42)
	rr, rg, rb := float32(16*int32(red&lane)-r*r), float32(16*int32(red>>21&lane)-r*g), float32(16*int32(red>>42)-r*b)
	gg, gb, bb := float32(16*int32(green>>21&lane)-g*g), float32(16*int32(green>>42)-g*b), float32(16*int32(blue)-b*b)
	sum = [3]int32{r, g, b}

	// Power iteration starts from the row of the widest channel, which is never
	// at right angles to the answer.
	x, y, z, widest := rr, rg, rb, rr
	if gg > widest {
		x, y, z, widest = rg, gg, gb, gg
	}
	if bb > widest {
		x, y, z, widest = rb, gb, bb, bb
	}
	if widest == 0 {
		return axis, sum
	}
	// The conversions keep a product from being fused with a sum, so that all CPUs give the same bytes.
	times := func(a, b, c float32) float32 { return float32(x*a) + float32(y*b) + float32(z*c) }
	for range 2 {
		x, y, z = times(rr, rg, rb), times(rg, gg, gb), times(rb, gb, bb)
	}
	widest = 0
	for _, v := range [...]float32{x, -x, y, -y, z, -z} {
		if v > widest {
			widest = v
		}
	}
	scale := 1024 / widest
	return [3]int32{int32(x * scale), int32(y * scale), int32(z * scale)}, sum
}

// bc1Fit is a BC1 block in the making. A step is a texel's place, from 0 to 3,
// on the way from the first endpoint to the second.
type bc1Fit struct {
	texels *[64]byte
	sum    [3]int32
	steps  uint32
	// moments holds the sums of step×R, step×G and step×B, 16 bits each.
	moments uint64
	// ends are the endpoints, in 5, 6 and 5 bits.
	ends [2][3]int32
}

// choose gives each texel its nearest step on the way from colour a to b.
func (f *bc1Fit) choose(a, b [3]int32) {
	x, y, z := b[0]-a[0], b[1]-a[1], b[2]-a[2]
	scale := int64(3 << 28 / uint32(x*x+y*y+z*z))
	dr, dg, db := int64(x)*scale, int64(y)*scale, int64(z)*scale
	start := 1<<27 - int64(a[0])*dr - int64(a[1])*dg - int64(a[2])*db
	var steps, moments uint64
	for i, texels := 60, f.texels; i >= 0; i -= 4 {
		r, g, b := int64(texels[i]), int64(texels[i+1]), int64(texels[i+2])
		step := uint64(min(max((start+r*dr+g*dg+b*db)>>28, 0), 3))
		steps = steps<<2 | step
		moments += step * uint64(r|g<<16|b<<32)
	}
	f.steps, f.moments = uint32(steps), moments
}

// stepSums returns the sum of the steps, and that of their squares.
func (f *bc1Fit) stepSums() (sum, squares int32) {
	const lowBits = 0x55555555
	ones, twos := int32(bits.OnesCount32(f.steps&lowBits)), int32(bits.OnesCount32(f.steps&^lowBits))
	return ones + 2*twos, ones + 4*twos + 4*int32(bits.OnesCount32(f.steps&(f.steps>>1)&lowBits))
}

// bc1Channel has the sums that give one channel's error for any endpoints.
type bc1Channel struct{ steps, squares, values, moment int32 }

// cost returns nine times the squared error, less a part that no endpoints or steps change.
func (c bc1Channel) cost(first, second int32) int32 {
	start, slope := 3*first, second-first
	return start*(16*start+2*slope*c.steps-6*c.values) + slope*(slope*c.squares-6*c.moment)
}

func (f *bc1Fit) cost() (cost int32) {
	steps, squares := f.stepSums()
	first, second := f.widened(0), f.widened(1)
	for c := range 3 {
		cost += bc1Channel{steps, squares, f.sum[c], int32(uint16(f.moments >> (16 * c)))}.cost(first[c], second[c])
	}
	return cost
}

// refine finds the endpoints with the least squared error for the steps. It
// reports false if the block is too flat to have two.
func (f *bc1Fit) refine() bool {
	steps, squares := f.stepSums()
	spread := 16*squares - steps*steps
	if spread == 0 {
		return false
	}
	inverse := 1 / float32(255*spread)
	for c, top := range [...]int32{31, 63, 31} {
		sums := bc1Channel{steps, squares, f.sum[c], int32(uint16(f.moments >> (16 * c)))}
		first := squares*sums.values - steps*sums.moment
		second := first + 3*(16*sums.moment-steps*sums.values)
		scale := inverse * float32(top)
		a, b := min(max(int32(float32(first)*scale), 0), top-1), min(max(int32(float32(second)*scale), 0), top-1)
		// Rounding the two in opposite ways can cancel, so all four ways are tried.
		a0, a1, b0, b1 := bc1Widen(a, c), bc1Widen(a+1, c), bc1Widen(b, c), bc1Widen(b+1, c)
		way := min(sums.cost(a0, b0)<<2, sums.cost(a1, b0)<<2|1, sums.cost(a0, b1)<<2|2, sums.cost(a1, b1)<<2|3)
		f.ends[0][c], f.ends[1][c] = a+way&1, b+way>>1&1
	}
	return f.ends[0] != f.ends[1]
}

// bc1Widen returns a channel of an endpoint in 8 bits.
func bc1Widen(v int32, channel int) int32 {
	if channel == 1 {
		return v<<2 | v>>4
	}
	return v<<3 | v>>2
}

func (f *bc1Fit) widened(end int) [3]int32 {
	e := &f.ends[end]
	return [3]int32{bc1Widen(e[0], 0), bc1Widen(e[1], 1), bc1Widen(e[2], 2)}
}

// flatten makes the block its mean colour, which step 1 comes closer to than an
// endpoint can.
func (f *bc1Fit) flatten() {
	pairs := bc1FlatEnds()
	for c, sum := range f.sum {
		pair := pairs[c&1][uint8((sum+8)>>4)]
		f.ends[0][c], f.ends[1][c] = int32(pair[0]), int32(pair[1])
		f.moments |= uint64(sum) << (16 * c)
	}
	f.steps = 0x55555555
}

// bc1FlatEnds gives, for 5 and for 6 bits, the endpoints whose step 1 is nearest
// to each value. It prefers close endpoints, since GPUs interpolate unalike.
var bc1FlatEnds = sync.OnceValue(func() *[2][256][2]uint8 {
	var pairs [2][256][2]uint8
	for table := range pairs {
		n := 5 + table
		for v := range 256 {
			best := 1 << 30
			near := v >> (8 - n)
			for a := max(near-4, 0); a < min(near+5, 1<<n); a++ {
				for b := max(near-8, 0); b < min(near+9, 1<<n); b++ {
					wideA, wideB := Expand(a, n, 8), Expand(b, n, 8)
					miss := (2*wideA+wideB+1)/3 - v
					if cost := 100*max(miss, -miss) + 2*max(wideA-wideB, wideB-wideA); cost < best {
						best, pairs[table][v] = cost, [2]uint8{uint8(a), uint8(b)}
					}
				}
			}
		}
	}
	return &pairs
})

func (f *bc1Fit) store(dst *[8]byte) {
	a := uint64(f.ends[0][0]<<11 | f.ends[0][1]<<5 | f.ends[0][2])
	b := uint64(f.ends[1][0]<<11 | f.ends[1][1]<<5 | f.ends[1][2])
	steps := f.steps
	// The block has four colours only if its first endpoint is the greater.
	switch {
	case a < b:
		a, b, steps = b, a, ^steps
	case a == b:
		steps = 0
	}
	// Steps 0, 1, 2 and 3 have the codes 0, 2, 3 and 1.
	upper := steps >> 1 & 0x55555555
	codes := upper | (steps&0x55555555^upper)<<1
	binary.LittleEndian.PutUint64(dst[:], a|b<<16|uint64(codes)<<32)
}
