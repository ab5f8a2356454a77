package blocks

import (
	"strconv"
	"strings"
	"sync"
)

// bc6Mode describes a mode of BC6H. Unless its other endpoints have as many bits as the first, they are offsets from that.
type bc6Mode struct {
	subsets, first int
	others         [3]int
	// layout lists the fields after the mode's number, from the lowest bit up.
	// "g2:4" is bit 4 of the green of endpoint 2, and "r0:0-9" is ten bits of a red.
	layout string
}

// bc6Modes is indexed by a mode's number. Those that are missing are reserved.
var bc6Modes = [32]bc6Mode{
	0:  {2, 10, [3]int{5, 5, 5}, "g2:4 b2:4 b3:4 r0:0-9 g0:0-9 b0:0-9 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
	1:  {2, 7, [3]int{6, 6, 6}, "g2:5 g3:4-5 r0:0-6 b3:0-1 b2:4 g0:0-6 b2:5 b3:2 g2:4 b0:0-6 b3:3 b3:5-4 r1:0-5 g2:0-3 g1:0-5 g3:0-3 b1:0-5 b2:0-3 r2:0-5 r3:0-5"},
	2:  {2, 11, [3]int{5, 4, 4}, "r0:0-9 g0:0-9 b0:0-9 r1:0-4 r0:10 g2:0-3 g1:0-3 g0:10 b3:0 g3:0-3 b1:0-3 b0:10 b3:1 b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
	6:  {2, 11, [3]int{4, 5, 4}, "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:10 g3:4 g2:0-3 g1:0-4 g0:10 g3:0-3 b1:0-3 b0:10 b3:1 b2:0-3 r2:0-3 b3:0 b3:2 r3:0-3 g2:4 b3:3"},
	10: {2, 11, [3]int{4, 4, 5}, "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:10 b2:4 g2:0-3 g1:0-3 g0:10 b3:0 g3:0-3 b1:0-4 b0:10 b2:0-3 r2:0-3 b3:1-2 r3:0-3 b3:4-3"},
	14: {2, 9, [3]int{5, 5, 5}, "r0:0-8 b2:4 g0:0-8 g2:4 b0:0-8 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
	18: {2, 8, [3]int{6, 5, 5}, "r0:0-7 g3:4 b2:4 g0:0-7 b3:2 g2:4 b0:0-7 b3:3-4 r1:0-5 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-5 r3:0-5"},
	22: {2, 8, [3]int{5, 6, 5}, "r0:0-7 b3:0 b2:4 g0:0-7 g2:5-4 b0:0-7 g3:5 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-5 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
	26: {2, 8, [3]int{5, 5, 6}, "r0:0-7 b3:1 b2:4 g0:0-7 b2:5 g2:4 b0:0-7 b3:5-4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-5 b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
	30: {2, 6, [3]int{6, 6, 6}, "r0:0-5 g3:4 b3:0-1 b2:4 g0:0-5 g2:5 b2:5 b3:2 g2:4 b0:0-5 g3:5 b3:3 b3:5-4 r1:0-5 g2:0-3 g1:0-5 g3:0-3 b1:0-5 b2:0-3 r2:0-5 r3:0-5"},
	3:  {1, 10, [3]int{10, 10, 10}, "r0:0-9 g0:0-9 b0:0-9 r1:0-9 g1:0-9 b1:0-9"},
	7:  {1, 11, [3]int{9, 9, 9}, "r0:0-9 g0:0-9 b0:0-9 r1:0-8 r0:10 g1:0-8 g0:10 b1:0-8 b0:10"},
	11: {1, 12, [3]int{8, 8, 8}, "r0:0-9 g0:0-9 b0:0-9 r1:0-7 r0:11-10 g1:0-7 g0:11-10 b1:0-7 b0:11-10"},
	15: {1, 16, [3]int{4, 4, 4}, "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:15-10 g1:0-3 g0:15-10 b1:0-3 b0:15-10"},
}

// bc6Field is a run of bits of one channel of one endpoint.
type bc6Field struct{ end, channel, shift, bits int }

// bc6Fields holds each mode's layout, parsed.
var bc6Fields = sync.OnceValue(func() *[32][]bc6Field {
	var all [32][]bc6Field
	for mode, m := range bc6Modes {
		for word := range strings.FieldsSeq(m.layout) {
			from, to, run := strings.Cut(word[3:], "-")
			if !run {
				to = from
			}
			first, _ := strconv.Atoi(from)
			last, _ := strconv.Atoi(to)
			f := bc6Field{int(word[1] - '0'), strings.IndexByte("rgb", word[0]), first, max(last-first+1, 1)}
			for ; f.shift >= min(first, last); f.shift-- { // a run that descends becomes single bits
				all[mode] = append(all[mode], f)
			}
		}
	}
	return &all
})

func decodeBC6H(tile, src []byte, signed bool) {
	fillTile(tile, halfBlack)
	r := readBlock(src)
	mode := r.take(2)
	if mode >= 2 {
		mode |= r.take(3) << 2
	}
	m := &bc6Modes[mode]
	if m.subsets == 0 {
		return
	}
	var ends [4][3]int
	for _, f := range bc6Fields()[mode] {
		ends[f.end][f.channel] |= r.take(f.bits) << f.shift
	}
	base := ends[0]
	for e := range 2 * m.subsets {
		for c, v := range ends[e] {
			if e > 0 && m.others[c] != m.first {
				v = (base[c] + signExtend(v, m.others[c])) & (1<<m.first - 1)
			}
			ends[e][c] = bc6Widen(v, m.first, signed)
		}
	}
	subset, anchors := bptcPartition(m.subsets, r.take(5*(m.subsets-1)))
	for i, w := range r.takeWeights(5-m.subsets, anchors) {
		for c := range 3 {
			v := between(ends[2*subset[i]][c], ends[2*subset[i]+1][c], int(w))
			switch {
			case !signed:
				v = v * 31 >> 6
			case v < 0:
				v = -v*31>>5 | 0x8000
			default:
				v = v * 31 >> 5
			}
			le.PutUint16(tile[8*i+2*c:], uint16(v))
		}
	}
}

// bc6Widen takes an endpoint of n bits to the 16 in which it is interpolated.
func bc6Widen(v, n int, signed bool) int {
	sign, full := 1, 16
	if signed {
		if v = signExtend(v, n); v < 0 {
			sign, v = -1, -v
		}
		n, full = n-1, 15
	}
	switch {
	case n == full || v == 0:
	case v >= 1<<n-1:
		v = 1<<full - 1
	default:
		v = (2*v + 1) << (full - n - 1)
	}
	return sign * v
}
