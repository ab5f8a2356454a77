//go:build !race && !purego

package lock

import "unsafe"

// Unlock gives up the lock. On amd64 a plain store is seen after all earlier ones, and unlike an
// atomic one it does not wait for their cache misses. The call keeps the compiler from reordering it.
//
//go:noinline
func (s *Spin) Unlock() { *(*uint32)(unsafe.Pointer(&s.holder)) = 0 }
