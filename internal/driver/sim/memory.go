package sim

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
)

// A block is one allocation.
type block struct {
	content
	size       uint64
	memoryType int
	dedicated  bool
	mapped     bool
	address    uint64
	bound      *object   // the root of the tree of its objects, but for
	aliased    []*object // those that may overlap
	lastUse    serials   // of the last submits that refer to it
}

// tenant returns one of the block's objects, or nil.
func (b *block) tenant() *object {
	if len(b.aliased) > 0 {
		return b.aliased[0]
	}
	return b.bound
}

var errNoBlock = errors.New("the memory is freed, or was never this device's")

// Allocate implements driver.Driver.
func (d *Driver) Allocate(req driver.Request) (m driver.Memory, err error) {
	err = d.locked("Allocate", func() error {
		m, err = d.allocate("Allocate", req)
		return err
	})
	return m, err
}

func (d *Driver) allocate(call string, req driver.Request) (driver.Memory, error) {
	if err := d.checkRequest(req); err != nil {
		return driver.Memory{}, d.refuse(call, err)
	}
	t := d.info.Types[req.Type]
	taken := d.taken(req.Size)
	if size := d.info.Heaps[t.Heap].Size; !d.info.Boundless && taken > size-d.used[t.Heap] {
		return driver.Memory{}, fmt.Errorf("%w: heap %d has %d of %d bytes left, and %d were asked for",
			driver.ErrOutOfMemory, t.Heap, size-d.used[t.Heap], size, taken)
	}
	var c content
	if req.Map {
		// With no content there is no second copy for the mapping to differ from.
		if err := c.mapHost(req.Size, t.Flags&driver.HostCoherent != 0 || d.noContent); err != nil {
			return driver.Memory{}, fmt.Errorf("%w: %w", driver.ErrOutOfMemory, err)
		}
	}
	handle, b := d.blocks.add()
	*b = block{content: c, size: req.Size, memoryType: req.Type, dedicated: req.For.Handle != 0, mapped: req.Map, address: d.addresses + addressAlign}
	d.addresses = b.address + roundUp(req.Size, addressAlign)
	d.used[t.Heap] += taken
	return driver.Memory{Handle: handle, Mapped: c.host}, nil
}

// taken is what an allocation takes of its heap.
func (d *Driver) taken(size uint64) uint64 { return roundUp(size, max(d.info.AllocationUnit, 1)) }

func (d *Driver) checkRequest(req driver.Request) error {
	if req.Type < 0 || req.Type >= len(d.info.Types) {
		return fmt.Errorf("there is no memory type %d", req.Type)
	}
	t, limits := d.info.Types[req.Type], d.info.Limits
	switch {
	case req.Size == 0:
		return errors.New("the size is zero")
	case !(req.Priority >= 0 && req.Priority <= 1):
		return fmt.Errorf("the priority, %v, is not from 0 to 1", req.Priority)
	case req.For.Handle == 0 && req.For != driver.Object{}:
		return errors.New("the memory is dedicated to an object with no handle")
	case t.Flags&(protected|amd) != 0 && !d.everyType:
		return fmt.Errorf("memory type %d needs a device feature that is not enabled", req.Type)
	case req.Map && t.Flags&visible == 0:
		return fmt.Errorf("memory type %d is not host-visible, so it cannot be mapped", req.Type)
	case req.Size > limits.MaxAllocationSize:
		return fmt.Errorf("%d bytes is over maxMemoryAllocationSize, %d", req.Size, limits.MaxAllocationSize)
	case d.info.Boundless:
		return nil
	case req.Size > d.info.Heaps[t.Heap].Size:
		return fmt.Errorf("%d bytes is more than all of heap %d", req.Size, t.Heap)
	case uint64(d.blocks.len()) >= limits.MaxAllocations:
		return fmt.Errorf("maxMemoryAllocationCount, %d, is reached", limits.MaxAllocations)
	}
	return nil
}

// Free implements driver.Driver. A block that it refuses stays, since objects or operations point to it.
func (d *Driver) Free(m driver.Memory) {
	_ = d.locked("Free", func() error {
		b := d.blocks.get(m.Handle)
		switch {
		case b == nil:
			return d.refuse("Free", errNoBlock)
		case b.tenant() != nil:
			return d.refuse("Free", fmt.Errorf("the memory still holds %s", b.tenant()))
		case d.unfinished(&b.lastUse) != "":
			return d.refuse("Free", fmt.Errorf("the memory is in use by %s, which is not complete", d.unfinished(&b.lastUse)))
		}
		d.used[d.info.Types[b.memoryType].Heap] -= d.taken(b.size)
		b.release()
		d.blocks.remove(m.Handle)
		return nil
	})
}

// Map implements driver.Mapper.
func (d *Driver) Map(m driver.Memory, size uint64) (bytes []byte, err error) {
	err = d.locked("Map", func() error {
		b := d.blocks.get(m.Handle)
		if b == nil {
			return d.refuse("Map", errNoBlock)
		}
		flags := d.info.Types[b.memoryType].Flags
		if b.mapped || size != b.size || flags&visible == 0 {
			return d.refuse("Map", errors.New("the memory is mapped already, is not host-visible, or has another size"))
		}
		if b.host == nil {
			paged, mapped := b.content, content{pages: b.pages}
			if err := mapped.mapHost(size, flags&driver.HostCoherent != 0 || d.noContent); err != nil {
				return fmt.Errorf("%w: %w", driver.ErrOutOfMemory, err)
			}
			if b.content = mapped; b.direct {
				paged.read(0, b.host)
				b.pages = nil
			}
		}
		b.mapped, bytes = true, b.host
		return nil
	})
	return bytes, err
}

// Unmap implements driver.Mapper.
func (d *Driver) Unmap(m driver.Memory) {
	_ = d.locked("Unmap", func() error {
		b := d.blocks.get(m.Handle)
		if b == nil || !b.mapped {
			return d.refuse("Unmap", errors.New("the memory is not mapped"))
		}
		b.mapped = false
		return nil
	})
}

// Budgets implements driver.Driver. A layout has none; a test sets them on a drivertest.Spy.
func (d *Driver) Budgets(heaps []driver.HeapBudget) bool {
	_ = d.locked("Budgets", func() error {
		if len(heaps) != len(d.info.Heaps) {
			return d.refuse("Budgets", fmt.Errorf("there are %d heaps, not %d", len(d.info.Heaps), len(heaps)))
		}
		return nil
	})
	return false
}

// Flush implements driver.Driver.
func (d *Driver) Flush(in driver.Memory, offset, size uint64) error {
	return d.sync("Flush", in, offset, size, (*content).write)
}

// Invalidate implements driver.Driver.
func (d *Driver) Invalidate(in driver.Memory, offset, size uint64) error {
	return d.sync("Invalidate", in, offset, size, (*content).read)
}

func (d *Driver) sync(call string, in driver.Memory, offset, size uint64, move func(*content, uint64, []byte)) error {
	return d.locked(call, func() error {
		b := d.blocks.get(in.Handle)
		if err := d.checkSync(b, offset, size); err != nil {
			return d.refuse(call, err)
		}
		if !b.direct {
			move(&b.content, offset, b.host[offset:offset+size])
		}
		return nil
	})
}

func (d *Driver) checkSync(b *block, offset, size uint64) error {
	switch atom := d.info.Limits.Atom; {
	case b == nil:
		return errNoBlock
	case !b.mapped:
		return errors.New("the memory is not mapped")
	case d.info.Types[b.memoryType].Flags&driver.HostCoherent != 0:
		return errors.New("the memory is coherent")
	case size == 0 || !within(offset, size, b.size):
		return fmt.Errorf("%d bytes at %d is not a range in memory of %d", size, offset, b.size)
	case offset%atom != 0 || size%atom != 0 && offset+size != b.size:
		return fmt.Errorf("%d bytes at %d are not whole atoms of %d", size, offset, atom)
	}
	return nil
}
