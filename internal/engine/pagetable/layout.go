// Package pagetable cuts a virtual texture into tiles, and encodes the table by which
// shaders/resmgr.glsl finds them. It is plain data, and knows no driver.
//
// A tile is a rectangle of one level and layer. The tail is the levels that are too small
// to be cut up, and counts as one tile in each layer. A root is a tile with no parent. Roots
// are resident for life, so the shader always has something to fall back on. A slot is the
// place of one tile in an atlas. It has no border: the shader blends across edges itself.
//
// Tiles are numbered from the coarsest level to the finest, and within a level by layer,
// row and column. That index is both a tile's word in the table and its bit of feedback.
package pagetable

import (
	"fmt"
	"iter"
	"math/bits"

	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// These are the limits of the table's encoding.
const (
	maxLevels = 17
	maxSide   = 1 << (maxLevels - 1)
	maxLayers = 1<<16 - 1
	maxTiles  = 1 << 27
)

// Shape returns the size in texels of a tile: Vulkan's standard sparse shape, which holds 64 KiB.
// A format whose block is no power of two in bytes takes the shape of the next larger block.
// The result is zero for a format that the shader cannot filter as colours.
func Shape(f pixel.Format) (width, height int) {
	if !f.Valid() || f.HasDepth() || f.HasStencil() || formats.Planar(f) || f.Integer() {
		return 0, 0
	}
	blockWidth, blockHeight, bytes := f.Block()
	halvings := bits.Len(uint(bytes - 1))
	return (256 >> (halvings / 2)) * blockWidth, (256 >> ((halvings + 1) / 2)) * blockHeight
}

// Desc describes a virtual texture. No count has a default.
type Desc struct {
	Format         pixel.Format
	Width, Height  int
	Layers, Levels int
	Repeat         bool // coordinates wrap, and are not clamped
	Sparse         bool // tiles are bound in place, and not put in an atlas
	// Tail is the first level of the tail, or Levels if there is none.
	// The driver gives it for a sparse texture, and New works it out for an atlas.
	Tail int
}

// Layout is the geometry of one texture's tiles. It never changes.
type Layout struct {
	Desc
	TileWidth, TileHeight int

	levels []level
}

// level is one mip level. All those of the tail share their indices.
type level struct {
	first, end   int
	across, down int
	slotX, slotY int // where a level of the tail starts in its slot
}

// New lays out the tiles of a texture.
func New(d Desc) (*Layout, error) {
	l := &Layout{Desc: d}
	l.TileWidth, l.TileHeight = Shape(d.Format)
	switch {
	case l.TileWidth == 0:
		return nil, fmt.Errorf("a virtual texture needs a colour format that can be filtered, and %v is not one", d.Format)
	case min(d.Width, d.Height) < 1 || max(d.Width, d.Height) > maxSide:
		return nil, fmt.Errorf("a virtual texture's sides are from 1 to %d texels, not %d×%d", maxSide, d.Width, d.Height)
	case d.Layers < 1 || d.Layers > maxLayers:
		return nil, fmt.Errorf("a virtual texture has from 1 to %d layers, not %d", maxLayers, d.Layers)
	case d.Levels < 1 || d.Levels > pixel.MaxLevels(d.Width, d.Height, 1):
		return nil, fmt.Errorf("%d×%d texels have from 1 to %d levels, not %d", d.Width, d.Height, pixel.MaxLevels(d.Width, d.Height, 1), d.Levels)
	}
	l.levels = make([]level, d.Levels)
	if d.Sparse {
		l.Tail = min(max(d.Tail, 0), d.Levels)
	} else {
		l.packTail()
	}
	count := 0
	for n := d.Levels - 1; n >= 0; n-- {
		lv := &l.levels[n]
		if n >= l.Tail {
			lv.across, lv.down, lv.end = 1, 1, d.Layers
			count = d.Layers
			continue
		}
		width, height := l.extent(n)
		lv.across, lv.down = ceilDiv(width, l.TileWidth), ceilDiv(height, l.TileHeight)
		if lv.across*lv.down > (maxTiles-count)/d.Layers {
			return nil, fmt.Errorf("%d layers of %d×%d texels are more than the %d tiles that a virtual texture can have", d.Layers, d.Width, d.Height, maxTiles)
		}
		lv.first = count
		count += lv.across * lv.down * d.Layers
		lv.end = count
	}
	return l, nil
}

// packTail puts in one slot all the levels that fit a quarter of it.
// The largest has the upper half, and the others stand in a row in the lower half.
func (l *Layout) packTail() {
	for l.Tail = 0; l.Tail < l.Levels; l.Tail++ {
		if width, height := l.extent(l.Tail); width <= l.TileWidth/2 && height <= l.TileHeight/2 {
			break
		}
	}
	x := 0
	for n := l.Tail + 1; n < l.Levels; n++ {
		l.levels[n].slotX, l.levels[n].slotY = x, l.TileHeight/2
		width, _ := l.wholeBlocks(l.extent(n))
		x += width
	}
}

func (l *Layout) extent(level int) (width, height int) {
	return pixel.LevelExtent(l.Width, level), pixel.LevelExtent(l.Height, level)
}

func (l *Layout) wholeBlocks(width, height int) (int, int) {
	blockWidth, blockHeight, _ := l.Format.Block()
	return ceilDiv(width, blockWidth) * blockWidth, ceilDiv(height, blockHeight) * blockHeight
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Count returns the number of tiles.
func (l *Layout) Count() int { return l.levels[0].end }

// Roots returns the number of roots, which have the first indices.
// They are the tails or, where there are none, the tiles of the last level.
func (l *Layout) Roots() int { return l.levels[l.Levels-1].end }

// Span returns the range of the indices of a level's tiles.
func (l *Layout) Span(level int) (first, end int) {
	return l.levels[level].first, l.levels[level].end
}

// Grid returns the number of columns and rows of tiles in one layer of a level.
func (l *Layout) Grid(level int) (across, down int) {
	return l.levels[level].across, l.levels[level].down
}

// Tile names a tile by its column and row. A tail has the first of its levels.
type Tile struct{ Level, Layer, X, Y int }

// Level returns the level of the tile with an index.
func (l *Layout) Level(index int) int {
	n := 0
	for index < l.levels[n].first {
		n++
	}
	return n
}

// Tile returns the tile with an index.
func (l *Layout) Tile(index int) Tile {
	n := l.Level(index)
	lv := &l.levels[n]
	row := (index - lv.first) / lv.across
	return Tile{Level: n, Layer: row / lv.down, X: (index - lv.first) % lv.across, Y: row % lv.down}
}

// Index returns the index of a tile. A column or row beyond the last counts as the last,
// since halving an odd side can leave a level with less than half the tiles of the one before.
func (l *Layout) Index(t Tile) int {
	lv := &l.levels[t.Level]
	return lv.first + (t.Layer*lv.down+min(t.Y, lv.down-1))*lv.across + min(t.X, lv.across-1)
}

// Parent returns the index of the tile that covers this one in the next coarser level, or -1 for a root.
func (l *Layout) Parent(index int) int {
	if index < l.Roots() {
		return -1
	}
	t := l.Tile(index)
	return l.Index(Tile{Level: t.Level + 1, Layer: t.Layer, X: t.X / 2, Y: t.Y / 2})
}

// Piece is the part of one level that a tile holds, in texels.
type Piece struct {
	Level, Layer        int
	X, Y, Width, Height int
	// The same box within the tile's slot. It is rounded up to whole blocks, as it does not end at the atlas's edge.
	SlotX, SlotY, SlotWidth, SlotHeight int
}

// Pieces yields what a tile holds: one piece, or for a tail one for each level.
func (l *Layout) Pieces(index int) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		t := l.Tile(index)
		for n := t.Level; n < l.Levels; n++ {
			if !yield(l.piece(t, n)) || n < l.Tail {
				return
			}
		}
	}
}

func (l *Layout) piece(t Tile, level int) Piece {
	p := Piece{Level: level, Layer: t.Layer, X: t.X * l.TileWidth, Y: t.Y * l.TileHeight}
	p.Width, p.Height = l.extent(level)
	if level < l.Tail {
		p.Width, p.Height = min(p.Width-p.X, l.TileWidth), min(p.Height-p.Y, l.TileHeight)
	}
	p.SlotX, p.SlotY = l.levels[level].slotX, l.levels[level].slotY
	p.SlotWidth, p.SlotHeight = l.wholeBlocks(p.Width, p.Height)
	return p
}

// Covering yields the index of each tile that holds a part of a box, which lies within the level and is not empty.
func (l *Layout) Covering(level, layer, x, y, width, height int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if level >= l.Tail {
			yield(layer)
			return
		}
		for row := y / l.TileHeight; row*l.TileHeight < y+height; row++ {
			for column := x / l.TileWidth; column*l.TileWidth < x+width; column++ {
				if !yield(l.Index(Tile{Level: level, Layer: layer, X: column, Y: row})) {
					return
				}
			}
		}
	}
}
