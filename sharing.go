package resmgr

// Sharing has a Manager share its GPU with other programs, through `resmgr daemon`.
type Sharing struct {
	// Socket is the daemon's; the default is the daemon's own default. RESMGR_SOCKET outranks it.
	Socket string
	// Name is what status and reports call the program. The default is its file's name. RESMGR_NAME outranks it.
	Name string
	// Priority is its weight, from 1 to 1,000: at 2 it gets twice the share of one
	// at 1, the default. RESMGR_PRIORITY outranks it.
	Priority int
	// Minimum is the vram that it can always have back. RESMGR_MINIMUM outranks it.
	Minimum uint64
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
func (m *Manager) Lease() Lease { return Lease{} }

// SetPriority changes Sharing.Priority, as when a window gains the focus.
func (m *Manager) SetPriority(priority int) error { return invalid("priority", "%d", priority) }
