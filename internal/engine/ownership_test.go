package engine_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/handles"
)

func TestAPinGoesWithItsMovedHandle(t *testing.T) {
	r := simRig(t, limited(2*MiB))
	tiles := r.tiles(9, evictable("tile", 256))
	r.ok(r.Pin(tiles[0].Texture))
	moved, err := r.MoveTexture(tiles[0].Texture)
	r.ok(err)
	r.settled(tiles[1:]...)
	r.is(moved, resmgr.Ready)
	r.ok(r.Unpin(moved))
	r.settled(tiles[1:]...)
	r.is(moved, resmgr.Evicted)
}

func TestMovedHandleOwnsAlone(t *testing.T) {
	r := simRig(t, resmgr.Options{TraceReleases: true})
	old := r.tiles(1, evictable("t", 64))[0]
	r.ok(errors.Join(r.Pin(old.Texture), r.use(old.Texture)))
	moved, err := r.MoveTexture(old.Texture)
	line := thisLine() - 1
	r.ok(err)
	wantError(t, r.use(old.Texture), resmgr.ErrStaleHandle, "it was moved, at", fmt.Sprint("ownership_test.go:", line))
	r.holds(moved, old.pixels)

	b := r.buffer("b", noise(1, 4))
	r.ok(r.Release(b))
	wantError(t, r.WriteBuffer(b, 0, []byte{1}), resmgr.ErrStaleHandle, fmt.Sprint("ownership_test.go:", thisLine()-1))
	wantError(t, r.Close(), resmgr.ErrLeaked, fmt.Sprint("ownership_test.go:", line))
}

func TestFrameScopeIsDrainedAtEndFrame(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		var scratch resmgr.Buffer
		frame := func() {
			r.ok(r.BeginFrame())
			scratch, _ = r.NewBuffer(resmgr.BufferDesc{Size: 64, Usage: resmgr.Storage}, nil)
			r.ok(r.FrameScope().Hold(r.Owned(scratch)))
			_, err := r.UseBuffer(scratch)
			r.ok(err)
			r.ok(r.EndFrame())
		}
		for range 20 {
			frame()
		}
		r.allocatesNothing(frame)
		wantError(t, r.use(scratch), resmgr.ErrStaleHandle)
		r.ok(r.FrameScope().Hold(r.Owned(r.buffer("last", noise(1, 4)))))
		r.ok(r.Close())
	})
}

func TestParentsAcrossOwners(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	var materials handles.Store[string]
	var slots handles.Indices
	bindless := handles.Store[int]{CleanUp: func(slot int) { r.ok(slots.Free(slot)) }}

	material, albedo, mesh := materials.Add("rock"), r.texture(square("albedo", 4), nil), r.buffer("mesh", noise(1, 4))
	slot, err := slots.Alloc()
	r.ok(errors.Join(err,
		handles.Adopt(r.Owned(mesh), materials.Owned(material)),
		handles.Adopt(materials.Owned(material), r.Owned(albedo)),
		handles.Adopt(r.Owned(albedo), bindless.Owned(bindless.Add(slot)))))
	wantError(t, handles.Adopt(r.Owned(albedo), r.Owned(mesh)), handles.ErrCycle)

	level := handles.NewScope("level")
	r.ok(errors.Join(level.Hold(r.Owned(mesh)), level.End()))
	if n := len(r.Snapshot().Resources); n+materials.Len()+slots.Len() != 0 {
		t.Errorf("%d resources, %d materials and %d slots are left", n, materials.Len(), slots.Len())
	}
}
