package fastjpeg

import "encoding/binary"

const (
	quickBits = 10
	// padding lets a whole block, of 64 codes of 31 bits, be read before the end is checked.
	padding = 64*4 + 8
)

// huffman is a canonical code. An entry is a length times 256 plus a symbol, or zero for no code.
type huffman struct {
	quick [1 << quickBits]uint16
	// For each length, the first code past those of that length, and what turns a code into its symbol's index.
	limit, base [17]int
	symbols     []byte
}

func (h *huffman) build(counts, data []byte) (rest []byte, ok bool) {
	*h = huffman{symbols: data}
	code, n := 0, 0
	for length := 1; length <= 16; length++ {
		count := int(counts[length-1])
		if code+count > 1<<length || n+count > len(data) {
			return nil, false
		}
		h.base[length], h.limit[length] = n-code, code+count
		if spare := quickBits - length; spare >= 0 {
			for i := range count << spare {
				h.quick[code<<spare+i] = uint16(length<<8) | uint16(data[n+i>>spare])
			}
		}
		code, n = (code+count)<<1, n+count
	}
	return data[n:], true
}

// long finds a code that quick lacks.
func (h *huffman) long(word uint64) uint16 {
	for length := quickBits + 1; length <= 16; length++ {
		if code := int(word >> (64 - length)); code < h.limit[length] {
			return uint16(length<<8) | uint16(h.symbols[code+h.base[length]])
		}
	}
	return 0
}

// bitReader holds coded bytes without their stuffing. at and end count bits.
type bitReader struct {
	data    []byte
	at, end uint64
}

// zigzag gives the place in a block of each coefficient, in the order of the file.
var zigzag = func() (order [64]uint8) {
	n := 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i++ {
			row := i
			if diagonal%2 == 0 {
				row = diagonal - i
			}
			order[n] = uint8(8*row + diagonal - row)
			n++
		}
	}
	return order
}()

// block decodes 8×8 samples into dst.
func (r *bitReader) block(c *component, dst []byte, stride int) bool {
	var b [64]int32
	var columns uint8
	at, table := r.at, c.dc
	for k := 0; k < 64; k++ {
		word := be.Uint64(r.data[at/8:]) << (at % 8)
		entry := table.quick[word>>(64-quickBits)]
		if entry == 0 {
			if entry = table.long(word); entry == 0 {
				return false
			}
		}
		length, run, size := uint64(entry>>8), int(entry>>4&15), uint64(entry&15)
		at += length + size
		word <<= length & 63
		// A value whose first bit is clear is negative.
		value := int32(word>>32>>((32-size)&63)) + int32(^int64(word)>>63)&(1-1<<size)
		if k == 0 {
			if run != 0 {
				return false
			}
			c.last += value
			b[0], table = c.last*c.quant[0], c.ac
			continue
		}
		if size == 0 && run == 0 {
			break
		}
		if k += run; k > 63 || size == 0 && run != 15 {
			return false
		}
		place := zigzag[k] & 63
		b[place] = value * c.quant[k]
		columns |= 1 << (place % 8)
	}
	if columns == 0 {
		flat := uint64(sample(int64(b[0])<<(2*fraction-3))) * 0x0101010101010101
		for y := range 8 {
			binary.LittleEndian.PutUint64(dst[y*stride:], flat)
		}
	} else {
		transform(&b, columns|1, dst, stride)
	}
	r.at = at
	return at <= r.end
}

// The constants are cos(nπ/16)/2, with fraction bits after the point.
const (
	fraction                   = 16
	c1, c2, c3, c4, c5, c6, c7 = 32138, 30274, 27246, 23170, 18205, 12540, 6393
)

func sample(v int64) byte { return byte(min(max((v+257<<(2*fraction-1))>>(2*fraction), 0), 255)) }

// inverse is the inverse cosine transform of eight values, split into its even and odd halves.
func inverse(s0, s1, s2, s3, s4, s5, s6, s7 int64, out *[8]int64) {
	p, q, r, s := c4*(s0+s4), c4*(s0-s4), c2*s2+c6*s6, c6*s2-c2*s6
	o0, o1, o2, o3 := c1*s1+c3*s3, c3*s1-c7*s3, c5*s1-c1*s3, c7*s1-c5*s3
	if s5|s7 != 0 {
		o0, o1, o2, o3 = o0+c5*s5+c7*s7, o1-c1*s5-c5*s7, o2+c7*s5+c3*s7, o3+c3*s5-c1*s7
	}
	out[0], out[7] = p+r+o0, p+r-o0
	out[1], out[6] = q+s+o1, q+s-o1
	out[2], out[5] = q-s+o2, q-s-o2
	out[3], out[4] = p-r+o3, p-r-o3
}

// transform skips the columns whose bit is clear, which hold only zeros.
func transform(b *[64]int32, columns uint8, dst []byte, stride int) {
	var t [8][8]int64
	for x := range 8 {
		if columns>>x&1 != 0 {
			inverse(int64(b[x]), int64(b[8+x]), int64(b[16+x]), int64(b[24+x]), int64(b[32+x]), int64(b[40+x]), int64(b[48+x]), int64(b[56+x]), &t[x])
		}
	}
	var o [8]int64
	for y := range 8 {
		inverse(t[0][y], t[1][y], t[2][y], t[3][y], t[4][y], t[5][y], t[6][y], t[7][y], &o)
		row := (*[8]byte)(dst[y*stride:])
		row[0], row[1], row[2], row[3] = sample(o[0]), sample(o[1]), sample(o[2]), sample(o[3])
		row[4], row[5], row[6], row[7] = sample(o[4]), sample(o[5]), sample(o[6]), sample(o[7])
	}
}
