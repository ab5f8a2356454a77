// Package native remembers the native object that each handle was last shown to have,
// so that any goroutine can have it again with no lock.
package native

import (
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/base/paged"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// Object is a native object as programs get it.
type Object struct {
	Handle, Offset uint64
	View, Size     uint64 // View is also a buffer's address
	Serial         uint64
	Layout         uint32
	Level          uint16
	OpenGL         bool // Handle is a name, and Layout a target
}

// Entry is what is remembered for one handle, in one cache line. The lock that guards
// the handle guards its changes. While it is valid, only its stamp changes.
type Entry struct {
	key    uint64        // of the handle
	stamp  atomic.Uint32 // a state, below the last spell in which it serves
	Object Object
}

const (
	empty = iota
	valid
	// spoiled means that the handle got another object in a frame, in which some goroutine may still be reading this one.
	spoiled
	stateBits = 2
	stateMask = 1<<stateBits - 1
)

// PageSize is the entries in a page.
const PageSize = 256

// Cache has an Entry for each index of a handle. The zero value is empty.
type Cache struct {
	pages   [2]paged.Directory[[PageSize]Entry] // for the registry's handles, and for those outside it
	serials atomic.Uint64
}

// NewSerials returns the first of so many serials that have never been used.
func (c *Cache) NewSerials(count uint64) uint64 { return c.serials.Add(count) - count + 1 }

// Find returns a handle's entry, or nil if its page has yet to be added.
func (c *Cache) Find(h registry.Handle) *Entry {
	i := uint32(h.Index())
	if page := c.pages[i/registry.OutsideBit].Get(i % registry.OutsideBit / PageSize); page != nil {
		return &page[i%PageSize]
	}
	return nil
}

// Add is Find, after adding the page if need be. It needs the shared lock.
func (c *Cache) Add(h registry.Handle) *Entry {
	if i := uint32(h.Index()); c.Find(h) == nil {
		c.pages[i/registry.OutsideBit].Set(i%registry.OutsideBit/PageSize, new([PageSize]Entry))
	}
	return c.Find(h)
}

// Get returns a handle's entry if that serves in a spell, and else nil. It needs no lock.
// The caller copies the Object, and may trust the copy only if the entry Serves after that.
func (c *Cache) Get(h registry.Handle, spell uint32) *Entry {
	// This repeats Find, since a second call would add a fifth to the time of a Use.
	_, i := registry.PartsOf(h)
	page := c.pages[i/registry.OutsideBit].Get(i % registry.OutsideBit / PageSize)
	if page == nil {
		return nil
	}
	if e := &page[i%PageSize]; int32(e.stamp.Load()-spell<<stateBits) >= 0 && e.Serves(h) {
		return e
	}
	return nil
}

// Serves reports whether the entry is valid for a handle. That can end at any time, as by a release.
func (e *Entry) Serves(h registry.Handle) bool {
	key, _ := registry.PartsOf(h)
	return e.stamp.Load()&stateMask == valid && e.key == key
}

// Set has an object serve for a handle, up to and in a spell.
func (e *Entry) Set(h registry.Handle, object *Object, until uint32) {
	key, _ := registry.PartsOf(h)
	if e.key == key && e.stamp.Load() == spoiled {
		return
	}
	if e.key != key || e.Object != *object {
		e.Forget()
		e.key, e.Object = key, *object
	}
	e.stamp.Store(until<<stateBits | valid)
}

// Forget has Get fail until the next Set. The entry may be nil.
func (e *Entry) Forget() {
	if e != nil && e.stamp.Load()&stateMask == valid {
		e.stamp.Store(empty)
	}
}

// Spoil has Get fail, and Set do nothing for the same handle, until Clear. The entry may be nil.
func (e *Entry) Spoil() {
	if e != nil {
		e.stamp.Store(spoiled)
	}
}

// Clear is Forget that also undoes Spoil.
func (e *Entry) Clear() {
	if e != nil {
		e.stamp.Store(empty)
	}
}

// ForgetAll has Get fail for every handle.
func (c *Cache) ForgetAll() {
	for kind := range c.pages {
		for _, page := range c.pages[kind].All {
			for i := range page {
				page[i].Forget()
			}
		}
	}
}

// DropPages lets go of the pages for handles outside the registry that no longer exist. It needs the shared lock.
func (c *Cache) DropPages(exists func(page uint32) bool) {
	for number := range c.pages[1].All {
		if !exists(number) {
			c.pages[1].Set(number, nil)
		}
	}
}
