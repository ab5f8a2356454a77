package thumbnail

import (
	"image"
	"image/color"
	"testing"

	"github.com/resmgr/resmgr/pixel"
)

func TestColours(t *testing.T) {
	for _, c := range []struct {
		format pixel.Format
		block  string
		want   color.NRGBA
	}{
		{pixel.BGRA8SRGB, "\x10\x20\x30\x40", color.NRGBA{0x30, 0x20, 0x10, 0x40}},
		{pixel.R8, "\x80", color.NRGBA{128, 128, 128, 255}},
		{pixel.RGB565, "\x00\xf8", color.NRGBA{255, 0, 0, 255}},
		{pixel.RGBA16F, "\x00\x38\x00\x7e\x00\x50\x00\x3c", color.NRGBA{188, 0, 255, 255}}, // a half, no number, and 32
		{pixel.BC1, "\x00\x00\x00\xf8\x55\x55\xff\xff", color.NRGBA{255, 0, 0, 128}},
		{pixel.BC3, "\x40\x00\x00\x00\x00\x00\x00\x00\xe0\x07\x00\x00\x00\x00\x00\x00", color.NRGBA{0, 255, 0, 64}},
		{pixel.BC7, "\xc0\xff\x1f\x00\x00\x00\xfe\xff\x00\x00\x00\x00\x00\x00\x00\x00", color.NRGBA{255, 1, 1, 255}}, // the endpoints' shared last bit is set
		{pixel.ETC2RGB8, "\x00\xf8\x00\x02\x00\x00\x00\x00", color.NRGBA{2, 255, 2, 255}},                            // with the least modifier
		{pixel.BC4, "\x80\x00\x00\x00\x00\x00\x00\x00", color.NRGBA{128, 128, 128, 255}},
		{pixel.ASTC8x8, "\xfc\xfd\xff\xff\xff\xff\xff\xff\x00\x00\xff\xff\x00\x00\xff\xff", color.NRGBA{0, 255, 0, 255}},
	} {
		if got := decoderOf(c.format)([]byte(c.block)); got != c.want {
			t.Errorf("%v: got %v, want %v", c.format, got, c.want)
		}
	}
}

func TestOnlyTheLargestHaveOne(t *testing.T) {
	var g Gallery
	paint := func(id, width int) {
		size := image.Pt(width, 100)
		g.Paint(uint32(id), size, image.Rectangle{Max: size}, pixel.R8, Strip{Columns: 1, Rows: 1, Blocks: "x"})
	}
	const extra = 50
	for id := range Most + extra {
		paint(id, 10+id*7%(Most+extra)) // each width once, out of order
	}
	for id := range Most + extra {
		picture, large := g.Take(uint32(id)), id*7%(Most+extra) >= extra
		if large != (picture != nil) || large && max(picture.Rect.Dx(), picture.Rect.Dy()) != Side {
			t.Fatalf("texture %d is among the largest: %v; has a thumbnail: %v", id, large, picture != nil)
		}
	}
}
