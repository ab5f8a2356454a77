package main

// #include "private.h"
import "C"

import (
	"cmp"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader"
)

//export rmgo_use_feedback
func rmgo_use_feedback(at *C.resmgr_stack, id handle, out *C.resmgr_native_buffer) result {
	return filling(at, id, out, func(m *manager) (C.resmgr_native_buffer, error) { return nativeBuffer(m.UseFeedback()) })
}

//export rmgo_feedback_id
func rmgo_feedback_id(id, t handle, out *C.uint32_t) result {
	return giving(nil, id, out, func(m *manager) (C.uint32_t, error) {
		n, err := m.FeedbackID(m.texture(t))
		return C.uint32_t(n), err
	})
}

//export rmgo_request_region
func rmgo_request_region(id, t handle, region *C.resmgr_region) result {
	return on(nil, id, func(m *manager) error {
		r, err := regionOf(region)
		if err != nil {
			return err
		}
		return m.Request(m.texture(t), r)
	})
}

func (m *manager) newVirtual(desc resmgr.VirtualDesc, flags C.uint32_t) (resmgr.Texture, error) {
	if err := checkFlags("flags", flags, C.RESMGR_VIRTUAL_REPEAT|C.RESMGR_VIRTUAL_ATLAS); err != nil {
		return resmgr.Texture{}, err
	}
	desc.Repeat, desc.Atlas = flags&C.RESMGR_VIRTUAL_REPEAT != 0, flags&C.RESMGR_VIRTUAL_ATLAS != 0
	return m.NewVirtualTexture(desc)
}

//export rmgo_new_virtual_texture
func rmgo_new_virtual_texture(at *C.resmgr_stack, id handle, given *C.resmgr_virtual_desc, out *handle) result {
	var d C.resmgr_virtual_desc
	content := func() (c C.resmgr_source, err error) {
		switch d, err = take(given); {
		case err != nil:
			return c, err
		case (d.source == nil) == (d.read == nil):
			return c, invalid("resmgr_virtual_desc", "set one of source and read, and only one")
		case d.source != nil:
			return sourceOf(d.source)
		}
		return C.resmgr_source{done: d.done, user: d.user}, nil
	}
	return makingFrom(at, id, content, out, func(m *manager, src *source) (t resmgr.Texture, kept bool, err error) {
		if err := cmp.Or(checkPriority(d.priority), checkFlags("reserved", d.reserved, 0)); err != nil {
			return t, false, err
		}
		desc := resmgr.VirtualDesc{
			Name: C.GoString(d.name), Category: C.GoString(d.category), Format: format(d.format), Priority: int8(d.priority),
			Width: int(d.width), Height: int(d.height), Layers: int(d.layers), Levels: int(d.levels),
		}
		if d.read == nil {
			desc.Source = src
		} else {
			desc.Read = func(dst []byte, r resmgr.Region) error { return src.readRegion(&d, dst, r) }
		}
		t, err = m.newVirtual(desc, d.flags)
		return t, true, err
	})
}

//export rmgo_load_virtual
func rmgo_load_virtual(at *C.resmgr_stack, id handle, path *C.char, given *C.resmgr_load_options, flags C.uint32_t, out *handle) result {
	return giving(at, id, out, func(m *manager) (handle, error) {
		opts, fsys, err := m.loadOptions(given)
		var desc resmgr.VirtualDesc
		switch err = cmp.Or(err, checkName("path", path)); {
		case err != nil:
		case fsys != nil:
			desc, err = loader.VirtualFS(m.Manager, fsys, C.GoString(path), opts)
		default:
			desc, err = loader.Virtual(m.Manager, C.GoString(path), opts)
		}
		if err != nil {
			return 0, err
		}
		t, err := m.newVirtual(desc, flags)
		return pack(m.handleSpace, t), err
	})
}

//export rmgo_use_virtual
func rmgo_use_virtual(id, t handle, texels, table *C.resmgr_native_texture, sparse *C.bool) result {
	return guard(nil, func() error {
		var n resmgr.NativeVirtual
		return fill(texels, func() (C.resmgr_native_texture, error) {
			err := fill(table, func() (C.resmgr_native_texture, error) {
				err := give(sparse, func() (C.bool, error) {
					var err error
					n, err = from(id, func(m *manager) (resmgr.NativeVirtual, error) { return m.UseVirtual(m.texture(t)) })
					return C.bool(n.Sparse), err
				})
				return nativeTexture(n.Table, err)
			})
			return nativeTexture(n.Texels, err)
		})
	})
}
