package loader

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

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
	room *semaphore.Weighted // first come, first served, so that small loads do not starve a large one

	work     chan struct{} // there is something for the render thread to flush
	flushes  atomic.Int64  // those that Wait has made
	creating atomic.Int64
}

func newGate(m *resmgr.Manager) *gate {
	return &gate{m: m, room: semaphore.NewWeighted(maxDecoding), work: make(chan struct{}, 1)}
}

// with runs work once there is room for the bytes that it holds.
func (g *gate) with(ctx context.Context, bytes int64, work func() error) error {
	// The room changes and a semaphore's size cannot, so the work takes the same fraction of the one as of the other.
	room := max(decodeRoom(g.m), 1)
	part := min(bytes, room) * maxDecoding / room
	if err := g.room.Acquire(ctx, part); err != nil {
		return err
	}
	defer g.room.Release(part)
	return work()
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
	defer func() {
		g.creating.Add(-1)
		select {
		case g.work <- struct{}{}:
		default:
		}
	}()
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
