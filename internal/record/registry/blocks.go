package registry

import (
	"cmp"
	"maps"
	"slices"

	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/report"
)

// blockBook is the blocks of a trace, as its Block events tell them, and their sums by heap.
type blockBook struct {
	all   map[uint32]trace.BlockState
	roomy map[uint32]bool // those with a free range, which are few even where every resource has a block
	heaps map[int]report.Heap
	// A block's use is told when a frame ends. Until then, added has the bytes of what has been made in it.
	added map[uint32]uint64
}

func (k *blockBook) set(b trace.BlockState) {
	if k.all == nil {
		k.all, k.roomy, k.heaps, k.added = map[uint32]trace.BlockState{}, map[uint32]bool{}, map[int]report.Heap{}, map[uint32]uint64{}
	}
	if old, known := k.all[b.ID]; known {
		h := k.heaps[old.Heap]
		k.heaps[old.Heap] = report.Heap{Blocks: h.Blocks - 1, Reserved: h.Reserved - old.Size, Used: h.Used - old.Taken}
	}
	delete(k.added, b.ID)
	delete(k.roomy, b.ID)
	if b.Size == 0 {
		delete(k.all, b.ID)
		return
	}
	h := k.heaps[b.Heap]
	k.all[b.ID], k.heaps[b.Heap] = b, report.Heap{Blocks: h.Blocks + 1, Reserved: h.Reserved + b.Size, Used: h.Used + b.Taken}
	if b.LargestFree > 0 {
		k.roomy[b.ID] = true
	}
}

// made counts a new resource in its block.
func (k *blockBook) made(at trace.Where) {
	if k.roomy[at.Block] {
		k.added[at.Block] += at.Bytes
	}
}

// get returns a block with what has been added to it, or one of no Size.
func (k *blockBook) get(id uint32) trace.BlockState {
	b := k.all[id]
	if added := k.added[id]; added > 0 {
		b.Used, b.Taken = min(b.Used+added, b.Size), min(b.Taken+added, b.Size)
		b.LargestFree = min(b.LargestFree, b.Size-b.Taken)
	}
	b.ID = id
	return b
}

// list returns the blocks, oldest first.
func (k *blockBook) list() (blocks []report.Block) {
	for id := range maps.Keys(k.all) {
		blocks = append(blocks, k.get(id).Block)
	}
	slices.SortFunc(blocks, func(a, b report.Block) int { return cmp.Compare(a.ID, b.ID) })
	return blocks
}

// sum returns the heaps of an earlier State with the figures of these blocks.
func (k *blockBook) sum(earlier []report.Heap) []report.Heap {
	heaps := slices.Clone(earlier)
	for i := range heaps {
		h, now := &heaps[i], k.heaps[i]
		h.Blocks, h.Reserved, h.Used, h.LargestFree, h.Fragmentation = now.Blocks, now.Reserved, now.Used, 0, 0
	}
	for id := range k.roomy {
		if b := k.get(id); b.Heap < len(heaps) {
			h := &heaps[b.Heap]
			h.Used, h.LargestFree = h.Used+b.Taken-k.all[id].Taken, max(h.LargestFree, b.LargestFree)
		}
	}
	for i := range heaps {
		if h := &heaps[i]; h.Used < h.Reserved {
			h.Fragmentation = 1 - float64(h.LargestFree)/float64(h.Reserved-h.Used)
		}
	}
	return heaps
}
