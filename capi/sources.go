package main

// #include "private.h"
import "C"

import (
	"errors"
	"runtime"
	"sync"

	"github.com/resmgr/resmgr"
)

// callbacks is a resmgr_source. Its done is called once it has ended and no read is under way.
type callbacks struct {
	c *C.resmgr_source

	mu    sync.Mutex
	reads int
	ended bool
}

// A source is what the Manager holds. Only the collector can tell when that has let go of it.
type source struct{ *callbacks }

func (s *source) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.call(func() C.bool { return C.rm_read_source(s.c, cBytes(p), C.size_t(len(p)), C.uint64_t(offset)) }); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (s *source) readRegion(desc *C.resmgr_virtual_desc, dst []byte, r resmgr.Region) error {
	region := C.resmgr_region{
		struct_size: C.sizeof_resmgr_region, level: C.uint32_t(r.Level), layer: C.uint32_t(r.Layer), layers: 1,
		x: C.uint32_t(r.X), y: C.uint32_t(r.Y), width: C.uint32_t(r.Width), height: C.uint32_t(r.Height), depth: 1,
	}
	return s.call(func() C.bool { return C.rm_read_region(desc, cBytes(dst), C.size_t(len(dst)), &region) })
}

// call runs one of the program's reads, unless the source has ended.
func (s *source) call(read func() C.bool) error {
	if !s.beginRead() {
		return resmgr.ErrClosed
	}
	defer runtime.KeepAlive(s)
	defer s.settle(func() { s.reads-- })
	if !read() {
		return errors.New("the source's callback failed")
	}
	return nil
}

func (c *callbacks) beginRead() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.ended {
		c.reads++
	}
	return !c.ended
}

func (c *callbacks) end() { c.settle(func() { c.ended = true }) }

// settle makes a change under the lock, and calls done if nothing is left after it.
func (c *callbacks) settle(change func()) {
	c.mu.Lock()
	change()
	last := c.ended && c.reads == 0
	c.mu.Unlock()
	if last && c.c.done != nil {
		C.rm_source_done(c.c)
	}
}

func sourceOf(given *C.resmgr_source) (C.resmgr_source, error) {
	c, err := take(given)
	if err == nil && c.read == nil {
		err = invalid("resmgr_source", "its read is NULL")
	}
	return c, err
}

// makingFrom is making for a resource with a source. create says whether the Manager keeps that.
func makingFrom[R resource](at *C.resmgr_stack, id handle, given func() (C.resmgr_source, error), out *handle, create func(*manager, *source) (r R, kept bool, err error)) result {
	return guard(at, func() error {
		c, badSource := given()
		src, kept := &source{&callbacks{c: &c}}, false
		err := give(out, func() (handle, error) {
			return from(id, func(m *manager) (handle, error) {
				if badSource != nil {
					return 0, badSource
				}
				r, keeps, err := create(m, src)
				if kept = keeps && err == nil; kept {
					runtime.AddCleanup(src, m.family.disown, adopt(&m.family, src.callbacks, src.end))
				}
				return pack(m.handleSpace, r), err
			})
		})
		if badSource == nil && !kept {
			src.end()
		}
		return err
	})
}

//export rmgo_new_texture_from
func rmgo_new_texture_from(at *C.resmgr_stack, id handle, desc *C.resmgr_texture_desc, given *C.resmgr_source, out *handle) result {
	content := func() (C.resmgr_source, error) { return sourceOf(given) }
	return makingFrom(at, id, content, out, func(m *manager, src *source) (t resmgr.Texture, kept bool, err error) {
		d, err := textureDesc(desc)
		if err == nil {
			t, err = m.NewTextureFrom(d, src)
		}
		return t, d.Evictable, err
	})
}

//export rmgo_new_buffer_from
func rmgo_new_buffer_from(at *C.resmgr_stack, id handle, desc *C.resmgr_buffer_desc, given *C.resmgr_source, out *handle) result {
	content := func() (C.resmgr_source, error) { return sourceOf(given) }
	return makingFrom(at, id, content, out, func(m *manager, src *source) (b resmgr.Buffer, kept bool, err error) {
		d, err := bufferDesc(desc)
		if err == nil {
			b, err = m.NewBufferFrom(d, src)
		}
		return b, d.Evictable, err
	})
}
