package meshopt

import (
	"math"
	"math/bits"
	"sync"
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

// normal8 filters the first three bytes of an element.
func normal8(element uint32) uint32 {
	x, y, z := unfold(int32(int8(element)), int32(int8(element>>8)), int32(int8(element>>16)))
	scale := math.MaxInt8 / sqrt(float32(x*x+y*y+z*z))
	return uint32(byte(scaled(x, scale))) | uint32(byte(scaled(y, scale)))<<8 | uint32(byte(scaled(z, scale)))<<16
}

// fullNormals holds normal8 of each element that uses all eight bits, as encoders' do by default.
var fullNormals = sync.OnceValue(func() *[1 << 16]uint32 {
	table := new([1 << 16]uint32)
	for uv := range table {
		table[uv] = normal8(math.MaxInt8<<16 | uint32(uv))
	}
	return table
})

func octahedral8(data []byte) {
	table := fullNormals()
	for at := 0; at < len(data)-3; at += 4 {
		element := data[at : at+4]
		stored := le.Uint32(element)
		normal := table[uint16(stored)]
		if element[2] != math.MaxInt8 {
			normal = normal8(stored)
		}
		le.PutUint32(element, normal|stored&0xff000000)
	}
}

func octahedral(data []byte, stride int) {
	if stride == 4 {
		octahedral8(data)
		return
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

// colorTable holds the filter's results for the 8-bit elements that have one stored alpha.
type colorTable struct {
	channel *[1024]byte // by the low bits of a sum from -255 to 511
	alpha   byte
}

var colorTables = sync.OnceValue(func() *[256]colorTable {
	tables := new([256]colorTable)
	var channel *[1024]byte
	for stored := range tables {
		alpha, full := alphaOf(uint16(stored))
		scale := math.MaxUint8 / float32(full)
		if stored&(stored-1) == 0 { // the scale changes only at a power of two
			channel = new([1024]byte)
			for sum := int32(-512); sum < 512; sum++ {
				channel[sum&1023] = byte(scaled(sum, scale))
			}
		}
		tables[stored] = colorTable{channel, byte(scaled(alpha, scale))}
	}
	return tables
})

func color8(data []byte) {
	tables := colorTables()
	for at := 0; at < len(data)-3; at += 4 {
		e := (*[4]byte)(data[at : at+4])
		y, co, cg, t := int(e[0]), int(int8(e[1])), int(int8(e[2])), tables[e[3]]
		e[0] = t.channel[(y-cg+co)&1023]
		e[1] = t.channel[(y+cg)&1023]
		e[2] = t.channel[(y-cg-co)&1023]
		e[3] = t.alpha
	}
}

func color(data []byte, stride int) {
	if stride == 4 {
		color8(data)
		return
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
