package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/base/own"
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

// Owned pairs a handle with the Manager, for a handles.Scope or handles.Adopt.
func (m *Manager) Owned(r Resource) handles.Owned {
	return handles.Owned(own.New[ownedKey]((*owner)(m), ownedKey(handleOf(r))))
}

// FrameScope returns the scope that each EndFrame drains, as does Close: the place
// for what one frame alone needs. It is safe from any goroutine.
func (m *Manager) FrameScope() *handles.Scope { return m.frameScope }

// owner keeps the methods of own.Owner out of the Manager's.
type owner Manager

func (o *owner) Drop(h ownedKey, scope string) error {
	if err := (*Manager)(o).releaseHandle(registry.Handle(h), scope); !errors.Is(err, ErrClosed) {
		return err
	}
	return nil
}

func (o *owner) Children(h ownedKey) (*scope, error) {
	m := (*Manager)(o)
	m.mu.Lock()
	defer m.mu.Unlock()
	holder, err := m.holder(registry.Handle(h))
	if err != nil {
		return nil, err
	}
	if res := &m.resources[holder.Resource]; !res.parent {
		if res.parent = true; m.families.of == nil {
			m.families.of = map[registry.ID]*scope{}
		}
		m.families.of[holder.Resource] = new(scope)
	}
	return m.families.of[holder.Resource], nil
}

// orphan hands over the children of a parent that is going.
func (f *families) orphan(id registry.ID) {
	f.orphans = append(f.orphans, f.of[id])
	delete(f.of, id)
}

// unlockAndEndOrphans releases the lock, and then the children of the parents that went under it.
func (m *Manager) unlockAndEndOrphans() (err error) {
	orphans := m.families.orphans
	if orphans != nil {
		m.families.orphans = nil
	}
	m.mu.Unlock()
	for _, children := range orphans {
		err = errors.Join(err, children.End())
	}
	return err
}
