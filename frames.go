package resmgr

import "errors"

// BeginFrame opens a frame. It waits until fewer than Options.FramesInFlight are
// still on the GPU, frees what they have finished with, evicts, streams and moves resources, and
// submits queued transfers. If it fails, no frame is open. Render thread.
func (m *Manager) BeginFrame() error {
	m.mu.Lock()
	m.core.Lease.SetInFrame(true) // already, as a lease could fall after the frame's evictions
	err := m.beginFrame()
	m.core.Lease.SetInFrame(m.timeline.InFrame)
	pressure, pressed := m.takePressure()
	m.mu.Unlock()
	if err == nil && pressed && m.opts.OnPressure != nil {
		m.opts.OnPressure(pressure)
	}
	return err
}

func (m *Manager) beginFrame() error {
	switch {
	case m.core.Broken != nil:
		return m.core.Broken
	case m.timeline.InFrame:
		return invalid("BeginFrame", "a frame is open already; call EndFrame first")
	}
	if m.timeline.OwesFence() {
		if _, err := m.submit(true); err != nil {
			return err
		}
	}
	if serial := m.timeline.Throttle(m.opts.FramesInFlight); serial != 0 {
		if err := m.await(serial); err != nil {
			return err
		}
	}
	if m.alloc.Tick() {
		m.core.FollowDriver()
	}
	if err := m.poll(); err != nil {
		return err
	}
	if err := m.streamRound(); err != nil {
		return err
	}
	if err := m.sync(); err != nil {
		return err
	}
	// Under one hold of the lock, so that an object which is replaced is either
	// listed now, or lives until this frame has finished.
	m.listChanges()
	m.timeline.InFrame = true
	return nil
}

// Frame returns the number, from 0, of the open frame or else of the next, and
// how many frames the GPU is known to have finished. What the program keeps for
// frame n can be reused once finished is above n.
func (m *Manager) Frame() (current, finished uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.timeline.Ended, m.timeline.Finished()
}

// EndFrame closes the frame. Call it after the frame's last submit: it drains
// FrameScope, turns the frame allocators of HostOwner, and places the fence that
// says when the GPU has finished. The frame is closed even if that fails. Render thread.
func (m *Manager) EndFrame() error {
	var drained error
	if m.timeline.InFrame { // only this thread changes it
		drained = errors.Join(m.frameScope.Drain(), m.hosts.Turn())
	}
	if err := m.endFrame(); err != nil {
		return err
	}
	return drained
}

func (m *Manager) endFrame() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.core.Broken != nil:
		return m.core.Broken
	case !m.timeline.InFrame:
		return invalid("EndFrame", "no frame is open; call BeginFrame first")
	}
	serial, err := m.submit(true)
	m.timeline.EndFrame(serial, err == nil)
	m.transfers.EndFrame()
	m.core.EndFrame(m.timeline.Ended, &m.transfers.Totals)
	m.core.Lease.SetInFrame(false)
	m.core.Lease.Update()
	m.streams.hold++
	return err
}

// Flush submits queued transfers, and frees what the GPU has finished with.
// Outside a frame it also waits for the memory that Pending resources need, so
// that none is left. In a program that has no frames, it also does a frame's
// streaming, after which Movable and Evictable resources need Use again. Render thread.
func (m *Manager) Flush() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.core.Broken != nil {
		return m.core.Broken
	}
	m.registry.FlushTrace()
	if err := m.letGo(); err != nil {
		return err
	}
	// What other goroutines release from now on is not waited for.
	last := m.timeline.Open()
	if err := m.sync(); err != nil || m.timeline.InFrame {
		return err
	}
	for m.timeline.Retired() < last && len(m.blocked) > 0 {
		if more, err := m.reclaim(); err != nil || !more {
			return err
		}
		if err := m.sync(); err != nil {
			return err
		}
	}
	return m.poll()
}

// letGo ends, outside a frame, the program's hold on what Use gave it.
func (m *Manager) letGo() error {
	if m.timeline.InFrame {
		return nil
	}
	if err := m.poll(); err != nil {
		return err
	}
	if m.timeline.Ended > 0 {
		m.streams.hold++
		if err := m.placeUnplaced(); !outOfRoom(err) { // else the next BeginFrame tries again
			return err
		}
		return nil
	}
	// As BeginFrame waits for an earlier frame, so that the memory of the last round's evictions is back.
	if serial := m.timeline.NextFence(); serial != 0 && len(m.streams.upgrades)+len(m.streams.wishes) > 0 {
		if err := m.await(serial); err != nil {
			return err
		}
	}
	err := m.streamRound()
	m.takePressure()
	return err
}

// WaitIdle submits queued transfers and waits until the GPU has finished them
// and all that the program has submitted. It then frees all that it can, empty
// blocks too. Render thread.
func (m *Manager) WaitIdle() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	// The first round frees the memory of Pending resources, and the second uploads them.
	for range 2 {
		if m.core.Broken != nil {
			return m.core.Broken
		}
		if !m.timeline.InFrame && len(m.unplaced) > 0 {
			if err := m.letGo(); err != nil {
				return err
			}
		}
		serial, err := m.submit(!m.timeline.InFrame)
		if err == nil {
			err = m.await(serial)
		}
		if err != nil {
			return err
		}
		if len(m.waiting)+len(m.blocked) == 0 {
			break
		}
	}
	m.alloc.Trim()
	return m.poll()
}
