package engine

import (
	"slices"
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// natives is what the program has been told of native objects, and what it has yet to be told.
type natives struct {
	// cache lets Use answer without the lock. It is indexed like the handles. Only the render thread
	// grows it or fills an entry, under the lock. Other goroutines only clear an entry's valid, under the lock too.
	cache   []Native
	serial  uint64            // of the last object that was handed out
	noted   []registry.Handle // those with a new object since the last BeginFrame, each once
	changed []Change          // the render thread's
}

// Native is a native object as programs get it.
type Native struct {
	of    registry.Handle
	valid uint32 // atomic; 0 once the handle is released or has writes queued
	until uint64 // the last loan in which it serves; after that a Use is recorded again

	Layout, Name, Target, Level uint32
	Handle, Offset              uint64
	View, Size, Serial          uint64 // View is also a buffer's address
}

// Change is a handle that has a new native object.
type Change struct {
	Handle  registry.Handle
	Texture bool
}

// Cached returns what Use would, or nil if Use must be called. It is for the render thread, and takes no lock.
func (e *Engine) Cached(h registry.Handle) *Native {
	if i := uint(h.Index()); i < uint(len(e.natives.cache)) {
		if n := &e.natives.cache[i]; n.of == h && n.until >= e.streaming.loan && atomic.LoadUint32(&n.valid) != 0 {
			return n
		}
	}
	return nil
}

// Changed lists what the last BeginFrame found. It is for the render thread.
func (e *Engine) Changed() []Change { return e.natives.changed }

// entry returns a handle's entry in the cache, to be filled.
func (n *natives) entry(h registry.Handle) *Native {
	for h.Index() >= len(n.cache) {
		n.cache = append(n.cache, Native{})
	}
	return &n.cache[h.Index()]
}

// forget sends the next Use of the handle with an index the slow way.
func (n *natives) forget(index int) {
	if index < len(n.cache) && atomic.LoadUint32(&n.cache[index].valid) != 0 {
		atomic.StoreUint32(&n.cache[index].valid, 0)
	}
}

func (n *natives) forgetAll() {
	for i := range n.cache {
		n.forget(i)
	}
}

// serialOf numbers an object when it is first handed out.
func (n *natives) serialOf(b *backing) uint64 {
	if b.serial == 0 {
		n.serial++
		b.serial = n.serial
	}
	return b.serial
}

// noteChange says that a handle has a new native object.
func (n *natives) noteChange(reg *registry.Registry, h registry.Handle) {
	n.forget(h.Index())
	holder, _ := reg.Get(h)
	if holder.Changed {
		return
	}
	// A program without frames never collects them, so those that were released are dropped as the list grows.
	if len(n.noted) == cap(n.noted) {
		n.noted = slices.DeleteFunc(n.noted, func(h registry.Handle) bool {
			_, err := reg.Get(h)
			return err != nil
		})
		n.noted = slices.Grow(n.noted, len(n.noted))
	}
	holder.Changed = true
	n.noted = append(n.noted, h)
}

func (n *natives) listChanges(reg *registry.Registry) {
	n.changed = n.changed[:0]
	for _, h := range n.noted {
		if holder, err := reg.Get(h); err == nil {
			holder.Changed = false
			n.changed = append(n.changed, Change{h, reg.Resource(holder.Resource).Spec.Shape != driver.Buffer})
		}
	}
	n.noted = n.noted[:0]
}
