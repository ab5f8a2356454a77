// Package fastjpeg decodes the JPEG files that most textures are: baseline
// YCbCr in one scan. It works a strip at a time, so the planes stay in the
// cache, and a flat block costs no transform. It also takes the progressive
// files that package image/jpeg misreads.
package fastjpeg

import (
	"bytes"
	"encoding/binary"
	"image"
)

var be = binary.BigEndian

// The markers.
const (
	sof0, sof1, sof2     = 0xc0, 0xc1, 0xc2
	rst0, eoi, sos       = 0xd0, 0xd9, 0xda
	dht, dqt, dri        = 0xc4, 0xdb, 0xdd
	app0, adobe, comment = 0xe0, 0xee, 0xfe
)

type component struct {
	id     byte
	h, v   int
	quant  *[64]int32
	dc, ac *huffman
	last   int32
	blocks [][64]int16 // of a progressive picture, in the order of the file
}

type decoder struct {
	width, height, interval int
	frame                   []byte
	progressive             bool
	scans                   int
	quant                   [4][64]int32
	tables                  [2][4]huffman
	components              [3]component
	bits                    bitReader
}

// Decode calls emit with each strip of a picture of the given size, whose top
// is row y. It returns false, perhaps after some strips, for any other kind or
// size of JPEG and for a damaged one, which are left to package image/jpeg.
func Decode(data []byte, width, height int, emit func(y int, strip *image.YCbCr)) bool {
	d := &decoder{width: width, height: height}
	for data = data[min(2, len(data)):]; len(data) >= 4 && data[0] == 0xff; {
		marker, end := data[1], 2+int(be.Uint16(data[2:]))
		if end < 4 || end > len(data) {
			break
		}
		body := data[4:end]
		var ok bool
		switch data = data[end:]; {
		case marker != sos:
			ok = d.segment(marker, body)
		case !d.progressive:
			return d.readFrame() && len(d.members(body)) == len(d.components) && d.scan(data, emit)
		default:
			if data, ok = d.progress(body, data); ok && data[1] == eoi {
				d.finish(emit)
				return true
			}
		}
		if !ok {
			break
		}
	}
	return false
}

func (d *decoder) segment(marker byte, body []byte) bool {
	switch marker {
	case sof0, sof1, sof2:
		first := d.frame == nil
		d.frame, d.progressive = body, marker == sof2
		return first
	case dqt:
		for ; len(body) >= 65 && body[0] < 4; body = body[65:] {
			for i, q := range body[1:65] {
				d.quant[body[0]][i] = int32(q)
			}
		}
		return len(body) == 0
	case dht:
		for len(body) > 0 {
			var ok bool
			if len(body) < 17 || body[0]&^0x13 != 0 {
				return false
			}
			if body, ok = d.tables[body[0]>>4][body[0]&3].build(body[1:17], body[17:]); !ok {
				return false
			}
		}
		return true
	case dri:
		if len(body) == 2 {
			d.interval = int(be.Uint16(body))
		}
		return len(body) == 2
	case adobe:
		const transformYCbCr = 1
		return len(body) >= 12 && body[11] == transformYCbCr
	}
	return marker >= app0 && marker < app0+16 || marker == comment
}

func (d *decoder) readFrame() bool {
	f := d.frame
	if len(f) != 15 || f[0] != 8 || int(be.Uint16(f[1:])) != d.height || int(be.Uint16(f[3:])) != d.width || f[6] == 'R' {
		return false
	}
	for i := range d.components {
		id, sampling, quant := f[6+3*i], f[7+3*i], f[8+3*i]
		known := sampling == 0x11 || i == 0 && (sampling == 0x21 || sampling == 0x22)
		if !known || quant > 3 {
			return false
		}
		d.components[i] = component{id: id, h: int(sampling >> 4), v: int(sampling & 15), quant: &d.quant[quant]}
	}
	return true
}

// units counts the groups of blocks that have one block of each chroma.
func (d *decoder) units() (across, down int) {
	w, h := 8*d.components[0].h, 8*d.components[0].v
	return (d.width + w - 1) / w, (d.height + h - 1) / h
}

// newStrip makes room for one row of units.
func (d *decoder) newStrip() *image.YCbCr {
	h, v := d.components[0].h, d.components[0].v
	across, _ := d.units()
	ratio := [...]image.YCbCrSubsampleRatio{1: image.YCbCrSubsampleRatio444, 2: image.YCbCrSubsampleRatio422, 4: image.YCbCrSubsampleRatio420}[h*v]
	return image.NewYCbCr(image.Rect(0, 0, across*8*h, 8*v), ratio)
}

func (d *decoder) scan(data []byte, emit func(int, *image.YCbCr)) bool {
	across, _ := d.units()
	strip, v := d.newStrip(), d.components[0].v
	planes := [...][]byte{strip.Y, strip.Cb, strip.Cr}
	d.bits.data = make([]byte, 0, len(data)+padding)
	marker, data := d.bits.load(data)
	for y, unit := 0, 0; y < d.height; y += 8 * v {
		for x := range across {
			if d.interval > 0 && unit > 0 && unit%d.interval == 0 {
				if marker != rst0+byte(unit/d.interval-1)%8 {
					return false
				}
				marker, data = d.bits.load(data)
				d.components[0].last, d.components[1].last, d.components[2].last = 0, 0, 0
			}
			unit++
			for i := range d.components {
				c := &d.components[i]
				stride := across * 8 * c.h
				for row := range c.v {
					for column := range c.h {
						if !d.bits.block(c, planes[i][8*(row*stride+x*c.h+column):], stride) {
							return false
						}
					}
				}
			}
		}
		strip.Rect.Max = image.Pt(d.width, min(8*v, d.height-y))
		emit(y, strip)
	}
	return marker == eoi
}

// load takes the coded bytes up to the next marker, which it returns with what follows.
func (r *bitReader) load(data []byte) (marker byte, rest []byte) {
	r.data = r.data[:0]
	for marker == 0 {
		i := bytes.IndexByte(data, 0xff)
		if i < 0 || i+1 == len(data) {
			break
		}
		if marker = data[i+1]; marker == 0 {
			r.data = append(r.data, data[:i+1]...)
		} else {
			r.data = append(r.data, data[:i]...)
		}
		data = data[i+2:]
	}
	r.at, r.end = 0, 8*uint64(len(r.data))
	r.data = append(r.data, make([]byte, padding)...)
	return marker, data
}
