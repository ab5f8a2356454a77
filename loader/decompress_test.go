package loader_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/formats/blocks"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

func withoutBlockFormats(t *testing.T) *resmgr.Manager {
	return limited(t, resmgr.Options{Profile: budget.Profile{Formats: []pixel.Format{pixel.RGBA8, pixel.RGBA8SRGB, pixel.RGBA16F}}})
}

func TestDecompressingMustBeAllowed(t *testing.T) {
	m := withoutBlockFormats(t)
	for dxgi, from := range map[uint32]pixel.Format{77: pixel.BC3, 99: pixel.BC7SRGB, 95: pixel.BC6H} {
		content, to := fixture.Noise(8, 2, 3).Pix, blocks.Plain(from)
		files := fstest.MapFS{"wall": {Data: fixture.DDS(dxgi, 7, 5, 1, 1, false, content)}}
		lacksDecoder(t, m, files, "wall", from.String(), "Options.Decompress")

		a := must(loader.LoadFS(m, files, "wall", loader.Options{Decompress: true}))
		want := make([]byte, must(to.LevelSize(7, 5, 1)))
		check(t, blocks.Decode(want, to, content, from, 7, 5))
		shows(t, m, a.Textures[0].Handle, want)
		if len(a.Warnings) != 1 || !strings.Contains(a.Warnings[0], from.String()) || !strings.Contains(a.Warnings[0], to.String()) {
			t.Errorf("%v: the warnings are %q", from, a.Warnings)
		}
		verify(t, m, a)
		check(t, a.Release())
	}
}

func TestAFallbackComesBeforeDecompressing(t *testing.T) {
	for fallback, width := range map[string]int{`"source":0,`: fixture.Colour.Rect.Dx(), "": 20} {
		files := fixture.Triangle(`"source":0,`, fallback+`"extensions":{"MSFT_texture_dds":{"source":2}},`, `"bumps"}`, `"bumps"},{"uri":"better"}`)
		files["better"] = &fstest.MapFile{Data: fixture.DDS(98, 20, 4, 1, 1, false, fixture.Noise(20, 1, 3).Pix)}
		m := withoutBlockFormats(t)
		a := keep(t, must(loader.LoadFS(m, files, "scene.gltf", loader.Options{Decompress: true})))
		if d := must(m.DescribeTexture(a.Textures[0].Handle)); d.Width != width || d.Format != pixel.RGBA8SRGB {
			t.Errorf("with the fallback %q, the texture is %+v", fallback, d)
		}
		if !slices.ContainsFunc(a.Warnings, func(w string) bool { return strings.Contains(w, "BC7_SRGB_BLOCK") }) {
			t.Errorf("with the fallback %q, the warnings are %q", fallback, a.Warnings)
		}
	}
}

func TestOnlyTheLevelsThatAreReadAreDecompressed(t *testing.T) {
	m := withoutBlockFormats(t)
	files := fstest.MapFS{"sky": {Data: fixture.DDS(98, 8, 8, 4, 1, true, fixture.Noise(6*7, 4, 5).Pix)}}
	var widths []int
	a := keep(t, must(loader.LoadFS(m, files, "sky", loader.Options{Decoders: loader.Decoders{
		Blocks: func(dst []byte, to pixel.Format, src []byte, from pixel.Format, width, height int) error {
			widths = append(widths, width)
			return blocks.Decode(dst, to, src, from, width, height)
		},
	}})))
	var whole []byte
	for level := range 4 {
		whole = append(whole, must(m.ReadTexture(a.Textures[0].Handle, level))...)
	}
	const top = 6 * 8 * 8 * 4
	for _, c := range []struct {
		from, to int
		widths   []int
	}{
		{top, top + top/4, []int{4, 4, 4, 4, 4, 4}},
		{300, 310, []int{8}},
		{top - 1, top + 65, []int{8, 4, 4}},
		{len(whole) - 5, len(whole) + 9, []int{1, 1}},
		{len(whole), len(whole) + 1, nil},
	} {
		widths = nil
		got := make([]byte, c.to-c.from)
		n, err := a.Textures[0].Source.ReadAt(got, int64(c.from))
		if !bytes.Equal(got[:n], whole[c.from:min(c.to, len(whole))]) || errors.Is(err, io.EOF) != (c.to > len(whole)) || !slices.Equal(widths, c.widths) {
			t.Errorf("bytes %d to %d: %d bytes (%v) from images of the widths %v, want %v", c.from, c.to, n, err, widths, c.widths)
		}
	}
}
