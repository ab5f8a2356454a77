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

// lookup returns the object of a handle. It takes no lock.
func lookup[T any](id uint64) (*T, error) {
	if slots := objectSlots(); id&slotMask < uint64(len(slots)) {
		if o := slots[id&slotMask].Load(); o != nil && o.id == id {
			if value, ok := o.value.(*T); ok {
				return value, nil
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
