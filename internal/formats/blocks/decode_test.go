package blocks

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/pixel"
)

var blockFormats = slices.DeleteFunc(pixel.Formats(), func(f pixel.Format) bool { return !f.Compressed() })

func imageOf(f pixel.Format, width, height int) []byte {
	size, _ := f.LevelSize(width, height, 1)
	return make([]byte, size)
}

func decoded(tb testing.TB, src []byte, f pixel.Format, width, height int) []byte {
	tb.Helper()
	dst := imageOf(Plain(f), width, height)
	if err := Decode(dst, Plain(f), src, f, width, height); err != nil {
		tb.Fatal(err)
	}
	return dst
}

// randomImage returns seeded blocks in which the rare modes are common too.
func randomImage(f pixel.Format, width, height int) []byte {
	random, src := rand.NewChaCha8([32]byte{byte(f)}), imageOf(f, width, height)
	_, _ = random.Read(src)
	decode, tile := decoderOf(f), make([]byte, 4*mostTexels)
	for i := range len(src) / 16 {
		switch block := src[16*i:][:16]; {
		case f == pixel.BC7 || f == pixel.BC7SRGB:
			block[0] = (block[0] | 1) << (i % 9)
		case isASTC(f) && i%16 == 0: // one colour, with or without bounds
			block[0], block[1] = 0xfc, block[1]|0xd
			if i%32 == 0 {
				le.PutUint64(block, le.Uint64(block)|(1<<64-1<<12))
			}
		case isASTC(f) && i%16 > 3: // most random blocks are illegal
			for decode(tile, block); bytes.HasPrefix(tile, astcError); decode(tile, block) {
				_, _ = random.Read(block)
			}
		}
	}
	return src
}

// A driver cannot tell how well these round.
func TestValuesBetweenEndpointsAreTheNearest(t *testing.T) {
	for _, c := range []struct {
		format pixel.Format
		block  string
		reds   []byte
	}{
		{pixel.BC1, "\x00\x10\x00\x00\xe4\x00\x00\x00", []byte{16, 0, 11, 5}},
		{pixel.BC4, "\x0e\xf6\x88\xc6\xfa\x00\x00\x00", []byte{14, 246, 60, 107, 153, 200, 0, 255}},
		{pixel.BC4, "\xf6\x0e\x88\xc6\xfa\x00\x00\x00", []byte{246, 14, 213, 180, 147, 113, 80, 47}},
	} {
		got := decoded(t, []byte(c.block), c.format, 4, 4)
		for i, want := range c.reds {
			if got[4*i] != want {
				t.Errorf("%v: index %d of %x gives %d, want %d", c.format, i, c.block, got[4*i], want)
			}
		}
	}
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	for want, err := range map[string]error{
		"R8_UNORM cannot be decoded":                      Decode(make([]byte, 4), pixel.RGBA8, make([]byte, 1), pixel.R8, 1, 1),
		"BC6H_UFLOAT_BLOCK cannot be decoded to R8G8B8A8": Decode(make([]byte, 4), pixel.RGBA8, make([]byte, 16), pixel.BC6H, 1, 1),
		"BC7_UNORM_BLOCK take 32 bytes, not 16":           Decode(make([]byte, 20), pixel.RGBA8, make([]byte, 16), pixel.BC7, 5, 1),
		"R8G8B8A8_UNORM take 4 bytes, not 3":              Decode(make([]byte, 3), pixel.RGBA8, make([]byte, 16), pixel.BC7, 1, 1),
		"not positive":                                    Decode(nil, pixel.RGBA8, nil, pixel.BC7, 0, 1),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzDecode holds that any bytes are a block, and that a smaller image is a corner of the whole block.
func FuzzDecode(f *testing.F) {
	for i, format := range blockFormats {
		f.Add(uint8(i), uint8(i), uint8(2), randomImage(format, 120, 12)[80:96])
	}
	f.Fuzz(func(t *testing.T, which, right, down uint8, data []byte) {
		format := blockFormats[int(which)%len(blockFormats)]
		w, h, size := format.Block()
		block := make([]byte, size)
		copy(block, data)
		width, height := int(right)%w+1, int(down)%h+1
		whole, corner := decoded(t, block, format, w, h), decoded(t, block, format, width, height)
		for y, row := range slices.Collect(slices.Chunk(corner, len(corner)/height)) {
			if !bytes.HasPrefix(whole[y*len(whole)/h:], row) {
				t.Fatalf("row %d of %d×%d texels of %v differs from the whole block's", y, width, height, format)
			}
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	for _, f := range []pixel.Format{pixel.BC1, pixel.BC5, pixel.BC6H, pixel.BC7, pixel.ETC2RGBA8, pixel.ASTC4x4, pixel.ASTC8x8} {
		b.Run(f.String(), func(b *testing.B) {
			const side = 512
			src := randomImage(f, side, side)
			for b.Loop() {
				decoded(b, src, f, side, side)
			}
			b.ReportMetric(side*side*float64(b.N)/1e6/b.Elapsed().Seconds(), "Mtexel/s")
		})
	}
}

func halfValue(h uint16) float64 {
	return math.Float64frombits(uint64(h&0x8000)<<48|uint64(h&0x7fff)<<42) * 0x1p1008
}
