package host

import (
	"slices"
	"sync"
	"sync/atomic"
)

// loans is where the chunks start that other allocators have drawn. A borrower's
// first allocation has its chunk's address, so freeing that to the lender by
// mistake would otherwise free the whole chunk. Like tenants, it has its own lock.
type loans struct {
	mu     sync.Mutex
	starts atomic.Pointer[[]uintptr] // sorted, and nil if there is none; replaced, never changed
}

func (l *loans) none() bool { return l.starts.Load() == nil }

// has reports whether a lent chunk starts where b does.
func (l *loans) has(b []byte) bool { return !l.none() && l.search(address(b)) }

func (l *loans) search(addr uintptr) bool {
	_, found := slices.BinarySearch(l.all(), addr)
	return found
}

func (l *loans) all() []uintptr {
	if starts := l.starts.Load(); starts != nil {
		return *starts
	}
	return nil
}

func (l *loans) add(chunk []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i, _ := slices.BinarySearch(l.all(), address(chunk))
	l.starts.Store(new(slices.Insert(slices.Clip(l.all()), i, address(chunk))))
}

func (l *loans) remove(chunks [][]byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	starts := slices.DeleteFunc(slices.Clone(l.all()), func(start uintptr) bool {
		return slices.ContainsFunc(chunks, func(chunk []byte) bool { return address(chunk) == start })
	})
	if len(starts) == 0 {
		l.starts.Store(nil)
	} else {
		l.starts.Store(&starts)
	}
}
