package engine

import (
	"slices"
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/base/paged"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/lane"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// natives is what the program has been told of native objects, and what it has yet to be told.
type natives struct {
	// cache lets Use answer without the lock. It has the ordinary handles, and then those of the lanes. Only the render
	// thread adds a page, under the lock, or fills an entry. Other goroutines only clear an entry's Valid.
	cache   [2]paged.Directory[nativePage]
	serial  uint64            // of the last object that was handed out
	noted   []registry.Handle // those with a new object since the last BeginFrame, each once
	changed []Change          // the render thread's
}

type nativePage [lane.PageSize]Native

// Native is a native object as programs get it. It fills one cache line.
type Native struct {
	key uint64 // of its handle
	lane.Ticket

	Handle, Offset uint64
	View, Size     uint64 // View is also a buffer's address
	Layout         uint32
	Level          uint16
	OpenGL         bool // Handle is a name, and Layout a target
}

// Change is a handle that has a new native object.
type Change struct {
	Handle  registry.Handle
	Texture bool
}

// Cached returns what Use would, or nil if Use must be called. It is for the render thread, and takes no lock.
func (e *Engine) Cached(h registry.Handle) *Native {
	n := e.natives.find(h)
	if n == nil || n.key != keyOf(h) || int32(n.Until-uint32(e.streaming.loan)) < 0 || atomic.LoadUint32(&n.Valid) == 0 {
		return nil
	}
	return n
}

func keyOf(h registry.Handle) uint64 {
	key, _ := registry.PartsOf(h)
	return key
}

// Changed lists what the last BeginFrame found. It is for the render thread.
func (e *Engine) Changed() []Change { return e.natives.changed }

// find returns a handle's entry in the cache, or nil if its page has yet to be added.
func (n *natives) find(h registry.Handle) *Native {
	i := uint32(h.Index())
	if page := n.cache[i/registry.OutsideBit].Get(i % registry.OutsideBit / lane.PageSize); page != nil {
		return &page[i%lane.PageSize]
	}
	return nil
}

// entry is find, after adding the page if need be.
func (n *natives) entry(h registry.Handle) *Native {
	if i := uint32(h.Index()); n.find(h) == nil {
		n.cache[i/registry.OutsideBit].Set(i%registry.OutsideBit/lane.PageSize, new(nativePage))
	}
	return n.find(h)
}

// dropPages lets go of the pages whose handles the lanes no longer have.
func (n *natives) dropPages(exists func(page uint32) bool) {
	for number := range n.cache[1].All {
		if !exists(number) {
			n.cache[1].Set(number, nil)
		}
	}
}

// forget sends the next Use of a handle the slow way.
func (n *natives) forget(h registry.Handle) {
	if entry := n.find(h); entry != nil {
		entry.forget()
	}
}

func (n *Native) forget() {
	if atomic.LoadUint32(&n.Valid) != 0 {
		atomic.StoreUint32(&n.Valid, 0)
	}
}

func (n *natives) forgetAll() {
	for kind := range n.cache {
		for _, page := range n.cache[kind].All {
			for i := range page {
				page[i].forget()
			}
		}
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
	n.forget(h)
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
