package device

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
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

// AllocatorOptions configures an Allocator. The first three fields are as in resmgr.Options.
type AllocatorOptions struct {
	Profile   budget.Profile
	BlockSize uint64
	Report    io.Writer

	// MaxBlockSize, in place of BlockSize, makes blocks few and large. They start at an eighth of it and
	// double; in a heap or budget of up to 1 GiB they stop at an eighth of that. Only a request above
	// half a block is dedicated unasked, and a memory type keeps one empty block rather than many.
	MaxBlockSize uint64
	// HeapLimits has the most bytes that blocks may take of some heaps, by index. One at its limit is full.
	HeapLimits map[int]uint64
	// ExportTypes makes all blocks of some memory types, by index, fit for Export. The Export, Import or
	// AllocateNext of an allocation or a pool takes its place.
	ExportTypes map[int]HandleType
	// OnBlock is told of each block once the driver has made it, and again before the driver frees it.
	// It is called from any goroutine, and must not call the Allocator.
	OnBlock func(b Block, made bool)
	// Unmapped leaves each block unmapped but while an allocation in it has a Map.
	Unmapped bool

	// Margin is how many bytes stay free after each allocation that is not dedicated.
	Margin uint64
	// Poison fills HostVisible memory with 0xDC when it is allocated and with 0xEF when it is freed. If it is
	// HostCoherent too, its margin is guarded: Free, Finish and CheckMargins give ErrCorrupted if that has changed.
	Poison bool
}

func (o *AllocatorOptions) check(heaps int) error {
	for heap := range o.HeapLimits {
		if heap < 0 || heap >= heaps {
			return memory.Invalid("HeapLimits", "it has heap %d, but the device has %d heaps", heap, heaps)
		}
	}
	switch {
	case o.BlockSize != 0 && o.MaxBlockSize != 0:
		return memory.Invalid("BlockSize and MaxBlockSize", "give only one")
	case o.Margin > math.MaxUint32:
		return memory.Invalid("Margin", "%d is above 4 GiB", o.Margin)
	}
	return nil
}

func (o *AllocatorOptions) policy(c *memory.Core) (p alloc.Policy, err error) {
	p = alloc.Policy{MaxBlockSize: o.MaxBlockSize, HeapLimits: o.HeapLimits, Margin: o.Margin, Unmapped: o.Unmapped, Exports: map[int]*driver.External{}}
	for typ, handle := range o.ExportTypes {
		if typ < 0 || typ >= len(c.Info.Types) {
			return p, memory.Invalid("ExportTypes", "it has type %d, but the device has %d types", typ, len(c.Info.Types))
		}
		if p.Exports[typ], err = memory.NewExternal(c, handle, nil, 0, false); err != nil {
			return p, err
		}
	}
	if onBlock := o.OnBlock; onBlock != nil {
		p.OnBlock = func(b alloc.BlockInfo, made bool) { onBlock(blockOf(b), made) }
	}
	return p, o.check(len(c.Info.Heaps))
}

// NewAllocator returns an Allocator for a device, which must stay open until Close. If RESMGR_SOCKET is
// set, it joins that daemon as a Manager does. On OpenGL it gives errors.ErrUnsupported.
func NewAllocator(dev *Device, opts AllocatorOptions) (*Allocator, error) {
	c, err := memory.Open((*driver.Device)(dev), opts.Profile, opts.BlockSize, opts.Report)
	if err != nil {
		return nil, err
	}
	sharing, err := (*memory.Sharing)(nil).Resolve((*driver.Device)(dev).Alone())
	policy, bad := opts.policy(c)
	if err = cmp.Or(c.Bindable(), bad, err); err != nil {
		c.Abandon()
		return nil, err
	}
	c.StartAlone(policy, opts.Poison, sharing)
	return (*Allocator)(memory.NewFront(c, true)), nil
}

func (a *Allocator) shared() *memory.Core {
	c, _ := (*memory.Front)(a).Core()
	return c
}

// Free gives memory back at once, so the GPU must be done with it. Destroy the object first.
func (a *Allocator) Free(al Allocation) error { return a.free(al.ID.handle) }

// free is apart so that Free is inlined, and no Allocation is copied.
func (a *Allocator) free(h registry.Handle) error {
	c := a.shared()
	if c.Lanes.Open() && c.Lanes.Release(h) {
		return nil
	}
	return freeLocked(c, h)
}

func freeLocked(c *memory.Core, h registry.Handle) error {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if err := c.FreeRaw(h); err != nil {
		return fmt.Errorf("free: %w", err)
	}
	return nil
}

// Rename changes what reports call an allocation.
func (a *Allocator) Rename(al Allocation, name string) error {
	c := a.shared()
	if c.Lanes.Open() && c.Lanes.Rename(al.handle(), name) {
		return nil
	}
	c.Mu.Lock()
	defer c.Mu.Unlock()
	return c.RenameRaw(al.handle(), name)
}

// Trim gives back every empty block, but for the MinBlocks of pools.
func (a *Allocator) Trim() {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if c.Bindable() == nil {
		c.Alloc.TrimAll()
	}
}

// EndFrame counts a frame, for traces and reports, and to age empty blocks and follow the driver's
// budget. A program need not call it. On a Manager's Allocator it does nothing.
func (a *Allocator) EndFrame() {
	if c, owner := (*memory.Front)(a).Core(); owner {
		c.EndFrameAlone()
	}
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
