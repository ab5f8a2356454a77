package sim

import (
	"iter"
	"sync/atomic"
)

// stamps is shared by all tables, so that a handle means nothing to another table or device.
var stamps atomic.Uint32

// A table gives out native handles: a stamp above a slot's number. Slots never
// move, and are used again, so that steady churn allocates nothing.
type table[T any] struct {
	slots []*slot[T]
	free  []uint32
}

type slot[T any] struct {
	handle uint64 // zero while free
	value  T
}

func (t *table[T]) len() int { return len(t.slots) - len(t.free) }

// add returns a new handle, and its zero value.
func (t *table[T]) add() (uint64, *T) {
	i := uint32(len(t.slots))
	if n := len(t.free); n > 0 {
		i, t.free = t.free[n-1], t.free[:n-1]
	} else {
		t.slots = append(t.slots, new(slot[T]))
	}
	s := t.slots[i]
	s.handle = uint64(stamps.Add(1))<<32 | uint64(i+1)
	return s.handle, &s.value
}

// get returns nil for a handle that is not alive.
func (t *table[T]) get(handle uint64) *T {
	if i := uint32(handle) - 1; uint64(i) < uint64(len(t.slots)) && t.slots[i].handle == handle {
		return &t.slots[i].value
	}
	return nil
}

func (t *table[T]) remove(handle uint64) {
	i := uint32(handle) - 1
	*t.slots[i] = slot[T]{}
	t.free = append(t.free, i)
}

func (t *table[T]) all() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, s := range t.slots {
			if s.handle != 0 && !yield(&s.value) {
				return
			}
		}
	}
}
