package resmgr

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/frame"
	"github.com/resmgr/resmgr/internal/registry"
)

// BeginFrame opens a frame. It waits until fewer than Options.FramesInFlight are
// still on the GPU, frees what they have finished with, and submits queued
// transfers. If it fails, no frame is open. Render thread.
func (m *Manager) BeginFrame() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.broken != nil:
		return m.broken
	case m.timeline.InFrame:
		return invalid("BeginFrame", "a frame is open already; call EndFrame first")
	}
	if serial := m.timeline.Throttle(m.opts.FramesInFlight); serial != 0 {
		if err := m.await(serial); err != nil {
			return err
		}
	}
	m.alloc.Tick()
	if err := m.sync(); err != nil {
		return err
	}
	m.timeline.InFrame = true
	return nil
}

// EndFrame closes the frame. Call it after the frame's last submit: it places
// the fence that says when the GPU has finished. The frame is closed even if
// that fails. Render thread.
func (m *Manager) EndFrame() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.broken != nil:
		return m.broken
	case !m.timeline.InFrame:
		return invalid("EndFrame", "no frame is open; call BeginFrame first")
	}
	serial, err := m.submit(true)
	m.timeline.EndFrame(serial)
	return err
}

// Flush submits queued transfers, and frees what the GPU has finished with.
// Outside a frame it also waits for the memory that Pending resources need, so
// that none is left. Render thread.
func (m *Manager) Flush() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.broken != nil {
		return m.broken
	}
	// What other goroutines release from now on is not waited for.
	last := m.timeline.Open()
	if err := m.sync(); err != nil || m.timeline.InFrame {
		return err
	}
	pending := func(id registry.ID) bool { return m.resources[id].state == Pending }
	for m.timeline.Retired() < last && slices.ContainsFunc(m.waiting, pending) {
		if more, err := m.reclaim(); err != nil || !more {
			return err
		}
		if err := m.sync(); err != nil {
			return err
		}
	}
	return m.poll()
}

// WaitIdle submits queued transfers and waits until the GPU has finished them
// and all that the program has submitted. It then frees all that it can, empty
// blocks too. Render thread.
func (m *Manager) WaitIdle() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	// The first round frees the memory of Pending resources, and the second uploads them.
	for range 2 {
		if m.broken != nil {
			return m.broken
		}
		serial, err := m.submit(!m.timeline.InFrame)
		if err == nil {
			err = m.await(serial)
		}
		if err != nil {
			return err
		}
		if len(m.waiting) == 0 {
			break
		}
	}
	m.alloc.Trim()
	return m.poll()
}

// sync polls, and submits if there is a reason to: writes are queued or,
// outside a frame, released memory has no fence yet.
func (m *Manager) sync() error {
	if err := m.poll(); err != nil {
		return err
	}
	m.commit()
	outside := !m.timeline.InFrame
	unfenced := m.doomed.Len() > 0 && !m.timeline.Fenced(m.doomed.At(m.doomed.Len()-1).epoch)
	if !m.transfers.Behind() && !(outside && unfenced) { //nolint:staticcheck // reads as the comment does
		return nil
	}
	_, err := m.submit(outside)
	return err
}

// commit hands the writes of every Ready resource to the next submit.
func (m *Manager) commit() {
	for i := len(m.waiting) - 1; i >= 0; i-- {
		id := m.waiting[i]
		if res := &m.resources[id]; res.state == Ready {
			m.transfers.Commit(&res.writes, res.object, &m.registry.Resource(id).Spec)
			res.touched = m.timeline.Open()
			m.unwait(res)
		}
	}
}

// submit sends all queued writes, the extra operations and a fence, with the
// lock released. With seal, that fence also retires what was released so far.
func (m *Manager) submit(seal bool, extra ...driver.Op) (uint64, error) {
	m.commit()
	var epoch frame.Epoch
	if seal {
		epoch = m.timeline.Seal()
	}
	serial, err := m.transfers.Submit(extra...)
	if err == nil && seal {
		m.timeline.Fence(epoch, serial)
	}
	return serial, m.note(err)
}
