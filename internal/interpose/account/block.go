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
	size      uint64
	dedicated bool
	tenants   map[*Object]bool
	bound     uint64 // the sum of their ranges, which may overlap
}

// binding is a range of a block. An image with planes has several.
type binding struct {
	in           *Object
	offset, size uint64
}

// NewBlock adds an allocation, and charges it.
func (p *Process) NewBlock(name string, heap *Heap, size uint64, dedicated bool, returns []uint64) *Object {
	d := Definition{Name: name, Category: "unbound", Spec: driver.Spec{Size: size}}
	o := p.add(d, returns, trace.Raw, trace.Where{Bytes: size, InVRAM: heap.DeviceLocal, Resident: true})
	p.blockID++
	o.block, o.charged = &block{id: p.blockID, heap: heap, size: size, dedicated: dedicated, tenants: map[*Object]bool{}}, size
	p.blocks[p.blockID] = o
	p.charge(heap.DeviceLocal, 0, size)
	return o
}

// Bind puts an object of NewUnbound in a range of one of NewBlock.
func (p *Process) Bind(o, in *Object, offset, size uint64) {
	b := in.block
	offset = min(offset, b.size)
	size = min(size, b.size-offset)
	o.ranges, b.tenants[o] = append(o.ranges, binding{in, offset, size}), true
	p.setBound(in, b.bound+size)
	p.place(o)
}

func (p *Process) setBound(in *Object, bound uint64) {
	b := in.block
	p.bound, b.bound, p.changed = p.bound+bound-b.bound, bound, true
	p.resource(in).Bytes = b.size - min(bound, b.size)
	p.registry.Placed(in.holder.Resource)
}

// place records where an object's ranges are.
func (p *Process) place(o *Object) {
	where := trace.Where{Resident: true}
	for _, r := range slices.Backward(o.ranges) {
		where.Bytes, where.Offset, where.Block, where.InVRAM = where.Bytes+r.size, r.offset, r.in.block.id, r.in.block.heap.DeviceLocal
	}
	p.resource(o).Where = where
	p.registry.Placed(o.holder.Resource)
}

func (p *Process) unbind(o *Object) {
	ranges := o.ranges
	if o.ranges = nil; len(ranges) > 0 {
		p.place(o)
	}
	for _, r := range ranges {
		delete(r.in.block.tenants, o)
		p.setBound(r.in, r.in.block.bound-r.size)
	}
}

// free leaves a block's tenants unbound: Vulkan lets them outlive it.
func (p *Process) free(o *Object) {
	for _, tenant := range oldestFirst(slices.Collect(maps.Keys(o.block.tenants))) {
		tenant.ranges = slices.DeleteFunc(tenant.ranges, func(r binding) bool { return r.in == o })
		p.place(tenant)
	}
	p.bound -= o.block.bound
	delete(p.blocks, o.block.id)
}

func oldestFirst(objects []*Object) []*Object {
	slices.SortFunc(objects, func(a, b *Object) int { return cmp.Compare(a.serial, b.serial) })
	return objects
}

// coverage returns how many of a block's bytes are bound, counting aliased ones once, and its largest gap.
func coverage(o *Object) (used, largestFree uint64) {
	var ranges []binding
	for tenant := range o.block.tenants {
		for _, r := range tenant.ranges {
			if r.in == o {
				ranges = append(ranges, r)
			}
		}
	}
	slices.SortFunc(ranges, func(a, b binding) int { return cmp.Compare(a.offset, b.offset) })
	var end uint64
	for _, r := range ranges {
		start := max(r.offset, end)
		largestFree, end = max(largestFree, start-end), max(start, r.offset+r.size)
		used += end - start
	}
	return used, max(largestFree, o.block.size-end)
}

func (b *Books) describeBlocks(s *report.Snapshot) {
	for _, h := range b.heaps {
		s.Heaps = append(s.Heaps, report.Heap{Size: h.size, DeviceLocal: h.DeviceLocal})
	}
	for _, id := range slices.Sorted(maps.Keys(b.blocks)) {
		o := b.blocks[id]
		i := slices.Index(b.heaps, o.block.heap)
		used, largestFree := coverage(o)
		s.Blocks = append(s.Blocks, report.Block{ID: id, Heap: i, Size: o.block.size, Used: used, Dedicated: o.block.dedicated})
		h := &s.Heaps[i]
		h.Blocks, h.Reserved, h.Used, h.LargestFree = h.Blocks+1, h.Reserved+o.block.size, h.Used+used, max(h.LargestFree, largestFree)
	}
	for i, h := range s.Heaps {
		if free := h.Reserved - h.Used; free > 0 {
			s.Heaps[i].Fragmentation = 1 - float64(h.LargestFree)/float64(free)
		}
	}
}
