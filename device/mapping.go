package device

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

// Flush shows the device what the host wrote to size bytes at an offset in a mapped allocation.
// A size of VK_WHOLE_SIZE reaches to its end. It does nothing if the memory is HostCoherent.
func (a *Allocator) Flush(al Allocation, offset, size uint64) error {
	return a.sync(al.ID, offset, size, true)
}

// Invalidate is Flush the other way: it shows the host what the device wrote.
func (a *Allocator) Invalidate(al Allocation, offset, size uint64) error {
	return a.sync(al.ID, offset, size, false)
}

func (a *Allocator) sync(id ID, offset, size uint64, flush bool) error {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	return c.SyncRaw(id.handle, offset, size, flush)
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
