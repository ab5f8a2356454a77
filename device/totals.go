package device

import (
	"slices"

	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// Totals sums some blocks, dedicated and empty ones too, and the Allocator's allocations in them.
// A Manager's resources are not among those allocations, though their blocks are counted.
type Totals struct {
	Blocks, Allocations int
	// BlockBytes is what the driver was asked for, and Bytes the sum of the allocations' Sizes.
	BlockBytes, Bytes uint64
}

// Totals sums each memory type and each heap, with their pools. It is cheap enough for every frame.
func (a *Allocator) Totals() (types, heaps []Totals) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	if c.Alloc == nil {
		return nil, nil
	}
	byType, byHeap := c.Alloc.Totals()
	all := make([]Totals, len(byType)+len(byHeap))
	for i, t := range slices.Concat(byType, byHeap) {
		all[i] = Totals(t)
	}
	return slices.Clip(all[:len(byType)]), all[len(byType):]
}

// Totals sums the pool, as cheaply.
func (p *Pool) Totals() (sum Totals) {
	p.locked(func(pool *alloc.Pool) { sum = Totals(pool.Totals()) })
	return sum
}

// Block is one VkDeviceMemory, as OnBlock is told of it.
type Block struct {
	_ [0]func() // not comparable, so that it can gain any field

	Memory, Size uint64
	Type         int
	Dedicated    bool
}

func blockOf(b alloc.BlockInfo) Block {
	return Block{Memory: b.Memory, Size: b.Size, Type: b.Type, Dedicated: b.Dedicated}
}
