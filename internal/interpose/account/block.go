package account

import (
	"cmp"
	"maps"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// block is an allocation from the driver. It is charged whole, and its own row has only the bytes that
// nothing is bound to, so that the rows add up to the charge.
type block struct {
	id        uint32
	heap      *Heap
	dedicated bool
	stirred   bool
	tenants   map[*Object]int // with the number of their ranges here
	coverage
	slackness
}

// binding is a range of a block. An image with planes has several, and a sparse object one for each page.
type binding struct {
	in           *Object // nil if the block has been freed, which leaves the size
	offset, size uint64
}

// NewBlock adds an allocation, and charges it.
func (p *Process) NewBlock(name string, heap *Heap, size uint64, dedicated bool, returns []uint64) *Object {
	d := Definition{Name: name, Category: "unbound", Spec: driver.Spec{Size: size}}
	o := p.add(d, returns, trace.Raw, trace.Where{Bytes: size, InVRAM: heap.DeviceLocal, Resident: true})
	p.blockID++
	o.block = &block{id: p.blockID, heap: heap, coverage: coverage{size: size}, dedicated: dedicated, tenants: map[*Object]int{}}
	p.timeSlack(o.block)
	p.blocks[p.blockID] = o
	p.stir(o.block)
	p.charge(heap.DeviceLocal, 0, size)
	return o
}

// Bind puts an object of NewUnbound in a range of one of NewBlock.
func (p *Process) Bind(o, in *Object, offset, size uint64) {
	p.BindAs(o, len(o.ranges), in, offset, size)
}

// BindAs is Bind for a range with a number: the next, or one that Unbind has taken.
func (p *Process) BindAs(o *Object, slot int, in *Object, offset, size uint64) {
	b := in.block
	offset = min(offset, b.size)
	r := binding{in, offset, min(size, b.size-offset)}
	if slot == len(o.ranges) {
		o.ranges = append(o.ranges, r)
	}
	o.ranges[slot] = r
	p.cover(o, r, 1)
	b.noteBound(p.madeAt(o))
}

// Unbind takes one of an object's ranges out of its block.
func (p *Process) Unbind(o *Object, slot int) {
	p.notePeak(false)
	p.unbindRange(o, slot)
}

func (p *Process) unbindRange(o *Object, slot int) {
	if r := o.ranges[slot]; r.in != nil {
		p.cover(o, r, -1)
	}
	o.ranges[slot] = binding{}
}

func (p *Process) unbind(o *Object) {
	for slot := range o.ranges {
		p.unbindRange(o, slot)
	}
}

// cover enters a range in the rows of its block and its object, or with a change of -1 takes it out.
func (p *Process) cover(o *Object, r binding, change int) {
	b, where := r.in.block, &p.resource(o).Where
	p.reportSlack(r.in)
	b.add(r.offset, r.size, change)
	p.timeSlack(b)
	p.stir(b)
	if b.tenants[o] += change; b.tenants[o] == 0 {
		delete(b.tenants, o)
	}
	if change < 0 {
		p.bound, where.Bytes = p.bound-r.size, where.Bytes-r.size
	} else {
		p.bound, where.Bytes = p.bound+r.size, where.Bytes+r.size
	}
	switch {
	case where.Bytes == 0:
		*where = trace.Where{Resident: true}
	case change > 0 && where.Block == 0:
		where.Offset, where.Block, where.InVRAM = r.offset, b.id, b.heap.DeviceLocal
	case change < 0 && where.Block == b.id && b.tenants[o] == 0:
		where.Offset, where.Block = 0, 0
	}
	p.resource(r.in).Bytes, p.changed = b.size-b.used, true
	p.registry.Placed(r.in.holder.Resource)
	p.registry.Placed(o.holder.Resource)
}

// Aliased reports whether an object shares any of its memory with another.
func (p *Process) Aliased(o *Object) bool {
	return slices.ContainsFunc(o.ranges, func(r binding) bool { return r.in != nil && r.in.block.shared(r.offset, r.size) })
}

// free leaves a block's tenants unbound: Vulkan lets them outlive it.
func (p *Process) free(o *Object) {
	p.reportSlack(o)
	tenants := slices.AppendSeq(make([]*Object, 0, len(o.block.tenants)), maps.Keys(o.block.tenants))
	for _, tenant := range oldestFirst(tenants) {
		for i, r := range tenant.ranges {
			if r.in == o {
				p.cover(tenant, r, -1)
				tenant.ranges[i].in = nil
			}
		}
	}
	o.block.tenants = nil
	delete(p.blocks, o.block.id)
	p.stir(o.block)
}

// stir notes for the trace that a block has come, changed or gone.
func (b *Books) stir(k *block) {
	if b.registry.Recording() && !k.stirred {
		k.stirred, b.stirred = true, append(b.stirred, k)
	}
}

func (b *Books) stateOf(k *block) trace.BlockState {
	row := report.Block{ID: k.id, Heap: slices.Index(b.heaps, k.heap), Size: k.size, Used: k.used, Dedicated: k.dedicated}
	return trace.BlockState{Block: row, Taken: k.used, LargestFree: k.largestGap()}
}

// bytes returns what an object takes, or took until its memory was freed.
func (p *Process) bytes(o *Object) uint64 {
	n := p.charged(o)
	for _, r := range o.ranges {
		n += r.size
	}
	return n
}

func oldestFirst(objects []*Object) []*Object {
	slices.SortFunc(objects, func(a, b *Object) int { return cmp.Compare(a.serial, b.serial) })
	return objects
}

func (b *Books) describeBlocks(s *report.Snapshot) {
	for _, h := range b.heaps {
		s.Heaps = append(s.Heaps, report.Heap{Size: h.size, DeviceLocal: h.DeviceLocal})
	}
	for _, id := range slices.Sorted(maps.Keys(b.blocks)) {
		k := b.stateOf(b.blocks[id].block)
		s.Blocks = append(s.Blocks, k.Block)
		h := &s.Heaps[k.Heap]
		h.Blocks, h.Reserved, h.Used, h.LargestFree = h.Blocks+1, h.Reserved+k.Size, h.Used+k.Used, max(h.LargestFree, k.LargestFree)
	}
	for i, h := range s.Heaps {
		if free := h.Reserved - h.Used; free > 0 {
			s.Heaps[i].Fragmentation = 1 - float64(h.LargestFree)/float64(free)
		}
	}
}
