package loader_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/record/digest"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

const zstdScheme, zlibScheme = 2, 3

// Where a KTX2 file has its fields.
const widthAt, heightAt, layersAt, levelsAt, schemeAt, globalAt, levelAt, inflatedAt = 20, 24, 32, 40, 44, 64, 80, 96

func deflated(data []byte) []byte {
	var b bytes.Buffer
	z := zlib.NewWriter(&b)
	must(z.Write(data))
	z.Close()
	return b.Bytes()
}

// withWords changes a KTX2 file's header, by offset.
func withWords(file []byte, words map[int]uint32) []byte {
	for at, v := range words {
		binary.LittleEndian.PutUint32(file[at:], v)
	}
	return file
}

// Each file has bytes enough to hold what it declares, if they were packed as tightly as can be.
func TestAForgedSizeCostsNoMoreThanTheRealData(t *testing.T) {
	const side = 16384
	noise := fixture.Noise(256, 256, 1).Pix
	uastc := func(scheme uint32, packed []byte) []byte {
		return withWords(fixture.UASTC(side, side, packed), map[int]uint32{schemeAt: scheme, inflatedAt: side * side})
	}
	// Its header declares 256 MiB too, and so does its count of blocks.
	frame := slices.Concat([]byte("\x28\xb5\x2f\xfd\xa0"), fixture.Pack[uint32](side*side), bytes.Repeat([]byte("\x14\x00\x00\xff\xff"), 2048))
	// This one does inflate to 256 MiB, in runs of a byte that starts no UASTC block.
	junk := slices.Concat([]byte("\x28\xb5\x2f\xfd\x00\x38"), bytes.Repeat([]byte("\x02\x00\x10\x45"), 2047), []byte("\x03\x00\x10\x45"))
	png := fixture.PNG(fixture.Noise(256, 256, 1))
	copy(png, fixture.LyingPNG(8192, 8192)[:33])
	m := onSim(t)
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"zstd.ktx2":  {uastc(zstdScheme, zstd.EncodeTo(nil, noise[:16<<10])), "zstd data does not inflate to 268435456"},
		"frame.ktx2": {uastc(zstdScheme, frame), "zstd data does not inflate to 268435456"},
		"junk.ktx2":  {uastc(zstdScheme, junk), "reserved mode"},
		"zlib.ktx2":  {uastc(zlibScheme, append(deflated(make([]byte, 256<<10)), noise...)), "zlib data does not inflate to 268435456"},
		"rgb.ktx2":   {fixture.KTX2(uint32(pixel.RGB8), 8192, 8192, 0, 0, 1, 1, zstdScheme, zstd.EncodeTo(nil, noise)), "zstd data does not inflate"},
		"etc1s.ktx2": {withWords(basisFile("rgba.ktx2").Data, map[int]uint32{widthAt: side, heightAt: side}), "level 0, image 0"},
		"video.ktx2": {withWords(basisFile("video.ktx2").Data, map[int]uint32{widthAt: 8192, heightAt: 8192}), "level 0, image 0"},
		"a.png":      {png, "rows are damaged or too few"},
		"a.tga":      {append(fixture.Pack[uint16](0, 11, 0, 0, 0, 0, 4096, 4096, 8), make([]byte, 256<<10)...), "cut off"},
		"a.hdr":      {append([]byte("#?RGBE\n\n-Y 4096 +X 4096\n"), make([]byte, 256<<10)...), "cut off"},
	} {
		path := filepath.Join(t.TempDir(), name)
		check(t, os.WriteFile(path, c.file, 0o600))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for _, rules := range [][]budget.Rule{nil, {{Format: pixel.RGBA16F, Convert: true, MaxSize: 8192}}} {
			_, err := loader.Load(m, path, loader.Options{Rules: rules})
			refused(t, m, err, name, c.want)
		}
		_, _ = digest.Of(must(loader.Inspect(path, loader.Options{})).Parts[0]).Whole() // as check does, to find duplicates
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 16<<20 {
			t.Errorf("%s: %d bytes cost %d", name, len(c.file), used)
		}
	}
}

// flatETC1S returns a video of one colour, with alpha. side is a multiple of 8. Each Huffman code has one word, the bit 0.
func flatETC1S(side, frames uint32) []byte {
	var bits []byte
	put := func(v uint32, n int) {
		for i := range n {
			bits = append(bits, byte(v>>i&1))
		}
	}
	codes := func(symbols ...uint32) {
		for _, symbol := range symbols {
			put(symbol+1, 14)
			put(19, 5)
			put(1<<12, 27) // the lengths 0 and 1 take a bit each
			put(1<<27, 30)
			put(0, int(symbol))
			put(1, 1)
		}
	}
	section := func(zeros int) []byte {
		data := make([]byte, (len(bits)+zeros+7)/8)
		for i, bit := range bits {
			data[i/8] |= bit << (i % 8)
		}
		bits = nil
		return data
	}
	const rawSelectors, deltaLeftAboveAbove, selectorRun, longRun, predictedFrame = 4, 0x53, 1, 63, 2
	codes(0, 0, 0, 0)
	endpoints := section(5)
	put(rawSelectors, 3)
	selectors := section(32)
	codes(deltaLeftAboveAbove, 0, selectorRun, longRun)
	tables := section(13)
	put(0xffffff<<4, 28) // one run of selectors for the whole slice
	put(1, 8)
	slice := section(int(side * side / 32))

	n := uint32(len(slice))
	global := fixture.Pack(1|1<<16, uint32(len(endpoints)), uint32(len(selectors)), uint32(len(tables)), 0)
	for i := range frames {
		global = append(global, fixture.Pack(min(i, 1)*predictedFrame, 2*i*n, n, (2*i+1)*n, n)...)
	}
	global = slices.Concat(global, endpoints, selectors, tables)
	head := basisFile("video.ktx2").Data
	at := uint32(len(head))
	return withWords(slices.Concat(head, global, bytes.Repeat(slice, 2*int(frames))), map[int]uint32{
		widthAt: side, heightAt: side, layersAt: frames, levelsAt: 1,
		globalAt: at, globalAt + 8: uint32(len(global)), levelAt: at + uint32(len(global)), levelAt + 8: 2 * frames * n,
	})
}

func TestFilesThatReallyPackTightlyLoad(t *testing.T) {
	const width, height = 4096, 1100 // more than is trusted unseen
	flat := make([]byte, width*height)
	r8 := func(scheme uint32, packed ...[]byte) []byte {
		return fixture.KTX2(uint32(pixel.R8), width, height, 0, 0, 1, 1, scheme, slices.Concat(packed...))
	}
	const skippable = "\x50\x2a\x4d\x18\x02\x00\x00\x00hi"
	m := onSim(t)
	for name, file := range map[string][]byte{
		"zlib.ktx2":   r8(zlibScheme, deflated(flat)),
		"zstd.ktx2":   r8(zstdScheme, zstd.EncodeTo(nil, flat)),
		"uastc.ktx2":  withWords(fixture.UASTC(width, height, zstd.EncodeTo(nil, flat)), map[int]uint32{schemeAt: zstdScheme, inflatedAt: width * height}),
		"frames.ktx2": r8(zstdScheme, []byte(skippable), zstd.EncodeTo(nil, flat[:1000]), zstd.EncodeTo(nil, flat[1000:])),
		"etc1s.ktx2":  flatETC1S(3000, 1),
		"video.ktx2":  flatETC1S(400, 56),
		"a.png":       fixture.PNG(image.NewPaletted(image.Rect(0, 0, width/4, height), color.Palette{color.Black})),
		"a.tga":       append(fixture.Pack[uint16](0, 11, 0, 0, 0, 0, width/4, height, 8), bytes.Repeat([]byte{0xff, 0}, width/4*height/128)...),
		"a.hdr":       append([]byte("#?RGBE\n\n-Y 1100 +X 256\n"), bytes.Repeat([]byte{9, 9, 9, 128, 1, 1, 1, 255}, height)...),
	} {
		a, err := loader.LoadFS(m, fstest.MapFS{name: {Data: file}}, name, loader.Options{Rules: []budget.Rule{{NoMips: true}}})
		check(t, err)
		check(t, a.Release())
	}
}

func TestAnApplicationsBasisDecoderIsTheOnlyJudgeOfTheContent(t *testing.T) {
	file := withWords(basisFile("rgb.ktx2").Data, map[int]uint32{widthAt: 3000, heightAt: 3000, levelsAt: 1}) // junk to the loader's own
	opts := loader.Options{Decoders: loader.Decoders{Basis: func([]byte, pixel.Format, []byte) error { return nil }}}
	keep(t, must(loader.LoadFS(onSim(t), fstest.MapFS{"a.ktx2": {Data: file}}, "a.ktx2", opts)))
}
