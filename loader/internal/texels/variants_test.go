package texels

import (
	"bytes"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/loader/internal/fastpng"
	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

func pngChunk(name string, body []byte) []byte {
	data := slices.Concat(be.AppendUint32(nil, uint32(len(body))), []byte(name), body)
	return be.AppendUint32(data, crc32.ChecksumIEEE(data[4:]))
}

func badChunk(name string) []byte {
	data := pngChunk(name, []byte("text"))
	data[len(data)-1]++
	return data
}

func pngFile(w, h uint32, depth, colour byte, chunks ...[]byte) []byte {
	ihdr := append(be.AppendUint32(be.AppendUint32(nil, w), h), depth, colour, 0, 0, 0)
	return slices.Concat([]byte("\x89PNG\r\n\x1a\n"), pngChunk("IHDR", ihdr), slices.Concat(chunks...), pngChunk("IEND", nil))
}

func astcFile(block [3]byte, w, h, depth uint32, body []byte) []byte {
	return slices.Concat([]byte("\x13\xab\xa1\x5c"), block[:], words(w)[:3], words(h)[:3], words(depth)[:3], body)
}

func bmpFile(infoSize, w uint32, h int32, bits, compression uint32, body ...byte) []byte {
	return slices.Concat([]byte("BM"), words(0, 0, 14+infoSize, infoSize, w, uint32(h), 1|bits<<16, compression), make([]byte, infoSize-20), body)
}

// tiffFile is big-endian, with one strip of one grey texel unless changes says otherwise.
func tiffFile(changes map[uint16]uint32, body ...byte) []byte {
	tags := map[uint16]uint32{tagWidth: 1, tagHeight: 1, tagBits: 8, tagColour: 1, tagStrips: 8, tagStripSizes: uint32(len(body))}
	maps.Copy(tags, changes)
	data := be.AppendUint16(append(be.AppendUint32([]byte("MM\x00*"), uint32(8+len(body))), body...), uint16(len(tags)))
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		data = be.AppendUint32(append(be.AppendUint16(data, tag), 0, 4, 0, 0, 0, 1), tags[tag])
	}
	return data
}

// variantSamples are the files that bend their format, and those of the smaller formats.
func variantSamples() []sample {
	type b = []byte
	shorts := fixture.Pack[uint16]
	one, two, dot := [3]int{1, 1, 1}, [3]int{1, 1, 2}, shape{w: 1, h: 1, levels: 1}
	bgrx := stored.Masks{Bits: 32, R: 0xff0000, G: 0xff00, B: 0xff}
	numbered := func(n byte, body b) b { return ddsFile(dot, string(b{n}), stored.Masks{}, body) }
	asTIFF := func(im image.Image, c tiff.CompressionType) b {
		var out bytes.Buffer
		_ = tiff.Encode(&out, im, &tiff.Options{Compression: c})
		return out.Bytes()
	}
	texel := image.Rect(0, 0, 1, 1)
	paletted := &image.Paletted{Pix: b{1}, Stride: 1, Rect: texel, Palette: color.Palette{color.Black, color.RGBA{1, 2, 3, 255}}}
	var palettedBMP bytes.Buffer
	_ = bmp.Encode(&palettedBMP, paletted)
	return []sample{
		{"dds short chain", dds10(shape{w: 16, h: 16, levels: 5}, 71, noise(160)), pixel.BC1, two, noise(160)},
		{"dds short chains in an array", dds10(shape{w: 4, h: 1, layers: 2, levels: 3}, 61, b{1, 1, 1, 1, 2, 2, 3, 3, 3, 3, 4, 4}), pixel.R8, [3]int{2, 1, 2}, b{1, 1, 1, 1, 3, 3, 3, 3, 2, 2, 4, 4}},
		{"dds stray DX10", ddsFile(shape{w: 8, h: 1}, "DX10", bgrx, bytes.Repeat(b{1, 2, 3, 4}, 8)), pixel.BGRA8, one, b{1, 2, 3, 255}},
		{"dds stray DX10 and one texel", ddsFile(dot, "DX10", bgrx, b{1, 2, 3, 4}), pixel.BGRA8, one, b{1, 2, 3, 255}},
		{"dds DX10 beside masks", ddsFile(dot, "DX10", bgrx, append(words(61, 3, 0, 1, 0), 7)), pixel.R8, one, b{7}},
		{"dds number 22", numbered(22, b{1, 2, 3, 4}), pixel.BGRA8, one, b{1, 2, 3, 255}},
		{"dds number 25", numbered(25, shorts(0x9234)), pixel.A1RGB5, one, shorts(0x9234)},
		{"dds number 26", numbered(26, shorts(0x1234)), pixel.RGBA8, one, b{0x22, 0x33, 0x44, 0x11}},
		{"dds number 51", numbered(51, b{1, 2}), pixel.RG8, one, b{1, 2}},
		{"png damaged around a palette", pngFile(1, 1, 8, 3, badChunk("iCCP"), pngChunk("PLTE", b{1, 2, 3}), pngChunk("IDAT", deflate(b{0, 0})), badChunk("tEXt")), pixel.RGBA8, one, b{1, 2, 3, 255}},
		{"png damaged RGB", pngFile(1, 1, 8, 2, badChunk("iCCP"), pngChunk("IDAT", deflate(b{0, 1, 2, 3}))), pixel.RGBA8, one, b{1, 2, 3, 255}},
		{"astc", astcFile([3]byte{6, 5, 1}, 7, 5, 1, noise(32)), pixel.ASTC6x5, one, noise(32)},
		{"astc slices", astcFile([3]byte{4, 4, 1}, 4, 4, 3, noise(48)), pixel.ASTC4x4, one, noise(48)},
		{"bmp from the bottom", bmpFile(40, 1, 2, 24, 0, 1, 2, 3, 0, 4, 5, 6, 0), pixel.RGBA8, two, b{6, 5, 4, 255, 3, 2, 1, 255}},
		{"bmp padding for alpha", bmpFile(108, 1, -1, 32, 0, 1, 2, 3, 0), pixel.RGBA8, one, b{3, 2, 1, 255}},
		{"bmp palette", palettedBMP.Bytes(), pixel.RGBA8, one, b{1, 2, 3, 255}},
		{"tiff deflate", asTIFF(fixture.Normal, tiff.Deflate), pixel.RGBA8, [3]int{1, 1, 3}, fixture.Normal.Pix},
		{"tiff palette", asTIFF(paletted, tiff.Uncompressed), pixel.RGBA8, one, b{1, 2, 3, 255}},
		{"tiff premultiplied", asTIFF(&image.RGBA{Pix: b{51, 10, 0, 51}, Stride: 4, Rect: texel}, tiff.Uncompressed), pixel.RGBA8, one, b{255, 50, 0, 51}},
		{"tiff premultiplied in 16 bits", asTIFF(&image.RGBA64{Pix: b{0x33, 0x33, 0, 10, 0, 0, 0x33, 0x33}, Stride: 8, Rect: texel}, tiff.Uncompressed), pixel.RGBA16, one, shorts(0xffff, 50, 0, 0x3333)},
		{"tiff 16 bits", tiffFile(map[uint16]uint32{tagBits: 16}, 0x12, 0x34), pixel.RGBA16, one, shorts(0x1234, 0x1234, 0x1234, 0xffff)},
		{"tiff PackBits tile", tiffFile(map[uint16]uint32{tagCompression: 32773, tagTileWidth: 8, tagTileHeight: 8, tagTiles: 8, tagTileSizes: 2}, 0xc1, 9), pixel.RGBA8, one, b{9, 9, 9, 255}},
	}
}

func TestRefusalsNameTheCauseFromTheHeader(t *testing.T) {
	dot, rows := shape{w: 1, h: 1, levels: 1}, deflate([]byte{0, 1})
	type tags = map[uint16]uint32
	for _, c := range []struct {
		says        string
		unsupported bool
		file        []byte
	}{
		{"DXGI_FORMAT_NV12", true, dds10(dot, 103, noise(8))},
		{"D3DFMT_P8", true, ddsFile(dot, "\x29", stored.Masks{}, noise(8))},
		{"format S8_UINT", true, ktx2(127, dot, stored.Plain, noise(1))},
		{"format R16G16_SSCALED", true, ktx2(80, dot, stored.Plain, noise(4))},
		{"format HDR ASTC", true, ktx2(1000066000, dot, stored.Plain, noise(16))},
		{"format PVRTC", true, ktx1(le, [4]uint32{0, 1, 0, 0x8c00}, dot, noise(32))},
		{"level 2 needs 8 bytes", false, dds10(shape{w: 16, h: 16, levels: 5}, 71, noise(164))},
		{"image data is damaged", false, pngFile(1, 1, 8, 0, pngChunk("IDAT", rows[:4]), badChunk("iDAT"), pngChunk("IDAT", rows[4:]))},
		{"over 100 of its chunks", false, pngFile(1, 1, 8, 0, bytes.Repeat(badChunk("tEXt"), 101), pngChunk("IDAT", rows))},
		{"blocks of 4×4×4", true, astcFile([3]byte{4, 4, 4}, 4, 4, 4, noise(16))},
		{"over the limit", false, astcFile([3]byte{4, 4, 1}, 1<<24-1, 1<<24-1, 1, nil)},
		{"cut off", false, astcFile([3]byte{4, 4, 1}, 65536, 65536, 1, nil)},
		{"BI_RLE8", true, bmpFile(40, 1, 1, 8, 1, 0, 0)},
		{"over the limit", false, bmpFile(40, 1<<20, 1<<20, 24, 0)},
		{"cut off", false, bmpFile(40, 16384, 16384, 24, 0)},
		{"JPEG compression", true, tiffFile(tags{tagCompression: 7}, 0)},
		{"floating-point", true, tiffFile(tags{tagSampleFormat: 3}, 0)},
		{"BigTIFF", true, []byte("II+\x00\x08\x00\x00\x00")},
		{"over the limit", false, tiffFile(tags{tagWidth: 1<<32 - 1, tagHeight: 1<<32 - 1}, 0)},
		{"cannot hold", false, tiffFile(tags{tagWidth: 16384, tagHeight: 16384, tagCompression: 8}, 0)},
		{"more than it can hold", false, tiffFile(tags{tagTileWidth: 1024, tagTileHeight: 1024, tagTiles: 8, tagTileSizes: 1}, 0)},
		{"cut off", false, tiffFile(tags{tagStripSizes: 1 << 30}, 0)},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := open(c.file, false)
		runtime.ReadMemStats(&after)
		used := after.TotalAlloc - before.TotalAlloc
		if err == nil || !strings.Contains(err.Error(), c.says) || errors.Is(err, errors.ErrUnsupported) != c.unsupported || used > 1<<20 {
			t.Errorf("got %v after allocating %d bytes, want %q", err, used, c.says)
		}
	}
}

// FuzzPNGRows takes any bytes for filtered rows of each kind of PNG, and holds the streamed rows to the whole decode.
func FuzzPNGRows(f *testing.F) {
	kinds := [][2]byte{{1, 0}, {2, 0}, {4, 0}, {8, 0}, {16, 0}, {8, 2}, {16, 2}, {1, 3}, {2, 3}, {4, 3}, {8, 3}, {8, 4}, {16, 4}, {8, 6}, {16, 6}}
	for kind := range 2 * len(kinds) {
		f.Add(append(make([]byte, 9), noise(3000)...), byte(12), byte(kind/2), kind%2 == 0)
	}
	f.Fuzz(func(t *testing.T, raw []byte, width, kind byte, keyed bool) {
		depth, colour := kinds[int(kind)%len(kinds)][0], kinds[int(kind)%len(kinds)][1]
		w, channels := int(width)+1, fastpng.Channels(colour)
		line := 1 + (w*channels*int(depth)+7)/8
		h := len(raw) / line
		if h == 0 {
			return
		}
		raw = slices.Clone(raw[:h*line])
		for y := range h {
			raw[y*line] %= 5
		}
		var palette, key []byte
		if colour == 3 {
			palette = pngChunk("PLTE", noise(3*min(1<<depth, 200)))
		}
		if keyed && colour <= 3 {
			key = pngChunk("tRNS", make([]byte, 2*channels))
		}
		im, err := open(pngFile(uint32(w), uint32(h), depth, colour, palette, key, pngChunk("IDAT", deflate(raw))), keyed)
		if err != nil {
			t.Fatal(err)
		}
		var top bytes.Buffer
		want, err := im.Decode()
		size, _ := im.Format.LevelSize(w, h, 1)
		if err := errors.Join(err, im.WriteTop(&top)); err != nil || !im.Streams() || !bytes.Equal(top.Bytes(), want[:size]) {
			t.Errorf("%d bits of colour type %d: the rows differ: %v", depth, colour, err)
		}
	})
}

func FuzzASTC(f *testing.F) { fuzz(f, sniff.ASTC) }
func FuzzBMP(f *testing.F)  { fuzz(f, sniff.BMP) }
func FuzzTIFF(f *testing.F) { fuzz(f, sniff.TIFF) }
