//go:build cgo

package gl

import (
	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/pixel"
)

// channels is in the order of driver.Channels.
var channels = [...]int32{gl.ZERO, gl.ONE, gl.RED, gl.GREEN, gl.BLUE, gl.ALPHA}

// checkViewFormat says why a texture cannot have a view of a format, if so.
func (d *Driver) checkViewFormat(s *driver.Spec, as pixel.Format) error {
	own, other := d.formats[s.Format], d.formats[as]
	// OpenGL stores blue-first formats with red first, so only their like show the same bytes.
	swapped := func(f *formats.GL) bool { return f.Layout == gl.BGR || f.Layout == gl.BGRA }
	// Its classes of views have no packed format of 16 bits, and no ETC2 or ASTC.
	classed := func(f pixel.Format) bool { return f >= pixel.R8 && f < pixel.ETC2RGB8 }
	switch {
	case !d.can.views || !d.can.textureStorage || s.Samples > 1 && !d.can.multisampleStorage:
		return d.unsupported("views, which take OpenGL 4.3 or ARB_texture_view")
	case as == s.Format:
		return nil
	case other == nil:
		return d.unsupported("the view format %v", as)
	case !classed(s.Format) || !classed(as) || as.Compressed() != s.Format.Compressed(),
		(swapped(own) || swapped(other)) && (own.Layout != other.Layout || own.Type != other.Type):
		return d.unsupported("a view of %v as %v on OpenGL", s.Format, as)
	}
	return nil
}

// View implements driver.Driver. A view is a texture with a name of its own.
func (d *Driver) View(texture driver.Object, s driver.Spec, v driver.View) (driver.Object, error) {
	stencil := v.Plane == driver.SecondPlane
	err := d.checkViewFormat(&s, v.Format)
	switch {
	case err != nil:
	case s.Shape == driver.Volume && v.Shape != driver.Volume:
		err = d.unsupported("a view of a volume's slices on OpenGL: attach one with glFramebufferTextureLayer")
	case v.Shape == driver.CubeArray && !d.can.cubeArrays:
		err = d.unsupported("cube arrays, which take OpenGL 4.0 or ARB_texture_cube_map_array")
	case stencil && !d.can.stencilViews:
		err = d.unsupported("a view of the stencil, which takes OpenGL 4.3 or ARB_stencil_texturing")
	default:
		err = d.begin()
	}
	if err != nil {
		return driver.Object{}, err
	}
	name, target := d.state.generate(gl.GenTextures), targetOf(&driver.Spec{Shape: v.Shape, Samples: s.Samples})
	gl.TextureView(name, target, uint32(texture.Handle), d.formats[v.Format].Internal, v.Level, v.Levels, v.Layer, v.Layers)
	d.state.bindTexture(target, name)
	if s.Samples <= 1 {
		complete(target, stencil || v.Format.Integer(), int32(v.Levels))
	}
	if stencil {
		gl.TexParameteri(target, gl.DEPTH_STENCIL_TEXTURE_MODE, gl.STENCIL_INDEX)
	}
	for i, from := range v.Swizzle {
		if from != 0 {
			gl.TexParameteri(target, gl.TEXTURE_SWIZZLE_R+uint32(i), channels[from-1])
		}
	}
	if err := d.end("making a view"); err != nil {
		d.state.deleteTexture(name)
		return driver.Object{}, err
	}
	return driver.Object{Handle: uint64(name), Layout: target, Texture: true, IsView: true}, nil
}
