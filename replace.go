package resmgr

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/record/registry"
)

// ReplaceTexture makes old, and every handle that is related to it by Retain,
// name the texture of with, whose handle it releases. The two may differ in
// every way, and old keeps its name, but no Pin. Those that merely share old's content are
// left alone. The next BeginFrame lists the handles as Changed; the old native
// object lives until the frames before that one have finished.
func (m *Manager) ReplaceTexture(old, with Texture) error {
	return m.replace(old.texture, with.texture)
}

// ReplaceBuffer is ReplaceTexture for buffers.
func (m *Manager) ReplaceBuffer(old, with Buffer) error { return m.replace(old.buffer, with.buffer) }

func (m *Manager) replace(old, with registry.Handle) error {
	m.mu.Lock()
	err := m.rebind(old, with)
	return errors.Join(err, m.unlockAndEndOrphans())
}

func (m *Manager) rebind(old, with registry.Handle) error {
	holder, err := m.working(old)
	if err != nil {
		return fmt.Errorf("replace: %w", err)
	}
	to, err := m.working(with)
	switch {
	case err != nil:
		return fmt.Errorf("replace with: %w", err)
	case old == with:
		return m.aboutHolder(holder, invalid("replacement", "it is the same handle"))
	}
	if id := holder.Resource; id != to.Resource {
		if m.registry.Rebind(holder, to, func(h *registry.Holder) { m.unpin(h); m.noteHandle(h.Handle()) }) {
			m.dispose(id)
		}
	}
	m.release(to)
	return nil
}
