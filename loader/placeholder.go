package loader

import (
	"bytes"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/pixel"
)

// Placeholder is a texture of one colour. Give it the shape of the file that it
// stands for, so that one shader can sample both. The zero value is a grey 2D texture.
type Placeholder struct {
	// Color is RGBA8, not sRGB: {128, 128, 255, 255} is a flat normal map. All zeros mean opaque grey.
	Color               [4]uint8
	Cube, Array, Volume bool
}

// newPlaceholder gives a handle of its own on a texture that the Loader keeps,
// so that it needs neither memory nor an upload. It needs the lock.
func (l *Loader) newPlaceholder(p Placeholder, name, category string) (resmgr.Texture, error) {
	if p.Color == [4]uint8{} {
		p.Color = [4]uint8{128, 128, 128, 255}
	}
	// Each shape has its own number of texels, so that none is reported as another's duplicate.
	desc := resmgr.TextureDesc{Name: "loader placeholder", Category: category, Format: pixel.RGBA8, Width: 1, Height: 1, Depth: 1, Layers: 1, Cube: p.Cube, Immutable: true}
	if p.Array {
		desc.Layers = 2
	}
	if p.Volume {
		desc.Depth = 3
	}
	content := bytes.Repeat(p.Color[:], desc.Depth*desc.Layers)
	if p.Cube {
		content = bytes.Repeat(content, 6)
	}
	if _, ok := l.placeholders[p]; !ok {
		h, err := l.m.NewTexture(desc, content)
		if err != nil {
			return h, err
		}
		l.placeholders[p] = h
	}
	desc.Name = name
	return l.m.NewTexture(desc, content)
}
