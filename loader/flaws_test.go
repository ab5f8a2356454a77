package loader_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/record/digest"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

func TestForgivenDamageIsWarnedOf(t *testing.T) {
	picture := fixture.PNG(fixture.Noise(4, 4, 1))
	for says, data := range map[string][]byte{
		"fails its CRC is left out: iCCP":              slices.Concat(picture[:33], []byte("\x00\x00\x00\x01iCCPp1234"), picture[33:]),
		"fails its CRC is left out: IEND":              slices.Concat(picture[:len(picture)-4], []byte("1234 and a tail")),
		"declares 7 levels, but the file holds only 5": fixture.DDS(71, 64, 64, 7, 1, false, make([]byte, 2728)),
	} {
		m, path := onSim(t), filepath.Join(onDisk(t, fstest.MapFS{"flawed": {Data: data}}), "flawed")
		a, o := keep(t, must(loader.Load(m, path, loader.Options{}))), must(loader.Inspect(path, loader.Options{}))
		verify(t, m, a)
		if len(a.Warnings) != 1 || !strings.Contains(a.Warnings[0], says) || !strings.Contains(a.Warnings[0], "flawed: ") || !slices.Equal(a.Warnings, o.Warnings) {
			t.Errorf("Load warns %q and Inspect %q, want %q", a.Warnings, o.Warnings, says)
		}
	}
}

// sceneOf has one material, whose slots use textures 0 and 1 as colour and as data.
func sceneOf(textures, images string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(`{"asset":{"version":"2.0"},"textures":[` + textures + `],"images":[` + images + `],
		"materials":[{"pbrMetallicRoughness":{"baseColorTexture":{"index":0}},"occlusionTexture":{"index":1}}]}`)}
}

func TestSlotsDecideTheColourSpaceOfATextureFile(t *testing.T) {
	block := fixture.Vertices[:16]
	for _, c := range []struct {
		texture      string
		file         []byte
		colour, data pixel.Format
	}{
		{`{"extensions":{"MSFT_texture_dds":{"source":0}}}`, fixture.DDS(99, 4, 4, 1, 1, false, block), pixel.BC7SRGB, pixel.BC7},
		{`{"source":0}`, fixture.KTX2(uint32(pixel.RGBA8SRGB), 2, 2, 0, 0, 1, 1, 0, block), pixel.RGBA8SRGB, pixel.RGBA8},
	} {
		files := fstest.MapFS{"scene.gltf": sceneOf(c.texture+","+c.texture, `{"uri":"image"}`), "image": {Data: c.file}}
		m, path := onSim(t), filepath.Join(onDisk(t, files), "scene.gltf")
		a, o := keep(t, must(loader.Load(m, path, loader.Options{}))), must(loader.Inspect(path, loader.Options{}))
		verify(t, m, a)
		if len(a.Textures) != 2 {
			t.Fatalf("got %v, want two textures", a.Textures)
		}
		for i, tex := range a.Textures {
			want := c.colour
			if strings.HasSuffix(tex.Name, "(linear)") {
				want = c.data
			}
			if got := must(m.DescribeTexture(tex.Handle)).Format; got != want || o.Parts[i].Format != want {
				t.Errorf("%s is loaded as %v and inspected as %v, want %v", tex.Name, got, o.Parts[i].Format, want)
			}
		}
	}
}

func TestEveryMissingFileIsNamed(t *testing.T) {
	bare := fixture.Triangle()
	delete(bare, "mesh.bin")
	delete(bare, "my colour.png")
	for _, c := range []struct {
		files fstest.MapFS
		words []string
	}{
		{bare, []string{`"mesh.bin"`, `"my colour.png"`}},
		{fstest.MapFS{
			"scene.gltf": sceneOf(`{"source":0},{"source":1}`, `{"uri":"a.png"},{"uri":"maps/wall.png"}`), "A.png": {}, "Maps/Wall.PNG": {},
		}, []string{`"a.png"`, `"A.png" differs only in letter case`, `"maps/wall.png"`, `"Maps/Wall.PNG" differs only in letter case`}},
		{fstest.MapFS{
			"scene.gltf": sceneOf(`{"source":0},{"source":1,"extensions":{"EXT_texture_webp":{"source":2}}}`, `{"uri":"a.png"},{"uri":"b.png"},{"uri":"spare.webp"}`), "b.png": {},
		}, []string{`"a.png"`}},
	} {
		m := onSim(t)
		_, err := loader.LoadFS(m, c.files, "scene.gltf", loader.Options{})
		refused(t, m, err, c.words...)
		if text := err.Error(); !errors.Is(err, fs.ErrNotExist) || strings.Contains(text, "spare") || strings.Count(text, c.words[0]) != 1 {
			t.Errorf("got %v", err)
		}
	}
}

// bilevelPNG is black but for the last eight texels.
func bilevelPNG(last byte, level int, interlace byte) []byte {
	const side = 7168 // its texture has 261 MiB
	be := binary.BigEndian
	chunk := func(name string, body []byte) []byte {
		data := slices.Concat(be.AppendUint32(nil, uint32(len(body))), []byte(name), body)
		return be.AppendUint32(data, crc32.ChecksumIEEE(data[4:]))
	}
	var rows bytes.Buffer
	z := must(zlib.NewWriterLevel(&rows, level))
	must(z.Write(append(make([]byte, side*(1+side/8)-1), last)))
	z.Close()
	ihdr := append(be.AppendUint32(be.AppendUint32(nil, side), side), 1, 0, 0, 0, interlace)
	return slices.Concat([]byte("\x89PNG\r\n\x1a\n"), chunk("IHDR", ihdr), chunk("IDAT", rows.Bytes()), chunk("IEND", nil))
}

func TestHugePicturesAreComparedInLittleMemory(t *testing.T) {
	testenv.Heavy(t)
	dir := onDisk(t, fstest.MapFS{
		"a": {Data: bilevelPNG(0, 1, 0)}, "b": {Data: append(bilevelPNG(0, 2, 0), "a tail"...)}, "c": {Data: bilevelPNG(1, 1, 0)},
		// An interlaced one cannot be decoded row by row.
		"d": {Data: bilevelPNG(0, 1, 1)}, "e": {Data: bilevelPNG(0, 1, 1)}, "f": {Data: bilevelPNG(1, 1, 1)},
	})
	hash := func(name string) digest.Sums {
		return must(digest.Of(must(loader.Inspect(filepath.Join(dir, name), loader.Options{})).Parts[0]).Whole())
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	a, b, c := hash("a"), hash("b"), hash("c")
	if d := hash("d"); d != hash("e") || d == hash("f") {
		t.Error("interlaced pictures are not compared by their files")
	}
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; a != b || a == c || used > 4<<20 {
		t.Errorf("got %x, %x and %x after allocating %d bytes", a, b, c, used)
	}
}
