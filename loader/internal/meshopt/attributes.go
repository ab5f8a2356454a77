package meshopt

import (
	"fmt"
	"math/bits"
)

const (
	attributesHeader0, attributesHeader1 = 0xa0, 0xa1
	minTail0, minTail1                   = 32, 24

	maxStride = 256
	maxBlock  = 256 // elements
	groupSize = 16  // elements
	// maxGroup is the most bytes that a group takes. No tail is shorter, so a
	// group that starts before the tail can be read without a test of each byte.
	maxGroup = 24
)

// The low half of a channel's mode says how its four bytes differ from the last element's.
const (
	byteDeltas = iota
	shortDeltas
	xorDeltas
)

// The controls of version 1 say how a plane is stored. Version 0 has one way of its own.
const (
	narrowGroups = iota
	wideGroups
	allZero
	literal
	version0
)

// groupWidths gives the bits of each delta, by a plane's control and a group's header bits.
var groupWidths = [...][4]uint8{narrowGroups: {0, 1, 2, 4}, wideGroups: {1, 2, 4, 8}, version0: {0, 2, 4, 8}}

// A plane holds the deltas of one byte position, for each element of a block.
type plane [maxBlock]byte

func blockElements(stride int) int { return min(8192/stride&^(groupSize-1), maxBlock) }

func decodeAttributes(dst, src []byte, stride int, filter func(data []byte, stride int)) error {
	channels := stride / 4
	controlBytes, minTail := 0, minTail0
	if src[0] == attributesHeader1 {
		controlBytes, minTail = channels, minTail1
	}
	// The tail has as many channel modes as a block has control bytes.
	tailSize := stride + controlBytes
	end := len(src) - max(tailSize, minTail)
	if end < 1 {
		return errShort
	}
	previous := src[len(src)-tailSize:]
	var last [maxStride / 4]uint32
	var modes [maxStride / 4]byte
	copy(modes[:], previous[stride:])
	for c, mode := range modes[:channels] {
		if mode != byteDeltas && mode != shortDeltas && mode&15 != xorDeltas {
			return fmt.Errorf("channel %d has the unknown mode %#02x", c, mode)
		}
		last[c] = le.Uint32(previous[4*c:])
	}

	var planes [4]plane
	at := 1
	for len(dst) > 0 {
		count := min(len(dst)/stride, blockElements(stride))
		controls := src[at:]
		at += controlBytes
		for c := range channels {
			for k := range planes {
				if at > end {
					return errShort
				}
				control := version0
				if controlBytes > 0 {
					control = int(controls[c] >> (2 * k) & 3)
				}
				at = planes[k].read(src, at, end, count, control)
			}
			last[c] = accumulate(dst[4*c:], stride, &planes, count, modes[c], last[c])
		}
		if at > end {
			return errShort
		}
		// A block is filtered while it is still in the cache.
		filter(dst[:count*stride], stride)
		dst = dst[count*stride:]
	}
	if at < end {
		return errLong
	}
	return nil
}

// read returns the offset after the plane, which is past end if the stream is too short.
func (p *plane) read(src []byte, at, end, count, control int) int {
	switch control {
	case allZero:
		clear(p[:])
		return at
	case literal:
		copy(p[:count], src[at:])
		return at + count
	}
	groups := (count + groupSize - 1) / groupSize
	header, widths := le.Uint32(src[at:]), &groupWidths[control]
	at += (groups + 3) / 4
	for g := 0; g < groups && at <= end; g++ {
		at += readGroup((*[groupSize]byte)(p[g*groupSize:]), (*[maxGroup]byte)(src[at:]), widths[header&3])
		header >>= 2
	}
	return at
}

// eachByte has the lowest bit of every byte set.
const eachByte = 0x0101010101010101

// readGroup returns how many bytes it took. It works on eight deltas at a time, one in each byte of a word.
func readGroup(out *[groupSize]byte, in *[maxGroup]byte, width uint8) int {
	var first, second uint64
	switch width {
	case 0:
		*out = [groupSize]byte{}
		return 0
	case 1:
		first, second = spread1[in[0]], spread1[in[1]]
	case 2:
		first, second = spread2[in[0]]|spread2[in[1]]<<32, spread2[in[2]]|spread2[in[3]]<<32
	case 4:
		first, second = spread4(le.Uint32(in[:])), spread4(le.Uint32(in[4:]))
	default:
		*out = [groupSize]byte(in[:])
		return groupSize
	}
	le.PutUint64(out[:], first)
	le.PutUint64(out[8:], second)
	taken := 2 * int(width)
	for left := sentinels(first, width) | sentinels(second, width)<<8; left != 0; left &= left - 1 {
		out[bits.TrailingZeros32(left)%groupSize] = in[taken]
		taken++
	}
	return taken
}

// spread1 gives each bit of a byte a byte of its own, the lowest first. spread2 does so for each two bits, the highest first.
var spread1, spread2 = func() (ones, twos [256]uint64) {
	for packed := range uint64(256) {
		for i := range 8 {
			ones[packed] |= packed >> i & 1 << (8 * i)
		}
		for i := range 4 {
			twos[packed] |= packed >> (6 - 2*i) & 3 << (8 * i)
		}
	}
	return ones, twos
}()

// spread4 gives each four bits a byte, the highest of each byte first.
func spread4(packed uint32) uint64 {
	v := uint64(packed)
	v = (v | v<<16) & 0x0000ffff0000ffff
	v = (v | v<<8) & 0x00ff00ff00ff00ff
	return (v>>4 | v<<8) & (15 * eachByte)
}

// sentinels has a bit for each of eight deltas, which is set if all of the delta's own are.
func sentinels(deltas uint64, width uint8) uint32 {
	carries := (deltas + eachByte) >> (width & 7) & eachByte
	// The product gathers them in its highest byte.
	return uint32(carries * 0x0102040810204080 >> 56)
}

// accumulate writes one channel of a block's elements, and returns its last value.
func accumulate(dst []byte, stride int, p *[4]plane, count int, mode byte, v uint32) uint32 {
	delta := func(i int) uint32 {
		return uint32(p[0][i]) | uint32(p[1][i])<<8 | uint32(p[2][i])<<16 | uint32(p[3][i])<<24
	}
	at := 0
	switch mode {
	case byteDeltas:
		for i := range p[0][:count] {
			v = addZigzag(v, delta(i), 0x01010101, 8)
			le.PutUint32(dst[at:at+4:at+4], v)
			at += stride
		}
	case shortDeltas:
		for i := range p[0][:count] {
			v = addZigzag(v, delta(i), 0x00010001, 16)
			le.PutUint32(dst[at:at+4:at+4], v)
			at += stride
		}
	default:
		for i := range p[0][:count] {
			v ^= bits.RotateLeft32(delta(i), -int(mode>>4))
			le.PutUint32(dst[at:at+4:at+4], v)
			at += stride
		}
	}
	return v
}

// addZigzag adds deltas to the numbers of width bits that lie side by side in v,
// with no carry from one to the next. Lowest has the lowest bit of each set.
func addZigzag(v, deltas, lowest uint32, width uint) uint32 {
	highest := lowest << (width - 1)
	deltas = (deltas >> 1 &^ highest) ^ (deltas&lowest)*(1<<width-1)
	return (v&^highest + deltas&^highest) ^ (v^deltas)&highest
}
