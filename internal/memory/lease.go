package memory

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/daemon/fairshare"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/trace"
)

const (
	answerWait  = 500 * time.Millisecond // for the daemon
	shrinkWait  = 2 * time.Second        // for other programs to give up what the daemon has asked of them
	askMemory   = 2 * time.Second        // for which a request that was not met counts as demand
	firstRetry  = 20 * time.Millisecond
	lastRetry   = 500 * time.Millisecond
	dropRetry   = 2 * time.Second // within the time for which a daemon keeps its lease
	maxUpdates  = 1000            // in a second, far below what a daemon takes for flooding
	maxHeadroom = 64 << 20        // of a program that uses next to nothing
)

var instances atomic.Uint64

// Lease keeps a Core's vram within what a daemon grants. The Core's lock guards it.
type Lease struct {
	// Grant is the last one, of this daemon or an earlier one.
	Grant wire.Grant
	// Wished is the bytes that are evicted and wanted back.
	Wished uint64

	core   *Core
	socket string
	hello  wire.Hello
	grew   func()
	stop   context.CancelFunc

	conn      *wire.Conn // nil while no daemon is joined
	limit     uint64     // that it keeps to: the Grant's, or in a frame perhaps more
	inFrame   bool
	sent      wire.Usage
	asked     uint64 // the most that a call has lately needed in all
	askedAt   time.Time
	requested uint64 // the demand of the last request, or a lower one sent since
	second    time.Time
	updates   int           // in that second
	granted   chan struct{} // closed at the next message, loss or rejoining, if anyone waits
	// A wait has been in vain, so there is no other until the daemon speaks, or the limit rises.
	silent, starved bool
}

// Join introduces the Core to the daemon on a socket, if one answers soon. The
// lease binds from Keep on. grew is called under the lock when it rises. Join needs the lock.
func (c *Core) Join(socket string, hello wire.Hello, grew func()) {
	hello.Instance, hello.GPUSize = instances.Add(1), min(alloc.DeviceSize(c.Info), fairshare.MaxBytes)
	c.Lease = &Lease{core: c, socket: socket, hello: hello, grew: grew, stop: func() {}}
	c.Mu.Unlock()
	defer c.Mu.Lock()
	_ = c.Lease.connect(context.Background()) // Keep tries again, and tells of a refusal
}

// Joined reports whether a daemon is connected.
func (l *Lease) Joined() bool { return l.conn != nil }

// connect takes the lock as it needs it.
func (l *Lease) connect(ctx context.Context) error {
	conn, err := wire.Dial(ctx, l.socket, time.Now().Add(answerWait))
	if err != nil {
		return err
	}
	wire.MarkLeased()
	l.core.Mu.Lock()
	l.sent, l.requested, l.Grant.Serial = wire.Usage{}, 0, 0
	l.hello.Usage = l.usage()
	err = conn.SendHello(&l.hello)
	l.core.Mu.Unlock()
	var first wire.Grant
	for err == nil && first.Serial == 0 {
		first, err = conn.Next()
	}
	l.core.Mu.Lock()
	defer l.core.Mu.Unlock()
	if err != nil || ctx.Err() != nil {
		conn.Close(0)
		return errors.Join(err, ctx.Err())
	}
	conn.SetDeadline(time.Time{})
	l.conn, l.silent, l.starved = conn, false, false
	l.note(first)
	return nil
}

// Keep holds the Core to the lease, and rejoins whenever need be, until End. It needs the lock.
func (l *Lease) Keep() {
	ctx, stop := context.WithCancel(context.Background())
	l.stop = stop
	l.begin()
	go l.run(ctx, l.conn)
}

// begin puts a new connection to work.
func (l *Lease) begin() {
	if l.conn != nil && !l.core.Closed() {
		l.apply()
		l.core.Record(&trace.Sink{Writer: l.conn, Failed: func(error) {}}) // listen fails too
	}
	l.wake()
}

func (l *Lease) wake() {
	if l.granted != nil {
		close(l.granted)
		l.granted = nil
	}
}

func (l *Lease) run(ctx context.Context, conn *wire.Conn) {
	var told wire.DropError
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		var err error
		if conn != nil {
			err, conn, pause = l.listen(conn), nil, firstRetry
		} else if err = l.connect(ctx); err == nil {
			l.core.Mu.Lock()
			conn = l.conn
			l.begin()
			l.core.Mu.Unlock()
			continue
		}
		if drop, ok := errors.AsType[wire.DropError](err); ok {
			if l.core.Mu.Lock(); drop != told && ctx.Err() == nil {
				fmt.Fprintf(l.core.warnings, "resmgr: %v; it goes on alone\n", drop)
			}
			l.core.Mu.Unlock()
			told, pause = drop, dropRetry
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// listen obeys a daemon until the connection ends.
func (l *Lease) listen(conn *wire.Conn) error {
	for {
		g, err := conn.Next()
		l.core.Mu.Lock()
		l.silent = false
		switch {
		case err != nil:
			l.conn = nil
			conn.Close(0)
		case l.core.Closed():
		case g.Serial == 0:
			l.send(l.usage())
		default:
			l.note(g)
			l.apply()
		}
		l.wake()
		if l.core.Mu.Unlock(); err != nil {
			return err
		}
	}
}

func (l *Lease) note(g wire.Grant) {
	if g.MinimumUnmet && !l.Grant.MinimumUnmet {
		fmt.Fprintf(l.core.warnings, "resmgr: a minimum of %s cannot be met beside what other programs keep of the GPU's %s; %q goes on with its fair share\n",
			bytesize.Format(l.hello.Minimum), bytesize.Format(g.Capacity), l.hello.Name)
	}
	l.Grant = g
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
func (l *Lease) usage() wire.Usage {
	vram := &l.core.Ledger.VRAM
	if l.asked != 0 && time.Since(l.askedAt) > askMemory {
		l.asked = 0
	}
	want := min(max(vram.Planned()-l.core.Alloc.Idle(vram)+vram.Awaited()+l.Wished, l.asked), fairshare.MaxBytes)
	headroom := max(want/4, min(l.Grant.Capacity/64, maxHeadroom))
	demand := l.sent.Demand
	if demand < want+headroom/2 || demand > want+2*headroom {
		demand = want + headroom
	}
	return wire.Usage{
		Request: l.sent.Request, Applied: l.Grant.Serial, Priority: l.hello.Priority,
		Held: min(max(l.Grant.Limit, l.limit, vram.Used(), vram.Planned()), fairshare.MaxBytes), Used: min(vram.Used(), fairshare.MaxBytes),
		Demand: min(demand, vram.Most(), fairshare.MaxBytes),
	}
}

func (l *Lease) send(u wire.Usage) {
	if l.sent, l.requested = u, min(l.requested, u.Demand); l.conn != nil {
		_ = l.conn.SendUsage(u) // listen fails too
	}
}

// Update tells the daemon what it must act on, if anything. The rest waits for a ping.
func (l *Lease) Update() {
	if l == nil || l.conn == nil {
		return
	}
	u := l.usage()
	if u.Held > l.sent.Held && u.Held == l.Grant.Limit {
		l.sent.Held = u.Held // the daemon knows what it has granted
	}
	if u.Held == l.sent.Held && u.Demand == l.sent.Demand && u.Priority == l.sent.Priority {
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

// Widen asks for room for size bytes more, if the lease lacks it, and reports whether
// it rose. If patient, it also waits for what other programs have been asked
// to give up, and for a daemon that restarts. It may release the lock, and does nothing on a nil Lease.
func (l *Lease) Widen(size uint64, patient bool) bool {
	if l == nil || l.conn == nil && !patient || l.silent {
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
	if l.conn != nil {
		l.ask(need, patient)
	}
	if patient && l.conn == nil && vram.Limit() <= before {
		if l.silent = !l.wait(answerWait, l.Joined); l.conn != nil {
			l.ask(need, patient)
		}
	}
	return vram.Limit() > before && l.core.Broken == nil
}

// ask requests a lease of need bytes from the daemon that is joined, and waits as Widen says.
func (l *Lease) ask(need uint64, patient bool) {
	// A daemon that has heard this demand, or gives less than an earlier one, would have no other answer.
	if u := l.usage(); u.Demand > l.requested && (l.Grant.Target >= l.requested || l.Grant.Answers < u.Request) {
		u.Request++
		l.requested = u.Demand
		l.send(u)
	} else {
		l.Update()
	}
	if request := l.sent.Request; l.Grant.Answers < request {
		l.silent = !l.wait(answerWait, func() bool { return l.Grant.Answers >= request })
	}
	if patient && l.conn != nil && !l.silent && !l.starved {
		l.starved = !l.wait(shrinkWait, func() bool { return l.Grant.Limit >= need || l.Grant.Target < need })
	}
}

// Rescue is a patient Widen for what an error says that vram lacks.
func (l *Lease) Rescue(err error) bool {
	if l == nil || err == nil {
		return false
	}
	refusal, ok := errors.AsType[*ledger.Refusal](err)
	return ok && refusal.Leased && l.Widen(refusal.Need, true)
}

// wait releases the lock until done or the connection changes. It reports false if the time ran out.
func (l *Lease) wait(most time.Duration, done func() bool) bool {
	timeout := time.NewTimer(most)
	defer timeout.Stop()
	for conn := l.conn; l.conn == conn && !done() && l.core.Broken == nil; {
		if l.granted == nil {
			l.granted = make(chan struct{})
		}
		granted := l.granted
		l.core.Mu.Unlock()
		select {
		case <-granted:
			l.core.Mu.Lock()
		case <-timeout.C:
			l.core.Mu.Lock()
			return done()
		}
	}
	return true
}

// End returns the lease, once the memory is free. It needs the lock, and does nothing on a nil Lease.
func (l *Lease) End() {
	if l == nil {
		return
	}
	if l.stop(); l.conn != nil {
		l.conn.Close(answerWait)
		l.conn = nil
	}
}
