package alloc

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
)

// These need no lock once Create has succeeded, as a made block does not change.

// Mapped returns the allocation's bytes, or nil if the host cannot reach them.
func (al *Allocation) Mapped() []byte {
	if al.block.mem.Mapped == nil {
		return nil
	}
	start := al.Offset()
	return al.block.mem.Mapped[start : start+al.rng.Size : start+al.rng.Size]
}

// Map is Mapped for a host-visible block that may have to be mapped first. That lasts until each Map in it has been undone.
func (a *Allocator) Map(al *Allocation) (_ []byte, err error) {
	b := al.block
	if b.mem.Mapped != nil {
		return al.Mapped(), nil
	}
	mapper, ok := a.drv.(driver.Mapper)
	if !ok {
		return nil, fmt.Errorf("the device cannot map memory once it is made: %w", errors.ErrUnsupported)
	}
	b.making.Lock()
	defer b.making.Unlock()
	if b.view == nil {
		if b.view, err = mapper.Map(b.mem, b.size); err != nil {
			return nil, err
		}
	}
	b.maps.Add(1)
	start := al.Offset()
	return b.view[start : start+al.rng.Size], nil
}

// Unmap undoes a Map.
func (a *Allocator) Unmap(al *Allocation) {
	b := al.block
	b.making.Lock()
	defer b.making.Unlock()
	if b.view != nil && b.maps.Add(-1) == 0 {
		a.drv.(driver.Mapper).Unmap(b.mem)
		b.view = nil
	}
}

// ForgetMaps undoes some Maps and calls no driver, so the block stays mapped until a later Unmap, or its end.
func (al *Allocation) ForgetMaps(n int) { al.block.maps.Add(-int64(n)) }

// Visible reports whether the allocation can be mapped.
func (al *Allocation) Visible() bool { return al.block.list.flags&driver.HostVisible != 0 }

// Flush shows the device what the host wrote to a part of a mapped allocation.
func (a *Allocator) Flush(al *Allocation, offset, size uint64) error {
	if al.Coherent() || size == 0 {
		return nil
	}
	offset, size = wholeAtoms(al.Offset()+offset, size, a.info.Limits.Atom, al.block.size)
	return a.drv.Flush(al.block.mem, offset, size)
}

// Invalidate shows the host what the device wrote to a part of a mapped allocation.
func (a *Allocator) Invalidate(al *Allocation, offset, size uint64) error {
	if al.Coherent() || size == 0 {
		return nil
	}
	offset, size = wholeAtoms(al.Offset()+offset, size, a.info.Limits.Atom, al.block.size)
	return a.drv.Invalidate(al.block.mem, offset, size)
}

// Coherent reports whether the allocation needs no Flush or Invalidate.
func (al *Allocation) Coherent() bool { return al.block.list.flags&driver.HostCoherent != 0 }

// KeepBlock keeps the driver from freeing the allocation's block until LetBlockGo. It needs the lock.
// The trash waits for that, so the caller must not have discarded anything since it took the lock.
func (al *Allocation) KeepBlock() { al.block.kept.Add(1) }

// LetBlockGo ends a KeepBlock.
func (al *Allocation) LetBlockGo() { al.block.kept.Done() }

// wholeAtoms widens a range to atoms, but not past the end of its block.
func wholeAtoms(offset, size, atom, blockSize uint64) (start, length uint64) {
	start = offset / atom * atom
	return start, min(roundUp(offset+size, atom), blockSize) - start
}
