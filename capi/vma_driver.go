package main

/*
#include "resmgr.h"
#include "vma_bridge.h"

static inline uint64_t vma_make_block(resmgr_vma_device *d, uint32_t type, uint64_t size) { return d->make_block(d->owner, type, size); }
static inline void vma_free_block(resmgr_vma_device *d, uint64_t block) { d->free_block(d->owner, block); }
static inline int vma_ask_driver(resmgr_vma_device *d, uint64_t *budgets, uint64_t *usages) { return d->ask_driver(d->owner, budgets, usages); }
*/
import "C"

import (
	"fmt"
	"math"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
)

// vmaDriver has the drop-in make and free blocks, since VMA promises to do that with the program's
// own functions and callbacks. The handle of a block is the address of the drop-in's record of it.
type vmaDriver struct {
	driver.Driver // nil: an Allocator that maps nothing calls none of the other methods
	device        *C.resmgr_vma_device
	info          driver.Info
}

func newVMADriver(given *C.resmgr_vma_device) *vmaDriver {
	device := *given
	device.name = nil // it is not kept
	d := &vmaDriver{device: &device, info: driver.Info{
		Name: C.GoString(given.name), API: "vulkan", Integrated: device.integrated != 0,
		Boundless: true, // VMA leaves it to Vulkan whether a heap gives more than its size
		Limits: driver.Limits{
			Granularity: max(uint64(device.granularity), 1), Atom: max(uint64(device.atom), 1),
			MaxAllocations: math.MaxUint32, MaxAllocationSize: 1 << 56, UniformAlign: 1, StorageAlign: 1,
		},
	}}
	for i := range device.heap_count {
		d.info.Heaps = append(d.info.Heaps, driver.Heap{Size: max(uint64(device.heap_sizes[i]), 1), DeviceLocal: device.heap_flags[i]&1 != 0})
	}
	for i := range device.type_count {
		d.info.Types = append(d.info.Types, driver.MemoryType{Heap: int(device.type_heaps[i]), Flags: driver.MemoryFlags(device.type_flags[i])})
	}
	return d
}

func (d *vmaDriver) Info() *driver.Info { return &d.info }

func (d *vmaDriver) Allocate(req driver.Request) (driver.Memory, error) {
	block := C.vma_make_block(d.device, C.uint32_t(req.Type), C.uint64_t(req.Size))
	if block == 0 {
		return driver.Memory{}, fmt.Errorf("a block of %s in memory type %d: %w", bytesize.Format(req.Size), req.Type, driver.ErrOutOfMemory)
	}
	return driver.Memory{Handle: uint64(block)}, nil
}

func (d *vmaDriver) Free(mem driver.Memory) { C.vma_free_block(d.device, C.uint64_t(mem.Handle)) }

func (d *vmaDriver) Budgets(heaps []driver.HeapBudget) bool {
	var budgets, usages [len(d.device.heap_sizes)]C.uint64_t
	known := C.vma_ask_driver(d.device, &budgets[0], &usages[0]) != 0
	for i := range heaps {
		heaps[i] = driver.HeapBudget{Budget: uint64(budgets[i]), Usage: uint64(usages[i])}
	}
	return known
}
