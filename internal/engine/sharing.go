package engine

import (
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// Grant returns what the daemon last granted, and whether one is connected now.
func (e *Engine) Grant() (grant wire.Grant, joined bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if l := e.core.Lease; l != nil {
		return l.Grant, l.Joined()
	}
	return grant, false
}

// SetSharingPriority changes the Engine's weight among the daemon's clients.
func (e *Engine) SetSharingPriority(priority uint64) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.core.Lease != nil {
		e.core.Lease.SetPriority(priority)
	}
	return e.core.Broken
}

// widenLeaseFor asks for more lease ahead of a request that may not fit. It may unlock.
func (e *Engine) widenLeaseFor(req *alloc.Request) {
	if l := e.core.Lease; l != nil && e.alloc.Account(req) == &e.ledger.VRAM {
		l.Widen(req.Size, false)
	}
}
