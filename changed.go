package resmgr

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// changes collects the handles whose native objects are new.
type changes struct {
	noted    []registry.Handle // since the last BeginFrame, each once
	textures []Texture         // the render thread's
	buffers  []Buffer
}

// Changed returns the handles that have had a new native object since the frame
// before, by a move, an eviction, streaming or a Replace. Call Use on each, and update what held the old
// object: descriptors, framebuffers, vertex arrays, addresses. This frame must
// not use the old one. The slices are good until the next BeginFrame. Render thread.
func (m *Manager) Changed() ([]Texture, []Buffer) { return m.changes.textures, m.changes.buffers }

// noteChange says that every handle on a resource has a new native object.
func (m *Manager) noteChange(id registry.ID) {
	for h := range m.registry.Handles(id) {
		m.noteHandle(h)
	}
}

func (m *Manager) noteHandle(h registry.Handle) {
	m.natives.forget(h.Index())
	holder, _ := m.registry.Get(h)
	if holder.Changed {
		return
	}
	c := &m.changes
	// A program without frames never collects them, so shed those that were released.
	if len(c.noted) == cap(c.noted) {
		c.noted = slices.DeleteFunc(c.noted, func(h registry.Handle) bool {
			_, err := m.registry.Get(h)
			return err != nil
		})
		c.noted = slices.Grow(c.noted, len(c.noted))
	}
	holder.Changed, c.noted = true, append(c.noted, h)
}

func (m *Manager) listChanges() {
	c := &m.changes
	c.textures, c.buffers = c.textures[:0], c.buffers[:0]
	for _, h := range c.noted {
		holder, err := m.registry.Get(h)
		if err != nil {
			continue
		}
		if holder.Changed = false; m.registry.Resource(holder.Resource).Spec.Shape == driver.Buffer {
			c.buffers = append(c.buffers, Buffer{h})
		} else {
			c.textures = append(c.textures, Texture{h})
		}
	}
	c.noted = c.noted[:0]
}
