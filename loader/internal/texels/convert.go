package texels

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
)

var le, be = binary.LittleEndian, binary.BigEndian

// convert writes src to the start of dst as RGBA8, or as RGBA16 if wide. The
// codecs use their premultiplied types only for opaque pictures.
func convert(dst []byte, src image.Image, wide bool) error {
	w, h := src.Bounds().Dx(), src.Bounds().Dy()
	out := 4 * w
	if wide {
		out *= 2
	}
	rows := func(pix []byte, stride, texel int, row func(dst, src []byte)) {
		for y := range h {
			row(dst[y*out:][:out], pix[y*stride:][:w*texel])
		}
	}
	same := func(dst, src []byte) { copy(dst, src) }
	deep, deepGray := narrowRow, narrowGrayRow
	if wide {
		deep, deepGray = swapRow, swapGrayRow
	}
	switch p := src.(type) {
	case *image.RGBA:
		rows(p.Pix, p.Stride, 4, same)
	case *image.NRGBA:
		rows(p.Pix, p.Stride, 4, same)
	case *image.RGBA64:
		rows(p.Pix, p.Stride, 8, deep)
	case *image.NRGBA64:
		rows(p.Pix, p.Stride, 8, deep)
	case *image.Gray16:
		rows(p.Pix, p.Stride, 2, deepGray)
	case *image.Paletted:
		rows(p.Pix, p.Stride, 1, paletteRow(p.Palette))
	case *image.YCbCr, *image.Gray, *image.CMYK:
		if p, ok := p.(*image.YCbCr); ok && p.SubsampleRatio >= image.YCbCrSubsampleRatio411 {
			quarterChroma(dst, p)
			break
		}
		// Package draw has a loop of its own for each of these.
		draw.Draw(&image.RGBA{Pix: dst, Stride: out, Rect: src.Bounds()}, src.Bounds(), src, image.Point{}, draw.Src)
	default:
		return fmt.Errorf("pictures of type %T are not supported", src)
	}
	return nil
}

func narrow(sample []byte) byte { return byte((uint32(be.Uint16(sample)) + 128) / 257) }

func narrowRow(dst, src []byte) {
	for i := range dst {
		dst[i] = narrow(src[2*i:])
	}
}

func narrowGrayRow(dst, src []byte) {
	for x := range len(src) / 2 {
		le.PutUint32(dst[4*x:], uint32(narrow(src[2*x:]))*0x010101|0xff<<24)
	}
}

func swapRow(dst, src []byte) {
	for i := 0; i < len(src); i += 2 {
		le.PutUint16(dst[i:], be.Uint16(src[i:]))
	}
}

func swapGrayRow(dst, src []byte) {
	for x := range len(src) / 2 {
		le.PutUint64(dst[8*x:], uint64(be.Uint16(src[2*x:]))*0x1_0001_0001|0xffff<<48)
	}
}

func paletteRow(palette color.Palette) func(dst, src []byte) {
	var table [256]uint32
	for i, entry := range palette {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		table[i] = le.Uint32([]byte{c.R, c.G, c.B, c.A})
	}
	return func(dst, src []byte) {
		for x, i := range src {
			le.PutUint32(dst[4*x:], table[i])
		}
	}
}

// quarterChroma converts 4:1:1 and 4:1:0 pictures, for which package draw has no fast loop.
func quarterChroma(dst []byte, p *image.YCbCr) {
	for y := range p.Rect.Dy() {
		chroma := p.COffset(0, y)
		for x, luma := range p.Y[y*p.YStride:][:p.Rect.Dx()] {
			dst[0], dst[1], dst[2] = color.YCbCrToRGB(luma, p.Cb[chroma+x/4], p.Cr[chroma+x/4])
			dst[3] = 0xff
			dst = dst[4:]
		}
	}
}
