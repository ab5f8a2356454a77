package resmgr

// Validate recounts the Manager's memory, and holds it against the ledger.
func (m *Manager) Validate() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.alloc.Validate(m.ledger, m.transfers.HeldInRAM())
}
