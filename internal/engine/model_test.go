package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/pixel"
)

// model is what the Manager must behave as: handles on plain byte slices.
type model struct {
	*rig
	rng     *rand.Rand
	live    []modelHandle
	stale   []resmgr.Resource
	inFrame bool
	refused int
}

type modelHandle struct {
	handle resmgr.Resource
	*modelResource
}

type modelResource struct {
	bytes     []byte
	width     int // of an R8 texture
	immutable bool
}

func (m *model) create() {
	res := &modelResource{immutable: m.rng.IntN(4) == 0}
	seed, width, height := m.rng.Uint64(), 1+m.rng.IntN(1<<m.rng.IntN(10)), 1+m.rng.IntN(1<<m.rng.IntN(10))
	if res.immutable || m.rng.IntN(3) == 0 { // few kinds, so that they meet
		seed, width, height = seed%3, 16, 16
	}
	res.bytes = noise(seed, width*height)
	var h resmgr.Resource
	var err error
	if m.rng.IntN(2) == 0 {
		res.width = width
		h, err = m.NewTexture(resmgr.TextureDesc{Format: pixel.R8, Width: width, Height: height, Immutable: res.immutable, Movable: seed%2 == 0}, res.bytes)
	} else {
		h, err = m.NewBufferFrom(resmgr.BufferDesc{Size: uint64(len(res.bytes)), Usage: resmgr.Index, Immutable: res.immutable, Movable: seed%2 == 0}, bytes.NewReader(res.bytes))
	}
	if errors.Is(err, resmgr.ErrOverBudget) {
		m.refused++
		return
	}
	m.ok(err)
	m.live = append(m.live, modelHandle{h, res})
}

func (m *model) write(h modelHandle) {
	if h.immutable {
		return
	}
	span := func(n int) (int, int) { start := m.rng.IntN(n); return start, 1 + m.rng.IntN(n-start) }
	if buf, ok := h.handle.(resmgr.Buffer); ok {
		offset, size := span(len(h.bytes))
		data := noise(m.rng.Uint64(), size)
		m.ok(m.WriteBuffer(buf, uint64(offset), data))
		copy(h.bytes[offset:], data)
		return
	}
	var r resmgr.Region
	r.X, r.Width = span(h.width)
	r.Y, r.Height = span(len(h.bytes) / h.width)
	pitch := r.Width + m.rng.IntN(3)
	data := noise(m.rng.Uint64(), pitch*r.Height)
	m.ok(m.WriteTexture(h.handle.(resmgr.Texture), r, data, pitch))
	for y := range r.Height {
		copy(h.bytes[(r.Y+y)*h.width+r.X:], data[y*pitch:][:r.Width])
	}
}

// produce makes one of the calls that any goroutine may.
func (m *model) produce(most int) {
	i := m.rng.IntN(most)
	if i >= len(m.live) {
		m.create()
		return
	}
	switch h := m.live[i]; m.rng.IntN(8) {
	case 0:
		var err error
		if tex, ok := h.handle.(resmgr.Texture); ok {
			h.handle, err = m.RetainTexture(tex)
		} else {
			h.handle, err = m.RetainBuffer(h.handle.(resmgr.Buffer))
		}
		m.ok(err)
		m.live = append(m.live, h)
	case 1, 2, 3:
		m.write(h)
	default:
		m.ok(m.Release(h.handle))
		m.live, m.stale = slices.Delete(m.live, i, i+1), append(m.stale, h.handle)
		wantError(m.t, m.Release(m.stale[m.rng.IntN(len(m.stale))]), resmgr.ErrStaleHandle)
	}
}

// render makes one of the render thread's calls.
func (m *model) render() {
	switch n := m.rng.IntN(20); {
	case n == 0:
		m.ok(m.Flush())
	case n < 5 && m.inFrame:
		m.ok(m.EndFrame())
		m.inFrame = false
	case n < 5:
		m.ok(m.BeginFrame())
		m.inFrame = true
	case len(m.live) > 0:
		h := m.live[m.rng.IntN(len(m.live))]
		if err := m.use(h.handle); errors.Is(err, resmgr.ErrPending) && m.inFrame {
			return
		} else if m.ok(err); n < 8 {
			m.holds(h.handle, h.bytes)
		}
	}
}

func (m *model) finish() {
	for _, h := range m.live {
		m.holds(h.handle, h.bytes)
		m.ok(m.Release(h.handle))
	}
}

func runModel(r *rig, seed uint64, steps int) {
	m := &model{rig: r, rng: rand.New(rand.NewPCG(seed, 1))}
	for step := range steps {
		if m.rng.IntN(3) == 0 {
			m.render()
		} else {
			m.produce(400)
		}
		if step%100 == 0 {
			r.ok(r.Validate())
		}
	}
	if m.inFrame {
		r.ok(r.EndFrame())
	}
	m.finish()
	r.ok(r.WaitIdle())
	own := 1
	if r.ReadbackFlags() != 0 {
		own++
	}
	if c := r.spy.Counts(); c.LiveBlocks != own || c.LiveObjects != own || m.refused == 0 {
		r.t.Errorf("want only staging left, and the limit met: %+v, %d refusals", c, m.refused)
	}
	r.ok(r.Close())
}

func TestAgainstTheModel(t *testing.T) {
	for seed := range uint64(2) {
		opts := limited(MiB / 4)
		opts.AlwaysStage = seed == 0
		onEach(t, opts, func(_ *testing.T, r *rig) { runModel(r, seed, 4000) })
	}
}

func TestAgainstTheModelOnEveryLayout(t *testing.T) {
	testenv.Heavy(t)
	for _, layout := range sim.Layouts() {
		t.Run(layout, func(t *testing.T) {
			runModel(newRig(t, testdev.Sim(t, sim.Options{Layout: layout, Latency: 3}), limited(MiB/4)), 7, 3000)
		})
	}
}

func TestManyGoroutines(t *testing.T) {
	onEach(t, limited(MiB), func(_ *testing.T, r *rig) {
		var wg sync.WaitGroup
		var running atomic.Int32
		shown := make(chan resmgr.Resource, 64)
		models := make([]*model, 16)
		for i := range models {
			m := &model{rig: r, rng: rand.New(rand.NewPCG(uint64(i), 2))}
			models[i] = m
			running.Add(1)
			wg.Go(func() {
				defer running.Add(-1)
				for step := range 600 {
					if m.produce(40); step%4 == 0 && len(m.live) > 0 {
						shown <- m.live[len(m.live)-1].handle
					}
					if step%200 == 0 {
						r.Snapshot()
					}
				}
			})
		}
		for running.Load() > 0 {
			r.ok(r.BeginFrame())
			for range len(shown) {
				// Its owner may release it at any moment.
				if err := r.use(<-shown); !errors.Is(err, resmgr.ErrStaleHandle) && !errors.Is(err, resmgr.ErrPending) {
					r.ok(err)
				}
			}
			r.ok(r.EndFrame())
		}
		wg.Wait()
		for _, m := range models {
			m.finish()
		}
		r.ok(r.Close())
	})
}

func TestCloseAmidCreates(t *testing.T) {
	onEach(t, resmgr.Options{}, func(t *testing.T, r *rig) {
		var wg, started sync.WaitGroup
		for g := range uint64(8) {
			started.Add(1)
			wg.Go(func() {
				for i := 0; ; i++ {
					tex, err := r.NewTexture(square(fmt.Sprint(g), 64), noise(g, 64*64*4))
					if err == nil {
						err = errors.Join(r.WriteTexture(tex, resmgr.Region{}, noise(g, 64*64*4), 0), r.Release(tex))
					}
					if i == 0 {
						started.Done()
					}
					if err != nil {
						if !errors.Is(err, resmgr.ErrClosed) {
							t.Error(err)
						}
						return
					}
				}
			})
		}
		started.Wait()
		_ = r.Close() // what was made at that moment is a leak
		wg.Wait()
	})
}
