package drivertest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// RunSparse is the part of Run, or of RunWithoutContent, that is about driver.Sparser.
func RunSparse(t *testing.T, open func(*testing.T) driver.Driver, executes bool) {
	t.Run("SparseContent", func(t *testing.T) { testSparseContent(newRig(t, open(t), executes)) })
	t.Run("SparseOrder", func(t *testing.T) { testSparseOrder(newRig(t, open(t), executes)) })
	t.Run("SparseRefusals", func(t *testing.T) { testSparseRefusals(newRig(t, open(t), executes)) })
}

func (r *rig) sparser() driver.Sparser {
	if r.info.SparseSpace == 0 {
		r.Skip("the device has no sparse residency")
	}
	return r.d.(driver.Sparser)
}

// sparse makes a texture, binds its tail, and gives it its layout.
func (r *rig) sparse(s driver.Spec) (driver.Object, driver.SparseNeeds) {
	r.Helper()
	o, n, err := r.sparser().CreateSparse(s)
	r.must(err, "CreateSparse of "+describe(s))
	r.adopt(s, o)
	if !o.Sparse || n.TailLevel > int(s.Levels) || n.Tile.Size != driver.TileBytes || n.Tile.Align != driver.TileBytes {
		r.Fatalf("%s became %+v, and needs %+v", describe(s), o, n)
	}
	if n.Tail.Size > 0 {
		m := r.allocate(driver.Request{Type: r.deviceType(n.Tail.Types), Size: n.Tail.Align + n.Tail.Size})
		r.bind(driver.Bind{Texture: o, Tail: true, Memory: m.Handle, Offset: n.Tail.Align})
	}
	r.submit(initOp(o, s))
	return o, n
}

func (r *rig) bind(binds ...driver.Bind) {
	r.Helper()
	r.must(r.sparser().Bind(binds), "Bind")
}

// testSparseContent binds every tile, last first, and copies both whole levels and regions that cross tiles.
func testSparseContent(r *rig) {
	for _, c := range []struct {
		format         pixel.Format
		across, down   float64 // in tiles
		layers, levels int
	}{
		{pixel.RGBA8, 4, 2, 1, 0},
		{pixel.RGBA8, 2, 2, 3, 0},
		{pixel.RGBA8, 2.5, 1.25, 2, 0},
		{pixel.RGBA8, 2, 2, 1, 1}, // there is no tail
		{pixel.RGBA8, 0.25, 0.25, 2, 0},
		{pixel.R8, 2, 2, 1, 0},
		{pixel.RGBA16F, 2, 2, 2, 0},
		{pixel.BC1RGB, 2, 2, 2, 0},
		{pixel.BC7, 2.5, 2, 2, 0},
	} {
		w, h := driver.TileShape(c.format)
		s := Texture(driver.Array, c.format, int(c.across*float64(w)), int(c.down*float64(h)), c.layers, c.levels)
		o, n := r.sparse(s)
		var binds []driver.Bind
		for level := range n.TailLevel {
			across, down := s.Tiles(level)
			for i := range across * down * s.Layers {
				binds = append(binds, driver.Bind{Texture: o, Level: uint32(level), Layer: i / across / down, X: i % across, Y: i / across % down})
			}
		}
		m := r.allocate(driver.Request{Type: r.deviceType(n.Tile.Types), Size: uint64(len(binds)+1) * driver.TileBytes})
		for i := range binds {
			binds[i].Memory, binds[i].Offset = m.Handle, uint64(len(binds)-i)*driver.TileBytes
		}
		r.bind(binds...)

		var ops []driver.Op
		var want [][]byte
		for level := range int(s.Levels) {
			want = append(want, texels(s.Format, s.Level(level)))
			ops = append(ops, r.upload(o, s, s.Level(level), want[level]))
		}
		if c.across >= 2 {
			corner := driver.Region{Layer: s.Layers - 1, Layers: 1, X: w - 8, Y: h - 4, Width: 24, Height: 12, Depth: 1}
			for _, g := range []driver.Region{corner, s.Tile(0, 0, 1, 0)} {
				data := texels(s.Format, g)
				paste(want[0], s, g, data)
				ops = append(ops, r.upload(o, s, g, data))
			}
		}
		r.submit(ops...)
		for level, got := range r.readLevels(o, s) {
			r.equal(fmt.Sprintf("level %d of %s", level, describe(s)), got, want[level])
		}
		r.clear()
	}
}

// testSparseOrder passes one tile's memory from tile to tile, beside a tile that stays. No upload waits for its bind.
func testSparseOrder(r *rig) {
	s := flat(pixel.RGBA8, 1024, 1024, 0)
	o, n := r.sparse(s)
	m := r.allocate(driver.Request{Type: r.deviceType(n.Tile.Types), Size: 2 * driver.TileBytes})
	stays := s.Tile(1, 0, 3, 2)
	kept := texels(s.Format, stays)
	r.bind(driver.Bind{Texture: o, Level: 1, X: 3, Y: 2, Memory: m.Handle, Offset: driver.TileBytes})
	r.submit(r.upload(o, s, stays, kept))
	for x := range uint32(6) {
		unbind, bind := driver.Bind{Texture: o, X: x - 1, Y: 5}, driver.Bind{Texture: o, X: x, Y: 5, Memory: m.Handle}
		switch {
		case x == 0:
			r.bind(bind)
		case x%2 == 0:
			r.bind(unbind, bind)
		default:
			r.bind(unbind)
			r.bind(bind)
		}
		g := s.Tile(0, 0, x, 5)
		want := texels(s.Format, g)
		read, got := r.download(o, s, g)
		readKept, gotKept := r.download(o, s, stays)
		r.run(r.upload(o, s, g, want), read, readKept)
		r.equal("the tile that moves", got(), want)
		r.equal("the tile that stays", gotKept(), kept)
	}
}

func testSparseRefusals(r *rig) {
	d, ok := r.d.(driver.Sparser)
	if !ok {
		if r.info.SparseSpace != 0 {
			r.Error("Info has SparseSpace, but the driver is no Sparser")
		}
		return
	}
	refuses := func(s driver.Spec, cause string) {
		r.Helper()
		if _, _, err := d.CreateSparse(s); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), cause) {
			r.Errorf("%s gave %v, want errors.ErrUnsupported and %q", describe(s), err, cause)
		}
	}
	if r.info.SparseSpace == 0 {
		refuses(flat(pixel.RGBA8, 256, 256, 0), "sparseResidencyImage2D")
		return
	}
	refuses(Texture(driver.Volume, pixel.RGBA8, 64, 64, 64, 1), "plain sampled")
	refuses(flat(pixel.D16, 256, 256, 1), "standard tile")

	const size = 1 << 30
	if r.info.SparseSpace > 2048*size {
		return
	}
	// The space of a texture comes back when it is destroyed.
	s := flat(pixel.RGBA8, 16384, 16384, 1)
	for range 2 {
		for range r.info.SparseSpace / size {
			o, _, err := d.CreateSparse(s)
			r.must(err, "CreateSparse of "+describe(s))
			r.adopt(s, o)
		}
		refuses(s, "address space")
		r.clear()
	}
}
