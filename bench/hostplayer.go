//go:build cgo && unix

package main

import (
	"errors"
	"time"

	"github.com/resmgr/resmgr/host"
)

// A hostPlayer plays all of a trace's ops at each call, and writes to the first
// byte of each allocation. Each allocator has loops of its own, since a shared one
// would call it through an interface or a generic function's dictionary.
type hostPlayer struct {
	play  func() (time.Duration, error)
	close func() error
}

const (
	mallocAlign = 16
	blobArena   = 32 << 20
)

func timed(loop func() error) func() (time.Duration, error) {
	return func() (time.Duration, error) {
		start := time.Now()
		err := loop()
		return time.Since(start), err
	}
}

type closingAllocator interface {
	host.Allocator
	Close() error
}

// filledPlayer fills the slots from a, and frees them when it is closed.
func filledPlayer(a closingAllocator, t *hostTrace, loop func(live [][]byte) error) (p hostPlayer, err error) {
	live := make([][]byte, len(t.fill))
	for _, op := range t.fill {
		if live[op.slot], err = a.Alloc(int(op.size), mallocAlign); err != nil {
			return p, err
		}
	}
	return hostPlayer{timed(func() error { return loop(live) }), func() (err error) {
		for _, b := range live {
			err = errors.Join(err, a.Free(b))
		}
		return errors.Join(err, a.Close())
	}}, nil
}

func poolPlayer(t *hostTrace) (hostPlayer, error) {
	p, err := host.NewSlotPool(int(t.fill[0].size), len(t.fill), host.Options{})
	if err != nil {
		return hostPlayer{}, err
	}
	return filledPlayer(p, t, func(live [][]byte) error {
		if t.waves != nil {
			return poolWaves(p, live, t.ops, t.waves)
		}
		return poolChurn(p, live, t.ops)
	})
}

func poolChurn(p *host.SlotPool, live [][]byte, ops []hostOp) error {
	for _, op := range ops {
		slot := &live[op.slot]
		if err := p.Free(*slot); err != nil {
			return err
		}
		b, err := p.Alloc(int(op.size), mallocAlign)
		if err != nil {
			return err
		}
		b[0], *slot = 1, b
	}
	return nil
}

func poolWaves(p *host.SlotPool, live [][]byte, ops []hostOp, waves []uint32) error {
	for _, n := range waves {
		for _, op := range ops[:n] {
			if err := p.Free(live[op.slot]); err != nil {
				return err
			}
		}
		for _, op := range ops[:n] {
			b, err := p.Alloc(int(op.size), mallocAlign)
			if err != nil {
				return err
			}
			b[0], live[op.slot] = 1, b
		}
		ops = ops[n:]
	}
	return nil
}

func linearPlayer(t *hostTrace) (hostPlayer, error) {
	l, err := host.NewLinear(1<<20, host.Options{})
	if err != nil {
		return hostPlayer{}, err
	}
	live := make([]*byte, len(t.fill))
	return hostPlayer{
		timed(func() error { return linearWaves(l, live, t.ops, t.waves) }),
		l.Close,
	}, nil
}

func linearWaves(l *host.Linear, live []*byte, ops []hostOp, waves []uint32) error {
	for _, n := range waves {
		if err := l.Reset(); err != nil {
			return err
		}
		for _, op := range ops[:n] {
			b, err := l.Alloc(int(op.size), mallocAlign)
			if err != nil {
				return err
			}
			b[0], live[op.slot] = 1, &b[0]
		}
		ops = ops[n:]
	}
	return nil
}

func freeListPlayer(fit host.Strategy) func(*hostTrace) (hostPlayer, error) {
	return func(t *hostTrace) (hostPlayer, error) {
		f, err := host.NewFreeList(blobArena, fit, host.Options{})
		if err != nil {
			return hostPlayer{}, err
		}
		return filledPlayer(f, t, func(live [][]byte) error { return freeListChurn(f, live, t.ops) })
	}
}

func freeListChurn(f *host.FreeList, live [][]byte, ops []hostOp) error {
	for _, op := range ops {
		slot := &live[op.slot]
		if err := f.Free(*slot); err != nil {
			return err
		}
		b, err := f.Alloc(int(op.size), mallocAlign)
		if err != nil {
			return err
		}
		b[0], *slot = 1, b
	}
	return nil
}

func heapPlayer(t *hostTrace) (hostPlayer, error) {
	h, err := host.NewHeap(blobArena, host.Options{})
	if err != nil {
		return hostPlayer{}, err
	}
	return filledPlayer(h, t, func(live [][]byte) error { return heapChurn(h, live, t.ops) })
}

func heapChurn(h *host.Heap, live [][]byte, ops []hostOp) error {
	for _, op := range ops {
		slot := &live[op.slot]
		if err := h.Free(*slot); err != nil {
			return err
		}
		b, err := h.Malloc(int(op.size))
		if err != nil {
			return err
		}
		b[0], *slot = 1, b
	}
	return nil
}

// goPlayer frees by overwriting. Its time has the collections that fall within it.
func goPlayer(t *hostTrace) (hostPlayer, error) {
	live := make([][]byte, len(t.fill))
	return hostPlayer{timed(func() error {
		for _, op := range t.ops {
			b := make([]byte, op.size)
			b[0], live[op.slot] = 1, b
		}
		return nil
	}), func() error { return nil }}, nil
}
