package viewer

import (
	"image"
	"image/draw"
	"strconv"

	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// The atlas has a cell for each ASCII code, which is written when it is first drawn.
const (
	cellWidth, cellHeight = 7, 13
	atlasColumns          = 16
	atlasRows             = 8
	solid                 = 0 // the code whose cell is filled
)

const (
	panelColumns = 36
	margin       = 6
	barHeight    = 4
	budgetHeight = cellHeight + barHeight + margin
)

// Overlay lays out a panel with the Manager's budgets.
type Overlay struct {
	m       *resmgr.Manager
	atlas   resmgr.Texture
	written [atlasColumns * atlasRows]bool
	cell    *image.NRGBA
	line    []byte
	quads   []Quad
	err     error // the first of this layout
}

// NewOverlay makes an empty glyph atlas.
func NewOverlay(m *resmgr.Manager) (*Overlay, error) {
	atlas, err := m.NewTexture(resmgr.TextureDesc{
		Name: "viewer/glyphs", Category: Category, Format: pixel.RGBA8,
		Width: atlasColumns * cellWidth, Height: atlasRows * cellHeight,
	}, nil)
	if err != nil {
		return nil, err
	}
	return &Overlay{m: m, atlas: atlas, cell: image.NewNRGBA(image.Rect(0, 0, cellWidth, cellHeight))}, nil
}

// Release releases the atlas.
func (o *Overlay) Release() error { return o.m.Release(o.atlas) }

// Quads returns the panel as it is now, under an ASCII title. They are valid until the next call.
func (o *Overlay) Quads(title string) ([]Quad, error) {
	o.quads, o.err = o.quads[:0], nil
	const left, width = 2 * margin, panelColumns * cellWidth
	o.add(solid, margin, margin, width+2*margin, cellHeight+2*margin+2*budgetHeight, [4]float32{0, 0, 0, 0.75})
	o.line = append(o.line[:0], title...)
	o.print(left, 2*margin)

	vram, ram := o.m.Budgets()
	for i, b := range [...]report.Budget{vram, ram} {
		top := 3*margin + cellHeight + i*budgetHeight
		o.line = appendMiB(append(append(o.line[:0], b.Name...), ' '), b.Used)
		o.add(solid, left, top+cellHeight, width, barHeight, [4]float32{0.06, 0.06, 0.06, 1})
		if b.Limit == 0 {
			o.line = append(o.line, ", no limit"...)
		} else {
			o.line = appendMiB(append(o.line, " of "...), b.Limit)
			share := min(float32(b.Used)/float32(b.Limit), 1)
			o.add(solid, left, top+cellHeight, max(int(share*width), 1), barHeight, [4]float32{share * share, 0.7 * (1 - share*share), 0.05, 1})
		}
		o.print(left, top)
	}
	return o.quads, o.err
}

func appendMiB(line []byte, bytes uint64) []byte {
	return append(strconv.AppendFloat(line, float64(bytes)/(1<<20), 'f', 1, 64), " MiB"...)
}

func (o *Overlay) print(left, top int) {
	for i, code := range o.line[:min(len(o.line), panelColumns)] {
		if code < ' ' || code > '~' {
			code = '?'
		}
		o.add(code, left+i*cellWidth, top, cellWidth, cellHeight, [4]float32{0.9, 0.9, 0.9, 1})
	}
}

func (o *Overlay) add(code byte, left, top, width, height int, color [4]float32) {
	column, row := int(code)%atlasColumns, int(code)/atlasColumns
	if !o.written[code] && o.err == nil {
		o.rasterize(code)
		region := resmgr.Region{X: column * cellWidth, Y: row * cellHeight, Width: cellWidth, Height: cellHeight}
		o.err = o.m.WriteTexture(o.atlas, region, o.cell.Pix, o.cell.Stride)
		o.written[code] = o.err == nil
	}
	u, v := float32(column), float32(row)
	o.quads = append(o.quads, Quad{
		Rect:    Rect{float32(left), float32(top), float32(left + width), float32(top + height)},
		Texture: o.atlas,
		UV:      Rect{u / atlasColumns, v / atlasRows, (u + 1) / atlasColumns, (v + 1) / atlasRows},
		Color:   color,
	})
}

func (o *Overlay) rasterize(code byte) {
	if code == solid {
		draw.Draw(o.cell, o.cell.Rect, image.White, image.Point{}, draw.Src)
		return
	}
	clear(o.cell.Pix)
	face := basicfont.Face7x13
	bounds, mask, origin, _, _ := face.Glyph(fixed.P(0, face.Ascent), rune(code))
	draw.DrawMask(o.cell, bounds, image.White, image.Point{}, mask, origin, draw.Src)
}
