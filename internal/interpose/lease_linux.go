package interpose

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/client"
	"github.com/resmgr/resmgr/internal/daemon/fairshare"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/interpose/account"
)

const (
	shrinkWait = 2 * time.Second // for other programs to give up what the daemon has asked of them
	usedPeriod = 100 * time.Millisecond
)

// standing is a process's part in the lease.
type standing struct {
	ownLease bool   // it has joined a daemon itself, and counts there alone
	readsGPU string // the pool whose budget it last read, or empty if it reads none
	// freeing is the vram, by thread, that has left the books and that the driver has yet to free.
	freeing map[uint32]uint64
}

// lease is the run's share of a daemon's pool. The watcher's lock guards it. Only the goroutine that
// reads events calls the methods that may unlock, so no event is entered meanwhile.
type lease struct {
	*watcher
	waiting atomic.Bool // for the daemon

	daemon    *client.Client // nil until the program has a GPU
	hello     wire.Hello
	processes []*process // those that use a GPU now, oldest first
	appetite  appetite
	requested uint64 // the want of the last request, or a lower one sent since
	updated   time.Time
	sent      time.Time
	starved   bool // a wait for others to shrink was in vain, so there is no other until the limit is above starvedAt
	starvedAt uint64
}

var instances atomic.Uint64

func newLease(w *watcher) *lease {
	return &lease{watcher: w, hello: wire.Hello{Instance: instances.Add(1)}}
}

func (l *lease) add(p *process) {
	if !slices.Contains(l.processes, p) {
		l.processes = append(l.processes, p)
	}
}

func (l *lease) remove(p *process) {
	l.processes = slices.DeleteFunc(l.processes, func(other *process) bool { return other == p })
}

// update brings the daemon and the processes up to date. It may unlock.
func (l *lease) update() {
	if time.Since(l.updated) < poll/2 {
		return
	}
	l.updated = time.Now()
	l.join("", 0)
	l.show()
	if l.daemon == nil || !l.daemon.Joined() {
		return
	}
	u, sent := l.usage(), l.daemon.Sent
	if u.Held != sent.Held || u.Demand != sent.Demand || (u.Used != sent.Used || u.Spare != sent.Spare) && time.Since(l.sent) > usedPeriod {
		l.send(u)
	}
}

// introduction says who the run is now. gpu is that of a program which has opened none yet.
func (l *lease) introduction(gpu string, size uint64) wire.Hello {
	h, claim := l.hello, l.opt.Claim
	if device, opened := l.books.Device(); device.Name != "" {
		gpu, size = device.Name, opened
	} else if h.GPU != "" {
		gpu = ""
	}
	if gpu != "" && (wire.Model(gpu) != h.GPU || h.GPUSize == 0) {
		h.GPU, h.GPUSize = wire.Model(gpu), min(size, fairshare.MaxBytes)
	}
	for _, p := range l.processes {
		p.ownLease = p.ownLease || wire.Leased(l.folder, p.pid)
	}
	if len(l.processes) > 0 {
		p := l.processes[max(0, slices.IndexFunc(l.processes, func(p *process) bool { return !p.ownLease }))]
		name := cmp.Or(claim.Name, p.name, filepath.Base(l.opt.Command[0]))
		h.Name, h.Watched, h.Minimum = name[:min(len(name), wire.MaxName)], p.pid, claim.Minimum
		if p.ownLease {
			h.Minimum = 0
		}
	}
	return h
}

// join joins once the program has a GPU, and again whenever its introduction changes. It may unlock.
func (l *lease) join(gpu string, size uint64) {
	if l.opt.Socket == "" {
		return
	}
	h := l.introduction(gpu, size)
	if h == l.hello || h.GPU == "" || h.Name == "" {
		l.hello = h
		return
	}
	l.waiting.Store(true)
	defer l.waiting.Store(false)
	c := &client.Client{Socket: l.opt.Socket, Mu: &l.mu, Warnings: warnings(l.opt.Warn)}
	c.Hello = func() wire.Hello {
		h := l.hello
		l.requested = 0
		h.GPUSize, h.Usage = cmp.Or(h.GPUSize, wire.UnknownSize), l.usage()
		return h
	}
	c.Begin, c.Answer = l.books.Record, func(bool) {
		l.show()
		l.send(l.usage())
	}
	if l.daemon != nil {
		// The daemon keeps the lease for the next connection, unless that is to another pool.
		if l.daemon.End(); h.GPU == l.hello.GPU {
			c.Grant = l.daemon.Grant
		}
	}
	l.daemon, l.hello = c, h
	began := time.Now()
	c.Join()
	c.Keep()
	if l.opt.Enforce && time.Since(began) >= client.AnswerWait { // a daemon is there, and slow
		c.Silent = !c.Wait(shrinkWait, c.Joined)
	}
}

// end leaves the daemon. It may unlock.
func (l *lease) end() {
	if l.daemon != nil {
		l.daemon.End()
	}
}

// binds reports whether there is a lease that a process is to keep to. A pool whose size is
// unknown gives none. The last one outlasts its daemon, since the next keeps it for the run.
func (l *lease) binds(p *process) bool {
	if l.daemon == nil || p.ownLease {
		return false
	}
	capacity := l.daemon.Grant.Capacity
	return capacity != 0 && capacity != wire.UnknownSize
}

// taken returns the vram that counts against the lease, and how much more is on its way in or out.
func (l *lease) taken() (used, moving uint64) {
	for _, p := range l.processes {
		if p.ownLease || p.books == nil {
			continue
		}
		used, moving = used+p.books.VRAM(), moving+p.books.Admitted()
		for _, bytes := range p.freeing {
			moving += bytes
		}
	}
	return min(used, fairshare.MaxBytes), min(moving, fairshare.MaxBytes)
}

// show gives each process its figures.
func (l *lease) show() {
	vram, ram := l.books.Used()
	used, _ := l.taken()
	for _, p := range l.processes {
		var bytes uint64
		if l.binds(p) && cmp.Or(p.readsGPU, l.hello.GPU) == l.hello.GPU {
			// The use that it sees includes processes with leases of their own. No budget may be 0.
			bytes = max(l.daemon.Grant.Limit+vram-used, 1)
		}
		p.ring.Show(vram, ram, bytes)
	}
}

func (l *lease) usage() wire.Usage {
	used, moving := l.taken()
	grant := l.daemon.Grant
	u := wire.Usage{
		Request: l.daemon.Sent.Request, Applied: grant.Serial, Priority: uint64(max(l.opt.Claim.Priority, 1)),
		Used: used, Held: min(max(used+moving, grant.Limit), fairshare.MaxBytes),
	}
	n := need{taken: used + moving, most: l.most(), capacity: grant.Capacity}
	for _, p := range l.processes {
		if !p.ownLease {
			n.active, n.readsBudget = true, n.readsBudget || p.readsGPU != ""
		}
	}
	demand, want := l.appetite.demand(n, time.Now())
	u.Demand, u.Spare = demand, demand-want
	return u
}

// most returns the largest lease that could be of use.
func (l *lease) most() uint64 {
	most := cmp.Or(l.daemon.Grant.Capacity, l.hello.GPUSize, wire.UnknownSize)
	if limit, reserved, _, _ := l.books.Limits(); l.opt.Enforce && limit != 0 {
		most = min(most, limit-reserved)
	}
	return most
}

func (l *lease) send(u wire.Usage) {
	l.requested = min(l.requested, u.Want())
	l.sent = time.Now()
	l.daemon.Send(u)
}

// ask tells the daemon of what is wanted now, waits for the answer, and then for so long until enough. It may unlock.
func (l *lease) ask(patience time.Duration, enough func(wire.Grant) bool) {
	c := l.daemon
	if !c.Joined() || c.Silent {
		return
	}
	l.waiting.Store(true)
	defer l.waiting.Store(false)
	if u := l.usage(); u.Want() > l.requested {
		u.Request++
		l.requested = u.Want()
		l.send(u)
	}
	request := c.Sent.Request
	c.Silent = !c.Wait(client.AnswerWait, func() bool { return c.Grant.Answers >= request })
	if c.Joined() && !c.Silent && (!l.starved || c.Grant.Limit > l.starvedAt) {
		l.starved = !c.Wait(patience, func() bool { return enough(c.Grant) })
		l.starvedAt = c.Grant.Limit
	}
}

// budgetRead answers a process that reads its budget for a GPU, or with no name for the run's. Some
// programs read it only once, so the first time waits a little for the lease to arrive. It may unlock.
func (l *lease) budgetRead(p *process, gpu string, size uint64) {
	l.add(p)
	first := p.readsGPU == ""
	if gpu != "" {
		p.readsGPU = wire.Model(gpu)
	}
	if first {
		l.join(gpu, size)
		if p.readsGPU = cmp.Or(p.readsGPU, l.hello.GPU); l.binds(p) {
			l.ask(client.AnswerWait, func(g wire.Grant) bool { return g.Limit >= g.Target })
			l.starved = false
		}
	}
	l.show()
}

// room is an account.LeaseRoom.
func (l *lease) room(books *account.Process, bytes uint64) uint64 {
	l.join("", 0)
	if !l.binds(l.processes[slices.IndexFunc(l.processes, func(p *process) bool { return p.books == books })]) {
		return math.MaxUint64
	}
	c := l.daemon
	used, moving := l.taken()
	taken := used + moving
	if need := taken + bytes; bytes <= l.most() && need > c.Grant.Limit && need <= l.most() {
		l.appetite.lacked(need, time.Now())
		enough := func(g wire.Grant) bool { return g.Limit >= need || g.Target < need }
		if l.ask(shrinkWait, enough); !c.Joined() && !c.Silent { // it may be restarting
			c.Silent = !c.Wait(client.AnswerWait, c.Joined)
			l.ask(shrinkWait, enough)
		}
	}
	return c.Grant.Limit - min(taken, c.Grant.Limit)
}

// warnings passes a client's lines to Options.Warn.
type warnings func(string)

func (w warnings) Write(line []byte) (int, error) {
	w(strings.TrimSpace(strings.TrimPrefix(string(line), "resmgr: ")))
	return len(line), nil
}
