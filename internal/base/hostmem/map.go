// Package hostmem gives memory outside the Go heap. The garbage collector
// neither scans nor counts it, so it must never hold a Go pointer.
package hostmem

import (
	"fmt"
	"math"
	"sync/atomic"
)

var mapped atomic.Int64

// Mapped returns the bytes that the process has mapped here, and not given back.
func Mapped() int { return int(mapped.Load()) }

// Map returns zeroed pages, which take RAM only once they are touched.
func Map(size uint64) ([]byte, error) {
	if size == 0 || size > math.MaxInt {
		return nil, fmt.Errorf("cannot map %d bytes of RAM", size)
	}
	b, err := mapPages(int(size))
	if err != nil {
		return nil, fmt.Errorf("cannot map %d bytes of RAM: %w", size, err)
	}
	mapped.Add(int64(len(b)))
	return b, nil
}

// MapToFill is Map for memory that is about to be written whole.
func MapToFill(size uint64) ([]byte, error) {
	b, err := Map(size)
	preferHuge(b)
	return b, err
}

// Unmap gives back all that one Map returned.
func Unmap(b []byte) {
	if len(b) > 0 {
		mapped.Add(-int64(len(b)))
		unmapPages(b)
	}
}
