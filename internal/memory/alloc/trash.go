package alloc

import (
	"sync"
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/lock"
)

// trash is the objects and blocks that the books have done with, and that the driver has yet to
// be told to end. It is emptied without the lock, and always before the driver makes anything more.
type trash struct {
	drv      driver.Driver
	onBlock  func(b BlockInfo, made bool) // may be nil
	nonEmpty atomic.Bool                  // until the driver has returned

	mu     sync.Mutex // guards queued
	queued discarded

	emptying sync.Mutex // guards taken
	taken    discarded
}

type discarded struct {
	objects   []driver.Object
	blocks    []*Block
	borrowers []*Borrower // who may still be destroying objects in those blocks
}

// A list that one burst has grown beyond this is not kept.
const maxKeptObjects = 4096

// Destroy ends an object that the GPU does not use, unless it is zero, and makes it zero. Its place is still to be freed.
func (a *Allocator) Destroy(obj *driver.Object) {
	if obj.Handle != 0 && !obj.Borrowed {
		a.discard(func(r *discarded) { r.objects = append(r.objects, *obj) })
	}
	*obj = driver.Object{}
}

func (a *Allocator) discard(add func(*discarded)) {
	t := &a.trash
	t.mu.Lock()
	add(&t.queued)
	if !t.nonEmpty.Load() {
		t.nonEmpty.Store(true)
	}
	t.mu.Unlock()
	a.mu.After(t)
}

// EmptyTrash returns once the driver has ended all that was discarded. It runs without the lock.
func (a *Allocator) EmptyTrash() { a.trash.Do() }

// Do implements lock.Chore.
func (t *trash) Do() {
	if !t.nonEmpty.Load() {
		return
	}
	t.emptying.Lock()
	defer t.emptying.Unlock()
	t.mu.Lock()
	t.queued, t.taken = t.taken, t.queued
	t.mu.Unlock()

	if len(t.taken.objects) > 0 {
		t.drv.Destroy(t.taken.objects)
	}
	for _, b := range t.taken.borrowers {
		b.Lock(lock.Other)
		b.awaitDestroyed()
		b.Unlock()
	}
	for _, b := range t.taken.blocks {
		b.kept.Wait()
		if t.onBlock != nil {
			t.onBlock(b.describe(), false)
		}
		mem := b.mem
		mem.Whole = b.whole
		t.drv.Free(mem)
	}
	clear(t.taken.blocks)
	t.taken = discarded{t.taken.objects[:0], t.taken.blocks[:0], t.taken.borrowers[:0]}
	if cap(t.taken.objects) > maxKeptObjects {
		t.taken.objects = nil
	}

	t.mu.Lock()
	t.nonEmpty.Store(len(t.queued.objects)+len(t.queued.blocks)+len(t.queued.borrowers) > 0)
	t.mu.Unlock()
}
