package texels

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
)

var le, be = binary.LittleEndian, binary.BigEndian

// convert fills dst with src as RGBA8, or as RGBA16 if it has 16
// bits. Premultiplied texels, which only TIFF has, stay so.
func convert(dst []byte, src image.Image) error {
	w, h := src.Bounds().Dx(), src.Bounds().Dy()
	rows := func(pix []byte, stride, texel int, row func(dst, src []byte)) {
		out := len(dst) / h
		for y := range h {
			row(dst[y*out:][:out], pix[y*stride:][:w*texel])
		}
	}
	same := func(dst, src []byte) { copy(dst, src) }
	switch p := src.(type) {
	case *image.RGBA:
		rows(p.Pix, p.Stride, 4, same)
	case *image.NRGBA:
		rows(p.Pix, p.Stride, 4, same)
	case *image.RGBA64:
		rows(p.Pix, p.Stride, 8, swapRow)
	case *image.NRGBA64:
		rows(p.Pix, p.Stride, 8, swapRow)
	case *image.Gray16:
		rows(p.Pix, p.Stride, 2, swapGrayRow)
	case *image.Paletted:
		rows(p.Pix, p.Stride, 1, paletteRow(p.Palette))
	case *image.Gray:
		rows(p.Pix, p.Stride, 1, grayRow)
	case *image.YCbCr:
		fullRange().convert(dst, p)
	case *image.CMYK:
		draw.Draw(&image.RGBA{Pix: dst, Stride: 4 * w, Rect: src.Bounds()}, src.Bounds(), src, image.Point{}, draw.Src)
	default:
		return fmt.Errorf("pictures of type %T are not supported", src)
	}
	return nil
}

func grayRow(dst, src []byte) {
	for x, v := range src {
		le.PutUint32(dst[4*x:], uint32(v)*0x010101|0xff<<24)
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
