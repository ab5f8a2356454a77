package uastc

import "strings"

// patternRow describes a way to share a block's texels among subsets. Each is one
// that both ASTC and BC7 have.
type patternRow struct {
	// texels has a letter for each texel's BC7 subset, a capital at BC7's anchors.
	texels string
	// order has a digit for each BC7 subset: the UASTC subset that it belongs to.
	order string
	// bc7 and astc are those formats' numbers for the pattern.
	bc7, astc uint64
}

// pattern is a patternRow as masks over the weights of one mode.
type pattern struct {
	bc7, astc uint64
	// subsets has two bits for each texel.
	subsets uint32
	// masks has the weights of each subset.
	masks [3]uint64
	// anchors has, from first to last, all bits from each omitted one upwards.
	anchors [3]uint64

	bc7Subsets [3]struct {
		from uint8
		// mask has the subset's weights, and anchor the bit that BC7 omits.
		mask, anchor uint64
	}
	// bc7Anchors is like anchors, but from last to first.
	bc7Anchors [3]uint64
}

func (row patternRow) expand(m *mode) pattern {
	p := pattern{bc7: row.bc7, astc: row.astc}
	stride := m.weightBits * m.planes
	anchors, bc7Anchors := p.anchors[:0], len(row.order)
	for i, letter := range row.texels {
		at := uint(i) * stride
		weights, top := uint64(1<<stride-1)<<at, uint64(1)<<(at+m.weightBits-1)
		index := strings.IndexRune("abcABC", letter)
		bc7 := &p.bc7Subsets[index%3]
		bc7.from = row.order[index%3] - '0'
		bc7.mask |= weights
		if index >= 3 {
			bc7Anchors--
			bc7.anchor, p.bc7Anchors[bc7Anchors] = top, -top
		}
		// UASTC's anchor is the first texel of each subset.
		if p.masks[bc7.from] == 0 {
			for plane := range m.planes {
				anchors = append(anchors, -top<<(plane*m.weightBits))
			}
		}
		p.masks[bc7.from] |= weights
		p.subsets |= uint32(bc7.from) << (2 * i)
	}
	return p
}

var oneSubset = []patternRow{{"Aaaaaaaaaaaaaaaa", "0", 0, 0}}

// oneOfTwoSubsets is the pattern of mode 1, whose BC7 mode always has two subsets.
var oneOfTwoSubsets = []patternRow{{"AabbaabbaabbaabB", "00", 0, 0}}

// twoSubsets are the patterns of modes 2, 4, 9 and 16.
var twoSubsets = []patternRow{
	{"AabbaabbaabbaabB", "01", 0, 28},
	{"AaabaaabaaabaaaB", "01", 1, 20},
	{"AbbbabbbabbbabbB", "10", 2, 16},
	{"AaabaabbaabbabbB", "01", 3, 29},
	{"AaaaaaabaaabaabB", "10", 4, 91},
	{"AabbabbbabbbbbbB", "01", 5, 9},
	{"AaabaabbabbbbbbB", "10", 6, 107},
	{"AaaaaaabaabbabbB", "10", 7, 72},
	{"AaaaaaaaaaabaabB", "01", 8, 149},
	{"AabbabbbbbbbbbbB", "10", 9, 204},
	{"AaaaaaababbbbbbB", "01", 10, 50},
	{"AaaaaaaaaaababbB", "10", 11, 114},
	{"AaababbbbbbbbbbB", "10", 12, 496},
	{"AaaaaaaabbbbbbbB", "10", 13, 17},
	{"AaaabbbbbbbbbbbB", "01", 14, 78},
	{"AaaaaaaaaaaabbbB", "10", 15, 39},
	{"AbBbaaabaaaaaaaa", "10", 17, 252},
	{"AaaaaaaaBaaabbba", "10", 18, 828},
	{"AbBbaabbaaabaaaa", "01", 19, 43},
	{"AaBbaaabaaaaaaaa", "01", 20, 156},
	{"AaaabaaaBbaabbba", "01", 21, 116},
	{"AaaaaaaaBaaabbaa", "10", 22, 210},
	{"AbbbaabbaabbaaaB", "10", 23, 476},
	{"AaBbaaabaaabaaaa", "01", 24, 273},
	{"AaaabaaaBaaabbaa", "10", 25, 684},
	{"AbBaabbaabbaabba", "01", 26, 359},
	{"AaaabbbbBbbbaaaa", "10", 29, 246},
	{"AbababababababaB", "10", 32, 195},
	{"AaaabbbbaaaabbbB", "10", 33, 694},
	{"AbbabbaabaabaabB", "10", 52, 524},
}

// threeSubsets are the patterns of mode 3.
var threeSubsets = []patternRow{
	{"AaaaaaaaBbccbbcC", "012", 4, 260},
	{"AaaaaaaaBbbbcccC", "102", 8, 74},
	{"AaaabbbbBbbbcccC", "102", 9, 32},
	{"AaaabbBbcccccccC", "120", 10, 156},
	{"AabcaaBcaabcaabC", "120", 11, 183},
	{"AbbcabBcabbcabbC", "012", 12, 15},
	{"AbccaBccabccabcC", "021", 13, 745},
	{"AbbBabbbacccaccC", "201", 20, 0},
	{"AbcaaBcaabCaabca", "201", 35, 335},
	{"AaaabbBbccCcaaaa", "102", 36, 902},
	{"AaccaabbaaBbaacC", "012", 57, 254},
}

// twoOfThreeSubsets are the patterns of mode 7, which BC7 has only with three subsets.
var twoOfThreeSubsets = []patternRow{
	{"AaaabbBbcccccccC", "010", 10, 36},
	{"AabcaaBcaabcaabC", "010", 11, 48},
	{"AabBaabbaccbcccC", "100", 0, 61},
	{"AaaacaabCcbbccbB", "010", 2, 137},
	{"AaaaaaaaBbbbcccC", "101", 8, 161},
	{"AbccaBccabccabcC", "010", 13, 183},
	{"AaaBaabbCcbbcccb", "011", 1, 226},
	{"AccCaaccaabcaabB", "011", 33, 281},
	{"AabbbbCcccaaaabB", "100", 40, 302},
	{"AbbBabbbacccaccC", "010", 20, 307},
	{"AaaBaaabCccbcccb", "001", 21, 479},
	{"AaccbbccBbccaacC", "100", 58, 495},
	{"AccCaaccaabbabbB", "001", 3, 593},
	{"AaaaaaacBbccbccC", "011", 32, 594},
	{"AaaaaaaaaaaacBbC", "110", 59, 605},
	{"AabBaabcaaccaccC", "100", 34, 799},
	{"AbbBabbbacccaccC", "110", 20, 812},
	{"AabBabbcbbccbccC", "010", 14, 988},
	{"AaaacaaaCcbbcccB", "100", 31, 993},
}
