package account

import (
	"cmp"
	"maps"
	"slices"
)

// A block is cut into so many parts, within limits to their size, so that a bind moves few steps.
const (
	mostParts = 256
	leastPart = 64 << 10
	mostPart  = 1 << 31
)

// coverage counts how many ranges lie on each byte of a block.
type coverage struct {
	size  uint64
	used  uint64            // bytes under one or more
	parts map[uint64][]step // each in order, with a depth of 0 before its first
}

// step is the count from an offset in its part to the next step's.
type step struct {
	at    uint32
	depth int32
}

func (c *coverage) partSize() uint64 { return min(max(c.size/mostParts+1, leastPart), mostPart) }

// pieces cuts a range at the ends of parts.
func (c *coverage) pieces(offset, size uint64, each func(part uint64, from, to uint32)) {
	width := c.partSize()
	for size > 0 {
		from := offset % width
		n := min(size, width-from)
		each(offset/width, uint32(from), uint32(from+n))
		offset, size = offset+n, size-n
	}
}

func search(steps []step, at uint32) (int, bool) {
	return slices.BinarySearchFunc(steps, at, func(s step, at uint32) int { return cmp.Compare(s.at, at) })
}

func depthBefore(steps []step, i int) int32 {
	if i == 0 {
		return 0
	}
	return steps[i-1].depth
}

// split returns the index of a step at an offset, which it adds if need be.
func split(steps []step, at uint32) ([]step, int) {
	i, found := search(steps, at)
	if !found {
		steps = slices.Insert(steps, i, step{at, depthBefore(steps, i)})
	}
	return steps, i
}

// add lays a range on the block, or with a change of -1 takes it off.
func (c *coverage) add(offset, size uint64, change int) {
	if c.parts == nil {
		c.parts = map[uint64][]step{}
	}
	c.pieces(offset, size, func(part uint64, from, to uint32) {
		steps, first := split(c.parts[part], from)
		steps, last := split(steps, to)
		for i := first; i < last; i++ {
			before := steps[i].depth
			steps[i].depth += int32(change)
			if bytes := uint64(steps[i+1].at - steps[i].at); before == 0 {
				c.used += bytes
			} else if steps[i].depth == 0 {
				c.used -= bytes
			}
		}
		for _, i := range [...]int{last, first} {
			if steps[i].depth == depthBefore(steps, i) {
				steps = slices.Delete(steps, i, i+1)
			}
		}
		if c.parts[part] = steps; len(steps) == 0 {
			delete(c.parts, part)
		}
	})
}

// shared reports whether any byte of a range is under two or more.
func (c *coverage) shared(offset, size uint64) (shared bool) {
	c.pieces(offset, size, func(part uint64, from, to uint32) {
		steps := c.parts[part]
		i, found := search(steps, from)
		if !found {
			i = max(i-1, 0)
		}
		for ; !shared && i < len(steps) && steps[i].at < to; i++ {
			shared = steps[i].depth > 1
		}
	})
	return shared
}

func (c *coverage) largestGap() (largest uint64) {
	var end uint64
	for _, part := range slices.Sorted(maps.Keys(c.parts)) {
		steps, start := c.parts[part], part*c.partSize()
		for i, s := range steps {
			if s.depth > 0 {
				largest, end = max(largest, start+uint64(s.at)-end), start+uint64(steps[i+1].at)
			}
		}
	}
	return max(largest, c.size-end)
}
