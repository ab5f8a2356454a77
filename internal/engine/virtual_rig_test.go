package engine_test

import (
	"bytes"
	"encoding/binary"
	"iter"
	"testing"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/engine/pagetable"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

const tileBytes = 64 * KiB

// terrain is a virtual texture whose every block of texels tells where it belongs.
type terrain struct {
	resmgr.Texture
	r    *rig
	desc resmgr.VirtualDesc
	salt uint32
}

func terrainDesc(side int, atlas bool) resmgr.VirtualDesc {
	return resmgr.VirtualDesc{Name: "terrain", Format: pixel.RGBA8, Width: side, Height: side, Atlas: atlas}
}

// paint fills a region of one layer.
func paint(dst []byte, f pixel.Format, salt uint32, r resmgr.Region) {
	w, h, size := f.Block()
	for y := r.Y / h; len(dst) > 0; y++ {
		for x := r.X / w; x*w < r.X+r.Width; x++ {
			var block [16]byte
			binary.BigEndian.PutUint32(block[:], (uint32(x)*7919+uint32(y)*104729+uint32(r.Level*31+r.Layer)*1299709+salt)*2654435761)
			dst = dst[copy(dst, block[:size]):]
		}
	}
}

func (r *rig) tryTerrain(desc resmgr.VirtualDesc) (*terrain, error) {
	r.seeds++
	v := &terrain{r: r, desc: desc, salt: uint32(r.seeds)}
	if before := desc.Read; desc.Source == nil {
		desc.Read = func(dst []byte, at resmgr.Region) error {
			if paint(dst, desc.Format, v.salt, at); before != nil {
				return before(dst, at)
			}
			return nil
		}
	}
	var err error
	v.Texture, err = r.NewVirtualTexture(desc)
	return v, err
}

// terrain makes one. A Read in desc runs after the painting.
func (r *rig) terrain(desc resmgr.VirtualDesc) *terrain {
	r.t.Helper()
	v, err := r.tryTerrain(desc)
	r.ok(err)
	return v
}

func (v *terrain) tiles() engine.Tiles {
	return v.r.TilesOf(*(*registry.Handle)(unsafe.Pointer(&v.Texture)))
}

// resident yields each tile that the table names, and its word, as resmgr.glsl decodes them.
func (v *terrain) resident() iter.Seq2[int, uint32] {
	const header = 38
	return func(yield func(int, uint32) bool) {
		tiles := v.tiles()
		for tile := range tiles.Count() {
			if word := binary.NativeEndian.Uint32(tiles.Table()[4*(header+tile):]); word != 0 && !yield(tile, word) {
				return
			}
		}
	}
}

// byLevel counts the resident tiles.
func (v *terrain) byLevel() (counts [17]int) {
	tiles := v.tiles()
	for tile := range v.resident() {
		counts[tiles.Level(tile)]++
	}
	return counts
}

// placeOf returns where a piece lies in the native texture.
func placeOf(tiles engine.Tiles, p pagetable.Piece, word uint32) driver.Region {
	if tiles.Sparse {
		return driver.Region{Level: uint32(p.Level), Layer: uint32(p.Layer), Layers: 1, Depth: 1, X: uint32(p.X), Y: uint32(p.Y), Width: uint32(p.Width), Height: uint32(p.Height)}
	}
	return driver.Region{
		X: word&1023*uint32(tiles.TileWidth) + uint32(p.SlotX), Y: word>>10&1023*uint32(tiles.TileHeight) + uint32(p.SlotY),
		Layer: word >> 20 & 2047, Layers: 1, Depth: 1, Width: uint32(p.SlotWidth), Height: uint32(p.SlotHeight),
	}
}

// isTrue reads back the table, and every tile that it names.
func (v *terrain) isTrue() {
	r := v.r
	r.t.Helper()
	_, err := r.UseVirtual(v.Texture)
	r.ok(err)
	tiles := v.tiles()
	table, err := tiles.TableOnDevice()
	if r.ok(err); !bytes.Equal(table, tiles.Table()) {
		r.t.Fatal("the device has another table")
	}
	for tile, word := range v.resident() {
		for p := range tiles.Pieces(tile) {
			got, err := tiles.TexelsOnDevice(placeOf(tiles, p, word))
			r.ok(err)
			want := make([]byte, len(got))
			if paint(want, v.desc.Format, v.salt, resmgr.Region{Level: p.Level, Layer: p.Layer, X: p.X, Y: p.Y, Width: p.Width}); !bytes.Equal(got, want) {
				r.t.Fatalf("%+v has other texels", p)
			}
		}
	}
}

// look runs one frame that asks for a region and uses some resources, and waits for the Sources.
func (v *terrain) look(at resmgr.Region, used ...resmgr.Resource) {
	r := v.r
	r.t.Helper()
	r.ok(r.Request(v.Texture, at))
	r.ok(r.BeginFrame())
	_, err := r.UseVirtual(v.Texture)
	r.ok(err)
	for _, res := range used {
		r.ok(r.use(res))
	}
	r.ok(r.EndFrame())
	r.AwaitLoads()
	r.ok(r.Validate())
}

// stare looks until nothing is to come, and returns how many frames that took.
func (v *terrain) stare(at resmgr.Region, used ...resmgr.Resource) (frames int) {
	v.r.t.Helper()
	for frames == 0 || v.r.Streaming() {
		if v.look(at, used...); frames == 300 {
			v.r.t.Fatalf("it does not settle, with %v tiles by level", v.byLevel())
		}
		frames++
	}
	return frames
}

func (v *terrain) is(want resmgr.State) {
	v.r.t.Helper()
	if got, err := v.r.State(v.Texture); got != want {
		v.r.t.Fatalf("it is %v (%v) with %v tiles by level, want %v", got, err, v.byLevel(), want)
	}
}

// unavailable returns what the findings say of Sources.
func (r *rig) unavailable() (details string) {
	for _, f := range r.Snapshot().Findings {
		if f.Kind == report.Unavailable {
			details += f.Detail
		}
	}
	return details
}

func onBothPaths(t *testing.T, test func(t *testing.T, atlas bool)) {
	t.Run("sparse", func(t *testing.T) { test(t, false) })
	t.Run("atlas", func(t *testing.T) { test(t, true) })
}
