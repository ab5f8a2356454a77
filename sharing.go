package resmgr

import "github.com/resmgr/resmgr/internal/memory"

// Sharing has a Manager share its GPU with other programs, through `resmgr daemon`.
type Sharing struct {
	_ [0]func() // not comparable, so that it can gain any field

	// Socket is the daemon's; the default is the daemon's own default. RESMGR_SOCKET outranks it.
	Socket string
	// Name is what status and reports call the program. The default is its file's name. RESMGR_NAME outranks it.
	Name string
	// Priority is its weight, from 1 to 1,000: at 2 it gets twice the share of one
	// at 1, the default. RESMGR_PRIORITY outranks it.
	Priority int
	// Minimum is the vram that is kept for it, used or not. RESMGR_MINIMUM outranks it.
	Minimum uint64
	// GPU names the pool. The default is the device's model, so set it to tell two of one model apart.
	GPU string
}

// Lease is a Manager's part of a shared GPU.
type Lease struct {
	// Joined says that a daemon is connected now.
	Joined bool
	// Bytes is the limit that the daemon last set for vram, or 0 if none has.
	Bytes uint64
	// MinimumUnmet says that other programs' minimums leave no room for Sharing.Minimum.
	MinimumUnmet bool
}

// Lease returns the Manager's part of a shared GPU.
func (m *Manager) Lease() Lease {
	grant, joined := m.engine.Grant()
	return Lease{Joined: joined, Bytes: grant.Limit, MinimumUnmet: grant.MinimumUnmet}
}

// SetSharingPriority changes Sharing.Priority, as when a window gains the focus.
// It does nothing to a Manager that does not share.
func (m *Manager) SetSharingPriority(priority int) error {
	if err := memory.CheckPriority(priority); err != nil {
		return err
	}
	return m.engine.SetSharingPriority(uint64(priority))
}

// resolve returns a copy with the environment and the defaults applied, or nil if the Manager is not to share.
func (s *Sharing) resolve(alone bool) (*memory.Sharing, error) {
	var asked *memory.Sharing
	if s != nil {
		asked = &memory.Sharing{Socket: s.Socket, Name: s.Name, GPU: s.GPU, Priority: s.Priority, Minimum: s.Minimum}
	}
	return asked.Resolve(alone)
}
