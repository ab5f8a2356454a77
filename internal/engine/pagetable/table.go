package pagetable

import (
	"encoding/binary"
	"iter"

	"github.com/resmgr/resmgr/pixel"
)

// TableFormat is the format of the texture that holds a Table. A texel is one word.
const TableFormat = pixel.R32UI

// These are the words of a table, in reading order. shaders/resmgr.glsl decodes them.
const (
	wordSize    = 0                       // width-1 | (height-1)<<16
	wordShape   = 1                       // a tile's width | height<<16
	wordCounts  = 2                       // layers | levels<<16 | tail<<24 | flags
	wordBit     = 3                       // the bit of tile 0 in the feedback buffer
	wordFirsts  = 4                       // for each level, the index of its first tile
	wordOrigins = wordFirsts + maxLevels  // for each level, x | y<<16 of its start within a slot
	wordTiles   = wordOrigins + maxLevels // for each tile, zero or resident | x | y<<10 | layer<<20 of its slot

	flagRepeat = 1 << 30
	flagSparse = 1 << 31
	resident   = 1 << 31
)

// minWidth keeps the header in the first row.
const minWidth = 64

// Slot is the place of a tile in an atlas, counted in tiles.
// The table can name 1,024 columns, 1,024 rows and 2,048 layers.
type Slot struct{ X, Y, Layer int }

// Table is the content of the texture that tells the shader which tiles are resident, and where.
// A tile's word says nothing of other tiles, so one that comes or goes changes only that word.
type Table struct {
	Width, Height int // in texels; Width is a power of two

	bytes   []byte
	changed []span // for each row
	rows    []int  // those whose span is not empty
}

type span struct{ from, to int }

// NewTable returns a table in which no tile is resident. The shader records tile i in bit firstBit+i of the feedback buffer.
func NewTable(l *Layout, firstBit uint32) *Table {
	words := wordTiles + l.Count()
	t := &Table{Width: minWidth}
	for t.Width*t.Width < words {
		t.Width *= 2
	}
	t.Height = ceilDiv(words, t.Width)
	t.bytes = make([]byte, 4*t.Width*t.Height)
	t.changed = make([]span, t.Height)

	counts := pair(l.Layers, l.Levels|l.Tail<<8)
	if l.Repeat {
		counts |= flagRepeat
	}
	if l.Sparse {
		counts |= flagSparse
	}
	t.put(wordSize, pair(l.Width-1, l.Height-1))
	t.put(wordShape, pair(l.TileWidth, l.TileHeight))
	t.put(wordCounts, counts)
	t.put(wordBit, firstBit)
	for n, lv := range l.levels {
		t.put(wordFirsts+n, uint32(lv.first))
		t.put(wordOrigins+n, pair(lv.slotX, lv.slotY))
	}
	return t
}

func pair(low, high int) uint32 { return uint32(low) | uint32(high)<<16 }

func (t *Table) put(word int, value uint32) { binary.NativeEndian.PutUint32(t.bytes[4*word:], value) }

// Bytes returns the whole content, which stays the table's own.
func (t *Table) Bytes() []byte { return t.bytes }

// Set names a tile as resident. A sparse texture's tiles all have the zero Slot.
func (t *Table) Set(index int, s Slot) {
	t.change(wordTiles+index, resident|uint32(s.X|s.Y<<10|s.Layer<<20))
}

// Clear names a tile as absent.
func (t *Table) Clear(index int) { t.change(wordTiles+index, 0) }

func (t *Table) change(word int, value uint32) {
	t.put(word, value)
	x, y := word%t.Width, word/t.Width
	if s := t.changed[y]; s.to > 0 {
		t.changed[y] = span{min(s.from, x), max(s.to, x+1)}
		return
	}
	t.changed[y] = span{x, x + 1}
	t.rows = append(t.rows, y)
}

// Change is a run of texels in one row. Bytes is valid until the next Set or Clear.
type Change struct {
	X, Y, Width int
	Bytes       []byte
}

// Changes yields a run for each row that Set or Clear has changed, and forgets it.
// A run on which the loop breaks is kept, so a write that failed can be tried again.
func (t *Table) Changes() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for len(t.rows) > 0 {
			y := t.rows[len(t.rows)-1]
			s, start := t.changed[y], y*t.Width
			if !yield(Change{X: s.from, Y: y, Width: s.to - s.from, Bytes: t.bytes[4*(start+s.from) : 4*(start+s.to)]}) {
				return
			}
			t.changed[y] = span{}
			t.rows = t.rows[:len(t.rows)-1]
		}
	}
}
