package resmgr

import "github.com/resmgr/resmgr/device"

// Validate recounts the Manager's memory, and holds it against the ledger.
func (m *Manager) Validate() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.alloc.Validate(m.ledger, m.transfers.HeldInRAM())
}

// MemoryFlags returns the properties of a resource's memory.
func (m *Manager) MemoryFlags(r Resource) device.MemoryFlags {
	holder, _ := m.registry.Get(handleOf(r))
	_, typ := m.resources[holder.Resource].place.Memory()
	return device.MemoryFlags(m.info.Types[typ].Flags)
}
