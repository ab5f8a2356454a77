package engine

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/native"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// natives is what the program has been told of native objects, and what it has yet to be told.
type natives struct {
	cache   *native.Cache     // it lets Use answer without the lock
	noted   []registry.Handle // those with a new object since the last BeginFrame, each once
	changed []Change          // the render thread's
	held    heldBack
}

// Native is a native object as programs get it.
type Native = native.Object

// Change is a handle that has a new native object.
type Change struct {
	Handle  registry.Handle
	Texture bool
}

// Cached returns an entry with what Use would give, or nil. It takes no lock: see native.Cache.Get.
func (e *Engine) Cached(h registry.Handle) *native.Entry {
	return e.natives.cache.Get(h, uint32(e.streaming.spell))
}

// Changed lists what the last BeginFrame found. It is for the render thread.
func (e *Engine) Changed() []Change { return e.natives.changed }

// forget sends the next Use of a handle the slow way.
func (n *natives) forget(h registry.Handle) { n.cache.Find(h).Forget() }

// serialOf numbers an object when it is first handed out.
func (n *natives) serialOf(b *backing) uint64 {
	if b.serial == 0 {
		b.serial = n.cache.NewSerials(1)
	}
	return b.serial
}

// noteChange says that a handle has a new native object.
func (e *Engine) noteChange(h registry.Handle) {
	n, reg := &e.natives, e.registry
	if e.timeline.InFrame {
		n.cache.Find(h).Spoil()
	} else {
		n.forget(h)
	}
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
			n.cache.Find(h).Clear()
			n.changed = append(n.changed, Change{h, reg.Resource(holder.Resource).Spec.Shape != driver.Buffer})
		}
	}
	n.noted = n.noted[:0]
}
