package driver

import (
	"errors"
	"fmt"
)

// HandleType has the values of VkExternalMemoryHandleTypeFlagBits. Zero is memory that is not shared.
type HandleType uint8

// The kinds of handle by which memory is shared.
const (
	OpaqueFD    HandleType = 1
	OpaqueWin32 HandleType = 2
)

// Extension names the Vulkan extension that a type of handle needs.
func (t HandleType) Extension() string {
	if t == OpaqueWin32 {
		return "VK_KHR_external_memory_win32"
	}
	return "VK_KHR_external_memory_fd"
}

// CanShare returns why the device cannot export or import a type of handle, if so.
func (in *Info) CanShare(t HandleType) error {
	if t&^in.Shares == 0 {
		return nil
	}
	return fmt.Errorf("sharing memory needs Vulkan with %s, which is off on the %s device %q: %w", t.Extension(), in.API, in.Name, errors.ErrUnsupported)
}

// External is what sets a block apart from the driver's ordinary memory.
type External struct {
	// Type is the handle that the block can be exported as or, if Imported, is made from.
	Type     HandleType
	Imported bool
	// Dedicated says that the block is tied to one object. An import must agree with its export in this.
	Dedicated bool
	Next      uintptr // a chain for the pNext of VkMemoryAllocateInfo

	// These describe an import. The handle stays the program's, so a driver that would consume it takes a copy.
	Handle       uintptr
	MemoryType   int
	Size, Offset uint64 // of the whole block, and of the resource in it
}

// Exporter is a Driver whose Info has Shares. It is safe from any goroutine.
type Exporter interface {
	// Export returns a new handle on a block, which the caller must close.
	Export(Memory, HandleType) (uintptr, error)
}
