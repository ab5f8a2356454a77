package blocks

import (
	"slices"
	"sync"
)

// astcRange is a range of base×2^bits integers. Each is stored as its low bits and a digit in
// the base, and the digits of several are packed together.
type astcRange struct{ base, bits int }

// astcRanges is in order of size, from 2 to 256 values. Weights use the first twelve.
var astcRanges = [...]astcRange{
	{1, 1}, {3, 0}, {1, 2}, {5, 0}, {3, 1}, {1, 3}, {5, 1}, {3, 2}, {1, 4}, {5, 2}, {3, 3},
	{1, 5}, {5, 3}, {3, 4}, {1, 6}, {5, 4}, {3, 5}, {1, 7}, {5, 5}, {3, 6}, {1, 8},
}

const (
	astcWeightRanges     = 12
	astcLeastColourRange = 4
)

// astcGroups gives, by base, how many bits of a group's packed digits follow each of its integers.
var astcGroups = [6][]int{1: {0}, 3: {2, 2, 1, 2, 1}, 5: {3, 2, 2}}

// size returns the bits that n integers take.
func (q astcRange) size(n int) int {
	switch q.base {
	case 3:
		return n*q.bits + (8*n+4)/5
	case 5:
		return n*q.bits + (7*n+2)/3
	}
	return n * q.bits
}

// astcColourRange returns the largest range in which n integers fit in some bits, or -1 if none is allowed.
func astcColourRange(n, room int) int {
	for i := len(astcRanges) - 1; i >= astcLeastColourRange; i-- {
		if astcRanges[i].size(n) <= room {
			return i
		}
	}
	return -1
}

// astcTables says what stored integers stand for.
type astcTables struct {
	digits  [6][256][5]uint8             // by base and packed value
	colours [len(astcRanges)][256]uint8  // from 0 to 255
	weights [astcWeightRanges][256]uint8 // from 0 to 64
}

var sharedASTCTables = sync.OnceValue(func() *astcTables {
	t := new(astcTables)
	for packed := range 256 {
		t.digits[3][packed], t.digits[5][packed] = unpackTrits(uint8(packed)), unpackQuints(uint8(packed&127))
	}
	for i, q := range astcRanges {
		for v := range q.base << q.bits {
			if i >= astcLeastColourRange {
				t.colours[i][v] = uint8(q.widen(v, 8, astcColourSteps))
			}
			if i < astcWeightRanges {
				t.weights[i][v] = uint8(q.weight(v))
			}
		}
	}
	return t
})

// take reads integers of a range from r, which ends where they do, and gives out what each means.
func (t *astcTables) take(out []uint8, r bitReader, q astcRange, meaning *[256]uint8) {
	if q.base == 1 {
		for i := range out {
			out[i] = meaning[r.take(q.bits)]
		}
		return
	}
	for group := astcGroups[q.base]; len(out) > 0; out = out[min(len(group), len(out)):] {
		var low [5]int
		packed, at := 0, 0
		for i, n := range group {
			low[i] = r.take(q.bits)
			packed |= r.take(n) << at
			at += n
		}
		for i := range min(len(group), len(out)) {
			out[i] = meaning[int(t.digits[q.base][packed][i])<<q.bits|low[i]]
		}
	}
}

func unpackTrits(packed uint8) (d [5]uint8) {
	rest := packed & 31
	switch {
	case packed>>2&7 == 7:
		rest, d[3], d[4] = packed>>5<<2|packed&3, 2, 2
	case packed>>5&3 == 3:
		d[3], d[4] = packed>>7, 2
	default:
		d[3], d[4] = packed>>5&3, packed>>7
	}
	switch {
	case rest&3 == 3:
		d[0], d[1], d[2] = min(rest>>2&3, 2), rest>>4, 2
	case rest>>2&3 == 3:
		d[0], d[1], d[2] = rest&3, 2, 2
	default:
		d[0], d[1], d[2] = rest&3, rest>>2&3, rest>>4
	}
	return d
}

func unpackQuints(packed uint8) [5]uint8 {
	rest, last := packed&31, packed>>5
	switch marked := packed&6 == 6; {
	case marked && last == 0 && packed&1 == 1:
		return [5]uint8{4, 4, 4}
	case marked && last == 0:
		return [5]uint8{4, 4, packed >> 3}
	case marked:
		rest, last = packed&0b11001|(last^3)<<1, 4
	}
	if rest&7 == 5 {
		return [5]uint8{rest >> 3, 4, last}
	}
	return [5]uint8{rest & 7, rest >> 3, last}
}

// astcStep says how an integer with a digit is widened: the digit is multiplied by step,
// and the low bits are spread as the pattern shows, in which "b" is bit 1, "c" bit 2, and so on.
type astcStep struct {
	step    int
	pattern string
}

var (
	astcColourSteps = map[astcRange]astcStep{
		{3, 1}: {204, ""}, {3, 2}: {93, "b000b0bb0"}, {3, 3}: {44, "cb000cbcb"}, {3, 4}: {22, "dcb000dcb"}, {3, 5}: {11, "edcb000ed"}, {3, 6}: {5, "fedcb000f"},
		{5, 1}: {113, ""}, {5, 2}: {54, "b0000bb00"}, {5, 3}: {26, "cb0000cbc"}, {5, 4}: {13, "dcb0000dc"}, {5, 5}: {6, "edcb0000e"},
	}
	astcWeightSteps = map[astcRange]astcStep{
		{3, 1}: {50, ""}, {3, 2}: {23, "b000b0b"}, {3, 3}: {11, "cb000cb"}, {5, 1}: {28, ""}, {5, 2}: {13, "b0000b0"},
	}
)

// widen takes an integer to n bits. If it has a digit, its lowest bit mirrors the result.
func (q astcRange) widen(v, n int, steps map[astcRange]astcStep) int {
	if q.base == 1 {
		return Expand(v, q.bits, n)
	}
	spread := 0
	for _, letter := range steps[q].pattern {
		if spread <<= 1; letter != '0' {
			spread |= v >> (letter - 'a') & 1
		}
	}
	wide := (v>>q.bits*steps[q].step + spread) >> 2
	if v&1 != 0 {
		return 1<<n - 1 - wide
	}
	return wide
}

func (q astcRange) weight(v int) int {
	if q.bits == 0 {
		return v * 64 / (q.base - 1)
	}
	w := q.widen(v, 6, astcWeightSteps)
	if w > 32 {
		w++
	}
	return w
}

// ASTCColour returns the 8 bits that v stands for, in an endpoint range of base×2^bits integers.
func ASTCColour(base, bits, v int) uint8 {
	return uint8(astcRange{base, bits}.widen(v, 8, astcColourSteps))
}

// ASTCPacking returns how ASTC packs five digits in base 3, or three in base 5, by the number that they spell.
func ASTCPacking(base int) *[256]uint8 { return &astcPackings()[base] }

var astcPackings = sync.OnceValue(func() *[6][256]uint8 {
	var all [6][256]uint8
	for _, base := range [...]int{3, 5} {
		for packed := 255; packed >= 0; packed-- { // the lowest wins, since the last group may be cut short
			number := 0
			for _, digit := range slices.Backward(sharedASTCTables().digits[base][packed][:]) {
				number = number*base + int(digit)
			}
			all[base][number] = uint8(packed)
		}
	}
	return &all
})
