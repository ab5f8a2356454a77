package resmgr

import (
	"errors"
	"fmt"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/dedup"
)

// upgrade brings a stream's levels from top on back. It holds their place while
// a goroutine reads those that are missing.
type upgrade struct {
	stream  *stream
	top     int
	place   alloc.Allocation
	payload transfer.Payload
	loaded  chan struct{} // closed under the lock, with err set
	err     error
}

var (
	errNoRoomInCategory = errors.New("no room in its category")
	errNoRAM            = errors.New("no room in RAM yet")
)

func (up *upgrade) isLoaded() bool {
	select {
	case <-up.loaded:
		return true
	default:
		return false
	}
}

// startUpgrade finds a place for a stream's levels from top on, and starts to read them. Render thread.
func (m *Manager) startUpgrade(s *stream, top int, claim policy.Claim) error {
	var req alloc.Request
	if _, err := m.requestAt(&req, s, top, m.registry.Name(s.id)); err != nil {
		return err
	}
	if !claim.Must {
		req.Spare = m.reserve()
	}
	var place alloc.Allocation
	r := room{Claim: claim, self: s}
	m.streams.policy.Resident(s.id, 0)
	err := m.makeRoom(&place, &req, m.registry.Resource(s.id).Category, req.Size-min(req.Size, s.offered), r)
	var payload transfer.Payload
	if err == nil && m.live(s) && !s.blank {
		payload, err = m.loadBuffer(s.offset(s.top)-s.offset(top), r)
	}
	if err != nil || !m.live(s) {
		if m.transfers.Discard(payload); place.Placed() {
			m.alloc.Cancel(&place)
		}
		if m.live(s) {
			m.offer(s)
		}
		return err
	}

	up := &upgrade{stream: s, top: top, place: place, payload: payload, loaded: make(chan struct{})}
	s.upgrade, m.streams.upgrades = up, append(m.streams.upgrades, up)
	m.offer(s)
	m.ledger.MarkPeak()
	if s.shrunkAt != 0 && m.streams.tick-s.shrunkAt < pingPongTicks {
		m.registry.Activity(s.id).PingPongs++
	}
	if s.blank {
		close(up.loaded)
		return nil
	}
	from, kept := s.source, s.copy
	if kept != nil {
		from = kept
		m.streams.store.Retain(kept)
	}
	m.core.Leave()
	go m.fetch(up, from, kept, s.levels, s.top)
	return nil
}

// loadBuffer reserves the RAM that an upgrade is read into. On unified memory it evicts for that.
func (m *Manager) loadBuffer(size uint64, r room) (transfer.Payload, error) {
	if ram := &m.ledger.RAM; ram.Denies(size) {
		if r.Manager = m; m.ledger.Profile.Unified != 0 {
			r.evictUntil(size, func() bool {
				if m.timeline.InFrame { // what this frame has released comes back too late
					m.alloc.Trim()
					return size <= ram.Room()
				}
				return m.plan(size)
			})
		}
		for more := r.Must; more && r.err == nil && size > ram.Room(); {
			if more, r.err = m.reclaim(); !more && r.err == nil {
				more = r.abandonUpgrade(anyCategory) > 0
			}
		}
		if r.err != nil {
			return transfer.Payload{}, r.err
		}
		if r.Must || m.transfers.HeldInRAM() == 0 {
			m.relieveRAM(size)
		}
		if !r.Must && size > ram.Room() {
			return transfer.Payload{}, errNoRAM
		}
	}
	payload, err := m.transfers.InRAM(size)
	return payload, m.core.Note(err)
}

// fetch reads the levels from up.top to end, and checks them. It touches only
// what does not change until up.loaded is closed.
func (m *Manager) fetch(up *upgrade, from Source, kept *spill.Copy, levels []dedup.Content, end int) {
	m.streams.loaders <- struct{}{}
	s, data := up.stream, up.payload.Bytes
	start := s.offset(up.top)
	err := readGuarded(from, data, start)
	for level := up.top; level < end && err == nil && levels != nil; level++ {
		if dedup.Of(data[s.offset(level)-start:s.offset(level+1)-start]) != levels[level] {
			err = fmt.Errorf("level %d: %w", level, ErrSourceChanged)
		}
	}
	<-m.streams.loaders

	m.mu.Lock()
	defer m.mu.Unlock()
	if kept != nil {
		m.streams.store.Release(kept)
	}
	if up.err = err; s.upgrade != up {
		m.transfers.Discard(up.payload)
	}
	close(up.loaded)
	m.core.ComeBack()
}

// readGuarded is readAt on a goroutine whose panic the program could not recover.
func readGuarded(src Source, dst []byte, offset uint64) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("its source panicked: %v", p)
		}
	}()
	return readAt(src, dst, offset)
}

// cancelUpgrade gives up a stream's upgrade, if it has one.
func (m *Manager) cancelUpgrade(s *stream) {
	if up := s.upgrade; up != nil {
		if s.upgrade = nil; up.isLoaded() {
			m.transfers.Discard(up.payload)
		}
		m.alloc.Free(&up.place)
	}
}

// finishUpgrade installs an upgrade that is loaded, and whose place is Ready. Render thread.
func (m *Manager) finishUpgrade(s *stream) error {
	up := s.upgrade
	var req alloc.Request
	spec, err := m.requestAt(&req, s, up.top, m.registry.Name(s.id))
	if err != nil {
		return err
	}
	if up.err != nil {
		s.lost = up.err
		m.registry.Activity(s.id).Failure = up.err.Error()
		m.cancelUpgrade(s)
		m.offer(s)
		return nil //nolint:nilerr // it is this resource's error, not the frame's
	}
	next := backing{place: up.place}
	s.upgrade, req.NoSpill = nil, m.ledger.VRAM.Evictable > s.offered
	done, err := m.makeFor(s.id, &next, &req, &spec)
	if !done {
		if m.transfers.Discard(up.payload); m.live(s) {
			m.offer(s)
		}
		if errors.Is(err, driver.ErrOutOfMemory) && m.lowerCeiling() && req.NoSpill {
			return nil // it is still wanted, and is tried again under the ceiling
		}
		return err
	}

	if old := m.install(s.id, next, up.top, true); old.place.Placed() {
		m.doom(old)
	}
	res := &m.resources[s.id]
	if s.top == 0 {
		s.denials = 0
	}
	if up.payload.Bytes != nil {
		m.queue(s.id, firstWrite(&spec, up.payload))
	}
	if s.top == 0 && !s.held.Empty() {
		m.transfers.Splice(&res.writes, &s.held)
		m.void(s)
		m.wait(s.id)
	}
	return nil
}

// restore takes one step, waiting if need be, toward all of a stream being resident. Render thread.
func (m *Manager) restore(s *stream) error {
	up := s.upgrade
	switch {
	case s.lost != nil:
		return s.lost
	case up == nil:
		return m.startUpgrade(s, 0, policy.Claim{Must: true, Priority: s.priority})
	case !up.isLoaded():
		m.mu.Unlock()
		defer m.mu.Lock()
		select {
		case <-up.loaded:
			return nil
		case <-time.After(m.opts.Timeout):
			return fmt.Errorf("its source gave nothing in %v: %w", m.opts.Timeout, driver.ErrTimeout)
		}
	case m.alloc.Ready(&up.place):
		return m.finishUpgrade(s)
	}
	if err := m.poll(); err != nil || s.upgrade != up || m.alloc.Ready(&up.place) {
		return err
	}
	more, err := m.reclaim()
	if err == nil && !more && s.upgrade == up { // its place is not free until this frame ends
		m.cancelUpgrade(s)
		m.offer(s)
	}
	return err
}
