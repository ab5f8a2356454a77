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
	play(thread int, ops []op, each []time.Duration) (time.Duration, error)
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

// managerPlayer replaces buffers. With frames, thread 0 is the render thread as
// well, and hands out every buffer that either thread makes.
type managerPlayer struct {
	m        *resmgr.Manager
	slots    []resmgr.Buffer
	frameOps int           // of each thread; 0 without frames
	made     chan []op     // thread 1's frames, for thread 0 to Use; nil with one thread
	failed   chan struct{} // closed if thread 0 gives up
}

func managerOn(frames bool) deviceContender {
	return func(dev *device.Device, threads int) (devicePlayer, error) {
		m, err := resmgr.New(dev, resmgr.Options{Profile: enforced, Report: io.Discard})
		p := &managerPlayer{m: m, slots: make([]resmgr.Buffer, liveBuffers), failed: make(chan struct{})}
		if err != nil || !frames {
			return p, err
		}
		if p.frameOps = framePairs / threads; threads > 1 {
			p.made = make(chan []op, 1)
		}
		return p, m.BeginFrame()
	}
}

func (p *managerPlayer) play(thread int, ops []op, each []time.Duration) (took time.Duration, err error) {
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

func (p *managerPlayer) replace(o op, use bool) (err error) {
	b := &p.slots[o.slot]
	if *b != (resmgr.Buffer{}) {
		if err = p.m.Release(*b); err != nil {
			return err
		}
	}
	if *b, err = p.m.NewBuffer(resmgr.BufferDesc{Name: "mesh", Size: o.size, Usage: resmgr.Vertex}, nil); err == nil && use {
		_, err = p.m.UseBuffer(*b)
	}
	return err
}

func (p *managerPlayer) nextFrame(thread int, played []op) error {
	if thread > 0 {
		select {
		case p.made <- played:
		case <-p.failed:
		}
		return nil
	}
	if p.made != nil {
		for _, o := range <-p.made {
			if _, err := p.m.UseBuffer(p.slots[o.slot]); err != nil {
				return err
			}
		}
	}
	return errors.Join(p.m.EndFrame(), p.m.BeginFrame())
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
	return &allocatorPlayer{a, make([]device.Allocation, liveBuffers)}, err
}

func (p *allocatorPlayer) play(_ int, ops []op, each []time.Duration) (took time.Duration, err error) {
	watch := stopwatch{start: time.Now(), each: each}
	for i, o := range ops {
		al := &p.slots[o.slot]
		if al.Size != 0 {
			if err = p.a.Free(*al); err != nil {
				return 0, err
			}
		}
		needs := device.Requirements{Size: o.size, Align: uint64(o.align), TypeBits: math.MaxUint32, Linear: true}
		if *al, err = p.a.Alloc(needs, device.AllocOptions{Name: "mesh"}); err != nil {
			return 0, err
		}
		watch.lap(i)
	}
	return time.Since(watch.start), nil
}

func (p *allocatorPlayer) close() error { return unlessLeaked(p.a.Close()) }
