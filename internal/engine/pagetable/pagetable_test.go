package pagetable

import (
	"bytes"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/pixel"
)

func layout(t *testing.T, d Desc) *Layout {
	t.Helper()
	l, err := New(d)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestShapesAreVulkans(t *testing.T) {
	for format, want := range map[pixel.Format][2]int{
		pixel.R8: {256, 256}, pixel.RG8: {256, 128}, pixel.RGBA8: {128, 128}, pixel.RGBA16F: {128, 64}, pixel.RGBA32F: {64, 64},
		pixel.BC1: {512, 256}, pixel.BC7: {256, 256}, pixel.ASTC10x6: {640, 384}, pixel.RGB8: {128, 128},
		pixel.D16: {}, pixel.NV12: {}, pixel.R8UI: {}, 0: {},
	} {
		if width, height := Shape(format); [2]int{width, height} != want {
			t.Errorf("%v has tiles of %d×%d, want %v", format, width, height, want)
		}
	}
}

func TestTilesHoldEachTexelOnce(t *testing.T) {
	for _, format := range pixel.Formats() {
		if width, _ := Shape(format); width == 0 {
			continue
		}
		for _, d := range []Desc{
			{Width: 1024, Height: 1024, Layers: 1, Levels: 11},
			{Width: 1027, Height: 513, Layers: 3, Levels: 11},
			{Width: 3, Height: 4099, Layers: 2, Levels: 13},
			{Width: 2000, Height: 900, Layers: 2, Levels: 2},
			{Width: 1, Height: 1, Layers: 1, Levels: 1},
			{Width: 4096, Height: 600, Layers: 2, Levels: 13, Sparse: true, Tail: 2},
			{Width: 1024, Height: 1024, Layers: 2, Levels: 2, Sparse: true, Tail: 4},
		} {
			d.Format = format
			checkTiles(t, layout(t, d))
		}
	}
}

func checkTiles(t *testing.T, l *Layout) {
	t.Helper()
	var total uint64
	for i := range l.Count() {
		tile := l.Tile(i)
		if first, end := l.Span(tile.Level); l.Index(tile) != i || i < first || i >= end {
			t.Fatalf("%+v: tile %d is %+v, whose index is %d", l.Desc, i, tile, l.Index(tile))
		}
		if parent := l.Parent(i); (parent < 0) != (i < l.Roots()) || parent >= 0 && (l.Level(parent) != tile.Level+1 || l.Tile(parent).Layer != tile.Layer) {
			t.Fatalf("%+v: %+v has the parent %d", l.Desc, tile, parent)
		}
		var taken []image.Rectangle
		for p := range l.Pieces(i) {
			size, _ := l.Format.LevelSize(p.Width, p.Height, 1)
			total += size
			if got := slices.Collect(l.Covering(p.Level, p.Layer, p.X, p.Y, p.Width, p.Height)); !slices.Equal(got, []int{i}) {
				t.Fatalf("%+v: %+v of tile %d is covered by %v", l.Desc, p, i, got)
			}
			box := image.Rect(p.SlotX, p.SlotY, p.SlotX+p.SlotWidth, p.SlotY+p.SlotHeight)
			if !l.Sparse && (!box.In(image.Rect(0, 0, l.TileWidth, l.TileHeight)) || slices.ContainsFunc(taken, box.Overlaps)) {
				t.Fatalf("%+v: %+v leaves its slot, or overlaps one of %v", l.Desc, p, taken)
			}
			taken = append(taken, box)
		}
	}
	if want, _ := l.Format.TextureSize(l.Width, l.Height, 1, l.Layers, l.Levels); total != want {
		t.Fatalf("%+v: the tiles hold %d bytes of %d", l.Desc, total, want)
	}
}

func TestParentsOfAnOddSide(t *testing.T) {
	l := layout(t, Desc{Format: pixel.RGBA8, Width: 513, Height: 128, Layers: 1, Levels: 10})
	for x, want := range []int{0, 0, 1, 1, 1} {
		if got := l.Tile(l.Parent(l.Index(Tile{X: x}))); got != (Tile{Level: 1, X: want}) {
			t.Errorf("column %d has the parent %+v, want column %d", x, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, d := range map[string]Desc{
		"colour format": {Format: pixel.D16, Width: 1, Height: 1, Layers: 1, Levels: 1},
		"sides":         {Format: pixel.R8, Width: 1 << 17, Height: 1, Layers: 1, Levels: 1},
		"layers, not 0": {Format: pixel.R8, Width: 1, Height: 1, Levels: 1},
		"levels, not 4": {Format: pixel.R8, Width: 4, Height: 4, Layers: 1, Levels: 4},
		"tiles":         {Format: pixel.RGBA32F, Width: 1 << 16, Height: 1 << 16, Layers: 2048, Levels: 1},
	} {
		if _, err := New(d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want an error about %q", d, err, want)
		}
	}
}

func TestChangesKeepACopyEqual(t *testing.T) {
	l := layout(t, Desc{Format: pixel.RGBA8, Width: 16384, Height: 16384, Layers: 16, Levels: 15})
	table := NewTable(l, 64)
	mirror := bytes.Clone(table.Bytes())
	flush := func(wantTexels int) {
		t.Helper()
		texels := 0
		for c := range table.Changes() {
			copy(mirror[4*(c.Y*table.Width+c.X):], c.Bytes)
			texels += c.Width
		}
		if texels != wantTexels || !bytes.Equal(mirror, table.Bytes()) {
			t.Fatalf("%d texels changed, want %d; the copy is equal: %v", texels, wantTexels, bytes.Equal(mirror, table.Bytes()))
		}
	}
	empty := bytes.Clone(mirror)
	tiles := []int{2, 0, 5000, l.Count() - 1}
	for _, i := range tiles {
		table.Set(i, Slot{X: i % 7})
	}
	for range table.Changes() {
		break
	}
	flush(5)
	flush(0)
	if bytes.Equal(mirror, empty) {
		t.Error("Set changed nothing")
	}
	for _, i := range tiles {
		table.Clear(i)
	}
	flush(5)
	if !bytes.Equal(mirror, empty) {
		t.Error("Clear did not undo Set")
	}
}
