package main

// #include "resmgr.h"
// #include "vma_bridge.h"
import "C"

import (
	"math"
	"unsafe"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/lane"
	"github.com/resmgr/resmgr/internal/record/stack"
)

// The drop-in's creates and frees enter the Allocator's short path directly, which spares them the copying of its options and results.

//export resmgr_vma_alloc
func resmgr_vma_alloc(r *C.resmgr_vma_request) C.resmgr_result {
	pending := false
	code := vmaWith(r.allocator, func(a *vmaAllocator) error {
		err := a.free(r.freed.ids[:r.freed.count])
		switch {
		case err != nil || a.allocPlain(r):
		case r.flags&C.RESMGR_VMA_FREES_WAIT != 0:
			pending = true
		default:
			stack.Given(vmaStack(r), func() { err = a.alloc(r) })
		}
		return err
	})
	if pending {
		return C.RESMGR_ERROR_PENDING
	}
	return code
}

//export resmgr_vma_free
func resmgr_vma_free(id C.uint64_t, ids *C.uint64_t, count C.uint64_t) C.resmgr_result {
	return vmaWith(id, func(a *vmaAllocator) error { return a.free(unsafe.Slice(ids, count)) })
}

func vmaStack(r *C.resmgr_vma_request) *stack.Trace { return (*stack.Trace)(unsafe.Pointer(&r.at)) }

// allocPlain reports whether the request is plain, and a lane has had room for it.
func (a *vmaAllocator) allocPlain(r *C.resmgr_vma_request) bool {
	lanes := &a.core.Lanes
	if r.pool != 0 || r.flags&^(C.RESMGR_VMA_LINEAR|C.RESMGR_VMA_NO_NEW_BLOCK|C.RESMGR_VMA_FREES_WAIT) != 0 || r.align > math.MaxUint32 || !lanes.Open() {
		return false
	}
	var req lane.Request
	if r.name != nil {
		req.Label.Name = C.GoString(r.name)
	}
	req.At, req.UserData, req.Spec.Size = *vmaStack(r), uintptr(r.tag), uint64(r.size)
	req.Kind, req.Intent = memory.RawKind(r.flags&C.RESMGR_VMA_LINEAR == 0), alloc.Exact
	req.Needs.Size, req.Needs.Align, req.Needs.Types = uint64(r.size), uint64(r.align), 1<<r._type
	var made lane.Made
	if !lanes.Create(&req, &made) {
		return false
	}
	r.place.id = C.uint64_t(a.handles.pack(allocationKind, made.Handle))
	r.place.block, r.place.offset = C.uint64_t(made.Loan.Memory.Handle), C.uint64_t(made.Offset)
	return true
}

func (a *vmaAllocator) alloc(r *C.resmgr_vma_request) error {
	pool, err := vmaPool(r.pool)
	if err != nil {
		return err
	}
	opts := device.AllocOptions{
		Name: C.GoString(r.name), Placement: device.Placement{Access: device.Exact}, UserData: uintptr(r.tag), Pool: pool,
		NoNewBlock: r.flags&C.RESMGR_VMA_NO_NEW_BLOCK != 0, Upper: r.flags&C.RESMGR_VMA_UPPER != 0,
	}
	switch {
	case r.flags&C.RESMGR_VMA_LOWEST != 0:
		opts.Strategy = device.FirstFit
	case r.flags&C.RESMGR_VMA_SMALLEST != 0:
		opts.Strategy = device.BestFit
	}
	al, err := a.Alloc(device.Requirements{
		Size: uint64(r.size), Align: uint64(r.align), TypeBits: 1 << r._type,
		RequiresDedicated: r.flags&C.RESMGR_VMA_DEDICATED != 0, Linear: r.flags&C.RESMGR_VMA_LINEAR != 0,
	}, opts)
	r.place = a.place(&al)
	return err
}

func (a *vmaAllocator) free(ids []C.uint64_t) (err error) {
	for _, id := range ids {
		a.core.Lanes.Expect(a.handles.unpack(allocationKind, uint64(id)))
	}
	for _, id := range ids {
		if a.core.Lanes.Open() && a.core.Lanes.Release(a.handles.unpack(allocationKind, uint64(id))) {
			continue
		}
		if failed := a.Free(a.handles.allocation(uint64(id))); failed != nil {
			err = failed
		}
	}
	return err
}
