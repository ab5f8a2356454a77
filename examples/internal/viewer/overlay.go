package viewer

import (
	"cmp"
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
	panelLeft    = 2 * margin
	panelWidth   = panelColumns * cellWidth
	margin       = 6
	barHeight    = 4
)

// Annotator adds to the panel below the budgets, with Line, Legend, Space and Fill.
type Annotator interface {
	Annotate(o *Overlay) error
}

// Overlay lays out a panel with the Manager's budgets.
type Overlay struct {
	Annotator Annotator // or nil

	m       *resmgr.Manager
	atlas   resmgr.Texture
	written [atlasColumns * atlasRows]bool
	cell    *image.NRGBA
	line    []byte
	quads   []Quad
	bottom  int   // of what has been laid out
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
	o.quads, o.bottom, o.err = o.quads[:0], 2*margin, nil
	o.Fill(Rect{}, [4]float32{0, 0, 0, 0.75})
	o.Line(title)
	o.bottom += margin

	vram, ram := o.m.Budgets()
	for _, b := range [...]report.Budget{vram, ram} {
		o.line = appendMiB(append(append(o.line[:0], b.Name...), ' '), b.Used)
		o.Fill(box(panelLeft, o.bottom+cellHeight, panelWidth, barHeight), [4]float32{0.06, 0.06, 0.06, 1})
		if b.Limit == 0 {
			o.line = append(o.line, ", no limit"...)
		} else {
			o.line = appendMiB(append(o.line, " of "...), b.Limit)
			share := min(float32(b.Used)/float32(b.Limit), 1)
			o.Fill(box(panelLeft, o.bottom+cellHeight, max(int(share*panelWidth), 1), barHeight), [4]float32{share * share, 0.7 * (1 - share*share), 0.05, 1})
		}
		o.print(0)
		o.bottom += barHeight + margin
	}
	var err error
	if o.Annotator != nil {
		err = o.Annotator.Annotate(o)
		o.bottom += margin
	}
	o.quads[0].Rect = box(margin, margin, panelWidth+2*margin, o.bottom-margin)
	return o.quads, cmp.Or(o.err, err)
}

// Line adds a line of ASCII text.
func (o *Overlay) Line(text string) {
	o.line = append(o.line[:0], text...)
	o.print(0)
}

// Legend adds a line with a sample of a colour, and what that means.
func (o *Overlay) Legend(color [4]float32, meaning string) {
	o.Fill(box(panelLeft, o.bottom+2, cellHeight-4, cellHeight-4), color)
	o.line = append(o.line[:0], meaning...)
	o.print(2)
}

// Space adds an empty area of the panel's width, and returns it.
func (o *Overlay) Space(height int) Rect {
	r := box(panelLeft, o.bottom+margin, panelWidth, height)
	o.bottom += height + 2*margin
	return r
}

// Fill paints a rectangle.
func (o *Overlay) Fill(r Rect, color [4]float32) { o.add(solid, r, color) }

func box(left, top, width, height int) Rect {
	return Rect{float32(left), float32(top), float32(left + width), float32(top + height)}
}

func appendMiB(line []byte, bytes uint64) []byte {
	return append(strconv.AppendFloat(line, float64(bytes)/(1<<20), 'f', 1, 64), " MiB"...)
}

// print lays out o.line on a line of its own.
func (o *Overlay) print(indent int) {
	for i, code := range o.line[:min(len(o.line), panelColumns-indent)] {
		if code < ' ' || code > '~' {
			code = '?'
		}
		o.add(code, box(panelLeft+(indent+i)*cellWidth, o.bottom, cellWidth, cellHeight), [4]float32{0.9, 0.9, 0.9, 1})
	}
	o.bottom += cellHeight
}

func (o *Overlay) add(code byte, r Rect, color [4]float32) {
	column, row := int(code)%atlasColumns, int(code)/atlasColumns
	if !o.written[code] && o.err == nil {
		o.rasterize(code)
		region := resmgr.Region{X: column * cellWidth, Y: row * cellHeight, Width: cellWidth, Height: cellHeight}
		o.err = o.m.WriteTexture(o.atlas, region, o.cell.Pix, o.cell.Stride)
		o.written[code] = o.err == nil
	}
	u, v := float32(column), float32(row)
	uv := Rect{u / atlasColumns, v / atlasRows, (u + 1) / atlasColumns, (v + 1) / atlasRows}
	if code == solid { // a pixel that is partly covered would sample beyond the cell
		uv = Rect{uv.Right / 2, uv.Bottom / 2, uv.Right / 2, uv.Bottom / 2}
	}
	o.quads = append(o.quads, Quad{Rect: r, Texture: o.atlas, UV: uv, Color: color})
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
