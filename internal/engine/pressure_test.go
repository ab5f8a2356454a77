package engine_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func TestPrefetchedResourcesGiveWayToThoseInUse(t *testing.T) {
	r := simRig(t, limited(4*MiB))
	ahead, shown := r.tiles(20, evictable("ahead", 256)), r.tiles(4, evictable("shown", 256))
	mesh, err := r.NewBuffer(resmgr.BufferDesc{Size: MiB, Usage: resmgr.Vertex, Evictable: true}, noise(1, MiB))
	r.ok(err)
	prefetch := func() {
		for _, a := range ahead {
			r.ok(r.Prefetch(a.Texture))
		}
	}
	var levels []int
	for range 50 {
		prefetch()
		levels = r.draw(shown...)
	}
	if slices.Max(levels) != 0 || r.Streaming() {
		t.Errorf("levels %v; streaming: %v", levels, r.Streaming())
	}
	r.ok(r.BeginFrame())
	prefetch()
	r.ok(r.use(mesh))
	r.ok(r.EndFrame())
}

func TestGeneratedMipsOfManyTimesTheBudget(t *testing.T) {
	testenv.Heavy(t)
	r := simRig(t, limited(4*MiB))
	desc := evictable("tile", 256)
	desc.GenerateMips = true
	var tiles []tile
	for i := range uint64(100) {
		tiles = append(tiles, tile{Texture: r.texture(desc, noise(i, 256*KiB))})
		if i%5 == 0 {
			r.frame()
		}
	}
	for at := 0; at < 100; at += 5 {
		r.sharp(tiles[at:][:5]...)
	}
}

func TestUnifiedUseAfterAReleaseInTheSameFrame(t *testing.T) {
	r := newRig(t, testdev.Sim(t, sim.Options{Layout: "apple-m1", Latency: 2}), resmgr.Options{Profile: budget.Profile{Unified: 16 * MiB}, SpillDir: t.TempDir()})
	old, err := r.NewBuffer(resmgr.BufferDesc{Size: 3 * MiB}, nil)
	r.ok(err)
	data := noise(1, 2*MiB)
	mesh, err := r.NewBufferFrom(resmgr.BufferDesc{Size: 2 * MiB, Usage: resmgr.Vertex, Evictable: true}, bytes.NewReader(data))
	r.ok(err)
	var tiles []tile
	for range 20 {
		tiles = append(tiles, r.tiles(2, evictable("tile", 256))...)
		r.frame(old)
	}
	r.settled(tiles...)
	r.is(mesh, resmgr.Evicted)
	r.ok(r.BeginFrame())
	r.ok(r.Release(old))
	r.ok(r.use(mesh))
	r.ok(r.EndFrame())
	r.holds(mesh, data)
}

func TestStreamingWithoutFramesOnALateDevice(t *testing.T) {
	r := simRig(t, limited(4*MiB))
	tiles := r.tiles(20, evictable("tile", 256))
	last := tiles[19].Texture
	for n := 0; n == 0 || r.Streaming(); n++ {
		if n == 100 {
			t.Fatal("streaming never rests")
		}
		r.ok(r.use(last))
		r.ok(r.Flush())
		r.AwaitLoads()
	}
	r.is(last, resmgr.Ready)
}

func TestWriteThatCannotFitDoesNotThrash(t *testing.T) {
	r := simRig(t, limited(4*MiB))
	r.buffer("fixed", noise(1, 3*MiB))
	mesh, err := r.NewBuffer(resmgr.BufferDesc{Size: 256 * KiB, Usage: resmgr.Vertex, Evictable: true}, noise(2, 256*KiB))
	r.ok(err)
	large, texel := r.tiles(1, evictable("large", 512))[0], []byte{1, 2, 3, 4}
	r.ok(r.WriteTexture(large.Texture, resmgr.Region{Width: 1, Height: 1}, texel, 0))
	for range 20 {
		r.frame(mesh, large.Texture)
		r.AwaitLoads()
	}
	evicted := r.Snapshot().Transfers.Evicted
	if r.frame(mesh, large.Texture); r.Streaming() || r.Snapshot().Transfers.Evicted != evicted {
		t.Error("it evicts in every frame")
	}
	r.is(large.Texture, resmgr.Partial)
	r.limit = 8 * MiB
	r.ok(r.SetProfile(limited(r.limit).Profile))
	r.sharp(large)
	r.holds(large.Texture, slices.Concat(texel, large.pixels[4:]))
}

func TestRefusalNamesTheDriversCeiling(t *testing.T) {
	r := simRig(t, limited(64*MiB))
	r.sharp(r.tiles(2, evictable("tile", 512))...)
	r.spy.Fail(func(call string, _ int) error {
		if call == "Allocate" || call == "CreateDedicated" {
			return device.ErrOutOfMemory
		}
		return nil
	})
	r.buffer("first", noise(1, 2*MiB))
	r.spy.Fail(nil)
	large := resmgr.BufferDesc{Size: 16 * MiB}
	_, err := r.NewBuffer(large, nil)
	wantError(t, err, resmgr.ErrOverBudget, "the driver ran out at")
	r.ok(r.SetProfile(limited(64 * MiB).Profile))
	_, err = r.NewBuffer(large, nil)
	r.ok(err)
}

func TestFrameDataAndTrackedObjectsEvict(t *testing.T) {
	onEach(t, limited(8*MiB), func(t *testing.T, r *rig) {
		r.settled(r.tiles(100, evictable("tile", 128))...)
		swapchain, err := r.TrackBuffer(resmgr.BufferDesc{Size: 2 * MiB})
		r.ok(err)
		r.is(swapchain, resmgr.Pending)
		r.ok(r.BeginFrame())
		r.is(swapchain, resmgr.Ready)
		_, err = r.FrameData(make([]byte, MiB))
		r.ok(errors.Join(err, r.EndFrame()))
		if s := r.Snapshot(); !s.Fits || s.Resources[0].Bytes != 2*MiB {
			t.Errorf("%+v, %+v", s.Budgets, s.Resources[0])
		}
	})
}

func TestAcceptedResourceThatDoesNotFitKeepsItsContent(t *testing.T) {
	r := simRig(t, limited(8*MiB))
	tiles := r.tiles(20, evictable("tile", 256))
	r.settled(tiles...)
	late, want := r.buffer("late", noise(1, 5*MiB)), noise(1, 5*MiB)
	// Before the render thread makes room for it, a smaller budget takes that room away.
	r.limit = 8 * MiB
	r.ok(r.SetProfile(limited(4 * MiB).Profile))
	r.sharp(tiles[:4]...)
	r.is(late, resmgr.Pending)
	wantError(t, r.use(late), resmgr.ErrOverBudget, `"late"`)
	r.sharp(tiles[:4]...)
	r.ok(r.SetProfile(limited(8 * MiB).Profile))
	r.settled()
	r.is(late, resmgr.Ready)
	r.holds(late, want)
}

func TestCreateInPlaceOfOneThatDidNotFit(t *testing.T) {
	r := simRig(t, limited(8*MiB))
	r.settled(r.tiles(20, evictable("tile", 256))...)
	large := r.buffer("large", noise(1, 6*MiB))
	r.ok(r.SetProfile(limited(4 * MiB).Profile))
	r.limit = 8 * MiB
	r.settled()
	r.is(large, resmgr.Pending)

	r.ok(r.Release(large))
	small := r.buffer("small", noise(2, 2*MiB))
	r.is(small, resmgr.Pending)
	r.settled()
	r.is(small, resmgr.Ready)
}

func TestOnePassingOutOfMemoryRefusesNothingLater(t *testing.T) {
	r := simRig(t, limited(64*MiB))
	r.sharp(r.tiles(2, evictable("tile", 512))...)
	refusals := 1
	r.spy.Fail(func(call string, _ int) error {
		if call == "CreateDedicated" && refusals > 0 {
			refusals--
			return device.ErrOutOfMemory
		}
		return nil
	})
	r.frame(r.buffer("first", noise(1, MiB)))
	large, err := r.NewBuffer(resmgr.BufferDesc{Size: 16 * MiB, Evictable: true}, nil)
	r.ok(err)
	r.frame(large)
}

func TestUnifiedCreateEvictsForItsContent(t *testing.T) {
	testenv.Heavy(t)
	plain := bytes.Repeat([]byte{0, 255, 0, 255}, 768*768) // it filters to itself
	filtered := square("filtered", 768)
	filtered.Levels, filtered.GenerateMips = 2, true
	chain := noise(1, contentSize(evictable("", 768)))
	for name, c := range map[string]struct {
		desc        resmgr.TextureDesc
		given, want []byte
	}{
		"fixed":     {square("fixed", 768), chain[:len(plain)], chain[:len(plain)]},
		"filtered":  {filtered, plain, slices.Concat(plain, plain[:len(plain)/4])},
		"evictable": {evictable("evictable", 768), chain, chain},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, testdev.Sim(t, sim.Options{Layout: "apple-m1", Latency: 2}), resmgr.Options{Profile: budget.Profile{Unified: 16 * MiB}, SpillDir: t.TempDir()})
			var tiles []tile
			for range 56 {
				tiles = append(tiles, r.tiles(1, evictable("tile", 256))...)
				r.frame()
			}
			for _, fromSource := range []bool{false, true} {
				r.settled(tiles...)
				if vram, ram := r.Budgets(); 16*MiB-vram.Used-ram.Used >= uint64(len(plain)) {
					t.Fatalf("the content would fit anyway: %+v, %+v", vram, ram)
				}
				create := func() resmgr.Texture {
					if !fromSource {
						return r.texture(c.desc, c.given)
					}
					tex, err := r.NewTextureFrom(c.desc, bytes.NewReader(c.given))
					r.ok(err)
					return tex
				}
				r.ok(r.Release(create()))
				tex := create()
				r.frame(tex)
				r.holds(tex, c.want)
				r.ok(r.Release(tex))
			}
			if s := r.Snapshot(); !s.Fits || r.Parked() != 0 {
				t.Errorf("%+v, and %d are parked", s.Budgets, r.Parked())
			}
		})
	}
}

func TestProfileSwapKeepsTheOrderOfUses(t *testing.T) {
	r := simRig(t, limited(8*MiB))
	tiles := r.tiles(8, evictable("tile", 256))
	r.sharp(tiles...)
	r.sharp(tiles[0])
	r.ok(r.SetProfile(limited(3 * MiB).Profile))
	b, err := r.NewBuffer(resmgr.BufferDesc{Size: 3 * MiB / 2}, nil)
	r.ok(err)
	r.ok(r.use(b)) // before the next frame, so only what the last did not use can go
	r.is(tiles[0].Texture, resmgr.Ready)
}
