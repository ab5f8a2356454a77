// Package memory is what a Manager and an Allocator share: a driver, its blocks,
// the ledger and the registry, under one lock.
package memory

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// Core is the memory of one device.
type Core struct {
	Driver driver.Driver
	Info   *driver.Info
	dev    *driver.Device
	report io.Writer

	// A Manager sets these before it is shared. They are called under the lock.
	OnLost   func()
	Describe func(s *report.Snapshot, atExit bool)
	Refresh  func() // brings the registry up to date for a snapshot

	// Mu guards all below. It is released around whatever is slow: making
	// objects, copying content, submitting and waiting.
	Mu sync.Mutex
	// Broken is ErrClosed or a lost device, which fails every later call.
	Broken   error
	Ledger   *ledger.Ledger
	Alloc    *alloc.Allocator
	Registry registry.Registry
	// Refused is the first error with which a budget turned down a create.
	Refused error
	// Restored is the bytes of evicted levels that have been brought back.
	Restored uint64
	Lease    *Lease // nil unless the GPU is shared

	raw   []raw // by registry.ID
	away  int
	back  sync.Cond
	final *report.Snapshot

	crashed   bool // ReportNow has given the report, and no frame has ended since
	outputs   Outputs
	traceFile *os.File
	flusher   *time.Timer // set with traceFile
	framed    bool        // a frame has ended since the flusher last ran
	started   time.Time
}

// Open starts to use a device. Findings go to w, or if that is nil to standard error.
func Open(dev *driver.Device, profile budget.Profile, blockSize uint64, w io.Writer) (*Core, error) {
	profile, err := chosen(dev, profile)
	if err != nil {
		return nil, err
	}
	drv, err := dev.Acquire()
	if err != nil {
		return nil, err
	}
	if w == nil {
		w = os.Stderr
	}
	c := &Core{Driver: drv, Info: drv.Info(), dev: dev, report: w, OnLost: func() {}, Describe: func(*report.Snapshot, bool) {}, Refresh: func() {}}
	c.back.L = &c.Mu
	c.Ledger = ledger.New(profile, alloc.DeviceSize(c.Info))
	c.Alloc = alloc.New(&c.Mu, drv, c.Ledger, blockSize)
	for range 8 { // enough steps to start at the driver's budget
		c.FollowDriver()
	}
	return c, nil
}

// Abandon undoes an Open that nothing followed.
func (c *Core) Abandon() { c.dev.Release() }

// Leave announces that the caller will release the lock and then need the
// Core's memory again, so that Close waits for its ComeBack.
func (c *Core) Leave() { c.away++ }

// ComeBack ends a Leave, under the lock.
func (c *Core) ComeBack() {
	if c.away--; c.away == 0 && c.Broken != nil {
		c.back.Broadcast()
	}
}
