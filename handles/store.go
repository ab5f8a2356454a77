package handles

import (
	"sync"

	"github.com/resmgr/resmgr/internal/base/own"
	"github.com/resmgr/resmgr/internal/record/stack"
)

// Store owns values that several handles may name. One mechanism gives every
// kind of ownership, as each handle is released exactly once:
//
//   - Shared: Retain gives another handle, and the value lives until the last is released.
//   - Unique: Move gives a new handle, and makes the old one stale.
//   - Weak: a copy of a handle owns nothing, and is stale when that handle is.
//
// The zero Store is ready, and safe for concurrent use once its fields are set.
type Store[T any] struct {
	// CleanUp, if set, runs at a value's last release, with no lock held, before
	// its children are released.
	CleanUp func(T)
	// TraceReleases has the error for a stale handle say where it was released or
	// moved, for the latest 16,384.
	TraceReleases bool

	mu      sync.Mutex
	handles Table[Handle[shared[T]]]
	values  Table[shared[T]]
	endings stack.Endings[Handle[T]]
}

type shared[T any] struct {
	value    T
	owners   int
	children *own.Scope[key]
}

// Add stores a value and returns its first handle.
func (s *Store[T]) Add(value T) Handle[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Handle[T](s.handles.Insert(s.values.Insert(shared[T]{value: value, owners: 1})))
}

func (s *Store[T]) find(h Handle[T]) (Handle[shared[T]], *shared[T], error) {
	to, err := s.handles.Get(Handle[Handle[shared[T]]](h))
	if err != nil {
		return Handle[shared[T]]{}, nil, s.endings.Explain(h, err)
	}
	value, err := s.values.Get(*to)
	return *to, value, err
}

// Get returns the value that a handle names.
func (s *Store[T]) Get(h Handle[T]) (value T, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, found, err := s.find(h)
	if err != nil {
		return value, err
	}
	return found.value, nil
}

// Retain returns another handle on the same value, to be released on its own.
// From a weak copy, it takes ownership if the original is still live.
func (s *Store[T]) Retain(h Handle[T]) (Handle[T], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	to, found, err := s.find(h)
	if err != nil {
		return Handle[T]{}, err
	}
	found.owners++
	return Handle[T](s.handles.Insert(to)), nil
}

// Move returns a new handle in place of h, which becomes stale with all its copies.
func (s *Store[T]) Move(h Handle[T]) (Handle[T], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	to, _, err := s.find(h)
	if err != nil {
		return Handle[T]{}, err
	}
	s.end(h, true)
	return Handle[T](s.handles.Insert(to)), nil
}

func (s *Store[T]) end(h Handle[T], moved bool) {
	_, _ = s.handles.Remove(Handle[Handle[shared[T]]](h)) // find has vouched for it
	if s.TraceReleases {
		var at stack.Trace
		stack.Capture(&at)
		s.endings.Add(h, moved, &at)
	}
}

// Release makes a handle stale. With the last, the value is cleaned up and its children are released.
func (s *Store[T]) Release(h Handle[T]) error {
	s.mu.Lock()
	to, found, err := s.find(h)
	if err != nil {
		s.mu.Unlock()
		return err
	}
	s.end(h, false)
	if found.owners--; found.owners > 0 {
		s.mu.Unlock()
		return nil
	}
	last, _ := s.values.Remove(to)
	s.mu.Unlock()
	if s.CleanUp != nil {
		s.CleanUp(last.value)
	}
	if last.children != nil {
		return last.children.End()
	}
	return nil
}

// Len returns how many values are alive. At exit, any is a leak.
func (s *Store[T]) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.values.Len()
}

// Owned pairs a handle with the Store, for a Scope or Adopt.
func (s *Store[T]) Owned(h Handle[T]) Owned { return Owned(own.New[key]((*storeOwner[T])(s), key(h))) }

// storeOwner keeps the methods of own.Owner out of Store's.
type storeOwner[T any] Store[T]

func (o *storeOwner[T]) Drop(h key, _ string) error { return (*Store[T])(o).Release(Handle[T](h)) }

func (o *storeOwner[T]) Live(h key) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, err := o.handles.Get(Handle[Handle[shared[T]]](h))
	return err == nil
}

func (o *storeOwner[T]) Children(h key) (*own.Scope[key], error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, found, err := (*Store[T])(o).find(Handle[T](h))
	if err != nil {
		return nil, err
	}
	if found.children == nil {
		found.children = new(own.Scope[key])
	}
	return found.children, nil
}
