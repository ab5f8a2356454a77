// Package handles names values by generational handles. A handle is a table, a
// slot in it, and the slot's generation, which rises each time the slot is
// emptied. So a handle that outlives its value gives an error, never another value.
//
// A Table gives one handle to each value. A Store adds ownership: several handles,
// moves and a clean-up. Scopes and parents release the handles of Stores and of a
// resmgr.Manager alike. Indices hands out bare integers.
package handles

import (
	"fmt"
	"iter"
	"math"
	"sync/atomic"

	"github.com/resmgr/resmgr/internal/base/own"
)

// ErrStaleHandle is matched by the error for every handle that names nothing in a
// table: one that was removed, the zero Handle, or one of another table.
var ErrStaleHandle = own.ErrStaleHandle

var (
	errRemoved = fmt.Errorf("%w: it was already released", ErrStaleHandle)
	errZero    = fmt.Errorf("%w: it is the zero handle, which was never created", ErrStaleHandle)
	errForeign = fmt.Errorf("%w: it is foreign, and belongs to another owner", ErrStaleHandle)
)

// Handle names a value in a Table. It is comparable, and the zero Handle names nothing.
type Handle[T any] struct {
	key   uint64 // the table's number above the generation; both start at 1
	index uint32
}

// Index returns the handle's slot. Slots are numbered densely from 0 and are
// reused, so the index suits a side array but does not identify a value.
func (h Handle[T]) Index() int { return int(h.index) }

// String shows the table, slot and generation.
func (h Handle[T]) String() string {
	return fmt.Sprintf("%d:%d.%d", h.key>>32, h.index, uint32(h.key))
}

const (
	pageBits = 8
	pageMask = 1<<pageBits - 1
)

type slot[T any] struct {
	gen   uint32
	next  uint32 // occupied, or else 1 + the index of the next free slot, or 0
	value T
}

const occupied = math.MaxUint32

var tables atomic.Uint32

// Table holds values and gives out their handles. The zero Table is empty and
// ready. Like a map, it needs a lock if one goroutine changes it while another
// uses it, and it must not be copied.
type Table[T any] struct {
	id    uint64                    // shifted as in Handle.key
	pages []*[1 << pageBits]slot[T] // paged, so that values never move
	slots uint32
	free  uint32 // 1 + the index of the first free slot, or 0
	live  int
}

func (t *Table[T]) slot(i uint32) *slot[T] { return &t.pages[i>>pageBits][i&pageMask] }

// Insert stores a value and returns its handle.
func (t *Table[T]) Insert(value T) Handle[T] {
	if t.free == 0 {
		t.grow()
	}
	i := t.free - 1
	s := t.slot(i)
	t.free, s.next, s.value = s.next, occupied, value
	t.live++
	return Handle[T]{t.id | uint64(s.gen), i}
}

func (t *Table[T]) grow() {
	for t.id == 0 {
		t.id = uint64(tables.Add(1)) << 32
	}
	if t.slots&pageMask == 0 {
		t.pages = append(t.pages, new([1 << pageBits]slot[T]))
	}
	t.slot(t.slots).gen = 1
	t.slots++
	t.free = t.slots
}

// Get returns the value that h names. The pointer is good until h is removed.
func (t *Table[T]) Get(h Handle[T]) (*T, error) {
	if h.index < t.slots {
		if s := t.slot(h.index); t.id|uint64(s.gen) == h.key && s.next == occupied {
			return &s.value, nil
		}
	}
	switch {
	case h.key == 0:
		return nil, errZero
	case h.key>>32 != t.id>>32:
		return nil, errForeign
	}
	return nil, errRemoved
}

// Remove makes h stale and returns the value that it named.
func (t *Table[T]) Remove(h Handle[T]) (T, error) {
	var zero T
	if _, err := t.Get(h); err != nil {
		return zero, err
	}
	s := t.slot(h.index)
	value := s.value
	s.value, s.next = zero, 0
	t.live--
	// A slot whose generation would wrap is never used again.
	if s.gen < math.MaxUint32 {
		s.gen++
		s.next, t.free = t.free, h.index+1
	}
	return value, nil
}

// Len returns the number of values.
func (t *Table[T]) Len() int { return t.live }

// All yields every handle and its value, in order of slot. The loop may remove values.
func (t *Table[T]) All() iter.Seq2[Handle[T], *T] {
	return func(yield func(Handle[T], *T) bool) {
		for i := range t.slots {
			if s := t.slot(i); s.next == occupied && !yield(Handle[T]{t.id | uint64(s.gen), i}, &s.value) {
				return
			}
		}
	}
}
