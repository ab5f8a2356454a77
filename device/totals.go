package device

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/internal/memory"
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

// Block is one VkDeviceMemory.
type Block struct {
	Memory, Size uint64
	Type         int
	Dedicated    bool
	Allocations  []Allocation // by offset
}

func blockOf(b alloc.BlockInfo) Block {
	return Block{Memory: b.Memory, Size: b.Size, Type: b.Type, Dedicated: b.Dedicated}
}

// Blocks lists the blocks of a pool or, if that is nil, those in no pool, oldest first.
// It visits every allocation, as Snapshot does.
func (a *Allocator) Blocks(pool *Pool) ([]Block, error) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	in, err := (*memory.Pool)(pool).In(c)
	if err = cmp.Or(c.Bindable(), err); err != nil {
		return nil, err
	}
	held := map[uint64][]Allocation{}
	for _, h := range c.RawIn(in) {
		al := describe(c, h)
		held[al.Memory] = append(held[al.Memory], al)
	}
	var blocks []Block
	for _, info := range c.Alloc.BlocksOf(in) {
		b := blockOf(info)
		b.Allocations = held[b.Memory]
		slices.SortFunc(b.Allocations, func(x, y Allocation) int { return cmp.Compare(x.Offset, y.Offset) })
		blocks = append(blocks, b)
	}
	return blocks, nil
}
