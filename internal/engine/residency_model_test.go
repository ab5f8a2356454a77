package engine_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
)

var streamSeeds = flag.Uint64("stream-seeds", 12, "how many random streaming workloads to run")

// streamed is a resource, and the content that it must have.
type streamed struct {
	res              resmgr.Resource
	data             []byte
	source           *moodySource // nil if it was made from bytes
	writable, pinned bool
}

// streamer makes random calls that are safe from any goroutine, on resources of its own.
type streamer struct {
	*rig
	rng    *rand.Rand
	all    []*streamed
	faults []error // that have been injected, and may come out of any call
}

// allow passes the errors that a tight budget or an injected fault may cause, and reports success.
func (s *streamer) allow(err error) bool {
	s.t.Helper()
	is := func(target error) bool { return errors.Is(err, target) }
	if err != nil && !is(resmgr.ErrOverBudget) && !is(resmgr.ErrPending) && !slices.ContainsFunc(s.faults, is) {
		s.t.Error(err)
	}
	return err == nil
}

func (s *streamer) create() *streamed {
	rng, n := s.rng, &streamed{}
	desc := evictable("t", 32<<rng.IntN(4))
	desc.Category, desc.Priority, desc.Immutable = fmt.Sprint(rng.IntN(3)), int8(rng.IntN(2)), rng.IntN(5) == 0
	desc.Evictable, desc.Movable = rng.IntN(12) > 0, rng.IntN(2) == 0
	seed, fromSource := rng.Uint64(), rng.IntN(2) == 0
	if n.writable = !desc.Immutable; desc.Immutable {
		seed, desc.Priority = 1, 0
	}
	var err error
	if rng.IntN(4) == 0 {
		n.data = noise(seed, 4*KiB<<rng.IntN(7))
		b := resmgr.BufferDesc{Name: "b", Category: desc.Category, Size: uint64(len(n.data)), Usage: []resmgr.Usage{resmgr.Vertex, resmgr.Storage}[rng.IntN(2)],
			Immutable: desc.Immutable, Evictable: desc.Evictable, Movable: desc.Movable, Priority: desc.Priority}
		if fromSource {
			n.source = newMoodySource(n.data)
			n.res, err = s.NewBufferFrom(b, n.source)
		} else {
			n.res, err = s.NewBuffer(b, n.data)
		}
	} else {
		switch rng.IntN(8) {
		case 0:
			desc.Usage = resmgr.Sampled | resmgr.RenderTarget
		case 1:
			desc.Width, desc.Height, desc.Layers, desc.Levels = 64, 64, 3, 7
		case 2:
			desc.Levels = 2
		case 3:
			desc.Format, desc.GenerateMips = pixel.RGBA8, true
		}
		if n.data = noise(seed, contentSize(desc)); desc.GenerateMips {
			n.data = n.data[:desc.Width*desc.Height*4]
		}
		if fromSource {
			n.source = newMoodySource(n.data)
			n.res, err = s.NewTextureFrom(desc, n.source)
		} else {
			n.res, err = s.NewTexture(desc, n.data)
		}
	}
	if !s.allow(err) {
		return nil
	}
	return n
}

func (s *streamer) step() {
	i := s.rng.IntN(50)
	if i >= len(s.all) {
		if n := s.create(); n != nil {
			s.all = append(s.all, n)
		}
		return
	}
	o := s.all[i]
	tex, isTexture := o.res.(resmgr.Texture)
	switch op := s.rng.IntN(12); {
	case op < 2:
		s.allow(s.Release(o.res))
		s.all = slices.Delete(s.all, i, i+1)
	case op < 5 && o.writable:
		data := noise(s.rng.Uint64(), 64)
		if isTexture && s.allow(s.WriteTexture(tex, resmgr.Region{Width: 16, Height: 1, Layers: 1}, data, 0)) ||
			!isTexture && s.allow(s.WriteBuffer(o.res.(resmgr.Buffer), 0, data)) {
			copy(o.data, data)
		}
	case op == 5:
		s.allow(s.Prefetch(o.res))
	case op == 6 && isTexture:
		s.allow(s.Hint(tex, s.rng.IntN(3)))
	case op == 7 && s.rng.IntN(3) == 0:
		o.pinned = s.allow(s.Pin(o.res))
	case op == 8 && isTexture:
		if n := s.create(); n == nil {
			return
		} else if with, ok := n.res.(resmgr.Texture); ok {
			s.allow(s.ReplaceTexture(tex, with))
			*o = streamed{res: tex, data: n.data, source: n.source, writable: n.writable}
		} else {
			s.allow(s.Release(n.res))
		}
	case o.pinned:
		o.pinned = !s.allow(s.Unpin(o.res))
	}
}

// verify reads a resource back. Generated levels are not in the model.
func (s *streamer) verify(o *streamed) error {
	got, err := s.content(o.res)
	if err == nil && !bytes.HasPrefix(got, o.data) {
		s.t.Errorf("%v has lost its content", o.res)
	}
	return err
}

func randomProfile(rng *rand.Rand, unified bool) budget.Profile {
	p, limit := budget.Profile{Name: "random"}, uint64(2+rng.IntN(3))*MiB
	if p.VRAM.Limit = limit; unified {
		p.VRAM.Limit, p.Unified = 0, limit
	} else if rng.IntN(3) == 0 {
		p.RAM.Limit = 2 * MiB
	}
	if rng.IntN(3) == 0 {
		p.Categories = []budget.Category{{Name: "0", Percent: 25}}
	}
	return p
}

func streamAtRandom(t *testing.T, seed uint64, open func(layout string, latency int) *device.Device) {
	rng := rand.New(rand.NewPCG(seed, 5))
	unified, frames, faults, workers := rng.IntN(4) == 0, rng.IntN(4) > 0, rng.IntN(4) == 0, max(rng.IntN(5)-2, 0)
	layout := ""
	if unified {
		layout = "apple-m1"
	}
	profile := randomProfile(rng, unified)
	t.Logf("frames %v, faults %v, unified %v, %d workers", frames, faults, unified, workers)
	r := newRig(t, open(layout, rng.IntN(4)), resmgr.Options{Profile: profile, SpillDir: t.TempDir()})
	r.limit = max(profile.VRAM.Limit, profile.Unified)
	var injected []error
	if faults {
		injected = []error{device.ErrOutOfMemory}
		r.spy.Fail(func(call string, n int) error {
			if (call == "Allocate" || call == "Create" || call == "CreateDedicated" || call == "Submit") && rand.New(rand.NewPCG(seed, uint64(n))).IntN(150) == 0 {
				return device.ErrOutOfMemory
			}
			return nil
		})
	}
	streamers := make([]*streamer, 1+workers)
	for i := range streamers {
		streamers[i] = &streamer{rig: r, rng: rand.New(rand.NewPCG(seed, uint64(i))), faults: injected}
	}
	s := streamers[0]
	frame := func(body func()) {
		if !frames {
			body()
			s.allow(r.Flush())
		} else if err := r.BeginFrame(); err == nil {
			body()
			s.allow(r.EndFrame())
		} else if !faults {
			t.Error("BeginFrame:", err)
		}
	}
	for n := 0; n < 100 && !t.Failed(); n++ {
		var wg sync.WaitGroup
		for _, w := range streamers[1:] {
			wg.Go(func() { w.step(); w.step(); w.step() })
		}
		frame(func() {
			for range 4 {
				if s.step(); len(s.all) == 0 {
					continue
				}
				o := s.all[rng.IntN(len(s.all))]
				if s.allow(r.use(o.res)); rng.IntN(12) == 0 {
					s.allow(s.verify(o))
				}
			}
		})
		wg.Wait()
		if rng.IntN(60) == 0 {
			p := randomProfile(rng, unified)
			r.limit = max(r.limit, p.VRAM.Limit, p.Unified)
			r.ok(r.SetProfile(p))
		}
		r.AwaitLoads()
		r.ok(r.Validate())
	}

	r.spy.Fail(nil)
	drawable := true // a frame that is refused some of its buffers has no rest to come to
	scene := func() {
		drawable = true
		for _, o := range s.all[:min(len(s.all), 6)] {
			drawable = s.allow(r.use(o.res)) && drawable
		}
	}
	for n, more := 0, true; more; n++ {
		frame(scene)
		if r.AwaitLoads(); n == 1500 {
			t.Fatal("streaming never rests")
		}
		more = n < 2 || r.Streaming() && (drawable || n < 300)
	}
	if frames && drawable {
		evicted := r.Snapshot().Transfers.Evicted
		for range 20 {
			frame(scene)
		}
		if now := r.Snapshot().Transfers.Evicted; now != evicted {
			t.Errorf("%d bytes were evicted after streaming came to rest", now-evicted)
		}
	}
	if peak := r.spy.Counts().PeakDeviceBytes; peak > r.limit {
		t.Errorf("the driver held %d bytes, above the budget's %d", peak, r.limit)
	}
	r.limit = 256 * MiB
	r.ok(r.SetProfile(limited(r.limit).Profile))
	for _, w := range streamers {
		for _, o := range w.all {
			r.ok(s.verify(o))
		}
	}
}

func TestRandomStreamingKeepsContent(t *testing.T) {
	for seed := range *streamSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			streamAtRandom(t, seed, func(layout string, latency int) *device.Device {
				switch seed % 12 {
				case 10:
					return testdev.Vulkan(t)
				case 11:
					return testdev.OpenGL(t)
				}
				return testdev.Sim(t, sim.Options{Layout: layout, Latency: latency, TransferQueue: seed%3 == 2})
			})
		})
	}
}
