package main

// #include "resmgr.h"
// #include "vma_bridge.h"
import "C"

import (
	"math"
	"os"
	"unsafe"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// vmaAllocator is the library's side of a VmaAllocator. vma_bridge.h documents the exports of this file.
type vmaAllocator struct {
	*device.Allocator
	handles *handleSpace
	core    *memory.Core
}

// vmaCompaction keeps the moves of a pass until the drop-in has fetched them.
type vmaCompaction struct {
	*device.Compaction
	owner *vmaAllocator
	moves []device.Move
}

// vmaWith guards a call on the object of a handle.
func vmaWith[T any](id C.uint64_t, body func(*T) error) C.resmgr_result {
	return guard(nil, func() error {
		object, err := lookup[T](uint64(id))
		if err != nil {
			return err
		}
		return body(object)
	})
}

// vmaEnd is vmaWith for the object's last call. The handle ends if that succeeds.
func vmaEnd[T any](id C.uint64_t, body func(*T) error) C.resmgr_result {
	return vmaWith(id, func(object *T) error {
		if err := body(object); err != nil {
			return err
		}
		_, err := unregister[T](uint64(id))
		return err
	})
}

// vmaPool gives nil for 0.
func vmaPool(id C.uint64_t) (*device.Pool, error) {
	if id == 0 {
		return nil, nil
	}
	return lookup[device.Pool](uint64(id))
}

func (a *vmaAllocator) place(al *device.Allocation) C.resmgr_vma_place {
	return C.resmgr_vma_place{id: C.uint64_t(a.handles.packAllocation(al)), block: C.uint64_t(al.Memory), offset: C.uint64_t(al.Offset)}
}

func (a *vmaAllocator) at(place *C.resmgr_vma_place) device.Allocation {
	return a.handles.allocation(uint64(place.id))
}

//export resmgr_vma_agree
func resmgr_vma_agree(revision C.uint32_t) C.resmgr_result {
	return guard(nil, func() error {
		if revision != C.RESMGR_VMA_REVISION {
			return invalid("resmgr_vma.cpp", "it is of another release than libresmgr; compile the one that came with this library")
		}
		return nil
	})
}

//export resmgr_vma_open
func resmgr_vma_open(given *C.resmgr_vma_device, id *C.uint64_t) C.resmgr_result {
	return guard(nil, func() error {
		refreshEnvironment()
		opts := device.AllocatorOptions{MaxBlockSize: uint64(given.max_block_size), Margin: uint64(given.margin), Unmapped: true}
		// VMA lets a program pass the size of its GPU, so only a profile or a lease refuses anything.
		if os.Getenv("RESMGR_SOCKET") == "" {
			opts.Profile.VRAM.AtLimit = budget.Warn
		}
		a, err := device.NewAllocator((*device.Device)(driver.NewDevice(newVMADriver(given))), opts)
		if err != nil {
			return err
		}
		core, _ := (*memory.Front)(a).Core()
		*id = C.uint64_t(register(&vmaAllocator{a, newHandleSpace(), core}))
		if os.Getenv("RESMGR_SOCKET") == "" && os.Getenv("RESMGR_TRACE") == "" {
			given.frees_can_wait = 1
			if os.Getenv("RESMGR_PROFILE") == "" {
				given.names_can_wait = 1
			}
		}
		return nil
	})
}

//export resmgr_vma_close
func resmgr_vma_close(id C.uint64_t) C.resmgr_result {
	return guard(nil, func() error {
		a, err := unregister[vmaAllocator](uint64(id))
		if err != nil {
			return err
		}
		return a.Close()
	})
}

//export resmgr_vma_end_frame
func resmgr_vma_end_frame(id C.uint64_t) C.resmgr_result {
	return vmaWith(id, func(a *vmaAllocator) error {
		a.EndFrame()
		return nil
	})
}

//export resmgr_vma_room
func resmgr_vma_room(id C.uint64_t, room *C.int64_t) C.resmgr_result {
	return vmaWith(id, func(a *vmaAllocator) error {
		vram, ram := a.Budgets()
		if vram.Limit == alloc.DeviceSize(a.core.Info) {
			vram.Limit = 0
		}
		for i := range a.core.Info.Heaps {
			b := &ram
			if alloc.IsVRAM(a.core.Info, i) {
				b = &vram
			}
			left := int64(math.MaxInt64)
			if b.Limit != 0 {
				left = int64(min(b.Limit, math.MaxInt64)) - int64(b.Used)
			}
			unsafe.Slice(room, len(a.core.Info.Heaps))[i] = C.int64_t(left)
		}
		return nil
	})
}

//export resmgr_vma_rename
func resmgr_vma_rename(id C.uint64_t, place *C.resmgr_vma_place, name *C.char) C.resmgr_result {
	return vmaWith(id, func(a *vmaAllocator) error { return a.Rename(a.at(place), C.GoString(name)) })
}

//export resmgr_vma_open_pool
func resmgr_vma_open_pool(id C.uint64_t, typ C.uint32_t, linear C.int, blockSize, minBlocks, maxBlocks C.uint64_t, poolID *C.uint64_t) C.resmgr_result {
	return vmaWith(id, func(a *vmaAllocator) error {
		opts := device.PoolOptions{
			TypeBits: 1 << typ, Placement: device.Placement{Access: device.Exact}, BlockSize: uint64(blockSize),
			MinBlocks: int(min(minBlocks, math.MaxInt32)), KeepEmpty: 1,
		}
		if maxBlocks < math.MaxInt32 {
			opts.MaxBlocks = int(maxBlocks)
		}
		if linear != 0 {
			opts.Strategy = device.Linear
		}
		pool, err := a.NewPool(opts)
		if err == nil {
			*poolID = C.uint64_t(register(pool))
		}
		return err
	})
}

//export resmgr_vma_close_pool
func resmgr_vma_close_pool(id C.uint64_t) C.resmgr_result { return vmaEnd(id, (*device.Pool).Close) }

//export resmgr_vma_rename_pool
func resmgr_vma_rename_pool(id C.uint64_t, name *C.char) C.resmgr_result {
	return vmaWith(id, func(pool *device.Pool) error {
		pool.Rename(C.GoString(name))
		return nil
	})
}

//export resmgr_vma_trim_pool
func resmgr_vma_trim_pool(id C.uint64_t) C.resmgr_result {
	return vmaWith(id, func(pool *device.Pool) error {
		pool.Trim()
		return nil
	})
}

//export resmgr_vma_open_compaction
func resmgr_vma_open_compaction(id, poolID C.uint64_t, fast C.int, maxBytes C.uint64_t, maxMoves C.uint32_t, compactionID *C.uint64_t) C.resmgr_result {
	return vmaWith(id, func(a *vmaAllocator) error {
		pool, err := vmaPool(poolID)
		if err != nil {
			return err
		}
		c, err := a.NewCompaction(device.CompactOptions{Pool: pool, Fast: fast != 0, MaxBytes: uint64(maxBytes), MaxMoves: int(maxMoves)})
		if err == nil {
			*compactionID = C.uint64_t(register(&vmaCompaction{Compaction: c, owner: a}))
		}
		return err
	})
}

//export resmgr_vma_close_compaction
func resmgr_vma_close_compaction(id C.uint64_t) C.resmgr_result {
	return vmaEnd(id, func(*vmaCompaction) error { return nil })
}

//export resmgr_vma_plan
func resmgr_vma_plan(id C.uint64_t, count *C.uint64_t) C.resmgr_result {
	return vmaWith(id, func(c *vmaCompaction) (err error) {
		c.moves, err = c.Pass()
		*count = C.uint64_t(len(c.moves))
		return err
	})
}

//export resmgr_vma_planned
func resmgr_vma_planned(id, index C.uint64_t, move *C.resmgr_vma_move) C.resmgr_result {
	return vmaWith(id, func(c *vmaCompaction) error {
		m := &c.moves[index]
		move.tag, move.from, move.to = C.uint64_t(m.From.UserData), c.owner.place(&m.From).id, c.owner.place(&m.To)
		return nil
	})
}

//export resmgr_vma_finish
func resmgr_vma_finish(id C.uint64_t, from, to *C.resmgr_vma_place) C.resmgr_result {
	return vmaWith(id, func(a *vmaAllocator) error {
		_, err := a.Finish(device.Move{From: a.at(from), To: a.at(to)})
		return err
	})
}
