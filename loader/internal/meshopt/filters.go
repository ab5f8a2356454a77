package meshopt

import (
	"math"
	"math/bits"
)

// filters rewrite decoded elements in place. Their products are converted to
// float32 before they are added, since Go may otherwise fuse the two steps, and
// a scene's content would then depend on the processor.
var filters = map[string]struct {
	strides []int64 // nil allows any
	apply   func(data []byte, stride int)
}{
	"NONE":        {nil, func([]byte, int) {}},
	"OCTAHEDRAL":  {[]int64{4, 8}, octahedral},
	"QUATERNION":  {[]int64{8}, quaternion},
	"EXPONENTIAL": {nil, exponential},
	"COLOR":       {[]int64{4, 8}, color},
}

// scaled returns v times scale as the nearest 16-bit integer. The sum is so
// large that it has no fraction, which leaves the integer in its lowest bits.
// A tie goes to the even side, within the one unit that the extension allows.
func scaled(v int32, scale float32) uint16 {
	return uint16(math.Float32bits(float32(float32(v)*scale) + 3<<22))
}

func square(v int32) float32 { return float32(float32(v) * float32(v)) }

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

func signed16(b []byte) int32 { return int32(int16(le.Uint16(b))) }

// unfold returns the point of an octahedron whose corners are at a distance of one from its centre.
func unfold(u, v, one int32) (x, y, z int32) {
	signU, signV := u>>31|1, v>>31|1
	z = one - u*signU - v*signV
	below := z & (z >> 31)
	return u + below*signU, v + below*signV, z
}

func octahedral(data []byte, stride int) {
	for ; stride == 4 && len(data) >= 4; data = data[4:] {
		x, y, z := unfold(int32(int8(data[0])), int32(int8(data[1])), int32(int8(data[2])))
		scale := math.MaxInt8 / sqrt(float32(x*x+y*y+z*z))
		data[0], data[1], data[2] = byte(scaled(x, scale)), byte(scaled(y, scale)), byte(scaled(z, scale))
	}
	for ; len(data) >= 8; data = data[8:] {
		x, y, z := unfold(signed16(data), signed16(data[2:]), signed16(data[4:]))
		scale := math.MaxInt16 / sqrt(square(x)+(square(y)+square(z)))
		le.PutUint16(data, scaled(x, scale))
		le.PutUint16(data[2:], scaled(y, scale))
		le.PutUint16(data[4:], scaled(z, scale))
	}
}

func quaternion(data []byte, _ int) {
	for ; len(data) >= 8; data = data[8:] {
		x, y, z, last := signed16(data), signed16(data[2:]), signed16(data[4:]), signed16(data[6:])
		// In the stored units, the whole quaternion is √2 times one long.
		one := last | 3
		w := sqrt(max(0, float32(2*square(one))-(square(x)+(square(y)+square(z)))))
		scale := math.MaxInt16 / math.Sqrt2 / float32(one)
		all := uint64(scaled(1, w*scale)) | uint64(scaled(x, scale))<<16 | uint64(scaled(y, scale))<<32 | uint64(scaled(z, scale))<<48
		le.PutUint64(data, bits.RotateLeft64(all, 16*int(last&3)))
	}
}

func exponential(data []byte, _ int) {
	for ; len(data) >= 4; data = data[4:] {
		v := int32(le.Uint32(data))
		power := math.Float32frombits(uint32(v>>24+127) << 23)
		le.PutUint32(data, math.Float32bits(power*float32(v<<8>>8)))
	}
}

// alphaOf returns an alpha in the units of the other components, and their largest value, which its highest bit marks.
func alphaOf(stored uint16) (alpha, full int32) {
	full = 1<<bits.Len16(stored) - 1
	alpha = int32(stored) & (full >> 1)
	return alpha<<1 | alpha&1, full
}

func color(data []byte, stride int) {
	for ; stride == 4 && len(data) >= 4; data = data[4:] {
		y, co, cg := int32(data[0]), int32(int8(data[1])), int32(int8(data[2]))
		alpha, full := alphaOf(uint16(data[3]))
		scale := math.MaxUint8 / float32(full)
		data[0], data[1] = byte(scaled(y+co-cg, scale)), byte(scaled(y+cg, scale))
		data[2], data[3] = byte(scaled(y-co-cg, scale)), byte(scaled(alpha, scale))
	}
	for ; len(data) >= 8; data = data[8:] {
		y, co, cg := int32(le.Uint16(data)), signed16(data[2:]), signed16(data[4:])
		alpha, full := alphaOf(le.Uint16(data[6:]))
		scale := math.MaxUint16 / float32(full)
		le.PutUint16(data, scaled(y+co-cg, scale))
		le.PutUint16(data[2:], scaled(y+cg, scale))
		le.PutUint16(data[4:], scaled(y-co-cg, scale))
		le.PutUint16(data[6:], scaled(alpha, scale))
	}
}
