package daemon

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const (
	maxBacklog        = 256 << 10 // of messages to one client
	maxUsagePerSecond = 10_000
)

// session is one client's connection. But for its member, it is its own goroutine's until it ends.
type session struct {
	daemon  *Daemon
	conn    *wire.Conn
	peer    peer
	member  *member
	history history

	trace  []byte // received, and not yet read
	fault  error  // of the client
	spoke  bool   // since its hello
	over   bool
	second time.Time
	usages int // in that second
}

func (d *Daemon) serveJoin(w http.ResponseWriter, r *http.Request) {
	if asked := r.Header.Get("Upgrade"); asked != wire.Upgrade {
		w.Header().Set("Upgrade", wire.Upgrade)
		http.Error(w, fmt.Sprintf("this daemon speaks %s, not %q: use one version of resmgr for it and the program", wire.Upgrade, asked), http.StatusUpgradeRequired)
		return
	}
	hijacked, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	socket := hijacked.(*net.UnixConn)
	s := &session{daemon: d, conn: wire.NewConn(socket, buffered.Reader, maxBacklog)}
	defer s.conn.Close(0)
	if s.peer, err = peerOf(socket); err != nil || !d.open(s.conn) {
		return
	}
	defer d.working.Done()
	s.conn.SetDeadline(time.Now().Add(httpWait))
	if _, err := io.WriteString(socket, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "+wire.Upgrade+"\r\n\r\n"); err == nil {
		s.run()
	}
	if s.fault != nil {
		_ = s.conn.Send(wire.KindDrop, []byte(clip(s.fault.Error()))) // it may have gone
	}
	d.leave(s, s.fault)
}

func (d *Daemon) open(conn *wire.Conn) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed || len(d.conns) >= maxClients+maxCallers {
		return false
	}
	d.conns[conn] = struct{}{}
	d.working.Add(1)
	return true
}

func (s *session) run() {
	// Whatever a trace makes of the fold, the client gets a reason and the others keep their daemon.
	defer func() {
		if r := recover(); r != nil {
			s.fault, s.history.broken = fmt.Errorf("its trace cannot be followed: %v", r), true
		}
	}()
	if s.fault = s.greet(); s.fault != nil || s.over {
		return
	}
	s.conn.SetDeadline(time.Time{})
	if err := s.history.follow(s); s.fault == nil && !s.over {
		s.fault = err
	}
}

func (s *session) greet() error {
	kind, payload := s.receive()
	if s.over {
		return s.fault
	}
	if kind != wire.KindHello {
		return fmt.Errorf("%w: the first is of kind %d, and must be a hello", wire.ErrMalformed, kind)
	}
	hello, err := wire.ParseHello(payload)
	if err != nil {
		return err
	}
	return s.daemon.join(s, hello)
}

func (s *session) receive() (wire.Kind, []byte) {
	kind, payload, err := s.conn.Receive()
	if s.over = err != nil; errors.Is(err, wire.ErrMalformed) || errors.Is(err, wire.ErrBacklog) || errors.Is(err, os.ErrDeadlineExceeded) {
		s.fault = err
	}
	return kind, payload
}

// Read gives the client's trace, and acts on the other messages that come between its parts.
func (s *session) Read(p []byte) (int, error) {
	for len(s.trace) == 0 {
		if s.trace = nil; s.over || s.fault != nil {
			return 0, io.EOF
		}
		kind, payload := s.receive()
		s.spoke = s.spoke || !s.over
		switch {
		case s.over:
		case kind == wire.KindTrace && len(payload) > 0:
			s.trace = payload
		case kind == wire.KindUsage:
			s.fault = s.takeUsage(payload)
		default:
			s.fault = fmt.Errorf("%w: kind %d with %d bytes is not expected", wire.ErrMalformed, kind, len(payload))
		}
	}
	n := copy(p, s.trace)
	s.trace = s.trace[n:]
	return n, nil
}

func (s *session) takeUsage(payload []byte) error {
	now := time.Now()
	if now.Sub(s.second) > time.Second {
		s.second, s.usages = now, 0
	}
	if s.usages++; s.usages > maxUsagePerSecond {
		return fmt.Errorf("flooding: more than %d usage messages in a second", maxUsagePerSecond)
	}
	u, err := wire.ParseUsage(payload)
	if err == nil {
		s.daemon.applyUsage(s, u, now)
	}
	return err
}
