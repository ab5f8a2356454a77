package host

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// loans is where the chunks start that other allocators have drawn. A borrower's
// first allocation has its chunk's address, so freeing that to the lender by
// mistake would otherwise free the whole chunk. Like tenants, it has its own lock.
type loans struct {
	mu   sync.Mutex
	list atomic.Pointer[[]loan] // by start, and nil if there is none; replaced, never changed
}

type loan struct {
	start uintptr
	to    *base
}

func (l *loans) none() bool { return l.list.Load() == nil }

func (l *loans) all() []loan {
	if list := l.list.Load(); list != nil {
		return *list
	}
	return nil
}

func searchLoans(list []loan, addr uintptr) (int, bool) {
	return slices.BinarySearchFunc(list, addr, func(o loan, addr uintptr) int { return cmp.Compare(o.start, addr) })
}

// has reports whether a lent chunk starts where b does.
func (l *loans) has(b []byte) bool { return l.list.Load() != nil && l.startAt(b) }

func (l *loans) startAt(b []byte) bool {
	_, found := searchLoans(l.all(), address(b))
	return found
}

// within reports whether a borrower has a chunk that starts in e. It reads
// nothing of the borrower, which may be in use on another goroutine.
func (l *loans) within(e extent, to *base) bool {
	list := l.all()
	first, _ := searchLoans(list, e.start)
	end, _ := searchLoans(list, e.end)
	return slices.ContainsFunc(list[first:end], func(o loan) bool { return o.to == to })
}

func (l *loans) add(chunk []byte, to *base) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i, _ := searchLoans(l.all(), address(chunk))
	l.list.Store(new(slices.Insert(slices.Clip(l.all()), i, loan{address(chunk), to})))
}

func (l *loans) remove(to *base) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if list := slices.DeleteFunc(slices.Clone(l.all()), func(o loan) bool { return o.to == to }); len(list) > 0 {
		l.list.Store(&list)
	} else {
		l.list.Store(nil)
	}
}
