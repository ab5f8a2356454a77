package main

// #include "resmgr.h"
// #include "vma_bridge.h"
import "C"

import (
	"math"
	"unsafe"

	"github.com/resmgr/resmgr/suballoc"
)

// vmaVirtual is the library's side of a VmaVirtualBlock. It has one of the two allocators.
type vmaVirtual struct {
	tlsf   *suballoc.TLSF
	linear *suballoc.Linear
	size   uint64
	scale  uint64 // the allocator's bytes for each of the program's units
}

// A TLSF does not reuse padding of under 256 bytes. That is much where a unit is a descriptor, so each unit is made this long.
const vmaUnit = 256

// vmaRange is how a suballoc.Range lies in the drop-in's memory.
func vmaRange(r *C.resmgr_vma_range) *suballoc.Range {
	return (*suballoc.Range)(unsafe.Pointer(&r.held))
}

var _ [unsafe.Sizeof(suballoc.Range{})]byte = [unsafe.Sizeof(C.resmgr_vma_range{}.held)]byte{}

//export resmgr_vma_open_virtual
func resmgr_vma_open_virtual(size C.uint64_t, linear C.int, id *C.uint64_t) C.resmgr_result {
	if *id == 0 {
		guard(nil, func() error {
			*id = C.uint64_t(register(new(vmaVirtual)))
			return nil
		})
	}
	return vmaWith(*id, func(v *vmaVirtual) error {
		*v = vmaVirtual{size: uint64(size), scale: 1}
		if linear != 0 {
			v.linear = suballoc.NewLinear(v.size)
			return nil
		}
		if v.size <= math.MaxInt64/vmaUnit {
			v.scale = vmaUnit
		}
		v.tlsf = suballoc.NewTLSF(v.size * v.scale)
		return nil
	})
}

//export resmgr_vma_close_virtual
func resmgr_vma_close_virtual(id C.uint64_t) C.resmgr_result {
	return vmaEnd(id, func(*vmaVirtual) error { return nil })
}

func (v *vmaVirtual) alloc(size, align uint64, flags C.uint32_t) (suballoc.Range, bool) {
	if size > v.size {
		return suballoc.Range{}, false
	}
	// Any alignment above the block's size allows offset 0 alone.
	size, align = size*v.scale, min(max(align, 1), v.size)*v.scale
	switch {
	case v.linear != nil && flags&C.RESMGR_VMA_UPPER != 0:
		return v.linear.AllocUpper(size, align)
	case v.linear != nil:
		return v.linear.Alloc(size, align)
	case flags&C.RESMGR_VMA_LOWEST != 0:
		return v.tlsf.AllocFit(size, align, suballoc.FirstFit)
	case flags&C.RESMGR_VMA_SMALLEST != 0:
		return v.tlsf.AllocFit(size, align, suballoc.BestFit)
	}
	return v.tlsf.Alloc(size, align)
}

//export resmgr_vma_virtual_alloc
func resmgr_vma_virtual_alloc(id, size, align C.uint64_t, flags C.uint32_t, r *C.resmgr_vma_range) C.resmgr_result {
	return vmaWith(id, func(v *vmaVirtual) error {
		taken, ok := v.alloc(uint64(size), uint64(align), flags)
		*vmaRange(r), r.offset = taken, C.uint64_t(taken.Offset/v.scale)
		if !ok {
			r.offset = math.MaxUint64
		}
		return nil
	})
}

//export resmgr_vma_virtual_free
func resmgr_vma_virtual_free(id C.uint64_t, r *C.resmgr_vma_range) C.resmgr_result {
	return vmaWith(id, func(v *vmaVirtual) error {
		if v.linear != nil {
			return v.linear.Free(*vmaRange(r))
		}
		return v.tlsf.Free(*vmaRange(r))
	})
}
