package alloc

import "github.com/resmgr/resmgr/suballoc"

const (
	classStep    = 16
	maxClassSize = 4 << 10
	slabSlots    = 64
)

// sizeClass is the small buffers of one size. It gets slabs only once it has
// enough live buffers to fill one, so a rare size wastes nothing.
type sizeClass struct {
	live    int
	partial []*slab // those with a free slot
	spare   *slab   // an unused record, so that churn allocates nothing
}

type slab struct {
	block *Block
	rng   suballoc.Range
	slots *suballoc.SlotPool
	live  int
	index int // in sizeClass.partial, while there
}

// inSlab places a small buffer in a slot or, while its size is rare, in a block.
func (a *Allocator) inSlab(al *Allocation, l *list, req *Request, size, align uint64) bool {
	if req.Texture || req.Class != Fixed || a.coarse() || size > maxClassSize || align > maxClassSize || align&(align-1) != 0 {
		return false
	}
	size = roundUp(size, max(align, classStep))
	if l.small == nil {
		l.small = make([]sizeClass, maxClassSize/classStep+1)
	}
	c := &l.small[size/classStep]
	if s := a.slabFor(c, l, size); s != nil {
		r, _ := s.slots.Alloc(size, 1)
		if s.live++; s.live == slabSlots {
			c.drop(s)
		}
		al.block, al.slab, al.rng = s.block, s, r
	} else if !a.inBlocks(al, l, size, align, false) {
		return false
	}
	c.live++
	al.small = uint16(size / classStep)
	return true
}

func (a *Allocator) slabFor(c *sizeClass, l *list, size uint64) *slab {
	if n := len(c.partial); n > 0 {
		if s := c.partial[n-1]; a.usable(s.block) && !s.block.refused {
			return s
		}
		return nil
	}
	// Aligned to the largest power of two in the size, every slot suits every request of the class.
	var whole Allocation
	if c.live < slabSlots || size*slabSlots > l.large || !a.inBlocks(&whole, l, size*slabSlots, size&-size, false) {
		return nil
	}
	s := c.spare
	if c.spare = nil; s == nil {
		s = &slab{slots: suballoc.NewSlotPool(size, slabSlots)}
	}
	s.block, s.rng = whole.block, whole.rng
	c.add(s)
	return s
}

func (a *Allocator) freeSlot(al *Allocation) {
	s, c := al.slab, &al.block.list.small[al.small]
	mustFree(s.slots.Free(al.rng))
	if s.live == slabSlots {
		c.add(s)
	}
	if s.live--; s.live == 0 {
		c.drop(s)
		c.spare, s.block = s, nil
		a.freeRange(al.block, s.rng)
	}
}

func (c *sizeClass) add(s *slab) {
	s.index = len(c.partial)
	c.partial = append(c.partial, s)
}

func (c *sizeClass) drop(s *slab) {
	last := len(c.partial) - 1
	c.partial[s.index], c.partial[last].index = c.partial[last], s.index
	c.partial = c.partial[:last]
}
