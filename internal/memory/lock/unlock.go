//go:build !amd64 || race || purego

package lock

// Unlock gives up the lock.
func (s *Spin) Unlock() { s.holder.Store(0) }
