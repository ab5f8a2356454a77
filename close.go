package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
)

// Close waits for the GPU, writes its findings to Options.Report, and frees
// everything, leaks included. The findings are leaks, duplicates (even if
// released since), and overspent budgets; with none it writes nothing. The
// error matches ErrLeaked if a handle was never released. A second Close does
// nothing. If the GPU does not finish in time, the error matches device.ErrTimeout,
// and the device's Close frees what the GPU may still use. Render thread.
func (m *Manager) Close() error {
	if m == nil || m.core == nil {
		return nil
	}
	return errors.Join(m.frameScope.End(), m.core.Close(m.quiesce, m.freeAll))
}

func (m *Manager) quiesce(lost error) error {
	m.natives.clear()
	if lost != nil {
		return lost
	}
	return m.drain()
}

// freeAll ends everything, but for what a GPU that is not idle may still use. It can be called again.
func (m *Manager) freeAll(idle bool) {
	for _, holder := range m.registry.All() {
		if !m.registry.Resource(holder.Resource).Raw() {
			m.release(holder)
		}
	}
	m.transfers.Close()
	m.streams.store.Close()
	for m.reads.Len() > 0 {
		m.doom(m.reads.Pop().backing)
	}
	if !idle {
		return
	}
	m.destroy(&m.staging)
	m.destroy(&m.readback)
	m.destroy(&m.frameRing.backing)
	m.bury(m.timeline.Open())
}

// drain waits for all that has been submitted. Queued writes no longer matter.
func (m *Manager) drain() error {
	serial, err := m.drv.Submit(nil)
	if err != nil && !errors.Is(err, driver.ErrDeviceLost) {
		// A fence takes next to nothing, so a failure is likely to pass.
		serial, err = m.drv.Submit(nil)
	}
	if err == nil {
		err = m.drv.Wait(serial, m.opts.Timeout)
	}
	if err == nil {
		_ = m.deliverReads(serial) // a Read that is not delivered gives ErrClosed
	}
	return err
}
