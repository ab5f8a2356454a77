//go:build vma

package main

import (
	"errors"
	"io"
	"math"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
)

// A devicePlayer applies ops to a device's memory.
type devicePlayer interface {
	// play returns the time that ops took and, unless each is nil, puts that of
	// ops[i] in each[i]. All threads play at once, as many ops each, on different slots.
	play(thread int, ops []deviceOp, each []time.Duration) (time.Duration, error)
	close() error
}

type deviceContender func(dev *device.Device, threads int) (devicePlayer, error)

var enforced = budget.Profile{VRAM: budget.Budget{Limit: 1 << 30}}

// A stopwatch times the ops of one play.
type stopwatch struct {
	start time.Time
	last  time.Duration
	each  []time.Duration
}

func (s *stopwatch) lap(i int) {
	if s.each != nil {
		now := time.Since(s.start)
		s.each[i], s.last = now-s.last, now
	}
}

// managerPlayer replaces resources. With frames, thread 0 is the render thread as
// well, and hands out every resource that either thread makes.
type managerPlayer struct {
	m        *resmgr.Manager
	slots    []managerSlot
	frameOps int             // of each thread; 0 without frames
	made     chan []deviceOp // thread 1's frames, for thread 0 to Use; nil with one thread
	failed   chan struct{}   // closed if thread 0 gives up
}

// A managerSlot holds one of the two at most.
type managerSlot struct {
	buffer  resmgr.Buffer
	texture resmgr.Texture
}

func managerOn(frames bool) deviceContender {
	return func(dev *device.Device, threads int) (devicePlayer, error) {
		m, err := resmgr.New(dev, resmgr.Options{Profile: enforced, Report: io.Discard})
		p := &managerPlayer{m: m, slots: make([]managerSlot, liveResources), failed: make(chan struct{})}
		if err != nil || !frames {
			return p, err
		}
		if p.frameOps = framePairs / threads; threads > 1 {
			p.made = make(chan []deviceOp, 1)
		}
		return p, m.BeginFrame()
	}
}

func (p *managerPlayer) play(thread int, ops []deviceOp, each []time.Duration) (took time.Duration, err error) {
	watch := stopwatch{start: time.Now(), each: each}
	for i, frameStart := 0, 0; i < len(ops) && err == nil; i++ {
		err = p.replace(ops[i], p.frameOps > 0 && thread == 0)
		watch.lap(i)
		if err == nil && i+1-frameStart == p.frameOps {
			err, frameStart = p.nextFrame(thread, ops[frameStart:i+1]), i+1
			watch.last = time.Since(watch.start) // a frame's own work is in the total, but is no op's
		}
	}
	switch {
	case err != nil && thread == 0:
		close(p.failed)
	case err != nil && p.made != nil:
		close(p.made)
	}
	return time.Since(watch.start), err
}

func (p *managerPlayer) replace(o deviceOp, useBuffer bool) (err error) {
	s := &p.slots[o.slot]
	if s.buffer != (resmgr.Buffer{}) {
		err = p.m.Release(s.buffer)
	} else if s.texture != (resmgr.Texture{}) {
		err = p.m.Release(s.texture)
	}
	if err != nil {
		return err
	}
	*s = managerSlot{}
	if o.size == 0 {
		desc := resmgr.TextureDesc{Name: "albedo", Format: o.format, Width: int(o.width), Height: int(o.height), Levels: int(o.levels)}
		s.texture, err = p.m.NewTexture(desc, nil)
		return err
	}
	s.buffer, err = p.m.NewBuffer(resmgr.BufferDesc{Name: "mesh", Size: uint64(o.size), Usage: resmgr.Vertex}, nil)
	if err == nil && useBuffer {
		_, err = p.m.UseBuffer(s.buffer)
	}
	return err
}

func (p *managerPlayer) nextFrame(thread int, played []deviceOp) error {
	if thread > 0 {
		select {
		case p.made <- played:
		case <-p.failed:
		}
		return nil
	}
	if p.made != nil {
		if err := p.use(<-p.made, true); err != nil {
			return err
		}
	}
	return errors.Join(p.use(played, false), p.m.EndFrame(), p.m.BeginFrame())
}

// use hands out the textures that ops made, and the buffers if asked. Textures wait
// for the frame's end, so that one submit gives all of them their layout, as on VMA's side.
func (p *managerPlayer) use(ops []deviceOp, buffers bool) (err error) {
	for i := 0; i < len(ops) && err == nil; i++ {
		if o := ops[i]; o.size == 0 {
			_, err = p.m.UseTexture(p.slots[o.slot].texture)
		} else if buffers {
			_, err = p.m.UseBuffer(p.slots[o.slot].buffer)
		}
	}
	return err
}

func (p *managerPlayer) close() error { return unlessLeaked(p.m.Close()) }

// unlessLeaked lets Close free what the slots still hold.
func unlessLeaked(err error) error {
	if errors.Is(err, resmgr.ErrLeaked) {
		return nil
	}
	return err
}

type allocatorPlayer struct {
	a     *device.Allocator
	slots []device.Allocation
}

func allocatorOn(dev *device.Device, _ int) (devicePlayer, error) {
	a, err := device.NewAllocator(dev, device.AllocatorOptions{Profile: enforced, Report: io.Discard})
	return &allocatorPlayer{a, make([]device.Allocation, liveResources)}, err
}

func (p *allocatorPlayer) play(_ int, ops []deviceOp, each []time.Duration) (took time.Duration, err error) {
	watch := stopwatch{start: time.Now(), each: each}
	for i, o := range ops {
		al := &p.slots[o.slot]
		if al.Size != 0 {
			if err = p.a.Free(*al); err != nil {
				return 0, err
			}
		}
		needs := device.Requirements{Size: uint64(o.size), Align: bufferUnit, TypeBits: math.MaxUint32, Linear: true}
		if *al, err = p.a.Alloc(needs, device.AllocOptions{Name: "mesh"}); err != nil {
			return 0, err
		}
		watch.lap(i)
	}
	return time.Since(watch.start), nil
}

func (p *allocatorPlayer) close() error { return unlessLeaked(p.a.Close()) }
