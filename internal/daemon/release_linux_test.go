package daemon_test

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// oldWire is one end of a connection as the first release speaks it. It uses nothing of package wire, and never changes.
type oldWire struct {
	net.Conn
	in *bufio.Reader
}

const (
	oldHello, oldUsage, oldTrace, oldGrant, oldPing = 1, 2, 3, 4, 5

	oldUpgrade = "Connection: Upgrade\r\nUpgrade: resmgr/1\r\n\r\n"
)

type (
	oldUsageWords struct{ Request, Applied, Held, Used, Demand, Priority uint64 }
	oldGrantWords struct{ Serial, Answers, Limit, Target, Capacity, Flags uint64 }
)

func (w oldWire) send(tb testing.TB, kind byte, payload []byte) {
	_, err := w.Write(append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(payload))), kind), payload...))
	must(tb, err)
}

func (w oldWire) receive(tb testing.TB) (kind byte, payload []byte) {
	var header [5]byte
	_, err := io.ReadFull(w.in, header[:])
	must(tb, err)
	payload = make([]byte, binary.LittleEndian.Uint32(header[:]))
	_, err = io.ReadFull(w.in, payload)
	must(tb, err)
	return header[4], payload
}

func encoded[Words oldUsageWords | oldGrantWords](words Words) []byte {
	b, _ := binary.Append(nil, binary.LittleEndian, words) // they are of a fixed size
	return b
}

// await passes over messages until one of a kind has words that are enough.
func await[Words oldUsageWords | oldGrantWords](tb testing.TB, w oldWire, kind byte, enough func(Words) bool) (words Words) {
	for {
		if got, payload := w.receive(tb); got == kind {
			_, err := binary.Decode(payload, binary.LittleEndian, &words)
			if must(tb, err); enough(words) {
				return words
			}
		}
	}
}

func wrapOld(tb testing.TB, conn net.Conn, err error) oldWire {
	must(tb, err)
	tb.Cleanup(func() { _ = conn.Close() })
	must(tb, conn.SetDeadline(time.Now().Add(patience)))
	return oldWire{conn, bufio.NewReader(conn)}
}

// joinAsOld returns a client of the first release, and its first grant.
func joinAsOld(tb testing.TB, socket string, instance int) (oldWire, oldGrantWords) {
	conn, err := net.Dial("unix", socket)
	w := wrapOld(tb, conn, err)
	_, err = io.WriteString(w, "GET /v1/join HTTP/1.1\r\nHost: resmgr\r\n"+oldUpgrade)
	must(tb, err)
	resp, err := http.ReadResponse(w.in, nil)
	must(tb, err)
	must(tb, resp.Body.Close())
	const hello = `{"name":"old","instance":%d,"gpu":"other","gpu_size":8589934592,"minimum":0,"request":0,"applied":0,"held":0,"used":0,"demand":0,"priority":1}`
	w.send(tb, oldHello, fmt.Appendf(nil, hello, 1<<32+instance))
	return w, await(tb, w, oldGrant, func(oldGrantWords) bool { return true })
}

func TestAClientOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	socket := newSocket(t)
	serve(t, configFor(socket, poolSize))
	old, g := joinAsOld(t, socket, 1)
	if g.Serial != 1 || g.Capacity != poolSize || g.Flags&1 != 0 {
		t.Errorf("its first grant is %+v", g)
	}
	u := oldUsageWords{Request: 1, Applied: 1, Demand: poolSize, Priority: 1}
	old.send(t, oldUsage, encoded(u))
	g = await(t, old, oldGrant, func(g oldGrantWords) bool { return g.Answers == 1 && g.Limit == poolSize })

	// It tells its use only when it is pinged.
	for kind := byte(0); kind != oldPing; {
		kind, _ = old.receive(t)
	}
	u.Applied, u.Held, u.Used = g.Serial, g.Limit, 5*mib
	old.send(t, oldUsage, encoded(u))
	until(t, socket, "its use", func(s *wire.Status) bool { return s.Used == 5*mib })

	must(t, dial(t, socket, 1).SendUsage(wire.Usage{Demand: poolSize, Priority: 2}))
	g = await(t, old, oldGrant, func(g oldGrantWords) bool { return g.Limit == poolSize/3 })
	u.Applied, u.Held = g.Serial, g.Limit
	old.send(t, oldUsage, encoded(u))
	until(t, socket, "shares by priority", leases(16, 32))
}

func TestACrowdOfTheFirstReleaseLeavesRoom(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, crowdPool))
	for i := range 250 {
		old, g := joinAsOld(t, socket, i)
		demand := 256<<10 + min(g.Capacity/64, 64*mib) // as it asks for one small buffer
		old.send(t, oldUsage, encoded(oldUsageWords{Request: 1, Applied: g.Serial, Demand: demand, Priority: 1}))
		if g = await(t, old, oldGrant, func(g oldGrantWords) bool { return g.Answers == 1 }); g.Limit != demand || g.Serial != 2 {
			t.Fatalf("client %d demands %d, and gets %+v", i, demand, g)
		}
	}
	must(t, create(manager(t, resmgr.Options{Sharing: &resmgr.Sharing{Socket: socket, GPU: "other"}}), 3<<30))
}

func TestADaemonOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	socket := newSocket(t)
	m := manager(t, resmgr.Options{Sharing: &resmgr.Sharing{Socket: socket, Name: "new", Priority: 3}})
	l, err := net.Listen("unix", socket)
	must(t, err)
	defer l.Close()
	conn, err := l.Accept()
	old := wrapOld(t, conn, err)
	req, err := http.ReadRequest(old.in)
	must(t, err)
	_, err = io.WriteString(old, "HTTP/1.1 101 Switching Protocols\r\n"+oldUpgrade)
	must(t, err)
	var hello struct {
		Name, GPU string
		oldUsageWords
	}
	kind, payload := old.receive(t)
	must(t, json.Unmarshal(payload, &hello))
	if req.URL.Path != "/v1/join" || req.Header.Get("Upgrade") != "resmgr/1" || kind != oldHello || hello.Name != "new" || hello.GPU == "" || hello.Priority != 3 {
		t.Fatalf("it asks for %s with %v, and sends kind %d: %s", req.URL, req.Header, kind, payload)
	}
	old.send(t, oldGrant, encoded(oldGrantWords{Serial: 1, Capacity: poolSize}))
	for kind != oldTrace {
		kind, _ = old.receive(t)
	}

	created := make(chan error)
	go func() { created <- create(m, 8*mib) }()
	u := await(t, old, oldUsage, func(u oldUsageWords) bool { return u.Request > 0 && u.Demand > 8*mib })
	old.send(t, oldGrant, encoded(oldGrantWords{Serial: 2, Answers: u.Request, Limit: u.Demand, Target: u.Demand, Capacity: poolSize}))
	must(t, <-created)
	// It tells its use unasked, and then again only for a ping.
	u = await(t, old, oldUsage, func(u oldUsageWords) bool { return u.Used >= 8*mib })
	old.send(t, oldPing, nil)
	await(t, old, oldUsage, func(again oldUsageWords) bool { return again.Applied == 2 && again.Used == u.Used })
}
