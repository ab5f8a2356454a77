package engine_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
)

func TestPlanarContent(t *testing.T) {
	test := func(t *testing.T, dev *device.Device) {
		// With the smaller staging, each plane passes in several pieces.
		for _, staging := range []uint64{64 * KiB, 4 * MiB} {
			for _, f := range []pixel.Format{pixel.NV12, pixel.P010} {
				planarContent(newRig(t, dev, resmgr.Options{StagingSize: staging, BlockSize: MiB}), f)
			}
		}
	}
	t.Run("sim", func(t *testing.T) { test(t, testdev.Sim(t, sim.Options{Latency: 2})) })
	t.Run("sim with a transfer queue", func(t *testing.T) { test(t, testdev.Sim(t, sim.Options{Latency: 2, TransferQueue: true})) })
	realdriver.On(t, "swiftshader", func(t *testing.T) { test(t, testdev.Vulkan(t)) })
}

func planarContent(r *rig, f pixel.Format) {
	const width, height = 322, 182
	_, _, size := f.Plane(0).Block()
	luma := width * height * size
	want := noise(1, luma*3/2)
	desc := resmgr.TextureDesc{Name: "video", Format: f, Width: width, Height: height, Evictable: true}
	var all []resmgr.Texture
	for range 36 / size {
		all = append(all, r.texture(desc, want))
	}
	tex := all[len(all)-1]
	r.holds(tex, want)

	// A row of chroma has half as many texels as one of luma, of twice the size.
	region, patch := resmgr.Region{Plane: 1, X: 3, Y: 90, Width: 5}, noise(2, 10*size)
	r.ok(r.WriteTexture(tex, region, patch, 0))
	copy(want[luma+(90*width+6)*size:], patch)
	got := make([]byte, len(patch))
	read, err := r.StartReadTexture(tex, region, got)
	r.ok(errors.Join(err, read.Wait()))
	if !bytes.Equal(got, patch) {
		r.t.Errorf("%v: the region reads back as %v, not %v", f, got, patch)
	}
	r.ok(r.WriteTexture(tex, resmgr.Region{X: 1, Width: 1, Height: 1}, patch[:size], 0))
	copy(want[size:], patch[:size])
	r.holds(tex, want)
	wantError(r.t, r.WriteTexture(tex, resmgr.Region{Plane: 1, Y: 91}, patch, 0), resmgr.ErrInvalid, "outside the 91")
	wantError(r.t, r.WriteTexture(tex, resmgr.Region{Plane: 2}, patch, 0), resmgr.ErrInvalid, "no plane 2")

	before := r.view(tex, resmgr.View{Plane: 1})
	for i, other := range all[:len(all)-1] {
		if i%4 != 0 || i > len(all)-8 {
			r.ok(r.Release(other))
		}
	}
	r.rest(16 * MiB)
	if after := r.view(tex, resmgr.View{Plane: 1}); after.Image == before.Image || after.Serial == before.Serial {
		r.t.Errorf("%v: the view has not moved from %+v", f, before)
	}
	r.holds(tex, want)
	if row := r.Snapshot().Resources[0]; row.Format != f.String() || row.ContentBytes != uint64(len(want)) || row.Bytes < row.ContentBytes {
		r.t.Errorf("the report has %+v", row)
	}
}

func TestStencilAlone(t *testing.T) {
	onEach(t, resmgr.Options{}, func(_ *testing.T, r *rig) {
		want := noise(1, 33*17)
		r.holds(r.texture(resmgr.TextureDesc{Format: pixel.S8, Width: 33, Height: 17, Usage: resmgr.RenderTarget}, want), want)
	})
}

func TestDepthAndStencilAreReadApart(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		for _, f := range []pixel.Format{pixel.D24S8, pixel.D32FS8} {
			tex := r.texture(resmgr.TextureDesc{Format: f, Width: 33, Height: 17, Usage: resmgr.RenderTarget}, nil)
			if depth, err := r.ReadTexture(tex, 0); err != nil || len(depth) != 4*33*17 {
				t.Errorf("%v: %d bytes of depth, %v", f, len(depth), err)
			}
			read, err := r.StartReadTexture(tex, resmgr.Region{Plane: 1}, make([]byte, 33*17))
			r.ok(errors.Join(err, read.Wait()))
			wantError(t, r.WriteTexture(tex, resmgr.Region{}, make([]byte, 4*33*17), 0), resmgr.ErrInvalid, "depth-stencil")
		}
	})
}
