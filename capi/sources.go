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
	if !s.beginRead() {
		return 0, resmgr.ErrClosed
	}
	defer runtime.KeepAlive(s)
	defer s.settle(func() { s.reads-- })
	if !C.rm_read_source(s.c, cBytes(p), C.size_t(len(p)), C.uint64_t(offset)) {
		return 0, errors.New("the source's callback failed")
	}
	return len(p), nil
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

// makingFrom is making for a resource with a source. create says whether the Manager keeps that.
func makingFrom[R resource](at *C.resmgr_stack, id handle, given *C.resmgr_source, out *handle, create func(*manager, *source) (r R, kept bool, err error)) result {
	return guard(at, func() error {
		c, badSource := take(given)
		if badSource == nil && c.read == nil {
			badSource = invalid("resmgr_source", "its read is NULL")
		}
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
	return makingFrom(at, id, given, out, func(m *manager, src *source) (t resmgr.Texture, kept bool, err error) {
		d, err := textureDesc(desc)
		if err == nil {
			t, err = m.NewTextureFrom(d, src)
		}
		return t, d.Evictable, err
	})
}

//export rmgo_new_buffer_from
func rmgo_new_buffer_from(at *C.resmgr_stack, id handle, desc *C.resmgr_buffer_desc, given *C.resmgr_source, out *handle) result {
	return makingFrom(at, id, given, out, func(m *manager, src *source) (b resmgr.Buffer, kept bool, err error) {
		d, err := bufferDesc(desc)
		if err == nil {
			b, err = m.NewBufferFrom(d, src)
		}
		return b, d.Evictable, err
	})
}
