//go:build cgo

package vulkan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// Config is a device to drive, which must outlive the Driver.
type Config struct {
	GPU     *vk.GPU
	Device  vk.Device
	Handles Handles // the queue can do graphics, which blits need
	OnClose func()  // runs last in Close; may be nil
}

// Driver implements driver.Driver, driver.Predictor, driver.Mapper, driver.Spanner, driver.Sparser and driver.Recycler.
type Driver struct {
	config  Config
	device  vk.Device
	info    driver.Info
	types   uint32 // the memory types that can be allocated with no further feature
	lazy    uint32 // those of them that are for Transient textures alone
	budgets bool
	buffers [2][bufferUsages]bufferClass // without and with an address
	lost    atomic.Bool
	win32   win32Handles

	texturesMu sync.RWMutex
	textures   map[driver.Spec]driver.Needs

	transfers  transferQueue // with no handle if there is none
	others     otherQueues
	hostCopies *hostCopier // may be nil
	sparse     sparseTextures

	// The rest belongs to the render thread.
	queue
	plan     plan
	waits    []vk.Point
	acquired []vk.Transition
}

// New starts to drive a device. If it fails, OnClose is not run.
func New(c Config) (*Driver, error) {
	d := newDriver(c)
	d.device.Share(c.Handles.families())
	d.findSparseQueue()
	if err := d.learnBuffers(); err != nil {
		return nil, err
	}
	if err := d.openQueues(); err != nil {
		d.closeQueues()
		return nil, err
	}
	return d, nil
}

// newDriver returns a Driver that is ready for memory alone.
func newDriver(c Config) *Driver {
	if c.Handles.QueueLock == nil {
		c.Handles.QueueLock = new(sync.Mutex)
	}
	g := c.GPU
	d := &Driver{config: c, device: c.Device, textures: map[driver.Spec]driver.Needs{}, info: driver.Info{
		Name: g.Name, API: "vulkan", Version: strings.TrimSuffix(vk.VersionString(g.Version)+", "+g.Driver, ", "),
		Heaps: g.Heaps, Types: g.Types, Limits: g.Limits, Labels: c.Handles.enabled(vk.DebugUtils),
	}}
	d.info.Addresses = c.Handles.Features.BufferDeviceAddress
	d.info.Shares = c.Handles.shares()
	d.budgets = c.Handles.enabled(vk.MemoryBudget)
	for i, t := range g.Types {
		if t.Flags&(driver.Protected|driver.DeviceCoherent) == 0 {
			d.types |= 1 << i
		}
		if t.Flags&driver.LazilyAllocated != 0 {
			d.lazy |= 1 << i
		}
	}
	d.info.Integrated, d.info.AllocationUnit = g.Kind == vk.IntegratedGPU, d.allocationUnit()
	d.hostCopies = newHostCopier(d)
	return d
}

// Info describes the device.
func (d *Driver) Info() *driver.Info { return &d.info }

// Handles returns the Vulkan objects that are driven.
func (d *Driver) Handles() Handles {
	h := d.config.Handles
	h.Extensions, h.OtherFamilies = slices.Clone(h.Extensions), slices.Clone(h.OtherFamilies)
	return h
}

// fail says what went wrong, and makes a loss of the device permanent.
func (d *Driver) fail(doing string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, driver.ErrDeviceLost) {
		d.lost.Store(true)
	}
	return fmt.Errorf("vulkan: %s: %w", doing, err)
}

// admit refuses a request that Vulkan leaves undefined instead of failing.
func (d *Driver) admit(req driver.Request) error {
	if d.lost.Load() {
		return driver.ErrDeviceLost
	}
	most := min(d.info.Heaps[d.info.Types[req.Type].Heap].Size, d.info.Limits.MaxAllocationSize)
	if req.Map {
		most = min(most, math.MaxInt)
	}
	if req.Size > most {
		return fmt.Errorf("vulkan: memory type %d gives at most %d bytes at once, not %d: %w", req.Type, most, req.Size, driver.ErrOutOfMemory)
	}
	return nil
}

// Allocate makes a block.
func (d *Driver) Allocate(req driver.Request) (driver.Memory, error) {
	if err := d.admit(req); err != nil {
		return driver.Memory{}, err
	}
	mem, err := d.device.Allocate(req)
	if err != nil {
		return mem, d.fail(fmt.Sprintf("allocating %d bytes of memory type %d", req.Size, req.Type), err)
	}
	if req.For.Handle == 0 && !req.Bare {
		if mem.Whole, err = d.Span(mem, req); err != nil {
			d.Free(mem)
			return driver.Memory{}, err
		}
	}
	return mem, nil
}

// Free ends a block.
func (d *Driver) Free(mem driver.Memory) {
	if mem.Whole.Handle != 0 {
		d.Destroy([]driver.Object{{Handle: mem.Whole.Handle}})
	}
	d.win32.forget(mem.Handle)
	d.device.Free(mem.Handle)
}

// Needs says what memory a resource would take.
func (d *Driver) Needs(spec driver.Spec) (driver.Needs, error) {
	if unshared := spec; spec.Shared != 0 {
		unshared.Shared = 0
		needs, err := d.Needs(unshared)
		if err != nil {
			return needs, err
		}
		return d.sharedNeeds(&spec, needs)
	}
	if spec.Shape == driver.Buffer {
		return d.bufferNeeds(&spec)
	}
	return d.textureNeeds(&spec)
}

// ask gets a resource's needs from Vulkan.
func (d *Driver) ask(r *vk.Resource) (driver.Needs, error) {
	needs, err := d.device.Needs(r)
	needs.Types &= d.types
	if r.Format == 0 {
		needs.Align = max(needs.Align, leastAlign)
	}
	if r.Format == 0 || r.Usage&vk.ImageTransient == 0 {
		needs.Types &^= d.lazy
	}
	return needs, d.fail("asking what a resource needs", err)
}

// describe fills r with Vulkan's view of a resource, and returns its object but for the handles.
func (d *Driver) describe(spec *driver.Spec, r *vk.Resource) driver.Object {
	if spec.Shape == driver.Buffer {
		r.Size, r.Usage, r.Shared = spec.Size, d.usageOf(spec), uint32(spec.Shared)
		return driver.Object{}
	}
	*r = d.image(spec)
	r.Shared = uint32(spec.Shared)
	return driver.Object{Texture: true, Layout: restingLayout(spec)}
}

// Create makes a resource in a range of a block.
func (d *Driver) Create(spec driver.Spec, in driver.Memory, offset, size uint64) (driver.Object, error) {
	if in.Whole.Serves(&spec, offset) && !d.lost.Load() {
		return in.Whole.Range(spec.Usage, offset), nil
	}
	return d.Recycle(nil, spec, in.Handle, offset, size)
}

// Recycle ends objects, and makes a resource that has a Vulkan object to itself.
func (d *Driver) Recycle(dead []driver.Object, spec driver.Spec, memory, offset, size uint64) (_ driver.Object, err error) {
	if d.lost.Load() {
		d.Destroy(dead)
		return driver.Object{}, driver.ErrDeviceLost
	}
	var r vk.Resource
	o := d.describe(&spec, &r)
	d.sparse.forget(dead)
	if o.Handle, o.View, err = d.device.Create(dead, &r, memory, offset, size); err != nil {
		if o.Texture {
			return driver.Object{}, d.fail("creating a texture", err)
		}
		return driver.Object{}, d.fail("creating a buffer", err)
	}
	if spec.Usage&driver.Addressed != 0 {
		o.View = d.device.Address(o.Handle)
	}
	return o, nil
}

// CreateDedicated makes a resource in memory of its own.
func (d *Driver) CreateDedicated(spec driver.Spec, req driver.Request) (driver.Object, driver.Memory, error) {
	var mem driver.Memory
	err := d.admit(req)
	if err != nil {
		return driver.Object{}, mem, err
	}
	var r vk.Resource
	o := d.describe(&spec, &r)
	if o.Handle, o.View, mem, err = d.device.CreateDedicated(&r, req); err != nil {
		return driver.Object{}, mem, d.fail(fmt.Sprintf("creating a resource in %d bytes of memory type %d", req.Size, req.Type), err)
	}
	if spec.Usage&driver.Addressed != 0 {
		o.View = d.device.Address(o.Handle)
	}
	return o, mem, nil
}

// Destroy ends objects.
func (d *Driver) Destroy(objects []driver.Object) {
	d.sparse.forget(objects)
	d.device.Destroy(objects)
}

// Label names an object for debuggers.
func (d *Driver) Label(o driver.Object, name string) {
	if !o.Borrowed {
		d.device.Label(o, name)
	}
}

// Budgets gives the estimates of VK_EXT_memory_budget.
func (d *Driver) Budgets(heaps []driver.HeapBudget) bool {
	if d.budgets {
		d.config.GPU.Budgets(heaps)
	}
	return d.budgets
}

// Map maps a block.
func (d *Driver) Map(mem driver.Memory, size uint64) ([]byte, error) {
	if size > math.MaxInt {
		return nil, fmt.Errorf("vulkan: %d bytes are too many to map: %w", size, driver.ErrOutOfMemory)
	}
	bytes, err := d.device.Map(mem.Handle, size)
	return bytes, d.fail("mapping memory", err)
}

// Unmap undoes Map.
func (d *Driver) Unmap(mem driver.Memory) { d.device.Unmap(mem.Handle) }

// Flush shows host writes to the device.
func (d *Driver) Flush(in driver.Memory, offset, size uint64) error {
	return d.fail("flushing mapped memory", d.device.Flush(in.Handle, offset, size))
}

// Invalidate shows device writes to the host.
func (d *Driver) Invalidate(in driver.Memory, offset, size uint64) error {
	return d.fail("invalidating mapped memory", d.device.Invalidate(in.Handle, offset, size))
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("vulkan: %s: %w", fmt.Sprintf(format, args...), errors.ErrUnsupported)
}
