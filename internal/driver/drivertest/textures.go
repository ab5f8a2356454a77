package drivertest

import (
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// shapes lists textures that every device can make.
func shapes() []driver.Spec {
	return []driver.Spec{
		flat(pixel.RGBA8, 1, 1, 1),
		flat(pixel.RGBA8, 256, 256, 0),
		flat(pixel.RGBA8SRGB, 37, 19, 0),
		flat(pixel.R8, 5, 5, 0),
		flat(pixel.RG8, 1, 67, 0),
		flat(pixel.RGBA32F, 129, 1, 3),
		Texture(driver.Array, pixel.RGBA8, 8, 8, 1, 1),
		Texture(driver.Array, pixel.R8, 13, 7, 5, 0),
		Texture(driver.Cube, pixel.RGBA16F, 9, 9, 6, 0),
		Texture(driver.Volume, pixel.R8, 7, 5, 19, 0),
		Texture(driver.Volume, pixel.RGBA8, 16, 8, 1, 0),
	}
}

// allShapes adds those optional ones that the device has.
func (r *rig) allShapes() []driver.Spec {
	all := shapes()
	for _, s := range []driver.Spec{
		Texture(driver.CubeArray, pixel.RGBA8, 6, 6, 18, 0),
		Texture(driver.Cube, pixel.BC1, 20, 20, 6, 0),
		Texture(driver.Array, pixel.BC7, 10, 6, 3, 0),
		Texture(driver.Volume, pixel.BC7, 9, 6, 5, 0),
		Texture(driver.Array, pixel.D16, 9, 6, 3, 0),
	} {
		if r.supports(s) {
			all = append(all, s)
		}
	}
	return all
}

func testShapes(r *rig) {
	for _, s := range r.allShapes() {
		r.roundTrip(r.place(s), s)
		r.clear()
	}
}

// testFormats uses a size that is whole blocks of no format, so that every level has edge blocks.
func testFormats(r *rig) {
	var passed []pixel.Format
	for _, f := range pixel.Formats() {
		if s := flat(f, 29, 13, 0); s.Copyable() && r.supports(s) {
			r.roundTrip(r.place(s), s)
			r.clear()
			passed = append(passed, f)
		}
	}
	for _, f := range []pixel.Format{pixel.R8, pixel.RG8, pixel.RGBA8, pixel.RGBA8SRGB, pixel.RGBA16F, pixel.RGBA32F, pixel.R32UI, pixel.D16, pixel.D32F} {
		if !slices.Contains(passed, f) {
			r.Errorf("%v is refused, though every device has it", f)
		}
	}
	if !slices.ContainsFunc(passed, pixel.Format.Compressed) {
		r.Error("every compressed format is refused")
	}
}

func testRegions(r *rig) {
	box := func(level, layer, layers, x, y, z, w, h, d uint32) driver.Region {
		return driver.Region{Level: level, Layer: layer, Layers: layers, X: x, Y: y, Z: z, Width: w, Height: h, Depth: d}
	}
	blocks := []driver.Region{
		box(0, 0, 1, 4, 8, 0, 8, 4, 1), box(0, 0, 1, 20, 12, 0, 2, 2, 1), box(1, 0, 1, 8, 0, 0, 3, 7, 1), box(4, 0, 1, 0, 0, 0, 1, 1, 1),
	}
	for _, c := range []struct {
		spec    driver.Spec
		regions []driver.Region
	}{
		{flat(pixel.RGBA8, 37, 19, 3), []driver.Region{box(0, 0, 1, 3, 5, 0, 11, 7, 1), box(0, 0, 1, 36, 18, 0, 1, 1, 1), box(2, 0, 1, 0, 1, 0, 9, 2, 1)}},
		{flat(pixel.R8, 21, 9, 1), []driver.Region{box(0, 0, 1, 1, 1, 0, 3, 7, 1)}},
		{flat(pixel.RGB8, 21, 9, 1), []driver.Region{box(0, 0, 1, 2, 1, 0, 5, 3, 1)}},
		{Texture(driver.Array, pixel.RG8, 12, 10, 5, 2), []driver.Region{box(0, 1, 3, 2, 3, 0, 5, 4, 1), box(1, 4, 1, 0, 0, 0, 6, 5, 1)}},
		{Texture(driver.Cube, pixel.RGBA8, 8, 8, 6, 2), []driver.Region{box(0, 3, 1, 0, 0, 0, 8, 8, 1), box(1, 4, 2, 1, 1, 0, 2, 3, 1)}},
		{Texture(driver.CubeArray, pixel.RGBA8, 4, 4, 12, 1), []driver.Region{box(0, 5, 3, 1, 0, 0, 3, 2, 1)}},
		{Texture(driver.Volume, pixel.RGBA8, 9, 7, 6, 2), []driver.Region{box(0, 0, 1, 2, 1, 3, 4, 5, 2), box(1, 0, 1, 0, 0, 2, 4, 3, 1)}},
		{flat(pixel.BC1, 22, 14, 0), blocks},
		{flat(pixel.BC7, 22, 14, 0), blocks},
		{flat(pixel.ETC2RGBA8, 22, 14, 0), blocks},
		{flat(pixel.ASTC6x5, 20, 17, 1), []driver.Region{box(0, 0, 1, 6, 5, 0, 6, 10, 1), box(0, 0, 1, 12, 15, 0, 8, 2, 1)}},
	} {
		s := c.spec
		if !r.supports(s) {
			continue
		}
		o := r.place(s)
		ops, _ := r.fill(o, s)
		want := r.readLevels(o, s, ops...)
		for _, g := range c.regions {
			what, data := fmt.Sprintf("%+v of %s", g, describe(s)), texels(s.Format, g)
			paste(want[g.Level], s, g, data)
			read, result := r.download(o, s, g)
			got := r.readLevels(o, s, r.upload(o, s, g, data), read)
			r.equal("reading "+what, result(), data)
			r.equal("after writing "+what, slices.Concat(got...), slices.Concat(want...))
		}
		r.clear()
	}
}

func testTargets(r *rig) {
	colour, depth := flat(pixel.RGBA8, 65, 33, 1), flat(pixel.D16, 65, 33, 1)
	all := []driver.Spec{
		used(colour, driver.RenderTarget),
		used(colour, driver.RenderTarget|driver.Sampled),
		used(colour, driver.Storage),
		used(colour, driver.RenderTarget|driver.Sampled|driver.Storage),
		used(Texture(driver.Cube, pixel.RGBA16F, 8, 8, 6, 0), driver.RenderTarget|driver.Sampled),
		used(Texture(driver.Volume, pixel.R32F, 8, 4, 3, 1), driver.Storage|driver.Sampled),
		used(depth, driver.RenderTarget),
		used(Texture(driver.Array, pixel.D16, 16, 16, 4, 1), driver.RenderTarget|driver.Sampled),
		multisampled(colour, 4),
		used(multisampled(colour, 4), driver.RenderTarget|driver.Sampled),
		multisampled(depth, 4),
	}
	for _, f := range []pixel.Format{pixel.D24, pixel.D32F, pixel.D24S8, pixel.D32FS8} {
		s := used(flat(f, 65, 33, 1), driver.RenderTarget)
		for _, s := range []driver.Spec{s, used(s, driver.RenderTarget|driver.Sampled), multisampled(s, 4)} {
			if r.supports(s) {
				all = append(all, s)
			}
		}
	}
	if !slices.ContainsFunc(all, func(s driver.Spec) bool { return s.Format.HasStencil() }) {
		r.Error("every stencil format is refused")
	}
	if s := multisampled(flat(pixel.RGBA8, 512, 512, 1), 4); r.needs(s).Size < s.Size {
		r.Errorf("%s needs %d bytes, less than its samples", describe(s), r.needs(s).Size)
	}
	for _, s := range all {
		if r.info.API == driver.OpenGL && s.Usage&driver.Storage != 0 && !r.supports(s) {
			continue // Shaders cannot store to textures before 4.2.
		}
		o := r.place(s)
		if o.Layout == 0 {
			r.Errorf("%s has no resting layout", describe(s))
		}
		if s.Copyable() {
			r.roundTrip(o, s)
		} else {
			r.run(initOp(o, s))
		}
		r.clear()
	}
}
