package handles

import "github.com/resmgr/resmgr/internal/base/own"

// Errors of scopes and parents.
var (
	// ErrCycle means that Adopt would make something its own ancestor.
	ErrCycle = own.ErrCycle
	// ErrEnded means that a scope was given a handle after its End. The handle is still the caller's.
	ErrEnded = own.ErrEnded
)

// key is a Handle of any type.
type key = Handle[struct{}]

// Owned is a handle together with its owner, so that a Scope or a parent can
// release it. A Store and a resmgr.Manager both give them.
type Owned own.Owned[key]

// Scope releases the handles that it holds, last first, when it is drained or
// ends. A handle that was released or moved meanwhile is passed over. It is safe
// for concurrent use.
type Scope own.Scope[key]

// NewScope returns an open scope. Reports call it by its name.
func NewScope(name string) *Scope { return (*Scope)(own.NewScope[key](name)) }

func (s *Scope) inner() *own.Scope[key] { return (*own.Scope[key])(s) }

// Hold leaves the release of a handle to the scope.
func (s *Scope) Hold(o Owned) error { return s.inner().Hold(own.Owned[key](o)) }

// Nest returns a scope within this one, which ends when this one is drained or
// ends, if it has not by then.
func (s *Scope) Nest(name string) *Scope { return (*Scope)(s.inner().Nest(name)) }

// Drain releases all that the scope holds, and leaves it open.
func (s *Scope) Drain() error { return s.inner().Drain() }

// End drains the scope for good. A second End does nothing.
func (s *Scope) End() error { return s.inner().End() }

// Adopt leaves the release of child to what parent names: it happens after that
// one's last handle is released. The two may have different owners. To give a
// child two parents, retain it. A cycle would never be released, and is ErrCycle.
func Adopt(parent, child Owned) error {
	return own.Adopt(own.Owned[key](parent), own.Owned[key](child))
}
