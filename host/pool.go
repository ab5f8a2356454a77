package host

import (
	"reflect"

	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/report"
)

// Pool keeps values of any type in slots that never move, and gives out handles
// that own them as those of a handles.Store do. It is safe for concurrent use.
type Pool[T any] struct {
	store   handles.Store[*T]
	cleanUp func(*T)

	c    container // its shared lock guards it, and all below
	free []*T
	rest []T // slots that have never been used
}

// NewPool returns a pool of n values. cleanUp, if not nil, runs at a value's last
// release. Options.From and Options.Buffer do not apply.
func NewPool[T any](n int, cleanUp func(*T), opts Options) (*Pool[T], error) {
	p := &Pool[T]{cleanUp: cleanUp}
	if err := p.c.init(p, "pool", reflect.TypeFor[T](), n, opts); err != nil {
		return nil, err
	}
	p.rest, p.store.CleanUp, p.store.TraceReleases = make([]T, n), p.recycle, opts.TraceReleases
	return p, nil
}

// Add puts a value in a slot, and returns its first handle.
func (p *Pool[T]) Add(value T) (handles.Handle[T], error) {
	slot, err := p.take()
	if err != nil {
		return handles.Handle[T]{}, err
	}
	*slot = value
	return handles.Handle[T](p.store.Add(slot)), nil
}

func (p *Pool[T]) take() (slot *T, err error) {
	p.c.shared.Lock()
	defer p.c.shared.Unlock()
	if n := len(p.free); n > 0 {
		slot, p.free = p.free[n-1], p.free[:n-1]
	} else {
		if len(p.rest) == 0 {
			if n, err = p.c.more(); err != nil {
				return nil, err
			}
			p.rest = make([]T, n)
		}
		slot, p.rest = &p.rest[0], p.rest[1:]
	}
	p.c.added()
	return slot, nil
}

func (p *Pool[T]) recycle(slot *T) {
	if p.cleanUp != nil {
		p.cleanUp(slot)
	}
	var zero T
	*slot = zero
	p.c.shared.Lock()
	defer p.c.shared.Unlock()
	if p.c.closed == nil {
		p.free = append(p.free, slot)
		p.c.remove(p.c.valueSize)
	}
}

// Get returns the value that h names. The pointer is good until the last release.
func (p *Pool[T]) Get(h handles.Handle[T]) (*T, error) { return p.store.Get(handles.Handle[*T](h)) }

// Retain returns another handle on the same value, to be released on its own.
func (p *Pool[T]) Retain(h handles.Handle[T]) (handles.Handle[T], error) {
	other, err := p.store.Retain(handles.Handle[*T](h))
	return handles.Handle[T](other), err
}

// Move returns a new handle in place of h, which becomes stale with all its copies.
func (p *Pool[T]) Move(h handles.Handle[T]) (handles.Handle[T], error) {
	moved, err := p.store.Move(handles.Handle[*T](h))
	return handles.Handle[T](moved), err
}

// Release makes h stale. With the last handle, the value is cleaned up and its slot is free.
func (p *Pool[T]) Release(h handles.Handle[T]) error { return p.store.Release(handles.Handle[*T](h)) }

// Owned pairs a handle with the Pool, for a handles.Scope or handles.Adopt.
func (p *Pool[T]) Owned(h handles.Handle[T]) handles.Owned {
	return p.store.Owned(handles.Handle[*T](h))
}

// Stats returns the statistics of this moment, and publishes them to the Owner.
func (p *Pool[T]) Stats() report.Allocator {
	p.c.shared.Lock()
	defer p.c.shared.Unlock()
	return p.c.Stats()
}

// Close ends Add. If values are live the error matches ErrLeaked, and their
// handles can still be used and released.
func (p *Pool[T]) Close() error {
	p.c.shared.Lock()
	defer p.c.shared.Unlock()
	return p.c.Close()
}

func (p *Pool[T]) count(s *report.Allocator) { p.c.count(s) }

func (p *Pool[T]) forget() {
	p.free, p.rest = nil, nil
	p.c.empty()
}
