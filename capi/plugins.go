package main

// #include "private.h"
import "C"

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"runtime"
	"time"
	"unsafe"

	"github.com/resmgr/resmgr/loader"
)

// programFiles is a resmgr_files, as a file system.
type programFiles struct{ c *C.resmgr_files }

func filesOf(given *C.resmgr_files) (fs.FS, error) {
	f, err := optional(given)
	switch {
	case given == nil || err != nil:
		return nil, err
	case f.find == nil || f.read == nil:
		return nil, invalid("resmgr_files", "it needs both find and read")
	}
	return programFiles{&f}, nil
}

func (f programFiles) Open(name string) (fs.File, error) {
	var size C.uint64_t
	var version C.int64_t
	if !fs.ValidPath(name) || !bool(C.rm_find_file(f.c, text(name), &size, &version)) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	file := &programFile{name: name, version: int64(version)}
	file.SectionReader = io.NewSectionReader(fileContent{f.c, name}, 0, int64(min(size, math.MaxInt64)))
	return file, nil
}

type fileContent struct {
	c    *C.resmgr_files
	name string
}

func (f fileContent) ReadAt(p []byte, offset int64) (int, error) {
	if !C.rm_read_file(f.c, text(f.name), cBytes(p), C.size_t(len(p)), C.uint64_t(offset)) {
		return 0, errors.New("the callback read failed")
	}
	return len(p), nil
}

// A programFile is its own FileInfo.
type programFile struct {
	*io.SectionReader
	name    string
	version int64
}

func (f *programFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f *programFile) Close() error               { return nil }
func (f *programFile) Name() string               { return path.Base(f.name) }
func (f *programFile) Mode() fs.FileMode          { return 0o444 }
func (f *programFile) ModTime() time.Time         { return time.Unix(0, f.version) }
func (f *programFile) IsDir() bool                { return false }
func (f *programFile) Sys() any                   { return nil }

func decoded(name string, ok C.bool) error {
	if !ok {
		return fmt.Errorf("the decoder %s failed", name)
	}
	return nil
}

func decodersOf(given *C.resmgr_decoders) (all loader.Decoders, err error) {
	d, err := optional(given)
	if d.basis != nil {
		all.Basis = func(dst []byte, to format, src []byte) error {
			return decoded("basis", C.rm_basis(&d, cBytes(dst), C.size_t(len(dst)), C.resmgr_format(to), cBytes(src), C.size_t(len(src))))
		}
	}
	if d.blocks != nil {
		all.Blocks = func(dst []byte, to format, src []byte, stored format, width, height int) error {
			return decoded("blocks", C.rm_blocks(&d, cBytes(dst), C.size_t(len(dst)), C.resmgr_format(to),
				cBytes(src), C.size_t(len(src)), C.resmgr_format(stored), C.uint32_t(width), C.uint32_t(height)))
		}
	}
	if d.meshopt != nil {
		all.Meshopt = func(dst, src []byte, stride int, mode, filter string) error {
			return decoded("meshopt", C.rm_meshopt(&d, cBytes(dst), C.size_t(len(dst)), cBytes(src), C.size_t(len(src)), C.size_t(stride), text(mode), text(filter)))
		}
	}
	if d.draco != nil {
		all.Draco = func(indices []uint32, attributes []loader.DracoAttribute, src []byte) error {
			return decodeDraco(&d, indices, attributes, src)
		}
	}
	return all, err
}

func decodeDraco(d *C.resmgr_decoders, indices []uint32, attributes []loader.DracoAttribute, src []byte) error {
	var pins runtime.Pinner
	defer pins.Unpin()
	var all []*C.resmgr_draco_attribute
	for _, a := range attributes {
		attribute := &C.resmgr_draco_attribute{
			struct_size: C.sizeof_resmgr_draco_attribute, id: C.uint32_t(a.ID), component_type: C.uint32_t(a.Type),
			components: C.uint32_t(a.Components), normalized: flag[C.uint32_t](a.Normalized, 1), into: pointer(a.Data), size: C.size_t(len(a.Data)),
		}
		pins.Pin(attribute)
		pins.Pin(unsafe.SliceData(a.Data))
		all = append(all, attribute)
	}
	return decoded("draco", C.rm_draco(d, (*C.uint32_t)(unsafe.SliceData(indices)), C.size_t(len(indices)),
		unsafe.SliceData(all), C.size_t(len(all)), cBytes(src), C.size_t(len(src))))
}
