package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/hostlink"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

// ErrPending is exported by package resmgr.
var ErrPending = errors.New("it waits for memory that was released in this frame, and can be used in the next: " +
	"call EndFrame and BeginFrame, or release and create between frames")

var invalid = memory.Invalid

// Options are those of the Manager that concern the Engine, with their defaults filled in.
type Options struct {
	FramesInFlight    int
	StagingSize       uint64
	FeedbackSize      uint64
	AtlasSize         uint64
	AlwaysStage       bool
	MoveBytesPerFrame uint64
	Timeout           time.Duration
	TraceReleases     bool
	Bindless          bool
	SpillDir          string
	Outputs           memory.Outputs
	Sharing           *memory.Sharing // nil to go alone
}

// Engine owns the resources of one device.
type Engine struct {
	// These never change. All but the first three are parts of core.
	opts     Options
	core     *memory.Core
	hosts    *hostlink.Link
	drv      driver.Driver
	info     *driver.Info
	mu       *lock.Lock
	ledger   *ledger.Ledger
	alloc    *alloc.Allocator
	registry *registry.Registry

	resources []resource // by registry.ID
	timeline  timeline.Timeline
	turns

	backlog    backlog
	retirement retirement
	streaming  streaming
	tiling     tiling
	reads      readback
	natives    natives
	views      views
	transfers  *transfer.Queue
	uploaders  driver.Uploaders
	spill      *spill.Store
	staging    staging
	frameRing  frameRing
	feedback   feedbackBuffer
	watching   watching
	families   families
	endings    stack.Endings[registry.Handle]
}

// Start puts a zero Engine to work on a Core that has just been opened. If it fails, the Core is given up.
func (e *Engine) Start(c *memory.Core, opts Options) error {
	if c.Info.MemoryOnly {
		c.Abandon()
		return fmt.Errorf("a Manager needs a queue, so take the device from vulkan.Attach and not AttachMemory: %w", errors.ErrUnsupported)
	}
	e.opts, e.core, e.hosts = opts, c, hostlink.New(c)
	e.drv, e.info, e.mu = c.Driver, c.Info, &c.Mu
	e.ledger, e.alloc, e.registry = c.Ledger, c.Alloc, &c.Registry
	e.spill = spill.New(e.mu, e.ledger, opts.SpillDir)
	e.retirement.memory = e.alloc
	e.uploaders = e.drv.Uploaders()
	e.streaming.start(e)
	e.tiling.start(e)
	e.natives.cache, e.turnEnded.L = &c.Lanes.Natives, e.mu
	c.OnLost, c.Describe, c.Refresh = e.natives.cache.ForgetAll, e.describe, e.streaming.describeAll
	c.Adopt, c.Lanes.MakeRoom, e.alloc.DoomLent = e.adopt, e.growTable, e.retirePlain

	e.mu.Lock()
	if checkInvariants { // so that the tests which recount also cover the short path
		c.Lanes.SkipWarmUp()
	}
	if opts.Bindless { // inside a frame there may be no room for it
		e.frameRing.asked = 1
	}
	if opts.TraceReleases { // a lane keeps no stack of a release
		c.Lanes.Shut()
	}
	if opts.Sharing != nil {
		c.Join(opts.Sharing, e.streaming.roomGrew)
	}
	err := c.Note(e.openStaging())
	e.mu.Unlock()
	if err != nil {
		c.Abandon()
		return memory.About(report.Buffer, "staging", err)
	}
	e.registry.AtlasSize = opts.AtlasSize
	c.Start(opts.Outputs)
	return nil
}

// Core returns the memory that the Engine shares with its Allocator, or nil before Start.
func (e *Engine) Core() *memory.Core { return e.core }

// Hosts returns the allocators for RAM that are tied to the Engine.
func (e *Engine) Hosts() *hostlink.Link { return e.hosts }

// unlock ends a call of any goroutine.
func (e *Engine) unlock() {
	if checkInvariants {
		defer e.mu.Unlock() // after a panic too, or a deferred Close would hang and hide it
		e.mustBeSound()
		return
	}
	e.mu.Unlock()
}

// describe adds to a snapshot what only the Engine knows.
func (e *Engine) describe(s *report.Snapshot, atExit bool) {
	e.hosts.Describe(s, atExit)
	s.Frame, s.Transfers = e.timeline.Ended, e.transfers.Totals
	for _, own := range []*backing{&e.staging.uploads, &e.staging.reads, &e.frameRing.backing} {
		if own.place.Placed() {
			s.Heaps[own.place.Heap()].Staging += own.place.Size()
		}
	}
	for i := range e.feedback.memory {
		place := &e.feedback.memory[i].place
		s.Heaps[place.Heap()].Staging += place.Size()
	}
}
