package timeline

import (
	"cmp"

	"github.com/resmgr/resmgr/internal/base/fifo"
)

// Queue holds things until their epochs retire. The zero Queue is empty.
type Queue[T any] struct {
	entries  fifo.Queue[entry[T]]
	newest   Epoch
	unsorted bool
}

type entry[T any] struct {
	value T
	epoch Epoch
}

// Len returns how many things wait.
func (q *Queue[T]) Len() int { return q.entries.Len() }

// Push adds a thing. It is quickest if epochs never fall from one call to the next.
func (q *Queue[T]) Push(value T, epoch Epoch) {
	if epoch >= q.newest || q.Len() == 0 {
		q.newest = epoch
	} else {
		q.unsorted = true
	}
	q.entries.Push(entry[T]{value, epoch})
}

// Newest returns the last epoch that anything waits for, or 0.
func (q *Queue[T]) Newest() Epoch {
	if q.Len() == 0 {
		return 0
	}
	return q.newest
}

// Oldest returns the thing with the first epoch, which must exist. The pointer is good until the next call.
func (q *Queue[T]) Oldest() (*T, Epoch) {
	if q.unsorted {
		q.sort()
	}
	first := q.entries.At(0)
	return &first.value, first.epoch
}

func (q *Queue[T]) sort() {
	q.entries.Sort(func(a, b entry[T]) int { return cmp.Compare(a.epoch, b.epoch) })
	q.unsorted = false
}

// Due returns the oldest thing if it waits for no epoch after last, and else nil.
func (q *Queue[T]) Due(last Epoch) *T {
	if q.Len() == 0 {
		return nil
	}
	if value, epoch := q.Oldest(); epoch <= last {
		return value
	}
	return nil
}

// Drop removes the thing that Oldest or Due has returned.
func (q *Queue[T]) Drop() { q.entries.Pop() }

// A queue that one burst has grown beyond this many things is not kept.
const maxKept = 1 << 14

// Shrink gives up the storage of a burst that is over.
func (q *Queue[T]) Shrink() {
	if q.entries.Cap() > max(maxKept, 8*q.Len()) {
		q.entries.Trim()
	}
}
