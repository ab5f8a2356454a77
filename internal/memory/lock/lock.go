// Package lock is a mutex whose holder can leave slow work for after it has unlocked.
// Bookkeeping can thus decide to free memory or to write a file, and nobody waits for that.
package lock

import (
	"slices"
	"sync"
)

// Chore is work that has been queued under a Lock. It is a pointer, so that chores can be compared.
type Chore interface {
	// Do returns once all that was queued before the call is done. It is safe from any goroutine.
	Do()
}

// Lock is a mutex. The zero value is unlocked.
type Lock struct {
	mu     sync.Mutex
	chores []Chore
}

// Lock takes the lock.
func (l *Lock) Lock() { l.mu.Lock() }

// TryLock takes the lock if it is free, and reports whether it was.
func (l *Lock) TryLock() bool { return l.mu.TryLock() }

// After has the holder's next Unlock do a chore.
func (l *Lock) After(c Chore) {
	if !slices.Contains(l.chores, c) {
		l.chores = append(l.chores, c)
	}
}

// Unlock gives up the lock, and then does the chores that its holder has left.
func (l *Lock) Unlock() {
	if len(l.chores) == 0 {
		l.mu.Unlock()
		return
	}
	var few [4]Chore
	chores := append(few[:0], l.chores...)
	l.chores = l.chores[:0]
	l.mu.Unlock()
	for _, c := range chores {
		c.Do()
	}
}
