//go:build cgo

package gl

import (
	"fmt"
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/internal/driver"
)

// The memory types.
const (
	// deviceType is a buffer that the host never touches, or a texture.
	deviceType = iota
	// mappedType is a buffer that is persistently mapped or, without buffer
	// storage, has a shadow in RAM that Flush and Invalidate keep in step.
	mappedType
	// clientType is plain RAM, offered for staging where there is no buffer storage.
	// Reading into it waits for the GPU, so it does not claim to be cached, and
	// read-backs take mappedType.
	clientType
)

// Memory that is no buffer, which is a texture's or of clientType, has a handle above every name of OpenGL.
const firstUnnamed = 1 << 32

func (d *Driver) unnamed() uint64 {
	d.lastUnnamed++
	return firstUnnamed + d.lastUnnamed
}

func memoryTypes(bufferStorage bool) []driver.MemoryType {
	device := driver.MemoryType{Flags: driver.DeviceLocal}
	host := func(f driver.MemoryFlags) driver.MemoryType {
		return driver.MemoryType{Heap: 1, Flags: driver.HostVisible | f}
	}
	if bufferStorage {
		return []driver.MemoryType{device, host(driver.HostCoherent | driver.HostCached)}
	}
	return []driver.MemoryType{device, host(driver.HostCached), host(driver.HostCoherent)}
}

// Allocate implements driver.Driver.
func (d *Driver) Allocate(req driver.Request) (m driver.Memory, err error) {
	if err := d.begin(); err != nil {
		return m, err
	}
	var ram []byte
	if req.Type != deviceType && !d.can.bufferStorage {
		if ram, err = hostmem.Map(req.Size); err != nil {
			return m, fmt.Errorf("%w: %w", driver.ErrOutOfMemory, err)
		}
	}
	if m.Mapped = ram; req.Type == clientType {
		m.Handle = d.unnamed()
	} else if err := d.makeBuffer(req, &m); err != nil {
		hostmem.Unmap(ram)
		return driver.Memory{}, err
	}
	d.blocks[m.Handle] = ram
	return m, nil
}

func (d *Driver) makeBuffer(req driver.Request, m *driver.Memory) error {
	const doing = "making a buffer"
	const access = gl.MAP_READ_BIT | gl.MAP_WRITE_BIT | gl.MAP_PERSISTENT_BIT | gl.MAP_COHERENT_BIT
	name := d.state.generate(gl.GenBuffers)
	d.state.bindBuffer(gl.COPY_WRITE_BUFFER, name)
	switch {
	case !d.can.bufferStorage:
		gl.BufferData(gl.COPY_WRITE_BUFFER, int(req.Size), nil, gl.DYNAMIC_DRAW)
	case req.Type == deviceType:
		gl.BufferStorage(gl.COPY_WRITE_BUFFER, int(req.Size), nil, 0)
	default:
		gl.BufferStorage(gl.COPY_WRITE_BUFFER, int(req.Size), nil, access|gl.CLIENT_STORAGE_BIT)
	}
	err := d.end(doing)
	if err == nil && req.Map && m.Mapped == nil {
		d.state.bindBuffer(gl.COPY_WRITE_BUFFER, name)
		if m.Mapped = mapRange(0, req.Size, access); m.Mapped == nil {
			err = d.failed(doing)
		}
		d.state.restore()
	}
	if err != nil {
		d.state.deleteBuffer(name)
	}
	m.Handle = uint64(name)
	return err
}

// mapRange maps a part of the buffer at GL_COPY_WRITE_BUFFER, or returns nil.
func mapRange(offset, size uint64, access uint32) []byte {
	p := gl.MapBufferRange(gl.COPY_WRITE_BUFFER, int(offset), int(size), access)
	if p == nil {
		return nil
	}
	return unsafe.Slice((*byte)(p), size)
}

// Free implements driver.Driver.
func (d *Driver) Free(m driver.Memory) {
	if !d.canDelete() {
		return
	}
	if m.Handle < firstUnnamed {
		d.state.deleteBuffer(uint32(m.Handle))
	}
	hostmem.Unmap(d.blocks[m.Handle])
	delete(d.blocks, m.Handle)
}

// canDelete guards against deleting a name in another context, where it is
// someone else's. Close tells of what was left.
func (d *Driver) canDelete() bool {
	ok := d.context.IsCurrent()
	if !ok {
		d.abandoned.Store(true)
	}
	return ok
}

// Create implements driver.Driver. Only buffers are made in blocks, and they are no objects of their own.
func (d *Driver) Create(_ driver.Spec, in driver.Memory, offset, _ uint64) (driver.Object, error) {
	return driver.Object{Handle: in.Handle, Offset: offset}, nil
}

// CreateDedicated implements driver.Driver.
func (d *Driver) CreateDedicated(s driver.Spec, req driver.Request) (driver.Object, driver.Memory, error) {
	if s.Shape != driver.Buffer {
		o, err := d.makeTexture(&s)
		if err != nil {
			return o, driver.Memory{}, err
		}
		m := driver.Memory{Handle: d.unnamed()}
		d.blocks[m.Handle] = nil
		return o, m, nil
	}
	m, err := d.Allocate(req)
	return driver.Object{Handle: m.Handle}, m, err
}

// Destroy implements driver.Driver.
func (d *Driver) Destroy(objects []driver.Object) {
	for _, o := range objects {
		if o.Texture && d.canDelete() {
			d.state.deleteTexture(uint32(o.Handle))
		}
	}
}

// Flush implements driver.Driver, by copying from a shadow. The GPU is done with
// the range, but maybe not with the block, for which glBufferSubData could wait.
func (d *Driver) Flush(in driver.Memory, offset, size uint64) error {
	const doing = "writing a buffer"
	if err := d.usable(); err != nil || !d.shadowed(in) || size == 0 {
		return err
	}
	d.state.bindBuffer(gl.COPY_WRITE_BUFFER, uint32(in.Handle))
	dst := mapRange(offset, size, gl.MAP_WRITE_BIT|gl.MAP_INVALIDATE_RANGE_BIT|gl.MAP_UNSYNCHRONIZED_BIT)
	if dst == nil {
		return d.failed(doing)
	}
	if copy(dst, in.Mapped[offset:]); !gl.UnmapBuffer(gl.COPY_WRITE_BUFFER) {
		return d.failed(doing)
	}
	d.state.restore()
	return nil
}

// Invalidate implements driver.Driver, by copying to a shadow.
func (d *Driver) Invalidate(in driver.Memory, offset, size uint64) error {
	if err := d.begin(); err != nil || !d.shadowed(in) || size == 0 {
		return err
	}
	d.copy(span{ram: in.Mapped[offset:]}, span{name: uint32(in.Handle), offset: offset}, size)
	return d.end("reading a buffer")
}

func (d *Driver) shadowed(m driver.Memory) bool {
	return !d.can.bufferStorage && m.Handle < firstUnnamed
}
