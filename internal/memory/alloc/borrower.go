package alloc

import (
	"runtime"
	"time"

	"github.com/resmgr/resmgr/internal/base/prefetch"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/suballoc"
)

// Borrower is who blocks are lent to: its lock, which guards its own trash. No driver is called under that lock either.
type Borrower struct {
	lock.Spin
	spares     spares
	queued     []driver.Object
	taken      []driver.Object
	destroying bool   // the driver has been given taken, and has not returned
	handovers  uint32 // times that the Allocator has taken the trash
}

// maxQueued is how many objects may wait for a borrower's next create.
const maxQueued = 16

// Discard has an object destroyed before another is made in its place, or its block is freed. It needs the borrower's lock.
func (b *Borrower) Discard(obj driver.Object) {
	b.queued = append(b.queued, obj)
	// Most drivers' handles are the addresses of what they will soon read.
	prefetch.Bytes(uintptr(obj.Handle), 128)
	if obj.Texture {
		prefetch.Bytes(uintptr(obj.View), 128)
	}
}

// takeQueued returns the objects that the caller is to destroy, once it has released the lock. No other call may be destroying.
func (b *Borrower) takeQueued() []driver.Object {
	b.queued, b.taken = b.taken[:0], b.queued
	b.destroying = len(b.taken) > 0
	return b.taken
}

// awaitDestroyed returns once no call is destroying the borrower's objects. It may release the borrower's lock.
func (b *Borrower) awaitDestroyed() {
	for tries := 0; b.destroying; tries++ {
		b.Unlock()
		if tries < 100 {
			runtime.Gosched()
		} else { // the driver is slow
			time.Sleep(50 * time.Microsecond)
		}
		b.Lock(lock.Other)
	}
}

// Tidy destroys what a borrower has discarded, if that is much. It may release the borrower's lock.
func (a *Allocator) Tidy(b *Borrower) {
	if len(b.queued) < maxQueued || b.destroying {
		return
	}
	dead := b.takeQueued()
	b.Unlock()
	a.drv.Destroy(dead)
	b.Lock(lock.Other)
	b.destroying = false
}

// BindLent makes an object in a range of a loan. It may release the borrower's lock.
func (a *Allocator) BindLent(l *Loan, spec *driver.Spec, r suballoc.Range, name string) (obj driver.Object, err error) {
	b := l.guard
	// What was in the range may have gone to the Allocator's trash, and may yet do so whenever the lock is released.
	for {
		b.awaitDestroyed()
		if !a.trash.nonEmpty.Load() {
			break
		}
		before := b.handovers
		b.Unlock()
		a.EmptyTrash()
		b.Lock(lock.Creating)
		if b.handovers == before && !b.destroying {
			break
		}
	}
	dead := b.takeQueued()
	b.Unlock()
	if a.recycler != nil {
		obj, err = a.recycler.Recycle(dead, *spec, l.Memory.Handle, r.Offset, r.Size)
	} else {
		if len(dead) > 0 {
			a.drv.Destroy(dead)
		}
		obj, err = a.drv.Create(*spec, l.Memory, r.Offset, r.Size)
	}
	a.label(obj, name)
	b.Lock(lock.Creating)
	b.destroying = b.destroying && len(dead) == 0
	return obj, err
}

// takeTrash adds a borrower's trash to the Allocator's. It needs both locks.
func (a *Allocator) takeTrash(b *Borrower) {
	if len(b.queued) > 0 || b.destroying {
		a.discard(func(r *discarded) {
			r.objects = append(r.objects, b.queued...)
			r.borrowers = append(r.borrowers, b)
		})
		b.queued = b.queued[:0]
		b.handovers++
	}
}
