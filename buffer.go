package resmgr

import (
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// BufferDesc describes a buffer.
type BufferDesc struct {
	Name     string
	Category string

	Size uint64
	// Usage is Vertex, Index, Uniform, Storage, Indirect, Texel and Addressed in any mix.
	// With none, the buffer can only be copied from and to.
	Usage Usage
	// These are as in TextureDesc.
	Immutable, Movable, Evictable bool
	Priority                      int8
	Pool                          *device.Pool
}

func (d *BufferDesc) traits() traits {
	return traits{immutable: d.Immutable, movable: d.Movable || d.Evictable, evictable: d.Evictable, priority: d.Priority}
}

// NewBuffer makes a buffer. The data is Size bytes long, or nil to leave the
// content undefined until it is written.
func (m *Manager) NewBuffer(desc BufferDesc, data []byte) (Buffer, error) {
	return m.newBuffer(&desc, data, nil)
}

// NewBufferFrom is NewBuffer with the data read from a Source.
func (m *Manager) NewBufferFrom(desc BufferDesc, src Source) (Buffer, error) {
	if src == nil {
		return Buffer{}, memory.About(report.Buffer, desc.Name, errNilSource)
	}
	return m.newBuffer(&desc, nil, src)
}

func (m *Manager) newBuffer(desc *BufferDesc, data []byte, src Source) (Buffer, error) {
	var c creation
	c.label, c.traits, c.pool = registry.Label{Name: desc.Name, Category: desc.Category}, desc.traits(), desc.Pool
	err := desc.resolve(&c.spec)
	if err == nil {
		err = m.create(&c, data, src)
	}
	if err != nil {
		return Buffer{}, memory.About(report.Buffer, desc.Name, err)
	}
	return Buffer{c.handle}, nil
}

// resolve checks the descriptor, and fills in a zero spec.
func (d *BufferDesc) resolve(spec *driver.Spec) error {
	switch {
	case d.Size == 0:
		return invalid("Size", "a buffer cannot be 0 bytes long")
	case d.Usage&^bufferUsages != 0:
		return invalid("Usage", "%v is not for a buffer", d.Usage&^bufferUsages)
	}
	spec.Size, spec.Usage = d.Size, driver.Usage(d.Usage)
	return nil
}

// DescribeBuffer returns a buffer's descriptor, with no Pool.
func (m *Manager) DescribeBuffer(b Buffer) (BufferDesc, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	holder, err := m.holder(b.buffer)
	if err != nil {
		return BufferDesc{}, err
	}
	s, t := &m.registry.Resource(holder.Resource).Spec, m.resources[holder.Resource].traits
	return BufferDesc{
		Name: holder.Name, Category: holder.Category, Size: s.Size,
		Usage: Usage(s.Usage), Immutable: t.immutable, Movable: t.movable,
		Evictable: t.evictable, Priority: t.priority,
	}, nil
}
