package resmgr

import "errors"

// BeginFrame opens a frame. It waits until fewer than Options.FramesInFlight are
// still on the GPU, frees what they have finished with, evicts, streams and moves resources, and
// submits queued transfers. If it fails, no frame is open. Render thread.
func (m *Manager) BeginFrame() error {
	p, err := m.engine.BeginFrame()
	if err != nil {
		return err
	}
	m.changedTextures, m.changedBuffers = m.changedTextures[:0], m.changedBuffers[:0]
	for _, c := range m.engine.Changed() {
		if c.Texture {
			m.changedTextures = append(m.changedTextures, Texture{c.Handle})
		} else {
			m.changedBuffers = append(m.changedBuffers, Buffer{c.Handle})
		}
	}
	if p.Short && m.onPressure != nil {
		m.onPressure(Pressure{VRAM: p.VRAM, Evicted: p.Evicted, Degraded: p.Degraded, Excess: p.Excess})
	}
	return nil
}

// Frame returns the number, from 0, of the open frame or else of the next, and
// how many frames the GPU is known to have finished. What the program keeps for
// frame n can be reused once finished is above n.
func (m *Manager) Frame() (current, finished uint64) {
	return m.engine.Frame()
}

// EndFrame closes the frame. Call it after the frame's last submit: it drains
// FrameScope, turns the frame allocators of HostOwner, and places the fence that
// says when the GPU has finished. The frame is closed even if that fails. Render thread.
func (m *Manager) EndFrame() error {
	var drained error
	if m.engine.InFrame() {
		drained = errors.Join(m.frameScope.Drain(), m.engine.Hosts().Turn())
	}
	if err := m.engine.EndFrame(); err != nil {
		return err
	}
	return drained
}

// Flush submits queued transfers, and frees what the GPU has finished with.
// Outside a frame it also waits for the memory that Pending resources need, so
// that none is left, and for the uploads of a transfer queue or a shared context.
// With Options.Bindless, those that need evictions wait for BeginFrame.
// In a program that has no frames, it also does a frame's streaming, after which
// Movable and Evictable resources need Use again. Render thread.
func (m *Manager) Flush() error {
	return m.engine.Flush()
}

// WaitIdle submits queued transfers and waits until the GPU has finished them
// and all that the program has submitted. It then frees all that it can, empty
// blocks too. Render thread.
func (m *Manager) WaitIdle() error {
	return m.engine.WaitIdle()
}
