package resmgr

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// On unified memory, Evictable resources may hold the RAM that a new resource's
// content has to pass through. Only the render thread evicts, and a create never
// waits for it. So the content is parked in the spill file, and the resource is Pending.

// mayPark reports whether a refusal of size bytes of RAM is one that evictions can end.
func (m *Manager) mayPark(c *creation, size uint64, refusal error) bool {
	ram := &m.ledger.RAM
	return m.ledger.Profile.Unified != 0 && c.pool == nil && errors.Is(refusal, ErrOverBudget) && !errors.Is(refusal, ErrBacklog) &&
		(ram.Limit == 0 || ram.Used+size <= ram.Limit) && m.evictionsSuffice(&m.ledger.VRAM, size)
}

// park takes c's content, and gives up its place. If it cannot help, it returns the refusal.
func (m *Manager) park(c *creation, data []byte, refusal error) (err error) {
	size := uint64(len(data))
	if !m.mayPark(c, size, refusal) || !m.evictionsSuffice(&m.ledger.VRAM, size+c.request.Size-min(c.place.Size(), c.request.Size)) {
		return refusal
	}
	kept := m.streams.store
	if c.parked, err = kept.Add(size); err != nil {
		return err
	}
	kept.Retain(c.parked)
	m.mu.Unlock()
	err = c.parked.Fill(data, 0)
	m.mu.Lock()
	kept.Release(c.parked)
	m.giveUpMemory(c)
	c.unplaced = true
	return err
}

// unpark evicts for the RAM of a resource's parked content, if it has any, and queues
// that. If the content cannot be read, the resource fails. Render thread, while making.
func (m *Manager) unpark(id registry.ID) error {
	parked := m.parked[id]
	if parked == nil {
		return nil
	}
	m.streams.store.Retain(parked)
	defer m.streams.store.Release(parked)
	spec := m.residentSpec(id)
	payload, err := m.loadBuffer(suppliedSize(&spec), room{Claim: policy.Claim{Must: true}})
	if err != nil {
		return err
	}
	err = m.readSource(parked, payload.Bytes)
	res := &m.resources[id]
	if !res.making {
		m.transfers.Discard(payload)
		return nil
	}
	if m.dropParked(id); err != nil {
		m.transfers.Discard(payload)
		m.fail(id, fmt.Errorf("its content waited in the spill file: %w", err))
		m.want(id, 0)
		res.making = false
		return nil
	}
	later := res.writes
	res.writes = transfer.List{}
	m.queueContent(id, &spec, payload, false)
	m.transfers.Splice(&res.writes, &later)
	return nil
}

func (m *Manager) keepParked(id registry.ID, parked *spill.Copy) {
	if m.parked == nil {
		m.parked = map[registry.ID]*spill.Copy{}
	}
	m.parked[id] = parked
}

func (m *Manager) dropParked(id registry.ID) {
	if parked := m.parked[id]; parked != nil {
		m.streams.store.Release(parked)
		delete(m.parked, id)
	}
}
