package hall

import (
	"fmt"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/pixel"
)

// The materials of a bay.
const (
	floor = iota
	wall
	ceiling
	stone
	leftExhibit
	rightExhibit
	materialsPerBay
)

// Materials is how many the hall has.
const Materials = bays * materialsPerBay

// Material is two Evictable textures. The first has the colour and the roughness. The second has
// the slopes along u and v, which are flat at 0.5, the light that reaches a groove, and the metalness.
type Material [2]resmgr.Texture

// finish is a surface at one of its design's two tones. Its colour is in sRGB.
type finish struct {
	color            [3]float64
	roughness, metal float64
}

// hue gives a colour by its angle in turns, its saturation and its brightness.
func hue(turns, saturation, value float64) (rgb [3]float64) {
	for i := range rgb {
		rgb[i] = value * (1 - saturation*min(max(6*inset(turns-float64(i)/3)-1, 0), 1))
	}
	return rgb
}

// style chooses a material's design and finishes.
func style(material int) (design int, low, high finish) {
	bay, own := material/materialsPerBay, scatter(material, 7)
	turns := 0.382 * float64(material)
	gold, steel := finish{hue(0.11, 0.55, 1), 0.3, 1}, finish{hue(0.6, 0.05, 0.9), 0.28, 1}
	switch material % materialsPerBay {
	case floor:
		return tiles, finish{hue(0.6+0.382*float64(bay), 0.45, 0.2), 0.22, 0}, finish{hue(0.1, 0.1*own, 0.8), 0.3, 0}
	case wall:
		return bricks, finish{hue(0.08, 0.2, 0.3), 0.95, 0}, finish{hue(0.02+0.07*own, 0.55, 0.7), 0.75, 0}
	case ceiling:
		return planks, finish{hue(0.06, 0.6, 0.22), 0.7, 0}, finish{hue(0.08, 0.4+0.2*own, 0.55), 0.55, 0}
	case stone:
		return marble, finish{hue(turns, 0.15, 0.4), 0.4, 0}, finish{hue(0.1, 0.08, 0.85), 0.35, 0}
	}
	switch (2*bay + material%2) % 5 {
	case 0:
		return marble, gold, finish{hue(turns, 0.85, 0.6), 0.2, 0}
	case 1:
		return ribs, finish{hue(turns, 0.85, 0.7), 0.25, 0}, finish{hue(0.1, 0.1, 0.9), 0.3, 0}
	case 2:
		return studs, finish{hue(turns, 0.8, 0.55), 0.6, 0}, gold
	case 3:
		return ribs, steel, finish{hue(turns, 0.6, 0.9), 0.35, 1}
	}
	return tiles, finish{hue(turns, 0.9, 0.65), 0.2, 0}, gold
}

// newMaterial makes both textures. They compute their texels when they are read, so nothing is kept for an evicted one.
func (h *Hall) newMaterial(i int, patterns []pattern) error {
	design, low, high := style(i)
	// Each bay is a little darker than the last, so that no texture duplicates another.
	light := 1 - float64(i/materialsPerBay)/255
	rgba := func(f finish) [4]float64 { return [4]float64{f.color[0], f.color[1], f.color[2], f.roughness} }
	sources := [...]*recoloured{
		recolour(patterns[design].tones, rgba(low), rgba(high)),
		recolour(patterns[design].relief, [4]float64{0.2, 0.2, 0, low.metal}, [4]float64{0.8, 0.8, light, high.metal}),
	}
	for n, format := range [...]pixel.Format{pixel.RGBA8SRGB, pixel.RGBA8} {
		texture, err := h.m.NewTextureFrom(resmgr.TextureDesc{
			Name: fmt.Sprintf("hall/%d/%s", i, [...]string{"color", "relief"}[n]), Category: "materials",
			Format: format, Width: h.side, Height: h.side, Levels: resmgr.AllLevels, Evictable: true,
		}, sources[n])
		if err != nil {
			return err
		}
		h.Materials[i][n] = texture
		h.Bytes += uint64(len(sources[n].texels))
		if err := h.scope.Hold(h.m.Owned(texture)); err != nil {
			return err
		}
	}
	return nil
}
