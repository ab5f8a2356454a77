package memory

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// Shared is a device.Shared, which documents it. With the same type of Type, the two convert to each other.
type Shared[T ~uint32] struct {
	Type         T
	Handle       uintptr
	MemoryType   int
	Size, Offset uint64
	Dedicated    bool
}

// NewExternal checks how a program wants memory to be shared or extended. It returns nil for ordinary
// memory. from is what to import, or nil, and dedicated says whether there is an object to tie new memory to.
func NewExternal[T ~uint32](c *Core, export T, from *Shared[T], next uintptr, dedicated bool) (*driver.External, error) {
	if export == 0 && from == nil && next == 0 {
		return nil, nil
	}
	x := &driver.External{Type: driver.HandleType(export), Next: next, Dedicated: dedicated}
	switch {
	case export > T(driver.OpaqueWin32):
		return nil, Invalid("Export", "%d is not one of package device's handle types", export)
	case next != 0 && c.Info.API == driver.OpenGL:
		return nil, fmt.Errorf("OpenGL has no pNext for allocations: %w", errors.ErrUnsupported)
	case from == nil:
		return x, c.Info.CanShare(x.Type)
	case from.Type != T(driver.OpaqueFD) && from.Type != T(driver.OpaqueWin32):
		return nil, Invalid("import", "its Type, %d, is not one of package device's handle types", from.Type)
	}
	x.Type = driver.HandleType(from.Type)
	if err := c.Info.CanShare(x.Type); err != nil {
		return nil, err
	}
	switch {
	case from.MemoryType < 0 || from.MemoryType >= len(c.Info.Types):
		return nil, Invalid("import", "its MemoryType is %d, but the device has %d types", from.MemoryType, len(c.Info.Types))
	case from.Offset >= from.Size || from.Size > c.Info.Limits.MaxAllocationSize:
		return nil, Invalid("import", "its Size, %d, must be above its Offset, %d, and at most %d", from.Size, from.Offset, c.Info.Limits.MaxAllocationSize)
	case from.Dedicated && !dedicated:
		return nil, Invalid("import", "it is Dedicated, so the requirements must give the Buffer or Image")
	}
	x.Imported, x.Dedicated = true, from.Dedicated
	x.Handle, x.MemoryType, x.Size, x.Offset = from.Handle, from.MemoryType, from.Size, from.Offset
	return x, nil
}

// CheckImport returns why an object cannot lie in the memory that x imports, if it imports any.
func CheckImport(x *driver.External, needs *driver.Needs) error {
	const advice = "describe it as its exporter did, on the same GPU and driver"
	switch {
	case !x.Imported:
		return nil
	case needs.Size > x.Size-x.Offset, x.Dedicated && needs.Size != x.Size:
		return Invalid("import", "it has %d bytes from offset %d on, but the object takes %d; %s", x.Size-x.Offset, x.Offset, needs.Size, advice)
	case x.Offset%needs.Align != 0:
		return Invalid("import", "its Offset, %d, is not a multiple of the object's alignment, %d", x.Offset, needs.Align)
	case needs.Types>>x.MemoryType&1 == 0:
		return Invalid("import", "the object cannot be in memory type %d (allowed types %#b); %s", x.MemoryType, needs.Types, advice)
	case needs.RequiresDedicated && !x.Dedicated:
		return Invalid("import", "it is not Dedicated, which the object requires")
	}
	return nil
}

// Export returns a new handle on the block of a place, which is the caller's copy. It may unlock.
// A block that only a pNext chain can have made exportable gives the type of handle that the device has.
func Export[T ~uint32](c *Core, place alloc.Allocation) (s Shared[T], err error) {
	x := place.External()
	if x == nil || x.Imported {
		return s, Invalid("export", "its memory was not made with Export")
	}
	native := driver.OpaqueFD
	if c.Info.Shares&driver.OpaqueWin32 != 0 {
		native = driver.OpaqueWin32
	}
	mem, typ := place.Memory()
	handle := cmp.Or(x.Type, native)
	s = Shared[T]{Type: T(handle), MemoryType: typ, Size: place.BlockSize(), Offset: place.Offset(), Dedicated: x.Dedicated}
	if err = cmp.Or(c.Broken, c.Info.CanShare(handle)); err != nil {
		return Shared[T]{}, err
	}
	err = c.Unlocked(func() (err error) {
		s.Handle, err = c.Driver.(driver.Exporter).Export(mem, handle)
		return err
	})
	if err != nil {
		return Shared[T]{}, err
	}
	return s, nil
}
