package loader_test

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

func TestFormatsThatCannotBeFilteredAreSubstituted(t *testing.T) {
	const pi, mali, deck = "raspberry-pi4-v3dv", "mali-g52", "steam-deck"
	texel := func(f pixel.Format, data []byte) []byte { return fixture.KTX2(uint32(f), 1, 1, 0, 0, 1, 1, 0, data) }
	deep := image.NewNRGBA64(image.Rect(0, 0, 1, 1))
	deep.Set(0, 0, color.NRGBA64{R: 0xffff, G: 0x8000, A: 0x4000})
	hdr := []byte("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x00\x00\xa0") // red is 2³¹
	for _, c := range []struct {
		layout   string
		file     []byte
		from, to pixel.Format
		want     []byte
	}{
		{pi, hdr, pixel.RGBA32F, pixel.RGBA16F, fixture.Pack[uint16](0x7bff, 0, 0, 0x3c00)},
		{mali, fixture.PNG(deep), pixel.RGBA16, pixel.RGBA16F, fixture.Pack[uint16](0x3c00, 0x3800, 0, 0x3400)},
		{pi, texel(pixel.RG32F, fixture.Pack[float32](-2, float32(math.Inf(-1)))), pixel.RG32F, pixel.RG16F, fixture.Pack[uint16](0xc000, 0xfbff)},
		{mali, texel(pixel.RG16SNorm, fixture.Pack[int16](-32768, 32767)), pixel.RG16SNorm, pixel.RG16F, fixture.Pack[uint16](0xbc00, 0x3c00)},
		{pi, texel(pixel.RG8SRGB, []byte{7, 200}), pixel.RG8SRGB, pixel.RGBA8SRGB, []byte{7, 200, 0, 255}},
		{pi, texel(pixel.BGR565, fixture.Pack[uint16](0x801f)), pixel.BGR565, pixel.RGBA8, []byte{255, 0, 132, 255}},
		{"intel-skylake", texel(pixel.RGB5A1, fixture.Pack[uint16](0x07c0)), pixel.RGB5A1, pixel.RGBA8, []byte{0, 255, 0, 0}},
		{deck, texel(pixel.RGB8, []byte{1, 2, 3}), pixel.RGBA8, pixel.RGBA8, []byte{1, 2, 3, 255}},
		{deck, fixture.PNG(deep), pixel.RGBA16, pixel.RGBA16, fixture.Pack[uint16](0xffff, 0x8000, 0, 0x4000)},
	} {
		m := manager(t, testdev.Sim(t, sim.Options{Layout: c.layout}))
		files := fstest.MapFS{"image": {Data: c.file}}
		a := keep(t, must(loader.LoadFS(m, files, "image", loader.Options{Linear: true})))
		got, format := must(m.ReadTexture(a.Textures[0].Handle, 0)), must(m.DescribeTexture(a.Textures[0].Handle)).Format
		if warned := len(a.Warnings) > 0; format != c.to || !bytes.Equal(got, c.want) || warned != (c.from != c.to) {
			t.Errorf("%v on %s is %v, %x; want %v, %x; warnings: %q", c.from, c.layout, format, got, c.to, c.want, a.Warnings)
		}
		verify(t, m, a)
	}

	m := manager(t, testdev.Sim(t, sim.Options{Layout: pi}))
	a := keep(t, must(loader.LoadFS(m, fstest.MapFS{"sky.hdr": {Data: hdr}}, "sky.hdr", loader.Options{KeepFormats: true})))
	if f := must(m.DescribeTexture(a.Textures[0].Handle)).Format; f != pixel.RGBA32F {
		t.Errorf("with KeepFormats it is %v", f)
	}
}
