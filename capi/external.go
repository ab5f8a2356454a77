package main

// #include "private.h"
import "C"

import (
	"cmp"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
)

func sharedOf(given *C.resmgr_shared) (device.Shared, error) {
	s, err := take(given)
	return device.Shared{
		Type: device.HandleType(s.handle_type), Handle: uintptr(s.handle), MemoryType: int(s.memory_type),
		Size: uint64(s.size), Offset: uint64(s.offset), Dedicated: s.dedicated != 0,
	}, err
}

func (o *owner) export(h handle) (device.Shared, error) {
	if m := o.manager; m != nil && kindOf(h) != allocationKind {
		return m.Export(m.resource(h))
	}
	return o.allocator.Export(o.allocation(uint64(h)))
}

//export rmgo_export
func rmgo_export(id, h handle, out *C.resmgr_shared) result {
	return filling(nil, id, out, func(o *owner) (C.resmgr_shared, error) {
		s, err := o.export(h)
		return C.resmgr_shared{
			handle_type: C.uint32_t(s.Type), handle: C.uint64_t(s.Handle), memory_type: C.uint32_t(s.MemoryType),
			size: C.uint64_t(s.Size), offset: C.uint64_t(s.Offset), dedicated: flag[C.uint64_t](s.Dedicated, 1),
		}, err
	})
}

//export rmgo_import_texture
func rmgo_import_texture(at *C.resmgr_stack, id handle, desc *C.resmgr_texture_desc, shared *C.resmgr_shared, out *handle) result {
	return making(at, id, out, func(m *manager) (none resmgr.Texture, _ error) {
		d, badDesc := textureDesc(desc)
		s, badShared := sharedOf(shared)
		if err := cmp.Or(badDesc, badShared); err != nil {
			return none, err
		}
		return m.ImportTexture(d, s)
	})
}

//export rmgo_import_buffer
func rmgo_import_buffer(at *C.resmgr_stack, id handle, desc *C.resmgr_buffer_desc, shared *C.resmgr_shared, out *handle) result {
	return making(at, id, out, func(m *manager) (none resmgr.Buffer, _ error) {
		d, badDesc := bufferDesc(desc)
		s, badShared := sharedOf(shared)
		if err := cmp.Or(badDesc, badShared); err != nil {
			return none, err
		}
		return m.ImportBuffer(d, s)
	})
}

//export rmgo_hand_over
func rmgo_hand_over(id, r handle) result {
	return on(nil, id, func(m *manager) error { return m.HandOver(m.resource(r)) })
}

//export rmgo_take_over
func rmgo_take_over(id, r handle) result {
	return on(nil, id, func(m *manager) error { return m.TakeOver(m.resource(r)) })
}
