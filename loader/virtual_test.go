package loader_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

const dxgiRGBA8, dxgiBC1 = 28, 71

func randomBytes(n uint64) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data)
	return data
}

// randomKTX2 and randomDDS return files with a full chain of levels.
func randomKTX2(f pixel.Format, width, height, layers int) []byte {
	levels := make([][]byte, pixel.MaxLevels(width, height, 1))
	for n := range levels {
		levels[n] = randomBytes(must(f.LevelSize(pixel.LevelExtent(width, n), pixel.LevelExtent(height, n), layers)))
	}
	return fixture.KTX2(uint32(f), uint32(width), uint32(height), 0, uint32(layers), 1, uint32(len(levels)), 0, levels...)
}

func randomDDS(dxgi uint32, f pixel.Format, width, height, layers int) []byte {
	levels := pixel.MaxLevels(width, height, 1)
	return fixture.DDS(dxgi, uint32(width), uint32(height), uint32(levels), uint32(layers), false, randomBytes(must(f.TextureSize(width, height, 1, layers, levels))))
}

func oneFile(data []byte) fstest.MapFS { return fstest.MapFS{"a.tex": {Data: data}} }

// sameAsLoad compares every tile of a descriptor with the texture that a load has made, and releases that.
func sameAsLoad(t *testing.T, m *resmgr.Manager, d resmgr.VirtualDesc, a *loader.Asset) {
	t.Helper()
	defer func() { check(t, errors.Join(a.Release(), m.Flush())) }()
	want := must(m.DescribeTexture(a.Textures[0].Handle))
	if d.Name != want.Name || d.Format != want.Format || d.Width != want.Width || d.Height != want.Height || d.Layers != want.Layers || d.Levels != want.Levels {
		t.Fatalf("got %+v, want %+v", d, want)
	}
	tiles, err := pagetable.New(pagetable.Desc{Format: d.Format, Width: d.Width, Height: d.Height, Layers: d.Layers, Levels: d.Levels})
	if err != nil {
		return // the Manager refuses such a format
	}
	levels := make([][]byte, d.Levels)
	for n := range levels {
		levels[n] = must(m.ReadTexture(a.Textures[0].Handle, n))
	}
	_, blockHeight, _ := d.Format.Block()
	rowBytes := func(width int) int { return int(must(d.Format.LevelSize(width, 1, 1))) }
	for i := range tiles.Count() {
		for p := range tiles.Pieces(i) {
			got := make([]byte, must(d.Format.LevelSize(p.Width, p.Height, 1)))
			check(t, d.Read(got, resmgr.Region{Level: p.Level, Layer: p.Layer, X: p.X, Y: p.Y, Width: p.Width, Height: p.Height}))
			pitch, row := rowBytes(pixel.LevelExtent(d.Width, p.Level)), rowBytes(p.Width)
			at := p.Layer*len(levels[p.Level])/d.Layers + p.Y/blockHeight*pitch
			if p.X > 0 {
				at += rowBytes(p.X)
			}
			for ; len(got) > 0; got, at = got[row:], at+pitch {
				if !bytes.Equal(got[:row], levels[p.Level][at:at+row]) {
					t.Fatalf("%s: %+v differs from what Load made", d.Name, p)
				}
			}
		}
	}
}

func TestTilesHoldWhatLoadMakes(t *testing.T) {
	rule := func(r budget.Rule) loader.Options { return loader.Options{Rules: []budget.Rule{r}} }
	const solidMode = 0x17
	uastc := randomBytes(75 * 70 * 16)
	for i := 0; i < len(uastc); i += 16 {
		uastc[i] = uastc[i]&^31 | solidMode
	}
	for name, c := range map[string]struct {
		file []byte
		opts loader.Options
		has  []pixel.Format
	}{
		"KTX2 array":       {file: randomKTX2(pixel.RGBA8SRGB, 701, 259, 3)},
		"KTX2 blocks":      {file: randomKTX2(pixel.BC7, 1030, 515, 2)},
		"ASTC 6x5":         {file: randomKTX2(pixel.ASTC6x5, 800, 400, 1)},
		"three channels":   {file: randomKTX2(pixel.RGB8, 1001, 130, 2)},
		"DDS array":        {file: randomDDS(dxgiRGBA8, pixel.RGBA8, 515, 300, 3)},
		"DDS blocks":       {file: randomDDS(dxgiBC1, pixel.BC1, 1500, 301, 2)},
		"UASTC":            {file: fixture.UASTC(299, 280, uastc)},
		"one texel":        {file: randomDDS(dxgiBC1, pixel.BC1, 1, 1, 1)},
		"max_size":         {file: randomDDS(dxgiRGBA8, pixel.RGBA8, 1024, 300, 2), opts: rule(budget.Rule{MaxSize: 512})},
		"one channel kept": {file: randomKTX2(pixel.RGBA8SRGB, 600, 300, 1), opts: rule(budget.Rule{Channels: 1})},
		"decompressed":     {file: randomKTX2(pixel.BC1, 301, 150, 2), opts: loader.Options{Decompress: true}, has: []pixel.Format{pixel.RGBA8}},
	} {
		t.Run(name, func(t *testing.T) {
			m, files := limited(t, resmgr.Options{Profile: budget.Profile{Formats: c.has}}), oneFile(c.file)
			sameAsLoad(t, m, must(loader.VirtualFS(m, files, "a.tex", c.opts)), must(loader.LoadFS(m, files, "a.tex", c.opts)))
		})
	}
}

func TestCorpusByTile(t *testing.T) {
	m, compared := onSim(t), 0
	check(t, filepath.WalkDir(testenv.Corpus(t, "textures"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !loader.Recognizes(path) {
			return err
		}
		d, err := loader.Virtual(m, path, loader.Options{})
		if err == nil {
			compared++
			sameAsLoad(t, m, d, must(loader.Load(m, path, loader.Options{})))
		} else if !errors.Is(err, errors.ErrUnsupported) && !strings.Contains(err.Error(), "holds only") {
			t.Error(err)
		}
		return nil
	}))
	if t.Log(compared, "files"); compared == 0 {
		t.Error("none was compared")
	}
}

func TestFilesThatCannotBeReadByTile(t *testing.T) {
	m, good, texels := onSim(t), randomDDS(dxgiRGBA8, pixel.RGBA8, 64, 64, 1), make([]byte, 4*4*4)
	const zstd, header = 2, 148
	for cause, file := range map[string][]byte{
		"supercompressed with zstd": fixture.KTX2(uint32(pixel.RGBA8), 4, 4, 0, 0, 1, 1, zstd, texels),
		"to be generated":           fixture.KTX2(uint32(pixel.RGBA8), 4, 4, 0, 0, 1, 0, 0, texels),
		"a cube or a 3D":            fixture.KTX2(uint32(pixel.RGBA8), 2, 2, 4, 0, 1, 1, 0, texels),
		"convert it to KTX2 or DDS": fixture.PNG(fixture.Noise(4, 4, 0)),
		"cut off":                   good[:len(good)/2],
		"holds only 1":              good[:header+64*64*4],
	} {
		_, err := loader.VirtualFS(m, oneFile(file), "a.tex", loader.Options{})
		refused(t, m, err, "a.tex", cause)
	}

	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	check(t, errors.Join(w.AddFS(oneFile(good)), w.Close()))
	_, err := loader.VirtualFS(m, must(zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))), "a.tex", loader.Options{})
	refused(t, m, err, "a.tex", "no random access")

	plain := limited(t, resmgr.Options{Profile: budget.Profile{Formats: []pixel.Format{pixel.RGBA8}}})
	_, err = loader.VirtualFS(plain, oneFile(randomKTX2(pixel.ASTC6x5, 60, 60, 1)), "a.tex", loader.Options{Decompress: true})
	refused(t, plain, err, "a.tex", "would have to become")

	d := must(loader.VirtualFS(m, oneFile(good), "a.tex", loader.Options{}))
	for _, r := range []resmgr.Region{{Width: 4, Height: 5}, {X: 61, Width: 4, Height: 4}, {Level: 7, Width: 4, Height: 4}, {Layer: -1, Width: 4, Height: 4}} {
		if err := d.Read(texels, r); !errors.Is(err, resmgr.ErrInvalid) {
			t.Errorf("%+v gave %v", r, err)
		}
	}
}

// endless is a file system, and its one file: a header, and then zeros. It counts the bytes that are read.
type endless struct {
	fs.FileInfo
	header []byte
	size   int64
	read   atomic.Int64
}

func (e *endless) Open(string) (fs.File, error) { return e, nil }
func (e *endless) Stat() (fs.FileInfo, error)   { return e, nil }
func (e *endless) Size() int64                  { return e.size }
func (e *endless) Read([]byte) (int, error)     { return 0, io.ErrNoProgress }
func (e *endless) Close() error                 { return nil }

func (e *endless) ReadAt(p []byte, offset int64) (int, error) {
	e.read.Add(int64(len(p)))
	clear(p)
	copy(p, e.header[min(offset, int64(len(e.header))):])
	return len(p), nil
}

// settle asks for a region in each frame, until nothing more is on its way.
func settle(t *testing.T, m *resmgr.Manager, texture resmgr.Texture, r resmgr.Region) {
	t.Helper()
	for frame, start := 0, time.Now(); frame < 3 || m.Streaming(); frame++ {
		if check(t, errors.Join(m.BeginFrame(), m.Request(texture, r), m.EndFrame())); time.Since(start) > time.Minute {
			t.Fatal("it still streams")
		}
		time.Sleep(time.Millisecond) // failed tiles are tried again after so many frames, which must not pass during one read
	}
}

func TestAHugeFileIsReadOnlyWhereItIsAskedFor(t *testing.T) {
	const side, layers, levels, tile = 16384, 48, 15, 64 << 10 // 64 GiB
	file := &endless{FileInfo: must(oneFile(nil).Stat("a.tex")), header: fixture.DDS(dxgiRGBA8, side, side, levels, layers, false, nil)}
	file.size = int64(len(file.header)) + int64(must(pixel.RGBA8.TextureSize(side, side, 1, layers, levels)))
	m := limited(t, resmgr.Options{FeedbackSize: 1 << 20})
	d := must(loader.VirtualFS(m, file, "a.tex", loader.Options{}))
	if n := file.read.Swap(0); n > 4096 {
		t.Errorf("describing it read %d bytes", n)
	}
	texture := must(m.NewVirtualTexture(d))
	if n := file.read.Swap(0); n > layers*tile {
		t.Errorf("making it read %d bytes", n)
	}
	settle(t, m, texture, resmgr.Region{Layer: layers - 1, Layers: 1, X: side - 1, Y: side - 1})
	// The tile has seven parents above the tail. Between the rows of the last few, gaps are read too.
	if n := file.read.Load(); n < 8*tile || n > 10*tile {
		t.Errorf("one tile and its parents read %d bytes", n)
	}
	check(t, m.Release(texture))
}

func TestAChangedFileLeavesCoarserTiles(t *testing.T) {
	for cause, change := range map[string]func(path string) error{
		"cut":       func(path string) error { return os.Truncate(path, 1000) },
		"rewritten": func(path string) error { return os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)) },
		"removed":   os.Remove,
	} {
		t.Run(cause, func(t *testing.T) {
			m, path := onSim(t), filepath.Join(onDisk(t, oneFile(randomKTX2(pixel.RGBA8, 512, 512, 1))), "a.tex")
			d := must(loader.Virtual(m, path, loader.Options{}))
			texture := must(m.NewVirtualTexture(d))
			check(t, change(path))
			err := d.Read(make([]byte, 4), resmgr.Region{Width: 1, Height: 1})
			if !errors.Is(err, resmgr.ErrSourceChanged) && (cause != "removed" || !errors.Is(err, fs.ErrNotExist)) {
				t.Fatalf("a read gave %v", err)
			}
			settle(t, m, texture, resmgr.Region{})
			must(m.UseVirtual(texture))
			var text strings.Builder
			if check(t, m.Snapshot().WriteText(&text)); !strings.Contains(text.String(), err.Error()) {
				t.Errorf("the report does not say %q:\n%s", err, &text)
			}
			check(t, m.Release(texture))
		})
	}
}

// BenchmarkReadTile reads the tiles of a file in the page cache, of RGBA8 and so of 128 rows each.
func BenchmarkReadTile(b *testing.B) {
	d := must(loader.Virtual(onSim(b), filepath.Join(onDisk(b, oneFile(randomKTX2(pixel.RGBA8, 4096, 1024, 1))), "a.tex"), loader.Options{}))
	dst := make([]byte, 64<<10)
	b.SetBytes(int64(len(dst)))
	for i := 0; b.Loop(); i++ {
		check(b, d.Read(dst, resmgr.Region{X: i % 32 * 128, Y: i / 32 % 8 * 128, Width: 128, Height: 128}))
	}
}
