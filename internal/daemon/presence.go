package daemon

import (
	"slices"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const (
	pingAfter    = 250 * time.Millisecond
	stoppedAfter = time.Second
	// A client of the first release counts a refused create as demand for two seconds, and says that it has ended only if pinged.
	lapseAfter   = 2*time.Second + pingAfter
	rosterPeriod = 200 * time.Millisecond
)

// hear takes a member's word, and plans the next ping. One that has nothing to tell gets none.
func (m *member) hear(u wire.Usage, now time.Time) {
	changed := u != m.usage || m.changedAt.IsZero()
	m.usage, m.stopped, m.pinged, m.pingAt = u, false, time.Time{}, time.Time{}
	switch {
	case m.hello.Volunteers:
	case changed:
		m.changedAt, m.pingAt = now, now.Add(pingAfter)
	case now.Sub(m.changedAt) < lapseAfter:
		m.pingAt = m.changedAt.Add(lapseAfter)
	}
}

// pingSoon has it pinged, unless it speaks first.
func (m *member) pingSoon(now time.Time) {
	if soon := now.Add(pingAfter); m.pinged.IsZero() && (m.pingAt.IsZero() || m.pingAt.After(soon)) {
		m.pingAt = soon
	}
}

func (m *member) ping(now time.Time) {
	if m.pinged.IsZero() {
		m.pinged, m.pingAt = now, time.Time{}
		_ = m.session.conn.Send(wire.KindPing, nil) // its session ends
	}
}

// tick finds the members that are slow or have stopped, and those that are not coming back.
func (d *Daemon) tick(now time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return
	}
	var awaited []*member
	for _, p := range d.pools {
		for _, m := range p.members {
			if m.session == nil {
				awaited = append(awaited, m)
			} else if !m.stopped {
				d.watch(m, now)
			}
		}
	}
	for _, m := range awaited {
		d.await(m, now)
	}
	d.rebalanceChanged()
	if d.unsaved && now.Sub(d.savedAt) > rosterPeriod {
		d.saveRoster()
	}
}

// watch pings a member that owes an answer or may have news, and notes when it is late.
func (d *Daemon) watch(m *member, now time.Time) {
	switch {
	case !m.over():
		m.overSince, m.overdue = time.Time{}, false
	case m.overSince.IsZero():
		m.overSince = now
	case !m.overdue && now.Sub(m.overSince) > pingAfter:
		m.overdue, m.pool.changed = true, true
	}
	if m.over() && m.usage.Applied < m.grant.Serial || !m.hello.Volunteers && m.session.history.stirred.Swap(false) {
		m.pingSoon(now)
	}
	if !m.pingAt.IsZero() && now.After(m.pingAt) {
		m.ping(now)
	} else if !m.pinged.IsZero() && now.Sub(m.pinged) > stoppedAfter {
		d.markStopped(m)
	}
}

func (d *Daemon) markStopped(m *member) {
	m.stopped, m.pool.changed = true, true
	d.log.Warn("does not answer, and keeps its lease", "name", m.hello.Name, "pid", m.shownPID(), "lease", m.lease)
}

// survey finds out, for a status, what members do not tell by themselves. The system says which have stopped.
func (d *Daemon) survey(now time.Time) {
	if now.Sub(d.surveyedAt) < pingAfter {
		return
	}
	d.surveyedAt = now
	for _, p := range d.pools {
		p.pollReticent(now)
		for _, m := range p.members {
			if m.session != nil && !m.stopped && m.peer.liveness() == suspended {
				m.ping(now) // its answer will say that it runs again
				d.markStopped(m)
			}
		}
	}
}

// pollReticent pings the members that do not volunteer their usage, as one may have taken or freed memory without a word.
func (p *pool) pollReticent(now time.Time) {
	if now.Sub(p.polledAt) < lapseAfter {
		return
	}
	p.polledAt = now
	for _, m := range p.members {
		if m.session != nil && !m.hello.Volunteers {
			m.ping(now)
		}
	}
}

// await keeps a member that has no session, while its process is suspended or has time left to rejoin.
func (d *Daemon) await(m *member, now time.Time) {
	switch state := m.peer.liveness(); {
	case state == suspended:
		m.stopped, m.awaitedUntil = true, now.Add(d.config.Grace)
		// It cannot rejoin, and a create waits less than Grace for the pool to thaw.
		if m.inherited && now.Sub(d.started) > min(d.config.Grace, stoppedAfter) {
			m.inherited, m.pool.changed = false, true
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
	p.changed, d.unsaved = true, true
}

// leave ends a session. Unless the client has closed, it may still hold its memory, so it is awaited.
func (d *Daemon) leave(s *session, fault error) {
	d.lock()
	defer d.unlock()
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
		m.session, m.stopped, m.awaitedUntil = nil, false, now.Add(d.config.Grace)
		if s.spoke { // or else it tired of waiting for its first grant, which is no death
			m.lost = s
		}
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
