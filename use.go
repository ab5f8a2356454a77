package resmgr

import (
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/registry"
)

// NativeTexture is a texture as the graphics API knows it.
type NativeTexture struct {
	// On Vulkan: the VkImage, a VkImageView of all of it, and the VkImageLayout
	// that it is in, and must be in again whenever the Manager submits.
	Image, View uint64
	Layout      uint32
	// On OpenGL: the texture's name, and the target to bind it to.
	Name, Target uint32
}

// NativeBuffer is a buffer as the graphics API knows it. Always bind it at
// Offset: on OpenGL it is a range of a larger buffer.
type NativeBuffer struct {
	Buffer       uint64 // on Vulkan, the VkBuffer
	Name         uint32 // on OpenGL, the buffer's name
	Offset, Size uint64
}

// UseTexture returns the native texture, first submitting any writes that are
// queued for it. The result may be kept until the handle is released. Render thread.
func (m *Manager) UseTexture(t Texture) (NativeTexture, error) {
	n := m.natives.find(t.texture)
	if n == nil {
		var err error
		if n, err = m.firstUse(t.texture); err != nil {
			return NativeTexture{}, err
		}
	}
	return NativeTexture{Image: n.handle, View: n.extent, Layout: n.layout, Name: n.name, Target: n.target}, nil
}

// UseBuffer is UseTexture for a buffer. Render thread.
func (m *Manager) UseBuffer(b Buffer) (NativeBuffer, error) {
	n := m.natives.find(b.buffer)
	if n == nil {
		var err error
		if n, err = m.firstUse(b.buffer); err != nil {
			return NativeBuffer{}, err
		}
	}
	return NativeBuffer{Buffer: n.handle, Name: n.name, Offset: n.offset, Size: n.extent}, nil
}

// nativeCache lets Use answer without the lock, from one cache line. It is
// indexed like the handles. Only the render thread grows it or fills an entry,
// under the lock; other goroutines only clear an entry's valid, under the lock too.
type nativeCache []native

type native struct {
	of    registry.Handle
	valid uint32 // atomic; 0 once the handle is released or has writes queued

	layout, name, target uint32
	handle, offset       uint64
	extent               uint64 // a texture's view, or a buffer's size
	_                    uint64
}

func (c nativeCache) find(h registry.Handle) *native {
	if i := uint(h.Index()); i < uint(len(c)) {
		if n := &c[i]; n.of == h && atomic.LoadUint32(&n.valid) != 0 {
			return n
		}
	}
	return nil
}

func (c nativeCache) forget(index int) {
	if index < len(c) && atomic.LoadUint32(&c[index].valid) != 0 {
		atomic.StoreUint32(&c[index].valid, 0)
	}
}

func (c nativeCache) clear() {
	for i := range c {
		c.forget(i)
	}
}

// Outside a frame, Use retires released resources once there are this many.
const maxUnfenced = 1024

func (m *Manager) firstUse(h registry.Handle) (*native, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.broken == nil && !m.timeline.InFrame && m.doomed.Len() >= maxUnfenced {
		if err := m.sync(); err != nil {
			return nil, err
		}
	}
	holder, res, err := m.onDevice(h)
	if err != nil {
		return nil, err
	}
	res.handedOut = true
	for h.Index() >= len(m.natives) {
		m.natives = append(m.natives, native{})
	}
	n, obj := &m.natives[h.Index()], &res.object
	*n = native{of: h, offset: obj.Offset, extent: obj.View}
	if !obj.Texture {
		n.extent = m.registry.Resource(holder.Resource).Spec.Size
	}
	if m.info.API == driver.OpenGL {
		n.name, n.target = uint32(obj.Handle), obj.Layout
	} else {
		n.handle, n.layout = obj.Handle, obj.Layout
	}
	if res.writes.Empty() {
		n.valid = 1
	}
	return n, nil
}
