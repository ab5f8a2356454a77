package texels

import (
	"math"
	"math/bits"
	"strings"

	"github.com/resmgr/resmgr/pixel"
)

// layout reads and writes the texels of an uncompressed format as the values that a shader sees.
type layout struct {
	size, channels int
	// A format has either masks, or a filter whose numbers run from least to most, and give 1 at one.
	masks            [4]uint32
	filter           *filter
	one, least, most float64
	srgb, swapped    bool // swapped: blue comes first
}

// layoutOf returns nil for a format that has none: one that is compressed, or holds integers, depth or packed floats.
func layoutOf(f pixel.Format) *layout {
	_, _, size := f.Block()
	l := &layout{size: size, filter: filterOf(f), srgb: f.SRGB(), swapped: f == pixel.BGRA8 || f == pixel.BGRA8SRGB}
	if l.filter == nil {
		if l.masks, l.channels = channelMasks[f], 4; l.masks[0] == 0 {
			return nil
		}
		return l
	}
	l.channels = size / l.filter.bytes
	switch name, full := f.String(), float64(uint64(1)<<(8*l.filter.bytes)); {
	case strings.HasSuffix(name, "SFLOAT") && l.filter.bytes == 2:
		l.one, l.least, l.most = 1, -largestHalf, largestHalf
	case strings.HasSuffix(name, "SFLOAT"):
		l.one, l.least, l.most = 1, -math.MaxFloat32, math.MaxFloat32
	case strings.HasSuffix(name, "SNORM"):
		l.one, l.least, l.most = full/2-1, -1, 1
	default:
		l.one, l.most = full-1, 1
	}
	return l
}

const largestHalf = 65504

// scale returns the filter's number for a value of 1. It gives sRGB colours as 16 bits of linear light.
func (l *layout) scale(channel int) float64 {
	if l.srgb && channel != 3 {
		return math.MaxUint16
	}
	return l.one
}

// get gives 0 for a missing colour, and 1 for a missing alpha.
func (l *layout) get(p []byte) [4]float64 {
	v := [4]float64{3: 1}
	if l.filter == nil {
		var word [4]byte
		copy(word[:], p[:l.size])
		for ch, mask := range l.masks {
			if mask != 0 {
				v[ch] = float64(le.Uint32(word[:])&mask) / float64(mask)
			}
		}
		return v
	}
	for ch := range l.channels {
		v[ch] = l.filter.get(p[ch*l.filter.bytes:], ch) / l.scale(ch)
		if l.least == -1 { // the lowest signed integer means the same as the next
			v[ch] = max(v[ch], -1)
		}
	}
	if l.swapped {
		v[0], v[2] = v[2], v[0]
	}
	return v
}

func (l *layout) put(p []byte, v [4]float64) {
	if l.swapped {
		v[0], v[2] = v[2], v[0]
	}
	var packed uint32
	for ch := range l.channels {
		value := v[ch]
		if math.IsNaN(value) && l.most <= 1 {
			value = 0
		}
		if l.filter != nil {
			l.filter.put(p[ch*l.filter.bytes:], ch, min(max(value, l.least), l.most)*l.scale(ch))
		} else if mask := l.masks[ch]; mask != 0 {
			at := bits.TrailingZeros32(mask)
			packed |= uint32(math.Round(min(max(value, 0), 1)*float64(mask>>at))) << at
		}
	}
	for i := 0; l.filter == nil && i < l.size; i++ {
		p[i] = byte(packed >> (8 * i))
	}
}

// convertTexels fills dst with the texels of src. Both formats have a layout. A shader reads
// the same values, as far as the new format has the channels, the range and the precision.
func convertTexels(dst []byte, to pixel.Format, src []byte, from pixel.Format) {
	if to == from {
		copy(dst, src)
		return
	}
	in, out := layoutOf(from), layoutOf(to)
	alike := in.filter != nil && out.filter != nil && in.filter.bytes == out.filter.bytes && in.one == out.one && in.srgb == out.srgb
	leading := alike && !in.swapped && !out.swapped && out.channels < in.channels
	for ; len(src) > 0; dst, src = dst[out.size:], src[in.size:] {
		if leading {
			copy(dst[:out.size], src)
		} else {
			out.put(dst, in.get(src))
		}
	}
}
