// Package simulate runs a game's loop on the allocators of package host. Its
// choices come from a seed and integer arithmetic alone, so a run can be repeated.
package simulate

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/resmgr/resmgr/host"
	"github.com/resmgr/resmgr/report"
)

// Engine is one run of a scenario.
type Engine struct {
	opts  Options
	frame int // the latest begun, from 1

	scratch   scratch
	particles particles
	blobs     blobs
	opened    []allocator
}

type allocator interface {
	Stats() report.Allocator
	Close() error
}

// New checks the options and makes the allocators.
func New(opts Options) (*Engine, error) {
	s, err := opts.check()
	if err != nil {
		return nil, err
	}
	e := &Engine{opts: opts}
	if err := e.open(s); err != nil {
		return nil, errors.Join(err, e.closeAllocators())
	}
	return e, nil
}

func (e *Engine) open(s scenario) error {
	// Each kind of work has its own sequence, so that a failure in one changes no other.
	random := func(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(e.opts.Seed, stream)) }

	linear, err := host.NewLinear(linearSize, host.Options{Name: "frame scratch"})
	if err != nil {
		return err
	}
	e.opened = append(e.opened, linear)
	stack, err := host.NewStack(stackSize, host.Options{Name: "nested scratch"})
	if err != nil {
		return err
	}
	e.opened = append(e.opened, stack)
	pool, err := host.NewSlotPool(particleSize, s.particles, host.Options{Name: "particles"})
	if err != nil {
		return err
	}
	e.opened = append(e.opened, pool)
	list, err := host.NewFreeList(e.opts.Arena, host.TLSF, host.Options{Name: "blobs"})
	if err != nil {
		return err
	}
	e.opened = append(e.opened, list)

	e.scratch = scratch{random: random(1), linear: linear, stack: stack, commands: make([]stamped, 0, 2*fewestCommands)}
	e.particles = particles{random: random(2), pool: pool, most: s.particles, ambient: s.ambient, live: make([]*particle, 0, s.particles)}
	e.blobs = blobs{
		random: random(3), list: list, target: s.blobBytes, live: make([]blob, 0, 1024),
		longest: max(e.opts.Frames/2, 1), lastBirth: e.opts.Frames,
	}
	if s.recovers {
		e.blobs.lastBirth = e.opts.Frames / 2
	}
	return nil
}

// Run plays every frame, once. If csv is not nil, it gets a row for each.
func (e *Engine) Run(csv io.Writer) (*Result, error) {
	if csv == nil {
		csv = io.Discard
	}
	rows := bufio.NewWriter(csv)
	row := []byte(csvHeader)
	r := &Result{Schema: 1, Scenario: e.opts.Scenario, Frames: e.opts.Frames, Seed: e.opts.Seed, Samples: []Sample{}}
	for e.frame < r.Frames {
		s, err := e.step()
		if err != nil {
			return nil, fmt.Errorf("frame %d: %w", e.frame, err)
		}
		r.Failures, r.FinalFreeRanges, r.FinalBlobs = s.Failures, s.FreeRanges, s.Blobs
		r.PeakParticles, r.MaxFragmentation = max(r.PeakParticles, s.Particles), max(r.MaxFragmentation, s.Fragmentation)
		if every := e.opts.ReportEvery; every > 0 && (s.Frame%every == 0 || s.Frame == r.Frames) {
			r.Samples = append(r.Samples, s)
		}
		row = s.appendCSV(row)
		if _, err := rows.Write(row); err != nil {
			break // Flush returns the same error
		}
		row = row[:0]
	}
	if err := rows.Flush(); err != nil {
		return nil, fmt.Errorf("writing the CSV: %w", err)
	}
	for _, a := range e.opened {
		r.Allocators = append(r.Allocators, a.Stats())
	}
	return r, nil
}

// step plays a frame. Commands are written first and read last, so that the other
// work has its chance to damage them.
func (e *Engine) step() (Sample, error) {
	e.frame++
	if err := errors.Join(e.scratch.begin(), e.particles.update(e.frame), e.blobs.update(e.frame)); err != nil {
		return Sample{}, err
	}
	linear, pool, list := e.scratch.linear.Stats(), e.particles.pool.Stats(), e.blobs.list.Stats()
	return Sample{
		Frame: e.frame, LinearBytes: linear.Used, StackBytes: uint64(e.scratch.deepest), Particles: pool.Live,
		Blobs: list.Live, BlobBytes: list.Used,
		FreeRanges: uint64(list.FreeRanges), LargestFree: list.LargestFree, Fragmentation: list.Fragmentation,
		Failures: linear.Failures + e.scratch.stack.Stats().Failures + pool.Failures + list.Failures,
	}, e.scratch.end()
}

// Close checks and frees what is still alive. An allocation that the loop lost is then a leak.
func (e *Engine) Close() error {
	return errors.Join(e.particles.clear(), e.blobs.expire(forever), e.closeAllocators())
}

func (e *Engine) closeAllocators() (err error) {
	for _, a := range e.opened {
		err = errors.Join(err, a.Close())
	}
	return err
}
