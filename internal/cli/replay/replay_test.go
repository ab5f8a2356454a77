package replay_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/cli/replay"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

const MiB = 1 << 20

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

type game struct{ *resmgr.Manager }

func (g game) buffer(name string, size uint64) resmgr.Buffer {
	return must(g.NewBuffer(resmgr.BufferDesc{Name: name, Category: name, Size: size}, nil))
}

func (g game) frame(used ...resmgr.Texture) {
	check(g.BeginFrame())
	for _, t := range used {
		must(g.UseTexture(t))
	}
	check(g.EndFrame())
}

// tiles makes Evictable textures of 5.3 MiB.
func (g game) tiles(n int) (all []resmgr.Texture) {
	for i := range n {
		all = append(all, must(g.NewTexture(resmgr.TextureDesc{Name: fmt.Sprint("tile", i), Format: pixel.RGBA8, Width: 1024, Height: 1024, Levels: resmgr.AllLevels, Evictable: true}, nil)))
	}
	return all
}

func device8GiB(t *testing.T) *device.Device {
	return testdev.Sim(t, sim.Options{NoContent: true, Boundless: true, Latency: replay.Latency})
}

func record(t *testing.T, p budget.Profile, play func(game)) []byte {
	path := filepath.Join(t.TempDir(), "run.trace")
	m := must(resmgr.New(device8GiB(t), resmgr.Options{Profile: p, TraceFile: path, Report: io.Discard}))
	play(game{m})
	if err := m.Close(); !errors.Is(err, resmgr.ErrLeaked) {
		check(err)
	}
	return must(os.ReadFile(path))
}

func vram(limit uint64) budget.Profile { return budget.Profile{VRAM: budget.Budget{Limit: limit}} }

func play(t *testing.T, data []byte, p budget.Profile) *replay.Result {
	return must(replay.Play(bytes.NewReader(data), device8GiB(t), p))
}

func near(got, want uint64) bool { return got >= want && got <= want+3*MiB }

func TestFirstFrameOverAndPeak(t *testing.T) {
	data := record(t, vram(0), func(g game) {
		g.buffer("world", 40*MiB)
		for frame := range 20 {
			switch frame {
			case 5:
				g.buffer("boss", 34*MiB)
			case 9:
				check(g.Release(g.buffer("cutscene", 50*MiB)))
			}
			g.frame()
		}
	})
	if r := play(t, data, vram(256*MiB)); !r.Fits || r.Frames != 20 || r.CutOff || r.FirstOver != nil {
		t.Errorf("%+v", r)
	}
	for _, action := range []budget.Action{budget.Evict, budget.Fail, budget.Warn} {
		r := play(t, data, budget.Profile{VRAM: budget.Budget{Limit: 64 * MiB, AtLimit: action}})
		o, b := r.FirstOver, r.Budgets[0]
		if r.Fits || o.Frame != 5 || !near(o.By, 10*MiB) || len(o.Largest) != 2 || o.Largest[0].Name != "world" || !near(b.Peak, 124*MiB) || b.PeakFrame != 9 || r.FramesOver < 15 {
			t.Errorf("%v: %+v, %+v", action, r, o)
		}
	}
	r := play(t, data, budget.Profile{Categories: []budget.Category{{Name: "boss", Budget: budget.Budget{Limit: 30 * MiB}}}})
	if o := r.FirstOver; o == nil || o.Budget != "boss" || o.By != 4*MiB || len(o.Largest) != 1 {
		t.Errorf("%+v", o)
	}
	for cut := 20; cut < len(data); cut += 97 {
		if r := play(t, data[:cut], vram(256*MiB)); !r.CutOff || !r.Fits {
			t.Fatalf("cut at %d: %+v", cut, r)
		}
	}
	data[len(data)/2]++
	if _, err := replay.Play(bytes.NewReader(data), device8GiB(t), vram(0)); !errors.Is(err, trace.ErrDamaged) {
		t.Error(err)
	}
}

func TestStreamingCostsWhatItDoesThere(t *testing.T) {
	var evicted, degraded uint64
	walk := func(g game) {
		tiles := g.tiles(30)
		check(g.Flush())
		for frame := range 300 {
			check(g.BeginFrame())
			for i := range 3 {
				if must(g.UseTexture(tiles[(frame/10+i)%30])).Level > 0 {
					degraded++
				}
			}
			check(g.EndFrame())
		}
		evicted = g.Snapshot().Transfers.Evicted
	}
	data := record(t, vram(0), walk)
	record(t, vram(64*MiB), walk)
	r := play(t, data, vram(64*MiB))
	s := r.Streaming
	if !r.Fits || r.Budgets[0].Peak > 64*MiB || s.Uses != 900 || s.Restored < 100*MiB || s.PeakFrame == 0 || degraded == 0 ||
		s.Evicted < evicted*9/10 || s.Evicted > evicted*11/10 || s.DegradedUses < degraded*9/10 || s.DegradedUses > degraded*11/10 {
		t.Errorf("%+v; a run there evicts %d and degrades %d", r, evicted, degraded)
	}
	if again := play(t, data, vram(64*MiB)); !reflect.DeepEqual(r, again) {
		t.Errorf("a second replay gives %+v", again)
	}
	if s := play(t, data, vram(0)).Streaming; s.Evicted+s.Restored+s.DegradedUses != 0 {
		t.Errorf("with room: %+v", s)
	}
}

func TestHintsAndPins(t *testing.T) {
	run := func(steer func(game, resmgr.Texture) resmgr.Texture) *replay.Result {
		return play(t, record(t, vram(0), func(g game) {
			tiles := g.tiles(20)
			for i := range tiles {
				tiles[i] = steer(g, tiles[i])
			}
			for range 60 {
				g.frame(tiles...)
			}
		}), vram(64*MiB))
	}
	plain := run(func(_ game, t resmgr.Texture) resmgr.Texture { return t })
	hinted := run(func(g game, t resmgr.Texture) resmgr.Texture { check(g.Hint(t, 2)); return t })
	if !plain.Fits || !hinted.Fits || hinted.Streaming.DegradedUses*4 > plain.Streaming.DegradedUses {
		t.Errorf("%+v\n%+v", plain, hinted)
	}
	if r := run(func(g game, t resmgr.Texture) resmgr.Texture { check(g.Pin(t)); return must(g.MoveTexture(t)) }); r.Fits || r.Budgets[0].Peak < 100*MiB {
		t.Errorf("pinned: %+v", r)
	}
	if r := run(func(g game, t resmgr.Texture) resmgr.Texture {
		kept := must(g.RetainTexture(t))
		check(errors.Join(g.Pin(t), g.Release(t)))
		return kept
	}); !r.Fits {
		t.Errorf("with each pin released: %+v", r)
	}
}

func TestEveryKindOfResource(t *testing.T) {
	data := record(t, vram(0), func(g game) {
		desc, content := resmgr.BufferDesc{Name: "shared", Size: 5 * MiB, Immutable: true}, make([]byte, 5*MiB)
		a := must(g.NewBuffer(desc, content))
		must(g.NewBuffer(desc, content))
		must(g.RetainBuffer(a))
		check(g.ReplaceBuffer(a, g.buffer("replacement", 6*MiB)))
		check(g.Release(g.buffer("gone", 1)))
		must(g.TrackBuffer(resmgr.BufferDesc{Name: "tracked", Size: 4 * MiB}))
		must(g.Allocator().Alloc(device.Requirements{Size: 3 * MiB, TypeBits: 255}, device.AllocOptions{Name: "raw"}))
		pass := resmgr.BufferDesc{Name: "aliased", Size: 4 * MiB}
		_, passes, err := g.NewAliased(nil, []resmgr.AliasedBuffer{{BufferDesc: pass}, {BufferDesc: pass, FirstPass: 1, LastPass: 1}})
		check(errors.Join(err, g.Release(passes[0])))
		g.frame(must(g.NewTexture(resmgr.TextureDesc{Name: "sky", Format: pixel.RGBA8, Width: 128, Height: 128, Cube: true}, nil)))
		g.buffer("last", 30*MiB)
	})
	testdev.Each(t, func(t *testing.T, dev *device.Device) {
		p := vram(45 * MiB)
		p.MaxTextureSize = 64
		r := must(replay.Play(bytes.NewReader(data), dev, p))
		var got []string
		for _, h := range r.FirstOver.Largest {
			got = append(got, fmt.Sprint(h.Name, " ", h.Bytes/MiB))
		}
		want := "last 30, replacement 6, shared 5, tracked 4, raw 3, aliased 2, aliased 2, sky 0"
		if strings.Join(got, ", ") != want || r.FirstOver.Frame != 1 || r.RejectedCount != 1 || r.Rejected[0].Name != "sky" {
			t.Errorf("%q, %+v", got, r)
		}
	})
}

// watched measures the heap as the end of a trace is read.
type watched struct {
	io.Reader
	heap uint64
}

func (w *watched) Read(p []byte) (n int, err error) {
	if n, err = w.Reader.Read(p); err != nil {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.heap = stats.HeapAlloc
	}
	return n, err
}

func TestMemoryFollowsWhatIsAlive(t *testing.T) {
	heap := func(rounds int) uint64 {
		data := record(t, vram(0), func(g game) {
			for range rounds {
				check(g.Release(g.buffer("brief", 64<<10)))
			}
		})
		w := &watched{Reader: bytes.NewReader(data)}
		if r := must(replay.Play(w, device8GiB(t), vram(64*MiB))); !r.Fits {
			t.Errorf("%+v", r)
		}
		return w.heap - uint64(cap(data))
	}
	if few, many := heap(10_000), heap(100_000); many > few+MiB {
		t.Errorf("the heap is %d after few events, and %d after many", few, many)
	}
}

// With the recording's own device and profile, each budget peaks just where it did.
func TestDescriptorsAreReplayedWhole(t *testing.T) {
	for name, create := range map[string]func(game){
		"Access": func(g game) { must(g.NewBuffer(resmgr.BufferDesc{Size: 20 * MiB, Access: device.Readback}, nil)) },
		"Align": func(g game) {
			for range 500 {
				must(g.NewBuffer(resmgr.BufferDesc{Size: 16, Align: 1 << 16}, nil))
			}
		},
		"VulkanUsage": func(g game) { must(g.NewBuffer(resmgr.BufferDesc{Size: 16, VulkanUsage: 0x800}, nil)) },
		"ViewFormats": func(g game) {
			const blocksAsTexels, extendedUsage = 0x80, 0x100
			must(g.NewTexture(resmgr.TextureDesc{
				Format: pixel.BC7, Width: 1000, Height: 1000, Usage: resmgr.Sampled | resmgr.Storage,
				VulkanFlags: blocksAsTexels | extendedUsage, ViewFormats: [3]pixel.Format{pixel.RGBA32UI},
			}, nil))
		},
	} {
		var want []report.Budget
		r := play(t, record(t, vram(0), func(g game) {
			create(g)
			g.frame()
			want = g.Snapshot().Budgets
		}), vram(0))
		if !r.Fits || r.Budgets[0].Peak != want[0].Peak || r.Budgets[1].Peak != want[1].Peak {
			t.Errorf("%s: %+v, want %+v", name, r, want)
		}
	}
}
