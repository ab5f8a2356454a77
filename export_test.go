package resmgr

import (
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/trace"
)

// Validate recounts the Manager's memory, and holds it against the ledger.
func (m *Manager) Validate() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.alloc.Validate(m.ledger, m.transfers.HeldInRAM()+m.streams.store.Held()+m.hosts.Charged())
}

// CategoryCharges sums what the categories hold, and what resources say that they
// were charged. The two agree while no create is under way.
func (m *Manager) CategoryCharges() (held, charged uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range m.ledger.Categories {
		held += a.Used
	}
	for _, record := range m.registry.Live {
		charged += record.Charged
	}
	return held, charged
}

// MemoryFlags returns the properties of a resource's memory.
func (m *Manager) MemoryFlags(r Resource) device.MemoryFlags {
	holder, _ := m.registry.Get(handleOf(r))
	_, typ := m.resources[holder.Resource].place.Memory()
	return device.MemoryFlags(m.info.Types[typ].Flags)
}

// AwaitLoads returns once every upgrade has been read, so that a test does not depend on the scheduler.
func (m *Manager) AwaitLoads() {
	for _, up := range m.streams.upgrades {
		<-up.loaded
	}
}

// OpenSpillWith has the Manager spill to what open returns.
func (m *Manager) OpenSpillWith(open func() (spill.File, error)) { m.streams.store.Open = open }

// Made counts the blocks that the Manager believes the driver to hold.
func (m *Manager) Made() (blocks int, vram, ram uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.alloc.Made()
}

// Parked counts the resources whose content waits in the spill file.
func (m *Manager) Parked() int { return len(m.parked) }

// Outstanding sums all that the accounts hold for resources, beside blocks and copies.
func (m *Manager) Outstanding() (bytes uint64) {
	for _, a := range append([]ledger.Account{m.ledger.VRAM, m.ledger.RAM}, m.ledger.Categories...) {
		bytes += a.Returning + a.Promised + a.Evictable + a.Wanted
	}
	for _, a := range m.ledger.Categories {
		bytes += a.Used
	}
	return bytes
}

// CopyOnGPU stands for a pass of the program's own: it copies between native buffers, behind the Manager's back.
func (m *Manager) CopyOnGPU(src, dst NativeBuffer, srcOffset, dstOffset, size uint64) error {
	object := func(n NativeBuffer) driver.Object {
		return driver.Object{Handle: n.Buffer | uint64(n.Name), Offset: n.Offset, View: n.Address}
	}
	_, err := m.drv.Submit([]driver.Op{{Kind: driver.OpCopy, Src: object(src), Dst: object(dst), SrcOffset: srcOffset, DstOffset: dstOffset, Size: size}})
	return err
}

// Record starts a trace to a sink.
func (m *Manager) Record(sink *trace.Sink) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.core.Record(sink)
}

// ReadbackFlags returns the properties of the memory that reads pass through, where that is not staging.
func (m *Manager) ReadbackFlags() device.MemoryFlags {
	if !m.readback.place.Placed() {
		return 0
	}
	_, typ := m.readback.place.Memory()
	return device.MemoryFlags(m.info.Types[typ].Flags)
}
