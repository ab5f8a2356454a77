package alloc

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/prefetch"
)

// A spent buffer is one whose place is free, but whose object is still to be
// destroyed. The next buffer to be created takes it along: that costs no call
// of its own, holds no lock, and leaves the driver warm memory to reuse. Only a
// driver.Buffers has any.
const (
	maxSpent   = 2048
	spentBatch = 64
	// Most drivers' handles are the address of a record of about this size.
	objectBytes = 128
)

// DestroyAll ends objects that the GPU does not use, now or by the next Sweep.
// Their places are still to be freed. It may overwrite the slice.
func (a *Allocator) DestroyAll(objects []driver.Object) {
	now := objects[:0]
	for _, obj := range objects {
		if !a.spend(obj.Handle, obj.Texture) {
			now = append(now, obj)
		}
	}
	a.drv.Destroy(now)
}

// Destroy is DestroyAll for one object.
func (a *Allocator) Destroy(obj driver.Object) {
	if !a.spend(obj.Handle, obj.Texture) {
		a.scratch[0] = obj
		a.drv.Destroy(a.scratch[:1])
	}
}

func (a *Allocator) spend(handle uint64, texture bool) bool {
	if a.buffers == nil || texture {
		return false
	}
	if len(a.spent) == maxSpent {
		a.sweepBatch()
	}
	a.spent = append(a.spent, handle)
	warm(handle)
	return true
}

// takeSpent returns a spent buffer for the caller to destroy, or 0.
func (a *Allocator) takeSpent() (handle uint64) {
	if n := len(a.spent); n > 0 {
		handle, a.spent = a.spent[n-1], a.spent[:n-1]
		if n > 1 {
			warm(a.spent[n-2])
		}
	}
	return handle
}

func warm(handle uint64) { prefetch.Bytes(uintptr(handle), objectBytes) }

// Sweep destroys every spent buffer.
func (a *Allocator) Sweep() {
	for len(a.spent) > 0 {
		a.sweepBatch()
	}
}

func (a *Allocator) sweepBatch() {
	batch := a.scratch[:min(len(a.spent), spentBatch)]
	for i := range batch {
		batch[i] = driver.Object{Handle: a.takeSpent()}
	}
	a.drv.Destroy(batch)
}
