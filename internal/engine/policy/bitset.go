package policy

import "math/bits"

// none is the slot or id that is not there. It sorts after all others.
const none = ^uint32(0)

// A bitset is an ordered set of small integers. The zero value is empty.
type bitset struct {
	words   []uint64
	summary *bitset // the words that are not 0; nil while there is at most one
}

func (b *bitset) add(i uint32) {
	w := i / 64
	if int(w) >= len(b.words) {
		b.grow(int(w) + 1)
	}
	if b.words[w] == 0 && b.summary != nil {
		b.summary.add(w)
	}
	b.words[w] |= 1 << (i % 64)
}

func (b *bitset) grow(words int) {
	b.words = append(b.words, make([]uint64, max(words-len(b.words), len(b.words)))...)
	if b.summary == nil && len(b.words) > 1 {
		b.summary = new(bitset)
		if b.words[0] != 0 {
			b.summary.add(0)
		}
	}
}

// remove takes out i, which must be a member.
func (b *bitset) remove(i uint32) {
	w := i / 64
	b.words[w] &^= 1 << (i % 64)
	if b.words[w] == 0 && b.summary != nil {
		b.summary.remove(w)
	}
}

// first returns the smallest member, or none.
func (b *bitset) first() uint32 {
	var w uint32
	if b.summary != nil {
		w = b.summary.first()
	}
	if w >= uint32(len(b.words)) || b.words[w] == 0 {
		return none
	}
	return w*64 + uint32(bits.TrailingZeros64(b.words[w]))
}

// below returns the largest member under limit, or none.
func (b *bitset) below(limit uint32) uint32 {
	limit = min(limit, uint32(len(b.words))*64)
	if limit == 0 {
		return none
	}
	w := (limit - 1) / 64
	word := b.words[w] & (^uint64(0) >> (63 - (limit-1)%64))
	if word == 0 {
		if b.summary == nil {
			return none
		}
		if w = b.summary.below(w); w == none {
			return none
		}
		word = b.words[w]
	}
	return w*64 + uint32(bits.Len64(word)) - 1
}
