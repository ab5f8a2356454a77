package engine_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/pixel"
)

// seeded is a movable resource whose content is noise(seed, size).
type seeded struct {
	handle resmgr.Resource
	seed   uint64
	size   int
}

func (r *rig) movableBuffer(seed uint64, size int) seeded {
	b, err := r.NewBuffer(resmgr.BufferDesc{Size: uint64(size), Usage: resmgr.Vertex, Movable: true}, noise(seed, size))
	r.ok(err)
	return seeded{b, seed, size}
}

func (r *rig) movableTexture(seed uint64, width, height int) seeded {
	desc := resmgr.TextureDesc{Format: pixel.RGBA8, Width: width, Height: height, Depth: 1, Layers: 1, Levels: pixel.MaxLevels(width, height, 1), Movable: true}
	size := contentSize(desc)
	return seeded{r.texture(desc, noise(seed, size)), seed, size}
}

// rest runs frames until nothing has moved for some, and returns how many that took.
func (r *rig) rest(allowance uint64) (frames int) {
	r.t.Helper()
	for quiet := 0; quiet < 6; frames++ {
		before := r.Snapshot().Transfers.Moved
		r.frame()
		moved := r.Snapshot().Transfers.Moved - before
		if quiet++; moved > 0 {
			quiet = 0
		}
		if moved > allowance || frames > 500 {
			r.t.Fatalf("frame %d moved %d bytes", frames, moved)
		}
	}
	return frames
}

func TestDefragmentationComesWithinOneBlock(t *testing.T) {
	testenv.Heavy(t)
	const block = 16 * MiB
	onEach(t, resmgr.Options{BlockSize: block, StagingSize: 4 * MiB}, func(t *testing.T, r *rig) {
		if r.Snapshot().Device.API == "opengl" {
			return // its textures are dedicated; TestMovesAmidOtherGoroutines moves its buffers
		}
		rng := rand.New(rand.NewPCG(1, 1))
		var live []seeded
		for i := range uint64(10_000) {
			if size := int(256 * math.Pow(3200, rng.Float64())); i%4 == 0 {
				live = append(live, r.movableTexture(i, 16<<rng.IntN(6), 16<<rng.IntN(6)))
			} else {
				live = append(live, r.movableBuffer(i, size))
			}
			if i%20 == 0 {
				r.ok(r.Flush())
			}
		}
		rng.Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
		for _, s := range live[3000:] {
			r.ok(r.Release(s.handle))
		}
		live = live[:3000]
		measure := func() (reserved, bytes uint64) {
			s := r.Snapshot()
			for _, res := range s.Resources {
				bytes += res.Bytes
			}
			return s.Heaps[0].Reserved - s.Heaps[0].Staging, bytes
		}
		r.ok(r.WaitIdle())
		before, _ := measure()
		frames := r.rest(16 * MiB)
		reserved, bytes := measure()
		t.Logf("%.1f MiB live: %d MiB reserved fell to %d MiB in %d frames", float64(bytes)/MiB, before/MiB, reserved/MiB, frames)
		if bytes < 256*MiB || reserved > bytes+block+bytes/20 {
			t.Fail()
		}
		for _, s := range live {
			r.holds(s.handle, noise(s.seed, s.size))
		}
		r.ok(r.Validate())
		for _, s := range live {
			r.ok(r.Release(s.handle))
		}
	})
}

func TestMovedTextureIsListedAndKeepsEveryLevel(t *testing.T) {
	onEach(t, resmgr.Options{BlockSize: 4 * MiB}, func(t *testing.T, r *rig) {
		if r.Snapshot().Device.API == "opengl" {
			return
		}
		var holes []seeded
		fill := func(n int) {
			for range n {
				holes = append(holes, r.movableBuffer(0, MiB))
			}
		}
		stays := r.movableBuffer(1, MiB)
		fill(4)
		tex := r.movableTexture(2, 256, 256)
		fixed := r.texture(square("fixed", 8), nil)
		second, err := r.RetainTexture(tex.handle.(resmgr.Texture))
		r.ok(err)
		old, err := r.UseTexture(second)
		r.ok(err)
		for _, s := range holes {
			r.ok(r.Release(s.handle))
		}
		r.ok(r.WaitIdle())

		r.ok(r.BeginFrame())
		textures, buffers := r.Changed()
		if len(textures) != 2 || !slices.Contains(textures, second) || slices.Contains(textures, fixed) || len(buffers) != 0 {
			t.Errorf("changed: %v, %v", textures, buffers)
		}
		if now, err := r.UseTexture(second); err != nil || now.Image == old.Image || now.Serial == old.Serial {
			t.Errorf("%+v, %v; it was %+v", now, err, old)
		}
		r.ok(r.EndFrame())
		r.ok(r.BeginFrame())
		if textures, _ := r.Changed(); len(textures) != 0 {
			t.Errorf("listed again: %v", textures)
		}
		r.holds(second, noise(2, tex.size))
		r.holds(stays.handle, noise(1, MiB))
	})
}

func TestMovesAmidOtherGoroutines(t *testing.T) {
	opts := resmgr.Options{BlockSize: 256 * KiB, MoveBytesPerFrame: 64 * KiB}
	onEach(t, opts, func(t *testing.T, r *rig) {
		if r.Snapshot().Device.API == "vulkan" { // only a separate buffer is made with the lock released
			r = newRig(t, vulkanWith(t, vulkan.Options{SeparateBuffers: true}), opts)
		}
		var live []seeded
		for i := range uint64(2000) {
			live = append(live, r.movableBuffer(i, 5000))
		}
		for i := range 1000 {
			r.ok(r.Release(live[2*i+1].handle))
			live[i] = live[2*i]
		}
		live = live[:1000]

		// Each time the render thread is making the new object of a move, another
		// goroutine replaces or rewrites some buffers, now and then that very one.
		var mu sync.Mutex
		rng, turn := rand.New(rand.NewPCG(1, 1)), make(chan struct{})
		var wg sync.WaitGroup
		wg.Go(func() {
			for range turn {
				for range 20 {
					s := &live[rng.IntN(len(live))]
					if s.seed = rng.Uint64(); s.seed%4 == 0 {
						r.ok(r.Release(s.handle))
						*s = r.movableBuffer(s.seed, 5000)
					} else {
						r.ok(r.WriteBuffer(s.handle.(resmgr.Buffer), 0, noise(s.seed, 5000)))
					}
				}
				turn <- struct{}{}
			}
		})
		turns := 0
		r.spy.Fail(func(call string, _ int) error {
			if call == "Create" && mu.TryLock() {
				defer mu.Unlock()
				if turns++; turns < 600 {
					turn <- struct{}{}
					<-turn
				}
			}
			return nil
		})
		r.rest(64 * KiB)
		r.spy.Fail(nil)
		close(turn)
		wg.Wait()
		if s := r.Snapshot(); s.Transfers.Moved < MiB || turns < 200 {
			t.Errorf("only %d bytes moved, in %d turns", s.Transfers.Moved, turns)
		}
		for _, s := range live {
			r.holds(s.handle, noise(s.seed, s.size))
		}
	})
}

func TestUseGivesAReplacementInTheSameFrame(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	wall, loaded := r.texture(square("wall", 1), noise(1, 4)), r.texture(square("loaded", 16), noise(2, 1024))
	r.frame(wall, loaded)
	r.ok(r.BeginFrame())
	want, err := r.UseTexture(loaded)
	r.ok(err)
	r.ok(r.ReplaceTexture(wall, loaded))
	if got, err := r.UseTexture(wall); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	r.ok(r.EndFrame())
}

func TestReplace(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		grey := square("wall", 1)
		grey.Immutable = true
		wall, sharer := r.texture(grey, noise(1, 4)), r.texture(grey, noise(1, 4))
		retained, err := r.RetainTexture(wall)
		r.ok(err)
		r.frame(wall, sharer, retained)

		loaded := r.texture(square("loaded", 16), noise(2, 1024))
		wantError(t, r.ReplaceTexture(wall, wall), resmgr.ErrInvalid)
		r.ok(r.ReplaceTexture(wall, loaded))
		wantError(t, r.Release(loaded), resmgr.ErrStaleHandle)
		r.ok(r.BeginFrame())
		if changed, _ := r.Changed(); len(changed) != 2 || !slices.Contains(changed, wall) || !slices.Contains(changed, retained) {
			t.Errorf("changed: %v", changed)
		}
		if desc, _ := r.DescribeTexture(retained); desc.Name != "wall" || desc.Width != 16 {
			t.Errorf("%+v", desc)
		}
		r.holds(retained, noise(2, 1024))
		r.holds(sharer, noise(1, 4))

		buf := r.buffer("b", noise(3, 8))
		r.ok(r.use(buf))
		r.ok(r.ReplaceBuffer(buf, r.buffer("larger", noise(4, 800))))
		r.holds(buf, noise(4, 800))
		for _, res := range []resmgr.Resource{wall, sharer, retained, buf} {
			r.ok(r.Release(res))
		}
		r.ok(r.Close())
	})
}
