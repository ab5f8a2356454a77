package memory

import (
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

// What Poison writes to new memory, to freed memory and to margins.
const newByte, freedByte, marginByte = 0xdc, 0xef, 0xa5

func fill(bytes []byte, with byte) {
	for i := range bytes {
		bytes[i] = with
	}
}

// inspect passes the bytes and the margin of a handle's memory to visit, if the host can reach them. It may unlock.
// The margin is empty unless the memory is coherent, since reading it would otherwise lose writes that await a Flush.
func (c *Core) inspect(h registry.Handle, flush bool, visit func(bytes, margin []byte) error) error {
	r, size, err := c.usableRaw(h)
	if err != nil || !r.place.Visible() {
		return err
	}
	if x := r.place.External(); x != nil && x.Imported { // the content is another's
		return nil
	}
	end := size
	if !r.place.Dedicated() && r.place.Coherent() {
		end += c.Alloc.Margin()
	}
	holder, _ := c.Registry.Get(h)
	name := holder.Name
	err = c.withPlace(r, func(place *alloc.Allocation) error {
		bytes, err := c.Alloc.Map(place)
		if err != nil {
			return err
		}
		defer c.Alloc.Unmap(place)
		if err = visit(bytes[:size], bytes[size:end]); flush {
			return errors.Join(err, c.Alloc.Flush(place, 0, size))
		}
		return err
	})
	if err != nil {
		return About(report.Memory, name, err)
	}
	return nil
}

func checkMargin(bytes, margin []byte) error {
	if i := slices.IndexFunc(margin, func(b byte) bool { return b != marginByte }); i >= 0 {
		return fmt.Errorf("%w: it has %d bytes, and the byte at offset %d has changed", ErrCorrupted, len(bytes), len(bytes)+i)
	}
	return nil
}

// poisonNew fills memory that the program has yet to get, or frees it if that fails. It may unlock.
func (c *Core) poisonNew(h registry.Handle) error {
	if !c.Poison {
		return nil
	}
	err := c.inspect(h, true, func(bytes, margin []byte) error {
		fill(bytes, newByte)
		fill(margin, marginByte)
		return nil
	})
	holder, gone := c.rawHolder(h)
	if gone != nil {
		return gone
	}
	if err != nil {
		c.freeRaw(holder)
		return err
	}
	c.raw[holder.Resource].guarded = true
	return nil
}

// poisonOld fills memory that is about to be freed, and returns an error if its margin has changed. It may unlock.
func (c *Core) poisonOld(h registry.Handle) error {
	c.unguard(h)
	err := c.inspect(h, true, func(bytes, margin []byte) error {
		fill(bytes, freedByte)
		return checkMargin(bytes, margin)
	})
	if errors.Is(err, ErrCorrupted) {
		return err
	}
	return nil // memory that cannot be mapped must still be freed
}

func (c *Core) unguard(h registry.Handle) {
	if r, _, err := c.usableRaw(h); err == nil {
		r.guarded = false
	}
}

// CheckMargins returns an error for each margin that has changed. It may unlock.
func (c *Core) CheckMargins() (err error) {
	if !c.Poison || c.Alloc.Margin() == 0 {
		return fmt.Errorf("margins are guarded only with the options Margin and Poison: %w", errors.ErrUnsupported)
	}
	var all []registry.Handle
	for id := range c.Registry.Live {
		if c.raw[id].guarded {
			all = append(all, c.Registry.First(id))
		}
	}
	for _, h := range all {
		found := c.inspect(h, false, checkMargin)
		// What was freed or moved meanwhile may be another's by now.
		if r, _, gone := c.usableRaw(h); gone == nil && r.guarded {
			err = errors.Join(err, found)
		} else if gone != nil && !errors.Is(gone, handles.ErrStaleHandle) {
			return gone
		}
	}
	return err
}
