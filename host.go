package resmgr

import "github.com/resmgr/resmgr/host"

// HostOwner returns what ties an allocator of package host to this Manager, as
// its Options.Owner. Its memory then counts against the ram budget, snapshots list
// it, and EndFrame turns it if it is a host.Frame. If it is never closed, or is
// closed with live allocations, Close reports it as a leak, but leaves its memory
// alone: another goroutine may still use it.
func (m *Manager) HostOwner() *host.Owner { return (*host.Owner)(m.hosts) }
