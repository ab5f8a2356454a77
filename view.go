package resmgr

import (
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/pixel"
)

// View is a part of a texture, as a shader or a framebuffer is to see it.
// The zero View shows what UseTexture does.
type View struct {
	// Level counts in the texture as it was made, whatever is evicted. A Levels of zero reaches to the last.
	Level, Levels int
	// If these four are zero, the view has all layers and the texture's own shape. Otherwise
	// it is 2D for one layer, and an array for more, and a Layers of zero reaches to the last.
	// A cube has six layers. Those of a volume are its slices, in one level.
	Layer, Layers int
	Cube, Array   bool // as in TextureDesc
	// Format is the texture's own if it is zero, and else one of TextureDesc.ViewFormats.
	Format pixel.Format
	// Plane is 1 for the stencil of a depth-stencil texture, or the chroma of a planar one.
	Plane int
	// Swizzle says what a shader reads as red, green, blue and alpha:
	// four of r, g, b, a, 0 and 1, such as "rrr1". Empty is "rgba".
	Swizzle string
}

// UseView is UseTexture for a view. The result has the view's own View, or Name and
// Target, and its own Serial. The Manager makes the view at the first call, gives the same one
// again, and ends it with the native texture. So it needs no release, and when Changed
// lists the texture, another call gives the view that replaces it.
//
// Of an Evictable texture the view shows those of its levels that are resident or, if none
// is, the largest that is. The result's Level is the texture's level that it starts with.
// On OpenGL it needs version 4.3 or ARB_texture_view.
func (m *Manager) UseView(t Texture, v View) (NativeTexture, error) { return m.view(t, v, true) }

// PeekView is UseView that counts no use, as PeekTexture counts none.
func (m *Manager) PeekView(t Texture, v View) (NativeTexture, error) { return m.view(t, v, false) }

func (m *Manager) view(t Texture, v View, use bool) (native NativeTexture, err error) {
	var n engine.Native
	for current := false; !current; {
		if !use {
			err = m.engine.Peek(t.texture, &n)
		} else {
			err = m.engine.Use(t.texture, &n)
		}
		if err == nil {
			current, err = m.engine.ViewOf(t.texture, engine.View(v), &n)
		}
		if err != nil {
			return native, err
		}
	}
	native.set(&n)
	return native, nil
}
