// Package world generates a valley of Evictable textures, and flies a camera
// along it. The valley's end joins its start.
package world

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

// Lanes is the number of tiles across the valley. A tile is one unit square from above.
const Lanes = 6

// Tiles are as large as leaves the world at least fewestTiles of them.
const (
	smallestSide, largestSide = 128, 2048
	fewestTiles               = 512
)

// edgeHeights is the valley's cross-section.
var edgeHeights = [Lanes + 1]float32{1.1, 0.4, 0.06, 0, 0.06, 0.4, 1.1}

// World is rows of tiles, each with a texture of its own.
type World struct {
	m         *resmgr.Manager
	side      int
	reach     float64
	tiles     []tile            // by row, then lane
	materials []loader.Material // one for each tile
	square    resmgr.Buffer
	corners   map[string]loader.Stream
}

type tile struct {
	texture resmgr.Texture
	hint    int
}

// New makes a world whose textures take at least so many bytes, and which is
// drawn as far as reach rows ahead. Render thread.
func New(m *resmgr.Manager, bytes uint64, reach int) (*World, error) {
	w := &World{m: m, side: smallestSide, reach: float64(reach)}
	for w.side < largestSide && bytes/chainSize(2*w.side) >= fewestTiles {
		w.side *= 2
	}
	w.tiles = make([]tile, (bytes/(Lanes*chainSize(w.side))+1)*Lanes)
	w.materials = make([]loader.Material, len(w.tiles))

	var err error
	data := resmgr.Bytes([]float32{0, 0, 1, 0, 0, 1, 1, 1})
	if w.square, err = m.NewBuffer(resmgr.BufferDesc{Name: "world/square", Size: uint64(len(data)), Usage: resmgr.Vertex}, data); err != nil {
		return nil, err
	}
	corners := loader.Stream{Buffer: w.square, Stride: 8, Type: loader.Float32, Components: 2}
	w.corners = map[string]loader.Stream{"POSITION": corners, "TEXCOORD_0": corners}

	// A Flush after each batch keeps content from piling up in RAM.
	errs := make([]error, runtime.GOMAXPROCS(0))
	for first := 0; first < len(w.tiles); first += len(errs) {
		var batch sync.WaitGroup
		for i := range min(len(errs), len(w.tiles)-first) {
			batch.Go(func() { errs[i] = w.newTile(first + i) })
		}
		batch.Wait()
		if err := cmp.Or(append(errs, m.Flush())...); err != nil {
			return nil, errors.Join(err, w.Release())
		}
	}
	return w, nil
}

func (w *World) newTile(i int) error {
	source := terrain{lane: i % Lanes, row: i / Lanes, side: w.side}
	texture, err := w.m.NewTextureFrom(resmgr.TextureDesc{
		Name: fmt.Sprintf("world/%d-%d", source.row, source.lane), Category: "world",
		Format: pixel.RGBA8SRGB, Width: w.side, Height: w.side, Levels: resmgr.AllLevels, Evictable: true,
	}, source)
	// A blend of two levels may round differently when those above them are gone.
	sampler := loader.Sampler{MagFilter: loader.Linear, MinFilter: loader.LinearMipmapNearest, WrapS: loader.ClampToEdge, WrapT: loader.ClampToEdge}
	w.tiles[i].texture = texture
	w.materials[i] = loader.Material{
		BaseColor: [4]float32{1, 1, 1, 1}, Unlit: true, DoubleSided: true,
		Slots: map[string]loader.Slot{loader.BaseColorSlot: {Texture: texture, Sampler: sampler, Transform: [6]float32{0: 1, 3: 1}}},
	}
	return err
}

// Rows returns the valley's length.
func (w *World) Rows() int { return len(w.tiles) / Lanes }

// Bytes returns the size of all levels of all tiles.
func (w *World) Bytes() uint64 { return uint64(len(w.tiles)) * chainSize(w.side) }

// Texture returns a tile's texture, which stays the World's.
func (w *World) Texture(row, lane int) resmgr.Texture { return w.tiles[row*Lanes+lane].texture }

// Release releases all that New made.
func (w *World) Release() error {
	err := w.m.Release(w.square)
	for _, t := range w.tiles {
		if t.texture != (resmgr.Texture{}) {
			err = errors.Join(err, w.m.Release(t.texture))
		}
	}
	return err
}
