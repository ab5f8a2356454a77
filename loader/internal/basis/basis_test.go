package basis

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/formats/blocks"
	"github.com/resmgr/resmgr/loader/internal/ktx"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

// sample is an open file.
type sample struct {
	*Texture
	name string
	data []byte
}

// parse mends the CRC of a .basis file's header, so that a changed field is judged for itself.
func parse(data []byte) (*Texture, error) {
	if !bytes.HasPrefix(data, []byte("\xabKTX")) {
		if data = slices.Clone(data); len(data) >= headerSize {
			le.PutUint16(data[headerCRCAt:], crc16(0, data[dataSizeAt:headerSize]))
		}
		return Parse(bytes.NewReader(data), int64(len(data)), false)
	}
	t, b, err := ktx.Parse2(bytes.NewReader(data), int64(len(data)), stored.MaxContent)
	if err != nil || b.Channels == 0 {
		return nil, cmp.Or(err, errors.New("it is not Basis"))
	}
	return FromKTX2(bytes.NewReader(data), t, b)
}

func readFile(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func open(tb testing.TB, path string) sample {
	tb.Helper()
	data := readFile(tb, path)
	t, err := parse(data)
	if err != nil {
		tb.Fatal(path, err)
	}
	return sample{t, filepath.Base(path), data}
}

func (s sample) room(to pixel.Format) []byte {
	size, _ := to.TextureSize(s.Width, s.Height, s.Depth, s.Images(), len(s.Levels))
	return bytes.Repeat([]byte{0xcc}, int(size))
}

func (s sample) read(p []byte, offset int, to pixel.Format, workers int) error {
	return s.Read(bytes.NewReader(s.data), p, int64(offset), to, workers)
}

func (s sample) transcode(tb testing.TB, to pixel.Format) []byte {
	tb.Helper()
	content := s.room(to)
	if err := s.read(content, 0, to, 3); err != nil {
		tb.Fatal(s.name, to, err)
	}
	return content
}

// texels decodes content to RGBA8.
func (s sample) texels(tb testing.TB, content []byte, from pixel.Format) (all []byte) {
	tb.Helper()
	if _, _, channels := from.Block(); !from.Compressed() {
		for texel := range slices.Chunk(content, channels) {
			all = append(append(all, texel...), []byte{0, 0, 0, 255}[channels:]...)
		}
		return all
	}
	plain := blocks.Plain(from)
	for level := range s.Levels {
		w, h := pixel.LevelExtent(s.Width, level), pixel.LevelExtent(s.Height, level)
		in, _ := from.LevelSize(w, h, 1)
		out, _ := plain.LevelSize(w, h, 1)
		for range s.imagesIn(level) {
			image := make([]byte, out)
			if err := blocks.Decode(image, plain, content[:in], from, w, h); err != nil {
				tb.Fatal(err)
			}
			all, content = append(all, image...), content[in:]
		}
	}
	if plain == pixel.RGBA16F {
		for i := range len(all) / 2 {
			half := int(le.Uint16(all[2*i:]))
			all[i] = byte(math.Round(255 * math.Ldexp(float64(1024+half&1023), half>>10-25)))
		}
		all = all[:len(all)/2]
	}
	return all
}

// psnr compares the first channels of RGBA8 texels. Equal ones give 99 dB.
func psnr(got, want []byte, channels int) float64 {
	sum := 0
	for i := range want {
		if d := int(got[i]) - int(want[i]); i%4 < channels {
			sum += d * d
		}
	}
	return min(10*math.Log10(255*255*float64(len(want)/4*channels)/float64(sum)), 99)
}

// targets has the channels that each format keeps, and the dB that it keeps of the fixtures' hard edges.
var targets = []struct {
	format   pixel.Format
	channels int
	least    float64
}{
	{pixel.RGBA8, 4, 99}, {pixel.RG8, 2, 99}, {pixel.R8, 1, 99},
	{pixel.BC1, 3, 30}, {pixel.BC3, 4, 30}, {pixel.BC4, 1, 40}, {pixel.BC5, 2, 35}, {pixel.BC7, 4, 30}, {pixel.ASTC4x4, 4, 30},
	{pixel.ETC2RGB8, 3, 99}, {pixel.ETC2RGBA8, 4, 45}, {pixel.EACR11, 1, 40}, {pixel.EACRG11, 2, 35},
}

// fixtures has the width, height, depth, layers, faces, levels and channels of each file, and the CRC of the reference's RGBA8.
var fixtures = map[string]string{
	"rgb.ktx2":     "67×45×1 1 1 7 3 d9626cf2",
	"rgba.ktx2":    "67×45×1 1 1 7 4 3f87018c",
	"array.ktx2":   "21×10×1 3 1 5 3 9979b523",
	"cube.ktx2":    "12×12×1 1 6 4 4 fab0ecf5",
	"video.ktx2":   "21×10×1 4 1 5 4 a54804e1",
	"uastc.ktx2":   "21×10×1 2 1 5 4 4bc06957",
	"rgba.basis":   "21×10×1 2 1 5 4 211a3806",
	"cube.basis":   "8×8×1 1 6 4 3 89c224f6",
	"video.basis":  "21×10×1 4 1 5 3 1a69fb66",
	"volume.basis": "21×10×3 1 1 1 3 7bd15b08",
	"uastc.basis":  "21×10×1 2 1 5 4 4bc06957",
}

func eachFixture(t *testing.T, test func(*testing.T, sample)) {
	for name := range fixtures {
		t.Run(name, func(t *testing.T) { test(t, open(t, filepath.Join("testdata", name))) })
	}
}

func TestShapesAndTexels(t *testing.T) {
	eachFixture(t, func(t *testing.T, s sample) {
		got := fmt.Sprintf("%d×%d×%d %d %d %d %d %08x", s.Width, s.Height, s.Depth, s.Layers, s.Faces, len(s.Levels), s.Channels, crc32.ChecksumIEEE(s.transcode(t, pixel.RGBA8)))
		if got != fixtures[s.name] {
			t.Errorf("got %q, want %q", got, fixtures[s.name])
		}
	})
}

func TestEveryTargetIsCloseToTheTexels(t *testing.T) {
	eachFixture(t, func(t *testing.T, s sample) {
		if s.UASTC {
			return
		}
		want := s.transcode(t, pixel.RGBA8)
		for _, to := range targets {
			got := s.texels(t, s.transcode(t, to.format), to.format)
			if dB := psnr(got, want, to.channels); dB < to.least {
				t.Errorf("%v has %.1f dB", to.format, dB)
			}
			for i := 3; s.Channels == 3 && i < len(got); i += 4 {
				if got[i] != 255 {
					t.Fatalf("%v has an alpha of %d", to.format, got[i])
				}
			}
		}
	})
}

func TestTwoChannelsLandInRedAndGreen(t *testing.T) {
	for _, name := range []string{"rgba.ktx2", "uastc.ktx2"} {
		s := open(t, "testdata/"+name)
		want := s.transcode(t, pixel.RGBA8)
		for texel := range slices.Chunk(want, 4) {
			copy(texel[1:], []byte{texel[3], 0, 255})
		}
		s.Channels, s.GreenInAlpha = 2, true
		for _, to := range []pixel.Format{pixel.BC5, pixel.EACRG11, pixel.BC7, pixel.ASTC4x4SRGB, pixel.BC3, pixel.ETC2RGBA8, pixel.RG8, pixel.RGBA8} {
			// Red and green that vary apart are hard for the formats of colour. Channels out of place give under 8 dB.
			if dB := psnr(s.texels(t, s.transcode(t, to), to), want, 4); dB < 15 || !to.Compressed() && dB < 99 {
				t.Errorf("%s as %v has %.1f dB", name, to, dB)
			}
		}
	}
}

func TestAnyRangeIsPartOfTheWhole(t *testing.T) {
	eachFixture(t, func(t *testing.T, s sample) {
		for _, to := range []pixel.Format{pixel.RGBA8, pixel.BC7} {
			whole := s.transcode(t, to)
			for from := 0; from < len(whole); from += len(whole)/9 + 1 {
				part := make([]byte, min(len(whole)/4, len(whole)-from))
				if err := s.read(part, from, to, 1); err != nil || !bytes.HasPrefix(whole[from:], part) {
					t.Errorf("%v from byte %d differs: %v", to, from, err)
				}
			}
		}
	})
}

// Only this fixture has images of several bands, and enough blocks to start more than one worker.
func TestWorkersShareALargeVideo(t *testing.T) {
	s := open(t, "testdata/large.ktx2")
	whole := s.transcode(t, pixel.RGBA8)
	if sum := crc32.ChecksumIEEE(whole); sum != 0x6b86a954 {
		t.Errorf("its CRC is %#x, not the reference's", sum)
	}
	if dB := psnr(s.texels(t, s.transcode(t, pixel.BC7), pixel.BC7), whole, 4); dB < 35 {
		t.Errorf("BC7 has %.1f dB", dB)
	}
	// From inside the second band of the predicted frame to inside the next level.
	from := 4*401*402*2 - 50_001
	part := make([]byte, 300_000)
	if err := s.read(part, from, pixel.RGBA8, 4); err != nil || !bytes.HasPrefix(whole[from:], part) {
		t.Errorf("a range differs: %v", err)
	}
}

// watched counts the reads that touch a span.
type watched struct {
	*bytes.Reader
	span
	reads atomic.Int64
}

func (w *watched) ReadAt(p []byte, offset int64) (int, error) {
	if offset < w.offset+w.length && offset+int64(len(p)) > w.offset {
		w.reads.Add(1)
	}
	return w.Reader.ReadAt(p, offset)
}

func TestALevelIsReadWithoutTheOthers(t *testing.T) {
	for _, name := range []string{"rgba.ktx2", "uastc.ktx2"} {
		s := open(t, "testdata/"+name)
		top, _ := pixel.BC7.TextureSize(s.Width, s.Height, 1, s.Images(), 1)
		for level, l := range s.Levels {
			file := &watched{Reader: bytes.NewReader(s.data), span: span{l.Offset, l.Length}}
			if err := s.Read(file, make([]byte, 16), int64(top), pixel.BC7, 2); err != nil || file.reads.Load() > 0 != (level == 1) {
				t.Errorf("%s: reading level 1 reads level %d %d times: %v", name, level, file.reads.Load(), err)
			}
		}
	}
}

// A volume lists its slices as an array does its layers, so the first level of one is that of the other.
func TestAVolumeInKTX2(t *testing.T) {
	array := open(t, "testdata/array.ktx2")
	data := slices.Clone(array.data)
	for at, v := range map[int]uint32{28: 3, 32: 0, 40: 1} {
		le.PutUint32(data[at:], v)
	}
	list := int(array.GlobalOffset) + 20
	copy(data[list+20*3:], data[list+20*3*len(array.Levels):list-20+int(array.GlobalLength)])
	volume, err := parse(data)
	if err != nil || volume.Depth != 3 {
		t.Fatal(volume, err)
	}
	if got := (sample{volume, "volume", data}).transcode(t, pixel.RGBA8); !bytes.HasPrefix(array.transcode(t, pixel.RGBA8), got) {
		t.Error("its slices are not the array's layers")
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	global := int(open(t, "testdata/video.ktx2").GlobalOffset)
	entries := func(name string) int { return int(le.Uint32(readFile(t, "testdata/"+name)[65:])) }
	for _, c := range []struct {
		file string
		at   int
		put  string
		want string
	}{
		{"hdr.ktx2", 0, "", "UASTC HDR"},
		{"hdr6x6.ktx2", 0, "", "UASTC HDR"},
		{"hdr.basis", 0, "", "UASTC HDR"},
		{"video.ktx2", 72, "\x30\x00", "listing its images takes"},
		{"video.ktx2", global, "\x00\x00", "codebook is empty"},
		{"video.ktx2", global + 4, "\x02", "endpoints: its data ends too soon"},
		{"video.ktx2", global + 7, "\x01", "its parts take"},
		{"video.ktx2", global + 20, "\x02", "builds on the frame before"},
		{"video.ktx2", global + 28, "\x01", "level 0, image 0: row 0 of its blocks: its data ends too soon"},
		{"video.ktx2", global + 30, "\x01", "does not fit in the level"},
		{"rgba.basis", 17, "\x03", "do not make 3 images"},
		{"rgba.basis", 21, "\x0d", "codebook is in another file"},
		{"rgba.basis", 23, "\x02", "not the faces of whole cubes"},
		{"rgba.basis", 23, "\x09", "unknown type"},
		{"rgba.basis", 67, "\x01", "cut off"},
		{"rgba.basis", entries("rgba.basis") + entrySize + 5, "\x08", "do not make one texture"},
		{"uastc.basis", entries("uastc.basis") + 17, "\x10\x00", "its texels need 288"},
	} {
		data := readFile(t, "testdata/"+c.file)
		copy(data[c.at:], c.put)
		texture, err := parse(data)
		if err == nil {
			s := sample{texture, c.file, data}
			err = s.read(s.room(pixel.BC7), 0, pixel.BC7, 1)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) || c.put == "" && !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s with %q at %d: got %v, want %q", c.file, c.put, c.at, err, c.want)
		}
	}
}

func TestCRCsFindEveryChangedByte(t *testing.T) {
	vet := func(data []byte) error {
		texture, err := Parse(bytes.NewReader(data), int64(len(data)), false)
		if err != nil {
			return err
		}
		return texture.checkCRC(bytes.NewReader(data))
	}
	for name := range fixtures {
		if filepath.Ext(name) != ".basis" {
			continue
		}
		data := readFile(t, "testdata/"+name)
		if err := vet(append(data, "padding"...)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for i := headerCRCAt; i < len(data); i++ {
			data[i] ^= 1 << (i % 8)
			if vet(data) == nil {
				t.Errorf("%s passes with byte %d changed", name, i)
			}
			data[i] ^= 1 << (i % 8)
		}
	}
}

func TestCRCOfALongFileIsThatOfItsPieces(t *testing.T) {
	data := bytes.Repeat([]byte("123456789"), 20_000)
	long := &Texture{data: span{0, int64(len(data))}, dataCRC: crc16(0, data)}
	if crc, err := crc16(0, data[:9]), long.checkCRC(bytes.NewReader(data)); crc != 0xd64e || err != nil {
		t.Errorf("the check value is %#x: %v", crc, err)
	}
}

func TestLayersThatAreNotListedAreRefusedFromTheHeader(t *testing.T) {
	const layersAt = 32
	data := readFile(t, "testdata/rgba.ktx2")
	le.PutUint32(data[layersAt:], 2000)
	if _, err := parse(data); err == nil || !strings.Contains(err.Error(), "listing its images takes") {
		t.Errorf("got %v", err)
	}
}

// What a read allocates in all bounds what it holds at once. Scratch serves every format, and ASTC needs the most.
func TestScratchIsNearWhatAReadAllocates(t *testing.T) {
	testenv.Heavy(t) // the race detector makes slices.Grow allocate twice
	s := open(t, "testdata/large.ktx2")
	for _, twoChannels := range []bool{false, true} {
		if twoChannels {
			s.Channels, s.GreenInAlpha = 2, true
		}
		for _, to := range []pixel.Format{pixel.RGBA8, pixel.BC3, pixel.ASTC4x4} {
			content := s.transcode(t, to) // which also fills the tables that all files share
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			err := s.read(content, 0, to, 1)
			runtime.ReadMemStats(&after)
			used, counted := int64(after.TotalAlloc-before.TotalAlloc), int64(len(s.data))+s.Scratch(1)
			if err != nil || used > counted || to == pixel.ASTC4x4 && counted > used+1<<20 {
				t.Errorf("%v of %d channels allocates %d bytes, and %d are counted: %v", to, s.Channels, used, counted, err)
			}
		}
	}
}

// fuzz holds that no file panics, and that a range of one that can be read is part of the whole.
func fuzz(f *testing.F, extension string) {
	for name := range fixtures {
		if filepath.Ext(name) == extension {
			f.Add(readFile(f, "testdata/"+name), uint8(len(name)))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, target uint8) {
		texture, err := parse(data)
		if err == nil && texture.LevelPayload(0) <= 1<<28 {
			_ = texture.Vet(bytes.NewReader(data)) // a file that fails its CRC must go on to be read
		}
		if err != nil || texture.LevelPayload(0) > 1<<18 {
			return
		}
		s, to := sample{texture, "fuzzed", data}, targets[int(target)%len(targets)].format
		whole := s.room(to)
		if s.read(whole, 0, to, 2) != nil {
			return
		}
		part := make([]byte, len(whole)/3+1)
		if err := s.read(part, len(whole)/3, to, 1); err != nil || !bytes.HasPrefix(whole[len(whole)/3:], part) {
			t.Errorf("a part differs from the whole: %v", err)
		}
	})
}

func FuzzBasisKTX2(f *testing.F) { fuzz(f, ".ktx2") }
func FuzzBasisFile(f *testing.F) { fuzz(f, ".basis") }
