package avif

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/loader/internal/texels"
)

// The files in testdata are avifenc's, of one picture. Two are lossless, and deep.avif is opaque, with 10 bits in 4:2:0.
const width, height = 13, 7

func original(x, y int) [4]int { return [4]int{40 + 8*x, 200 - 10*y, 90, 21 * x} }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func file(name string) []byte { return must(os.ReadFile("testdata/" + name + ".avif")) }

func content(data []byte) ([]byte, error) {
	im, err := texels.Open(bytes.NewReader(data), int64(len(data)), false)
	if err != nil {
		return nil, err
	}
	return im.Decode()
}

func TestTexelsAreThoseEncoded(t *testing.T) {
	for _, name := range []string{"alpha", "premultiplied", "deep"} {
		got := must(content(file(name)))
		for i := range width * height * 4 {
			texel, channel, slack := original(i/4%width, i/4/width), i%4, 0
			switch {
			case name == "deep":
				texel[3], slack = 255, 8 // one step of the gradient, since two texels share their chroma
			case name == "premultiplied" && channel < 3:
				slack = 255/(texel[3]+1) + 1
			}
			if d := int(got[i]) - texel[channel]; max(d, -d) > slack {
				t.Fatalf("%s: byte %d is %d, want %d", name, i, got[i], texel[channel])
			}
		}
	}
}

func TestAScenesTextureMayBeAVIF(t *testing.T) {
	files := fixture.Triangle(`"source":0`, `"extensions":{"EXT_texture_avif":{"source":0}}`)
	for name := range files {
		if strings.HasSuffix(name, ".png") {
			files[name] = &fstest.MapFile{Data: file("alpha")}
		}
	}
	m := must(resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{}))
	a := must(loader.LoadFS(m, files, "scene.gltf", loader.Options{OnCreate: m.Flush}))
	albedo := a.Materials[0].Slots[loader.BaseColorSlot].Texture
	if got, want := must(m.ReadTexture(albedo, 0)), must(content(file("alpha"))); !bytes.Equal(got, want[:4*width*height]) {
		t.Errorf("the texture holds %v", got)
	}
	if err := errors.Join(a.Release(), m.Close()); err != nil {
		t.Error(err)
	}
}

func TestWithoutThePackageTheErrorNamesIt(t *testing.T) {
	linked := texels.LinkedAVIF
	defer func() { texels.LinkedAVIF = linked }()
	texels.LinkedAVIF = nil
	_, err := loader.Inspect("testdata/alpha.avif", loader.Options{})
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "import github.com/resmgr/resmgr/loader/avif") {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	good := file("alpha")
	sized := func(extent string) []byte {
		return bytes.Replace(good, []byte("\x00\x00\x00\x0d\x00\x00\x00\x07"), []byte(extent), 1)
	}
	blanked := func(from, to int) []byte {
		data := bytes.Clone(good)
		clear(data[from:to])
		return data
	}
	alpha := bytes.Index(good, []byte("mdat")) + 4 // it is stored before the colour
	for _, c := range []struct {
		data []byte
		want string
	}{
		{file("animated"), "it is animated"},
		{good[:len(good)-1], `its box "mdat" declares`},
		{bytes.Replace(good, []byte("ispe"), []byte("free"), 1), "declares no size"},
		{sized("\x00\x00\x80\x00\x00\x00\x80\x00"), "32768×32768 texels, over the limit"},
		{sized("\xff\xff\xff\xff\x00\x00\x00\x01"), "over the limit of 32768 on a side"},
		{bytes.Replace(good, []byte("iloc"), []byte("free"), 1), "libavif refuses its header"},
		{blanked(alpha+20, alpha+40), "AV1 data is damaged"},
		{blanked(len(good)-40, len(good)), "AV1 data is damaged"},
	} {
		if _, err := content(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzHeader(f *testing.F) {
	for _, name := range []string{"alpha", "premultiplied", "deep", "animated"} {
		f.Add(file(name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := parse(bytes.NewReader(data), int64(len(data)))
		if err == nil && (min(h.width, h.height) < 1 || max(h.width, h.height) > maxSide || h.metaStart > h.metaEnd || h.metaEnd > int64(len(data))) {
			t.Errorf("accepted %+v", h)
		}
		_, _ = texels.Open(bytes.NewReader(data), int64(len(data)), false)
	})
}
