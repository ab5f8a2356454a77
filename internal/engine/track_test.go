package engine_test

import (
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/pixel"
)

func TestTrackedObjectsCountAndLeak(t *testing.T) {
	onEach(t, limited(16*MiB), func(t *testing.T, r *rig) {
		idle, _ := r.Budgets()
		objects := r.spy.Counts().LiveObjects
		swapchain, err := r.TrackTexture(resmgr.TextureDesc{Name: "swapchain", Format: pixel.BGRA8, Width: 1024, Height: 1024, Layers: 3})
		r.ok(err)
		r.frame()
		if vram, _ := r.Budgets(); vram.Used-idle.Used != 12*MiB || r.spy.Counts().LiveObjects != objects {
			t.Errorf("%+v, %+v", vram, r.spy.Counts())
		}
		if row := r.Snapshot().Resources[0]; !row.Estimated || row.Layers != 3 || row.ResidentLevels != 1 {
			t.Errorf("%+v", row)
		}
		_, err = r.NewTexture(square("more", 1100), nil)
		wantError(t, err, resmgr.ErrOverBudget, `"swapchain" 12.0 MiB`)
		_, err = r.TrackBuffer(resmgr.BufferDesc{Name: "vbo 7", Size: 5 * MiB})
		wantError(t, err, resmgr.ErrOverBudget, `buffer "vbo 7"`)
		_, err = r.TrackBuffer(resmgr.BufferDesc{})
		wantError(t, err, resmgr.ErrInvalid)

		r.ok(r.Release(swapchain))
		wantError(t, r.Release(swapchain), resmgr.ErrStaleHandle)
		_, err = r.TrackBuffer(resmgr.BufferDesc{Name: "vbo 7", Size: 5 * MiB})
		r.ok(err)
		wantError(t, r.Close(), resmgr.ErrLeaked, `"vbo 7"`, "track_test.go")
	})
}
