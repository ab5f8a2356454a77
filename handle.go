package resmgr

import (
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// Texture is a handle on a texture. The zero Texture names nothing.
type Texture struct{ texture registry.Handle }

// Buffer is a handle on a buffer. The zero Buffer names nothing.
type Buffer struct{ buffer registry.Handle }

// Resource is a Texture, a Buffer or a Tracked.
type Resource interface{ resource() }

func (Texture) resource() {}
func (Buffer) resource()  {}

// handleOf uses a type switch, as a method call would move r to the Go heap.
func handleOf(r Resource) (h registry.Handle) {
	switch r := r.(type) {
	case Texture:
		h = r.texture
	case Buffer:
		h = r.buffer
	case Tracked:
		h = r.tracked
	case *Tracked:
		if r != nil {
			h = r.tracked
		}
	case *Texture:
		if r != nil {
			h = r.texture
		}
	case *Buffer:
		if r != nil {
			h = r.buffer
		}
	}
	return h
}

// RetainTexture returns a second handle on a texture, to be released on its own.
// If that one leaks, the report points at this call.
func (m *Manager) RetainTexture(t Texture) (Texture, error) {
	h, err := m.engine.Retain(t.texture)
	return Texture{h}, err
}

// RetainBuffer is RetainTexture for a buffer.
func (m *Manager) RetainBuffer(b Buffer) (Buffer, error) {
	h, err := m.engine.Retain(b.buffer)
	return Buffer{h}, err
}

// MoveTexture returns a new handle in place of t, which becomes stale with all its
// copies: the caller is then its one owner. If it leaks, the report points at this call.
func (m *Manager) MoveTexture(t Texture) (Texture, error) {
	h, err := m.engine.Transfer(t.texture)
	return Texture{h}, err
}

// MoveBuffer is MoveTexture for a buffer.
func (m *Manager) MoveBuffer(b Buffer) (Buffer, error) {
	h, err := m.engine.Transfer(b.buffer)
	return Buffer{h}, err
}

// Release makes a handle stale. With a resource's last handle the resource goes
// too, though its memory is reused only once the GPU is done with it.
func (m *Manager) Release(r Resource) error {
	return m.engine.Release(handleOf(r), "")
}

// ReplaceTexture makes old, and every handle that is related to it by Retain,
// name the texture of with, whose handle it releases. The two may differ in
// every way, and old keeps its name, but no Pin. Those that merely share old's content are
// left alone. The next BeginFrame lists the handles as Changed; the old native
// object lives until the frames before that one have finished.
func (m *Manager) ReplaceTexture(old, with Texture) error {
	return m.engine.Replace(old.texture, with.texture)
}

// ReplaceBuffer is ReplaceTexture for buffers.
func (m *Manager) ReplaceBuffer(old, with Buffer) error {
	return m.engine.Replace(old.buffer, with.buffer)
}

// Owned pairs a handle with the Manager, for a handles.Scope or handles.Adopt.
func (m *Manager) Owned(r Resource) handles.Owned {
	return m.engine.Owned(handleOf(r))
}

// FrameScope returns the scope that each EndFrame drains, as does Close: the place
// for what one frame alone needs. It is safe from any goroutine.
func (m *Manager) FrameScope() *handles.Scope { return m.frameScope }
