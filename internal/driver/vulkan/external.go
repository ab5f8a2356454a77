//go:build cgo

package vulkan

import (
	"sync"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

var _ driver.Exporter = (*Driver)(nil)

// win32Handles has the handle of each block that was exported as one, since Vulkan gives that only once.
type win32Handles struct {
	mu sync.Mutex
	of map[uint64]uintptr
}

// shares returns the types of handle whose extensions are enabled.
func (h *Handles) shares() (types driver.HandleType) {
	for _, t := range [...]driver.HandleType{driver.OpaqueFD, driver.OpaqueWin32} {
		if h.enabled(t.Extension()) {
			types |= t
		}
	}
	return types
}

// sharedNeeds is Needs for a resource whose memory is exported or imported, given what it would need otherwise.
func (d *Driver) sharedNeeds(spec *driver.Spec, unshared driver.Needs) (driver.Needs, error) {
	var r vk.Resource
	d.describe(spec, &r)
	if !d.config.GPU.CanShare(&r) {
		return driver.Needs{}, unsupported("%s cannot share the memory of a resource of this format, shape and usage by %s", d.info.Name, spec.Shared.Extension())
	}
	needs, err := d.ask(&r)
	needs.Align = max(needs.Align, unshared.Align)
	return needs, err
}

// Export returns a new handle on a block.
func (d *Driver) Export(mem driver.Memory, t driver.HandleType) (handle uintptr, err error) {
	if t == driver.OpaqueWin32 {
		handle, err = d.exportWin32(mem.Handle)
	} else {
		handle, err = d.config.GPU.Export(d.device, mem.Handle, t)
	}
	return handle, d.fail("exporting memory", err)
}

func (d *Driver) exportWin32(memory uint64) (_ uintptr, err error) {
	w := &d.win32
	w.mu.Lock()
	defer w.mu.Unlock()
	kept, ok := w.of[memory]
	if !ok {
		if kept, err = d.config.GPU.Export(d.device, memory, driver.OpaqueWin32); err != nil {
			return 0, err
		}
		if w.of == nil {
			w.of = map[uint64]uintptr{}
		}
		w.of[memory] = kept
	}
	return vk.CopyHandle(kept)
}

// forget closes the handle of a block that is about to be freed, if it has one.
func (w *win32Handles) forget(memory uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if kept, ok := w.of[memory]; ok {
		vk.CloseHandle(kept)
		delete(w.of, memory)
	}
}

// passExternal records the operations of one kind, which is OpHandOver or OpTakeOver.
func (d *Driver) passExternal(rec vk.Recorder, ops []driver.Op, kind driver.OpKind) {
	for i := range ops {
		if op := &ops[i]; op.Kind == kind {
			var aspect uint32
			if op.Dst.Texture {
				aspect = aspects(op.Spec.Format)
			}
			rec.PassExternal(op.Dst, aspect, d.config.Handles.QueueFamily, kind == driver.OpHandOver)
		}
	}
}
