package main

// #include "private.h"
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader"
)

// An asset is a load, and what that became.
type asset struct {
	manager *manager
	// These two are nil for a load that was not in the background.
	done <-chan struct{}
	wait func() (*loader.Asset, error)

	release func() error

	mu     sync.Mutex
	loaded *loader.Asset // nil until a wait has succeeded
	freed  bool
	copies map[string]unsafe.Pointer // in C's memory, by content
}

func (m *manager) addAsset(a *asset) handle {
	a.manager, a.copies = m, map[string]unsafe.Pointer{}
	return handle(adopt(&m.family, a, a.free))
}

func (a *asset) free() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, p := range a.copies {
		C.free(p)
	}
	a.copies, a.freed = nil, true
}

// keep returns a copy of a list, and a zero byte after it, that lasts as long as the asset. It needs the lock.
func keep[T any](a *asset, items []T) *T {
	var one T
	content := unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(items))), uintptr(len(items))*unsafe.Sizeof(one))
	if a.copies[content] == nil {
		a.copies[strings.Clone(content)] = unsafe.Pointer(C.CString(content))
	}
	return (*T)(a.copies[content])
}

func (a *asset) keepText(s string) *C.char { return (*C.char)(unsafe.Pointer(keep(a, []byte(s)))) }

//export rmgo_poll_asset
func rmgo_poll_asset(id handle, out *C.bool) result {
	return giving(nil, id, out, func(a *asset) (C.bool, error) {
		select {
		case <-a.done:
			return true, nil
		default:
			return a.done == nil, nil
		}
	})
}

//export rmgo_wait_asset
func rmgo_wait_asset(at *C.resmgr_stack, id handle) result {
	return on(at, id, func(a *asset) error {
		if a.wait == nil {
			return nil
		}
		loaded, err := a.wait()
		if err != nil {
			return err
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		a.loaded = loaded
		return nil
	})
}

//export rmgo_release_asset
func rmgo_release_asset(id handle) result {
	return on(nil, id, func(a *asset) error {
		a.manager.family.disown(uint64(id))
		return a.release()
	})
}

var errNotLoaded = fmt.Errorf("resmgr_wait_asset has not succeeded for the asset: %w", resmgr.ErrPending)

// describing is the body of an export that tells of a loaded asset. get runs under its lock.
func describing[T any](id handle, out *T, get func(*asset) (T, error)) result {
	return filling(nil, id, out, func(a *asset) (none T, _ error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		switch {
		case a.freed:
			return none, errEnded
		case a.loaded == nil:
			return none, errNotLoaded
		}
		return get(a)
	})
}

func item[T any](what string, all []T, index C.size_t) (*T, error) {
	if index >= C.size_t(len(all)) {
		return nil, invalid(what, "there are %d, so there is no number %d", len(all), index)
	}
	return &all[index], nil
}

func floats(to []C.float, values []float32) {
	for i, v := range values {
		to[i] = C.float(v)
	}
}

//export rmgo_get_asset
func rmgo_get_asset(id handle, out *C.resmgr_asset_info) result {
	return describing(id, out, func(a *asset) (C.resmgr_asset_info, error) {
		var textures, buffers []handle
		for _, t := range a.loaded.Textures {
			textures = append(textures, pack(a.manager.handleSpace, t.Handle))
		}
		for _, b := range a.loaded.Buffers {
			buffers = append(buffers, pack(a.manager.handleSpace, b.Handle))
		}
		info := C.resmgr_asset_info{
			textures: keep(a, textures), texture_count: C.size_t(len(textures)), buffers: keep(a, buffers), buffer_count: C.size_t(len(buffers)),
			draw_count: C.size_t(len(a.loaded.Draws)), material_count: C.size_t(len(a.loaded.Materials)),
			warnings: a.keepText(strings.Join(a.loaded.Warnings, "\n")),
		}
		floats(info.min[:], a.loaded.Bounds.Min[:])
		floats(info.max[:], a.loaded.Bounds.Max[:])
		return info, nil
	})
}

//export rmgo_get_draw
func rmgo_get_draw(id handle, index C.size_t, out *C.resmgr_draw) result {
	return describing(id, out, func(a *asset) (draw C.resmgr_draw, _ error) {
		d, err := item("draw", a.loaded.Draws, index)
		if err != nil {
			return draw, err
		}
		draw = C.resmgr_draw{
			name: a.keepText(d.Name), mode: C.uint32_t(d.Mode), material: C.uint32_t(d.Material),
			vertex_count: C.uint32_t(d.VertexCount), index_count: C.uint32_t(d.IndexCount), target_count: C.uint32_t(len(d.Targets)),
		}
		floats(draw.world[:], d.World[:])
		floats(draw.min[:], d.Bounds.Min[:])
		floats(draw.max[:], d.Bounds.Max[:])
		if d.Skin != nil {
			var joints []C.uint32_t
			for _, node := range d.Skin.Joints {
				joints = append(joints, C.uint32_t(node))
			}
			draw.joint_count, draw.joints = C.uint32_t(len(joints)), keep(a, joints)
			draw.inverse_binds = (*C.float)(unsafe.Pointer(keep(a, d.Skin.InverseBind)))
		}
		return draw, nil
	})
}

func streamOf(d *loader.Draw, target C.int32_t, name string) (loader.Stream, error) {
	attributes := &d.Attributes
	if target != C.RESMGR_NO_TARGET {
		var err error
		if attributes, err = item("target", d.Targets, C.size_t(target)); err != nil {
			return loader.Stream{}, err
		}
	} else if name == "indices" && d.Indices != nil {
		return *d.Indices, nil
	}
	s, ok := (*attributes)[name]
	if !ok {
		return s, notFound("the draw %q has no %q", d.Name, name)
	}
	return s, nil
}

//export rmgo_get_stream
func rmgo_get_stream(id handle, draw C.size_t, target C.int32_t, name *C.char, out *C.resmgr_stream) result {
	return describing(id, out, func(a *asset) (none C.resmgr_stream, _ error) {
		d, err := item("draw", a.loaded.Draws, draw)
		if err != nil {
			return none, err
		}
		s, err := streamOf(d, target, borrowed(name))
		return C.resmgr_stream{
			buffer: pack(a.manager.handleSpace, s.Buffer), offset: C.uint64_t(s.Offset), stride: C.uint32_t(s.Stride),
			component_type: C.uint32_t(s.Type), components: C.uint32_t(s.Components), normalized: flag[C.uint32_t](s.Normalized, 1),
		}, err
	})
}

var alphaModes = []loader.AlphaMode{C.RESMGR_ALPHA_OPAQUE: loader.Opaque, C.RESMGR_ALPHA_MASK: loader.Mask, C.RESMGR_ALPHA_BLEND: loader.Blend}

//export rmgo_get_material
func rmgo_get_material(id handle, index C.size_t, out *C.resmgr_material) result {
	return describing(id, out, func(a *asset) (material C.resmgr_material, _ error) {
		m, err := item("material", a.loaded.Materials, index)
		if err != nil {
			return material, err
		}
		material = C.resmgr_material{
			name: a.keepText(m.Name), metallic: C.float(m.Metallic), roughness: C.float(m.Roughness),
			alpha_cutoff: C.float(m.AlphaCutoff), alpha_mode: C.uint32_t(max(slices.Index(alphaModes, m.AlphaMode), 0)),
			double_sided: flag[C.uint16_t](m.DoubleSided, 1), unlit: flag[C.uint16_t](m.Unlit, 1),
		}
		floats(material.base_color[:], m.BaseColor[:])
		floats(material.emissive[:], m.Emissive[:])
		return material, nil
	})
}

//export rmgo_get_slot
func rmgo_get_slot(id handle, material C.size_t, name *C.char, out *C.resmgr_slot) result {
	return describing(id, out, func(a *asset) (slot C.resmgr_slot, _ error) {
		m, err := item("material", a.loaded.Materials, material)
		if err != nil {
			return slot, err
		}
		s, ok := m.Slots[borrowed(name)]
		if !ok {
			return slot, notFound("the material %q has no %q", m.Name, borrowed(name))
		}
		slot = C.resmgr_slot{
			texture: pack(a.manager.handleSpace, s.Texture), uv_set: C.uint32_t(s.UVSet), scale: C.float(s.Scale),
			mag_filter: C.uint32_t(s.Sampler.MagFilter), min_filter: C.uint32_t(s.Sampler.MinFilter),
			wrap_s: C.uint32_t(s.Sampler.WrapS), wrap_t: C.uint32_t(s.Sampler.WrapT),
		}
		floats(slot.transform[:], s.Transform[:])
		return slot, nil
	})
}
