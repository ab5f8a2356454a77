package resmgr

import (
	"cmp"
	"math"
	"sync"
	"time"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/hostlink"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

// Manager owns the resources of one device. It comes from New: on a nil or zero
// Manager, only Close can be called.
type Manager struct {
	opts       Options
	core       *memory.Core
	natives    nativeCache
	frameScope *handles.Scope
	hosts      *hostlink.Link

	// Parts of core.
	drv      driver.Driver
	info     *driver.Info
	mu       *sync.Mutex // guards all below
	ledger   *ledger.Ledger
	alloc    *alloc.Allocator
	registry *registry.Registry

	transfers *transfer.Queue
	timeline  timeline.Timeline
	staging   backing
	readback  backing // where staging is not cached
	frameRing frameRing

	resources     []resource                  // by registry.ID
	waiting       []registry.ID               // those that have an object to be made or writes queued
	blocked       []registry.ID               // those whose places are not Ready
	unplaced      []registry.ID               // those that wait for evictions to make room
	parked        map[registry.ID]*spill.Copy // the content of some of those
	streams       streaming
	betweenFrames bool               // the program holds no native object that may move
	doomed        fifo.Queue[doomed] // released, and awaiting a fence; oldest first
	burial        [64]driver.Object
	reads         fifo.Queue[read]
	readsDone     uint64    // the serial up to which reads have been delivered
	readOp        driver.Op // the render thread's, so that a read allocates nothing
	families      families
	endings       stack.Endings[registry.Handle]
	changes       changes
	objects       uint64 // the serial of the last native object
}

const (
	minStaging = 4 << 10
	maxStaging = 64 << 20
)

// New starts managing a device, which must stay open until Close. Render thread.
func New(dev *device.Device, opts Options) (*Manager, error) {
	switch {
	case opts.FramesInFlight < 0:
		return nil, invalid("FramesInFlight", "%d is negative", opts.FramesInFlight)
	case opts.Timeout < 0:
		return nil, invalid("Timeout", "%v is negative", opts.Timeout)
	case opts.StagingSize != 0 && (opts.StagingSize < minStaging || opts.StagingSize > math.MaxInt32):
		return nil, invalid("StagingSize", "%s is not between 4 KiB and 2 GiB", bytesize.Format(opts.StagingSize))
	}
	opts.FramesInFlight = cmp.Or(opts.FramesInFlight, 2)
	opts.Timeout = cmp.Or(opts.Timeout, 30*time.Second)
	opts.MoveBytesPerFrame = cmp.Or(opts.MoveBytesPerFrame, 16<<20)

	sharing, err := opts.Sharing.resolve(dev != nil && (*driver.Device)(dev).Alone())
	if err != nil {
		return nil, err
	}

	c, err := memory.Open((*driver.Device)(dev), opts.Profile, opts.BlockSize, opts.Report)
	if err != nil {
		return nil, err
	}
	m := &Manager{opts: opts, core: c, drv: c.Driver, info: c.Info, mu: &c.Mu, ledger: c.Ledger, alloc: c.Alloc, registry: &c.Registry}
	c.OnLost = func() { m.natives.clear() }
	c.Describe, c.Refresh = m.describe, m.describeStreams
	m.frameScope = handles.NewScope("")
	m.hosts = hostlink.New(c)
	m.streams = streaming{store: spill.New(m.mu, m.ledger, opts.SpillDir), loaders: make(chan struct{}, 2), tick: 1, hold: 1}

	m.mu.Lock()
	defer m.mu.Unlock()
	if sharing != nil {
		m.join(sharing)
	}
	if err = m.openStaging(); err != nil {
		c.Lease.End()
		c.Abandon()
		return nil, memory.About(report.Buffer, "staging", m.core.Note(err))
	}
	c.Start(memory.Outputs{Trace: opts.TraceFile, Report: opts.ReportFile})
	if sharing != nil {
		c.Lease.Keep()
	}
	return m, nil
}

// Allocator gives memory for objects that the program creates itself, from the
// same blocks and budgets, and into the same reports. It closes with the Manager.
// On OpenGL its calls give errors.ErrUnsupported.
func (m *Manager) Allocator() *device.Allocator {
	return (*device.Allocator)(memory.NewFront(m.core, false))
}
