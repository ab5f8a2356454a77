// Package prefetch asks the processor to load memory that is about to be used,
// so that cache misses which would follow one another overlap. It is only a hint.
package prefetch

import "unsafe"

// Value prefetches all of *p.
func Value[T any](p *T) { Bytes(uintptr(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// Element prefetches s[i], if there is one.
func Element[T any](s []T, i int) {
	if uint(i) < uint(len(s)) {
		Value(&s[i])
	}
}
