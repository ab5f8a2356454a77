package device

import (
	"fmt"
	"io"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// Allocator gives ranges of device memory to objects that the program creates
// and binds itself. Each is named, budgeted and reported if it leaks. It never
// touches the queue, and all its calls are safe from any goroutine.
//
// A program that also has a Manager takes that one's Allocator, so that both
// draw on one budget.
type Allocator memory.Front

// AllocatorOptions configures an Allocator. Its fields are as in resmgr.Options.
type AllocatorOptions struct {
	Profile   budget.Profile
	BlockSize uint64
	Report    io.Writer
}

// NewAllocator returns an Allocator for a device, which must stay open until Close.
// On OpenGL it gives errors.ErrUnsupported.
func NewAllocator(dev *Device, opts AllocatorOptions) (*Allocator, error) {
	c, err := memory.Open((*driver.Device)(dev), opts.Profile, opts.BlockSize, opts.Report)
	if err != nil {
		return nil, err
	}
	if err := c.Bindable(); err != nil {
		c.Abandon()
		return nil, err
	}
	c.Start(memory.Outputs{})
	return (*Allocator)(memory.NewFront(c, true)), nil
}

func (a *Allocator) shared() *memory.Core {
	c, _ := (*memory.Front)(a).Core()
	return c
}

// Free gives memory back at once, so the GPU must be done with it. Destroy the object first.
func (a *Allocator) Free(al Allocation) error {
	c := a.shared()
	if c.Lanes.Open() && c.Lanes.Release(al.handle) {
		return nil
	}
	return freeLocked(c, al.handle)
}

func freeLocked(c *memory.Core, h registry.Handle) error {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if err := c.FreeRaw(h); err != nil {
		return fmt.Errorf("free: %w", err)
	}
	return nil
}

// Flush shows the device what the host wrote to size bytes at an offset in
// al.Mapped. It does nothing if the memory is HostCoherent.
func (a *Allocator) Flush(al Allocation, offset, size uint64) error {
	return a.sync(al, offset, size, true)
}

// Invalidate is Flush the other way: it shows the host what the device wrote.
func (a *Allocator) Invalidate(al Allocation, offset, size uint64) error {
	return a.sync(al, offset, size, false)
}

func (a *Allocator) sync(al Allocation, offset, size uint64, flush bool) error {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	place, length, err := c.Raw(al.handle)
	switch {
	case err != nil:
		return err
	case c.Broken != nil:
		return c.Broken
	case place.Mapped() == nil:
		return memory.Invalid("allocation", "it is not mapped")
	case offset > length || size > length-offset:
		return memory.Invalid("range", "%d bytes at offset %d reach outside the allocation's %d", size, offset, length)
	}
	held := *place // the table may move once the lock is released
	return c.Unlocked(func() error {
		if flush {
			return c.Alloc.Flush(&held, offset, size)
		}
		return c.Alloc.Invalidate(&held, offset, size)
	})
}

// Snapshot describes the budgets, heaps and allocations of this moment. After
// Close it returns the state at exit, with the leaks.
func (a *Allocator) Snapshot() *report.Snapshot { return a.shared().Snapshot() }

// Budgets returns the limit and use of vram and ram. It is cheap enough for every frame.
func (a *Allocator) Budgets() (vram, ram report.Budget) { return a.shared().Budgets() }

// Close reports leaks as resmgr.Manager's Close does, and frees every pool and
// block, which the GPU must be done with. On a Manager's Allocator it does nothing.
func (a *Allocator) Close() error {
	c, owner := (*memory.Front)(a).Core()
	if !owner {
		return nil
	}
	return c.Close(driver.CloseTimeout, func(lost error) error { return lost }, func(bool) {})
}
