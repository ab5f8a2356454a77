package host

import (
	"cmp"
	"sync"
)

// Locked makes an allocator safe for any number of goroutines.
type Locked struct {
	_ [0]func() // not comparable, so that it can gain any field

	shared *sync.Mutex // the allocator's, if a Manager takes it too
	own    sync.Mutex
	inner  Allocator
}

// NewLocked wraps a, which from then on is used only through the result. A
// Manager takes the same lock to turn a Frame. A Guard goes inside a Locked.
func NewLocked(a Allocator) *Locked {
	if b, locked := behind(a); b != nil && !locked {
		return &Locked{shared: &b.shared, inner: a}
	}
	return &Locked{inner: a}
}

func (l *Locked) lock() *sync.Mutex {
	mu := cmp.Or(l.shared, &l.own)
	mu.Lock()
	return mu
}

// Alloc is the allocator's Alloc, under the lock.
func (l *Locked) Alloc(size, align int) ([]byte, error) {
	if l.inner == nil {
		return nil, errNoAllocator
	}
	defer l.lock().Unlock()
	return l.inner.Alloc(size, align)
}

// Free is the allocator's Free, under the lock.
func (l *Locked) Free(b []byte) error {
	if l.inner == nil {
		return errNoAllocator
	}
	defer l.lock().Unlock()
	return l.inner.Free(b)
}

// Do runs f under the lock, for the allocator's other methods, such as Stats,
// Reset and Close. f calls the allocator itself, and not l.
func (l *Locked) Do(f func()) {
	defer l.lock().Unlock()
	f()
}
