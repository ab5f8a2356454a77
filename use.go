package resmgr

import (
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// NativeTexture is a texture as the graphics API knows it.
type NativeTexture struct {
	// On Vulkan: the VkImage, a VkImageView of all of it, and the VkImageLayout
	// that it is in, and must be in again whenever the Manager submits.
	Image, View uint64
	Layout      uint32
	// On OpenGL: the texture's name, and the target to bind it to.
	Name, Target uint32
	// Level is the texture's level that is the native object's level 0: above 0
	// while an Evictable texture lacks its largest levels.
	Level uint32
	// Serial is never the same for two native objects, as the API's own numbers
	// may be. Key caches of descriptors and framebuffers by it.
	Serial uint64
}

// NativeBuffer is a buffer as the graphics API knows it. Always bind it at
// Offset, with Size: it is usually a range of a larger buffer.
type NativeBuffer struct {
	Buffer       uint64 // on Vulkan, the VkBuffer
	Name         uint32 // on OpenGL, the buffer's name
	Offset, Size uint64
	Address      uint64 // the VkDeviceAddress of a buffer with the usage Addressed
	Serial       uint64 // as in NativeTexture
}

// UseTexture returns the native texture, first submitting any writes that are
// queued for it. The result may be kept until the handle is released or Changed
// lists it. A Movable or Evictable texture needs this call in each frame that
// touches it. For an evicted texture it does not wait: it gives the levels that are
// resident, and has the others brought back. It waits only for an evicted buffer,
// or a texture with the usage Storage or RenderTarget. Render thread.
func (m *Manager) UseTexture(t Texture) (NativeTexture, error) {
	n := m.natives.find(t.texture, m.streams.hold)
	if n == nil {
		var err error
		if n, err = m.firstUse(t.texture); err != nil {
			return NativeTexture{}, err
		}
	}
	return NativeTexture{Image: n.handle, View: n.view, Layout: n.layout, Name: n.name, Target: n.target, Level: n.level, Serial: n.serial}, nil
}

// UseBuffer is UseTexture for a buffer. Render thread.
func (m *Manager) UseBuffer(b Buffer) (NativeBuffer, error) {
	n := m.natives.find(b.buffer, m.streams.hold)
	if n == nil {
		var err error
		if n, err = m.firstUse(b.buffer); err != nil {
			return NativeBuffer{}, err
		}
	}
	return NativeBuffer{Buffer: n.handle, Name: n.name, Offset: n.offset, Size: n.size, Address: n.view, Serial: n.serial}, nil
}

// nativeCache lets Use answer without the lock. It is
// indexed like the handles. Only the render thread grows it or fills an entry,
// under the lock; other goroutines only clear an entry's valid, under the lock too.
type nativeCache []native

type native struct {
	of    registry.Handle
	valid uint32 // atomic; 0 once the handle is released or has writes queued

	until uint64 // the last hold in which it serves: after it, a Use is recorded again

	layout, name, target, level uint32
	handle, offset              uint64
	view, size, serial          uint64 // view is also a buffer's address
}

func (c nativeCache) find(h registry.Handle, hold uint64) *native {
	if i := uint(h.Index()); i < uint(len(c)) {
		if n := &c[i]; n.of == h && n.until >= hold && atomic.LoadUint32(&n.valid) != 0 {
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

// forgetNatives sends the next Use of a resource, by any handle, the slow way.
func (m *Manager) forgetNatives(id registry.ID) {
	for h := range m.registry.Handles(id) {
		m.natives.forget(h.Index())
	}
}

// serialOf numbers an object when it is first handed out.
func (m *Manager) serialOf(b *backing) uint64 {
	if b.serial == 0 {
		m.objects++
		b.serial = m.objects
	}
	return b.serial
}

func (c nativeCache) clear() {
	for i := range c {
		c.forget(i)
	}
}

// piledUp reports whether a program without frames has released so much that Use should retire it.
func (m *Manager) piledUp() bool {
	return m.doomed.Len() >= 1024 || m.alloc.Doomed(&m.ledger.VRAM) >= min(m.ledger.VRAM.Limit/16, 32<<20)
}

func (m *Manager) firstUse(h registry.Handle) (*native, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.core.Broken == nil && !m.timeline.InFrame && m.piledUp() {
		if err := m.sync(); err != nil {
			return nil, err
		}
	}
	holder, res, err := m.onDevice(h, false)
	if err != nil {
		return nil, err
	}
	res.handedOut = true
	for h.Index() >= len(m.natives) {
		m.natives = append(m.natives, native{})
	}
	n, obj := &m.natives[h.Index()], &res.object
	*n = native{of: h, offset: obj.Offset, view: obj.View, size: m.registry.Resource(holder.Resource).Spec.Size, serial: m.serialOf(&res.backing)}
	m.registry.Used(holder.Resource)
	// A frame has two holds. Spread by handle, so that no one frame records every use.
	if n.until = m.streams.hold + registry.UsePeriod + uint64(h.Index())%registry.UsePeriod; res.stream != nil {
		m.touch(res.stream)
		n.until, n.level = m.streams.hold, uint32(res.stream.top)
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
