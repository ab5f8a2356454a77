package blocks

import (
	"bytes"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/pixel"
)

func encoded(tb testing.TB, src []byte, f pixel.Format, width, height int) []byte {
	tb.Helper()
	dst, from := imageOf(f, width, height), pixel.RGBA8
	if f == pixel.BC6H {
		from = pixel.RGBA16F
	}
	if err := Encode(dst, f, src, from, width, height); err != nil {
		tb.Fatal(err)
	}
	return dst
}

// picture has ramps, edges and grain. Its left half is opaque, and its top quarter grey.
func picture(width, height int) (texels []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	wave := func(n int) int { return max(n%200-100, 100-n%200) }
	for i := range width * height {
		x, y := i%width, i/width
		light := wave(3*x+2*y) + (x+2*y)/37%2*40 + random.IntN(5)
		r, g, b, a := light+wave(x), light+wave(2*y), light, 255
		if y < height/4 {
			r, g = b, b
		}
		if x > width/2 {
			a = clamp8(4*wave(5*y-x+1000) - 70)
		}
		texels = append(texels, byte(r), byte(g), byte(b), byte(a))
	}
	return texels
}

// sky is the picture as half floats, over twenty powers of two.
func sky(width, height int) (texels []byte) {
	for i, v := range picture(width, height) {
		texels = le.AppendUint16(texels, uint16(0x1000+int(v)*8+i/4/width*0x5000/height))
	}
	return texels
}

func TestEncodedPicturesKeepTheirQuality(t *testing.T) {
	const width, height = 125, 122
	src := picture(width, height)
	// The least signal-to-noise ratio, in decibels, over the channels that a format keeps.
	floors := map[string]struct {
		channels int
		least    float64
	}{
		"BC1_RGB": {3, 38}, "BC2": {4, 38}, "BC3": {4, 39}, "BC4": {1, 46}, "BC5": {2, 46}, "BC7": {4, 41},
		"ETC2_R8G8B8": {3, 39}, "ETC2_R8G8B8A8": {4, 40}, "EAC_R11": {1, 46}, "EAC_R11G11": {2, 46},
		"ASTC_4x4": {4, 41}, "ASTC_5x4": {4, 40}, "ASTC_5x5": {4, 38}, "ASTC_6x5": {4, 37}, "ASTC_6x6": {4, 36}, "ASTC_8x5": {4, 35}, "ASTC_8x6": {4, 34},
		"ASTC_8x8": {4, 32}, "ASTC_10x5": {4, 34}, "ASTC_10x6": {4, 33}, "ASTC_10x8": {4, 31}, "ASTC_10x10": {4, 31}, "ASTC_12x10": {4, 30}, "ASTC_12x12": {4, 29},
	}
	for _, f := range blockFormats {
		name := strings.NewReplacer("_UNORM_BLOCK", "", "_SRGB_BLOCK", "").Replace(f.String())
		floor, listed := floors[name]
		if CanEncode(f) != (listed || f == pixel.BC6H || name == "BC1_RGBA") {
			t.Errorf("CanEncode(%v) is %v", f, CanEncode(f))
		}
		if !listed {
			continue
		}
		got, noise := decoded(t, encoded(t, src, f, width, height), f, width, height), 0.0
		for i, want := range src {
			v := float64(got[i])
			if Plain(f) == pixel.RGBA16F {
				v = 255 * halfValue(le.Uint16(got[2*i:]))
			}
			if i%4 < floor.channels {
				noise += math.Pow(v-float64(want), 2)
			}
		}
		if ratio := 10 * math.Log10(255*255*width*height*float64(floor.channels)/noise); ratio < floor.least {
			t.Errorf("%v gives %.1f dB, want %v", f, ratio, floor.least)
		}
	}
}

func TestBC6HKeepsEveryBrightness(t *testing.T) {
	const width, height = 61, 250
	src := sky(width, height)
	got, sum := decoded(t, encoded(t, src, pixel.BC6H, width, height), pixel.BC6H, width, height), 0.0
	for i := 0; i < len(src); i += 2 {
		if i%8 < 6 {
			sum += math.Abs(halfValue(le.Uint16(got[i:]))/halfValue(le.Uint16(src[i:])) - 1)
		}
	}
	if mean := sum / (3 * width * height); mean > 0.006 {
		t.Errorf("the mean error is %.2f%%", 100*mean)
	}
	// One colour is kept exactly, but for what the format cannot hold.
	for half, want := range map[uint16]uint16{0: 0, 1: 1, 0x3c00: 0x3c00, 0x5a5b: 0x5a5b, 0x7bff: 0x7bff, 0x7c00: 0x7bff, 0x7e00: 0, 0xbc00: 0} {
		texel := bytes.Repeat(le.AppendUint16(nil, half), 4)
		if got := le.Uint16(decoded(t, encoded(t, texel, pixel.BC6H, 1, 1), pixel.BC6H, 1, 1)); got != want {
			t.Errorf("%#x comes back as %#x, want %#x", half, got, want)
		}
	}
}

// A flat normal map that is off by one would tilt a whole surface.
func TestOneColourIsKeptExactly(t *testing.T) {
	for _, f := range []pixel.Format{pixel.BC7, pixel.ASTC6x6, pixel.ASTC4x4SRGB} {
		for v := range 256 {
			want := []byte{byte(v), byte(v + 1), byte(255 - v), byte(3 * v)}
			if got := decoded(t, encoded(t, want, f, 1, 1), f, 1, 1); !bytes.Equal(got, want) {
				t.Fatalf("%v: %v comes back as %v", f, want, got)
			}
		}
	}
}

func TestBC1HasHolesWhereAlphaIsLow(t *testing.T) {
	const side = 64
	src := picture(side, side)
	got := decoded(t, encoded(t, src, pixel.BC1, side, side), pixel.BC1, side, side)
	for i := 0; i < len(src); i += 4 {
		if off := int(got[i+1]) - int(src[i+1]); got[i+3] != src[i+3]>>7*255 || got[i+3] != 0 && max(off, -off) > 20 {
			t.Fatalf("texel %d is %v, from %v", i/4, got[i:i+4], src[i:i+4])
		}
	}
}

// A Source must give the same bytes again, even on another processor. A change to an encoder changes its sum here.
func TestEncodingIsTheSameEverywhereAndInBands(t *testing.T) {
	const width, height = 50, 48
	for f, want := range map[pixel.Format]uint32{pixel.BC6H: 0xcc9d42c8, pixel.BC7: 0x97a0a9e5, pixel.ASTC4x4: 0x5d21fdbd, pixel.ASTC8x6: 0xd8477432} {
		src := picture(width, height)
		if f == pixel.BC6H {
			src = sky(width, height)
		}
		whole := encoded(t, src, f, width, height)
		if sum := crc32.ChecksumIEEE(whole); sum != want {
			t.Errorf("%v has the sum %#x, want %#x", f, sum, want)
		}
		if !bytes.Equal(encoded(t, src[len(src)/2:], f, width, height/2), whole[len(whole)/2:]) {
			t.Errorf("the lower half of %v differs from the whole's", f)
		}
	}
}

func TestEncodeNamesWhatIsWrong(t *testing.T) {
	for want, err := range map[string]error{
		"cannot be encoded as BC4_SNORM":           Encode(make([]byte, 8), pixel.BC4SNorm, make([]byte, 4), pixel.RGBA8, 1, 1),
		"R8G8B8A8_UNORM cannot be encoded as BC6H": Encode(make([]byte, 16), pixel.BC6H, make([]byte, 4), pixel.RGBA8, 1, 1),
		"take 16 bytes, not 8":                     Encode(make([]byte, 8), pixel.BC7, make([]byte, 4), pixel.RGBA8, 1, 1),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzEncode holds that any texels make a legal block, in which what is opaque stays so.
func FuzzEncode(f *testing.F) {
	formats := slices.DeleteFunc(slices.Clone(blockFormats), func(f pixel.Format) bool { return !CanEncode(f) })
	for i := range formats {
		f.Add(uint8(i), i%2 == 0, randomImage(pixel.BC3, 4+i, 16))
	}
	f.Fuzz(func(t *testing.T, which uint8, solid bool, data []byte) {
		format := formats[int(which)%len(formats)]
		w, h, _ := format.Block()
		src := imageOf(pixel.RGBA8, w, h)
		if format == pixel.BC6H {
			src = imageOf(pixel.RGBA16F, w, h)
		}
		fillTile(src, append(data[:len(data):len(data)], 0))
		for i := 3; solid && i < len(src); i += 4 {
			src[i] = 255
		}
		block := encoded(t, src, format, w, h)
		if isASTC(format) && block[0] != 0xfc {
			d := newASTC(format)
			if g, legal := d.grid(int(le.Uint16(block) & 0x7ff)); !legal || !d.readColours(new(astcColours), readBlock(block), g) {
				t.Fatalf("%v: block %x is illegal", format, block)
			}
		}
		for texel := range slices.Chunk(decoded(t, block, format, w, h), 4) {
			if solid && Plain(format) != pixel.RGBA16F && texel[3] != 255 {
				t.Fatalf("%v: block %x has an alpha of %d", format, block, texel[3])
			}
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	const side = 512
	for _, f := range []pixel.Format{pixel.BC1RGB, pixel.BC5, pixel.BC6H, pixel.BC7, pixel.ETC2RGB8, pixel.ASTC4x4, pixel.ASTC8x8} {
		b.Run(f.String(), func(b *testing.B) {
			src := picture(side, side)
			if f == pixel.BC6H {
				src = sky(side, side)
			}
			for b.Loop() {
				encoded(b, src, f, side, side)
			}
			b.ReportMetric(side*side*float64(b.N)/1e6/b.Elapsed().Seconds(), "Mtexel/s")
		})
	}
}
