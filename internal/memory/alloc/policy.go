package alloc

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
)

// Policy is what the program has chosen for an Allocator that has no Manager. Package device documents it.
type Policy struct {
	MaxBlockSize uint64
	HeapLimits   map[int]uint64
	Exports      map[int]*driver.External // by memory type
	Margin       uint64
	Unmapped     bool
	// OnBlock is called without the lock, and may be nil.
	OnBlock func(b BlockInfo, made bool)
}

// SetPolicy must come before anything is placed.
func (a *Allocator) SetPolicy(p Policy) {
	a.policy, a.trash.onBlock = p, p.OnBlock
	for i, limit := range p.HeapLimits {
		a.heaps[i].Size, a.heaps[i].limited = min(a.heaps[i].Size, limit), true
	}
}

// Margin returns the bytes that are left free after each range of a shared block.
func (a *Allocator) Margin() uint64 { return a.policy.Margin }

// coarse reports whether blocks follow a MaxBlockSize. They are then few and large, hold
// no slabs, and are not kept empty but for one in each list.
func (a *Allocator) coarse() bool { return a.policy.MaxBlockSize != 0 }

// smallHeap is the size up to which a heap or budget has at least eight coarse blocks.
const smallHeap = 1 << 30

func (a *Allocator) scaleCoarse(l *list) {
	most := l.budget
	if most <= smallHeap {
		most /= 8
	}
	l.blockSize = min(max(most, minBlockSize), a.policy.MaxBlockSize, a.info.Limits.MaxAllocationSize)
	l.large = l.blockSize / 2
}

// nextCoarseSize starts at an eighth of the full size, and doubles until that passes
// the blocks that the caller can place in, and holds two ranges of a size.
func (a *Allocator) nextCoarseSize(l *list, size uint64) uint64 {
	outgrown := func(want uint64) bool {
		return slices.ContainsFunc(l.blocks, func(b *Block) bool { return b.size >= want && (!b.lent || b.loan.guard == a.Caller()) })
	}
	want := l.blockSize / 8
	for range 3 {
		if want/2 >= size && !outgrown(want) {
			return want
		}
		want *= 2
	}
	return max(l.blockSize, size)
}
