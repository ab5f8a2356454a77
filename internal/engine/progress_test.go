package engine_test

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// These tests show that whatever waits can end, and that it holds up nothing else.

// hangingSource gives one byte over and over. While it is shut, a read hangs until it is opened.
type hangingSource struct {
	value   byte
	shut    atomic.Bool
	opened  chan struct{}
	reading atomic.Int32
}

func newHangingSource(t *testing.T, value byte) *hangingSource {
	s := &hangingSource{value: value, opened: make(chan struct{})}
	t.Cleanup(s.open)
	return s
}

func (s *hangingSource) open() {
	if s.shut.Swap(false) {
		close(s.opened)
	}
}

func (s *hangingSource) ReadAt(p []byte, _ int64) (int, error) {
	s.reading.Add(1)
	defer s.reading.Add(-1)
	if s.shut.Load() {
		<-s.opened
	}
	for i := range p {
		p[i] = s.value
	}
	return len(p), nil
}

// framesUntil runs frames, with time for Sources to be read, until done.
func (r *rig) framesUntil(what string, done func() bool, used ...resmgr.Resource) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("never: %s", what)
		}
		r.frame(used...)
	}
}

func (r *rig) allAre(want resmgr.State, all ...resmgr.Resource) bool {
	for _, res := range all {
		if state, _ := r.State(res); state != want {
			return false
		}
	}
	return true
}

func TestWritesToEvictedResourcesNeverWedge(t *testing.T) {
	const size, part = 256 * KiB, 24 * KiB
	for name, p := range map[string]budget.Profile{
		"discrete": {VRAM: budget.Budget{Limit: 2 * MiB}, RAM: budget.Budget{Limit: 512 * KiB}},
		"unified":  {Unified: 2 * MiB},
	} {
		t.Run(name, func(t *testing.T) {
			r := simRig(t, resmgr.Options{Profile: p})
			var all []resmgr.Buffer
			for i := range 48 {
				b, err := r.NewBufferFrom(resmgr.BufferDesc{Size: size, Evictable: true}, newHangingSource(t, byte(i)))
				r.ok(errors.Join(err, r.Flush()))
				all = append(all, b)
			}
			for n := range 3 * len(all) {
				r.framesUntil("the write is accepted", func() bool {
					err := r.WriteBuffer(all[n%len(all)], uint64(n/len(all)*part), bytes.Repeat([]byte{200}, part))
					if err != nil {
						wantError(t, err, resmgr.ErrBacklog)
					}
					return err == nil
				})
			}
			for i, b := range all {
				r.holds(b, append(bytes.Repeat([]byte{200}, 3*part), bytes.Repeat([]byte{byte(i)}, size-3*part)...))
			}
		})
	}
}

// stuckWorld has more textures than fit, of which the last are evicted and have Sources that hang.
func stuckWorld(t *testing.T, opts resmgr.Options, stuck int) (r *rig, all []resmgr.Resource, sources []*hangingSource) {
	r = simRig(t, opts)
	for i := range 40 {
		sources = append(sources, newHangingSource(t, byte(i)))
		desc := mipped(pixel.RGBA8, 256, true)
		desc.Name = "tile"
		tex, err := r.NewTextureFrom(desc, sources[i])
		r.ok(errors.Join(err, r.Flush()))
		all = append(all, tex)
	}
	for _, s := range sources[40-stuck:] {
		s.shut.Store(true)
	}
	r.framesUntil("a read hangs", func() bool {
		for _, s := range sources[40-stuck:] {
			if s.reading.Load() == 0 {
				return false
			}
		}
		return true
	}, all[40-stuck:]...)
	return r, all, sources
}

func TestStuckSourcesHoldUpNothingElse(t *testing.T) {
	// The stuck ones take most of vram, or of ram, for levels that never come.
	tightRAM := limited(4 * MiB)
	tightRAM.Profile.RAM.Limit = 1200 * KiB
	for name, c := range map[string]struct {
		opts  resmgr.Options
		stuck int
	}{"vram": {limited(4 * MiB), 8}, "ram": {tightRAM, 3}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, all, sources := stuckWorld(t, c.opts, c.stuck)
			healthy := all[20:26]
			r.framesUntil("healthy textures come back", func() bool { return r.allAre(resmgr.Ready, healthy...) }, healthy...)
			named := false
			for _, f := range r.Snapshot().Findings {
				named = named || f.Kind == report.Unavailable && strings.Contains(f.Detail, "has not answered")
			}
			if !named {
				t.Error("no finding names a Source that hangs")
			}

			for _, s := range sources {
				s.open()
			}
			late := all[len(all)-c.stuck:]
			r.framesUntil("they come back once they answer", func() bool { return r.allAre(resmgr.Ready, late...) }, late...)
			for _, f := range r.Snapshot().Findings {
				if f.Kind == report.Unavailable {
					t.Errorf("still reported: %+v", f)
				}
			}
		})
	}
}

func TestSourceThatOutlastsTheTimeoutFails(t *testing.T) {
	opts := limited(4 * MiB)
	opts.Timeout = 200 * time.Millisecond
	r, all, _ := stuckWorld(t, opts, 1)
	r.framesUntil("it fails", func() bool { return r.allAre(resmgr.Failed, all[39]) })
	if r.framesUntil("streaming ends", func() bool { return !r.Streaming() }); r.use(all[39]) != nil {
		t.Error("its tail cannot be used")
	}
}

func TestCloseLeavesAStuckSourceBehind(t *testing.T) {
	opts := limited(4 * MiB)
	opts.Timeout = 200 * time.Millisecond
	r, _, sources := stuckWorld(t, opts, 2)
	if err := r.Close(); errors.Is(err, device.ErrTimeout) || r.spy.Counts().LiveBlocks != 0 {
		t.Fatalf("%v, with %+v", err, r.spy.Counts())
	}
	// They now fill memory that must still be mapped.
	for _, s := range sources {
		s.open()
	}
	r.AwaitLoads()
}

func TestCloseLeavesAStuckCreateToTheDevice(t *testing.T) {
	dev, spy := testdev.Spy(testdev.Sim(t, sim.Options{}))
	m, err := resmgr.New(dev, resmgr.Options{Timeout: 100 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	src := newHangingSource(t, 1)
	src.shut.Store(true)
	created := make(chan error)
	go func() {
		_, err := m.NewBufferFrom(resmgr.BufferDesc{Size: 64 * KiB}, src)
		created <- err
	}()
	for src.reading.Load() == 0 {
		time.Sleep(time.Millisecond)
	}
	wantError(t, m.Close(), device.ErrTimeout, "Source")
	wantError(t, dev.Close(), device.ErrTimeout)
	src.open()
	wantError(t, <-created, resmgr.ErrClosed)
	if err := dev.Close(); err != nil || spy.Counts().LiveBlocks != 0 {
		t.Errorf("%v, with %+v", err, spy.Counts())
	}
}

func TestFramesEvictForARefusedAlloc(t *testing.T) {
	inCategory := limited(64 * MiB)
	inCategory.Profile.Categories = []budget.Category{{Name: "world", Budget: budget.Budget{Limit: 8 * MiB}}}
	for name, opts := range map[string]resmgr.Options{"vram": limited(8 * MiB), "category": inCategory} {
		t.Run(name, func(t *testing.T) {
			r := simRig(t, opts)
			desc := mipped(pixel.RGBA8, 256, true)
			desc.Category = "world"
			for range 40 {
				r.texture(desc, nil)
			}
			alloc := func() error {
				_, err := r.Allocator().Alloc(device.Requirements{Size: 3 * MiB, TypeBits: ^uint32(0), Linear: true}, device.AllocOptions{Category: "world"})
				return err
			}
			wantError(t, alloc(), resmgr.ErrOverBudget, "try again after BeginFrame")
			for frames := 0; alloc() != nil; frames++ {
				if r.frame(); frames == 5 {
					t.Fatal("it is still refused")
				}
			}
			evicted := r.Snapshot().Transfers.Evicted
			for range 5 {
				r.frame()
			}
			if now := r.Snapshot().Transfers.Evicted; now != evicted {
				t.Errorf("%d bytes more were evicted after it had succeeded", now-evicted)
			}
		})
	}
}

func TestOverlappingRenderCallsAreRefused(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	pixels := noise(1, 16*16*4)
	tex := r.texture(square("read", 16), pixels)
	r.ok(r.Flush())
	var second sync.Once
	r.spy.Fail(func(string, int) error {
		second.Do(func() {
			_, err := r.ReadTexture(tex, 0)
			wantError(t, err, resmgr.ErrInvalid, "another goroutine is in Read")
			wantError(t, r.BeginFrame(), resmgr.ErrInvalid, "one goroutine at a time")
		})
		return nil
	})
	r.holds(tex, pixels)
}

func TestGenerateMipsDefaultsToTheFullChain(t *testing.T) {
	r := simRig(t, resmgr.Options{})
	desc := square("mipped", 16)
	desc.GenerateMips = true
	plain := bytes.Repeat([]byte{0, 255, 0, 255}, 16*16+8*8+4*4+2*2+1)
	r.holds(r.texture(desc, plain[:16*16*4]), plain)
}

// This is the recipe of docs/renderer.md, for a target that fits only once.
func TestResizeInsideAFrame(t *testing.T) {
	r := simRig(t, limited(8*MiB))
	desc := square("target", 1200)
	desc.Usage = resmgr.RenderTarget
	old := r.texture(desc, nil)
	r.frame(old)

	r.ok(r.BeginFrame())
	r.ok(r.Release(old))
	desc.Width = 1300
	next := r.texture(desc, nil)
	wantError(t, r.use(next), resmgr.ErrPending, "call EndFrame and BeginFrame")
	r.ok(r.EndFrame())
	r.frame(next)
}
