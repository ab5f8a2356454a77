package device

import (
	"cmp"

	"github.com/resmgr/resmgr/internal/memory"
)

// Map returns the bytes of a HostVisible allocation, for an Allocator that is Unmapped; on any
// other they are al.Mapped. They are good until each Map of it has had an Unmap, or it is freed.
func (a *Allocator) Map(al Allocation) ([]byte, error) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	return c.MapRaw(al.handle())
}

// Unmap undoes one Map.
func (a *Allocator) Unmap(al Allocation) error {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	return c.UnmapRaw(al.handle())
}

// WholeSize is the size of a flush that reaches the end of the allocation.
const WholeSize uint64 = memory.WholeSize

// Flush shows the device what the host wrote to size bytes at an offset in
// a mapped allocation. It does nothing if the memory is HostCoherent.
func (a *Allocator) Flush(al Allocation, offset, size uint64) error {
	return a.sync(true, Span{al.ID, offset, size})
}

// Invalidate is Flush the other way: it shows the host what the device wrote.
func (a *Allocator) Invalidate(al Allocation, offset, size uint64) error {
	return a.sync(false, Span{al.ID, offset, size})
}

// Span is a part of an allocation.
type Span struct {
	Of           ID
	Offset, Size uint64
}

// FlushAll is Flush for each span. It goes on after an error, and returns the first.
func (a *Allocator) FlushAll(spans ...Span) error { return a.sync(true, spans...) }

// InvalidateAll is likewise Invalidate for each.
func (a *Allocator) InvalidateAll(spans ...Span) error { return a.sync(false, spans...) }

func (a *Allocator) sync(flush bool, spans ...Span) (err error) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	for _, s := range spans {
		err = cmp.Or(err, c.SyncRaw(s.Of.handle, s.Offset, s.Size, flush))
	}
	return err
}

// CheckMargins gives ErrCorrupted, and the name, for each allocation whose margin has been
// written to. It needs the options Margin and Poison.
func (a *Allocator) CheckMargins() error {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if c.Broken != nil {
		return c.Broken
	}
	return c.CheckMargins()
}
