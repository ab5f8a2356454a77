package alloc

// Tally counts things and their bytes. In a difference between two, both may have wrapped below zero.
type Tally struct {
	Count int
	Bytes uint64
}

// Add counts one more.
func (t *Tally) Add(bytes uint64) { t.Count, t.Bytes = t.Count+1, t.Bytes+bytes }

// Remove undoes Add.
func (t *Tally) Remove(bytes uint64) { t.Count, t.Bytes = t.Count-1, t.Bytes-bytes }

// Raw returns the count of the program's own allocations that al belongs in, by the sizes that were asked for.
func (al *Allocation) Raw() *Tally { return &al.block.list.raw }

// Totals is a device.Totals, which documents it.
type Totals struct {
	Blocks, Allocations int
	BlockBytes, Bytes   uint64
}

func (t *Totals) add(l *list) {
	t.Blocks, t.BlockBytes = t.Blocks+len(l.blocks)+l.alone.Count, t.BlockBytes+l.size+l.alone.Bytes
	t.Allocations, t.Bytes = t.Allocations+l.raw.Count, t.Bytes+l.raw.Bytes
}

// Totals sums the blocks of each memory type and of each heap.
func (a *Allocator) Totals() (types, heaps []Totals) {
	types, heaps = make([]Totals, len(a.info.Types)), make([]Totals, len(a.heaps))
	for _, l := range a.lists {
		a.settleLoans(l)
		types[l.typ].add(l)
		heaps[l.heapIndex].add(l)
	}
	return types, heaps
}

// Totals sums the pool's blocks.
func (p *Pool) Totals() (sum Totals) {
	sum.add(p.list)
	return sum
}

// BlockInfo is a block as the driver knows it.
type BlockInfo struct {
	Memory, Size uint64
	Type         int
	Dedicated    bool
}

func (b *Block) describe() BlockInfo {
	return BlockInfo{Memory: b.mem.Handle, Size: b.size, Type: b.list.typ, Dedicated: b.ranges == nil}
}
