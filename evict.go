package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// shrink makes a stream give up its levels above top, or more of them if there
// is no room for the smaller object. It returns the bytes that will come back,
// which are none if the resource changed or could not be saved meanwhile. Render thread.
func (m *Manager) shrink(s *stream, top int) (freed uint64, err error) {
	if !s.stored() {
		if err := m.save(s); err != nil || !m.live(s) || !s.stored() {
			return 0, err
		}
	}
	version := s.version
	var next backing
	for ; top < s.floor && m.live(s); top++ {
		if next, err = m.makeLevels(s, top, next); next.object.Handle != 0 || err != nil {
			break
		}
	}
	fresh := true
	if top == s.floor && s.tailed && m.live(s) {
		if next, s.tail = s.tail, (backing{}); next.object.Handle != 0 {
			fresh = false
		} else if next, err = m.makeLevels(s, top, next); next.object.Handle == 0 && m.live(s) {
			s.tail = next
			return 0, err
		}
	}
	if err != nil || !m.live(s) {
		return 0, err
	}
	if s.version != version || s.pins > 0 {
		m.discard(s, top, next)
		return 0, nil
	}

	old := m.install(s.id, next, top, fresh)
	if freed = old.place.Size(); top < s.floor {
		freed -= min(next.place.Size(), freed-1)
	} else {
		m.streams.policy.Evicted(s.id)
	}
	if s.copy != nil {
		m.streams.store.Favour(s.copy)
	}
	s.shrunkAt, m.streams.pressed = m.streams.tick, true
	m.streams.pressure.Evicted += freed
	m.transfers.Totals.Evicted += freed
	m.registry.Activity(s.id).Evictions++
	return freed, m.dropEvicted(old)
}

// makeLevels makes the object of a stream's levels from top on, in b's place or
// else in one that is free now. With no room it returns no object and no error.
func (m *Manager) makeLevels(s *stream, top int, b backing) (backing, error) {
	var req alloc.Request
	spec, err := m.requestAt(&req, s, top, m.registry.Name(s.id))
	if req.Later, req.Quiet, req.NoSpill = false, true, true; err != nil {
		return b, err
	}
	if !b.place.Placed() && m.alloc.Place(&b.place, &req) != nil || !m.alloc.Ready(&b.place) {
		return b, nil //nolint:nilerr // no room is no error
	}
	if _, err = m.makeFor(s.id, &b, &req, &spec); errors.Is(err, driver.ErrOutOfMemory) {
		err = nil
	}
	if !b.place.Placed() {
		b = backing{}
	}
	return b, err
}

// discard undoes makeLevels.
func (m *Manager) discard(s *stream, top int, b backing) {
	if top < s.floor {
		m.destroy(&b)
		return
	}
	if s.tail = b; s.tailed && !s.tailMade {
		m.alloc.Destroy(b.object)
		s.tail.object = driver.Object{}
	}
}

// dropEvicted frees the backing that a resource was evicted from. Inside a frame,
// which has not used it, that cannot wait for the frame's end, so it waits for the GPU.
func (m *Manager) dropEvicted(old backing) error {
	if !m.timeline.InFrame {
		m.doom(old)
		return nil
	}
	serial, err := m.submit(false)
	if err == nil {
		err = m.await(serial)
	}
	if err != nil {
		m.doom(old)
		return err
	}
	m.destroy(&old)
	return m.poll()
}

// save reads a stream back into a copy, waiting for the GPU. If the copy cannot
// be kept, the stream is stuck, and that is no error of the caller's.
func (m *Manager) save(s *stream) error {
	version, kept := s.version, m.streams.store
	saved, failure := kept.Add(s.spec.Size)
	var err error
	if failure == nil {
		kept.Retain(saved)
		err, failure = m.readInto(s, saved.Fill)
		if kept.Release(saved); err == nil && failure == nil && m.live(s) && s.version == version {
			s.copy = saved
			m.registry.Activity(s.id).ReadBack += s.spec.Size
			m.ledger.MarkPeak()
			return nil
		}
		kept.Release(saved)
	}
	if failure != nil && m.live(s) {
		s.stuck, m.streams.stuck = true, append(m.streams.stuck, s)
		m.registry.Activity(s.id).Failure = "it stays in VRAM, as it could not be saved: " + failure.Error()
		m.offer(s)
	}
	return m.core.Note(err)
}

// unstick lets the streams that could not be saved be tried again, and reports whether there were any.
func (m *Manager) unstick() (some bool) {
	for _, s := range m.streams.stuck {
		if m.live(s) {
			s.stuck, m.registry.Activity(s.id).Failure, some = false, "", true
			m.offer(s)
		}
	}
	m.streams.stuck = nil
	return some
}

// readInto passes all of a resident stream's content to sink, and returns the device's error and the sink's.
func (m *Manager) readInto(s *stream, sink func([]byte, uint64) error) (err, failure error) { //nolint:revive // both are errors
	if !m.live(s) {
		return nil, nil
	}
	if _, err = m.submit(false); err != nil || !m.live(s) {
		return err, nil
	}
	res := &m.resources[s.id]
	res.touched = m.timeline.Open()
	op := driver.Op{Kind: driver.OpCopy, Src: res.object, Spec: s.spec, Size: s.spec.Size}
	for level, start := 0, uint64(0); start < s.spec.Size && err == nil; level, start = level+1, start+op.Size {
		if op.Src.Texture {
			op.Kind, op.Region = driver.OpDownload, s.spec.Level(level)
			op.Size = op.Region.Size(s.spec.Format)
		}
		err = m.transfers.Read(op, func(piece []byte, offset uint64) {
			if failure == nil {
				failure = sink(piece, start+offset)
			}
		})
	}
	return err, failure
}
