package resmgr

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/report"
)

// Close waits for the GPU, writes its findings to Options.Report, and frees
// everything, leaks included. The findings are leaks, duplicates that wasted
// memory at any time, and overspent budgets; with none it writes nothing. The
// error matches ErrLeaked if a handle was never released. A second Close does
// nothing. Render thread.
func (m *Manager) Close() error {
	final, err := m.shutDown()
	if final == nil {
		return nil
	}
	return errors.Join(leaked(final), err, final.WriteFindings(m.opts.Report))
}

func leaked(s *report.Snapshot) error {
	if len(s.Leaks) == 0 {
		return nil
	}
	var count int
	var bytes uint64
	for _, l := range s.Leaks {
		count, bytes = count+l.Count, bytes+l.Bytes
	}
	largest, where := s.Leaks[0], ""
	if len(largest.Stack) > 0 {
		where = fmt.Sprintf(" from %s:%d", largest.Stack[0].File, largest.Stack[0].Line)
	}
	return fmt.Errorf("%w: %d (%s), among them %s %q%s", ErrLeaked, count, bytesize.Format(bytes), largest.Kind, largest.Names[0], where)
}

func (m *Manager) shutDown() (*report.Snapshot, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.broken == ErrClosed { //nolint:errorlint // it is stored bare
		return nil, nil
	}
	lost := m.broken
	m.broken = ErrClosed
	m.natives.clear()
	for m.away > 0 {
		m.back.Wait()
	}
	err := lost
	if err == nil {
		err = m.drain()
	}
	m.final = m.snapshot(true)

	for h, holder := range m.registry.All() {
		m.release(h, holder)
	}
	m.transfers.Close()
	// Work on a lost device counts as finished. After any other failure the GPU
	// may still use the memory, which is left for the device's own end.
	if err == nil || errors.Is(err, driver.ErrDeviceLost) {
		for m.reads.Len() > 0 {
			r := m.reads.Pop()
			m.destroy(&r.backing)
		}
		m.destroy(&m.staging)
		m.destroy(&m.frameRing.backing)
		m.bury(m.timeline.Open())
		m.alloc.Trim()
		m.alloc.Settle(m.timeline.Open())
	}
	m.dev.Release()
	return m.final, err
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
		err = m.deliverReads(serial)
	}
	return err
}
