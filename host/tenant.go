package host

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// extent is the addresses from start up to end.
type extent struct{ start, end uintptr }

var everywhere = extent{0, ^uintptr(0)}

func extentOf(b []byte) extent { return extent{address(b), address(b) + uintptr(len(b))} }

func (e extent) holds(addr uintptr) bool { return addr-e.start < e.end-e.start }

// A tenant keeps allocations of an allocator, and so must hear when they end
// without a Free. It is an allocator that draws from that one, or a Guard.
type tenant interface {
	// evicted says that the allocations which start in e end now. They can still be
	// read. It must not call the allocator, whose lock may be held.
	evicted(e extent) error
}

// tenants has its own lock, since those of a Locked come and go on any goroutine.
type tenants struct {
	mu   sync.Mutex
	list atomic.Pointer[[]tenant] // replaced, never changed
}

func (t *tenants) all() []tenant {
	if list := t.list.Load(); list != nil {
		return *list
	}
	return nil
}

func (t *tenants) add(who tenant) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.list.Store(new(append(slices.Clip(t.all()), who)))
}

func (t *tenants) remove(who tenant) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.list.Store(new(slices.DeleteFunc(slices.Clone(t.all()), func(o tenant) bool { return o == who })))
}

// evict tells the newest first, since it may live in the memory of an older.
func (t *tenants) evict(e extent) (err error) {
	for _, who := range slices.Backward(t.all()) {
		err = errors.Join(err, who.evicted(e))
	}
	return err
}

func (b *base) evicted(e extent) error {
	if !b.source.loans.within(e, b) {
		return nil
	}
	return b.end(closedError(fmt.Sprintf("it is closed, since %q took back the memory that it drew", b.source.opts.Name)), 0, 0, false)
}

func (b *base) core() *base { return b }

// behind returns the allocator of this package that a is or wraps, if any, and
// whether a Locked lies on the way to it.
func behind(a Allocator) (b *base, locked bool) {
	for {
		switch t := a.(type) {
		case *Locked:
			a, locked = t.inner, true
		case *Guard:
			a = t.inner
		case interface{ core() *base }:
			return t.core(), locked
		default:
			return nil, locked
		}
	}
}
