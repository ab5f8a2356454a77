package daemon

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/fairshare"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const maxPools = 64

type pool struct {
	name     string
	size     uint64    // of the GPU
	members  []*member // oldest first
	changed  bool      // since it was last divided
	polledAt time.Time
	claims   []fairshare.Claim
	shares   []fairshare.Share
}

type member struct {
	session *session // nil while it is awaited
	// lease is the most that it may be using: it rises with grant.Limit, and falls only on its word.
	lease  uint64
	usage  wire.Usage
	grant  wire.Grant // the last that was sent
	raised uint64     // the serial of the last grant that raised its limit
	crowd  int        // how many the pool had when it joined
	// overSince is when it came to hold more than its limit, and overdue says that this was long ago.
	overSince time.Time
	overdue   bool
	stopped   bool
	// inherited says that an earlier daemon recorded its lease, which may have grown since.
	inherited bool

	hello        wire.Hello
	peer         peer
	id           uint64
	pool         *pool
	joined       time.Time
	changedAt    time.Time // when its usage last did
	pingAt       time.Time // when it is to be pinged, if at all
	pinged       time.Time // when it was, if it has not spoken since
	awaitedUntil time.Time
	lost         *session // that which ended while the process lived
}

func (m *member) shownPID() int { return cmp.Or(max(m.hello.Watched, 0), m.peer.PID) }

func (m *member) status() wire.ClientStatus {
	s := wire.ClientStatus{
		ID: m.id, Name: m.hello.Name, PID: m.shownPID(), UID: m.peer.UID, Pool: m.pool.name, State: wire.Running,
		Priority: int(m.usage.Priority), Lease: m.lease, Used: m.usage.Used, Target: m.grant.Target, Demand: m.usage.Demand,
		Minimum: m.hello.Minimum, MinimumUnmet: m.grant.MinimumUnmet, Joined: m.joined,
	}
	if m.session != nil {
		s.Resources, s.Frames = int(m.session.history.live.Load()), m.session.history.frames.Load()
	}
	if m.stopped {
		s.State = wire.Stopped
	} else if m.over() && m.hello.Watched == 0 { // a watched program is asked for nothing
		s.State = wire.Shrinking
	}
	return s
}

// over reports whether it may hold more than its limit.
func (m *member) over() bool { return max(m.lease, m.usage.Held) > m.grant.Limit }

func (d *Daemon) capacity(p *pool) uint64 { return cmp.Or(d.config.Capacity, p.size) }

// enrol returns the member that a process's client was, or else a new one.
func (d *Daemon) enrol(who peer, h *wire.Hello) (*member, error) {
	i := slices.IndexFunc(d.pools, func(p *pool) bool { return p.name == h.GPU })
	count := 0
	for j, p := range d.pools {
		for _, m := range p.members {
			// Without a process ID, only one that has no connection can be taken for the same.
			if count++; j == i && m.peer == who && m.hello.Instance == h.Instance && (who.PID != 0 || m.session == nil && m.hello.Name == h.Name) {
				return m, nil
			}
		}
	}
	if count >= maxClients || i < 0 && len(d.pools) >= maxPools {
		return nil, fmt.Errorf("the daemon takes at most %d clients and %d GPUs", maxClients, maxPools)
	}
	if i < 0 {
		i, d.pools = len(d.pools), append(d.pools, &pool{name: h.GPU, size: h.GPUSize})
	}
	d.lastID++
	m := &member{hello: *h, usage: h.Usage, peer: who, id: d.lastID, pool: d.pools[i], joined: time.Now()}
	m.pool.members = append(m.pool.members, m)
	m.crowd = len(m.pool.members)
	return m, nil
}

func (d *Daemon) join(s *session, h *wire.Hello) error {
	d.lock()
	defer d.unlock()
	m, err := d.enrol(s.peer, h)
	if err != nil {
		return err
	}
	if m.session != nil {
		m.session.conn.Close(0)
	}
	s.member, m.session, m.hello = m, s, *h
	if m.pool.size == wire.UnknownSize {
		m.pool.size = h.GPUSize
	}
	m.hear(h.Usage, time.Now())
	m.grant, m.raised, m.stopped, m.inherited, m.lease = wire.Grant{}, 0, false, false, min(m.lease, h.Held)
	d.counters.Joins++
	d.log.Info("joined", "name", h.Name, "pid", m.shownPID(), "pool", h.GPU, "priority", h.Priority, "minimum", h.Minimum, "held", h.Held)
	d.addToRoster(m) // before any grant, so that the next daemon knows to wait
	m.pool.changed = true
	return nil
}

func (d *Daemon) applyUsage(s *session, u wire.Usage, now time.Time) {
	d.lock()
	defer d.unlock()
	m := s.member
	if m.session != s {
		return
	}
	before, lease, stopped := m.usage, m.lease, m.stopped
	m.hear(u, now)
	d.usages++
	// A word given before it saw its limit rise does not cover what it may take under that limit.
	if u.Applied >= m.raised {
		m.lease = min(lease, max(u.Held, m.grant.Limit))
		d.counters.ReclaimedBytes += lease - m.lease
	}
	if stopped {
		d.log.Info("answers again", "name", m.hello.Name, "pid", m.shownPID())
	}
	if u.Request != before.Request {
		d.counters.Requests++
	}
	if !m.over() {
		m.overSince, m.overdue = time.Time{}, false
	}
	// Of these, the division depends only on what it occupies.
	occupied := max(lease, before.Held)
	before.Applied, before.Used, before.Held = u.Applied, u.Used, u.Held
	if stopped || u != before || max(m.lease, u.Held) != occupied {
		m.pool.changed = true
	}
}

// adopt makes what members bring with them their leases, as far as the pool goes.
// The word of those that are here outranks the roster, which may be out of date.
// It reports whether any is inherited, in which case no lease may grow.
func (p *pool) adopt(capacity uint64) (frozen bool) {
	unleased, short := capacity, false
	for _, m := range p.members {
		if m.inherited {
			m.lease, frozen = 0, true
		}
		unleased, short = unleased-min(unleased, m.lease), short || m.usage.Held > m.lease
	}
	if !short {
		return frozen
	}
	for _, inherited := range [...]bool{false, true} {
		for _, m := range p.members {
			if m.inherited == inherited && m.usage.Held > m.lease {
				step := min(m.usage.Held-m.lease, unleased)
				m.lease, unleased = m.lease+step, unleased-step
			}
		}
	}
	return frozen
}

// lock takes mu for one that may change a pool.
func (d *Daemon) lock() {
	d.queued.Add(1)
	d.mu.Lock()
}

// unlock ends lock. The last of a queue divides the pools for all of it; if the queue has no end, tick does.
func (d *Daemon) unlock() {
	defer d.mu.Unlock()
	if d.queued.Add(-1) == 0 {
		d.rebalanceChanged()
	}
}

func (d *Daemon) rebalanceChanged() {
	for _, p := range d.pools {
		if p.changed {
			d.rebalance(p)
		}
	}
}

// rebalance sends each member the grant that the policy now gives it, if that is news.
func (d *Daemon) rebalance(p *pool) {
	if d.closed {
		return
	}
	capacity := d.capacity(p)
	frozen := p.adopt(capacity)
	p.claims, p.changed = p.claims[:0], false
	for _, m := range p.members {
		c := fairshare.Claim{
			Weight: m.usage.Priority, Minimum: m.hello.Minimum, Demand: m.usage.Demand, Spare: m.usage.Spare,
			Target: m.grant.Target, Lease: m.lease, Held: m.usage.Held, Overdue: m.overdue,
		}
		if m.grant.Serial == 0 {
			c.Target = m.lease // that it has brought with it
		}
		if c.Fixed = m.stopped || m.session == nil; c.Fixed && m.grant.MinimumUnmet {
			c.Minimum = 0
		}
		p.claims = append(p.claims, c)
	}
	p.shares, d.unsaved = fairshare.Divide(capacity, p.claims, p.shares), true
	for i, m := range p.members {
		if p.claims[i].Fixed {
			continue
		}
		s := &p.shares[i]
		g := wire.Grant{
			Serial: m.grant.Serial, Answers: m.usage.Request, Limit: s.Limit, Target: s.Target, Capacity: capacity,
			MinimumUnmet: s.MinimumUnmet, ReadsTiles: true,
		}
		// A client of the first release asks for 1/64 of Capacity to grow in, and does not say that
		// it is spare. In a crowd, that would fill the pool with memory that nobody uses.
		if !m.hello.Volunteers && m.crowd > fairshare.Few && !s.MinimumUnmet {
			g.Capacity = capacity * 2 / uint64(m.crowd)
		}
		if frozen {
			g.Limit = m.lease
		}
		if g.Answers != m.grant.Answers && g.Target < m.usage.Want() {
			p.pollReticent(time.Now())
		}
		if g != m.grant {
			d.send(m, g)
		}
	}
}

func (d *Daemon) send(m *member, g wire.Grant) {
	if g.Serial++; g.Limit > m.grant.Limit {
		m.raised = g.Serial
	} else if g.Limit < m.grant.Limit {
		d.counters.Shrinks++
	}
	if g.Limit > m.lease {
		d.counters.Grants++
		d.counters.GrantedBytes += g.Limit - m.lease
		m.lease = g.Limit
	}
	if g.MinimumUnmet && !m.grant.MinimumUnmet {
		d.log.Warn("a minimum cannot be met", "name", m.hello.Name, "pid", m.shownPID(), "minimum", m.hello.Minimum, "capacity", g.Capacity)
	}
	m.grant = g
	_ = m.session.conn.SendGrant(g) // its session ends
}
