package engine_test

import (
	"bytes"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/driver"
)

// stalling makes a terrain whose reads of level 0 hang in the left half. They write to their memory once answer is called.
func (r *rig) stalling(atlas bool) (v *terrain, answer func()) {
	desc, answered := terrainDesc(1024, atlas), make(chan struct{})
	desc.Read = func(dst []byte, at resmgr.Region) error {
		if at.Level == 0 && at.X < 512 {
			<-answered
			copy(dst, bytes.Clone(dst))
		}
		return nil
	}
	return r.terrain(desc), func() { close(answered); synctest.Wait() }
}

// glance asks for a region over some frames, in which all reads get their turn.
func (v *terrain) glance(at resmgr.Region) {
	for range 30 {
		v.r.ok(v.r.Request(v.Texture, at))
		v.r.frame()
		time.Sleep(100 * time.Millisecond)
	}
}

func onBothPathsInABubble(t *testing.T, test func(r *rig, atlas bool)) {
	onBothPaths(t, func(t *testing.T, atlas bool) {
		synctest.Test(t, func(t *testing.T) {
			opts := limited(32 * MiB)
			opts.Profile.RAM.Limit = 8 * MiB
			test(simRig(t, opts), atlas)
		})
	})
}

var leftHalf, rightHalf = resmgr.Region{Width: 512}, resmgr.Region{X: 512}

func TestWaitResidentFailsForAsLongAsANeededTileHangs(t *testing.T) {
	onBothPathsInABubble(t, func(r *rig, atlas bool) {
		v, answer := r.stalling(atlas)
		defer answer()
		v.glance(leftHalf)
		for range 2 {
			wantError(r.t, r.WaitResident(v.Texture), driver.ErrTimeout, "has not answered")
			v.is(resmgr.Partial)
		}
		v.glance(rightHalf)
		v.is(resmgr.Ready)
		r.ok(r.WaitResident(v.Texture))
	})
}

func TestTilesThatAnswerLateMakeTheirTextureReady(t *testing.T) {
	onBothPathsInABubble(t, func(r *rig, atlas bool) {
		v, answer := r.stalling(atlas)
		v.glance(leftHalf)
		time.Sleep(time.Minute)
		v.glance(leftHalf)
		answer()
		v.glance(leftHalf)
		v.is(resmgr.Ready)
		v.isTrue()
	})
}

func TestAFailedTileThatIsOutOfSightDoesNotCount(t *testing.T) {
	onBothPathsInABubble(t, func(r *rig, atlas bool) {
		desc := terrainDesc(1024, atlas)
		var failures atomic.Int32
		desc.Read = func(_ []byte, at resmgr.Region) error {
			if at.Level == 0 && at.X+at.Y == 0 {
				failures.Add(1)
				return errInjected
			}
			return nil
		}
		v := r.terrain(desc)
		v.glance(leftHalf)
		v.is(resmgr.Partial)
		v.glance(rightHalf)
		if v.is(resmgr.Ready); failures.Load() != 1 {
			r.t.Errorf("the bad tile was read %d times", failures.Load())
		}
	})
}

func TestAReleasedTexturesHungReadsStopCounting(t *testing.T) {
	onBothPathsInABubble(t, func(r *rig, atlas bool) {
		r.frame()
		_, before := r.Budgets()
		v, answer := r.stalling(atlas)
		v.glance(leftHalf)
		r.ok(r.Release(v.Texture))
		time.Sleep(time.Minute)
		for _, then := range []func(){func() {}, answer} {
			then()
			r.frame()
			r.ok(errors.Join(r.WaitIdle(), r.Validate()))
			if _, after := r.Budgets(); after.Used != before.Used {
				r.t.Errorf("ram holds %d bytes, and held %d before", after.Used, before.Used)
			}
		}
	})
}

func TestHungTilesDoNotKeepRAMFromACreate(t *testing.T) {
	onBothPathsInABubble(t, func(r *rig, atlas bool) {
		v, answer := r.stalling(atlas)
		defer answer()
		v.glance(leftHalf)
		b, err := r.NewBufferFrom(resmgr.BufferDesc{Size: 7 * MiB, Evictable: true}, bytes.NewReader(make([]byte, 7*MiB)))
		r.ok(err)
		r.ok(r.WaitResident(b))
	})
}

// Some tiles hang, some wait in staging, and some are leaving.
func TestCloseWithTilesOnTheirWay(t *testing.T) {
	onBothPathsInABubble(t, func(r *rig, atlas bool) {
		v, answer := r.stalling(atlas)
		v.glance(rightHalf)
		r.ok(r.Request(v.Texture, resmgr.Region{}))
		other := r.terrain(terrainDesc(4096, atlas))
		r.ok(r.Request(other.Texture, resmgr.Region{}))
		r.frame()
		time.Sleep(time.Second)
		wantError(r.t, r.Close(), resmgr.ErrLeaked)
		answer()
	})
}
