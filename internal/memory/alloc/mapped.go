package alloc

import "github.com/resmgr/resmgr/internal/driver"

// These need no lock once Create has succeeded, as a made block does not change.

// Mapped returns the allocation's bytes, or nil if the host cannot reach them.
func (al *Allocation) Mapped() []byte {
	if al.block.mem.Mapped == nil {
		return nil
	}
	start := al.Offset()
	return al.block.mem.Mapped[start : start+al.rng.Size : start+al.rng.Size]
}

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
