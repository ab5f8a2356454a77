// Package own is the mechanism of scopes and parents, for handles of any owner.
// Package handles defines its public types as these, so programs see no field.
package own

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Errors that package handles exports.
var (
	ErrStaleHandle = errors.New("stale handle")
	ErrCycle       = errors.New("a parent would own itself")
	ErrEnded       = errors.New("the scope has ended")
)

// Owner is a table of things that handles of type K name.
type Owner[K comparable] interface {
	// Drop releases a handle for the scope of the given name, which is empty for a parent's.
	Drop(key K, scope string) error
	// Live reports whether a handle has yet to be released. It is called under a scope's
	// lock, so an owner never calls a scope while it holds a lock of its own.
	Live(key K) bool
	// Children returns the scope that ends with the thing that a handle names.
	Children(key K) (*Scope[K], error)
}

// Owned is a handle and its owner.
type Owned[K comparable] struct {
	owner Owner[K]
	key   K
}

// New pairs a handle with its owner.
func New[K comparable](owner Owner[K], key K) Owned[K] { return Owned[K]{owner, key} }

var errZero = fmt.Errorf("%w: it is the zero Owned", ErrStaleHandle)

// entry is a handle to release, or a nested scope to end.
type entry[K comparable] struct {
	Owned[K]
	nested   *Scope[K]
	children *Scope[K] // of a handle that was adopted
}

// stale reports whether the entry's handle was released or moved behind the scope's back.
func (e entry[K]) stale() bool { return e.nested == nil && !e.owner.Live(e.key) }

// Scope releases what it holds, last first. The zero Scope is open and nameless.
type Scope[K comparable] struct {
	name string

	mu      sync.Mutex
	entries []entry[K]
	outer   *Scope[K]
	ended   bool
}

// NewScope returns an open scope.
func NewScope[K comparable](name string) *Scope[K] { return &Scope[K]{name: name} }

func (s *Scope[K]) add(e entry[K]) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return fmt.Errorf("scope %q: %w", s.name, ErrEnded)
	}
	if len(s.entries) == cap(s.entries) {
		s.entries = slices.DeleteFunc(s.entries, entry[K].stale)
		// With room for as many again, each sweep is paid for by the adds before it.
		s.entries = slices.Grow(s.entries, len(s.entries))
	}
	s.entries = append(s.entries, e)
	return nil
}

// Hold has the scope release a handle.
func (s *Scope[K]) Hold(o Owned[K]) error {
	if o.owner == nil {
		return errZero
	}
	return s.add(entry[K]{Owned: o})
}

// Nest returns a scope that ends with this one at the latest. That of an ended scope has ended.
func (s *Scope[K]) Nest(name string) *Scope[K] {
	inner := &Scope[K]{name: name, outer: s}
	if s.add(entry[K]{nested: inner}) != nil {
		inner.ended = true
	}
	return inner
}

// Drain releases all that the scope holds, and leaves it open. No lock is held
// during a release, so a clean-up may use any scope.
func (s *Scope[K]) Drain() (err error) {
	for {
		s.mu.Lock()
		n := len(s.entries)
		if n == 0 {
			s.mu.Unlock()
			return err
		}
		e := s.entries[n-1]
		s.entries[n-1], s.entries = entry[K]{}, s.entries[:n-1]
		s.mu.Unlock()
		if e.nested != nil {
			err = errors.Join(err, e.nested.End())
		} else if failed := e.owner.Drop(e.key, s.name); failed != nil && !errors.Is(failed, ErrStaleHandle) {
			err = errors.Join(err, failed)
		}
	}
}

// End drains the scope for good, and takes it out of the one that it is nested in.
func (s *Scope[K]) End() error {
	s.mu.Lock()
	outer := s.outer
	s.ended, s.outer = true, nil
	s.mu.Unlock()
	if outer != nil {
		outer.mu.Lock()
		for i, e := range slices.Backward(outer.entries) {
			if e.nested == s {
				outer.entries = slices.Delete(outer.entries, i, i+1)
				break
			}
		}
		outer.mu.Unlock()
	}
	return s.Drain()
}

// family makes the check for a cycle and the adoption one step.
var family sync.Mutex

// Adopt has the thing that parent names release the handle of another when it ends.
func Adopt[K comparable](parent, adopted Owned[K]) error {
	if parent.owner == nil || adopted.owner == nil {
		return errZero
	}
	family.Lock()
	defer family.Unlock()
	above, err := parent.owner.Children(parent.key)
	if err != nil {
		return fmt.Errorf("parent: %w", err)
	}
	below, err := adopted.owner.Children(adopted.key)
	if err != nil {
		return fmt.Errorf("child: %w", err)
	}
	if below.reaches(above) {
		return ErrCycle
	}
	if err := above.add(entry[K]{Owned: adopted, children: below}); err != nil {
		return fmt.Errorf("parent: %w", ErrStaleHandle)
	}
	return nil
}

// reaches reports whether the target is this scope, or that of one of its descendants.
func (s *Scope[K]) reaches(target *Scope[K]) bool {
	seen, todo := map[*Scope[K]]bool{s: true}, []*Scope[K]{s}
	for len(todo) > 0 {
		next := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; next == target {
			return true
		}
		next.mu.Lock()
		for _, e := range next.entries {
			if !seen[e.children] && !e.stale() {
				seen[e.children], todo = true, append(todo, e.children)
			}
		}
		next.mu.Unlock()
	}
	return false
}
