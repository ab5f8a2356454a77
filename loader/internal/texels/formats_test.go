package texels

import (
	"bytes"
	"errors"
	"image"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

type sample struct {
	name   string
	file   []byte
	format pixel.Format
	// Layers, faces and levels.
	counts [3]int
	// The start of the content.
	want []byte
}

func samples() []sample {
	type b = []byte
	cat, shorts, floats := slices.Concat[b], fixture.Pack[uint16], fixture.Pack[float32]
	one := [3]int{1, 1, 1}
	bc7 := noise(368)
	// Six layers of 2×2 and 1×1 texels.
	top, tip := noise(6*16), noise(6*4)
	var byLayer b
	for i := range 6 {
		byLayer = cat(byLayer, top[16*i:][:16], tip[4*i:][:4])
	}
	six, cube, both := shape{w: 2, h: 2, layers: 6, levels: 2}, shape{w: 2, h: 2, faces: 6, levels: 2}, cat(top, tip)
	dot, tall := shape{w: 1, h: 1, levels: 1}, shape{w: 1, h: 2, levels: 1}
	bgr := stored.Masks{Bits: 24, R: 0xff0000, G: 0xff00, B: 0xff}
	hdr := func(size string, body ...byte) b {
		return cat(b("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"+size+"\n"), body)
	}
	return append(variantSamples(), []sample{
		{"dds with no flags", dds10(shape{w: 16, h: 16, levels: 5}, 98, bc7), pixel.BC7, [3]int{1, 1, 5}, bc7},
		{"dds array", dds10(six, 28, byLayer), pixel.RGBA8, [3]int{6, 1, 2}, both},
		{"ktx2 array", ktx2(pixel.RGBA8, six, stored.Plain, top, tip), pixel.RGBA8, [3]int{6, 1, 2}, both},
		{"ktx2 zstd array", ktx2(pixel.RGBA8, six, stored.Zstd, top, tip), pixel.RGBA8, [3]int{6, 1, 2}, both},
		{"ktx2 zlib cube", ktx2(pixel.RGBA8, cube, stored.Zlib, top, tip), pixel.RGBA8, [3]int{1, 6, 2}, both},
		{"ktx array", ktx1(le, glRGBA8, six, top, tip), pixel.RGBA8, [3]int{6, 1, 2}, both},
		{"ktx cube", ktx1(be, glRGBA8, cube, top, tip), pixel.RGBA8, [3]int{1, 6, 2}, both},
		{"dds cube", dds10(cube, 28, byLayer), pixel.RGBA8, [3]int{1, 6, 2}, both},
		{"dds cube that counts faces", dds10(shape{2, 2, 0, 6, 6, 2}, 28, byLayer), pixel.RGBA8, [3]int{1, 6, 2}, both},
		{"dds volume", dds10(shape{w: 1, h: 1, depth: 2, levels: 2}, 61, b{1, 2, 3}), pixel.R8, [3]int{1, 1, 2}, b{1, 2, 3}},
		{"dds levels past 1×1", dds10(shape{w: 1, h: 1, layers: 2, levels: 2}, 61, b{1, 2, 3, 4}), pixel.R8, [3]int{2, 1, 1}, b{1, 3}},
		{"dds 24 bits", ddsFile(tall, "", bgr, b{1, 2, 3, 4, 5, 6}), pixel.RGBA8, one, b{3, 2, 1, 255, 6, 5, 4, 255}},
		{"dds padded rows", ddsFile(tall, "", bgr, b{1, 2, 3, 0, 4, 5, 6, 0}), pixel.RGBA8, one, b{3, 2, 1, 255, 6, 5, 4, 255}},
		{"dds X8", dds10(dot, 88, b{1, 2, 3, 4}), pixel.BGRA8, one, b{1, 2, 3, 255}},
		{"dds 4444", dds10(dot, 115, shorts(0x1234)), pixel.RGBA8, one, b{0x22, 0x33, 0x44, 0x11}},
		{"dds ASTC", dds10(dot, 151, bc7[:16]), pixel.ASTC6x6SRGB, one, bc7[:16]},
		{"dds X2 10 bits", ddsFile(dot, "", stored.Masks{Bits: 32, R: 0x3ff, G: 0xffc00, B: 0x3ff00000}, words(0x3ff|1<<20)), pixel.RGBA16, one, shorts(0xffff, 0, 64, 0xffff)},
		{"dds luminance", ddsFile(dot, "", stored.Masks{Bits: 16, R: 0xff, A: 0xff00}, b{1, 2}), pixel.RG8, one, b{1, 2}},
		{"ktx big-endian", ktx1(be, glRGB16, tall, b{0, 1, 0, 2, 0, 3, 9, 9, 0, 4, 0, 5, 0, 6, 9, 9}), pixel.RGBA16, one, shorts(1, 2, 3, 0xffff, 4, 5, 6, 0xffff)},
		{"ktx padded rows", ktx1(le, glR8, tall, b{1, 0, 0, 0, 2, 0, 0, 0}), pixel.R8, one, b{1, 2}},
		{"ktx unpadded rows", ktx1(le, glR8, tall, b{1, 2}), pixel.R8, one, b{1, 2}},
		{"ktx 1D asks for levels", ktx1(le, glR8, shape{w: 4}, b{0, 4, 8, 12}), pixel.R8, [3]int{1, 1, 3}, b{0, 4, 8, 12, 2, 10, 6}},
		{"ktx2 volume asks for levels", ktx2(pixel.R16F, shape{w: 1, h: 1, depth: 2}, stored.Plain, shorts(0x3c00, 0x4200)), pixel.R16F, [3]int{1, 1, 2}, shorts(0x3c00, 0x4200, 0x4000)},
		{"ktx2 array asks for levels", ktx2(pixel.R8, shape{w: 2, layers: 2}, stored.Zstd, b{0, 2, 10, 20}), pixel.R8, [3]int{2, 1, 2}, b{0, 2, 10, 20, 1, 15}},
		{"ktx2 RGB floats", ktx2(pixel.RGB32F, dot, stored.Zstd, floats(1e9, 2, 3)), pixel.RGBA32F, one, floats(1e9, 2, 3, 1)},
		{"tga from the bottom", tgaFile(2, 24, 0, 1, 2, nil, 1, 2, 3, 4, 5, 6), pixel.RGBA8, [3]int{1, 1, 2}, b{6, 5, 4, 255, 3, 2, 1, 255}},
		{"tga palette from the right", tgaFile(1, 8, 0x30, 2, 1, b{1, 2, 3, 4, 5, 6}, 5, 6), pixel.RGBA8, [3]int{1, 1, 2}, b{6, 5, 4, 255, 3, 2, 1, 255}},
		{"tga run across rows", tgaFile(11, 16, 0x28, 1, 3, nil, 0x81, 7, 9, 0, 1, 2), pixel.RGBA8, [3]int{1, 1, 2}, b{7, 7, 7, 9, 7, 7, 7, 9, 1, 1, 1, 2}},
		{"tga 16 bits", tgaFile(2, 16, 0, 1, 1, nil, 0x10, 0x7c), pixel.RGBA8, one, b{255, 0, 132, 255}},
		{"tga padding for alpha", tgaFile(2, 32, 0, 1, 1, nil, 1, 2, 3, 0), pixel.RGBA8, one, b{3, 2, 1, 255}},
		{"hdr from the bottom", hdr("+Y 2 +X 1", 128, 64, 0, 129, 128, 0, 0, 150), pixel.RGBA32F, [3]int{1, 1, 2}, floats(1<<21, 0, 0, 1, 1, .5, 0, 1, 1<<20+.5, .25, 0, 1)},
		{"hdr runs", hdr("-Y 1 +X 8", 2, 2, 0, 8, 1, 4, 135, 5, 136, 6, 136, 7, 136, 136), pixel.RGBA32F, [3]int{1, 1, 4}, floats(4, 6, 7, 1, 5, 6, 7, 1)},
		{"hdr old runs in columns", hdr("+X 1 -Y 3", 4, 5, 6, 136, 1, 1, 1, 2), pixel.RGBA32F, [3]int{1, 1, 2}, bytes.Repeat(floats(4, 5, 6, 1), 4)},
		{"webp", fixture.WebP(), pixel.RGBA8, [3]int{1, 1, 2}, bytes.Repeat(b{1, 2, 3, 4}, 3)},
		{"png", fixture.PNG(fixture.Normal), pixel.RGBA8, [3]int{1, 1, 3}, fixture.Normal.Pix},
		{"jpeg", fixture.JPEG(image.NewRGBA(image.Rect(0, 0, 1, 1))), pixel.RGBA8, one, b{0, 0, 0, 255}},
	}...)
}

func TestSamplesReadInAnyRange(t *testing.T) {
	for _, s := range samples() {
		t.Run(s.name, func(t *testing.T) {
			hd, content := decode(t, s.file, true)
			if hd.Format != s.format || [3]int{hd.Layers, hd.Faces, hd.Levels} != s.counts || !bytes.HasPrefix(content, s.want) {
				t.Fatalf("got %+v, %v\nwant %v %v, %v", hd, content, s.format, s.counts, s.want)
			}
			im, _ := open(s.file, true)
			for at := range content {
				for _, size := range []int{1, 7, 40} {
					p, want := make([]byte, size), content[at:min(at+size, len(content))]
					if n, err := im.ReadAt(p, int64(at)); !bytes.Equal(p[:n], want) || (n < size) != errors.Is(err, io.EOF) {
						t.Fatalf("%d bytes at %d: %v, %v; want %v", size, at, p[:n], err, want)
					}
				}
			}
		})
	}
}

type spy struct {
	io.ReaderAt
	reads [][]byte
}

func (s *spy) ReadAt(p []byte, offset int64) (int, error) {
	s.reads = append(s.reads, p)
	return s.ReaderAt.ReadAt(p, offset)
}

func TestStoredLevelsGoStraightToTheCaller(t *testing.T) {
	file := ktx2(pixel.BC7, shape{w: 8, h: 8, levels: 2}, stored.Plain, noise(64), noise(16))
	r, p := &spy{ReaderAt: bytes.NewReader(file)}, make([]byte, 16)
	im, err := Open(r, int64(len(file)), false)
	if err != nil {
		t.Fatal(err)
	}
	r.reads = nil
	if _, err := im.ReadAt(p, 64); err != nil || !im.Direct() || len(r.reads) != 1 || &r.reads[0][0] != &p[0] || !bytes.Equal(p, noise(16)) {
		t.Errorf("%d reads, direct %v: %v", len(r.reads), im.Direct(), err)
	}
}

func TestTranscodedFormat(t *testing.T) {
	for _, c := range []struct {
		basis   Basis
		allowed []pixel.Format
		want    pixel.Format
		size    int64
	}{
		{Basis{ETC1S, 3, true}, nil, pixel.BC1RGBSRGB, 32},
		{Basis{ETC1S, 4, false}, []pixel.Format{pixel.ETC2RGB8, pixel.ETC2RGBA8}, pixel.ETC2RGBA8, 64},
		{Basis{UASTC, 3, true}, []pixel.Format{pixel.BC7, pixel.ASTC4x4SRGB}, pixel.ASTC4x4SRGB, 64},
		{Basis{UASTC, 4, false}, []pixel.Format{pixel.BC3, pixel.ETC2RGBA8, pixel.ASTC4x4}, pixel.ASTC4x4, 64},
		{Basis{UASTC, 2, false}, nil, pixel.BC5, 64},
		{Basis{UASTC, 1, false}, []pixel.Format{pixel.RGBA8}, pixel.RGBA8, 256},
	} {
		usable := slices.DeleteFunc(c.basis.Targets(), func(f pixel.Format) bool { return c.allowed != nil && !slices.Contains(c.allowed, f) })
		got := (&Image{Header: Header{Basis: c.basis, Width: 8, Height: 8, Depth: 1, Layers: 1, Faces: 1, Levels: 1}}).Transcoded(usable[0], 1)
		if got.Format != c.want || got.Size != c.size {
			t.Errorf("%+v for %v: %v of %d bytes", c.basis, c.allowed, got.Format, got.Size)
		}
	}
}

func TestBasisChannelsComeFromTheDescriptor(t *testing.T) {
	for want, file := range map[Basis][]byte{
		{ETC1S, 1, true}: basisFile(163, 3), {ETC1S, 2, true}: basisFile(163, 3, 4),
		{ETC1S, 3, true}: basisFile(163, 0), {ETC1S, 4, true}: basisFile(163, 0, 15),
		{UASTC, 1, true}: basisFile(166, 4), {UASTC, 2, true}: basisFile(166, 6),
		{UASTC, 3, true}: basisFile(166, 0), {UASTC, 4, true}: basisFile(166, 3),
	} {
		im, err := open(file, false)
		if err != nil {
			t.Fatal(err)
		}
		if data, err := im.File(); im.Basis != want || !bytes.Equal(data, file) {
			t.Errorf("got %v, want %v: %v", im.Basis, want, err)
		}
	}
}

func TestHalvesRoundTrip(t *testing.T) {
	for i := range 1 << 16 {
		if v := fromHalf(uint16(i)); !math.IsNaN(v) && toHalf(v) != uint16(i) {
			t.Fatalf("%#x is %v, and comes back as %#x", i, v, toHalf(v))
		}
	}
}

func TestVideoRangeReachesBlackAndWhite(t *testing.T) {
	got := make([]byte, 12)
	videoRange().row(got, []byte{16, 235, 81}, []byte{128, 128, 90}, []byte{128, 128, 240}, 0)
	if !bytes.Equal(got, []byte{0, 0, 0, 255, 255, 255, 255, 255, 254, 0, 0, 255}) {
		t.Errorf("black, white and red are %v", got)
	}
}

func fuzz(f *testing.F, kind sniff.Kind) {
	for _, s := range samples() {
		if sniff.Of(s.file) == kind {
			f.Add(s.file)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		im, err := open(data, true)
		if err == nil && im.Size <= 1<<26 {
			_ = im.Vet() // it decodes only what is too large for the rest
		}
		if err != nil || im.Size > 1<<20 {
			return
		}
		if im.Streams() {
			_ = im.WriteTop(io.Discard) // it may refuse the file, but must not panic
		}
		content, err := im.Decode()
		if err != nil {
			return
		}
		at := len(content) / 3
		part := make([]byte, at+1)
		if _, err := im.ReadAt(part, int64(at)); err != nil || !bytes.HasPrefix(content[at:], part) {
			t.Errorf("a part differs from the whole: %v", err)
		}
	})
}

func FuzzKTX2(f *testing.F) {
	f.Add(basisFile(163, 0, 15))
	f.Add(basisFile(166, 3))
	fuzz(f, sniff.KTX2)
}

func FuzzKTX1(f *testing.F) { fuzz(f, sniff.KTX1) }
func FuzzDDS(f *testing.F)  { fuzz(f, sniff.DDS) }
func FuzzTGA(f *testing.F)  { fuzz(f, sniff.TGA) }
func FuzzHDR(f *testing.F)  { fuzz(f, sniff.HDR) }
func FuzzWebP(f *testing.F) { fuzz(f, sniff.WebP) }
func FuzzJPEG(f *testing.F) { fuzz(f, sniff.JPEG) }
func FuzzPNG(f *testing.F)  { fuzz(f, sniff.PNG) }
