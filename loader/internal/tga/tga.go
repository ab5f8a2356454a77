// Package tga decodes Truevision TGA files.
package tga

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

const (
	paletted, grey, runLength = 1, 3, 8
	fromRight, fromTop        = 0x10, 0x20
	headerSize                = 18
	// A packet holds at most this many texels.
	maxRun = 128
)

// Header is the start of a file.
type Header struct {
	IDLength, HasPalette, Type uint8
	FirstEntry, Entries        uint16
	EntryBits                  uint8
	_, _, Width, Height        uint16
	Bits, Descriptor           uint8
}

// Parse reads the header of a file that package sniff takes for TGA.
func Parse(r io.Reader) (Header, error) {
	var h Header
	err := binary.Read(r, binary.LittleEndian, &h)
	if h.HasPalette == 0 {
		h.Entries = 0
	}
	return h, err
}

func width(bits uint8) int { return (int(bits) + 7) / 8 }

// Room returns the most texels that a file of the given size can hold.
func (h Header) Room(size int64) int64 {
	size -= headerSize + int64(h.IDLength) + int64(int(h.Entries)*width(h.EntryBits))
	if h.Type&runLength != 0 {
		return size / int64(1+width(h.Bits)) * maxRun
	}
	return size / int64(width(h.Bits))
}

// colour converts a texel or palette entry of 2 to 4 bytes.
func (h Header) colour(p []byte) [4]byte {
	switch len(p) {
	case 2:
		v := binary.LittleEndian.Uint16(p)
		five := func(shift int) byte { return byte((v>>shift&31*255 + 15) / 31) }
		if h.Descriptor&15 == 0 {
			v |= 0x8000
		}
		return [4]byte{five(10), five(5), five(0), byte(v>>15) * 0xff}
	case 3:
		return [4]byte{p[2], p[1], p[0], 0xff}
	}
	return [4]byte{p[2], p[1], p[0], p[3]}
}

// Decode writes the picture to dst as RGBA8, top row first. file is at its start.
func (h Header) Decode(dst []byte, file io.Reader) error {
	r := bufio.NewReaderSize(file, 64<<10)
	if _, err := r.Discard(headerSize + int(h.IDLength)); err != nil {
		return err
	}
	palette := make([]byte, int(h.Entries)*width(h.EntryBits))
	if _, err := io.ReadFull(r, palette); err != nil {
		return err
	}
	w, rows, size := int(h.Width), int(h.Height), width(h.Bits)
	var src io.Reader = r
	if h.Type&runLength != 0 {
		src = &packets{r: r, size: size}
	}
	raw := make([]byte, w*size)
	var alpha byte
	for y := range rows {
		if _, err := io.ReadFull(src, raw); err != nil {
			return err
		}
		if h.Descriptor&fromTop == 0 {
			y = rows - 1 - y
		}
		row := dst[4*w*y:][:4*w]
		for x := range w {
			var c [4]byte
			switch p := raw[x*size:][:size]; h.Type &^ runLength {
			case paletted:
				i, entry := int(p[0])|int(p[size-1])<<8*(size-1), width(h.EntryBits)
				if i -= int(h.FirstEntry); i < 0 || i >= int(h.Entries) {
					return fmt.Errorf("a texel uses entry %d of a palette of %d", i, h.Entries)
				}
				c = h.colour(palette[i*entry:][:entry])
			case grey:
				if c = [4]byte{p[0], p[0], p[0], 0xff}; size == 2 {
					c[3] = p[1]
				}
			default:
				c = h.colour(p)
			}
			if h.Descriptor&fromRight != 0 {
				x = w - 1 - x
			}
			*(*[4]byte)(row[4*x:]) = c
			alpha |= c[3]
		}
	}
	// Writers declare no alpha bits both when there are none and by mistake.
	// Alpha that is zero throughout is padding.
	if alpha == 0 && (h.Descriptor&15 == 0 || size == 2) {
		for texel := range slices.Chunk(dst[:4*w*rows], 4) {
			texel[3] = 0xff
		}
	}
	return nil
}

// Skim fails unless the file holds so many texels. file is at its start.
func (h Header) Skim(file io.Reader, texels int64) error {
	h.Height = uint16(texels / int64(h.Width))
	return h.Decode(make([]byte, 4*texels), file)
}

// packets expands run-length packets, which may cross rows. Reads are of whole texels.
type packets struct {
	r          *bufio.Reader
	size, left int
	repeat     bool
	texel      [4]byte
}

func (p *packets) Read(dst []byte) (int, error) {
	if p.left == 0 {
		count, err := p.r.ReadByte()
		if err != nil {
			return 0, err
		}
		if p.left, p.repeat = (int(count)%maxRun+1)*p.size, count >= maxRun; p.repeat {
			if _, err := io.ReadFull(p.r, p.texel[:p.size]); err != nil {
				return 0, err
			}
		}
	}
	dst = dst[:min(len(dst), p.left)]
	p.left -= len(dst)
	if !p.repeat {
		return io.ReadFull(p.r, dst)
	}
	for n := copy(dst, p.texel[:p.size]); n < len(dst); {
		n += copy(dst[n:], dst[:n])
	}
	return len(dst), nil
}
