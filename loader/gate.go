package loader

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/resmgr/resmgr"
)

const (
	// maxDecoding bounds the bytes in flight however large the ram budget is.
	maxDecoding = 256 << 20
	// The Manager does not say when uploads have left RAM, so a worker asks this often.
	backlogPoll = 2 * time.Millisecond
	// patience is how many flushes may free nothing before a worker gives up.
	patience = 100
)

// decodeRoom returns how many bytes may be in flight now.
func decodeRoom(m *resmgr.Manager) int64 {
	_, ram := m.Budgets()
	if ram.Limit == 0 {
		return maxDecoding
	}
	return int64(min(ram.Limit-min(ram.Used, ram.Limit), maxDecoding))
}

// gate keeps the bytes that workers hold within the ram budget. One worker may
// always pass, so that no budget stops loading.
type gate struct {
	m    *resmgr.Manager
	turn chan struct{} // held by the worker that is next, so that small loads do not starve a large one
	left chan struct{} // a worker has given bytes back
	held atomic.Int64

	work     chan struct{} // there is something for the render thread to flush
	flushes  atomic.Int64  // those that Wait has made
	creating atomic.Int64
}

func newGate(m *resmgr.Manager) *gate {
	return &gate{m: m, turn: make(chan struct{}, 1), left: make(chan struct{}, 1), work: make(chan struct{}, 1)}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// with runs work once there is room for the bytes that it holds.
func (g *gate) with(ctx context.Context, bytes int64, work func() error) error {
	if err := g.enter(ctx, bytes); err != nil {
		return err
	}
	defer func() {
		g.held.Add(-bytes)
		signal(g.left)
	}()
	return work()
}

func (g *gate) enter(ctx context.Context, bytes int64) error {
	select {
	case g.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-g.turn }()
	for held := g.held.Load(); held > 0 && held+bytes > decodeRoom(g.m); held = g.held.Load() {
		select {
		case <-g.left:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	g.held.Add(bytes)
	return nil
}

// create calls a create of the Manager until queued uploads no longer hold the
// RAM that it needs. It gives up only if the render thread is waiting for a load
// and cannot free them, as when their resources are Pending inside a frame.
func (g *gate) create(ctx context.Context, create func() error) error {
	var used uint64
	for since := g.flushes.Load(); ctx.Err() == nil; time.Sleep(backlogPoll) {
		err := g.attempt(create)
		if !errors.Is(err, resmgr.ErrBacklog) {
			return err
		}
		if _, ram := g.m.Budgets(); ram.Used != used || g.creating.Load() > 0 {
			used, since = ram.Used, g.flushes.Load()
		} else if g.flushes.Load()-since > patience {
			return err
		}
	}
	return ctx.Err()
}

func (g *gate) attempt(create func() error) error {
	g.creating.Add(1)
	defer signal(g.work)
	defer g.creating.Add(-1)
	return create()
}

// flushUntil submits uploads on the render thread until done is closed.
func (g *gate) flushUntil(done <-chan struct{}) error {
	for {
		select {
		case <-done:
			return nil
		case <-g.work:
			if err := g.m.Flush(); err != nil {
				return err
			}
			g.flushes.Add(1)
		}
	}
}
