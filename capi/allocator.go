package main

// #include "private.h"
import "C"

import (
	"cmp"
	"errors"
	"sync"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
)

//export rmgo_new_allocator
func rmgo_new_allocator(id handle, given *C.resmgr_allocator_options, out *handle) result {
	return giving(nil, id, out, func(g *gpu) (handle, error) {
		o, err := optional(given)
		if err != nil {
			return 0, err
		}
		profile, err := profileOf(o.profile)
		if err = cmp.Or(err, checkFlags("flags", o.flags, C.RESMGR_ALLOCATOR_UNMAPPED|C.RESMGR_ALLOCATOR_POISON)); err != nil {
			return 0, err
		}
		a, err := device.NewAllocator(g.Device, device.AllocatorOptions{
			Profile: profile, BlockSize: uint64(o.block_size), MaxBlockSize: uint64(o.max_block_size), Margin: uint64(o.margin),
			Unmapped: o.flags&C.RESMGR_ALLOCATOR_UNMAPPED != 0, Poison: o.flags&C.RESMGR_ALLOCATOR_POISON != 0,
			Report: reportWriter(o.on_report, o.user),
		})
		if err != nil {
			return 0, err
		}
		return handle(register(&owner{handleSpace: newHandleSpace(), allocator: a})), nil
	})
}

func placement(access, required, preferred C.uint32_t) device.Placement {
	return device.Placement{Access: small[device.Access](access), Required: device.MemoryFlags(required), Preferred: device.MemoryFlags(preferred)}
}

func (o *owner) info(al *device.Allocation) C.resmgr_allocation_info {
	return C.resmgr_allocation_info{
		allocation: handle(o.packAllocation(al)), memory: C.uint64_t(al.Memory), offset: C.uint64_t(al.Offset), size: C.uint64_t(al.Size),
		mapped: pointer(al.Mapped), memory_type: C.uint32_t(al.Type), memory_flags: C.uint32_t(al.Flags),
		dedicated: flag[C.uint64_t](al.Dedicated, 1), user_data: C.uint64_t(al.UserData),
	}
}

//export rmgo_alloc
func rmgo_alloc(at *C.resmgr_stack, id handle, desc *C.resmgr_alloc_desc, out *C.resmgr_allocation_info) result {
	return filling(at, id, out, func(o *owner) (none C.resmgr_allocation_info, _ error) {
		d, err := take(desc)
		pool, badPool := poolOf(d.pool)
		if err = cmp.Or(err, badPool, checkFlags("flags", d.flags, 2*C.RESMGR_ALLOC_WITHIN_DRIVER_BUDGET-1)); err != nil {
			return none, err
		}
		opts := device.AllocOptions{
			Name: C.GoString(d.name), Category: C.GoString(d.category), Placement: placement(d.access, d.required, d.preferred),
			Pool: pool, Strategy: small[device.Strategy](d.strategy), Priority: float32(d.priority), UserData: uintptr(d.user_data),
			Upper: d.flags&C.RESMGR_ALLOC_UPPER != 0, NoNewBlock: d.flags&C.RESMGR_ALLOC_NO_NEW_BLOCK != 0,
			WithinDriverBudget: d.flags&C.RESMGR_ALLOC_WITHIN_DRIVER_BUDGET != 0,
			Export:             device.HandleType(d.export_type), AllocateNext: uintptr(d.allocate_next),
		}
		if d.import_from != nil {
			shared, err := sharedOf(d.import_from)
			if err != nil {
				return none, err
			}
			opts.Import = &shared
		}
		al, err := o.allocator.Alloc(device.Requirements{
			Size: uint64(d.size), Align: uint64(d.align), TypeBits: uint32(d.type_bits), Buffer: uint64(d.buffer), Image: uint64(d.image),
			RequiresDedicated: d.flags&C.RESMGR_ALLOC_REQUIRES_DEDICATED != 0, PrefersDedicated: d.flags&C.RESMGR_ALLOC_PREFERS_DEDICATED != 0,
			Linear: d.flags&C.RESMGR_ALLOC_LINEAR != 0,
		}, opts)
		return o.info(&al), err
	})
}

//export rmgo_free
func rmgo_free(id, al handle) result {
	return on(nil, id, func(o *owner) error { return o.allocator.Free(o.allocation(uint64(al))) })
}

//export rmgo_find_memory_type
func rmgo_find_memory_type(id handle, desc *C.resmgr_alloc_desc, out *C.uint32_t) result {
	return giving(nil, id, out, func(o *owner) (C.uint32_t, error) {
		d, err := take(desc)
		if err != nil {
			return 0, err
		}
		typ, err := o.allocator.MemoryType(uint32(d.type_bits), placement(d.access, d.required, d.preferred))
		return C.uint32_t(typ), err
	})
}

//export rmgo_rename_allocation
func rmgo_rename_allocation(id, al handle, name *C.char) result {
	return on(nil, id, func(o *owner) error { return o.allocator.Rename(o.allocation(uint64(al)), C.GoString(name)) })
}

//export rmgo_map
func rmgo_map(id, al handle, out *unsafe.Pointer) result {
	return giving(nil, id, out, func(o *owner) (unsafe.Pointer, error) {
		data, err := o.allocator.Map(o.allocation(uint64(al)))
		return pointer(data), err
	})
}

//export rmgo_unmap
func rmgo_unmap(id, al handle) result {
	return on(nil, id, func(o *owner) error { return o.allocator.Unmap(o.allocation(uint64(al))) })
}

//export rmgo_flush_allocation
func rmgo_flush_allocation(id, al handle, offset, size C.uint64_t) result {
	return on(nil, id, func(o *owner) error { return o.allocator.Flush(o.allocation(uint64(al)), uint64(offset), uint64(size)) })
}

//export rmgo_invalidate_allocation
func rmgo_invalidate_allocation(id, al handle, offset, size C.uint64_t) result {
	return on(nil, id, func(o *owner) error {
		return o.allocator.Invalidate(o.allocation(uint64(al)), uint64(offset), uint64(size))
	})
}

//export rmgo_check_margins
func rmgo_check_margins(id handle) result {
	return on(nil, id, func(o *owner) error { return o.allocator.CheckMargins() })
}

//export rmgo_trim
func rmgo_trim(id handle) result {
	return on(nil, id, func(o *owner) error {
		o.allocator.Trim()
		return nil
	})
}

//export rmgo_count_frame
func rmgo_count_frame(id handle) result {
	return on(nil, id, func(o *owner) error {
		o.allocator.EndFrame()
		return nil
	})
}

func totalsOf(t device.Totals) C.resmgr_totals {
	return C.resmgr_totals{blocks: C.uint64_t(t.Blocks), block_bytes: C.uint64_t(t.BlockBytes), allocations: C.uint64_t(t.Allocations), bytes: C.uint64_t(t.Bytes)}
}

//export rmgo_heap_totals
func rmgo_heap_totals(id handle, heap C.uint32_t, out *C.resmgr_totals) result {
	return filling(nil, id, out, func(o *owner) (none C.resmgr_totals, _ error) {
		_, heaps := o.allocator.Totals()
		if uint64(heap) >= uint64(len(heaps)) {
			return none, invalid("heap", "the device has %d, so there is no number %d", len(heaps), heap)
		}
		return totalsOf(heaps[heap]), nil
	})
}

type pool struct {
	*device.Pool
	family *family
}

// poolOf returns nil for the handle 0.
func poolOf(id handle) (*device.Pool, error) {
	if id == 0 {
		return nil, nil
	}
	return from(id, func(p *pool) (*device.Pool, error) { return p.Pool, nil })
}

//export rmgo_new_pool
func rmgo_new_pool(id handle, desc *C.resmgr_pool_desc, out *handle) result {
	return giving(nil, id, out, func(o *owner) (handle, error) {
		d, err := take(desc)
		if err != nil {
			return 0, err
		}
		p, err := o.allocator.NewPool(device.PoolOptions{
			Name: C.GoString(d.name), TypeBits: uint32(d.type_bits), Placement: placement(d.access, d.required, d.preferred),
			Strategy: small[device.Strategy](d.strategy), BlockSize: uint64(d.block_size), SlotSize: uint64(d.slot_size), MinAlign: uint64(d.min_align),
			MinBlocks: int(d.min_blocks), MaxBlocks: int(d.max_blocks), KeepEmpty: int(d.keep_empty), Priority: float32(d.priority),
			Export: device.HandleType(d.export_type), AllocateNext: uintptr(d.allocate_next),
		})
		if err != nil {
			return 0, err
		}
		return handle(adopt(&o.family, &pool{p, &o.family}, nil)), nil
	})
}

//export rmgo_pool_totals
func rmgo_pool_totals(id handle, out *C.resmgr_totals) result {
	return filling(nil, id, out, func(p *pool) (C.resmgr_totals, error) { return totalsOf(p.Totals()), nil })
}

//export rmgo_close_pool
func rmgo_close_pool(id handle) result {
	return on(nil, id, func(p *pool) error {
		err := p.Close()
		if err == nil {
			p.family.disown(uint64(id))
		}
		return err
	})
}

// A compaction gives out the moves of a pass one at a time.
type compaction struct {
	*device.Compaction
	owner *owner

	mu     sync.Mutex
	inPass bool
	moves  []device.Move
}

//export rmgo_new_compaction
func rmgo_new_compaction(id handle, given *C.resmgr_compaction_options, out *handle) result {
	return giving(nil, id, out, func(o *owner) (handle, error) {
		opts, err := optional(given)
		pool, badPool := poolOf(opts.pool)
		if err = cmp.Or(err, badPool); err != nil {
			return 0, err
		}
		k, err := o.allocator.NewCompaction(device.CompactOptions{Pool: pool, Fast: opts.fast != 0, MaxBytes: uint64(opts.max_bytes), MaxMoves: int(opts.max_moves)})
		if err != nil {
			return 0, err
		}
		return handle(adopt(&o.family, &compaction{Compaction: k, owner: o}, nil)), nil
	})
}

// next returns the zero Move at the end of each pass.
func (k *compaction) next() (move device.Move, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.inPass {
		k.moves, err = k.Pass()
	}
	if k.inPass = len(k.moves) > 0; !k.inPass {
		return move, err
	}
	move, k.moves = k.moves[0], k.moves[1:]
	return move, nil
}

//export rmgo_next_move
func rmgo_next_move(id handle, old, next *C.resmgr_allocation_info) result {
	return filling(nil, id, old, func(k *compaction) (info C.resmgr_allocation_info, err error) {
		err = fill(next, func() (C.resmgr_allocation_info, error) {
			move, err := k.next()
			info = k.owner.info(&move.From)
			return k.owner.info(&move.To), err
		})
		return info, err
	})
}

//export rmgo_finish_move
func rmgo_finish_move(id, old, next handle, out *C.resmgr_allocation_info) result {
	return filling(nil, id, out, func(o *owner) (C.resmgr_allocation_info, error) {
		al, err := o.allocator.Finish(device.Move{From: o.allocation(uint64(old)), To: o.allocation(uint64(next))})
		return o.info(&al), err
	})
}

//export rmgo_close_compaction
func rmgo_close_compaction(id handle) result {
	return on(nil, id, func(k *compaction) (err error) {
		k.owner.family.disown(uint64(id))
		k.mu.Lock()
		defer k.mu.Unlock()
		for _, move := range k.moves {
			if failed := k.owner.allocator.Free(move.To); !errors.Is(failed, resmgr.ErrStaleHandle) {
				err = errors.Join(err, failed)
			}
		}
		k.moves = nil
		return err
	})
}
