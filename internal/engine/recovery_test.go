package engine_test

import (
	"bytes"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
)

// These test that a fault which is over fails no later call.

func TestEvictionGoesOnAfterTheDriverRefusedATail(t *testing.T) {
	opts := limited(64 * MiB)
	opts.Profile.Categories = []budget.Category{{Name: "world", Budget: budget.Budget{Limit: 1200 * KiB}}}
	onEach(t, opts, func(t *testing.T, r *rig) {
		desc := evictable("tile", 256)
		desc.Category = "world"
		tiles := r.tiles(5, desc)
		r.sharp(tiles[:2]...)
		r.ok(r.WaitIdle())

		r.spy.Fail(func(call string, _ int) error {
			if call == "Allocate" || call == "Create" || call == "CreateDedicated" {
				return device.ErrOutOfMemory
			}
			return nil
		})
		// The first takes the place of a tail. With the second, the Manager stops asking the driver for more.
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

// flakySource fails while it is told to.
type flakySource struct {
	*bytes.Reader
	fails  atomic.Bool
	failed atomic.Int64
}

func (s *flakySource) ReadAt(p []byte, offset int64) (int, error) {
	if s.fails.Load() {
		s.failed.Add(1)
		return 0, os.ErrNotExist
	}
	return s.Reader.ReadAt(p, offset)
}

func TestACallReadsAgainASourceThatFailedInTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := simRig(t, limited(2*MiB))
		others, desc := r.tiles(8, evictable("other", 256)), evictable("flaky", 256)
		pixels := noise(99, contentSize(desc))
		src := &flakySource{Reader: bytes.NewReader(pixels)}
		tex, err := r.NewTextureFrom(desc, src)
		r.ok(err)
		r.frame(others[0].Texture)
		r.ok(r.WaitIdle())

		src.fails.Store(true)
		for frames := 0; src.failed.Load() == 0; frames++ {
			if frames == 100 {
				t.Fatal("the Source was never read")
			}
			r.frame(tex)
			synctest.Wait()
		}
		src.fails.Store(false)
		if state, _ := r.State(tex); state == resmgr.Failed {
			t.Fatal("a round has seen the failure already")
		}
		r.holds(tex, pixels)
	})
}
