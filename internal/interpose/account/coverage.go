package account

import (
	"cmp"
	"maps"
	"slices"
)

// A block is cut into so many parts at most, of leastPart bytes or more, so that a bind moves few steps.
const (
	mostParts = 256
	leastPart = 64 << 10
)

// coverage counts how many ranges lie on each byte of a block.
type coverage struct {
	size  uint64
	used  uint64            // bytes under one or more
	parts map[uint64][]step // each in order, with a depth of 0 before its first
}

// step is the count from an offset to the next step's.
type step struct {
	at    uint64
	depth int
}

// pieces cuts a range at the ends of parts.
func (c *coverage) pieces(offset, size uint64, each func(part, from, to uint64)) {
	width := max(c.size/mostParts+1, leastPart)
	for size > 0 {
		n := min(size, width-offset%width)
		each(offset/width, offset, offset+n)
		offset, size = offset+n, size-n
	}
}

func search(steps []step, at uint64) (int, bool) {
	return slices.BinarySearchFunc(steps, at, func(s step, at uint64) int { return cmp.Compare(s.at, at) })
}

func depthBefore(steps []step, i int) int {
	if i == 0 {
		return 0
	}
	return steps[i-1].depth
}

// split returns the index of a step at an offset, which it adds if need be.
func split(steps []step, at uint64) ([]step, int) {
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
	c.pieces(offset, size, func(part, from, to uint64) {
		steps, first := split(c.parts[part], from)
		steps, last := split(steps, to)
		for i := first; i < last; i++ {
			before := steps[i].depth
			steps[i].depth += change
			if bytes := steps[i+1].at - steps[i].at; before == 0 {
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
		c.parts[part] = steps
	})
}

// shared reports whether any byte of a range is under two or more.
func (c *coverage) shared(offset, size uint64) (shared bool) {
	c.pieces(offset, size, func(part, from, to uint64) {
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
		steps := c.parts[part]
		for i, s := range steps {
			if s.depth > 0 {
				largest, end = max(largest, s.at-end), steps[i+1].at
			}
		}
	}
	return max(largest, c.size-end)
}
