package resmgr

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/base/prefetch"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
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

// holder looks a handle up, under the lock. It still works on a lost device.
func (m *Manager) holder(h registry.Handle) (*registry.Holder, error) {
	if m.core.Closed() {
		return nil, ErrClosed
	}
	return m.lookUp(h)
}

func (m *Manager) lookUp(h registry.Handle) (*registry.Holder, error) {
	holder, err := m.registry.Get(h)
	if err != nil {
		return nil, m.endings.Explain(h, err)
	}
	return holder, nil
}

// working is holder for calls that need the device.
func (m *Manager) working(h registry.Handle) (*registry.Holder, error) {
	if m.core.Broken != nil {
		return nil, m.core.Broken
	}
	return m.lookUp(h)
}

// aboutHolder puts the kind and name of a holder's resource before an error.
func (m *Manager) aboutHolder(holder *registry.Holder, err error) error {
	return memory.About(m.registry.Resource(holder.Resource).Kind(), holder.Name, err)
}

// RetainTexture returns a second handle on a texture, to be released on its own.
// If that one leaks, the report points at this call.
func (m *Manager) RetainTexture(t Texture) (Texture, error) {
	h, err := m.newHandle(t.texture, byRetain)
	return Texture{h}, err
}

// RetainBuffer is RetainTexture for a buffer.
func (m *Manager) RetainBuffer(b Buffer) (Buffer, error) {
	h, err := m.newHandle(b.buffer, byRetain)
	return Buffer{h}, err
}

// MoveTexture returns a new handle in place of t, which becomes stale with all its
// copies: the caller is then its one owner. If it leaks, the report points at this call.
func (m *Manager) MoveTexture(t Texture) (Texture, error) {
	h, err := m.newHandle(t.texture, byMove)
	return Texture{h}, err
}

// MoveBuffer is MoveTexture for a buffer.
func (m *Manager) MoveBuffer(b Buffer) (Buffer, error) {
	h, err := m.newHandle(b.buffer, byMove)
	return Buffer{h}, err
}

// handing is a way to get one handle from another, as errors name it.
type handing string

const (
	byRetain handing = "retain"
	byMove   handing = "move"
)

func (m *Manager) newHandle(old registry.Handle, how handing) (registry.Handle, error) {
	var at stack.Trace
	stack.Capture(&at)
	m.mu.Lock()
	defer m.mu.Unlock()
	holder, err := m.holder(old)
	if err != nil {
		return registry.Handle{}, fmt.Errorf("%s: %w", how, err)
	}
	h := m.registry.Retain(holder, &at)
	if how == byMove {
		m.handOver(holder, h, &at)
	}
	return h, nil
}

// handOver ends a holder, and gives its pin and its place in Changed to another handle.
func (m *Manager) handOver(holder *registry.Holder, to registry.Handle, at *stack.Trace) {
	heir, _ := m.registry.Get(to)
	if heir.Pinned, holder.Pinned = holder.Pinned, false; holder.Changed {
		m.noteHandle(to)
	}
	if heir.Pinned {
		m.registry.Steered(heir, trace.Pin, 0)
	}
	if m.opts.TraceReleases {
		m.endings.Add(holder.Handle(), true, at)
	}
	m.release(holder)
}

// Release makes a handle stale. With a resource's last handle the resource goes
// too, though its memory is reused only once the GPU is done with it.
func (m *Manager) Release(r Resource) error { return m.releaseHandle(handleOf(r), "") }

// releaseHandle is told the name of the scope that releases the handle, if one does.
func (m *Manager) releaseHandle(h registry.Handle, scope string) error {
	m.mu.Lock()
	holder, err := m.holder(h)
	prefetch.Element(m.resources, m.registry.Expect(h))
	prefetch.Element(m.natives, h.Index())
	if err != nil {
		m.mu.Unlock()
		return fmt.Errorf("release: %w", err)
	}
	if scope != "" {
		m.registry.Outlived(holder, scope)
	}
	if m.opts.TraceReleases {
		m.traceRelease(h)
	}
	m.release(holder)
	return m.unlockAndEndOrphans()
}

func (m *Manager) traceRelease(h registry.Handle) {
	var at stack.Trace
	stack.Capture(&at)
	m.endings.Add(h, false, &at)
}

func (m *Manager) release(holder *registry.Holder) {
	index := holder.Handle().Index()
	if holder.Pinned {
		m.unpin(holder)
	}
	if id := holder.Resource; m.registry.Release(holder) {
		m.dispose(id)
	}
	m.natives.forget(index) // last, as its atomic store would keep the cache misses above from overlapping
}
