package engine_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// These tests hold the budget against what a driver really takes.

var mixedSeeds = flag.Int("mixed.seeds", 3, "how many random loads run on each layout")

func mipped(format pixel.Format, side int, evictable bool) resmgr.TextureDesc {
	return resmgr.TextureDesc{Format: format, Width: side, Height: side, Levels: resmgr.AllLevels, Evictable: evictable}
}

// fillWith creates until one is refused.
func (r *rig) fillWith(desc resmgr.TextureDesc, frames bool) (made []resmgr.Resource) {
	for len(made) < 20000 {
		tex, err := r.NewTexture(desc, nil)
		if err != nil {
			wantOutOfRoom(r.t, err)
			break
		}
		if made = append(made, tex); frames && len(made)%50 == 0 {
			r.frame()
		}
	}
	return made
}

func wantOutOfRoom(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, resmgr.ErrOverBudget) && !errors.Is(err, device.ErrOutOfMemory) {
		t.Fatal(err)
	}
}

func (r *rig) allUsable(all []resmgr.Resource) {
	r.t.Helper()
	r.ok(r.WaitIdle())
	for i, res := range all {
		if err := r.use(res); err != nil {
			r.t.Fatalf("resource %d of %d was accepted, and cannot be used: %v", i, len(all), err)
		}
	}
}

// driverCount asks the driver how much of its largest heap the process holds. RADV keeps
// its command buffers in the small heap that the host can map, and no budget counts those.
func driverCount(dev *device.Device) (bytes uint64) {
	drv := (*driver.Device)(dev).Driver()
	heaps := make([]driver.HeapBudget, len(drv.Info().Heaps))
	drv.Budgets(heaps)
	var largest uint64
	for i, h := range drv.Info().Heaps {
		if h.DeviceLocal && h.Size > largest {
			largest, bytes = h.Size, heaps[i].Usage
		}
	}
	return bytes
}

// mixedLoad makes, uses, pins and releases things of every kind, mostly at the limit.
type mixedLoad struct {
	*rig
	rng       *rand.Rand
	live      []resmgr.Resource
	unchecked []resmgr.Resource // accepted, and yet to be used
}

func (w *mixedLoad) side() int {
	return pickOne(w.rng, 1<<(3+w.rng.IntN(8)), 20+w.rng.IntN(100), 20+w.rng.IntN(900))
}

func pickOne[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func (w *mixedLoad) create(evictable bool) (res resmgr.Resource, err error) {
	movable, category := w.rng.IntN(4) == 0, pickOne(w.rng, "", "", "", "props")
	if w.rng.IntN(4) == 0 {
		size := uint64(1 + w.rng.IntN(1<<(6+w.rng.IntN(17))))
		return w.NewBuffer(resmgr.BufferDesc{Category: category, Size: size, Usage: pickOne(w.rng, resmgr.Vertex, resmgr.Uniform), Movable: movable}, nil)
	}
	desc := mipped(pickOne(w.rng, pixel.RGBA8, pixel.BC7, pixel.RGBA16F, pixel.R8), w.side(), evictable)
	desc.Height, desc.Movable, desc.Category = pickOne(w.rng, desc.Width, w.side()), movable, category
	if !evictable && !desc.Format.Compressed() && w.rng.IntN(4) == 0 {
		desc.Usage, desc.Levels = resmgr.RenderTarget|resmgr.Sampled, 1
	}
	return w.NewTexture(desc, nil)
}

func (w *mixedLoad) step(evictable bool) {
	switch n := w.rng.IntN(200); {
	case n < 160 || len(w.live) == 0:
		if res, err := w.create(evictable); err != nil {
			wantOutOfRoom(w.t, err)
		} else {
			w.live, w.unchecked = append(w.live, res), append(w.unchecked, res)
		}
	case n < 194:
		gone := pickOne(w.rng, w.live...)
		w.ok(w.Release(gone))
		same := func(res resmgr.Resource) bool { return res == gone }
		w.live, w.unchecked = slices.DeleteFunc(w.live, same), slices.DeleteFunc(w.unchecked, same)
	case n < 198:
		if err := w.Pin(pickOne(w.rng, w.live...)); err != nil {
			wantOutOfRoom(w.t, err)
		}
	case n < 199:
		w.frame()
	default:
		w.check()
	}
}

func (w *mixedLoad) check() {
	w.allUsable(w.unchecked)
	w.unchecked = nil
	w.ok(w.Flush())
}

// runMixedLoad fills the budget with what can be evicted, and then with what cannot.
func runMixedLoad(t *testing.T, dev *device.Device, seed uint64) {
	limit := (24 + seed*37%100) * MiB
	before := driverCount(dev)
	opts := limited(limit)
	if seed%2 == 1 {
		opts.Profile.Categories = []budget.Category{{Name: "props", Budget: budget.Budget{Limit: limit / 8}}}
	}
	w := mixedLoad{rig: newRig(t, dev, opts), rng: rand.New(rand.NewPCG(seed, 14))}
	for i := range 1500 {
		w.step(i < 500 || w.rng.IntN(8) == 0)
		if count := driverCount(dev); count > before+limit {
			t.Fatalf("step %d: the driver counts %d bytes, above the limit of %d", i, count-before, limit)
		}
	}
	w.check()
	if vram, _ := w.Budgets(); vram.Peak < limit/10*9 {
		t.Errorf("the load reached only %d of %d bytes", vram.Peak, limit)
	}
}

func TestBudgetIsTrueOnRealDrivers(t *testing.T) {
	testenv.Heavy(t)
	realdriver.Each(t, func(t *testing.T, _ string) {
		dev := testdev.Vulkan(t)
		for seed := range uint64(3) {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { runMixedLoad(t, dev, seed) })
		}
		t.Run("the charge is the driver's count", func(t *testing.T) {
			before := driverCount(dev)
			r := newRig(t, dev, limited(64*MiB))
			for side := 50; side < 900; side += 77 {
				r.texture(mipped(pixel.RGBA8, side, false), nil)
			}
			if vram, _ := r.Budgets(); vram.Used != driverCount(dev)-before {
				t.Errorf("vram is %d, and the driver counts %d", vram.Used, driverCount(dev)-before)
			}
		})
	})
}

func TestAcceptedCreatesCanBeUsed(t *testing.T) {
	testenv.Heavy(t)
	for _, layout := range []string{"intel-iris-xe", "steam-deck", "nvidia-gtx660ti"} {
		open := func(t *testing.T) *device.Device {
			return testdev.Sim(t, sim.Options{Layout: layout, Latency: 2, NoContent: true})
		}
		for seed := range uint64(*mixedSeeds) {
			t.Run(fmt.Sprint(layout, " seed ", seed), func(t *testing.T) { runMixedLoad(t, open(t), 10+seed) })
		}
		t.Run(layout+" with gaps", func(t *testing.T) {
			r := newRig(t, open(t), limited(64*MiB))
			for range 20 {
				r.texture(mipped(pixel.BC7, 1024, true), nil)
			}
			made := r.fillWith(mipped(pixel.RGBA8, 64, false), false)
			if r.allUsable(made); len(made) < 450 {
				t.Errorf("only %d textures were accepted", len(made))
			}
		})
	}
}

func TestBlocksStayFewAtTheLimit(t *testing.T) {
	testenv.Heavy(t)
	r := newRig(t, testdev.Sim(t, sim.Options{Layout: "intel-iris-xe", NoContent: true}), limited(64*MiB))
	made := r.fillWith(mipped(pixel.BC7, 512, true), true)
	r.allUsable(made)
	if blocks := r.Snapshot().Heaps[0].Blocks; blocks > 256 || len(made) < 1000 {
		t.Errorf("%d textures are in %d blocks", len(made), blocks)
	}
}

func TestCarveOutIsNotTheLimit(t *testing.T) {
	layout := filepath.Join(t.TempDir(), "apu.json")
	err := os.WriteFile(layout, []byte(`{
		"integrated": true,
		"heaps": [{"size": 67108864, "deviceLocal": true}, {"size": 536870912, "deviceLocal": false}],
		"types": [{"heap": 0, "flags": ["DEVICE_LOCAL"]}, {"heap": 1, "flags": ["HOST_VISIBLE", "HOST_COHERENT"]}],
		"limits": {"bufferImageGranularity": 1, "nonCoherentAtomSize": 64, "maxMemoryAllocationCount": 4096,
			"maxMemoryAllocationSize": 1073741824, "minUniformBufferOffsetAlignment": 16, "minStorageBufferOffsetAlignment": 16}
	}`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	for _, evictable := range []bool{false, true} {
		r := newRig(t, testdev.Sim(t, sim.Options{Layout: layout, NoContent: true}), resmgr.Options{})
		for i := range 90 {
			tex := r.texture(mipped(pixel.BC7, 2048, evictable), nil)
			if state, _ := r.State(tex); state != resmgr.Ready {
				t.Fatalf("texture %d is %v", i, state)
			}
		}
		if heaps := r.Snapshot().Heaps; heaps[0].Reserved < 56*MiB {
			t.Errorf("the carve-out, which is the faster, holds only %d bytes", heaps[0].Reserved)
		}
	}
}

func TestSteadyLoopStopsCallingTheDriver(t *testing.T) {
	r := newRig(t, testdev.Sim(t, sim.Options{Latency: 1, NoContent: true}), limited(1800*MiB))
	var warm int
	for frame := range 300 {
		r.ok(r.BeginFrame())
		var made []resmgr.Resource
		for i := range 12 {
			made = append(made, r.texture(resmgr.TextureDesc{Format: pixel.RGBA16F, Width: 500 + 150*i, Height: 1080, Usage: resmgr.RenderTarget}, nil))
			b, err := r.NewBuffer(resmgr.BufferDesc{Size: uint64(1+i) * MiB, Usage: resmgr.Storage}, nil)
			r.ok(err)
			made = append(made, b)
		}
		for _, res := range made {
			r.ok(errors.Join(r.use(res), r.Release(res)))
		}
		if r.ok(r.EndFrame()); frame == 20 {
			warm = r.spy.Counts().Allocations
		}
	}
	if made := r.spy.Counts().Allocations - warm; made != 0 {
		t.Errorf("%d blocks were made in warm frames", made)
	}

	// What is kept gives way to a resource that needs the room, and goes by itself in time.
	r.frame()
	r.frame()
	large, err := r.NewBuffer(resmgr.BufferDesc{Size: 1700 * MiB}, nil)
	r.ok(err)
	r.ok(r.Release(large))
	r.ok(r.Release(r.buffer("small", make([]byte, 64))))
	for range 160 {
		r.frame()
	}
	if vram, _ := r.Budgets(); vram.Used != 0 {
		t.Errorf("%d bytes are still kept", vram.Used)
	}
}

func TestResizingKeepsFewBlocks(t *testing.T) {
	r := newRig(t, testdev.Sim(t, sim.Options{Latency: 1, NoContent: true}), resmgr.Options{})
	for width := 2000; width < 4000; width += 20 {
		target := r.texture(resmgr.TextureDesc{Format: pixel.RGBA16F, Width: width, Height: 2048, Usage: resmgr.RenderTarget}, nil)
		r.frame(target)
		r.ok(r.Release(target))
	}
	if vram, _ := r.Budgets(); vram.Peak > 12*64*MiB {
		t.Errorf("dragging a window's edge took %d bytes", vram.Peak)
	}
}

func TestReadsPassThroughCachedMemory(t *testing.T) {
	for _, layout := range []string{"mali-g52", "nvidia-tegra-x1"} {
		dev := testdev.Sim(t, sim.Options{Layout: layout, Latency: 2})
		r := newRig(t, dev, resmgr.Options{StagingSize: 64 * KiB})
		pixels := noise(1, 100*100*4)
		r.holds(r.texture(square("read", 100), pixels), pixels)
		// The simulator's cached memory shows nothing that is not invalidated, so the bytes did pass through it.
		if flags := r.ReadbackFlags(); flags&driver.HostCached == 0 {
			t.Errorf("%s reads through memory with the flags %#b", layout, flags)
		}
	}
}

func TestOnlyBlocksOfBuffersHaveABuffer(t *testing.T) {
	r := newRig(t, testdev.Vulkan(t), limited(256*MiB))
	spans := 0
	r.spy.Fail(func(call string, _ int) error {
		if call == "Span" {
			spans++
		}
		return nil
	})
	r.texture(square("alone", 16), nil)
	for _, req := range r.spy.Requests() {
		if req.Size != r.Snapshot().Heaps[0].Staging && !req.Bare {
			t.Errorf("a block for a texture was asked for with a buffer: %+v", req)
		}
	}
	if spans != 0 {
		t.Fatal("a block of textures was given a buffer")
	}
	first, _ := r.UseBuffer(r.buffer("a", make([]byte, 64)))
	second, _ := r.UseBuffer(r.buffer("b", make([]byte, 64)))
	if spans != 1 || first.Buffer != second.Buffer {
		t.Errorf("%d buffers were made for one block; the ranges are in %#x and %#x", spans, first.Buffer, second.Buffer)
	}
}

func TestAutoLeavesAMarginWithoutADriverBudget(t *testing.T) {
	auto, err := budget.LoadProfile("auto")
	if err != nil {
		t.Fatal(err)
	}
	const want = 8 << 30 / 5 * 4
	r := simRig(t, resmgr.Options{Profile: auto})
	for range 2 {
		if vram, _ := r.Budgets(); vram.Limit != want {
			t.Errorf("the limit is %d, want %d", vram.Limit, uint64(want))
		}
		r.ok(r.SetProfile(auto))
	}
}
