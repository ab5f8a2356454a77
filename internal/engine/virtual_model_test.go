package engine_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/pixel"
)

var tileSeeds = flag.Int("tiles.seeds", 8, "how many runs TestTilesAgainstTheModel makes")

// tileModel makes random calls, and plays frames that read every tile in the tables.
type tileModel struct {
	*rig
	rng      *rand.Rand
	gpu      *simdriver.Driver
	terrains []*terrain
	views    map[*terrain]resmgr.Region
	others   []resmgr.Resource
	readers  map[atlasSlot]slotReader
}

type atlasSlot struct {
	atlas uint64
	word  uint32
}

// slotReader is the last frame that read a slot, and what it found there.
type slotReader struct {
	of     *terrain
	tile   int
	serial uint64
}

func TestTilesAgainstTheModel(t *testing.T) {
	for seed := range *tileSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			dev := testdev.Sim(t, sim.Options{Latency: 2 + 20*(seed%3), TransferQueue: seed%4 == 3})
			opts := limited(16 * MiB)
			opts.AtlasSize, opts.Bindless, opts.FramesInFlight = MiB, seed%5 == 4, 2+seed%2
			m := &tileModel{
				rig: newRig(t, dev, opts), rng: rand.New(rand.NewPCG(uint64(seed), 20)), gpu: (*driver.Device)(dev).Driver().(*simdriver.Driver),
				views: map[*terrain]resmgr.Region{}, readers: map[atlasSlot]slotReader{},
			}
			m.limit = 16 * MiB
			for range 120 {
				m.step()
				m.draw(m.step)
			}
			m.finish()
		})
	}
}

// tolerate passes what a full budget explains.
func (m *tileModel) tolerate(err error) bool {
	m.t.Helper()
	if !errors.Is(err, resmgr.ErrOverBudget) && !errors.Is(err, resmgr.ErrPending) {
		m.ok(err)
	}
	m.ok(m.Validate())
	return err == nil
}

func (m *tileModel) step() {
	rng := m.rng
	category := []string{"", "world"}[rng.IntN(2)]
	switch op := rng.IntN(24); {
	case op < 2 && len(m.terrains) < 4 || len(m.terrains) == 0:
		desc := resmgr.VirtualDesc{
			Format: []pixel.Format{pixel.RGBA8, pixel.BC7}[rng.IntN(2)], Width: 300 + rng.IntN(2000), Height: 300 + rng.IntN(1000),
			Layers: 1 + rng.IntN(2), Atlas: rng.IntN(3) == 0, Priority: int8(rng.IntN(2)), Category: category,
		}
		if v, err := m.tryTerrain(desc); m.tolerate(err) {
			m.terrains = append(m.terrains, v)
		}
	case op == 2:
		i := rng.IntN(len(m.terrains))
		m.ok(m.Release(m.terrains[i].Texture))
		m.terrains = slices.Delete(m.terrains, i, i+1)
	case op < 6:
		desc := resmgr.TextureDesc{Format: pixel.RGBA8, Width: 256 << rng.IntN(3), Height: 512, Levels: resmgr.AllLevels, Evictable: op != 3, Category: category}
		if tex, err := m.NewTexture(desc, nil); m.tolerate(err) {
			m.others = append(m.others, tex)
		}
	case op < 9 && len(m.others) > 0:
		m.ok(m.Release(m.others[0]))
		m.others = m.others[1:]
	case op == 9:
		p := limited(uint64(6+rng.IntN(11)) * MiB).Profile
		p.Categories = []budget.Category{{Name: "world", Budget: budget.Budget{Limit: uint64(2+rng.IntN(4)) * MiB}}}
		m.ok(m.SetProfile(p))
	case op == 10:
		m.tolerate(m.WaitResident(m.terrains[0].Texture))
	case op == 11:
		m.tolerate(m.Flush())
	case op < 17:
		v := m.terrains[rng.IntN(len(m.terrains))]
		x, y := rng.IntN(v.desc.Width), rng.IntN(v.desc.Height)
		m.views[v] = resmgr.Region{X: x, Y: y, Width: min(1+rng.IntN(1200), v.desc.Width-x), Height: min(1+rng.IntN(800), v.desc.Height-y)}
	}
}

// draw runs a frame, with a call in the middle of it.
func (m *tileModel) draw(meanwhile func()) {
	m.ok(m.BeginFrame())
	meanwhile()
	for _, res := range m.others[len(m.others)/2:] {
		m.tolerate(m.use(res))
	}
	shown := slices.DeleteFunc(slices.Clone(m.terrains), func(v *terrain) bool {
		m.ok(m.Request(v.Texture, m.views[v]))
		_, err := m.UseVirtual(v.Texture)
		return !m.tolerate(err)
	})
	finished, err := m.gpu.Completed()
	m.ok(err)
	read := map[atlasSlot]slotReader{}
	for _, v := range shown {
		tiles := v.tiles()
		for tile, word := range v.resident() {
			if tiles.Sparse {
				for p := range tiles.Pieces(tile) {
					m.ok(m.gpu.Sample(tiles.Texels, placeOf(tiles, p, word)))
				}
				continue
			}
			slot := atlasSlot{tiles.Texels.Handle, word}
			if last := m.readers[slot]; (last.of != v || last.tile != tile) && last.serial > finished || read[slot].of != nil {
				m.t.Fatalf("slot %#x has another tile while a frame may read it", word)
			}
			read[slot] = slotReader{of: v, tile: tile}
		}
	}
	serial, err := m.gpu.Submit(nil)
	for slot, reader := range read {
		reader.serial = serial
		m.readers[slot] = reader
	}
	m.ok(errors.Join(err, m.EndFrame()))
	m.AwaitLoads()
	m.ok(m.Validate())
}

// finish sees that all comes to rest, with the right texels, and that nothing is left once it is released.
func (m *tileModel) finish() {
	settle := func() {
		for frames := 0; frames < 2 || m.Streaming(); frames++ {
			if m.draw(func() {}); frames == 400 {
				m.t.Fatal("it does not settle")
			}
		}
	}
	settle()
	for _, res := range m.others {
		m.ok(m.Release(res))
	}
	m.others = nil
	m.ok(m.SetProfile(limited(16 * MiB).Profile))
	for _, v := range m.terrains {
		m.views[v] = resmgr.Region{Width: 1, Height: 1, Layers: 1}
	}
	m.ok(m.WaitIdle())
	settle()
	for _, v := range m.terrains {
		if v.isTrue(); v.tiles().Sparse {
			v.is(resmgr.Ready)
		}
		m.ok(m.Release(v.Texture))
	}
	m.ok(m.WaitIdle())
	if vram, _ := m.Budgets(); vram.Used != 0 || m.Outstanding() != 0 {
		m.t.Errorf("with all released: %+v, and %d bytes outstanding", vram, m.Outstanding())
	}
}

func TestVirtualTexturesComeAndGoOnOtherGoroutines(t *testing.T) {
	opts := limited(8 * MiB)
	opts.AtlasSize = MiB
	r := newRig(t, testdev.Sim(t, sim.Options{Latency: 4, NoContent: true}), opts)
	var workers sync.WaitGroup
	frames, done := make(chan struct{}), make(chan struct{})
	for worker := range 4 {
		workers.Go(func() {
			for i := range 30 {
				desc := terrainDesc(1024, worker%2 == 0)
				desc.Read = func([]byte, resmgr.Region) error { return nil }
				tex, err := r.NewVirtualTexture(desc)
				if errors.Is(err, resmgr.ErrOverBudget) {
					continue
				}
				err = errors.Join(err, r.Request(tex, resmgr.Region{}))
				for range i % 7 {
					<-frames
				}
				if err = errors.Join(err, r.Release(tex)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	go func() { workers.Wait(); close(done) }()
	for {
		select {
		case frames <- struct{}{}:
			r.frame()
		case <-done:
			r.AwaitLoads()
			r.frame()
			return
		}
	}
}
