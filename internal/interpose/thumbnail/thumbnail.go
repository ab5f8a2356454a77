// Package thumbnail paints small pictures of textures, from the samples of uploads that native/c/thumbnail.c sends.
package thumbnail

import (
	"bytes"
	"image"
	"image/png"

	"github.com/resmgr/resmgr/internal/interpose/stream"
	"github.com/resmgr/resmgr/pixel"
)

const (
	// Side is the most pixels that a thumbnail has either way, and the most samples that an upload has.
	Side = 64
	// Most is how many textures have one at a time. The largest do.
	Most = 1024
)

// Strip is some rows of a grid of blocks, which were taken at even steps from an upload.
type Strip struct {
	Columns, Rows int // of the whole grid
	First         int // the row that Blocks starts with
	Blocks        string
}

// StripOf reads an event of rm_send_samples.
func StripOf(e *stream.Event) Strip {
	if len(e.Words) < 3 {
		return Strip{}
	}
	grid := e.Words[len(e.Words)-3:]
	return Strip{int(min(grid[0], Side)), int(min(grid[1], Side)), int(min(grid[2], Side)), e.Text}
}

// Gallery has the thumbnails of live textures, by numbers that its owner gives. It is ready when zero.
type Gallery struct {
	canvases map[uint32]canvas
	least    int // no texture with a canvas has fewer texels
	encoder  png.Encoder
	scratch  scratch
}

type canvas struct {
	*image.NRGBA
	size image.Point // of its texture
}

func area(p image.Point) int { return p.X * p.Y }

// canvas returns that of a texture, which is blank if the size is new, or nil if there is no room.
func (g *Gallery) canvas(id uint32, size image.Point) *image.NRGBA {
	c, known := g.canvases[id]
	if known && c.size == size {
		return c.NRGBA
	}
	if !known && len(g.canvases) == Most && !g.dropSmaller(area(size)) {
		return nil
	}
	if g.canvases == nil {
		g.canvases = map[uint32]canvas{}
	}
	small := size.Mul(Side).Div(max(size.X, size.Y, Side))
	c = canvas{image.NewNRGBA(image.Rect(0, 0, max(small.X, 1), max(small.Y, 1))), size}
	g.canvases[id], g.least = c, min(g.least, area(size))
	return c.NRGBA
}

// dropSmaller drops the canvas of the smallest texture, if that has fewer texels than given.
func (g *Gallery) dropSmaller(texels int) bool {
	if texels <= g.least {
		return false
	}
	var smallest uint32
	g.least = texels
	for id, c := range g.canvases {
		if n := area(c.size); n < g.least || n == g.least && id > smallest {
			smallest, g.least = id, n
		}
	}
	if g.least == texels {
		return false
	}
	delete(g.canvases, smallest)
	return true
}

// Paint takes a strip of an upload to a box of a texture. It passes over a format that it cannot show.
func (g *Gallery) Paint(id uint32, size image.Point, box image.Rectangle, format pixel.Format, s Strip) {
	colourOf := decoderOf(format)
	if colourOf == nil || s.Columns == 0 || box.Empty() || !box.In(image.Rectangle{Max: size}) {
		return
	}
	c := g.canvas(id, size)
	if c == nil {
		return
	}
	_, _, blockBytes := format.Block()
	blocks, rowBytes := []byte(s.Blocks), s.Columns*blockBytes
	// A pixel shows the texel under its centre.
	for y := range c.Rect.Dy() {
		v := (2*y+1)*size.Y/(2*c.Rect.Dy()) - box.Min.Y
		row := v*s.Rows/box.Dy() - s.First
		if v < 0 || v >= box.Dy() || row < 0 || row >= len(blocks)/rowBytes {
			continue
		}
		for x := range c.Rect.Dx() {
			if u := (2*x+1)*size.X/(2*c.Rect.Dx()) - box.Min.X; u >= 0 && u < box.Dx() {
				c.SetNRGBA(x, y, colourOf(blocks[row*rowBytes+u*s.Columns/box.Dx()*blockBytes:][:blockBytes]))
			}
		}
	}
}

// Take returns a texture's thumbnail, or nil, and forgets it.
func (g *Gallery) Take(id uint32) *image.NRGBA {
	c := g.canvases[id]
	delete(g.canvases, id)
	return c.NRGBA
}

// Encode returns a thumbnail as a PNG file.
func (g *Gallery) Encode(picture *image.NRGBA) []byte {
	var file bytes.Buffer
	g.encoder.BufferPool = &g.scratch
	_ = g.encoder.Encode(&file, picture) // it is not empty, and a buffer takes all
	return bytes.Clone(file.Bytes())
}

// scratch keeps the encoder's memory, which is many times a thumbnail's.
type scratch struct{ kept *png.EncoderBuffer }

func (s *scratch) Get() *png.EncoderBuffer  { return s.kept }
func (s *scratch) Put(b *png.EncoderBuffer) { s.kept = b }
