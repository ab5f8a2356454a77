package engine_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/pixel"
)

// TestUploaders runs the tests of content again, on devices that upload apart from their main queues.
func TestUploaders(t *testing.T) {
	eachDevice = testdev.EachUploading
	defer func() { eachDevice = testdev.Each }()
	t.Run("EveryShapeReadsBack", TestEveryShapeReadsBack)
	t.Run("CallersBytesAreCopied", TestCallersBytesAreCopied)
	t.Run("RegionWriteWithPitch", TestRegionWriteWithPitch)
	t.Run("MappedBuffer", TestMappedBufferPassesBytesBothWays)
	t.Run("ResizeBuffer", TestResizeBuffer)
	t.Run("GeneratedMips", TestGeneratedMips)
	t.Run("MovedTextureIsListedAndKeepsEveryLevel", TestMovedTextureIsListedAndKeepsEveryLevel)
	t.Run("WriteToAnEvictedTexture", TestWriteToAnEvictedTexture)
	t.Run("CloseAmidCreates", TestCloseAmidCreates)
	t.Run("Streaming", func(t *testing.T) { streamThroughUploaders(t, true) })
	if !testing.Short() {
		t.Run("AgainstTheModel", TestAgainstTheModel)
	}
}

func TestUploadersOnOtherDrivers(t *testing.T) {
	testenv.Heavy(t)
	realdriver.EachSoftware(t, TestUploaders)
}

func TestUploadersOnRADV(t *testing.T) {
	testenv.Heavy(t)
	realdriver.On(t, "navi21", func(t *testing.T) { streamThroughUploaders(t, false) })
}

// streamThroughUploaders streams textures that must be cut into pieces, and some of which every family shares.
func streamThroughUploaders(t *testing.T, executes bool) {
	testdev.EachUploading(t, func(t *testing.T, dev *device.Device) {
		opts := limited(8 * MiB)
		opts.StagingSize = 512 * KiB
		r, desc := newRig(t, dev, opts), evictable("tile", 256)
		world := r.tiles(20, desc)
		desc.Usage = resmgr.Concurrent
		world = append(world, r.tiles(20, desc)...)
		r.ok(r.Flush())
		created := r.spy.Counts().Uploads
		for _, view := range [][]tile{world[32:], world[:8], world[16:24]} {
			if r.sharp(view...); executes {
				r.holds(view[0].Texture, view[0].pixels)
			}
		}
		// A queue that copies whole levels only leaves those that are larger than its staging to the main one.
		if streamed := r.spy.Counts().Uploads - created; realdriver.Current() != "noncoherent" && (created != len(world) || streamed < 16) {
			t.Errorf("%d creates and %d upgrades went by the uploaders", created, streamed)
		}
	})
}

// inBubble runs a test on a simulator with a transfer queue, in which synctest.Wait lets the uploads get as far as they can.
func inBubble(t *testing.T, opts resmgr.Options, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, newRig(t, testdev.Sim(t, sim.Options{Latency: 2, TransferQueue: true}), opts))
	})
}

// stallTransfers keeps the transfer queue from finishing anything, until the result is called.
func (r *rig) stallTransfers() (resume func()) {
	gate := make(chan struct{})
	r.spy.Fail(func(call string, _ int) error {
		if call == "WaitTransfer" {
			<-gate
		}
		return nil
	})
	resume = sync.OnceFunc(func() {
		close(gate)
		synctest.Wait()
	})
	r.t.Cleanup(resume)
	return resume
}

func TestFramesDoNotWaitForUploadsThatTheyDoNotUse(t *testing.T) {
	inBubble(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		resume, pixels := r.stallTransfers(), noise(1, 16*16*4)
		tex := r.texture(square("late", 16), pixels)
		r.ok(r.WriteTexture(tex, resmgr.Region{Width: 16, Height: 1}, make([]byte, 64), 0))
		clear(pixels[:64])
		for range 5 {
			r.frame()
		}
		_, err := r.PeekTexture(tex)
		wantError(t, err, resmgr.ErrPending, "no native object yet")
		if r.is(tex, resmgr.Pending); r.spy.Counts().Ops != 0 {
			t.Errorf("the main queue was given %d operations", r.spy.Counts().Ops)
		}
		resume()
		r.is(tex, resmgr.Ready)
		r.frame()
		if changed, _ := r.Changed(); !slices.Equal(changed, []resmgr.Texture{tex}) {
			t.Errorf("Changed lists %v", changed)
		}
		r.holds(tex, pixels)
	})
}

func TestUseLeavesItToTheDeviceToWaitForAnUpload(t *testing.T) {
	inBubble(t, resmgr.Options{AlwaysStage: true}, func(_ *testing.T, r *rig) {
		r.stallTransfers()
		data := noise(1, 100)
		b := r.buffer("needed", data)
		r.frame(b)
		r.holds(b, data)
	})
}

func TestPeekGivesTheReplacementOfWhatWasHandedOut(t *testing.T) {
	inBubble(t, resmgr.Options{Bindless: true}, func(_ *testing.T, r *rig) {
		tex := r.texture(square("placeholder", 1), nil)
		r.frame(tex)
		r.stallTransfers()
		r.ok(r.ReplaceTexture(tex, r.texture(square("loaded", 16), noise(1, 1024))))
		r.frame()
		_, err := r.PeekTexture(tex)
		r.ok(err)
	})
}

func TestAnUpgradeIsInstalledOnceItHasArrived(t *testing.T) {
	opts := limited(4 * MiB)
	opts.StagingSize = 4 * MiB // so that an upgrade is sent without a wait
	inBubble(t, opts, func(t *testing.T, r *rig) {
		world := r.tiles(20, evictable("tile", 256))
		last := world[len(world)-1]
		r.is(last.Texture, resmgr.Evicted)
		r.ok(r.Flush())
		resume := r.stallTransfers()
		for range 20 {
			r.frame(last.Texture)
			synctest.Wait()
		}
		if r.is(last.Texture, resmgr.Evicted); r.spy.Counts().Uploads != len(world)+1 {
			t.Errorf("%d uploads were sent", r.spy.Counts().Uploads)
		}
		resume()
		r.frame()
		r.is(last.Texture, resmgr.Ready)
		r.holds(last.Texture, last.pixels)
	})
}

func TestWhatIsReleasedOutlivesItsUpload(t *testing.T) {
	inBubble(t, resmgr.Options{Timeout: time.Second}, func(t *testing.T, r *rig) {
		before, resume := r.spy.Counts().LiveObjects, r.stallTransfers()
		sent := r.texture(square("sent", 16), noise(1, 1024))
		synctest.Wait()
		r.ok(r.Release(r.texture(square("waiting", 16), noise(2, 1024))))
		r.ok(r.Release(sent))
		r.frame()
		r.frame()
		wantError(t, r.BeginFrame(), device.ErrTimeout, "upload")
		if live := r.spy.Counts().LiveObjects - before; live != 1 {
			t.Errorf("%d textures are alive, and the transfer queue uses one", live)
		}
		resume()
		r.frame()
		if c := r.spy.Counts(); c.LiveObjects != before || c.Uploads != 1 {
			t.Errorf("at the end: %+v", c)
		}
	})
}

func TestAFailedUploadIsTriedAgain(t *testing.T) {
	inBubble(t, resmgr.Options{StagingSize: 64 * KiB}, func(t *testing.T, r *rig) {
		r.spy.Fail(func(call string, n int) error {
			if call == "SubmitTransfer" && n > 8 {
				return device.ErrOutOfMemory
			}
			return nil
		})
		pixels := noise(1, 128*128*4)
		tex := r.texture(square("cut short", 128), pixels)
		synctest.Wait()
		r.frame()
		wantError(t, r.use(tex), device.ErrOutOfMemory, "cut short")
		r.spy.Fail(nil)
		r.holds(tex, pixels)
	})
}

func TestFlushFreesTheRAMOfUploadsThatWasRefused(t *testing.T) {
	opts := resmgr.Options{Profile: budget.Profile{RAM: budget.Budget{Limit: MiB}}, StagingSize: 64 * KiB}
	inBubble(t, opts, func(t *testing.T, r *rig) {
		r.spy.Fail(func(call string, _ int) error {
			if call == "SubmitTransfer" {
				time.Sleep(time.Millisecond)
			}
			return nil
		})
		r.ok(r.BeginFrame())
		desc, pixels := square("large", 400), noise(1, 400*400*4)
		r.texture(desc, pixels)
		if _, err := r.NewTexture(desc, pixels); !errors.Is(err, resmgr.ErrBacklog) {
			t.Fatalf("the second gave %v", err)
		}
		r.ok(r.Flush())
		r.holds(r.texture(desc, pixels), pixels)
		r.ok(r.EndFrame())
	})
}

func TestUploadsKeepRAMForAWhileUnlessItHasALimit(t *testing.T) {
	for limit, want := range map[uint64]int{0: 4 * MiB, 64 * MiB: 0} {
		opts := resmgr.Options{Profile: budget.Profile{RAM: budget.Budget{Limit: limit}}, StagingSize: 6 * MiB}
		inBubble(t, opts, func(t *testing.T, r *rig) {
			r.frame()
			before := hostmem.Mapped()
			for seed := range uint64(3) {
				r.texture(square("larger than the ring", 1024), noise(seed, 4*MiB))
				r.ok(r.Flush())
			}
			kept := hostmem.Mapped() - before
			for range 121 {
				r.frame()
			}
			if later := hostmem.Mapped() - before; kept != want || later != 0 {
				t.Errorf("under a limit of %d, %d bytes were kept, and later %d", limit, kept, later)
			}
		})
	}
}

func TestWhatATransferQueueCannotDoStaysOnTheMainOne(t *testing.T) {
	inBubble(t, resmgr.Options{StagingSize: 64 * KiB}, func(t *testing.T, r *rig) {
		for _, c := range []struct {
			name    string
			desc    resmgr.TextureDesc
			uploads int
		}{
			{"bands of rows", resmgr.TextureDesc{Format: pixel.RGBA8, Width: 100, Height: 99}, 1},
			{"bands of blocks", resmgr.TextureDesc{Format: pixel.BC7, Width: 202, Height: 202}, 1},
			{"layers", resmgr.TextureDesc{Format: pixel.RGBA8, Width: 20, Height: 20, Layers: 31}, 1},
			{"slabs of slices", resmgr.TextureDesc{Format: pixel.RGBA8, Width: 20, Height: 20, Depth: 31}, 1},
			{"too wide for a band", resmgr.TextureDesc{Format: pixel.RGBA8, Width: 2000, Height: 8}, 0},
			{"too large for a slab", resmgr.TextureDesc{Format: pixel.RGBA8, Width: 64, Height: 64, Depth: 4}, 0},
			{"depth", resmgr.TextureDesc{Format: pixel.D16, Width: 8, Height: 8}, 0},
		} {
			c.desc.Depth, c.desc.Layers, c.desc.Levels = max(c.desc.Depth, 1), max(c.desc.Layers, 1), 1
			before, pixels := r.spy.Counts().Uploads, noise(1, contentSize(c.desc))
			r.holds(r.texture(c.desc, pixels), pixels)
			if got := r.spy.Counts().Uploads - before; got != c.uploads {
				t.Errorf("%s: the transfer queue had %d uploads, want %d", c.name, got, c.uploads)
			}
			r.ok(r.WaitIdle())
		}
	})
}
