package engine_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// The tests that use views in commands, and look at what they show, are in examples/internal/objects.

var asSRGB = [3]pixel.Format{pixel.RGBA8SRGB}

func (r *rig) view(tex resmgr.Texture, v resmgr.View) resmgr.NativeTexture {
	r.t.Helper()
	native, err := r.UseView(tex, v)
	r.ok(err)
	return native
}

func TestViewsAreKeptAndGoWithTheirTexture(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		before := r.spy.Counts().LiveObjects
		desc := resmgr.TextureDesc{Name: "sky", Format: pixel.RGBA8, Width: 16, Height: 16, Levels: 3, Cube: true, Layers: 2, ViewFormats: asSRGB}
		tex := r.texture(desc, nil)
		r.ok(r.BeginFrame())
		serials := map[uint64]bool{}
		views := []resmgr.View{
			{}, {Level: 1}, {Level: 1, Levels: 1}, {Layer: 7, Layers: 1}, {Layer: 7, Layers: 1, Array: true}, {Array: true},
			{Layer: 6, Cube: true}, {Layer: 6, Cube: true, Array: true}, {Format: pixel.RGBA8SRGB}, {Swizzle: "bgr1"},
		}
		for _, v := range views {
			native := r.view(tex, v)
			if again := r.view(tex, v); again != native || serials[native.Serial] || int(native.Level) != v.Level {
				t.Errorf("%+v is %+v, and then %+v", v, native, again)
			}
			serials[native.Serial] = true
		}
		if r.view(tex, resmgr.View{Levels: 3, Swizzle: "rgba", Format: pixel.RGBA8}) != r.view(tex, resmgr.View{}) {
			t.Error("a view with its defaults spelled out is another view")
		}
		r.ok(r.Release(tex))
		r.ok(r.Flush())
		if got := r.spy.Counts().LiveObjects - before; got != 1+len(views) {
			t.Errorf("%d objects are left for the open frame", got)
		}
		r.ok(r.EndFrame())
		r.ok(r.WaitIdle())
		if got := r.spy.Counts().LiveObjects - before; got != 0 {
			t.Errorf("%d objects outlive the texture", got)
		}
	})
}

func TestViewsFollowAReplacement(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		tex, v := r.texture(square("old", 8), nil), resmgr.View{Swizzle: "rrr1"}
		old, objects := r.view(tex, v), r.spy.Counts().LiveObjects
		r.ok(r.ReplaceTexture(tex, r.texture(square("new", 16), nil)))
		r.frame()
		if now := r.view(tex, v); now.Serial == old.Serial {
			t.Errorf("the view is still %+v", now)
		}
		r.ok(r.WaitIdle())
		if got := r.spy.Counts().LiveObjects; got != objects {
			t.Errorf("%d objects became %d", objects, got)
		}
	})
}

func TestBindlessViewsChangeInBeginFrameAlone(t *testing.T) {
	onEach(t, bindless(0), func(t *testing.T, r *rig) {
		desc := square("old", 8)
		desc.Levels = 3
		tex := r.texture(desc, nil)
		r.ok(r.BeginFrame())
		old := r.view(tex, resmgr.View{Array: true})
		r.ok(r.ReplaceTexture(tex, r.texture(square("new", 16), nil)))
		if now := r.view(tex, resmgr.View{Array: true}); now != old {
			t.Errorf("%+v became %+v inside the frame", old, now)
		}
		r.view(tex, resmgr.View{Level: 2}) // which only the old texture has
		r.ok(r.EndFrame())
		r.frame()
		if now, err := r.PeekView(tex, resmgr.View{Array: true}); err != nil || now.Serial == old.Serial {
			t.Errorf("the view is still %+v: %v", now, err)
		}
		_, err := r.PeekView(tex, resmgr.View{Level: 2})
		wantError(t, err, resmgr.ErrInvalid, "Level")
	})
}

// So many textures take the short path.
func TestViewsOfPlainTexturesFromSeveralGoroutines(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	var all []resmgr.Texture
	for range 600 {
		all = append(all, r.texture(square("plain", 4), nil))
	}
	r.ok(r.BeginFrame())
	before := r.spy.Counts().LiveObjects
	var recorders sync.WaitGroup
	for range 3 {
		recorders.Go(func() {
			for _, tex := range all[500:] {
				if _, err := r.UseView(tex, resmgr.View{Array: true}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	recorders.Wait()
	if got := r.spy.Counts().LiveObjects - before; got != 100 {
		t.Errorf("100 textures have %d views", got)
	}
	r.ok(r.EndFrame())
}

func TestViewsOfAnEvictedTexture(t *testing.T) {
	onEach(t, limited(4*MiB), func(t *testing.T, r *rig) {
		r.sharp(r.tiles(20, evictable("first", 256))[:8]...)
		late := r.tiles(1, evictable("late", 256))[0]
		r.ok(r.Flush())
		r.is(late.Texture, resmgr.Evicted)
		var tail []resmgr.NativeTexture
		views := []resmgr.View{{Levels: 1}, {Level: 2, Levels: 3}, {Level: 5}}
		for i, want := range []uint32{3, 3, 5} {
			if tail = append(tail, r.view(late.Texture, views[i])); tail[i].Level != want {
				t.Errorf("%+v starts at level %d", views[i], tail[i].Level)
			}
		}
		r.sharp(late)
		for i, v := range views {
			if whole := r.view(late.Texture, v); int(whole.Level) != v.Level || whole.Serial == tail[i].Serial {
				t.Errorf("%+v was %+v, and is %+v", v, tail[i], whole)
			}
		}
		r.sharp(r.tiles(8, evictable("later", 256))...)
	})
}

func TestAViewThatFailsLeavesNothing(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	tex := r.texture(square("albedo", 8), nil)
	r.spy.Fail(func(call string, _ int) error {
		if call == "View" {
			return driver.ErrOutOfMemory
		}
		return nil
	})
	_, err := r.UseView(tex, resmgr.View{Array: true})
	wantError(t, err, driver.ErrOutOfMemory, "albedo")

	// The texture goes while its view is being made.
	r.spy.Fail(func(call string, _ int) error {
		if call == "View" {
			return r.Release(tex)
		}
		return nil
	})
	r.view(tex, resmgr.View{Array: true})
}

func TestBadViews(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	flat := r.texture(resmgr.TextureDesc{Format: pixel.RGBA8, Width: 8, Height: 8, Layers: 6, Levels: 2, ViewFormats: asSRGB}, nil)
	volume := resmgr.TextureDesc{Format: pixel.RGBA8, Width: 8, Height: 8, Depth: 8, Levels: 2}
	solid := r.texture(volume, nil)
	volume.VulkanFlags = driver.SlicesAsLayers
	sliced := r.texture(volume, nil)
	for _, c := range []struct {
		tex  resmgr.Texture
		view resmgr.View
		says string
	}{
		{flat, resmgr.View{Level: 2}, "Level"},
		{flat, resmgr.View{Level: -1}, "Level"},
		{flat, resmgr.View{Layer: 4, Layers: 3}, "Layer"},
		{flat, resmgr.View{Cube: true}, "made with Cube"},
		{flat, resmgr.View{Format: pixel.R32F}, "ViewFormats"},
		{flat, resmgr.View{Plane: 1}, "no plane 1"},
		{flat, resmgr.View{Swizzle: "rgb"}, "Swizzle"},
		{flat, resmgr.View{Swizzle: "rxba"}, "Swizzle"},
		{solid, resmgr.View{Format: pixel.RGBA8SRGB}, "ViewFormats"},
		{solid, resmgr.View{Layer: 1, Layers: 1, Levels: 1}, "2D_ARRAY_COMPATIBLE"},
		{sliced, resmgr.View{Layer: 1, Layers: 1}, "one level"},
		{sliced, resmgr.View{Level: 1, Layer: 4}, "Layer"},
	} {
		_, err := r.UseView(c.tex, c.view)
		wantError(t, err, resmgr.ErrInvalid, c.says)
	}
}

func TestBadFurtherFields(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	for says, desc := range map[string]resmgr.TextureDesc{
		"cannot be viewed as R8_":    {Format: pixel.RGBA8, ViewFormats: [3]pixel.Format{pixel.R8}},
		"cannot be viewed as BC4":    {Format: pixel.BC1, ViewFormats: [3]pixel.Format{pixel.BC4}},
		"cannot be viewed as R32_":   {Format: pixel.D32F, ViewFormats: [3]pixel.Format{pixel.R32F}},
		"cannot be viewed as Format": {Format: pixel.R8, ViewFormats: [3]pixel.Format{999}},
		"give the usage Storage":     {Format: pixel.RGBA8, VulkanUsage: 0x8},
		"sparse":                     {Format: pixel.RGBA8, VulkanFlags: 0x1},
		"only a 3D texture":          {Format: pixel.RGBA8, VulkanFlags: driver.SlicesAsLayers},
		"no blocks":                  {Format: pixel.RGBA8, VulkanFlags: driver.BlocksAsTexels},
		"goes with RenderTarget":     {Format: pixel.RGBA8, Usage: resmgr.InputAttachment},
		"Transient texture":          {Format: pixel.RGBA8, Usage: resmgr.RenderTarget | resmgr.Transient, VulkanUsage: 0x1},
		"planar":                     {Format: pixel.NV12, Levels: 2},
		"stencil":                    {Format: pixel.S8, Depth: 2},
	} {
		desc.Width, desc.Height = 8, 8
		_, err := r.NewTexture(desc, nil)
		wantError(t, err, resmgr.ErrInvalid, says)
	}
	for says, desc := range map[string]resmgr.BufferDesc{
		"Align":             {Align: 1<<32 + 12},
		"cannot be Movable": {Usage: resmgr.AccelerationStructure, Evictable: true},
		"usage ShaderTable": {VulkanUsage: 0x400},
		"not for a buffer":  {Usage: resmgr.InputAttachment},
	} {
		desc.Size = 64
		_, err := r.NewBuffer(desc, nil)
		wantError(t, err, resmgr.ErrInvalid, says)
	}
}

func TestFurtherFieldsAreDescribedAndKeepDuplicatesApart(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		var serials []uint64
		for _, c := range []struct {
			formats      [3]pixel.Format
			usage, flags uint32
		}{
			{}, {usage: 0x1}, {flags: driver.MutableFormat},
			{formats: [3]pixel.Format{pixel.RGBA8SRGB, pixel.R32UI}}, {formats: [3]pixel.Format{pixel.R32UI, 0, pixel.RGBA8SRGB}},
		} {
			desc := square("same", 8)
			desc.Immutable, desc.ViewFormats, desc.VulkanUsage, desc.VulkanFlags = true, c.formats, c.usage, c.flags
			tex := r.texture(desc, noise(1, 256))
			got, err := r.DescribeTexture(tex)
			r.ok(err)
			if got.VulkanUsage != c.usage || got.VulkanFlags != c.flags || (got.ViewFormats[1] == pixel.R32UI) != (c.formats[0] != 0) {
				t.Errorf("%+v is described as %+v", c, got)
			}
			native, err := r.UseTexture(tex)
			r.ok(err)
			serials = append(serials, native.Serial)
		}
		for _, desc := range []resmgr.BufferDesc{{}, {Align: 12}, {VulkanUsage: 0x100}} {
			desc.Size, desc.Usage, desc.Immutable = 240, resmgr.Vertex, true
			b, err := r.NewBuffer(desc, noise(1, 240))
			r.ok(err)
			if got, err := r.DescribeBuffer(b); got != desc || err != nil {
				t.Errorf("%+v is described as %+v, %v", desc, got, err)
			}
			native, err := r.UseBuffer(b)
			r.ok(err)
			serials = append(serials, native.Serial)
		}
		// Only the two lists of the same formats are one texture.
		if serials[3] != serials[4] || len(slices.Compact(slices.Sorted(slices.Values(serials)))) != len(serials)-1 {
			t.Errorf("the serials are %v", serials)
		}
	})
}

func TestRayTracingNeedsItsExtension(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		for usage, extension := range map[resmgr.Usage]string{
			resmgr.AccelerationStructure: "acceleration_structure", resmgr.BuildInput: "acceleration_structure", resmgr.ShaderTable: "ray_tracing_pipeline",
		} {
			switch _, err := r.NewBuffer(resmgr.BufferDesc{Size: 100, Usage: usage}, nil); r.Snapshot().Device.API {
			case "vulkan":
				wantError(t, err, errors.ErrUnsupported, extension)
			case "opengl":
				wantError(t, err, errors.ErrUnsupported, "ray tracing")
			default:
				r.ok(err)
			}
		}
	})
}
