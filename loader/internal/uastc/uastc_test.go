package uastc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/formats/blocks"
	"github.com/resmgr/resmgr/pixel"
)

type image struct {
	name          string
	width, height int
	blocks        []byte
}

// compared lists the targets that the reference has too, each with the channels that it keeps.
var compared = []struct {
	format   pixel.Format
	channels []int
}{
	{pixel.RGBA8, []int{0, 1, 2, 3}}, {pixel.ASTC4x4, []int{0, 1, 2, 3}}, {pixel.BC7, []int{0, 1, 2, 3}},
	{pixel.BC1, []int{0, 1, 2}}, {pixel.BC3, []int{0, 1, 2, 3}}, {pixel.BC4, []int{0}}, {pixel.BC5, []int{0, 3}},
	{pixel.ETC2RGB8, []int{0, 1, 2}}, {pixel.ETC2RGBA8, []int{0, 1, 2, 3}}, {pixel.EACR11, []int{0}}, {pixel.EACRG11, []int{0, 3}},
}

// randomImage returns valid blocks of some modes, with as many rows for each.
func randomImage(side int, modes ...int) image {
	random := rand.New(rand.NewPCG(19, uint64(modes[0])))
	im := image{fmt.Sprint("modes ", modes), side, side * len(modes), nil}
	for _, index := range modes {
		code := allModes()[index].code
		m := modesByCode()[code]
		for range side * side / 16 {
			raw := word{random.Uint64()<<m.codeBits | uint64(code), random.Uint64()}
			if m.channels != 0 {
				// Hints for BC1 that are set at random would only mislead the reference.
				raw.lo &^= 1<<m.etcAt - 1<<m.codeBits
				raw.lo = raw.lo&^(m.patternMask<<m.choiceAt) | random.Uint64N(uint64(len(m.patterns)))<<m.choiceAt
			}
			if m.channels%2 == 0 && m.channels != 0 && raw.lo>>m.eacAt&0xf0 == 0 {
				raw.lo |= 0x10 << m.eacAt
			}
			im.blocks = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(im.blocks, raw.lo), raw.hi)
		}
	}
	return im
}

func everyMode() (modes []int) {
	for i := range allModes() {
		modes = append(modes, i)
	}
	return modes
}

func (im image) room(f pixel.Format) []byte {
	size, _ := f.LevelSize(im.width, im.height, 1)
	return make([]byte, size)
}

func (im image) transcode(tb testing.TB, to pixel.Format, channels [2]int) []byte {
	tb.Helper()
	out := im.room(to)
	if err := Transcode(out, to, im.blocks, im.width, im.height, channels); err != nil {
		tb.Fatal(err)
	}
	return out
}

var redAndAlpha = [2]int{0, 3}

// decode returns the RGBA values, from 0 to 255, that a shader would read from data.
func (im image) decode(tb testing.TB, data []byte, f pixel.Format) (values []float32) {
	tb.Helper()
	plain := blocks.Plain(f)
	texels := im.room(plain)
	if err := blocks.Decode(texels, plain, data, f, im.width, im.height); err != nil {
		tb.Fatal(err)
	}
	values = make([]float32, 4*im.width*im.height)
	for i := range values {
		if plain == pixel.RGBA16F {
			// This reads a half float that is finite and not negative.
			values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(texels[2*i:]))<<13) * 0x1p112 * 255
		} else {
			values[i] = float32(texels[i])
		}
	}
	return values
}

// psnr compares the first channels of got with the named ones of want.
func psnr(got []float32, want []byte, channels []int) float64 {
	var sum float64
	for i := 0; i < len(want); i += 4 {
		for to, from := range channels {
			miss := float64(got[i+to]) - float64(want[i+from])
			sum += miss * miss
		}
	}
	return 10 * math.Log10(255*255*float64(len(want)/4*len(channels))/sum)
}

func TestEveryModeAgreesWithTheDecodersOfASTCAndBC7(t *testing.T) {
	for _, index := range everyMode() {
		im := randomImage(64, index)
		want := im.transcode(t, pixel.RGBA8, redAndAlpha)
		// BC7 loses up to 4 in an endpoint of five bits, and 8 in a weight of five.
		for f, slack := range map[pixel.Format]float64{pixel.ASTC4x4: 0, pixel.BC7: 12} {
			if index == 8 {
				slack = 0
			}
			for i, v := range im.decode(t, im.transcode(t, f, redAndAlpha), f) {
				if math.Abs(float64(v)-float64(want[i])) > slack {
					t.Fatalf("mode %d as %v: value %d is %v, not %d", index, f, i, v, want[i])
				}
			}
		}
	}
}

func TestChannelsGoWhereTheCallerSays(t *testing.T) {
	im := randomImage(32, 12)
	rgba := im.transcode(t, pixel.RGBA8, redAndAlpha)
	for _, channels := range [][2]int{{0, 1}, {0, 3}, {3, 2}} {
		for _, f := range []pixel.Format{pixel.R8, pixel.RG8} {
			_, _, n := f.Block()
			for i, v := range im.transcode(t, f, channels) {
				if want := rgba[i/n*4+channels[i%n]]; v != want {
					t.Fatalf("%v of channels %v: value %d is %d, not %d", f, channels, i, v, want)
				}
			}
		}
		for f, n := range map[pixel.Format]int{pixel.BC4: 1, pixel.BC5: 2, pixel.EACR11: 1, pixel.EACRG11: 2} {
			if db := psnr(im.decode(t, im.transcode(t, f, channels), f), rgba, channels[:n]); db < 34 {
				t.Errorf("%v of channels %v has %.1f dB", f, channels, db)
			}
		}
	}
}

func TestEdgesAreCroppedAndRepeatsAreKept(t *testing.T) {
	whole := randomImage(12, 9)
	copy(whole.blocks[2*blockBytes:], bytes.Repeat(whole.blocks[:blockBytes], 3))
	rgba := whole.transcode(t, pixel.RGBA8, redAndAlpha)
	cropped := image{"", 10, 9, whole.blocks}.transcode(t, pixel.RGBA8, redAndAlpha)
	for y := range 9 {
		if !bytes.Equal(cropped[40*y:][:40], rgba[48*y:][:40]) {
			t.Errorf("row %d differs", y)
		}
	}
	for _, f := range targets {
		if !f.Compressed() {
			continue
		}
		var singly []byte
		for one := range slices.Chunk(whole.blocks, blockBytes) {
			singly = append(singly, image{"", 1, 1, one}.transcode(t, f, redAndAlpha)...)
		}
		if !bytes.Equal(whole.transcode(t, f, redAndAlpha), singly) {
			t.Errorf("%v: the blocks depend on each other", f)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	good, reserved, pattern := make([]byte, 16), make([]byte, 16), make([]byte, 16)
	reserved[0] = 0x45
	pattern[0], pattern[2] = 0x03, 11<<4
	for _, c := range []struct {
		want        string
		to          pixel.Format
		src         []byte
		room, width int
		channel     int
	}{
		{"reserved mode", pixel.RGBA8, reserved, 64, 4, 0},
		{"reserved mode", pixel.BC7, reserved, 16, 4, 0},
		{"a pattern that its mode lacks", pixel.ASTC4x4, pattern, 16, 4, 0},
		{"cannot be transcoded to BC2", pixel.BC2, good, 16, 4, 0},
		{"needs 32 bytes, but has 16", pixel.BC7, good, 32, 5, 0},
		{"room for 63", pixel.RGBA8, good, 63, 4, 0},
		{"cannot be -4×4", pixel.RGBA8, good, 64, -4, 0},
		{"channels 0 to 3", pixel.R8, good, 16, 4, 4},
	} {
		err := Transcode(make([]byte, c.room), c.to, c.src, c.width, 4, [2]int{c.channel})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// FuzzTranscode checks that all targets take the same blocks, and that ASTC loses nothing.
func FuzzTranscode(f *testing.F) {
	for _, index := range everyMode() {
		f.Add(randomImage(8, index).blocks, uint8(7), uint8(6), uint8(index))
	}
	f.Fuzz(func(t *testing.T, data []byte, width, height, choice uint8) {
		im := image{"", int(width % 16), int(height % 16), data}
		channels := [2]int{int(choice & 3), int(choice >> 2 & 3)}
		rgba := im.room(pixel.RGBA8)
		refused := Transcode(rgba, pixel.RGBA8, data, im.width, im.height, channels)
		for _, to := range targets {
			out := im.room(to)
			if err := Transcode(out, to, data, im.width, im.height, channels); (err == nil) != (refused == nil) {
				t.Fatalf("%v gives %v, but RGBA8 gives %v", to, err, refused)
			}
			if to == pixel.ASTC4x4 && refused == nil && !math.IsInf(psnr(im.decode(t, out, to), rgba, []int{0, 1, 2, 3}), 1) {
				t.Fatal("ASTC differs from RGBA8")
			}
		}
	})
}
