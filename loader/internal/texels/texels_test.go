package texels

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

// straight is the slow reference: a texel's 16-bit channels, not premultiplied.
func straight(c color.Color) [4]uint32 {
	switch c := c.(type) {
	case color.NRGBA:
		return [4]uint32{uint32(c.R) * 257, uint32(c.G) * 257, uint32(c.B) * 257, uint32(c.A) * 257}
	case color.YCbCr:
		r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
		return straight(color.NRGBA{r, g, b, 255})
	case color.NRGBA64:
		return [4]uint32{uint32(c.R), uint32(c.G), uint32(c.B), uint32(c.A)}
	}
	r, g, b, a := c.RGBA()
	return [4]uint32{r, g, b, a}
}

func TestConvertEveryKindOfPicture(t *testing.T) {
	r := image.Rect(0, 0, 13, 7)
	noise := fixture.Noise(64, 64, 3).Pix
	opaque := bytes.Clone(noise)
	for i := 0; i < len(opaque); i += 8 {
		opaque[i+3], opaque[i+6], opaque[i+7] = 255, 255, 255
	}
	var palette color.Palette
	for i := range 256 {
		palette = append(palette, color.NRGBA{noise[i], noise[i+1], noise[i+2], byte(i)})
	}
	const stride = 128
	pictures := []image.Image{
		&image.NRGBA{Pix: noise, Stride: stride, Rect: r}, &image.RGBA{Pix: opaque, Stride: stride, Rect: r},
		&image.NRGBA64{Pix: noise, Stride: stride, Rect: r}, &image.RGBA64{Pix: opaque, Stride: stride, Rect: r},
		&image.Gray{Pix: noise, Stride: stride, Rect: r}, &image.Gray16{Pix: noise, Stride: stride, Rect: r},
		&image.CMYK{Pix: noise, Stride: stride, Rect: r}, &image.Paletted{Pix: noise, Stride: stride, Rect: r, Palette: palette},
	}
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		pictures = append(pictures, &image.YCbCr{Y: noise, Cb: noise[999:], Cr: noise[2001:], YStride: stride, CStride: 32, SubsampleRatio: ratio, Rect: r})
	}
	flat := image.NewYCbCr(r, image.YCbCrSubsampleRatio444)
	flat.Y[7], flat.Cb[13+7], flat.Cr[26+7] = 200, 200, 200
	for _, p := range append(pictures, flat) {
		model := p.ColorModel()
		_, paletted := model.(color.Palette)
		deep := !paletted && (model == color.NRGBA64Model || model == color.RGBA64Model || model == color.Gray16Model)
		got := make([]byte, 4*13*7, 8*13*7)
		if deep {
			got = got[:cap(got)]
		}
		if err := convert(got, p); err != nil {
			t.Fatal(err)
		}
		matchPicture(t, got, p, 1)
	}
}

// matchPicture compares RGBA texels of 8 or 16 bits with what another decoder made.
func matchPicture(t *testing.T, got []byte, p image.Image, slack float64) {
	t.Helper()
	w, n := p.Bounds().Dx(), 4*p.Bounds().Dx()*p.Bounds().Dy()
	for i := range n {
		want := straight(p.At(i/4%w, i/4/w))[i%4]
		if deep := len(got) >= 2*n; deep && uint32(le.Uint16(got[2*i:])) != want || !deep && math.Abs(float64(got[i])-float64(want)/257) > slack {
			t.Fatalf("%T: channel %d is %d, want %#x", p, i, got[i], want)
		}
	}
}

func open(data []byte, linear bool) (*Image, error) {
	return Open(bytes.NewReader(data), int64(len(data)), linear)
}

func decode(t testing.TB, data []byte, linear bool) (Header, []byte) {
	t.Helper()
	im, err := open(data, linear)
	if err != nil {
		t.Fatal(err)
	}
	content, err := im.Decode()
	if err != nil {
		t.Fatal(err)
	}
	return im.Header, content
}

func TestSixteenBitsAreKept(t *testing.T) {
	im := image.NewNRGBA64(image.Rect(0, 0, 1, 1))
	im.SetNRGBA64(0, 0, color.NRGBA64{0x1234, 0xfffe, 1, 0})
	if hd, got := decode(t, fixture.PNG(im), true); hd.Format != pixel.RGBA16 || !bytes.Equal(got, fixture.Pack[uint16](0x1234, 0xfffe, 1, 0)) {
		t.Errorf("linear: %v %x", hd.Format, got)
	}
	if hd, got := decode(t, fixture.PNG(im), false); hd.Format != pixel.RGBA16 || !bytes.Equal(got, fixture.Pack[uint16](400, 0xfffd, 0, 0)) {
		t.Errorf("sRGB: %v %x", hd.Format, got)
	}
}

func TestBlackAndWhiteAverageInLinearLight(t *testing.T) {
	data := fixture.PNG(&image.Gray{Pix: []byte{0, 255, 255, 0}, Stride: 2, Rect: image.Rect(0, 0, 2, 2)})
	for linear, want := range map[bool]byte{false: 188, true: 128} {
		if _, got := decode(t, data, linear); !bytes.Equal(got[16:], []byte{want, want, want, 255}) {
			t.Errorf("linear %v: level 1 is %v, want grey %d", linear, got[16:], want)
		}
	}
}

func TestCurveRoundTrips(t *testing.T) {
	c := srgbCurve()
	for v, light := range c.light {
		if got := c.srgb[light]; int(got) != v {
			t.Errorf("%d comes back as %d", v, got)
		}
	}
}

// areaMean is the floating-point reference for one channel of one texel of the next level.
func areaMean(at func(i int) float64, w, h, x, y, ch int, srgb bool) float64 {
	cover := func(n, i, j int) float64 {
		step := float64(n) / float64(max(n/2, 1))
		return max(min(float64(i+1)*step, float64(j+1))-max(float64(i)*step, float64(j)), 0) / step
	}
	sum := 0.0
	for i := range w * h {
		v := at(4*i + ch)
		if srgb {
			if v /= 255; v <= 0.04045 {
				v /= 12.92
			} else {
				v = math.Pow((v+0.055)/1.055, 2.4)
			}
		}
		sum += v * cover(w, x, i%w) * cover(h, y, i/w)
	}
	switch {
	case !srgb:
		return sum
	case sum <= 0.0031308:
		return 255 * 12.92 * sum
	}
	return 255 * (1.055*math.Pow(sum, 1/2.4) - 0.055)
}

func TestMipsAreAreaMeans(t *testing.T) {
	for _, f := range []pixel.Format{pixel.RGBA8, pixel.RGBA8SRGB, pixel.RGBA16, pixel.BGRA8, pixel.BGRA8SRGB} {
		for _, size := range [][2]int{{1, 1}, {16, 16}, {1, 9}, {8, 1}, {3, 3}, {15, 6}, {12, 21}} {
			w, h := size[0], size[1]
			hd := Header{Format: f, Width: w, Height: h, Depth: 1, Layers: 1, Faces: 1, Levels: pixel.MaxLevels(w, h, 1)}
			total, _ := f.TextureSize(w, h, 1, 1, hd.Levels)
			content := fixture.Noise(64, 64, 4).Pix[:total:total]
			fillMips(content, hd)
			base := 0
			at := func(i int) float64 {
				if f == pixel.RGBA16 {
					return float64(le.Uint16(content[2*(base+i):]))
				}
				return float64(content[base+i])
			}
			for range hd.Levels - 1 {
				w2, h2 := max(w/2, 1), max(h/2, 1)
				for i := range 4 * w2 * h2 {
					want := areaMean(at, w, h, i/4%w2, i/4/w2, i%4, f.SRGB() && i%4 < 3)
					if got := at(4*w*h + i); math.Abs(got-want) > 0.56 {
						t.Fatalf("%v %v, from %d×%d: channel %d is %v, want %.2f", f, size, w, h, i, got, want)
					}
				}
				base, w, h = base+4*w*h, w2, h2
			}
		}
	}
}

func TestLiesAreRefusedBeforeAllocating(t *testing.T) {
	pad := func(data []byte) []byte { return append(data, make([]byte, 200-len(data))...) }
	small := fixture.JPEG(fixture.Noise(8, 8, 0))
	lying := bytes.Clone(small)
	copy(lying[bytes.Index(lying, []byte("\xff\xc0"))+5:], "\x40\x00\x40\x00")
	for want, data := range map[string][]byte{
		"65536×65536 texels, over the limit":                            fixture.LyingPNG(65536, 65536),
		"PNG header declares 16384×16384 texels":                        fixture.LyingPNG(16384, 16384),
		"JPEG header declares 16384×16384 texels":                       lying,
		"scans, over the limit":                                         append(small[:len(small)-2], strings.Repeat("\xff\xda", 600)+"\xff\xd9"...),
		"KTX2 image cannot be decoded: the header declares 65536×65536": pad(ktx2(pixel.RGBA8, shape{w: 65536, h: 65536}, stored.Plain, nil)),
		"level 0 needs 4294967296 bytes at offset 128":                  pad(ddsFile(shape{w: 65536, h: 65536}, "DXT5", stored.Masks{}, nil)),
		"KTX1 image cannot be decoded: the header declares 65536×65536": pad(ktx1(le, glRGBA8, shape{w: 65536, h: 65536}, nil)),
		"65535×65535 texels, over the limit":                            pad(tgaFile(10, 24, 0, 65535, 65535, nil)),
		"TGA header declares 16384×16384":                               pad(tgaFile(10, 24, 0, 16384, 16384, nil)),
		"HDR image cannot be decoded: the header declares 65536×65536":  pad([]byte("#?RGBE\n\n-Y 65536 +X 65536\n")),
		"HDR header declares 8192×8192":                                 pad([]byte("#?RGBE\n\n-Y 8192 +X 8192\n")),
		"WebP image cannot be decoded":                                  pad([]byte("RIFF\xc0\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x00\x00\x00\x00\xff\xff\x00\xff\xff\x00")),
		"WebP header declares 16383×16383":                              pad([]byte("RIFF\xc0\x00\x00\x00WEBPVP8 \xb4\x00\x00\x00\x10\x10\x00\x9d\x01\x2a\xff\x3f\xff\x3f")),
		"bytes of zstd cannot hold":                                     pad(ktx2(pixel.R8, shape{w: 65536, h: 65536}, stored.Zstd, []byte{1})),
		"bytes of zlib cannot hold":                                     pad(ktx2(pixel.R8, shape{w: 65536, h: 65536}, stored.Zlib, []byte{1})),
		"zstd data does not inflate to 64":                              ktx2(pixel.R8, shape{w: 8, h: 8}, stored.Zstd, make([]byte, 8<<20)),
		"zlib data does not inflate to 64":                              ktx2(pixel.R8, shape{w: 8, h: 8}, stored.Zlib, make([]byte, 8<<20)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		im, err := open(data, false)
		if err == nil {
			_, err = im.Decode()
		}
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || used > 1<<20 {
			t.Errorf("got %v after allocating %d bytes, want %q", err, used, want)
		}
	}
}

func BenchmarkMips(b *testing.B) {
	for _, f := range []pixel.Format{pixel.RGBA8, pixel.RGBA8SRGB} {
		for name, side := range map[string]int{"even": 2048, "odd": 2047} {
			b.Run(f.String()+"/"+name, func(b *testing.B) {
				content := fixture.Noise(side, 2*side, 0).Pix
				b.SetBytes(int64(4 * side * side))
				for b.Loop() {
					fillMips(content, Header{Format: f, Width: side, Height: side, Levels: pixel.MaxLevels(side, side, 1)})
				}
			})
		}
	}
}
