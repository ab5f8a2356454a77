package memory

import (
	"cmp"
	"math"

	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// wholeSize is the size that reaches the end of any memory.
const wholeSize = math.MaxUint64

// usableRaw returns the record and size of a handle's memory, if the driver may still be asked about it.
func (c *Core) usableRaw(h registry.Handle) (*raw, uint64, error) {
	holder, err := c.rawHolder(h)
	if err = cmp.Or(err, c.Broken); err != nil {
		return nil, 0, err
	}
	return &c.raw[holder.Resource], c.Registry.Resource(holder.Resource).Spec.Size, nil
}

// withPlace gives a copy of a place to a call of the driver, and keeps its block meanwhile. It may unlock.
func (c *Core) withPlace(r *raw, call func(*alloc.Allocation) error) error {
	held := r.place // the table may move once the lock is released
	held.KeepBlock()
	return c.Unlocked(func() error {
		defer held.LetBlockGo()
		return call(&held)
	})
}

// MapRaw returns the bytes of a handle's memory. It may unlock.
func (c *Core) MapRaw(h registry.Handle) (bytes []byte, err error) {
	r, size, err := c.usableRaw(h)
	if err != nil {
		return nil, err
	}
	if !r.place.Visible() {
		return nil, Invalid("allocation", "its memory type is not HostVisible")
	}
	err = c.withPlace(r, func(place *alloc.Allocation) (err error) {
		bytes, err = c.Alloc.Map(place)
		return err
	})
	if err == nil {
		r, _, err = c.usableRaw(h)
	}
	if err != nil {
		return nil, err
	}
	r.maps++
	return bytes[:size:size], nil
}

// UnmapRaw undoes a MapRaw. It may unlock.
func (c *Core) UnmapRaw(h registry.Handle) error {
	r, _, err := c.usableRaw(h)
	if err != nil {
		return err
	}
	if r.maps == 0 {
		return Invalid("allocation", "it has no Map to undo")
	}
	r.maps--
	return c.withPlace(r, func(place *alloc.Allocation) error {
		c.Alloc.Unmap(place)
		return nil
	})
}

// SyncRaw flushes or invalidates a part of a handle's memory. It may unlock.
func (c *Core) SyncRaw(h registry.Handle, offset, size uint64, flush bool) error {
	r, length, err := c.usableRaw(h)
	if size == wholeSize && offset <= length {
		size = length - offset
	}
	switch {
	case err != nil:
		return err
	case r.place.Mapped() == nil && r.maps == 0:
		return Invalid("allocation", "it is not mapped")
	case offset > length || size > length-offset:
		return Invalid("range", "%d bytes at offset %d reach outside the allocation's %d", size, offset, length)
	}
	return c.withPlace(r, func(place *alloc.Allocation) error {
		if flush {
			return c.Alloc.Flush(place, offset, size)
		}
		return c.Alloc.Invalidate(place, offset, size)
	})
}
