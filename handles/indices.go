package handles

import (
	"errors"
	"fmt"
)

// Errors of Indices.
var (
	ErrFull    = errors.New("every index is taken")
	ErrBadFree = errors.New("the index is not taken")
)

// Indices hands out small integers, such as the slots of a bindless texture
// array, and reuses the latest freed first. The zero value has no limit. It is
// not safe for concurrent use.
type Indices struct {
	// Limit, if not zero, is how many there are.
	Limit int

	taken []bool
	free  []int
}

// Alloc returns an index that is not taken, or ErrFull.
func (x *Indices) Alloc() (int, error) {
	i := len(x.taken)
	switch n := len(x.free); {
	case n > 0:
		i, x.free = x.free[n-1], x.free[:n-1]
		x.taken[i] = true
	case x.Limit != 0 && i >= x.Limit:
		return 0, fmt.Errorf("%w: there are %d", ErrFull, x.Limit)
	default:
		x.taken = append(x.taken, true)
	}
	return i, nil
}

// Free gives an index back. One that was freed already, or never given, is ErrBadFree.
func (x *Indices) Free(i int) error {
	if i < 0 || i >= len(x.taken) || !x.taken[i] {
		return fmt.Errorf("freeing %d: %w", i, ErrBadFree)
	}
	x.taken[i], x.free = false, append(x.free, i)
	return nil
}

// Len returns how many are taken.
func (x *Indices) Len() int { return len(x.taken) - len(x.free) }
