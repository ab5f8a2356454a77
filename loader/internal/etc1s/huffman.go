package etc1s

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

var le = binary.LittleEndian

// Padding is the spare capacity that saves a copy of the data that this package is given.
const Padding = 8

var (
	errCutOff = errors.New("its data ends too soon")
	errCode   = errors.New("it has a damaged Huffman table")
)

// stream reads bits, lowest first. Past its end it gives junk, so that callers need only ask afterwards whether it overran.
type stream struct {
	data     []byte // with Padding
	at, size uint   // in bits and in bytes
}

func newStream(data []byte) stream {
	return stream{data: slices.Grow(data, Padding)[:len(data)+Padding], size: uint(len(data))}
}

func (s *stream) overran() bool { return s.at > 8*s.size }

// peek returns at least the next 56 bits.
func (s *stream) peek() uint64 {
	i := min(s.at>>3, s.size)
	return le.Uint64(s.data[i:i+8]) >> (s.at & 7)
}

func (s *stream) bits(n uint) int {
	v := s.peek() & (1<<n - 1)
	s.at += n
	return int(v)
}

// chunked reads a count in chunks of n bits, each followed by a bit that says whether there is more.
func (s *stream) chunked(n uint) (v int) {
	for shift := uint(0); shift < 28; shift += n {
		v |= s.bits(n) << shift
		if s.bits(1) == 0 {
			break
		}
	}
	return v
}

// code is a Huffman code, as a table indexed by as many bits as its longest word has.
// An entry is a symbol shifted left by 8, and the length of its word.
type code []uint32

// noSymbol is what bits that are no word decode to. It is above any count of endpoints, selectors and history.
const noSymbol = 1 << 20

func (c code) decode(s *stream) int {
	entry := c[s.peek()&uint64(len(c)-1)]
	s.at += uint(entry & 0xff)
	return int(entry >> 8)
}

// newCode assigns words to lengths as deflate does.
func newCode(lengths []uint8) (code, error) {
	var count, next [17]int
	longest := uint8(0)
	for _, n := range lengths {
		count[n]++
		longest = max(longest, n)
	}
	word := 0
	for n := 1; n <= int(longest); n++ {
		next[n] = word << 1
		word = next[n] + count[n]
	}
	if word > 1<<longest {
		return nil, errCode
	}
	c := make(code, 1<<longest)
	if word < len(c) {
		for i := range c {
			c[i] = noSymbol << 8
		}
	}
	for symbol, n := range lengths {
		if n == 0 {
			continue
		}
		for i := int(bits.Reverse16(uint16(next[n])) >> (16 - n)); i < len(c); i += 1 << n {
			c[i] = uint32(symbol)<<8 | uint32(n)
		}
		next[n]++
	}
	return c, nil
}

// readCodes reads a Huffman table for each of its arguments.
func (s *stream) readCodes(codes ...*code) error {
	for _, c := range codes {
		lengths, err := s.readLengths()
		if s.overran() {
			return errCutOff
		}
		if err != nil {
			return err
		}
		if *c, err = newCode(lengths); err != nil {
			return err
		}
	}
	return nil
}

// readLengths reads the length of each symbol's word. They come in runs, under a small code of their own.
func (s *stream) readLengths() ([]uint8, error) {
	lengths := make([]uint8, s.bits(14))
	if len(lengths) == 0 {
		return nil, nil
	}
	order := [...]int{17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16}
	sent := s.bits(5)
	if sent > len(order) {
		return nil, errCode
	}
	var small [len(order)]uint8
	for _, symbol := range order[:sent] {
		small[symbol] = uint8(s.bits(3))
	}
	c, err := newCode(small[:])
	if err != nil {
		return nil, err
	}
	const fewZeros, manyZeros, fewRepeats, manyRepeats = 17, 18, 19, 20
	for i := 0; i < len(lengths); {
		symbol, run := c.decode(s), 0
		switch symbol {
		case fewZeros:
			i += 3 + s.bits(3)
		case manyZeros:
			i += 11 + s.bits(7)
		case fewRepeats:
			run = 3 + s.bits(2)
		case manyRepeats:
			run = 7 + s.bits(7)
		case noSymbol:
			return nil, errCode
		default:
			lengths[i] = uint8(symbol)
			i++
		}
		if i+run > len(lengths) || run > 0 && (i == 0 || lengths[i-1] == 0) {
			return nil, errCode
		}
		for ; run > 0; i, run = i+1, run-1 {
			lengths[i] = lengths[i-1]
		}
	}
	return lengths, nil
}
