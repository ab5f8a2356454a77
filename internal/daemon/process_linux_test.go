package daemon_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
)

func startClients(t *testing.T, socket, device string, n int) (all []*process) {
	for range n {
		all = append(all, start(t, socket, device, "TEST_RETRY=1"))
		tell("run", all[len(all)-1])
	}
	return all
}

func TestProcessesReachFairShares(t *testing.T) {
	t.Parallel()
	testdev.Vulkan(t)
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	three := startClients(t, socket, "vulkan", 3)
	until(t, socket, "equal shares, in use", func(s *wire.Status) bool {
		return leases(16, 16, 16)(s) && !slices.ContainsFunc(s.Clients, func(c wire.ClientStatus) bool { return c.Used < 12*mib || c.Used > c.Lease })
	})

	// The others' frames are dealt one by one, so that their count does not depend on the machine's load.
	tell("pause", three...)
	newcomer, frames := launch(t, socket, "vulkan", "RESMGR_PRIORITY=3", "TEST_RETRY=1"), 0
	fmt.Fprintln(newcomer.in, "run")
	until(t, socket, "its share, within 10 frames of the others", func(s *wire.Status) bool {
		if len(s.Clients) == 4 && s.Clients[3].Lease < s.Clients[3].Target && frames < 10 {
			tell("frame", three...)
			frames++
			time.Sleep(50 * time.Millisecond)
		}
		return leases(8, 8, 8, 24)(s)
	})
	newcomer.expectOK()
	t.Logf("the newcomer had its share after %d frames", frames)
}

func TestKilledClient(t *testing.T) {
	t.Parallel()
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	two := startClients(t, socket, "sim", 2)
	until(t, socket, "equal shares", leases(24, 24))
	tell("focus", two[0])
	until(t, socket, "shares by the new priority", leases(32, 16))

	tell("pause", two[0])
	tell("leak", two[0])
	must(t, two[0].Process.Kill())
	killed := time.Now()
	until(t, socket, "its memory", leases(48))
	if took := time.Since(killed); took > time.Second {
		t.Errorf("its memory came back after %v", took)
	} else {
		t.Logf("its memory came back after %v", took)
	}
	left := until(t, socket, "its report", func(s *wire.Status) bool { return len(s.Departures) == 1 }).Departures[0]
	if left.How != wire.Died || left.PID != two[0].Process.Pid || left.Leaks != 644 {
		t.Errorf("it left as %+v", left)
	}
	report, err := reportfile.Open(left.Report)
	must(t, err)
	counts := map[string]int{}
	for _, l := range report.Leaks {
		if strings.HasSuffix(l.Stack[0].Func, "playClient") {
			counts[l.Names[0]] += l.Count
		}
	}
	if counts["tile"] != 144 || counts["last"] != 500 || !report.CutOff {
		t.Errorf("the report has the leaks %v, and cut_off %v", counts, report.CutOff)
	}
}

func TestDaemonRestarts(t *testing.T) {
	t.Parallel()
	socket := newSocket(t)
	d := start(t, socket, "daemon")
	three := startClients(t, socket, "sim", 3)
	until(t, socket, "equal shares", leases(16, 16, 16))
	for i := range 20 {
		d.kill()
		tell("frame", three...)
		if d = start(t, socket, "daemon"); i%3 == 0 {
			continue // the next kill comes while they rejoin
		}
		until(t, socket, "all to rejoin", func(s *wire.Status) bool {
			if slices.ContainsFunc(s.Clients, func(c wire.ClientStatus) bool { return c.Lease != 16*mib }) {
				t.Fatalf("a lease changed in restart %d: %+v", i, s)
			}
			return len(s.Clients) == 3 && s.Clients[0].Resources+s.Clients[1].Resources+s.Clients[2].Resources == 3*144
		})
	}
	must(t, d.Process.Signal(syscall.SIGSTOP))
	for range 5 {
		tell("frame", three...)
	}
}

func TestStoppedClient(t *testing.T) {
	t.Parallel()
	socket := newSocket(t)
	config := configFor(socket, poolSize)
	d := serve(t, config)
	two := startClients(t, socket, "sim", 2)
	until(t, socket, "equal shares", leases(24, 24))
	must(t, two[0].Process.Signal(syscall.SIGSTOP))
	isStopped := func(s *wire.Status) bool { return s.Clients[0].State == wire.Stopped }
	until(t, socket, "it to show as stopped", isStopped)
	startClients(t, socket, "sim", 1)
	until(t, socket, "the others to share the rest", leases(24, 12, 12))

	must(t, d.Close())
	serve(t, config)
	until(t, socket, "the next daemon to keep its lease", func(s *wire.Status) bool { return leases(24, 12, 12)(s) && isStopped(s) })
	must(t, two[0].Process.Signal(syscall.SIGCONT))
	until(t, socket, "equal shares again", leases(16, 16, 16))
}

func TestAStoppedClientDoesNotFreezeARestartedDaemon(t *testing.T) {
	t.Parallel()
	socket := newSocket(t)
	config := configFor(socket, 10*poolSize)
	config.Grace = time.Hour
	d := serve(t, config)
	stopped := start(t, socket, "sim", "TEST_RETRY=1")
	until(t, socket, "it to join", func(s *wire.Status) bool { return len(s.Clients) == 1 })
	must(t, stopped.Process.Signal(syscall.SIGSTOP))
	must(t, d.Close())
	serve(t, config)
	m := joined(t, socket)
	until(t, socket, "a lease for the newcomer", func(*wire.Status) bool { return m.Lease().Bytes > 0 })
}
