package resmgr

import (
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

// Export returns a new handle on the memory of a resource that was made with Export, for the
// caller to pass on and to close. It waits for a Pending resource as Use does. Render thread.
func (m *Manager) Export(r Resource) (device.Shared, error) {
	s, err := engine.Export[device.HandleType](&m.engine, handleOf(r))
	return device.Shared(s), err
}

// ImportTexture makes a texture in another's exported memory, all of which is charged to the budget. The
// descriptor must be the exporter's but for Name, Category and Export. The texture starts handed
// over: see TakeOver. It is never Pending, so from.Handle can be closed at once. Render thread.
func (m *Manager) ImportTexture(desc TextureDesc, from device.Shared) (Texture, error) {
	var c engine.Creation
	stack.Capture(&c.At)
	h, err := m.importAs(&c, desc.prepare, &from, desc.AllocateNext)
	if err != nil {
		return Texture{}, memory.About(report.Texture, desc.Name, err)
	}
	return Texture{h}, nil
}

// ImportBuffer is ImportTexture for a buffer. Render thread.
func (m *Manager) ImportBuffer(desc BufferDesc, from device.Shared) (Buffer, error) {
	var c engine.Creation
	stack.Capture(&c.At)
	h, err := m.importAs(&c, desc.prepare, &from, desc.AllocateNext)
	if err != nil {
		return Buffer{}, memory.About(report.Buffer, desc.Name, err)
	}
	return Buffer{h}, nil
}

func (m *Manager) importAs(c *engine.Creation, prepare func(*engine.Creation) error, from *device.Shared, next uintptr) (h registry.Handle, err error) {
	if err := prepare(c); err != nil {
		return h, err
	}
	if err := m.prepareExternal(c, 0, from, next); err != nil {
		return h, err
	}
	return m.engine.Import(c)
}

// HandOver submits the writes of an exported or imported resource, and then releases it to
// VK_QUEUE_FAMILY_EXTERNAL, a texture in its Layout. The other side may take it over once the queue
// has got that far: signal a semaphore behind this call, or call WaitIdle.
// Until TakeOver, no pass may touch it, and a write or read gives ErrInvalid. Render thread.
func (m *Manager) HandOver(r Resource) error { return m.engine.HandOver(handleOf(r), true) }

// TakeOver acquires a resource that the other side has handed over, with its content. Submit the
// wait for the other's semaphore before this call, and the passes that use the resource after it. Render thread.
func (m *Manager) TakeOver(r Resource) error { return m.engine.HandOver(handleOf(r), false) }

// prepareExternal completes a creation whose memory may be exported, be imported or have a pNext.
func (m *Manager) prepareExternal(c *engine.Creation, export device.HandleType, from *device.Shared, next uintptr) error {
	x, err := memory.NewExternal(m.engine.Core(), export, (*memory.Shared[device.HandleType])(from), next, true)
	switch {
	case x == nil || err != nil:
		return err
	case c.Traits.Movable || c.Pool != nil:
		return invalid("descriptor", "a resource that is exported, is imported or has AllocateNext cannot be Movable, Evictable or in a Pool")
	case x.Type != 0 && Usage(c.Spec.Usage)&Concurrent != 0:
		return invalid("Usage", "a resource that is exported or imported belongs to one queue family, so cannot be Concurrent")
	}
	c.Traits.External, c.Spec.Shared = x, x.Type
	return nil
}

func exportOf(t engine.Traits) device.HandleType {
	if x := t.External; x != nil && !x.Imported {
		return device.HandleType(x.Type)
	}
	return 0
}
