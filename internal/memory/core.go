// Package memory is what a Manager and an Allocator share: a driver, its blocks,
// the ledger and the registry, under one lock.
package memory

import (
	"cmp"
	"io"
	"os"
	"sync"
	"time"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/lane"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// Core is the memory of one device.
type Core struct {
	Driver driver.Driver
	Info   *driver.Info
	dev    *driver.Device
	report io.Writer
	// warnings is report, for those who hold the lock.
	warnings *lock.Writer

	// A Manager sets these before it is shared. They are called under the lock.
	OnLost   func()
	Describe func(s *report.Snapshot, atExit bool)
	Adopt    func(registry.ID, *lane.Record) // enters a plain texture or buffer in its tables
	Refresh  func()                          // brings the registry up to date for a snapshot

	// Poison has the program's own memory filled with patterns, and its margins checked. It never changes.
	Poison bool

	// Lanes says which of its methods need Mu.
	Lanes lane.Set

	// Mu guards all below. No driver is called and no file is written under it.
	Mu lock.Lock
	// Broken is ErrClosed or a lost device, which fails every later call.
	Broken   error
	Ledger   *ledger.Ledger
	Alloc    *alloc.Allocator
	Registry registry.Registry
	// Refused is the first error with which a budget turned down a create.
	Refused error
	// Restored is the bytes of evicted levels that have been brought back, and of tiles that were streamed in.
	Restored uint64
	// Starved is the largest allocation that was lately refused, and that evictions could make room for.
	Starved Starved
	Lease   *Lease // nil unless the GPU is shared

	raw    []raw  // by registry.ID
	frames uint64 // that an Allocator without a Manager has ended
	away   int
	back   sync.Cond
	final  *report.Snapshot

	crashed   bool // ReportNow has given the report, and no frame has ended since
	outputs   Outputs
	traceFile *os.File
	traceOut  *lock.Writer // to traceFile
	flusher   *time.Timer  // set with traceFile
	framed    bool         // a frame has ended since the flusher last ran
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
	c.back.L, c.warnings = &c.Mu, lock.NewWriter(&c.Mu, w, func(error) {})
	c.Ledger = ledger.New(profile, alloc.DeviceSize(c.Info))
	c.Alloc = alloc.New(&c.Mu, drv, c.Ledger, blockSize)
	c.Lanes.Start(&c.Mu, &c.back, c.Alloc, &c.Registry, drv, c.adopt)
	for range 8 { // enough steps to start at the driver's budget
		c.FollowDriver()
	}
	return c, nil
}

// adopt moves a plain resource from its lane into the ordinary tables.
func (c *Core) adopt(r *lane.Record) *registry.Holder {
	holder := c.Registry.Adopt(r.Handle, r.Label, r.Stack, r.Uses, r.UsedAt)
	record := c.Registry.Resource(holder.Resource)
	record.Spec, record.Where = r.Spec, r.Place.Where()
	record.Resident = true
	if r.Kind < lane.LinearMemory {
		c.Adopt(holder.Resource, r)
	} else {
		record.Traits = trace.Raw
		*c.rawEntry(holder.Resource) = raw{place: r.Place, align: r.Align, texture: r.Kind == lane.OptimalMemory, userData: r.UserData}
	}
	return holder
}

// Abandon undoes an Open that no Start followed. It takes the lock.
func (c *Core) Abandon() {
	c.Mu.Lock()
	c.Broken = ErrClosed
	c.Alloc.Close()
	c.Lease.End()
	c.Mu.Unlock()
	c.dev.Release()
}

// Supports takes the lock, and returns why the profile or the device does not allow a resource, if so.
func (c *Core) Supports(spec *driver.Spec) error {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if err := cmp.Or(c.Broken, c.Admits(spec)); err != nil {
		return err
	}
	return c.Unlocked(func() error {
		_, err := c.Driver.Needs(*spec)
		return err
	})
}

// Unlocked makes a call of the driver without the lock, and notes its error. It may unlock.
func (c *Core) Unlocked(call func() error) error {
	c.Leave()
	defer c.ComeBack()
	c.Mu.Unlock()
	err := call()
	c.Mu.Lock()
	return c.Note(err)
}

// AskBudgets takes the driver's present estimates, if any goroutine may ask. It may unlock.
func (c *Core) AskBudgets() {
	if c.Broken == nil && !c.Info.RenderThreadOnly {
		c.Leave()
		c.Alloc.AskBudgets()
		c.ComeBack()
	}
}

// Quiet reports whether no call is between a Leave and its ComeBack.
func (c *Core) Quiet() bool { return c.away == 0 }

// Alone reports whether the caller, which is between a Leave and its ComeBack, is the only such call.
func (c *Core) Alone() bool { return c.away == 1 }

// Leave announces that the caller will release the lock and then need the
// Core's memory again, so that Close waits for its ComeBack.
func (c *Core) Leave() { c.away++ }

// ComeBack ends a Leave, under the lock.
func (c *Core) ComeBack() {
	c.away--
	if c.away == 0 && c.Broken != nil {
		c.back.Broadcast()
	}
}
