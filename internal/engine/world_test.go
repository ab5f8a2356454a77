package engine_test

import (
	"bytes"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/pixel"
)

// tile is an Evictable texture with a full mip chain.
type tile struct {
	resmgr.Texture
	pixels []byte
}

func evictable(name string, side int) resmgr.TextureDesc {
	return resmgr.TextureDesc{Name: name, Format: pixel.RGBA8, Width: side, Height: side, Depth: 1, Layers: 1, Levels: pixel.MaxLevels(side, side, 1), Evictable: true}
}

// tiles makes n textures like desc, every second one from a Source.
func (r *rig) tiles(n int, desc resmgr.TextureDesc) []tile {
	r.t.Helper()
	all := make([]tile, n)
	for i := range all {
		r.seeds++
		t := &all[i]
		var err error
		if t.pixels = noise(r.seeds, contentSize(desc)); i%2 == 0 {
			t.Texture, err = r.NewTextureFrom(desc, bytes.NewReader(t.pixels))
		} else {
			t.Texture, err = r.NewTexture(desc, t.pixels)
		}
		r.ok(err)
	}
	return all
}

// draw runs a frame that uses the tiles, and returns the level that each showed.
func (r *rig) draw(tiles ...tile) (levels []int) {
	r.t.Helper()
	r.ok(r.BeginFrame())
	for _, t := range tiles {
		native, err := r.UseTexture(t.Texture)
		r.ok(err)
		levels = append(levels, int(native.Level))
	}
	r.ok(r.EndFrame())
	r.AwaitLoads()
	return levels
}

// settled draws the tiles until streaming rests, and returns their levels.
func (r *rig) settled(tiles ...tile) []int {
	r.t.Helper()
	r.draw(tiles...)
	for range 2000 {
		if levels := r.draw(tiles...); !r.Streaming() {
			r.ok(r.Validate())
			return levels
		}
	}
	r.t.Fatal("streaming never rests")
	return nil
}

func (r *rig) sharp(tiles ...tile) {
	r.t.Helper()
	if levels := r.settled(tiles...); slices.Max(levels) != 0 {
		r.t.Fatalf("at rest the levels are %v", levels)
	}
}

func (r *rig) is(res resmgr.Resource, want resmgr.State) {
	r.t.Helper()
	if got, err := r.State(res); got != want || err != nil {
		r.t.Fatalf("it is %v (%v), want %v", got, err, want)
	}
}
