package engine_test

import (
	"bytes"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
)

// These test that a fault which is over fails no later call.

func refuseMemory(call string, _ int) error {
	if call == "Allocate" || call == "Create" || call == "CreateDedicated" {
		return device.ErrOutOfMemory
	}
	return nil
}

func TestEvictionGoesOnAfterTheDriverRefusedATail(t *testing.T) {
	opts := limited(64 * MiB)
	opts.Profile.Categories = []budget.Category{{Name: "world", Budget: budget.Budget{Limit: 1200 * KiB}}}
	onEach(t, opts, func(t *testing.T, r *rig) {
		desc := evictable("tile", 256)
		desc.Category = "world"
		tiles := r.tiles(5, desc)
		r.sharp(tiles[:2]...)
		r.ok(r.WaitIdle())

		r.spy.Fail(refuseMemory)
		// The first is refused a tail. With the second, the Manager stops asking the driver for more.
		if r.WaitResident(tiles[4].Texture) == nil {
			t.Fatal("the driver refused nothing")
		}
		refused, err := r.NewTexture(square("refused", 16), nil)
		if err == nil {
			_ = r.WaitIdle()
			r.ok(r.Release(refused))
		}
		r.spy.Fail(nil)
		for _, tile := range tiles {
			r.holds(tile.Texture, tile.pixels)
		}
	})
}

func TestALoweredLimitIsReachedAfterTheDriverRefusedATail(t *testing.T) {
	onEach(t, limited(64*MiB), func(t *testing.T, r *rig) {
		tiles := r.tiles(4, evictable("tile", 512))
		r.sharp(tiles...)
		r.frame()
		r.ok(r.WaitIdle())

		r.spy.Fail(refuseMemory)
		vram, _ := r.Budgets()
		r.limit = vram.Limit
		r.ok(r.SetProfile(limited(vram.Used - 2*MiB).Profile))
		r.frame()
		r.spy.Fail(nil)
		r.frame()
		r.ok(r.WaitIdle())
		if vram, _ = r.Budgets(); vram.Used > vram.Limit {
			t.Fatalf("vram stays at %d bytes of %d", vram.Used, vram.Limit)
		}
		for _, tile := range tiles {
			r.holds(tile.Texture, tile.pixels)
		}
	})
}

// refuseBlocks leaves only dedicated memory to be had.
func refuseBlocks(call string, _ int) error {
	if call == "Allocate" {
		return device.ErrOutOfMemory
	}
	return nil
}

// withTailRefused makes a texture that starts whole, though the driver refuses the block of its tail.
func (r *rig) withTailRefused(category string) resmgr.Texture {
	desc := evictable("whole", 512)
	desc.GenerateMips, desc.Category = true, category
	r.spy.Fail(refuseBlocks)
	tex := r.texture(desc, noise(1, MiB))
	r.frame(tex)
	r.frame()
	r.ok(r.WaitIdle())
	return tex
}

func TestATextureWhoseTailWasRefusedAtFirstCanBeEvicted(t *testing.T) {
	r := simRig(t, limited(64*MiB))
	tex := r.withTailRefused("")
	r.spy.Fail(nil)
	r.limit = 64 * MiB
	r.ok(r.SetProfile(limited(MiB).Profile))
	r.frame()
	r.is(tex, resmgr.Evicted)
}

func TestATailWhoseBlockIsStillRefusedTakesASmallerOne(t *testing.T) {
	opts := limited(64 * MiB)
	opts.Profile.Categories = []budget.Category{{Name: "world", Budget: budget.Budget{Limit: 2 * MiB}}}
	r := simRig(t, opts)
	tex := r.withTailRefused("world")
	opts.Profile.Categories[0].Limit = MiB
	r.ok(r.SetProfile(opts.Profile))
	r.ok(r.Release(r.texture(square("refused", 16), nil))) // after which the Manager stops asking the driver for more
	r.frame()
	r.is(tex, resmgr.Evicted)
}

// flakySource fails while it is told to, and takes a while to say so.
type flakySource struct {
	*bytes.Reader
	delay  time.Duration
	fails  atomic.Bool
	failed atomic.Int64
}

func (s *flakySource) ReadAt(p []byte, offset int64) (int, error) {
	if s.fails.Load() {
		s.failed.Add(1)
		time.Sleep(s.delay)
		return 0, os.ErrNotExist
	}
	return s.Reader.ReadAt(p, offset)
}

// failing makes an evicted texture whose Source has begun to fail.
func (r *rig) failing(delay time.Duration) (tile, *flakySource) {
	others, desc := r.tiles(8, evictable("other", 256)), evictable("flaky", 256)
	pixels := noise(99, contentSize(desc))
	src := &flakySource{Reader: bytes.NewReader(pixels), delay: delay}
	tex, err := r.NewTextureFrom(desc, src)
	r.ok(err)
	r.frame(others[0].Texture)
	r.ok(r.WaitIdle())
	src.fails.Store(true)
	return tile{tex, pixels}, src
}

func TestACallReadsAgainASourceThatFailedInTheBackground(t *testing.T) {
	for _, delay := range []time.Duration{0, time.Second} {
		synctest.Test(t, func(t *testing.T) {
			r := simRig(t, limited(2*MiB))
			flaky, src := r.failing(delay)
			for frames := 0; src.failed.Load() == 0; frames++ {
				if frames == 100 {
					t.Fatal("the Source was never read")
				}
				r.frame(flaky.Texture)
				synctest.Wait()
			}
			src.fails.Store(false)
			if state, _ := r.State(flaky.Texture); state == resmgr.Failed {
				t.Fatal("a round has seen the failure already")
			}
			r.holds(flaky.Texture, flaky.pixels)
		})
	}
}

func TestACallReadsAgainATileThatFailsInTheBackground(t *testing.T) {
	onBothPathsInABubble(t, func(r *rig, atlas bool) {
		var fails atomic.Bool
		desc := terrainDesc(1024, atlas)
		desc.Read = func([]byte, resmgr.Region) error {
			if !fails.Load() {
				return nil
			}
			time.Sleep(time.Second)
			return errInjected
		}
		v := r.terrain(desc)
		fails.Store(true)
		for range 3 {
			r.ok(r.Request(v.Texture, leftHalf))
			r.frame()
			synctest.Wait()
		}
		fails.Store(false)
		r.ok(r.WaitResident(v.Texture))
		v.is(resmgr.Ready)
	})
}

// A loading screen waits for Ready or Failed.
func TestAPrefetchInEveryFrameDoesNotHideAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := simRig(t, limited(2*MiB))
		flaky, src := r.failing(0)
		for range 100 {
			r.ok(r.Prefetch(flaky.Texture))
			r.frame()
			synctest.Wait()
			if state, _ := r.State(flaky.Texture); state == resmgr.Failed {
				return
			}
		}
		t.Errorf("it is not Failed after %d reads that failed", src.failed.Load())
	})
}
