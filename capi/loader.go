package main

// #include "private.h"
import "C"

import (
	"cmp"
	"io/fs"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader"
)

// loadOptions also returns the program's files, or nil.
func (m *manager) loadOptions(given *C.resmgr_load_options) (loader.Options, fs.FS, error) {
	o, err := optional(given)
	if err != nil {
		return loader.Options{}, nil, err
	}
	decoders, badDecoders := decodersOf(o.decoders)
	fsys, badFiles := filesOf(o.files)
	opts := loader.Options{
		Category: C.GoString(o.category), Root: C.GoString(o.root), Priority: int8(o.priority), Decoders: decoders,
		Linear: o.flags&C.RESMGR_LOAD_LINEAR != 0, KeepFormats: o.flags&C.RESMGR_LOAD_KEEP_FORMATS != 0, Evictable: o.flags&C.RESMGR_LOAD_EVICTABLE != 0,
		Decompress: o.flags&C.RESMGR_LOAD_DECOMPRESS != 0, Workers: int(min(o.workers, 1024)), Watch: time.Duration(o.watch_ms) * time.Millisecond,
	}
	if o.flags&C.RESMGR_LOAD_FLUSH != 0 {
		opts.OnCreate = m.Flush
	}
	if o.on_done != nil {
		opts.OnDone = func(name string, err error) {
			message := ""
			if err != nil {
				message = err.Error()
			}
			C.rm_on_done(&o, text(name), codeOf(err), text(message))
		}
	}
	return opts, fsys, cmp.Or(badDecoders, badFiles, checkFlags("flags", o.flags, 2*C.RESMGR_LOAD_DECOMPRESS-1), checkPriority(o.priority))
}

func checkName(what string, name *C.char) error {
	if borrowed(name) == "" {
		return invalid(what, "it is empty")
	}
	return nil
}

//export rmgo_load
func rmgo_load(at *C.resmgr_stack, id handle, path *C.char, given *C.resmgr_load_options, out *handle) result {
	return giving(at, id, out, func(m *manager) (handle, error) {
		opts, fsys, err := m.loadOptions(given)
		var loaded *loader.Asset
		switch err = cmp.Or(err, checkName("path", path)); {
		case err != nil:
		case fsys != nil:
			loaded, err = loader.LoadFS(m.Manager, fsys, C.GoString(path), opts)
		default:
			loaded, err = loader.Load(m.Manager, C.GoString(path), opts)
		}
		if err != nil {
			return 0, err
		}
		return m.addAsset(&asset{loaded: loaded, release: loaded.Release}), nil
	})
}

type background struct {
	*loader.Loader
	manager *manager
}

//export rmgo_new_loader
func rmgo_new_loader(id handle, folder *C.char, given *C.resmgr_load_options, out *handle) result {
	return giving(nil, id, out, func(m *manager) (handle, error) {
		opts, fsys, err := m.loadOptions(given)
		switch {
		case err != nil:
			return 0, err
		case (fsys == nil) == (folder == nil):
			return 0, invalid("folder", "give either a folder or the option files")
		case fsys == nil:
			if fsys, err = folderAt(C.GoString(folder)); err != nil {
				return 0, err
			}
		}
		l, err := loader.New(m.Manager, fsys, opts)
		if err != nil {
			return 0, err
		}
		return handle(adopt(&m.loaders, &background{l, m}, func() { _ = l.Close() })), nil
	})
}

//export rmgo_close_loader
func rmgo_close_loader(id handle) result {
	return on(nil, id, func(b *background) error {
		defer b.manager.loaders.disown(uint64(id))
		return b.Close()
	})
}

func requestOf(name *C.char, given *C.resmgr_request) (loader.Request, error) {
	r, err := optional(given)
	req := loader.Request{
		Urgency: int(r.urgency), Category: C.GoString(r.category), Linear: r.flags != 0, Priority: int8(r.priority),
		Placeholder: loader.Placeholder{
			Color: [4]uint8(bytesOf(&r.placeholder)), Volume: r.placeholder_volume != 0,
			Cube: r.placeholder_flags&C.RESMGR_CUBE != 0, Array: r.placeholder_flags&C.RESMGR_ARRAY != 0,
		},
	}
	return req, cmp.Or(err, checkName("name", name), checkPriority(r.priority),
		checkFlags("flags", r.flags, C.RESMGR_LOAD_LINEAR), checkFlags("placeholder_flags", r.placeholder_flags, C.RESMGR_CUBE|C.RESMGR_ARRAY))
}

//export rmgo_start_load
func rmgo_start_load(at *C.resmgr_stack, id handle, name *C.char, given *C.resmgr_request, out *handle) result {
	return giving(at, id, out, func(b *background) (handle, error) {
		req, err := requestOf(name, given)
		if err != nil {
			return 0, err
		}
		load := b.Scene(C.GoString(name), req)
		return b.manager.addAsset(&asset{done: load.Done(), wait: load.Wait, release: load.Release}), nil
	})
}

//export rmgo_start_texture
func rmgo_start_texture(at *C.resmgr_stack, id handle, name *C.char, given *C.resmgr_request, out, texture *handle) result {
	return givingTwo(at, id, out, texture, func(b *background) (handle, handle, error) {
		req, err := requestOf(name, given)
		if err != nil {
			return 0, 0, err
		}
		load := b.Texture(C.GoString(name), req)
		if load.Handle == (resmgr.Texture{}) {
			return 0, 0, load.Wait()
		}
		loaded := &loader.Asset{Textures: []loader.Texture{{Handle: load.Handle}}}
		wait := func() (*loader.Asset, error) { return loaded, load.Wait() }
		return b.manager.addAsset(&asset{done: load.Done(), wait: wait, release: load.Release}), pack(b.manager.handleSpace, load.Handle), nil
	})
}
