package daemon_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const messageSize = 53 // of a Grant; a Usage has a word more

// echo answers one connection, as the daemon's process would if it did nothing.
func echo(l net.Listener) {
	conn, err := l.Accept()
	for b := make([]byte, messageSize); err == nil; {
		if _, err = io.ReadFull(conn, b); err == nil {
			_, err = conn.Write(b)
		}
	}
}

// BenchmarkRequest takes turns between a request that raises a lease and a bare round
// trip to the same process, while 200 Managers hold 1,000 buffers each.
func BenchmarkRequest(b *testing.B) {
	socket := newSocket(b)
	d := start(b, socket, "daemon", "TEST_CAPACITY="+strconv.Itoa(1<<40), "TEST_ECHO="+socket+"e")
	for range 200 {
		m := manager(b, resmgr.Options{Sharing: &resmgr.Sharing{Socket: socket, GPU: "other"}, StagingSize: 4096})
		for i := range 1000 {
			_, err := m.NewBuffer(resmgr.BufferDesc{Name: fmt.Sprint("meshes/rock", i), Size: 1024, Usage: resmgr.Vertex}, nil)
			must(b, err)
		}
		must(b, m.Flush())
		m.Snapshot()
	}
	until(b, socket, "all their resources", func(s *wire.Status) bool {
		return len(s.Clients) == 200 && !slices.ContainsFunc(s.Clients, func(c wire.ClientStatus) bool { return c.Resources != 1000 })
	})
	bare, err := net.Dial("unix", socket+"e")
	must(b, err)
	defer bare.Close()
	var conns [16]*wire.Conn // so that none floods
	for i := range conns {
		conns[i] = dial(b, socket, 1<<32+uint64(i))
	}
	var requests, trips []time.Duration
	message := make([]byte, messageSize)
	for n := uint64(1); b.Loop(); n++ {
		conn, began := conns[n/64%16], time.Now()
		must(b, conn.SendUsage(wire.Usage{Request: n, Demand: n << 12, Priority: 1}))
		for g := (wire.Grant{}); g.Answers != n || g.Limit != n<<12; {
			g, err = conn.Next()
			must(b, err)
		}
		between := time.Now()
		_, err := bare.Write(message)
		must(b, err)
		_, err = io.ReadFull(bare, message)
		must(b, err)
		requests, trips = append(requests, between.Sub(began)), append(trips, time.Since(between))
	}
	slices.Sort(requests)
	slices.Sort(trips)
	request, trip := float64(requests[len(requests)/2]), float64(trips[len(trips)/2])
	b.ReportMetric(request, "ns/request")
	b.ReportMetric(request/trip, "request/bare")
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.Process.Pid))
	must(b, err)
	peak, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(text)[1]), 64)
	must(b, err)
	b.ReportMetric(peak/1024, "daemon-MiB")
}

// BenchmarkIdle measures the CPU time of a daemon's process while 1,000 Managers hold a buffer each and draw nothing.
func BenchmarkIdle(b *testing.B) {
	socket := newSocket(b)
	d := start(b, socket, "daemon", "TEST_CAPACITY="+strconv.Itoa(crowdPool))
	for range 1000 {
		c, err := moveIn(socket, 1, 256<<10)
		must(b, err)
		b.Cleanup(func() { must(b, c.moveOut()) })
	}
	time.Sleep(3 * time.Second) // their last requests lapse
	before := cpuTime(b, d.Process.Pid)
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(100*float64(cpuTime(b, d.Process.Pid)-before)/float64(b.Elapsed()), "%core")
}

// cpuTime returns how long the threads of a process have run.
func cpuTime(tb testing.TB, pid int) (sum time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if must(tb, err); len(threads) == 0 {
		tb.Skip("this kernel has no schedstat")
	}
	for _, path := range threads {
		text, err := os.ReadFile(path)
		must(tb, err)
		ran, err := time.ParseDuration(strings.Fields(string(text))[0] + "ns")
		must(tb, err)
		sum += ran
	}
	return sum
}
