package lock

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Spin guards what one goroutine mostly has to itself, for a fraction of a microsecond at a time.
// Its users mostly give up sooner than wait, and go another way. A visitor, who holds
// the shared Lock, goes first. The zero value is unlocked.
type Spin struct {
	holder  atomic.Uint32 // a Role, or 0
	visited atomic.Bool
}

// Role says why a Spin is held.
type Role uint32

// The roles.
const (
	Creating Role = iota + 1
	Other
)

const (
	spinsPerYield    = 256
	spinsBeforeSleep = 16 * spinsPerYield
	maxSpins         = 64 * spinsPerYield
)

// TryLock takes the lock if it is free at this moment.
func (s *Spin) TryLock(as Role) bool {
	return !s.visited.Load() && s.holder.CompareAndSwap(0, uint32(as))
}

// LockSoon takes the lock if it is free within some tens of microseconds.
func (s *Spin) LockSoon(as Role) bool { return s.TryLock(as) || s.spin(as) }

// Lock takes the lock however long that takes, for a user who cannot go another way.
func (s *Spin) Lock(as Role) {
	for !s.LockSoon(as) {
		time.Sleep(50 * time.Microsecond)
	}
}

func (s *Spin) spin(as Role) bool {
	for i := 1; i < maxSpins; i++ {
		if s.holder.Load() == 0 && s.TryLock(as) {
			return true
		}
		if i%spinsPerYield == 0 {
			runtime.Gosched()
		}
	}
	return false
}

// HeldFor reports whether the lock is held in a role.
func (s *Spin) HeldFor(role Role) bool { return s.holder.Load() == uint32(role) }

// Visit takes the lock, for the one goroutine that holds the shared Lock.
func (s *Spin) Visit() {
	if s.holder.CompareAndSwap(0, uint32(Other)) {
		return
	}
	s.visited.Store(true)
	for i := 1; s.holder.Load() != 0 || !s.holder.CompareAndSwap(0, uint32(Other)); i++ {
		if i%spinsBeforeSleep == 0 { // the holder may be waiting for this processor
			time.Sleep(time.Microsecond)
		}
	}
	s.visited.Store(false)
}
