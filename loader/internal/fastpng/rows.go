package fastpng

import (
	"bytes"
	"fmt"
	"io"
)

const (
	colourGrey, colourPalette, withGreyAlpha = 0, 3, 4
)

// Channels returns how many samples a texel has in a valid colour type.
func Channels(colour byte) int {
	return [...]int{colourGrey: 1, colourRGB: 3, colourPalette: 1, withGreyAlpha: 2, withRGBA: 4}[colour]
}

// Rows calls each with every row of the picture in data, whose IHDR chunk is
// valid and declares no interlacing. A row is RGBA, little-endian if it has
// 16 bits. It is good only during the call, which may change it.
func Rows(data []byte, each func(row []byte) error) error {
	w, h, depth, colour := int(be.Uint32(data[16:])), int(be.Uint32(data[20:])), int(data[24]), data[25]
	c, err := readChunks(data[ihdrEnd:])
	if err != nil {
		return err
	}
	bits, size := depth*Channels(colour), max(depth/8, 1)
	expand := func(dst, src []byte) { c.widen(dst, src, Channels(colour), size) }
	if bits <= 8 {
		table := c.table(colour, depth)
		expand = func(dst, src []byte) { lookUp(dst, src, depth, &table) }
	}
	length := 1 + (w*bits+7)/8
	line, above, row := make([]byte, length), make([]byte, length), make([]byte, 4*size*w)
	for range h {
		if _, err := io.ReadFull(c.rows, line); err != nil {
			return badRows(err)
		}
		if err := unfilterBytes(line[0], line[1:], above[1:], max(bits/8, 1)); err != nil {
			return err
		}
		expand(row, line[1:])
		if err := each(row); err != nil {
			return err
		}
		line, above = above, line
	}
	return nil
}

// Skim fails unless the rows of any PNG with a valid IHDR chunk inflate to at least n bytes.
func Skim(data []byte, n int64) error {
	c, err := readChunks(data[ihdrEnd:])
	if err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, c.rows, n); err != nil {
		return badRows(err)
	}
	return nil
}

// badRows does not wrap err, since the file itself is not cut off.
func badRows(err error) error { return fmt.Errorf("its rows are damaged or too few (%s)", err.Error()) }

// unfilterBytes undoes a filter in place, for texels that are step bytes apart.
func unfilterBytes(filter byte, line, above []byte, step int) error {
	const none, sub, up, average, paeth = 0, 1, 2, 3, 4
	if filter > paeth {
		return fmt.Errorf("a row has the unknown filter %d", filter)
	}
	for i := 0; i < len(line) && filter != none; i++ {
		var left, corner int
		if i >= step {
			left, corner = int(line[i-step]), int(above[i-step])
		}
		switch top := int(above[i]); filter {
		case sub:
			line[i] += byte(left)
		case up:
			line[i] += byte(top)
		case average:
			line[i] += byte((left + top) / 2)
		default:
			line[i] += byte(nearest(left, top, corner))
		}
	}
	return nil
}

// nearest returns the first of a, b and c that is nearest to a+b-c.
func nearest(a, b, c int) int {
	off := func(v int) int { return max(a+b-c-v, v-a-b+c) }
	switch {
	case off(a) <= off(b) && off(a) <= off(c):
		return a
	case off(b) <= off(c):
		return b
	}
	return c
}

// table gives the texel for each index or grey. An index past the palette is black.
func (c content) table(colour byte, depth int) (table [256]uint32) {
	for i := range 1 << depth {
		texel := [4]byte{3: 0xff}
		if colour == colourPalette {
			copy(texel[:3], c.palette[min(3*i, len(c.palette)):])
			copy(texel[3:], c.transparent[min(i, len(c.transparent)):])
		} else {
			grey := byte(i * 0xff / (1<<depth - 1))
			texel = [4]byte{grey, grey, grey, 0xff}
			if len(c.transparent) == 2 && int(c.transparent[1]) == i {
				texel[3] = 0
			}
		}
		table[i] = le.Uint32(texel[:])
	}
	return table
}

func lookUp(dst, src []byte, depth int, table *[256]uint32) {
	for _, b := range src {
		for left := 8; left > 0 && len(dst) >= 4; left -= depth {
			le.PutUint32(dst, table[b>>(8-depth)])
			b, dst = b<<depth, dst[4:]
		}
	}
}

// widen makes RGBA of texels whose samples have size bytes each.
func (c content) widen(dst, src []byte, channels, size int) {
	key := c.transparent
	if size == 1 && len(key) == 6 {
		key = []byte{key[1], key[3], key[5]}
	}
	// Each channel's sample. One past the last stands for an alpha that is not stored.
	from := [...][4]int{1: {0, 0, 0, 1}, 2: {0, 0, 0, 1}, 3: {0, 1, 2, 3}, 4: {0, 1, 2, 3}}[channels]
	for ; len(dst) > 0; src = src[channels*size:] {
		alpha := byte(0xff)
		if bytes.Equal(src[:channels*size], key) {
			alpha = 0
		}
		for _, sample := range from {
			for i := range size {
				dst[i] = alpha
				if sample < channels {
					dst[i] = src[(sample+1)*size-1-i]
				}
			}
			dst = dst[size:]
		}
	}
}
