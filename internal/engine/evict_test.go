package engine_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// Another goroutine writes during each of the driver's calls in turn, while the buffer is being saved for eviction.
func TestAWriteDuringAnEvictionIsKept(t *testing.T) {
	testenv.Heavy(t)
	const size = 3 * MiB
	for at := int64(1); ; at++ {
		r := simRig(t, limited(8*MiB))
		b, err := r.NewBuffer(resmgr.BufferDesc{Name: "b", Size: size, Usage: resmgr.Storage, Evictable: true}, noise(1, size))
		r.ok(err)
		r.frame(b)
		r.frame()
		r.frame()
		r.ok(r.WaitIdle())

		var calls atomic.Int64
		want, written := noise(2, size), make(chan error, 1)
		r.spy.Fail(func(string, int) error {
			if calls.Add(1) == at {
				done := make(chan struct{})
				go func() {
					written <- r.WriteBuffer(b, 0, want)
					close(done)
				}()
				select {
				case <-done:
				case <-time.After(200 * time.Millisecond): // the lock is held through this call
				}
			}
			return nil
		})
		r.ok(r.SetProfile(limited(2 * MiB).Profile))
		r.frame()
		r.spy.Fail(nil)
		struck := calls.Load() >= at
		r.ok(r.SetProfile(limited(8 * MiB).Profile))
		if struck {
			r.ok(<-written)
			r.holds(b, want)
		}
		if r.ok(r.Release(b)); !struck {
			if at == 1 {
				t.Error("the eviction made no call")
			}
			return
		}
	}
}

// The rig fails if a block is left at the driver after Close.
func TestAWriteWhileATailIsMadeLeaksNoBlock(t *testing.T) {
	onEach(t, limited(8*MiB), func(t *testing.T, r *rig) {
		desc := evictable("tile", 512)
		pixels := noise(1, contentSize(desc))
		tex := r.texture(desc, pixels)
		r.frame(tex)
		r.frame()
		r.frame()
		r.ok(r.WaitIdle())

		written := false
		r.spy.Fail(func(call string, _ int) error {
			if (call == "Create" || call == "CreateDedicated") && !written {
				written = true
				copy(pixels, "four")
				return r.WriteTexture(tex, resmgr.Region{Width: 1, Height: 1}, pixels[:4], 0)
			}
			return nil
		})
		r.ok(r.SetProfile(limited(MiB).Profile))
		r.frame()
		r.frame()
		r.spy.Fail(nil)
		if r.is(tex, resmgr.Evicted); !written {
			t.Error("no tail was made")
		}
		r.ok(r.SetProfile(limited(8 * MiB).Profile))
		r.holds(tex, pixels)
	})
}

func TestEmptyingABlockLeavesAloneTheHeirOfAReleasedID(t *testing.T) {
	opts := limited(8 * MiB)
	opts.BlockSize = 512 * KiB // for two textures
	r := simRig(t, opts)
	desc := square("half", 256)
	desc.Movable = true
	pixels := noise(1, 256*KiB)
	released, moved, other := r.texture(desc, pixels), r.texture(desc, pixels), r.texture(desc, pixels)
	r.frame(released)
	r.ok(r.WaitIdle())

	var heir resmgr.Texture
	r.spy.Fail(func(call string, _ int) error {
		if call == "Create" { // of the first move
			r.spy.Fail(nil)
			r.ok(r.Release(released))
			heir = r.texture(desc, pixels)
			r.is(heir, resmgr.Pending)
			r.ok(r.Release(other)) // which leaves room for a second
		}
		return nil
	})
	vram, _ := r.Budgets()
	r.limit = vram.Limit
	r.ok(r.SetProfile(limited(vram.Used - 1).Profile))
	r.frame()
	r.ok(r.Validate())
	r.holds(heir, pixels)
	r.holds(moved, pixels)
}
