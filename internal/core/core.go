// Package core is what a Manager and an Allocator share: a driver, its blocks,
// the ledger and the registry, under one lock.
package core

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/alloc"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/ledger"
	"github.com/resmgr/resmgr/internal/registry"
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

// Closed reports whether Close has begun.
func (c *Core) Closed() bool { return c.Broken == ErrClosed } //nolint:errorlint // it is stored bare

// Snapshot takes the lock and describes this moment or, after Close, the exit.
func (c *Core) Snapshot() *report.Snapshot {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if c.final != nil {
		return c.final
	}
	if c.Broken == nil && !c.Info.RenderThreadOnly {
		c.Alloc.AskBudgets()
	}
	return c.snapshot(false)
}

// Budgets takes the lock and describes vram and ram.
func (c *Core) Budgets() (vram, ram report.Budget) {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	return c.Ledger.VRAM.Describe(), c.Ledger.RAM.Describe()
}

// head is the part of a snapshot that the registry does not know.
func (c *Core) head(atExit bool) *report.Snapshot {
	s := &report.Snapshot{Schema: report.Schema, Device: report.Device{Name: c.Info.Name, API: c.Info.API}, Heaps: c.Alloc.Heaps(), Blocks: c.Alloc.Blocks()}
	c.Describe(s, atExit)
	c.Ledger.Describe(s)
	if c.Ledger.VRAM.Warns() {
		for id, res := range c.Registry.Live {
			if err := c.Admits(&res.Spec); err != nil {
				s.Fits, s.Findings = false, append(s.Findings, c.Registry.Finding(id, report.Unsupported, 1, err.Error()))
			}
		}
	}
	return s
}

func (c *Core) snapshot(atExit bool) *report.Snapshot {
	c.Refresh()
	s := c.head(atExit)
	c.Registry.RecordState(s)
	c.Registry.FlushTrace()
	c.Registry.Describe(s, atExit)
	return s
}

// Close takes the lock, ends everything and writes the findings, once. quiesce
// is told of a lost device and waits for the GPU; free ends the caller's own
// things, and is told whether the GPU is done with them. If it is not, the device's
// Close calls both again.
func (c *Core) Close(quiesce func(lost error) error, free func(idle bool)) error {
	c.Mu.Lock()
	if c.Closed() {
		c.Mu.Unlock()
		return nil
	}
	lost := c.Broken
	c.Broken = ErrClosed
	for c.away > 0 {
		c.back.Wait()
	}
	err := quiesce(lost)
	c.final = c.finish()
	if c.freeIfIdle(err, free) != nil {
		c.dev.Bequeath(func() error {
			c.Mu.Lock()
			defer c.Mu.Unlock()
			return c.freeIfIdle(quiesce(nil), free)
		})
	}
	c.Lease.End()
	c.dev.Release()
	c.Mu.Unlock()
	if c.final.CutOff {
		return err
	}
	return errors.Join(leaked(c.final), err, c.publish(c.final))
}

// freeIfIdle takes the result of waiting for the GPU, and returns it if the GPU
// may still use the memory. Work on a lost device counts as finished.
func (c *Core) freeIfIdle(waited error, free func(idle bool)) error {
	if waited != nil && !errors.Is(waited, driver.ErrDeviceLost) {
		free(false)
		return waited
	}
	free(true)
	for _, holder := range c.Registry.All() {
		c.freeRaw(holder)
	}
	c.Alloc.Close()
	return nil
}
