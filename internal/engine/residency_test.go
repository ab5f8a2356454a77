package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

func TestWorldOfFourTimesTheBudget(t *testing.T) {
	testenv.Heavy(t)
	for name, sides := range map[string][]int{"shared blocks": {128}, "dedicated": {256}, "mixed": {64, 128, 512}} {
		t.Run(name, func(t *testing.T) {
			onEach(t, limited(12*MiB), func(_ *testing.T, r *rig) {
				var world []tile
				for _, side := range sides {
					world = append(world, r.tiles(48*MiB/len(sides)/contentSize(evictable("", side)), evictable("tile", side))...)
				}
				rand.New(rand.NewPCG(1, 1)).Shuffle(len(world), func(i, j int) { world[i], world[j] = world[j], world[i] })
				view := len(world) / 16
				for at := 0; at+view <= len(world); at += max(view/8, 1) {
					r.draw(world[at : at+view]...)
					r.draw(world[at : at+view]...)
				}
				r.sharp(world[:view]...)
				r.sharp(world[view : 2*view]...)
				for i := 0; i < len(world); i += max(view/4, 1) {
					r.holds(world[i].Texture, world[i].pixels)
				}
			})
		})
	}
}

func TestUseOfAnEvictedTextureDoesNotWait(t *testing.T) {
	r := simRig(t, limited(4*MiB))
	r.sharp(r.tiles(20, evictable("first", 256))[:8]...)
	desc, gate := evictable("late", 256), make(chan struct{}, 1)
	pixels := noise(99, contentSize(desc))
	gate <- struct{}{}
	tex, err := r.NewTextureFrom(desc, gatedSource{bytes.NewReader(pixels), gate})
	r.ok(err)
	r.is(tex, resmgr.Evicted)
	for range 20 {
		r.frame(tex)
	}
	if native, err := r.UseTexture(tex); err != nil || native.Level != 3 || !r.Streaming() {
		t.Errorf("%+v, %v; want the tail, while the rest is read", native, err)
	}
	close(gate)
	r.sharp(tile{Texture: tex})
	r.holds(tex, pixels)
}

type gatedSource struct {
	resmgr.Source
	gate chan struct{}
}

func (g gatedSource) ReadAt(p []byte, offset int64) (int, error) {
	<-g.gate
	return g.Source.ReadAt(p, offset)
}

func TestOvercommittedFrameSettlesWithoutFlicker(t *testing.T) {
	testenv.Heavy(t)
	for _, side := range []int{128, 256} {
		onEach(t, limited(8*MiB), func(t *testing.T, r *rig) {
			all := r.tiles(24*MiB/contentSize(evictable("", side)), evictable("tile", side))
			rest := r.settled(all...)
			if slices.Max(rest) == 0 || slices.Max(rest)-slices.Min(rest) > 1 {
				t.Errorf("side %d: the shortage is not shared: %v", side, rest)
			}
			uploaded := r.Snapshot().Transfers.Uploaded
			for range 300 {
				if levels := r.draw(all...); !slices.Equal(levels, rest) {
					t.Fatalf("side %d: %v became %v", side, rest, levels)
				}
			}
			if now := r.Snapshot().Transfers.Uploaded; now != uploaded {
				t.Errorf("%d more bytes were uploaded", now-uploaded)
			}
			r.holds(all[0].Texture, all[0].pixels)
			r.sharp(all[:len(all)/5]...)
		})
	}
}

func TestPriorityAndHints(t *testing.T) {
	r := simRig(t, limited(8*MiB))
	hero := evictable("hero", 256)
	hero.Priority = 1
	crowd, heroes := r.tiles(30, evictable("crowd", 256)), r.tiles(16, hero)
	if levels := r.settled(slices.Concat(heroes, crowd)...); slices.Max(levels[:16]) != 0 || slices.Max(levels) == 0 {
		t.Errorf("levels %v", levels)
	}
	for _, h := range heroes {
		r.ok(r.Hint(h.Texture, 2))
	}
	if levels := r.settled(slices.Concat(heroes, crowd[:20])...); slices.Max(levels[:16]) != 2 || slices.Max(levels[16:]) != 0 {
		t.Errorf("with hints, levels %v", levels)
	}
}

func TestTexturesThatCannotShrinkAreSkipped(t *testing.T) {
	onEach(t, limited(4*MiB), func(_ *testing.T, r *rig) {
		flat, mipped := evictable("flat", 256), evictable("mipped", 256)
		flat.Levels, mipped.Levels = 1, 5
		flats, mips := r.tiles(10, flat), r.tiles(2, mipped)
		r.sharp(mips...)
		large := r.buffer("large", noise(1, 1200*KiB))
		r.is(large, resmgr.Pending)
		r.holds(large, noise(1, 1200*KiB))
		if s := r.Snapshot(); s.Transfers.Evicted == 0 {
			r.t.Error("nothing was evicted")
		}
		for _, f := range flats {
			r.is(f.Texture, resmgr.Ready)
		}
	})
}

func TestFixedResourcesPushEvictableOnesOut(t *testing.T) {
	testenv.Heavy(t)
	onEach(t, limited(16*MiB), func(t *testing.T, r *rig) {
		tiles := r.tiles(200, evictable("tile", 128))
		r.settled(tiles...)
		var fixed []resmgr.Resource
		for i, size := range []int{5 * MiB, 3 * MiB, 100 * KiB, 100 * KiB, 2 * MiB, 300} {
			fixed = append(fixed, r.buffer("mesh", noise(uint64(i), size)))
		}
		_, err := r.NewBuffer(resmgr.BufferDesc{Size: 6 * MiB}, nil)
		wantError(t, err, resmgr.ErrOverBudget, "pins, mip tails")
		r.frame(fixed...)
		r.holds(fixed[0], noise(0, 5*MiB))
		r.sharp(tiles[:20]...)
	})
}

func TestPinsAndPrefetch(t *testing.T) {
	r := simRig(t, limited(4*MiB))
	tiles := r.tiles(40, evictable("tile", 256))
	r.ok(r.Prefetch(tiles[39].Texture))
	r.settled()
	r.is(tiles[39].Texture, resmgr.Ready)

	pinned := tiles[20:]
	for i, p := range pinned {
		if err := r.Pin(p.Texture); err != nil {
			wantError(t, err, resmgr.ErrOverBudget, "pins, mip tails")
			pinned = pinned[:i]
			break
		}
	}
	if len(pinned) < 9 || len(pinned) > 11 {
		t.Fatalf("%d could be pinned", len(pinned))
	}
	r.settled(tiles[:10]...)
	for _, p := range pinned {
		r.is(p.Texture, resmgr.Ready)
	}
	wantError(t, errors.Join(r.WaitResident(tiles[0].Texture), r.WaitResident(tiles[1].Texture), r.WaitResident(tiles[2].Texture)), resmgr.ErrOverBudget, "alone leave no more")
	for i, p := range pinned {
		if i%2 == 0 {
			r.ok(r.Unpin(p.Texture))
		} else {
			r.ok(r.Release(p.Texture))
		}
	}
	r.sharp(tiles[:10]...)
}

func TestWriteToAnEvictedTexture(t *testing.T) {
	onEach(t, limited(2*MiB), func(_ *testing.T, r *rig) {
		tiles := r.tiles(12, evictable("tile", 256))
		for round := range 2 {
			for i := range tiles {
				t, patch := &tiles[i], noise(uint64(round), 4)
				t.pixels = slices.Clone(t.pixels) // the old ones may be its Source
				r.ok(r.WriteTexture(t.Texture, resmgr.Region{X: round, Width: 1, Height: 1}, patch, 0))
				r.ok(r.WriteTexture(t.Texture, resmgr.Region{Level: 8}, patch, 0))
				copy(t.pixels[4*round:], patch)
				copy(t.pixels[len(t.pixels)-4:], patch)
			}
			r.settled()
		}
		for _, t := range tiles {
			r.holds(t.Texture, t.pixels)
		}
	})
}

type changingSource struct {
	data []byte
	err  error
}

func (s *changingSource) ReadAt(p []byte, offset int64) (int, error) {
	if s.data == nil {
		panic("no data")
	}
	return copy(p, s.data[offset:]), s.err
}

func TestSourceThatVanishesOrChanges(t *testing.T) {
	r := simRig(t, limited(2*MiB))
	others, desc := r.tiles(8, evictable("other", 256)), evictable("moody", 256)
	pixels := noise(99, contentSize(desc))
	src := &changingSource{data: pixels}
	tex, err := r.NewTextureFrom(desc, src)
	r.ok(err)
	for _, c := range []struct {
		source changingSource
		want   error
	}{{changingSource{pixels, os.ErrNotExist}, os.ErrNotExist}, {changingSource{data: noise(5, len(pixels))}, resmgr.ErrSourceChanged}, {}} {
		*src = c.source
		r.ok(r.Prefetch(tex))
		if levels := r.settled(tile{Texture: tex}, others[0]); !slices.Equal(levels, []int{3, 0}) {
			t.Errorf("levels %v", levels)
		}
		r.is(tex, resmgr.Failed)
		if f := r.Snapshot().Findings; len(f) != 1 || f[0].Kind != report.Unavailable || f[0].Names[0] != "moody" {
			t.Errorf("findings %+v", f)
		}
		if err := r.WaitResident(tex); err == nil || c.want != nil && !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
	*src = changingSource{data: pixels}
	r.holds(tex, pixels)
	r.holds(others[7].Texture, others[7].pixels)
}

type fullDisk struct {
	*os.File
	full atomic.Bool
}

func (d *fullDisk) WriteAt(p []byte, offset int64) (int, error) {
	if d.full.Load() {
		return 0, syscall.ENOSPC
	}
	return d.File.WriteAt(p, offset)
}

func TestCopiesSpillToDisk(t *testing.T) {
	opts := limited(2 * MiB)
	opts.Profile.RAM.Limit, opts.SpillDir = 2*MiB, t.TempDir()
	r := simRig(t, opts)
	var tiles []tile
	for range 10 {
		tiles = append(tiles, r.tiles(2, evictable("tile", 256))...)
		r.ok(r.Flush())
	}
	places := map[report.Place]int{}
	for _, res := range r.Snapshot().Resources {
		places[res.Where]++
	}
	if places[report.VRAM] == 0 || places[report.RAM] == 0 || places[report.Disk] <= 8 {
		t.Errorf("places %v", places)
	}
	for _, t := range tiles {
		r.holds(t.Texture, t.pixels)
	}
	if !r.Snapshot().Fits {
		t.Errorf("budgets %+v", r.Snapshot().Budgets)
	}
}

// busyDisk calls meanwhile, once, in the middle of a write.
type busyDisk struct {
	*os.File
	meanwhile func()
}

func (d *busyDisk) WriteAt(p []byte, offset int64) (int, error) {
	if meanwhile := d.meanwhile; meanwhile != nil {
		d.meanwhile = nil
		meanwhile()
	}
	return d.File.WriteAt(p, offset)
}

func TestAReleaseWhileOlderCopiesSpillHarmsNoOtherResource(t *testing.T) {
	opts := limited(2 * MiB)
	opts.Profile.RAM.Limit = 2 * MiB
	onEach(t, opts, func(t *testing.T, r *rig) {
		file, err := os.CreateTemp(t.TempDir(), "spill")
		r.ok(err)
		t.Cleanup(func() { _ = file.Close() })
		disk := &busyDisk{File: file}
		r.OpenSpillWith(func() (spill.File, error) { return disk, nil })

		desc := evictable("tile", 256)
		desc.Usage = resmgr.Storage // so that each eviction saves it
		var old, newcomers []resmgr.Texture
		for range 10 {
			old = append(old, r.texture(desc, noise(2, contentSize(desc))))
			r.ok(r.Flush())
		}
		var wanted resmgr.Texture
		disk.meanwhile = func() { // the newcomers take the places of the old in the Manager's tables
			for _, tex := range old {
				if tex != wanted {
					r.ok(r.Release(tex))
					newcomers = append(newcomers, r.texture(square("newcomer", 4), noise(1, 64)))
				}
			}
		}
		for i := 0; newcomers == nil; i++ {
			if i == 100 {
				t.Fatal("nothing has spilled")
			}
			wanted = old[i%len(old)]
			r.ok(r.WaitResident(wanted))
			r.frame(wanted)
		}
		for _, tex := range newcomers {
			r.holds(tex, noise(1, 64))
		}
	})
}

func TestFullDiskLosesNothing(t *testing.T) {
	opts := limited(2 * MiB)
	opts.Profile.RAM.Limit = 600 * KiB // room for an upload, and none for a copy
	dir := t.TempDir()                 // which must outlast the Manager
	r := simRig(t, opts)
	file, err := os.CreateTemp(dir, "")
	r.ok(err)
	disk := &fullDisk{File: file}
	r.OpenSpillWith(func() (spill.File, error) { return disk, nil })
	var tiles []tile
	for range 8 {
		r.seeds++
		pixels := noise(r.seeds, contentSize(evictable("", 256)))
		tiles = append(tiles, tile{r.texture(evictable("tile", 256), pixels), pixels})
		r.ok(r.Flush())
	}
	written := tiles[0]
	r.ok(r.WaitResident(written.Texture))
	r.ok(r.WriteTexture(written.Texture, resmgr.Region{Width: 1, Height: 1}, []byte{1, 2, 3, 4}, 0))
	copy(written.pixels, []byte{1, 2, 3, 4})

	disk.full.Store(true)
	_, err = r.NewTexture(evictable("refused", 256), written.pixels)
	wantError(t, err, syscall.ENOSPC, `"refused"`)
	r.settled(tiles[1:]...)
	r.is(written.Texture, resmgr.Ready)
	if f := r.Snapshot().Findings; len(f) != 1 || f[0].Kind != report.Unavailable {
		t.Errorf("findings %+v", f)
	}
	for _, t := range tiles {
		r.holds(t.Texture, t.pixels)
	}
}

func TestDriverOutOfMemoryEvictsAndRetries(t *testing.T) {
	r := simRig(t, limited(64*MiB))
	tiles := r.tiles(16, evictable("tile", 512))
	r.sharp(tiles...)
	r.spy.Fail(func(call string, _ int) error {
		if (call == "Allocate" || call == "CreateDedicated") && r.spy.Counts().DeviceBytes > 19*MiB {
			return device.ErrOutOfMemory
		}
		return nil
	})
	mesh := r.buffer("mesh", noise(1, 4*MiB))
	r.holds(mesh, noise(1, 4*MiB))
	r.sharp(tiles[:8]...)
	if s := r.Snapshot(); s.Transfers.Evicted == 0 || s.Resources[0].Name != "mesh" || s.Resources[0].Where != report.VRAM {
		t.Errorf("%+v, %+v", s.Transfers, s.Resources[0])
	}
}

func TestPressureAndPingPong(t *testing.T) {
	var told []resmgr.Pressure
	opts := limited(2 * MiB)
	opts.OnPressure = func(p resmgr.Pressure) { told = append(told, p) }
	r := simRig(t, opts)
	tiles := r.tiles(2, evictable("tile", 256))
	if r.sharp(tiles...); len(told) != 0 {
		t.Errorf("told %+v", told)
	}
	tiles = append(tiles, r.tiles(6, evictable("tile", 256))...)
	for i := range 10 {
		r.sharp(tiles[i%2*4:][:4]...)
	}
	if s := r.Snapshot(); len(told) == 0 || told[0].Evicted == 0 || len(s.Findings) == 0 || s.Findings[0].Kind != report.PingPong {
		t.Errorf("told %+v; findings %+v", told, s.Findings)
	}

	// Two sets that alternate frame by frame, and do not fit together, must not keep the bus busy.
	before := r.Snapshot().Transfers.Uploaded
	for i := range 1000 {
		r.draw(tiles[i%2*4:][:4]...)
	}
	if sent := (r.Snapshot().Transfers.Uploaded - before) / uint64(len(tiles[0].pixels)); sent > 100 {
		t.Errorf("%d textures were uploaded in 1,000 frames", sent)
	}
}

func TestUploadsKeepToTheFramesAllowance(t *testing.T) {
	opts := limited(8 * MiB)
	opts.Profile.UploadPerFrame = 200 * KiB
	r := simRig(t, opts)
	tiles := r.tiles(200, evictable("tile", 128))
	r.settled()
	most := uint64(0)
	for range 100 {
		r.draw(tiles[150:]...)
		most = max(most, r.Snapshot().Transfers.LastFrame)
	}
	if r.sharp(tiles[150:]...); most < 100*KiB || most > 200*KiB {
		t.Errorf("%d bytes in a frame", most)
	}
}

// evictionWorkload has the GPU and the host write resources of every kind, and returns all that it read back.
func evictionWorkload(r *rig, frames bool) (all []byte) {
	rng := rand.New(rand.NewPCG(3, 3))
	var made []resmgr.Resource
	for i := range uint64(60) {
		switch desc := evictable("t", 64<<rng.IntN(2)); i % 3 {
		case 0:
			b, err := r.NewBuffer(resmgr.BufferDesc{Size: 96 * KiB, Usage: resmgr.Storage, Evictable: true}, noise(i, 96*KiB))
			r.ok(err)
			made = append(made, b)
		case 1:
			desc.Format, desc.Usage, desc.GenerateMips = pixel.RGBA8, resmgr.Sampled|resmgr.RenderTarget, true
			made = append(made, r.texture(desc, noise(i, desc.Width*desc.Width*4)))
		default:
			made = append(made, r.texture(desc, noise(i, contentSize(desc))))
		}
		r.ok(r.Flush())
	}
	for range 150 {
		if frames {
			r.ok(r.BeginFrame())
		}
		src, err := r.UseBuffer(made[3*rng.IntN(20)].(resmgr.Buffer))
		r.ok(err)
		dst, err := r.UseBuffer(made[3*rng.IntN(20)].(resmgr.Buffer))
		r.ok(err)
		// A pass of the program's own, of which the Manager knows nothing.
		r.ok(r.CopyOnGPU(src, dst, uint64(rng.IntN(1000)), uint64(48*KiB+rng.IntN(1000)), 40*KiB))
		target := made[3*rng.IntN(20)+1].(resmgr.Texture)
		r.ok(r.WriteTexture(target, resmgr.Region{X: rng.IntN(32), Width: 16, Height: 16}, noise(rng.Uint64(), 1024), 0))
		r.ok(errors.Join(r.GenerateMips(target), r.use(target), r.use(made[3*rng.IntN(20)+2])))
		if rng.IntN(4) == 0 {
			got, err := r.content(made[rng.IntN(60)])
			r.ok(err)
			all = append(all, got...)
		}
		if frames {
			r.ok(r.EndFrame())
		} else {
			r.ok(r.Flush())
		}
	}
	for _, res := range made {
		got, err := r.content(res)
		r.ok(err)
		all = append(all, got...)
	}
	return all
}

func TestSameBytesUnderEveryBudget(t *testing.T) {
	testenv.Heavy(t)
	for _, frames := range []bool{true, false} {
		want := map[string][]byte{}
		for _, percent := range []uint64{100, 50, 25} {
			t.Run(fmt.Sprint(frames, percent), func(t *testing.T) {
				onEach(t, limited(6*MiB*percent/100), func(t *testing.T, r *rig) {
					got, s := evictionWorkload(r, frames), r.Snapshot()
					if percent == 100 {
						want[s.Device.API] = got
					}
					if !bytes.Equal(got, want[s.Device.API]) || (s.Transfers.Evicted == 0) != (percent == 100) {
						t.Errorf("the bytes differ, or %d were evicted", s.Transfers.Evicted)
					}
				})
			})
		}
	}
}

func TestStreamingAmidOtherGoroutines(t *testing.T) {
	opts := limited(4 * MiB)
	opts.Profile.Categories = []budget.Category{{Name: "0", Percent: 20}}
	onEach(t, opts, func(_ *testing.T, r *rig) {
		var wg sync.WaitGroup
		shown, kept := make(chan resmgr.Texture), make([][]tile, 6)
		for g := range kept {
			wg.Go(func() {
				rng := rand.New(rand.NewPCG(uint64(g), 1))
				for range 400 {
					i := rng.IntN(24)
					if i >= len(kept[g]) {
						desc := evictable("t", 64<<rng.IntN(2))
						desc.Category = fmt.Sprint(g)
						pixels := noise(rng.Uint64(), contentSize(desc))
						kept[g] = append(kept[g], tile{r.texture(desc, pixels), pixels})
						continue
					}
					switch t := kept[g][i]; rng.IntN(8) {
					case 0:
						r.ok(r.Release(t.Texture))
						kept[g] = slices.Delete(kept[g], i, i+1)
					case 1:
						copy(t.pixels, noise(rng.Uint64(), 4))
						r.ok(r.WriteTexture(t.Texture, resmgr.Region{Width: 1, Height: 1}, t.pixels[:4], 0))
					case 2:
						r.ok(errors.Join(r.Prefetch(t.Texture), r.Hint(t.Texture, rng.IntN(2))))
					default:
						shown <- t.Texture
					}
				}
			})
		}
		go func() { wg.Wait(); close(shown) }()
		for open := true; open; {
			r.ok(r.BeginFrame())
			for range 6 {
				var tex resmgr.Texture
				tex, open = <-shown
				if err := r.use(tex); !errors.Is(err, resmgr.ErrStaleHandle) && !errors.Is(err, resmgr.ErrPending) {
					r.ok(err)
				}
			}
			r.ok(r.EndFrame())
		}
		for _, t := range slices.Concat(kept...) {
			r.holds(t.Texture, t.pixels)
		}
	})
}
