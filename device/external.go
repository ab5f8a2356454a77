package device

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// HandleType is how memory is shared with another process or API. It has
// the values of VkExternalMemoryHandleTypeFlagBits.
type HandleType uint32

// The types of handle. Each needs its extension among those of the Vulkan device.
const (
	OpaqueFD    HandleType = 0x1 // a file descriptor, with VK_KHR_external_memory_fd
	OpaqueWin32 HandleType = 0x2 // an NT handle, with VK_KHR_external_memory_win32
)

// Shared is exported memory, with all that it takes to import it on the same GPU and driver.
type Shared struct {
	Type HandleType
	// Handle is the file descriptor or the HANDLE. It is always the program's to close: each export
	// gives a new one, and an import neither keeps nor closes it. The memory lasts while any
	// handle, export or import of it does.
	Handle uintptr
	// MemoryType and Size are those of the whole VkDeviceMemory, and Offset is where the object starts in it.
	MemoryType   int
	Size, Offset uint64
	// Dedicated says that the memory was allocated for one object, and must be imported for one like it.
	Dedicated bool
}

// Export returns a new handle on the memory of an allocation that was made with Export, or in a pool that
// was. Whoever imports that has the whole block, and so a pool's other allocations in it too.
// It also serves memory that a VkExportMemoryAllocateInfo in AllocateNext has made exportable.
func (a *Allocator) Export(al Allocation) (Shared, error) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	place, _, err := c.Raw(al.handle())
	if err != nil {
		return Shared{}, fmt.Errorf("export: %w", err)
	}
	s, err := memory.Export[HandleType](c, *place)
	return Shared(s), err
}

func (o *AllocOptions) external() bool {
	return o.Export != 0 || o.Import != nil || o.AllocateNext != 0
}

// setExternal completes a request for memory that is exported, imported or has a pNext.
func (o *AllocOptions) setExternal(c *memory.Core, req *alloc.Request, hasObject bool) error {
	switch {
	case o.Pool != nil:
		return memory.Invalid("Pool", "Export, Import and AllocateNext are for a block of its own; give the pool its own Export or AllocateNext")
	case o.Movable:
		return memory.Invalid("Movable", "memory with Export, Import or AllocateNext cannot move")
	case o.Export != 0 && o.Import != nil:
		return memory.Invalid("Export", "imported memory cannot be exported again; pass on its handle")
	}
	x, err := memory.NewExternal(c, o.Export, (*memory.Shared[HandleType])(o.Import), o.AllocateNext, hasObject)
	if err != nil {
		return err
	}
	if err := memory.CheckImport(x, &req.Needs); err != nil {
		return err
	}
	req.SetExternal(x)
	return nil
}
