package suballoc

import "math/bits"

// Free ranges are filed by size, in 32 bins to each power of two. Sizes below
// 64 have a bin each. Bin b is a circular list through node b, newest first,
// so that linking and unlinking need no branch.
const (
	subBinBits = 5
	binWords   = 32 // of 64 bits: enough for binOf(2^64−1), and a power of two
	noBin      = binWords * 64
)

func binOf(size uint64) uint32 {
	shift := uint(bits.Len64(size>>subBinBits|1)-1) & 63
	return uint32(shift<<subBinBits) + uint32(size>>shift)
}

// binAbove is the first bin in which every range has at least size bytes.
func binAbove(size uint64) uint32 { return binOf(size-1) + 1 }

// binSet has a bit for each bin that is not empty.
type binSet [binWords]uint64

func (s *binSet) has(bin uint32) bool { return s[bin/64%binWords]>>(bin%64)&1 != 0 }

// from returns the first member at or after bin, or noBin. No member reaches limit.
func (s *binSet) from(bin, limit uint32) uint32 {
	w := bin / 64
	word := s[w%binWords] >> (bin % 64) << (bin % 64)
	for word == 0 {
		if w++; w*64 >= limit {
			return noBin
		}
		word = s[w%binWords]
	}
	return w*64 + uint32(bits.TrailingZeros64(word))
}

// last returns the highest member, or 0, which is the bin of no range.
func (s *binSet) last() uint32 {
	for w := binWords - 1; w >= 0; w-- {
		if s[w] != 0 {
			return uint32(w*64 + bits.Len64(s[w]) - 1)
		}
	}
	return 0
}

// link files node i in bin.
func (s *binSet) link(nodes []node, i, bin uint32) {
	head, n := &nodes[bin], &nodes[i]
	first := head.after
	n.before, n.after = bin, first
	head.after = i
	nodes[first].before = i
	s[bin/64%binWords] |= 1 << (bin % 64)
}

// unlink takes n out of its bin.
func (s *binSet) unlink(nodes []node, n *node) {
	before, after := n.before, n.after
	nodes[before].after = after
	nodes[after].before = before
	var emptied uint64
	if before == after { // only the head is left, and its index is the bin
		emptied = 1
	}
	s[before/64%binWords] &^= emptied << (before % 64)
}
