package resmgr

import "github.com/resmgr/resmgr/internal/engine/transfer"

// inRAM reserves a copy in RAM for a transfer. It may release the lock.
func (m *Manager) inRAM(size uint64) (transfer.Payload, error) {
	if size-min(size, m.transfers.HeldInRAM()) > m.ledger.RAM.Room() { // else the next submit makes room, and at no cost
		m.relieveRAM(size)
	}
	return m.transfers.InRAM(size)
}

// relieveRAM makes room in ram from what only stands by: empty blocks go, and then idle
// copies move to disk. It reports whether that was needed and enough. It may release the lock.
func (m *Manager) relieveRAM(size uint64) bool {
	ram, kept := &m.ledger.RAM, m.streams.store
	if !ram.Denies(size) || size > ram.Room()+m.alloc.Slack(ram)+kept.Held() {
		return false
	}
	m.alloc.Trim()
	m.core.Leave()
	defer m.core.ComeBack()
	kept.Yield(size)
	return size <= ram.Room()
}
