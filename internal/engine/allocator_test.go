package engine_test

import (
	"errors"
	"math"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
)

func TestAllocatorSharesTheManagersBudgetAndReport(t *testing.T) {
	onEach(t, limited(16*MiB), func(t *testing.T, r *rig) {
		a := r.Allocator()
		_, err := a.Alloc(device.Requirements{Size: 12 * MiB, TypeBits: math.MaxUint32}, device.AllocOptions{Name: "own image"})
		if r.Snapshot().Device.API == "opengl" {
			wantError(t, err, errors.ErrUnsupported)
			return
		}
		r.ok(err)
		r.holds(r.buffer("b", noise(1, 99)), noise(1, 99))
		_, err = r.NewTexture(square("t", 1200), nil)
		wantError(t, err, resmgr.ErrOverBudget, `"own image" 12.0 MiB`)
		r.ok(a.Close())
		wantError(t, r.Close(), resmgr.ErrLeaked, `memory "own image"`, "allocator_test.go")
	})
}

func TestResourcesInACustomPool(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	pool, err := r.Allocator().NewPool(device.PoolOptions{Name: "terrain", Strategy: device.Slots, BlockSize: 256 * KiB, SlotSize: 64 * KiB, MaxBlocks: 1})
	r.ok(err)
	desc := square("tile", 128)
	desc.Pool = pool
	var tiles []resmgr.Resource
	for range 4 {
		tiles = append(tiles, r.texture(desc, nil))
	}
	_, err = r.NewTexture(desc, nil)
	wantError(t, err, device.ErrOutOfMemory, `pool "terrain"`)
	r.frame(tiles...)
	r.ok(r.Release(tiles[0]))
	r.holds(r.texture(desc, noise(1, 64*KiB)), noise(1, 64*KiB))
	if stats, blocks := pool.Stats(); stats.Allocations != 4 || blocks != 1 || pool.Close() == nil {
		t.Errorf("%+v in %d blocks", stats, blocks)
	}
	_, err = simRig(t, resmgr.Options{}).NewTexture(desc, nil)
	wantError(t, err, resmgr.ErrInvalid, "Pool")
}

func TestTransientTargetIsLazilyAllocated(t *testing.T) {
	desc := resmgr.TextureDesc{Format: pixel.RGBA8, Width: 64, Height: 64, Samples: 4, Usage: resmgr.RenderTarget | resmgr.Transient}
	onEach(t, resmgr.Options{}, func(_ *testing.T, r *rig) { r.frame(r.texture(desc, nil)) })

	r := newRig(t, testdev.Sim(t, sim.Options{Layout: "mali-g52"}), resmgr.Options{})
	tex := r.texture(desc, nil)
	if got := r.MemoryFlags(tex); got&device.LazilyAllocated == 0 {
		t.Errorf("its memory is %#b", got)
	}
}

func TestDeviceAddresses(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		b, err := r.NewBuffer(resmgr.BufferDesc{Size: 64, Usage: resmgr.Storage | resmgr.Addressed}, nil)
		if r.Snapshot().Device.API == "opengl" {
			wantError(t, err, errors.ErrUnsupported)
			return
		}
		r.ok(err)
		if native, err := r.UseBuffer(b); err != nil || native.Address == 0 {
			t.Errorf("%+v, %v", native, err)
		}
	})
}

func TestSupportsAndFrame(t *testing.T) {
	r := stalledRig(t, resmgr.Options{})
	r.ok(r.Supports(square("", 64)))
	wantError(t, r.Supports(square("", 1<<20)), errors.ErrUnsupported)
	for range 5 {
		r.frame()
	}
	r.ok(r.BeginFrame())
	if current, finished := r.Frame(); current != 5 || finished != 4 {
		t.Errorf("frame %d, with %d finished", current, finished)
	}
}
