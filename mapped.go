package resmgr

import (
	"slices"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// Mapped returns the bytes of a buffer that was made with an Access. They are good until the
// buffer is released, resized or replaced, or the Manager closed. The GPU uses the very same
// memory, so keep off the ranges that frames in flight use.
//
// A Pending buffer has no memory yet, and gives ErrPending. On OpenGL each new
// one is so until the render thread's next BeginFrame, Flush, or Use of it.
func (m *Manager) Mapped(b Buffer) ([]byte, error) { return m.engine.Mapped(b.buffer) }

// FlushMapped shows the GPU what the host wrote to a range of Mapped. Call it before you submit the
// work that reads the range. It does nothing on coherent memory; on other memory it
// takes in the whole atoms, of up to 256 bytes, that the range touches.
func (m *Manager) FlushMapped(b Buffer, offset, size uint64) error {
	return m.engine.SyncMapped(b.buffer, offset, size, true)
}

// InvalidateMapped is FlushMapped the other way: it shows the host what finished work of the GPU wrote.
func (m *Manager) InvalidateMapped(b Buffer, offset, size uint64) error {
	return m.engine.SyncMapped(b.buffer, offset, size, false)
}

var accesses = [...]alloc.Intent{device.GPUOnly: alloc.GPUOnly, device.Upload: alloc.Upload, device.Readback: alloc.Readback, device.Dynamic: alloc.Dynamic}

func accessOf(t engine.Traits) device.Access {
	return device.Access(slices.Index(accesses[:], t.Access))
}

func (d *BufferDesc) prepareMapping(t *engine.Traits) error {
	switch {
	case int(d.Access) >= len(accesses):
		return invalid("Access", "a buffer's is GPUOnly, Upload, Readback or Dynamic, not %d", d.Access)
	case d.Access != device.GPUOnly && (t.Immutable || t.Movable):
		return invalid("Access", "a mapped buffer cannot be Immutable, Movable or Evictable")
	}
	t.Access = accesses[d.Access]
	return nil
}
