package memory

import (
	"cmp"
	"errors"
	"sync/atomic"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/client"
	"github.com/resmgr/resmgr/internal/daemon/fairshare"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/trace"
)

const (
	shrinkWait   = 2 * time.Second        // for other programs to give up what the daemon has asked of them
	askMemory    = 2 * time.Second        // for which a request that was not met counts as demand
	reviewPeriod = 250 * time.Millisecond // at which the daemon is told of what Update leaves out
	maxUpdates   = 1000                   // in a second, far below what a daemon takes for flooding
	maxHeadroom  = 64 << 20               // of a program that uses next to nothing
)

var instances atomic.Uint64

// Lease keeps a Core's vram within what a daemon grants. The Core's lock guards it.
type Lease struct {
	client.Client
	// Wished is the bytes that are evicted and wanted back.
	Wished uint64

	core  *Core
	hello wire.Hello
	grew  func()

	limit         uint64 // that it keeps to: the Grant's, or in a frame perhaps more
	inFrame       bool
	asked         uint64 // the most that a call has lately needed in all
	askedAt       time.Time
	requested     uint64 // the demand of the last request, or a lower one sent since
	requestedWant uint64 // the same of its want
	reviewer      *time.Timer
	second        time.Time
	updates       int  // in that second
	starved       bool // a wait for others to shrink was in vain, so there is no other until the limit rises
}

// Join introduces the Core to the daemon on a socket, if one answers soon. It may unlock.
// The lease binds from Keep on, and grew is called under the lock when it rises.
func (c *Core) Join(s *Sharing, grew func()) {
	hello := wire.Hello{Name: s.Name, GPU: cmp.Or(s.GPU, wire.Model(c.Info.Name)), Minimum: s.Minimum}
	hello.Priority = uint64(s.Priority)
	hello.Instance, hello.GPUSize = instances.Add(1), min(alloc.DeviceSize(c.Info), fairshare.MaxBytes)
	l := &Lease{core: c, hello: hello, grew: grew}
	l.Client = client.Client{Socket: s.Socket, Mu: &c.Mu, Warnings: c.warnings, Hello: l.introduce, Begin: l.begin, Answer: l.answer}
	c.Lease = l
	l.Join()
	l.reviewer = time.AfterFunc(reviewPeriod, l.review)
}

func (l *Lease) introduce() wire.Hello {
	l.requested, l.requestedWant, l.starved = 0, 0, false
	l.hello.Usage = l.usage()
	return l.hello
}

func (l *Lease) begin(sink *trace.Sink) {
	if !l.core.Closed() {
		l.apply()
		l.core.Record(sink)
		l.reviewer.Reset(reviewPeriod)
	}
}

// review sends the usage if it has changed, for as long as a daemon is joined. It takes the lock.
func (l *Lease) review() {
	l.Mu.Lock()
	defer l.Mu.Unlock()
	if !l.Joined() || l.core.Closed() {
		return
	}
	u := l.usage()
	sent := l.Sent
	sent.Applied = u.Applied // a grant that changes nothing else needs no answer
	if u != sent {
		l.send(u)
	}
	l.reviewer.Reset(reviewPeriod)
}

func (l *Lease) answer(granted bool) {
	switch {
	case l.core.Closed():
	case granted:
		l.apply()
	default:
		l.send(l.usage())
	}
}

func (l *Lease) apply() {
	c := l.core
	before := c.Ledger.VRAM.Limit()
	var kept uint64
	if l.inFrame {
		kept = min(l.limit, c.Ledger.VRAM.Planned()+l.limit/32)
	}
	l.limit = max(l.Grant.Limit, kept)
	if c.Ledger.SetLease(l.limit); c.Ledger.VRAM.Limit() != before {
		c.Alloc.Resize()
	}
	if c.Ledger.VRAM.Limit() > before {
		l.starved = false
		l.grew()
	} else if c.Ledger.VRAM.Excess() > 0 {
		c.Alloc.Trim()
	}
	l.Update()
}

// SetInFrame says whether a frame is open. Nothing can move in one, so evictions
// may free no block: a lease that falls then leaves it what it uses, and the
// reserve of a thirty-second, until it ends. It does nothing on a nil Lease.
func (l *Lease) SetInFrame(open bool) {
	if l == nil {
		return
	}
	if l.inFrame = open; !open && l.limit > l.Grant.Limit {
		l.apply()
	}
}

// usage asks for a quarter more than is wanted, and keeps that figure until an eighth is left or a half is spare.
// What it gives as wanted is kept likewise, within an eighth.
func (l *Lease) usage() wire.Usage {
	vram := &l.core.Ledger.VRAM
	if l.asked != 0 && time.Since(l.askedAt) > askMemory {
		l.asked = 0
	}
	want := min(max(vram.Planned()-l.core.Alloc.Idle(vram)+vram.Awaited()+l.Wished, l.asked), fairshare.MaxBytes)
	headroom := max(want/4, min(l.Grant.Capacity/64, maxHeadroom))
	demand := l.Sent.Demand
	if demand < want+headroom/2 || demand > want+2*headroom {
		demand = want + headroom
	}
	demand = min(demand, vram.Most(), fairshare.MaxBytes)
	told := l.Sent.Want()
	if told < want || told > want+want/8 {
		told = want + want/32
	}
	return wire.Usage{
		Request: l.Sent.Request, Applied: l.Grant.Serial, Priority: l.hello.Priority,
		Held: min(max(l.Grant.Limit, l.limit, vram.Used(), vram.Planned()), fairshare.MaxBytes), Used: min(vram.Used(), fairshare.MaxBytes),
		Demand: demand, Spare: demand - min(told, demand),
	}
}

func (l *Lease) send(u wire.Usage) {
	l.requested, l.requestedWant = min(l.requested, u.Demand), min(l.requestedWant, u.Want())
	l.Send(u)
}

// Update tells the daemon what it must act on, if anything. The rest waits for review.
func (l *Lease) Update() {
	if l == nil || !l.Joined() {
		return
	}
	u := l.usage()
	if u.Held > l.Sent.Held && u.Held == l.Grant.Limit {
		l.Sent.Held = u.Held // the daemon knows what it has granted
	}
	outgrows := u.Want() > l.Sent.Want() && l.Grant.Target < u.Demand
	if u.Held == l.Sent.Held && u.Demand == l.Sent.Demand && u.Priority == l.Sent.Priority && !outgrows {
		return
	}
	if now := time.Now(); now.Sub(l.second) > time.Second {
		l.second, l.updates = now, 0
	}
	if l.updates++; l.updates <= maxUpdates {
		l.send(u)
	}
}

// SetPriority changes the weight.
func (l *Lease) SetPriority(priority uint64) {
	l.hello.Priority = priority
	l.Update()
}

// Widen asks for room for size bytes more, if the lease lacks it. It may unlock.
// If patient, it also waits for what other programs have been asked to give up, and
// for a daemon that restarts. It reports whether the limit rose, and does nothing on a nil Lease.
func (l *Lease) Widen(size uint64, patient bool) bool {
	if l == nil || !l.Joined() && !patient || l.Silent {
		return false
	}
	vram := &l.core.Ledger.VRAM
	before := vram.Limit()
	need := vram.Planned() + vram.Awaited() + size
	// A thirty-second of a limit is kept from streaming, and sizes are padded.
	if size > vram.Most() || before == vram.Most() || need+need/16 <= before {
		return false
	}
	l.core.Leave()
	defer l.core.ComeBack()
	if need >= l.asked {
		l.asked, l.askedAt = need, time.Now()
	}
	if l.Joined() {
		l.ask(need, patient)
	}
	if patient && !l.Joined() && vram.Limit() <= before {
		l.Silent = !l.Wait(client.AnswerWait, l.Joined)
		if l.Joined() {
			l.ask(need, patient)
		}
	}
	return vram.Limit() > before && l.core.Broken == nil
}

// ask requests a lease of need bytes, and waits as Widen says. It may unlock.
func (l *Lease) ask(need uint64, patient bool) {
	// A daemon that has heard this demand, or gives less than an earlier one, would have no other answer.
	// One that has held back only what was spare would, when more is wanted.
	u := l.usage()
	unanswered := l.Grant.Answers < u.Request
	if u.Demand > l.requested && (l.Grant.Target >= l.requested || unanswered) ||
		u.Want() > l.requestedWant && (l.Grant.Target >= l.requestedWant || unanswered) {
		u.Request++
		l.requested, l.requestedWant = u.Demand, u.Want()
		l.send(u)
	} else {
		l.Update()
	}
	if request := l.Sent.Request; l.Grant.Answers < request {
		l.Silent = !l.Wait(client.AnswerWait, func() bool { return l.Grant.Answers >= request || l.core.Broken != nil })
	}
	if patient && l.Joined() && !l.Silent && !l.starved {
		l.starved = !l.Wait(shrinkWait, func() bool { return l.Grant.Limit >= need || l.Grant.Target < need || l.core.Broken != nil })
	}
}

// Rescue is a patient Widen for what an error says that vram lacks. It may unlock.
func (l *Lease) Rescue(err error) bool {
	if l == nil || err == nil {
		return false
	}
	refusal, ok := errors.AsType[*ledger.Refusal](err)
	return ok && refusal.Leased && l.Widen(refusal.Need, true)
}

// End returns the lease, if there is one, once the memory is free. It may unlock.
func (l *Lease) End() {
	if l != nil {
		l.reviewer.Stop()
		l.Client.End()
	}
}
