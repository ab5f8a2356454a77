package resmgr

import (
	"reflect"
	"unsafe"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/base/plain"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/lane"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

// BufferDesc describes a buffer.
type BufferDesc struct {
	Name     string
	Category string

	Size uint64
	// Usage is Vertex, Index, Uniform, Storage, Indirect, Texel, Addressed and those for ray tracing, in any mix.
	// With none, the buffer can only be copied from and to.
	Usage Usage
	// Align, if it is not zero, is a number up to 65,536 that NativeBuffer.Offset is always a multiple of.
	// It need not be a power of two: with a vertex's size, Offset/Align is the base vertex.
	Align uint64
	// VulkanUsage is further VkBufferUsageFlags, which give the buffer a VkBuffer of its own.
	// OpenGL ignores it. A further usage may write the buffer, as Storage does.
	VulkanUsage uint32
	// These are as in TextureDesc.
	Immutable, Movable, Evictable bool
	Priority                      int8
	Pool                          *device.Pool
	Export                        device.HandleType
	AllocateNext                  uintptr
	// Access as Upload, Readback or Dynamic keeps the buffer mapped for life: see Manager.Mapped.
	Access device.Access
}

// NewBuffer makes a buffer. The data fills its start, and may be nil.
// What lies beyond the data is undefined until it is written.
func (m *Manager) NewBuffer(desc BufferDesc, data []byte) (Buffer, error) {
	return m.newBuffer(&desc, data, nil)
}

// NewBufferFrom is NewBuffer with all Size bytes read from a Source.
func (m *Manager) NewBufferFrom(desc BufferDesc, src Source) (Buffer, error) {
	if src == nil {
		return Buffer{}, memory.About(report.Buffer, desc.Name, errNilSource)
	}
	return m.newBuffer(&desc, nil, src)
}

// prepare checks the descriptor, and describes the resource to the engine.
func (d *BufferDesc) prepare(c *engine.Creation) error {
	c.Label, c.Pool = registry.Label{Name: d.Name, Category: d.Category}, (*memory.Pool)(d.Pool)
	c.Traits = engine.Traits{Immutable: d.Immutable, Movable: d.Movable || d.Evictable, Evictable: d.Evictable, Priority: d.Priority}
	if err := d.prepareMapping(&c.Traits); err != nil {
		return err
	}
	return d.resolve(&c.Spec)
}

func (m *Manager) newBuffer(desc *BufferDesc, content []byte, src Source) (Buffer, error) {
	var req lane.Request
	stack.Capture(&req.At)
	plain := content == nil && src == nil && desc.Pool == nil && !desc.Immutable && !desc.Movable && !desc.Evictable && desc.Priority == 0
	plain = plain && desc.Access == device.GPUOnly && desc.Export == 0 && desc.AllocateNext == 0
	if plain && desc.resolve(&req.Spec) == nil {
		req.Label = registry.Label{Name: desc.Name, Category: desc.Category}
		if h, ok := m.engine.CreatePlain(&req); ok {
			return Buffer{h}, nil
		}
	}
	return m.createBuffer(desc, content, src, &req.At)
}

func (m *Manager) createBuffer(desc *BufferDesc, content []byte, src Source, at *stack.Trace) (Buffer, error) {
	c := engine.Creation{At: *at}
	var h registry.Handle
	err := desc.prepare(&c)
	if err == nil {
		err = m.prepareExternal(&c, desc.Export, nil, desc.AllocateNext)
	}
	if err == nil {
		h, err = m.engine.Create(&c, content, src)
	}
	if err != nil {
		return Buffer{}, memory.About(report.Buffer, desc.Name, err)
	}
	return Buffer{h}, nil
}

// resolve checks the descriptor, and fills in a zero spec.
func (d *BufferDesc) resolve(spec *driver.Spec) error {
	switch {
	case d.Size == 0:
		return invalid("Size", "a buffer cannot be 0 bytes long")
	case d.Usage&^bufferUsages != 0:
		return invalid("Usage", "%v is not for a buffer", d.Usage&^bufferUsages)
	case d.Align > 1<<16:
		return invalid("Align", "%d is above 65536", d.Align)
	case d.Usage&AccelerationStructure != 0 && (d.Movable || d.Evictable):
		return invalid("Usage", "an AccelerationStructure cannot be Movable or Evictable, as a copy of its bytes is no structure")
	}
	spec.Size, spec.Usage, spec.Align, spec.VulkanUsage = d.Size, driver.Usage(d.Usage), uint32(d.Align), d.VulkanUsage
	if spec.Usage&driver.RayTracing != 0 {
		spec.Usage |= driver.Addressed
	}
	if d.Usage&AccelerationStructure != 0 {
		spec.Usage |= driver.Storage
	}
	if d.VulkanUsage != 0 {
		return checkBits("VulkanUsage", d.VulkanUsage, refusedBufferUsage)
	}
	return nil
}

// DescribeBuffer returns a buffer's descriptor, with no Pool or AllocateNext.
func (m *Manager) DescribeBuffer(b Buffer) (BufferDesc, error) {
	label, s, t, err := m.engine.Describe(b.buffer)
	return BufferDesc{
		Name: label.Name, Category: label.Category, Size: s.Size, Usage: Usage(s.Usage), Align: uint64(s.Align), VulkanUsage: s.VulkanUsage,
		Immutable: t.Immutable, Movable: t.Movable, Evictable: t.Evictable, Priority: t.Priority,
		Export: exportOf(t), Access: accessOf(t),
	}, err
}

// WriteBuffer queues new content for a range, which takes effect as with WriteTexture.
func (m *Manager) WriteBuffer(b Buffer, offset uint64, data []byte) error {
	return m.engine.WriteBuffer(b.buffer, offset, data)
}

// ResizeBuffer gives a buffer new memory of any size but 0, as glBufferData does. The handle and the
// rest of its descriptor stay. The data is as for NewBuffer, and the old content goes with the
// old memory, which work that is already recorded may go on using.
//
// It is a NewBuffer and a ReplaceBuffer: the budget must hold both for a while, and the native
// object, and any mapping, must be fetched again. If it fails, the buffer is as it was.
func (m *Manager) ResizeBuffer(b Buffer, size uint64, data []byte) error {
	var c engine.Creation
	stack.Capture(&c.At)
	return m.engine.Resize(b.buffer, &c, size, data)
}

// Bytes returns the memory of a slice of numbers, or of arrays or structs of
// them, without copying: NewBuffer(desc, Bytes(vertices)). It works both ways,
// so reading into Bytes(s) fills s. It panics if T holds a pointer, which means
// nothing to a GPU.
func Bytes[T any](s []T) []byte {
	t := reflect.TypeFor[T]()
	if err := plain.Check(t); err != nil {
		panic("resmgr.Bytes: " + err.Error())
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*t.Size())
}
