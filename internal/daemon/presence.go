package daemon

import (
	"slices"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const (
	pingAfter    = 250 * time.Millisecond
	stoppedAfter = time.Second
	rosterPeriod = 200 * time.Millisecond
)

// tick finds the members that have stopped, and those that are not coming back.
func (d *Daemon) tick() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return
	}
	now := time.Now()
	var awaited []*member
	for _, p := range d.pools {
		for _, m := range p.members {
			switch {
			case m.session == nil:
				awaited = append(awaited, m)
			case !m.pinged.After(m.heardAt):
				if now.Sub(m.heardAt) > pingAfter {
					m.pinged = now
					_ = m.session.conn.Send(wire.KindPing, nil) // its session ends
				}
			case !m.stopped && now.Sub(m.pinged) > stoppedAfter:
				m.stopped = true
				d.log.Warn("does not answer, and keeps its lease", "name", m.hello.Name, "pid", m.peer.PID, "lease", m.lease)
				d.rebalance(p)
			}
		}
	}
	for _, m := range awaited {
		d.await(m, now)
	}
	if d.unsaved && now.Sub(d.savedAt) > rosterPeriod {
		d.saveRoster()
	}
}

// await keeps a member that has no session, while its process is suspended or has time left to rejoin.
func (d *Daemon) await(m *member, now time.Time) {
	switch state := m.peer.liveness(); {
	case state == suspended:
		m.stopped, m.awaitedUntil = true, now.Add(d.config.Grace)
		// It cannot rejoin, and a create waits less than Grace for the pool to thaw.
		if m.inherited && now.Sub(d.started) > min(d.config.Grace, stoppedAfter) {
			m.inherited = false
			d.rebalance(m.pool)
		}
	case state == gone || now.After(m.awaitedUntil):
		if m.lost != nil {
			d.depart(m.lost, wire.Died, "")
		}
		d.remove(m)
	}
}

func (d *Daemon) remove(m *member) {
	p := m.pool
	d.counters.ReclaimedBytes += m.lease
	if p.members = slices.DeleteFunc(p.members, func(o *member) bool { return o == m }); len(p.members) == 0 {
		d.pools = slices.DeleteFunc(d.pools, func(o *pool) bool { return o == p })
	}
	d.rebalance(p)
}

// leave ends a session. Unless the client has closed, it may still hold its memory, so it is awaited.
func (d *Daemon) leave(s *session, fault error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.conns, s.conn)
	m := s.member
	switch {
	case d.closed:
	case m == nil && fault != nil:
		d.counters.Dropped++
		d.log.Warn("dropped before it joined", "pid", s.peer.PID, "reason", fault.Error())
	case m == nil || m.session != s:
	case fault == nil && s.history.ended:
		d.depart(s, wire.Closed, "")
		d.remove(m)
	default:
		now := time.Now()
		m.session, m.lost, m.stopped, m.awaitedUntil = nil, s, false, now.Add(d.config.Grace)
		if fault != nil {
			m.lost = nil
			d.depart(s, wire.Dropped, fault.Error())
		}
		if m.peer.PID == 0 {
			m.awaitedUntil = time.Time{}
		}
		d.await(m, now)
	}
}
