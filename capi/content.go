package main

// #include "private.h"
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/resmgr/resmgr"
)

func regionOf(given *C.resmgr_region) (resmgr.Region, error) {
	r, err := optional(given)
	return resmgr.Region{
		Level: int(r.level), X: int(r.x), Y: int(r.y), Z: int(r.z), Width: int(r.width), Height: int(r.height), Depth: int(r.depth),
		Layer: int(r.layer), Layers: int(r.layers), Plane: int(r.plane),
	}, err
}

//export rmgo_write_texture
func rmgo_write_texture(id, t handle, region *C.resmgr_region, p unsafe.Pointer, size, rowPitch C.size_t) result {
	return on(nil, id, func(m *manager) error {
		r, err := regionOf(region)
		if err != nil {
			return err
		}
		return withBytes(p, size, func(pixels []byte) error { return m.WriteTexture(m.texture(t), r, pixels, int(rowPitch)) })
	})
}

//export rmgo_write_buffer
func rmgo_write_buffer(id, b handle, offset C.uint64_t, p unsafe.Pointer, size C.size_t) result {
	return on(nil, id, func(m *manager) error {
		return withBytes(p, size, func(data []byte) error { return m.WriteBuffer(m.buffer(b), uint64(offset), data) })
	})
}

//export rmgo_generate_mips
func rmgo_generate_mips(id, t handle) result {
	return on(nil, id, func(m *manager) error { return m.GenerateMips(m.texture(t)) })
}

// reading goes through memory of Go's, so that a wait that gives up leaves the GPU no claim on the program's.
func reading(id handle, p unsafe.Pointer, size C.size_t, read func(*manager) ([]byte, error)) result {
	return on(nil, id, func(m *manager) error {
		return withBytes(p, size, func(into []byte) error {
			content, err := read(m)
			if err != nil {
				return err
			}
			if len(content) != len(into) {
				return invalid("size", "the content has %d bytes, not %d", len(content), len(into))
			}
			copy(into, content)
			return nil
		})
	})
}

//export rmgo_read_texture
func rmgo_read_texture(id, t handle, level C.uint32_t, p unsafe.Pointer, size C.size_t) result {
	return reading(id, p, size, func(m *manager) ([]byte, error) { return m.ReadTexture(m.texture(t), int(level)) })
}

//export rmgo_read_buffer
func rmgo_read_buffer(id, b handle, p unsafe.Pointer, size C.size_t) result {
	return reading(id, p, size, func(m *manager) ([]byte, error) { return m.ReadBuffer(m.buffer(b)) })
}

type startedRead struct {
	resmgr.Read
	family *family
}

func (m *manager) started(r resmgr.Read, err error) (handle, error) {
	if err != nil {
		return 0, err
	}
	return handle(adopt(&m.family, &startedRead{r, &m.family}, nil)), nil
}

//export rmgo_start_read_texture
func rmgo_start_read_texture(id, t handle, region *C.resmgr_region, p unsafe.Pointer, size C.size_t, out *handle) result {
	return giving(nil, id, out, func(m *manager) (handle, error) {
		r, badRegion := regionOf(region)
		into, badMemory := list("into", (*byte)(p), size)
		if err := cmp.Or(badRegion, badMemory); err != nil {
			return 0, err
		}
		return m.started(m.StartReadTexture(m.texture(t), r, into))
	})
}

//export rmgo_start_read_buffer
func rmgo_start_read_buffer(id, b handle, offset C.uint64_t, p unsafe.Pointer, size C.size_t, out *handle) result {
	return giving(nil, id, out, func(m *manager) (handle, error) {
		into, err := list("into", (*byte)(p), size)
		if err != nil {
			return 0, err
		}
		return m.started(m.StartReadBuffer(m.buffer(b), uint64(offset), into))
	})
}

//export rmgo_poll_read
func rmgo_poll_read(id handle, out *C.bool) result {
	return giving(nil, id, out, func(r *startedRead) (C.bool, error) {
		arrived, err := r.Poll()
		if arrived && err == nil {
			r.family.disown(uint64(id))
		}
		return C.bool(arrived), err
	})
}

//export rmgo_wait_read
func rmgo_wait_read(id handle) result {
	return on(nil, id, func(r *startedRead) error {
		err := r.Wait()
		if err == nil {
			r.family.disown(uint64(id))
		}
		return err
	})
}

//export rmgo_mapped
func rmgo_mapped(id, b handle, out *unsafe.Pointer) result {
	return giving(nil, id, out, func(m *manager) (unsafe.Pointer, error) {
		data, err := m.Mapped(m.buffer(b))
		return pointer(data), err
	})
}

//export rmgo_flush_mapped
func rmgo_flush_mapped(id, b handle, offset, size C.uint64_t) result {
	return on(nil, id, func(m *manager) error { return m.FlushMapped(m.buffer(b), uint64(offset), uint64(size)) })
}

//export rmgo_invalidate_mapped
func rmgo_invalidate_mapped(id, b handle, offset, size C.uint64_t) result {
	return on(nil, id, func(m *manager) error { return m.InvalidateMapped(m.buffer(b), uint64(offset), uint64(size)) })
}
