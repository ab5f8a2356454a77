//go:build cgo

package main

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/resmgr/resmgr"
)

// An object is what lasts long, such as a Manager, a pool or an asset. Its handle has three zero bits, where that of a
// resource has its kind, and then a serial number and a slot. No two objects ever have the same handle.
type object struct {
	id    uint64
	value any // a pointer, whose type is the object's kind
}

const (
	slotBits = 24
	slotMask = 1<<slotBits - 1
)

var objects struct {
	slots atomic.Pointer[[]atomic.Pointer[object]] // read without the lock

	mu     sync.Mutex
	free   []uint64
	serial atomic.Uint64
}

var errEnded = errors.New("the handle has been closed or released")

// register gives a pointer a handle.
func register[T any](value *T) uint64 {
	objects.mu.Lock()
	defer objects.mu.Unlock()
	if len(objects.free) == 0 {
		growObjects()
	}
	last := len(objects.free) - 1
	slot := objects.free[last]
	objects.free = objects.free[:last]
	id := objects.serial.Add(1)<<slotBits | slot
	objectSlots()[slot].Store(&object{id, value})
	return id
}

func objectSlots() []atomic.Pointer[object] {
	if slots := objects.slots.Load(); slots != nil {
		return *slots
	}
	return nil
}

func growObjects() {
	old := objectSlots()
	if len(old) > slotMask {
		panic("16 million objects are open")
	}
	grown := make([]atomic.Pointer[object], max(2*len(old), 16))
	for i := range grown {
		if i < len(old) {
			grown[i].Store(old[i].Load())
		} else {
			objects.free = append(objects.free, uint64(i))
		}
	}
	objects.slots.Store(&grown)
}

// lookup returns the object of a handle; a manager serves as an owner too. It takes no lock.
func lookup[T any](id uint64) (*T, error) {
	if slots := objectSlots(); id&slotMask < uint64(len(slots)) {
		if o := slots[id&slotMask].Load(); o != nil && o.id == id {
			if value, ok := o.value.(*T); ok {
				return value, nil
			}
			if m, ok := o.value.(*manager); ok {
				if value, ok := any(&m.owner).(*T); ok {
					return value, nil
				}
			}
			return nil, fmt.Errorf("%w: %#x names another kind of thing", resmgr.ErrStaleHandle, id)
		}
	}
	if serial := id >> slotBits; serial == 0 || serial > objects.serial.Load() {
		return nil, fmt.Errorf("%w: %#x was never given out for this kind of thing", resmgr.ErrStaleHandle, id)
	}
	return nil, errEnded
}

// unregister is lookup that also ends the handle. Of several calls at once, one succeeds.
func unregister[T any](id uint64) (*T, error) {
	objects.mu.Lock()
	defer objects.mu.Unlock()
	value, err := lookup[T](id)
	if err == nil {
		objectSlots()[id&slotMask].Store(nil)
		objects.free = append(objects.free, id&slotMask)
	}
	return value, err
}

// A family is the objects that end with an owner at the latest.
type family struct {
	mu      sync.Mutex
	members map[uint64]func() // what ends each
	ended   bool
}

// adopt registers an object as one of a family. If that has ended, so has the object.
func adopt[T any](f *family, value *T, free func()) uint64 {
	id := register(value)
	f.mu.Lock()
	if f.members == nil {
		f.members = map[uint64]func(){}
	}
	f.members[id] = func() {
		if _, err := unregister[T](id); err == nil && free != nil {
			free()
		}
	}
	ended := f.ended
	f.mu.Unlock()
	if ended {
		f.end()
	}
	return id
}

// disown ends one object's handle, and frees it.
func (f *family) disown(id uint64) {
	f.mu.Lock()
	end := f.members[id]
	delete(f.members, id)
	f.mu.Unlock()
	if end != nil {
		end()
	}
}

func (f *family) end() {
	f.mu.Lock()
	members := f.members
	f.members, f.ended = nil, true
	f.mu.Unlock()
	for _, end := range members {
		end()
	}
}
