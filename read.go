package resmgr

import "github.com/resmgr/resmgr/internal/engine"

// ReadTexture returns one level, tightly packed, as it is after all queued
// writes and all that the program has submitted. It waits for the GPU. Of a planar
// texture it returns both planes, and of a depth-stencil one the depth alone. Render thread.
func (m *Manager) ReadTexture(t Texture, level int) ([]byte, error) {
	return m.engine.Read(t.texture, level)
}

// ReadBuffer is ReadTexture for all of a buffer. Render thread.
func (m *Manager) ReadBuffer(b Buffer) ([]byte, error) {
	return m.engine.Read(b.buffer, 0)
}

// StartReadTexture is ReadTexture for a region, without the wait. dst has the
// region's tightly packed size, and is the Manager's until the Read is done.
// Render thread.
func (m *Manager) StartReadTexture(t Texture, region Region, dst []byte) (Read, error) {
	return m.startedRead(m.engine.StartRead(t.texture, engine.Region(region), 0, dst))
}

// StartReadBuffer is StartReadTexture for the len(dst) bytes of a buffer at offset. Render thread.
func (m *Manager) StartReadBuffer(b Buffer, offset uint64, dst []byte) (Read, error) {
	return m.startedRead(m.engine.StartRead(b.buffer, engine.Region{}, offset, dst))
}

// Read is a read that has been started. It needs no release.
type Read struct {
	m      *Manager
	serial uint64
}

func (m *Manager) startedRead(serial uint64, err error) (Read, error) {
	if err != nil {
		return Read{}, err
	}
	return Read{m, serial}, nil
}

// Poll reports whether the bytes have arrived in dst, without waiting. Render thread.
func (r Read) Poll() (bool, error) {
	return r.finish(false)
}

// Wait returns once the bytes have arrived in dst. Render thread.
func (r Read) Wait() error {
	_, err := r.finish(true)
	return err
}

func (r Read) finish(wait bool) (arrived bool, err error) {
	if r.m == nil {
		return false, invalid("Read", "it was never started")
	}
	return r.m.engine.FinishRead(r.serial, wait)
}
