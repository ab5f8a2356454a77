// Package fifo is a first-in, first-out queue that allocates only to grow.
package fifo

import (
	"math/bits"
	"slices"
)

// Queue is a ring of values. The zero Queue is empty and ready.
type Queue[T any] struct {
	ring       []T // a power of two long
	head, size int
}

// Len returns the number of values.
func (q *Queue[T]) Len() int { return q.size }

// At returns the i-th oldest value. The pointer is good until the next Push.
func (q *Queue[T]) At(i int) *T { return &q.ring[(q.head+i)&(len(q.ring)-1)] }

// Push adds a value at the back.
func (q *Queue[T]) Push(v T) {
	if q.size == len(q.ring) {
		q.resize(max(2*q.size, 8))
	}
	*q.At(q.size) = v
	q.size++
}

// Cap returns how many values there is storage for.
func (q *Queue[T]) Cap() int { return len(q.ring) }

// Sort puts the values in an order, keeping that of equal ones.
func (q *Queue[T]) Sort(compare func(a, b T) int) {
	q.resize(len(q.ring))
	slices.SortStableFunc(q.ring[:q.size], compare)
}

// Trim gives up the storage that the present values do not need.
func (q *Queue[T]) Trim() { q.resize(1 << bits.Len(uint(q.size))) }

func (q *Queue[T]) resize(length int) {
	ring := make([]T, length)
	for i := range q.size {
		ring[i] = *q.At(i)
	}
	q.ring, q.head = ring, 0
}

// Pop removes the oldest value, which must exist.
func (q *Queue[T]) Pop() T {
	var zero T
	p := q.At(0)
	v := *p
	*p = zero
	q.head, q.size = (q.head+1)&(len(q.ring)-1), q.size-1
	return v
}
