package main

// #include "private.h"
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/resmgr/resmgr"
)

//export rmgo_begin_frame
func rmgo_begin_frame(id handle) result { return on(nil, id, (*manager).BeginFrame) }

//export rmgo_end_frame
func rmgo_end_frame(id handle) result { return on(nil, id, (*manager).EndFrame) }

//export rmgo_flush
func rmgo_flush(id handle) result { return on(nil, id, (*manager).Flush) }

//export rmgo_wait_idle
func rmgo_wait_idle(id handle) result { return on(nil, id, (*manager).WaitIdle) }

//export rmgo_get_frame
func rmgo_get_frame(id handle, current, finished *C.uint64_t) result {
	return givingTwo(nil, id, current, finished, func(m *manager) (C.uint64_t, C.uint64_t, error) {
		current, finished := m.Frame()
		return C.uint64_t(current), C.uint64_t(finished), nil
	})
}

// A handleList lies in C's memory, so that the program may keep a pointer to it.
type handleList []handle

func (l *handleList) free() {
	C.free(unsafe.Pointer(unsafe.SliceData(*l)))
	*l = nil
}

// setList moves the list only if it must grow.
func setList[R resource](l *handleList, s *handleSpace, all []R) (*handle, C.size_t, error) {
	if len(all) > len(*l) {
		l.free()
		*l = unsafe.Slice((*handle)(C.malloc(C.size_t(2*len(all))*C.sizeof_uint64_t)), 2*len(all))
	}
	for i, r := range all {
		(*l)[i] = pack(s, r)
	}
	return unsafe.SliceData(*l), C.size_t(len(all)), nil
}

//export rmgo_changed_textures
func rmgo_changed_textures(id handle, out **handle, count *C.size_t) result {
	return givingTwo(nil, id, out, count, func(m *manager) (*handle, C.size_t, error) {
		textures, _ := m.Changed()
		return setList(&m.changedTextures, m.handleSpace, textures)
	})
}

//export rmgo_changed_buffers
func rmgo_changed_buffers(id handle, out **handle, count *C.size_t) result {
	return givingTwo(nil, id, out, count, func(m *manager) (*handle, C.size_t, error) {
		_, buffers := m.Changed()
		return setList(&m.changedBuffers, m.handleSpace, buffers)
	})
}

func nativeTexture(n resmgr.NativeTexture, err error) (C.resmgr_native_texture, error) {
	return C.resmgr_native_texture{
		image: C.uint64_t(n.Image), view: C.uint64_t(n.View), layout: C.uint32_t(n.Layout),
		name: C.uint32_t(n.Name), target: C.uint32_t(n.Target), level: C.uint32_t(n.Level), serial: C.uint64_t(n.Serial),
	}, err
}

func nativeBuffer(n resmgr.NativeBuffer, err error) (C.resmgr_native_buffer, error) {
	return C.resmgr_native_buffer{
		buffer: C.uint64_t(n.Buffer), name: C.uint32_t(n.Name), offset: C.uint64_t(n.Offset), size: C.uint64_t(n.Size),
		address: C.uint64_t(n.Address), serial: C.uint64_t(n.Serial),
	}, err
}

//export rmgo_use_texture
func rmgo_use_texture(id, t handle, out *C.resmgr_native_texture) result {
	return filling(nil, id, out, func(m *manager) (C.resmgr_native_texture, error) { return nativeTexture(m.UseTexture(m.texture(t))) })
}

//export rmgo_peek_texture
func rmgo_peek_texture(id, t handle, out *C.resmgr_native_texture) result {
	return filling(nil, id, out, func(m *manager) (C.resmgr_native_texture, error) { return nativeTexture(m.PeekTexture(m.texture(t))) })
}

//export rmgo_use_buffer
func rmgo_use_buffer(id, b handle, out *C.resmgr_native_buffer) result {
	return filling(nil, id, out, func(m *manager) (C.resmgr_native_buffer, error) { return nativeBuffer(m.UseBuffer(m.buffer(b))) })
}

//export rmgo_peek_buffer
func rmgo_peek_buffer(id, b handle, out *C.resmgr_native_buffer) result {
	return filling(nil, id, out, func(m *manager) (C.resmgr_native_buffer, error) { return nativeBuffer(m.PeekBuffer(m.buffer(b))) })
}

//export rmgo_mark_used
func rmgo_mark_used(id handle, resources *handle, count C.size_t) result {
	return on(nil, id, func(m *manager) error {
		all, err := list("resources", resources, count)
		const batch = 64 // so that the lists stay on the stack
		for ; len(all) > 0; all = all[min(batch, len(all)):] {
			textures, buffers := make([]resmgr.Texture, 0, batch), make([]resmgr.Buffer, 0, batch)
			for _, h := range all[:min(batch, len(all))] {
				if kindOf(h) == bufferKind {
					buffers = append(buffers, m.buffer(h))
				} else {
					textures = append(textures, m.texture(h))
				}
			}
			err = cmp.Or(err, m.MarkUsed(textures, buffers))
		}
		return err
	})
}

func viewing(id, t handle, view *C.resmgr_view, out *C.resmgr_native_texture, use bool) result {
	return filling(nil, id, out, func(m *manager) (none C.resmgr_native_texture, _ error) {
		v, err := take(view)
		if err = cmp.Or(err, checkFlags("flags", v.flags, C.RESMGR_CUBE|C.RESMGR_ARRAY)); err != nil {
			return none, err
		}
		wanted := resmgr.View{
			Level: int(v.level), Levels: int(v.levels), Layer: int(v.layer), Layers: int(v.layers),
			Cube: v.flags&C.RESMGR_CUBE != 0, Array: v.flags&C.RESMGR_ARRAY != 0, Format: format(v.format), Plane: int(v.plane),
		}
		if v.swizzle != [4]C.char{} {
			wanted.Swizzle = string(bytesOf(&v.swizzle))
		}
		if use {
			return nativeTexture(m.UseView(m.texture(t), wanted))
		}
		return nativeTexture(m.PeekView(m.texture(t), wanted))
	})
}

//export rmgo_use_view
func rmgo_use_view(id, t handle, view *C.resmgr_view, out *C.resmgr_native_texture) result {
	return viewing(id, t, view, out, true)
}

//export rmgo_peek_view
func rmgo_peek_view(id, t handle, view *C.resmgr_view, out *C.resmgr_native_texture) result {
	return viewing(id, t, view, out, false)
}

//export rmgo_frame_data
func rmgo_frame_data(id handle, p unsafe.Pointer, size C.size_t, out *C.resmgr_native_buffer) result {
	return filling(nil, id, out, func(m *manager) (none C.resmgr_native_buffer, _ error) {
		data, err := list("data", (*byte)(p), size)
		if err != nil {
			return none, err
		}
		return nativeBuffer(m.FrameData(data))
	})
}

//export rmgo_map_frame_data
func rmgo_map_frame_data(id handle, size C.size_t, mapped *unsafe.Pointer, out *C.resmgr_native_buffer) result {
	return giving(nil, id, mapped, func(m *manager) (p unsafe.Pointer, err error) {
		err = fill(out, func() (C.resmgr_native_buffer, error) {
			data, native, err := m.MapFrameData(int(size))
			p = pointer(data)
			return nativeBuffer(native, err)
		})
		return p, err
	})
}

//export rmgo_get_state
func rmgo_get_state(id, r handle, out *C.uint32_t) result {
	return giving(nil, id, out, func(m *manager) (C.uint32_t, error) {
		state, err := m.State(m.resource(r))
		return C.uint32_t(state), err
	})
}

//export rmgo_prefetch
func rmgo_prefetch(id, r handle) result {
	return on(nil, id, func(m *manager) error { return m.Prefetch(m.resource(r)) })
}

//export rmgo_hint
func rmgo_hint(id, t handle, level C.uint32_t) result {
	return on(nil, id, func(m *manager) error { return m.Hint(m.texture(t), int(level)) })
}

//export rmgo_pin
func rmgo_pin(id, r handle) result {
	return on(nil, id, func(m *manager) error { return m.Pin(m.resource(r)) })
}

//export rmgo_unpin
func rmgo_unpin(id, r handle) result {
	return on(nil, id, func(m *manager) error { return m.Unpin(m.resource(r)) })
}

//export rmgo_wait_resident
func rmgo_wait_resident(id, r handle) result {
	return on(nil, id, func(m *manager) error { return m.WaitResident(m.resource(r)) })
}

//export rmgo_is_streaming
func rmgo_is_streaming(id handle, out *C.bool) result {
	return giving(nil, id, out, func(m *manager) (C.bool, error) { return C.bool(m.Streaming()), nil })
}
