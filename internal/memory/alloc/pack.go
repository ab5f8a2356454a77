package alloc

import (
	"cmp"
	"slices"
)

// Packing is an order of blocks, the fullest first. It only ever grows at its end, and ranges
// move only toward its start, so their moves come to an end. The zero value has no blocks.
type Packing struct {
	blocks []*Block
	rank   map[*Block]int
}

// Extend adds the shared blocks that it lacks, of a pool or, if that is nil, of no pool.
func (k *Packing) Extend(a *Allocator, p *Pool) {
	known := len(k.blocks)
	for _, b := range a.blocks {
		if _, has := k.rank[b]; !has && b.made && b.ranges != nil && b.list.pool == p {
			k.blocks = append(k.blocks, b)
		}
	}
	slices.SortFunc(k.blocks[known:], func(x, y *Block) int { return cmp.Or(cmp.Compare(y.used, x.used), cmp.Compare(x.id, y.id)) })
	if k.rank == nil {
		k.rank = map[*Block]int{}
	}
	for i := known; i < len(k.blocks); i++ {
		k.rank[k.blocks[i]] = i
	}
}

// Rank returns where an allocation's block is in the order. It reports false if that is
// not among them, or if NextMove has given the allocation and its move is open.
func (k *Packing) Rank(al *Allocation) (rank int, ok bool) {
	rank, ok = k.rank[al.block]
	return rank, ok && (al.block.list.class == Fixed || al.owner != 0 || al.stays)
}

// PlaceEarlier finds a Ready place for a copy of from, in an earlier block that is in use or lower in its own.
func (k *Packing) PlaceEarlier(a *Allocator, to, from *Allocation, req *Request) bool {
	l := from.block.list
	size, align := a.pad(l, req, l.pool == nil && a.info.Limits.Granularity > maxPaddedPage)
	if l.pool != nil {
		_, align = Pad(0, align, max(l.pool.config.MinAlign, 1))
	}
	for _, b := range k.blocks[:k.rank[from.block]+1] {
		fit := req.Fit
		if b == from.block {
			fit = FirstFit
		}
		if b.list != l || b.live == 0 || !a.usable(b) || !b.takeByFit(to, size, align, fit) {
			continue
		}
		a.count(to)
		if b != from.block || to.Offset() < from.Offset() {
			return true
		}
		a.Free(to)
	}
	return false
}

// Vacate is Free for a place that has been moved out of. It does not keep a block that this empties.
func (a *Allocator) Vacate(al *Allocation) {
	b := al.block
	a.Free(al)
	a.closeIfEmpty(b)
}
