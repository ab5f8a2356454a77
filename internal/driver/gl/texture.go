//go:build cgo

package gl

import (
	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats"
)

func targetOf(s *driver.Spec) uint32 {
	switch {
	case s.Shape == driver.Volume:
		return gl.TEXTURE_3D
	case s.Shape == driver.Cube:
		return gl.TEXTURE_CUBE_MAP
	case s.Shape == driver.CubeArray:
		return gl.TEXTURE_CUBE_MAP_ARRAY_ARB
	case s.Shape == driver.Array && s.Samples > 1:
		return gl.TEXTURE_2D_MULTISAMPLE_ARRAY
	case s.Shape == driver.Array:
		return gl.TEXTURE_2D_ARRAY
	case s.Samples > 1:
		return gl.TEXTURE_2D_MULTISAMPLE
	}
	return gl.TEXTURE_2D
}

// layered reports whether a target takes the calls whose names end in 3D.
func layered(target uint32) bool {
	return target == gl.TEXTURE_3D || target == gl.TEXTURE_2D_ARRAY ||
		target == gl.TEXTURE_CUBE_MAP_ARRAY_ARB || target == gl.TEXTURE_2D_MULTISAMPLE_ARRAY
}

// images yields a region of a texture as the calls for images take it: whole, or
// for a cube face by face, each as a flat texture with a target of its own.
func images(target uint32, g driver.Region) func(func(uint32, driver.Region) bool) {
	return func(yield func(uint32, driver.Region) bool) {
		first, count := target, uint32(1)
		if target == gl.TEXTURE_CUBE_MAP {
			first, count = gl.TEXTURE_CUBE_MAP_POSITIVE_X+g.Layer, g.Layers
			g.Layer, g.Layers = 0, 1
		}
		for i := range count {
			if !yield(first+i, g) {
				return
			}
		}
	}
}

func (d *Driver) makeTexture(s *driver.Spec) (driver.Object, error) {
	if err := d.begin(); err != nil {
		return driver.Object{}, err
	}
	name, target, f := d.state.generate(gl.GenTextures), targetOf(s), d.formats[s.Format]
	d.state.bindTexture(target, name)
	if s.Samples > 1 {
		d.storeSamples(target, s, f)
	} else {
		d.storeLevels(target, s, f)
		complete(target, s.Format.Integer(), int32(s.Levels))
	}
	if err := d.end("making a texture"); err != nil {
		d.state.deleteTexture(name)
		return driver.Object{}, err
	}
	if d.shared != nil {
		d.shared.publish()
	}
	return driver.Object{Handle: uint64(name), Layout: target, Texture: true}, nil
}

// complete makes the bound texture fit to be sampled. OpenGL's own filter would leave one of integers incomplete.
func complete(target uint32, integer bool, levels int32) {
	minify, magnify := int32(gl.LINEAR_MIPMAP_LINEAR), int32(gl.LINEAR)
	if integer {
		minify, magnify = gl.NEAREST_MIPMAP_NEAREST, gl.NEAREST
	}
	gl.TexParameteri(target, gl.TEXTURE_MIN_FILTER, minify)
	gl.TexParameteri(target, gl.TEXTURE_MAG_FILTER, magnify)
	gl.TexParameteri(target, gl.TEXTURE_MAX_LEVEL, levels-1)
}

func (d *Driver) storeSamples(target uint32, s *driver.Spec, f *formats.GL) {
	flat, array := gl.TexImage2DMultisample, gl.TexImage3DMultisample
	if d.can.multisampleStorage {
		flat, array = gl.TexStorage2DMultisample, gl.TexStorage3DMultisample
	}
	// Fixed sample locations let it share a framebuffer with renderbuffers.
	if layered(target) {
		array(target, int32(s.Samples), f.Internal, int32(s.Width), int32(s.Height), int32(s.Layers), true)
	} else {
		flat(target, int32(s.Samples), f.Internal, int32(s.Width), int32(s.Height), true)
	}
}

func (d *Driver) storeLevels(target uint32, s *driver.Spec, f *formats.GL) {
	switch {
	case d.can.textureStorage && layered(target):
		gl.TexStorage3D(target, int32(s.Levels), f.Internal, int32(s.Width), int32(s.Height), int32(s.Depth*s.Layers))
	case d.can.textureStorage:
		gl.TexStorage2D(target, int32(s.Levels), f.Internal, int32(s.Width), int32(s.Height))
	default:
		d.state.unpackFrom(0)
		for level := range int(s.Levels) {
			for image, g := range images(target, s.Level(level)) {
				defineImage(image, g, f, int32(g.Size(s.Format)))
			}
		}
	}
}

func defineImage(target uint32, g driver.Region, f *formats.GL, size int32) {
	level, w, h, depth := int32(g.Level), int32(g.Width), int32(g.Height), int32(g.Depth*g.Layers)
	switch {
	case f.Format.Compressed() && layered(target):
		gl.CompressedTexImage3D(target, level, f.Internal, w, h, depth, 0, size, nil)
	case f.Format.Compressed():
		gl.CompressedTexImage2D(target, level, f.Internal, w, h, 0, size, nil)
	case layered(target):
		gl.TexImage3D(target, level, int32(f.Internal), w, h, depth, 0, f.Layout, f.Type, nil)
	default:
		gl.TexImage2D(target, level, int32(f.Internal), w, h, 0, f.Layout, f.Type, nil)
	}
}

// generateMips sets aside, for the moment, each parameter by which the
// application may have changed which levels are made, or how.
func (d *Driver) generateMips(o driver.Object, s *driver.Spec) {
	target := o.Layout
	d.state.bindTexture(target, uint32(o.Handle))
	swap := func(name uint32, value int32) (was int32) {
		gl.GetTexParameteriv(target, name, &d.state.ints[0])
		if was = d.state.ints[0]; was != value {
			gl.TexParameteri(target, name, value)
		}
		return was
	}
	defer swap(gl.TEXTURE_BASE_LEVEL, swap(gl.TEXTURE_BASE_LEVEL, 0))
	defer swap(gl.TEXTURE_MAX_LEVEL, swap(gl.TEXTURE_MAX_LEVEL, int32(s.Levels)-1))
	if s.Format.SRGB() {
		// Drivers that make mips by drawing heed this.
		d.state.set(setting{gl.FRAMEBUFFER_SRGB, 1, setEnabled})
		if d.can.srgbDecode {
			defer swap(gl.TEXTURE_SRGB_DECODE_EXT, swap(gl.TEXTURE_SRGB_DECODE_EXT, gl.DECODE_EXT))
		}
	}
	// Those that make them on the CPU pass the texels through these.
	d.state.enforce(&d.state.transfer)
	gl.GenerateMipmap(target)
}
