package engine

import (
	"errors"

	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/base/own"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
)

type (
	ownedKey = handles.Handle[struct{}]
	scope    = own.Scope[ownedKey]
)

// families holds the children of resources that are parents.
type families struct {
	of      map[registry.ID]*scope
	orphans []*scope // of resources that have gone, to be ended once the lock is released
}

// Owned pairs a handle with the Engine, for scopes and parents.
func (e *Engine) Owned(h registry.Handle) handles.Owned {
	return handles.Owned(own.New[ownedKey]((*owner)(e), ownedKey(h)))
}

// owner is the Engine as an own.Owner.
type owner Engine

func (o *owner) Drop(h ownedKey, scope string) error {
	if err := (*Engine)(o).Release(registry.Handle(h), scope); !errors.Is(err, memory.ErrClosed) {
		return err
	}
	return nil
}

func (o *owner) Live(h ownedKey) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, err := o.registry.Get(registry.Handle(h))
	return err == nil
}

func (o *owner) Children(h ownedKey) (*scope, error) {
	e := (*Engine)(o)
	e.mu.Lock()
	defer e.mu.Unlock()
	holder, err := e.holder(registry.Handle(h))
	if err != nil {
		return nil, err
	}
	e.resources[holder.Resource].parent = true
	return e.families.childrenOf(holder.Resource), nil
}

func (f *families) childrenOf(id registry.ID) *scope {
	if f.of == nil {
		f.of = map[registry.ID]*scope{}
	}
	if f.of[id] == nil {
		f.of[id] = new(scope)
	}
	return f.of[id]
}

// orphan hands over the children of a parent that is going.
func (f *families) orphan(id registry.ID) {
	f.orphans = append(f.orphans, f.of[id])
	delete(f.of, id)
}

// unlockAndEndOrphans ends a call, and then releases the children of the parents that went in it.
func (e *Engine) unlockAndEndOrphans() (err error) {
	orphans := e.families.orphans
	if orphans != nil {
		e.families.orphans = nil
	}
	e.unlock()
	for _, children := range orphans {
		err = errors.Join(err, children.End())
	}
	return err
}
