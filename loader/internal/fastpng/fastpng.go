// Package fastpng decodes the PNG files that most textures are, RGB and RGBA
// of 8 bits without interlacing, straight into RGBA texels. It also reads any
// PNG without interlacing row by row.
package fastpng

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
)

var le, be = binary.LittleEndian, binary.BigEndian

const (
	ihdrEnd             = 33
	colourRGB, withRGBA = 2, 6
)

// Decode fills dst with the picture in data, whose IHDR chunk is valid and
// declares len(dst)/4 texels. It returns false for any other kind of PNG and
// for a damaged one, which are left to package image/png.
func Decode(dst, data []byte) bool {
	w, depth, colour, interlaced := int(be.Uint32(data[16:])), data[24], data[25], data[28] != 0
	if depth != 8 || colour != colourRGB && colour != withRGBA || interlaced {
		return false
	}
	step, alpha := 4, uint32(0)
	if colour == colourRGB {
		step, alpha = 3, 0xff<<24
	}
	c, err := readChunks(data[ihdrEnd:])
	if err != nil || c.transparent != nil {
		return false
	}
	z := c.rows
	// The spare byte lets the last RGB texel be read as a word.
	line, above := make([]byte, 1+w*step+1), make([]byte, 4*w)
	for ; len(dst) > 0; above, dst = dst[:4*w], dst[4*w:] {
		if _, err := io.ReadFull(z, line[:1+w*step]); err != nil || !unfilter(line[0], dst[:4*w], line[1:], above, step, alpha) {
			return false
		}
	}
	return true
}

// content is what the chunks after IHDR hold.
type content struct {
	rows                 io.Reader // inflated, and still filtered
	palette, transparent []byte
}

func readChunks(chunks []byte) (c content, err error) {
	stream := make([]byte, 0, len(chunks))
	for len(chunks) >= 12 && int64(be.Uint32(chunks)) <= int64(len(chunks)-12) {
		end := 8 + int(be.Uint32(chunks))
		if crc32.ChecksumIEEE(chunks[4:end]) != be.Uint32(chunks[end:]) {
			return c, fmt.Errorf("the chunk %q fails its CRC", chunks[4:8])
		}
		switch body := chunks[8:end]; string(chunks[4:8]) {
		case "IDAT":
			stream = append(stream, body...)
		case "PLTE":
			c.palette = body
		case "tRNS":
			c.transparent = body
		case "IEND":
			if len(stream) < 2 || stream[0]&15 != 8 {
				return c, errors.New("its IDAT chunks hold no zlib data")
			}
			// Every chunk has a CRC, so the zlib wrapper and its checksum are passed over.
			c.rows = flate.NewReader(bytes.NewReader(stream[2:]))
			return c, nil
		}
		chunks = chunks[end+4:]
	}
	return c, io.ErrUnexpectedEOF
}

// add adds four bytes to four, without carries between them.
func add(a, b uint32) uint32 { return (a&0x7f7f7f7f + b&0x7f7f7f7f) ^ (a^b)&0x80808080 }

// unfilter makes a row of RGBA from src, whose texels are step bytes apart.
// For RGB, alpha covers the byte of each word that belongs to the next texel.
func unfilter(filter byte, dst, src, above []byte, step int, alpha uint32) bool {
	const none, sub, up, average, paeth = 0, 1, 2, 3, 4
	var left uint32
	above = above[:len(dst)]
	switch filter {
	case none:
		for i, j := 0, 0; i < len(dst); i, j = i+4, j+step {
			le.PutUint32(dst[i:i+4], le.Uint32(src[j:j+4])|alpha)
		}
	case sub:
		for i, j := 0, 0; i < len(dst); i, j = i+4, j+step {
			left = add(left, le.Uint32(src[j:j+4]))
			le.PutUint32(dst[i:i+4], left|alpha)
		}
	case up:
		for i, j := 0, 0; i < len(dst); i, j = i+4, j+step {
			le.PutUint32(dst[i:i+4], add(le.Uint32(above[i:i+4]), le.Uint32(src[j:j+4]))|alpha)
		}
	case average:
		for i, j := 0, 0; i < len(dst); i, j = i+4, j+step {
			b := le.Uint32(above[i : i+4])
			left = add(left&b+(left^b)>>1&0x7f7f7f7f, le.Uint32(src[j:j+4]))
			le.PutUint32(dst[i:i+4], left|alpha)
		}
	case paeth:
		unpaeth(dst, src, above, step, alpha)
	default:
		return false
	}
	return true
}

const (
	ones  = 0x0001_0001_0001_0001
	lanes = 0xff * ones
	signs = 0x8000 * ones
)

// spread gives each byte of a texel 16 bits, in the order red, blue, green, alpha.
func spread(p uint32) uint64 { return (uint64(p) | uint64(p)<<24) & lanes }

// atLeast returns 0x7fff in each lane where a >= b.
func atLeast(a, b uint64) uint64 {
	m := (a + signs - b) & signs
	return m - m>>15
}

// unpaeth predicts all channels at once. Of left a, above b and corner c, the
// nearest to a+b-c is the larger of a and b if 3c-a-b is no more than the
// smaller, the smaller if it is no less than the larger, and otherwise c.
func unpaeth(dst, src, above []byte, step int, alpha uint32) {
	var a, c uint64
	for i, j := 0, 0; i < len(dst); i, j = i+4, j+step {
		b := spread(le.Uint32(above[i : i+4]))
		if b != c {
			swap := (a ^ b) & atLeast(a, b)
			lo, hi, limit := a^swap, b^swap, 3*c-b+0x400*ones-a
			pick := c ^ (c^lo)&atLeast(limit, hi+0x400*ones)
			a = pick ^ (pick^hi)&atLeast(lo+0x400*ones, limit)
		}
		a, c = (a+spread(le.Uint32(src[j:j+4])))&lanes, b
		le.PutUint32(dst[i:i+4], uint32(a|a>>24)|alpha)
	}
}
