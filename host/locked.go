package host

import "sync"

// Locked makes an allocator safe for any number of goroutines.
type Locked struct {
	mu    *sync.Mutex
	inner Allocator
}

// NewLocked wraps a, which from then on is used only through the result. A
// Manager takes the same lock to turn a Frame. A Guard goes inside a Locked.
func NewLocked(a Allocator) *Locked {
	if b, locked := behind(a); b != nil && !locked {
		return &Locked{&b.shared, a}
	}
	return &Locked{new(sync.Mutex), a}
}

// Alloc is the allocator's Alloc, under the lock.
func (l *Locked) Alloc(size, align int) ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.inner.Alloc(size, align)
}

// Free is the allocator's Free, under the lock.
func (l *Locked) Free(b []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.inner.Free(b)
}

// Do runs f under the lock, for the allocator's other methods, such as Stats,
// Reset and Close. f calls the allocator itself, and not l.
func (l *Locked) Do(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}
