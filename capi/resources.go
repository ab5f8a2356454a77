package main

// #include "private.h"
import "C"

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/pixel"
)

type format = pixel.Format

const (
	bufferFlags  = C.RESMGR_IMMUTABLE | C.RESMGR_MOVABLE | C.RESMGR_EVICTABLE
	textureFlags = bufferFlags | C.RESMGR_CUBE | C.RESMGR_ARRAY | C.RESMGR_GENERATE_MIPS
)

func textureDesc(given *C.resmgr_texture_desc) (resmgr.TextureDesc, error) {
	d, err := take(given)
	if err != nil {
		return resmgr.TextureDesc{}, err
	}
	pool, err := poolOf(d.pool)
	return resmgr.TextureDesc{
		Name: C.GoString(d.name), Category: C.GoString(d.category), Format: format(d.format),
		Width: int(d.width), Height: int(d.height), Depth: int(d.depth), Layers: int(d.layers), Levels: int(d.levels), Samples: int(d.samples),
		Cube: d.flags&C.RESMGR_CUBE != 0, Array: d.flags&C.RESMGR_ARRAY != 0, GenerateMips: d.flags&C.RESMGR_GENERATE_MIPS != 0,
		Immutable: d.flags&C.RESMGR_IMMUTABLE != 0, Movable: d.flags&C.RESMGR_MOVABLE != 0, Evictable: d.flags&C.RESMGR_EVICTABLE != 0,
		Usage: resmgr.Usage(d.usage), VulkanUsage: uint32(d.vulkan_usage), VulkanFlags: uint32(d.vulkan_flags),
		ViewFormats: [3]format{format(d.view_formats[0]), format(d.view_formats[1]), format(d.view_formats[2])},
		Priority:    int8(d.priority), Pool: pool, Export: device.HandleType(d.export_type), AllocateNext: uintptr(d.allocate_next),
	}, cmp.Or(err, checkFlags("flags", d.flags, textureFlags), checkFlags("usage", d.usage, math.MaxUint16), checkPriority(d.priority))
}

func bufferDesc(given *C.resmgr_buffer_desc) (resmgr.BufferDesc, error) {
	d, err := take(given)
	if err != nil {
		return resmgr.BufferDesc{}, err
	}
	pool, err := poolOf(d.pool)
	return resmgr.BufferDesc{
		Name: C.GoString(d.name), Category: C.GoString(d.category), Size: uint64(d.size), Align: uint64(d.align),
		Immutable: d.flags&C.RESMGR_IMMUTABLE != 0, Movable: d.flags&C.RESMGR_MOVABLE != 0, Evictable: d.flags&C.RESMGR_EVICTABLE != 0,
		Usage: resmgr.Usage(d.usage), VulkanUsage: uint32(d.vulkan_usage), Access: small[device.Access](d.access),
		Priority: int8(d.priority), Pool: pool, Export: device.HandleType(d.export_type), AllocateNext: uintptr(d.allocate_next),
	}, cmp.Or(err, checkFlags("flags", d.flags, bufferFlags), checkFlags("usage", d.usage, math.MaxUint16), checkPriority(d.priority))
}

func traits(immutable, movable, evictable bool) C.uint32_t {
	return flag[C.uint32_t](immutable, C.RESMGR_IMMUTABLE) | flag[C.uint32_t](movable, C.RESMGR_MOVABLE) | flag[C.uint32_t](evictable, C.RESMGR_EVICTABLE)
}

//export rmgo_describe_texture
func rmgo_describe_texture(id, t handle, out *C.resmgr_texture_desc) result {
	return filling(nil, id, out, func(m *manager) (C.resmgr_texture_desc, error) {
		d, err := m.DescribeTexture(m.texture(t))
		return C.resmgr_texture_desc{
			format: C.resmgr_format(d.Format), width: C.uint32_t(d.Width), height: C.uint32_t(d.Height), depth: C.uint32_t(d.Depth),
			layers: C.uint32_t(d.Layers), levels: C.int32_t(d.Levels), samples: C.uint32_t(d.Samples), usage: C.uint32_t(d.Usage),
			flags: traits(d.Immutable, d.Movable, d.Evictable) | flag[C.uint32_t](d.Cube, C.RESMGR_CUBE) |
				flag[C.uint32_t](d.Array, C.RESMGR_ARRAY) | flag[C.uint32_t](d.GenerateMips, C.RESMGR_GENERATE_MIPS),
			view_formats: [3]C.resmgr_format{C.resmgr_format(d.ViewFormats[0]), C.resmgr_format(d.ViewFormats[1]), C.resmgr_format(d.ViewFormats[2])},
			priority:     C.int32_t(d.Priority), vulkan_usage: C.uint32_t(d.VulkanUsage), vulkan_flags: C.uint32_t(d.VulkanFlags), export_type: C.uint32_t(d.Export),
		}, err
	})
}

//export rmgo_describe_buffer
func rmgo_describe_buffer(id, b handle, out *C.resmgr_buffer_desc) result {
	return filling(nil, id, out, func(m *manager) (C.resmgr_buffer_desc, error) {
		d, err := m.DescribeBuffer(m.buffer(b))
		return C.resmgr_buffer_desc{
			size: C.uint64_t(d.Size), usage: C.uint32_t(d.Usage), flags: traits(d.Immutable, d.Movable, d.Evictable), priority: C.int32_t(d.Priority),
			access: C.uint32_t(d.Access), align: C.uint64_t(d.Align), vulkan_usage: C.uint32_t(d.VulkanUsage), export_type: C.uint32_t(d.Export),
		}, err
	})
}

// making is the body of an export that makes a resource.
func making[R resource](at *C.resmgr_stack, id handle, out *handle, create func(*manager) (R, error)) result {
	return giving(at, id, out, func(m *manager) (handle, error) {
		r, err := create(m)
		return pack(m.handleSpace, r), err
	})
}

//export rmgo_new_texture
func rmgo_new_texture(at *C.resmgr_stack, id handle, desc *C.resmgr_texture_desc, p unsafe.Pointer, size C.size_t, out *handle) result {
	return making(at, id, out, func(m *manager) (none resmgr.Texture, _ error) {
		d, badDesc := textureDesc(desc)
		pixels, badPixels := list("pixels", (*byte)(p), size)
		if err := cmp.Or(badDesc, badPixels); err != nil {
			return none, err
		}
		return m.NewTexture(d, pixels)
	})
}

//export rmgo_new_buffer
func rmgo_new_buffer(at *C.resmgr_stack, id handle, desc *C.resmgr_buffer_desc, p unsafe.Pointer, size C.size_t, out *handle) result {
	return making(at, id, out, func(m *manager) (none resmgr.Buffer, _ error) {
		d, badDesc := bufferDesc(desc)
		data, badData := list("data", (*byte)(p), size)
		if err := cmp.Or(badDesc, badData); err != nil {
			return none, err
		}
		return m.NewBuffer(d, data)
	})
}

//export rmgo_track_texture
func rmgo_track_texture(at *C.resmgr_stack, id handle, desc *C.resmgr_texture_desc, out *handle) result {
	return making(at, id, out, func(m *manager) (none resmgr.Tracked, _ error) {
		d, err := textureDesc(desc)
		if err != nil {
			return none, err
		}
		return m.TrackTexture(d)
	})
}

//export rmgo_track_buffer
func rmgo_track_buffer(at *C.resmgr_stack, id handle, desc *C.resmgr_buffer_desc, out *handle) result {
	return making(at, id, out, func(m *manager) (none resmgr.Tracked, _ error) {
		d, err := bufferDesc(desc)
		if err != nil {
			return none, err
		}
		return m.TrackBuffer(d)
	})
}

//export rmgo_supports
func rmgo_supports(id handle, desc *C.resmgr_texture_desc) result {
	return on(nil, id, func(m *manager) error {
		d, err := textureDesc(desc)
		if err != nil {
			return err
		}
		return m.Supports(d)
	})
}

//export rmgo_filters
func rmgo_filters(id handle, f C.resmgr_format, out *C.bool) result {
	return giving(nil, id, out, func(m *manager) (C.bool, error) {
		if !format(f).Valid() {
			return false, invalid("format", "%d is none of RESMGR_FORMAT_", f)
		}
		return C.bool(m.Filters(format(f))), nil
	})
}

//export rmgo_opengl_format
func rmgo_opengl_format(internalFormat, pixelFormat, pixelType C.uint32_t, out *C.resmgr_format) result {
	return guard(nil, func() error {
		return give(out, func() (C.resmgr_format, error) {
			f, err := formatOfOpenGL(uint32(internalFormat), uint32(pixelFormat), uint32(pixelType))
			return C.resmgr_format(f), err
		})
	})
}

//export rmgo_image_size
func rmgo_image_size(f C.resmgr_format, width, height, depth C.uint32_t, out *C.uint64_t) result {
	return guard(nil, func() error {
		return give(out, func() (C.uint64_t, error) {
			size, err := format(f).LevelSize(int(width), int(height), int(depth))
			if err != nil {
				return 0, invalid("image", "%v", err)
			}
			return C.uint64_t(size), nil
		})
	})
}

//export rmgo_release
func rmgo_release(at *C.resmgr_stack, id, r handle) result {
	return on(at, id, func(m *manager) error { return m.Release(m.resource(r)) })
}

//export rmgo_retain
func rmgo_retain(at *C.resmgr_stack, id, r handle, out *handle) result {
	if kindOf(r) == bufferKind {
		return making(at, id, out, func(m *manager) (resmgr.Buffer, error) { return m.RetainBuffer(m.buffer(r)) })
	}
	return making(at, id, out, func(m *manager) (resmgr.Texture, error) { return m.RetainTexture(m.texture(r)) })
}

//export rmgo_move
func rmgo_move(at *C.resmgr_stack, id, r handle, out *handle) result {
	if kindOf(r) == bufferKind {
		return making(at, id, out, func(m *manager) (resmgr.Buffer, error) { return m.MoveBuffer(m.buffer(r)) })
	}
	return making(at, id, out, func(m *manager) (resmgr.Texture, error) { return m.MoveTexture(m.texture(r)) })
}

//export rmgo_replace
func rmgo_replace(id, old, with handle) result {
	return on(nil, id, func(m *manager) error {
		if kindOf(old) == bufferKind {
			return m.ReplaceBuffer(m.buffer(old), m.buffer(with))
		}
		return m.ReplaceTexture(m.texture(old), m.texture(with))
	})
}

//export rmgo_resize_buffer
func rmgo_resize_buffer(at *C.resmgr_stack, id, b handle, newSize C.uint64_t, p unsafe.Pointer, size C.size_t) result {
	return on(at, id, func(m *manager) error {
		return withBytes(p, size, func(data []byte) error { return m.ResizeBuffer(m.buffer(b), uint64(newSize), data) })
	})
}

// aliasing is the arguments of NewAliased, and the place of each in the program's list.
type aliasing struct {
	textures                    []resmgr.AliasedTexture
	buffers                     []resmgr.AliasedBuffer
	texturePlaces, bufferPlaces []int
}

func (a *aliasing) add(place int, given *C.resmgr_aliased) error {
	item, err := take(given)
	first, last := int(item.first_pass), int(item.last_pass)
	switch {
	case err != nil:
		return err
	case (item.texture == nil) == (item.buffer == nil):
		return invalid("resmgr_aliased", "item %d must have either a texture or a buffer", place)
	case item.texture != nil:
		d, err := textureDesc(item.texture)
		a.textures = append(a.textures, resmgr.AliasedTexture{TextureDesc: d, FirstPass: first, LastPass: last})
		a.texturePlaces = append(a.texturePlaces, place)
		return err
	}
	d, err := bufferDesc(item.buffer)
	a.buffers = append(a.buffers, resmgr.AliasedBuffer{BufferDesc: d, FirstPass: first, LastPass: last})
	a.bufferPlaces = append(a.bufferPlaces, place)
	return err
}

//export rmgo_new_aliased
func rmgo_new_aliased(at *C.resmgr_stack, id handle, items *C.resmgr_aliased, count C.size_t, resources *handle) result {
	return on(at, id, func(m *manager) error {
		out, err := list("resources", resources, count)
		if err != nil {
			return err
		}
		clear(out)
		var a aliasing
		for i := range out {
			if i > 0 { // the program's items may be of another size than ours
				items = (*C.resmgr_aliased)(unsafe.Add(unsafe.Pointer(items), items.struct_size))
			}
			if err := a.add(i, items); err != nil {
				return err
			}
		}
		textures, buffers, err := m.NewAliased(a.textures, a.buffers)
		for i, t := range textures {
			out[a.texturePlaces[i]] = pack(m.handleSpace, t)
		}
		for i, b := range buffers {
			out[a.bufferPlaces[i]] = pack(m.handleSpace, b)
		}
		return err
	})
}
