package daemon_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/resmgrtest"
)

func manager(tb testing.TB, opts resmgr.Options) *resmgr.Manager {
	if opts.Report == nil {
		opts.Report = io.Discard
	}
	m, err := resmgr.New(testdev.Sim(tb, sim.Options{NoContent: true}), opts)
	must(tb, err)
	tb.Cleanup(func() { _ = m.Close() })
	return m
}

func joined(tb testing.TB, socket string) *resmgr.Manager {
	m := manager(tb, resmgr.Options{Sharing: &resmgr.Sharing{Socket: socket}})
	until(tb, socket, "it to join", func(*wire.Status) bool { return m.Lease().Joined })
	return m
}

func create(m *resmgr.Manager, size uint64) error {
	_, err := m.NewBuffer(resmgr.BufferDesc{Name: "level", Size: size, Usage: resmgr.Vertex}, nil)
	return err
}

// dial joins by hand.
func dial(tb testing.TB, socket string, instance uint64) *wire.Conn {
	conn, err := wire.Dial(tb.Context(), socket, time.Now().Add(10*patience))
	must(tb, err)
	tb.Cleanup(func() { conn.Close(0) })
	if instance != 0 {
		must(tb, conn.SendHello(&wire.Hello{Name: "by hand", Instance: instance, GPU: "other", GPUSize: 1 << 40, Usage: wire.Usage{Priority: 1}}))
	}
	return conn
}

func TestAPoolTakesTheFirstSizeThatIsKnown(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, 0))
	for i, c := range []struct{ told, want uint64 }{{wire.UnknownSize, wire.UnknownSize}, {24 << 30, 24 << 30}, {wire.UnknownSize, 24 << 30}} {
		conn := dial(t, socket, 0)
		must(t, conn.SendHello(&wire.Hello{Name: "by hand", Instance: uint64(i + 1), GPU: "one", GPUSize: c.told, Usage: wire.Usage{Priority: 1}}))
		if grant, err := conn.Next(); err != nil || grant.Capacity != c.want {
			t.Errorf("client %d: %+v, %v; want a capacity of %d", i, grant, err, c.want)
		}
	}
}

func TestAnIdlePoolIsThereAtOnce(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, 0))
	m := joined(t, socket)
	must(t, create(m, 1<<30))
	for range 1000 {
		must(t, create(m, 4*mib))
	}
	if s := status(t, socket); s.Clients[0].Lease < 5000*mib || s.Counters.Requests > 30 || s.Clients[0].PID != os.Getpid() {
		t.Errorf("after 1,001 creates: %+v", s)
	}
}

func TestACreateBeyondThePoolOrTheProfile(t *testing.T) {
	socket := newSocket(t)
	d := serve(t, configFor(socket, poolSize))
	m := joined(t, socket)
	if err := create(m, 2*poolSize); !errors.Is(err, resmgr.ErrOverBudget) || !strings.Contains(err.Error(), "lease") {
		t.Errorf("beyond the pool: %v", err)
	}
	must(t, d.Reload(configFor(socket, 8*poolSize)))
	until(t, socket, "the refused create's demand to be met", func(*wire.Status) bool { return m.Lease().Bytes > 2*poolSize })
	must(t, create(m, 2*poolSize))
	must(t, m.SetProfile(budget.Profile{VRAM: budget.Budget{Limit: 3 * poolSize}}))
	if err := create(m, 2*poolSize); !errors.Is(err, resmgr.ErrOverBudget) {
		t.Errorf("beyond the profile: %v", err)
	}
}

func TestNoDaemonAndThenAStuckOne(t *testing.T) {
	t.Parallel()
	socket := newSocket(t)
	m := manager(t, resmgr.Options{Sharing: &resmgr.Sharing{Socket: socket}})
	must(t, create(m, 8*mib))
	d := start(t, socket, "daemon")
	until(t, socket, "it to join", func(s *wire.Status) bool { return len(s.Clients) == 1 && s.Clients[0].Resources == 1 })
	must(t, d.Process.Signal(syscall.SIGSTOP))
	began := time.Now()
	for range 100 {
		if err := create(m, 2*poolSize); !errors.Is(err, resmgr.ErrOverBudget) {
			t.Fatal(err)
		}
	}
	if took := time.Since(began); took > patience/2 {
		t.Errorf("each create waited for the daemon: %v in all", took)
	}
	must(t, errors.Join(m.BeginFrame(), m.EndFrame(), manager(t, resmgr.Options{Sharing: &resmgr.Sharing{Socket: socket}}).Close()))
}

func TestAMinimumThatCannotBeMet(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	sharing := &resmgr.Sharing{Socket: socket, Minimum: 32 * mib}
	first := manager(t, resmgr.Options{Sharing: sharing})
	until(t, socket, "the first minimum", leases(32))
	var told bytes.Buffer
	second := manager(t, resmgr.Options{Sharing: sharing, Report: &told})
	until(t, socket, "the second to be told", func(*wire.Status) bool { return second.Lease().MinimumUnmet })
	if first.Lease().MinimumUnmet || !strings.Contains(told.String(), "minimum of 32.0 MiB cannot be met") {
		t.Errorf("the first has %+v, and the second was told %q", first.Lease(), &told)
	}
	must(t, first.Close())
	until(t, socket, "the second minimum", func(s *wire.Status) bool { return leases(32)(s) && !second.Lease().MinimumUnmet })
}

func TestReportsAreBounded(t *testing.T) {
	socket := newSocket(t)
	config := configFor(socket, poolSize)
	config.MaxReports = 2
	serve(t, config)
	for i := range 4 {
		m := joined(t, socket)
		must(t, create(m, mib))
		_ = m.Close()
		if left := until(t, socket, "a departure", func(s *wire.Status) bool { return len(s.Departures) > i }).Departures[0]; left.How != wire.Closed || left.Leaks != 1 {
			t.Errorf("it left as %+v", left)
		}
	}
	if files, _ := os.ReadDir(config.ReportDir); len(files) != 2 {
		t.Errorf("%d reports are kept", len(files))
	}
}

func TestALeakedVirtualTextureCountsItsSlots(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	m := joined(t, socket)
	terrain, err := m.NewVirtualTexture(resmgr.VirtualDesc{
		Format: pixel.RGBA8, Width: 512, Height: 512, Atlas: true, Read: func([]byte, resmgr.Region) error { return nil },
	})
	must(t, err)
	must(t, m.Request(terrain, resmgr.Region{}))
	must(t, m.WaitResident(terrain))
	_ = m.Close()
	left := until(t, socket, "a departure", func(s *wire.Status) bool { return len(s.Departures) > 0 }).Departures[0]
	if slots := left.LeakedBytes >> 16; left.Leaks != 1 || slots != 16+4+1+1 {
		t.Errorf("it left as %+v", left)
	}
}

func TestATraceBeyondItsBoundsCostsOnlyTheRestOfItsReport(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	conn := dial(t, socket, 1)
	w := trace.NewWriter(&trace.Sink{Writer: conn, Failed: func(err error) { t.Error(err) }})
	leak := func(slot uint32) {
		w.Define(trace.Create, slot, "leak", "", 0, &driver.Spec{Shape: driver.Buffer, Size: 16}, 0, 0, &trace.Where{Bytes: 16, InVRAM: true})
	}
	w.Stack(0, nil)
	leak(0)
	// Each frame counts 64 bytes against the 32 MiB for stacks.
	for id := range uint32(8) {
		w.Stack(1+id, make([]report.Frame, 4*mib/64))
	}
	leak(1)
	w.Flush()
	must(t, conn.SendUsage(wire.Usage{Demand: 8 * mib, Priority: 1}))
	until(t, socket, "a lease", leases(8))

	w.Simple(trace.End, 0)
	w.Flush()
	conn.Close(patience)
	left := until(t, socket, "a departure", func(s *wire.Status) bool { return len(s.Departures) > 0 }).Departures[0]
	if left.How != wire.Closed || left.Leaks != 1 || !strings.Contains(left.Reason, "outgrew") || left.Report == "" {
		t.Errorf("it left as %+v", left)
	}
}

func TestFaultyClientsAreDropped(t *testing.T) {
	t.Parallel()
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	bystander := joined(t, socket)
	for i, c := range []struct {
		reason string
		hello  bool
		fault  func(*wire.Conn)
	}{
		{"must be a hello", false, func(c *wire.Conn) { _ = c.SendUsage(wire.Usage{Priority: 1}) }},
		{"the hello", false, func(c *wire.Conn) { _ = c.Send(wire.KindHello, []byte("{")) }},
		{"above the limit", true, func(c *wire.Conn) { _ = c.Send(wire.KindTrace, make([]byte, wire.MaxPayload+1)) }},
		{"kind 99", true, func(c *wire.Conn) { _ = c.Send(99, nil) }},
		{"priority 0", true, func(c *wire.Conn) { _ = c.SendUsage(wire.Usage{}) }},
		{"not a resmgr trace", true, func(c *wire.Conn) { _, _ = c.Write(make([]byte, 64)) }},
		{"is not alive", true, func(c *wire.Conn) {
			w := trace.NewWriter(&trace.Sink{Writer: c, Failed: func(error) {}})
			w.Simple(trace.Release, 7)
			w.Flush()
		}},
		{"flooding", true, func(c *wire.Conn) {
			for n := 0; n < 300_000 && c.SendUsage(wire.Usage{Priority: 1}) == nil; n++ {
				continue
			}
		}},
	} {
		var instance uint64
		if c.hello {
			instance = uint64(i)
		}
		conn := dial(t, socket, instance)
		conn.SetDeadline(time.Now().Add(patience))
		c.fault(conn)
		var err error
		for err == nil {
			_, err = conn.Next()
		}
		if !strings.Contains(err.Error(), c.reason) {
			t.Errorf("the reason is %q, and should have %q", err, c.reason)
		}
	}
	must(t, create(bystander, poolSize/2))
}

func TestAWordThatCrossesAGrantFreesNothing(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	conn := dial(t, socket, 1)
	// say sends a word that gives up everything, and returns the grant that answers it.
	var request uint64
	say := func(applied, demand uint64) (g wire.Grant) {
		request++
		must(t, conn.SendUsage(wire.Usage{Request: request, Applied: applied, Demand: demand, Priority: 1}))
		for err := error(nil); g.Answers < request; must(t, err) {
			g, err = conn.Next()
		}
		return g
	}
	all := say(0, poolSize)
	none := say(0, 0)
	if all.Limit != poolSize || none.Limit != 0 {
		t.Fatalf("the grants are %+v and %+v", all, none)
	}
	// It may yet take up the first of them, and fill the pool.
	say(all.Serial-1, 0)
	if lease := status(t, socket).Clients[0].Lease; lease != poolSize {
		t.Errorf("before it has seen its grant, its lease is %d", lease)
	}
	say(none.Serial, 0)
	if lease := status(t, socket).Clients[0].Lease; lease != 0 {
		t.Errorf("after it has given up its grant, its lease is %d", lease)
	}
}

// Inside a frame nothing can move, so evictions may free no block.
func TestAFrameEndsWithTheMemoryThatItBeganWith(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	dev := testdev.Sim(t, sim.Options{Layout: "apple-m1", NoContent: true})
	m, err := resmgr.New(dev, resmgr.Options{Report: io.Discard, Sharing: &resmgr.Sharing{Socket: socket, GPU: "other"}})
	must(t, err)
	defer m.Close()
	until(t, socket, "it to join", func(*wire.Status) bool { return m.Lease().Joined })
	var b resmgr.Buffer
	for i := range 600 { // every block has some that cannot be evicted
		b, err = m.NewBuffer(resmgr.BufferDesc{Size: 64 << 10, Movable: true, Evictable: i%4 != 3}, nil)
		must(t, err)
	}
	must(t, m.BeginFrame())
	must(t, dial(t, socket, 1<<40).SendUsage(wire.Usage{Demand: poolSize, Priority: 1}))
	until(t, socket, "its lease to fall", func(*wire.Status) bool { return m.Lease().Bytes == poolSize/2 })

	read, err := m.StartReadBuffer(b, 0, make([]byte, 64<<10))
	must(t, err)
	must(t, read.Wait())
	vram, _ := m.Budgets()
	if lease := status(t, socket).Clients[0].Lease; vram.Used > vram.Limit || vram.Limit > lease {
		t.Errorf("it has %+v on a lease of %d", vram, lease)
	}
	until(t, socket, "it to shrink", func(s *wire.Status) bool {
		must(t, errors.Join(m.EndFrame(), m.BeginFrame()))
		return s.Clients[0].Lease == poolSize/2
	})
}

func TestTheSocket(t *testing.T) {
	socket := newSocket(t)
	config := configFor(socket, poolSize)
	must(t, os.WriteFile(socket, nil, 0o600))
	if _, err := daemon.Listen(config); err == nil || !strings.Contains(err.Error(), "not a socket") {
		t.Errorf("on a file: %v", err)
	}
	must(t, os.Remove(socket))
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	must(t, err)
	stale.SetUnlinkOnClose(false)
	must(t, stale.Close())

	d := serve(t, config)
	if _, err := daemon.Listen(config); !errors.Is(err, daemon.ErrRunning) {
		t.Errorf("a second daemon: %v", err)
	}
	status(t, socket)
	for _, c := range []struct {
		group string
		mode  os.FileMode
	}{{"", 0o600}, {strconv.Itoa(os.Getgid()), 0o660}, {"", 0o600}} {
		config.Group = c.group
		must(t, d.Reload(config))
		if info, err := os.Stat(socket); err != nil || info.Mode().Perm() != c.mode {
			t.Errorf("with the group %q: %v, %v", c.group, info, err)
		}
	}
	must(t, d.Close())
	if _, err := os.Stat(socket); err == nil {
		t.Error("the socket outlives Close")
	}
}

func TestACreateWaitsForARestart(t *testing.T) {
	socket := newSocket(t)
	d := serve(t, configFor(socket, 0))
	m := joined(t, socket)
	// The wait is half a second of the clock, which a busy machine may now and then miss.
	var err error
	for range 5 {
		until(t, socket, "it to rejoin", func(s *wire.Status) bool { return len(s.Clients) == 1 && m.Lease().Joined })
		must(t, d.Close())
		for m.Lease().Joined {
			time.Sleep(time.Millisecond)
		}
		size, done := m.Lease().Bytes+mib, make(chan error)
		go func() { done <- create(m, size) }()
		time.Sleep(5 * time.Millisecond)
		d = serve(t, configFor(socket, 0))
		if err = <-done; err == nil {
			return
		}
	}
	t.Error(err)
}

func TestTilesFollowALease(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	m := joined(t, socket)
	desc := resmgr.VirtualDesc{Format: pixel.RGBA8, Width: 8192, Height: 8192, Read: func([]byte, resmgr.Region) error { return nil }}
	tex, err := m.NewVirtualTexture(desc)
	must(t, err)
	view := resmgr.Region{Width: 1024, Height: poolSize / 2 / 4096} // with its coarser levels, two thirds of the pool
	drawUntil := func(want resmgr.State, atMost uint64) {
		for deadline := time.Now().Add(patience); ; time.Sleep(time.Millisecond) {
			must(t, errors.Join(m.Request(tex, view), m.BeginFrame(), m.EndFrame()))
			state, _ := m.State(tex)
			vram, _ := m.Budgets()
			if state == want && vram.Used <= atMost && !m.Streaming() {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("it is %v, with %+v", state, vram)
			}
		}
	}
	drawUntil(resmgr.Ready, poolSize)
	other, created := joined(t, socket), make(chan error)
	go func() { created <- create(other, poolSize*2/5) }()
	drawUntil(resmgr.Partial, poolSize*3/5)
	must(t, <-created)
}

func TestALeaseLeavesThePeakAlone(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	m := joined(t, socket)
	b, err := m.NewBuffer(resmgr.BufferDesc{Size: 32 * mib, Usage: resmgr.Vertex}, nil)
	must(t, errors.Join(err, m.Release(b), m.WaitIdle()))
	manager(t, resmgr.Options{Sharing: &resmgr.Sharing{Socket: socket, Minimum: 40 * mib}})
	until(t, socket, "the lease to fall", func(*wire.Status) bool { return m.Lease().Bytes <= 8*mib })
	if s := m.Snapshot(); s.Budgets[0].Peak < 32*mib || !s.Fits {
		t.Errorf("vram is %+v, and fits %v", s.Budgets[0], s.Fits)
	}
}

func TestTheVariableJoinsNothingThatMeasures(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	t.Setenv("RESMGR_SOCKET", socket)
	resmgrtest.New(t)
	if s := status(t, socket); s.Counters.Joins != 0 {
		t.Errorf("a test's Manager joined: %+v", s)
	}
}
