package interpose

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/fairshare"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/record/trace"
)

const (
	daemonWait = 500 * time.Millisecond
	// assumedSize stands for that of a GPU whose OpenGL driver does not tell it.
	assumedSize = 2 << 30
)

// member shows a run in a daemon's status. The program cannot give memory up, so it holds what it uses, whatever it is granted.
// That leaves out processes with a lease of their own. Its watcher's lock guards it.
type member struct {
	watcher *watcher
	conn    *wire.Conn // nil while no daemon is joined
	grant   wire.Grant
	sent    wire.Usage
}

func (m *member) usage() wire.Usage {
	var used uint64
	for p := range m.watcher.processes {
		if p.leased = p.leased || wire.Leased(m.watcher.folder, p.pid); !p.leased {
			used += p.books.VRAM()
		}
	}
	used = min(used, fairshare.MaxBytes)
	return wire.Usage{Applied: m.grant.Serial, Held: max(used, m.grant.Limit), Used: used, Demand: used, Priority: 1}
}

// update joins a daemon, if there is one and the program has a GPU, or else tells it of a change.
func (m *member) update() {
	w := m.watcher
	w.mu.Lock()
	device, size := w.books.Device()
	joined := m.conn != nil
	if joined && m.usage() != m.sent {
		m.send()
	}
	w.mu.Unlock()
	if joined || device.Name == "" {
		return
	}
	conn, err := wire.Dial(context.Background(), w.opt.Socket, time.Now().Add(daemonWait))
	if err != nil {
		return
	}
	conn.SetDeadline(time.Time{})
	name := filepath.Base(w.opt.Command[0])
	w.mu.Lock()
	defer w.mu.Unlock()
	m.conn, m.grant = conn, wire.Grant{}
	m.sent = m.usage()
	// Should these fail, so does listen.
	_ = conn.SendHello(&wire.Hello{
		Name: name[:min(len(name), wire.MaxName)], Instance: 1, GPU: wire.Model(device.Name),
		GPUSize: min(cmp.Or(size, assumedSize), fairshare.MaxBytes), Usage: m.sent,
	})
	w.books.Record(&trace.Sink{Writer: conn, Failed: func(error) {}})
	go m.listen(conn)
}

func (m *member) send() {
	m.sent = m.usage()
	_ = m.conn.SendUsage(m.sent) // listen fails too
}

func (m *member) listen(conn *wire.Conn) {
	for {
		grant, err := conn.Next()
		m.watcher.mu.Lock()
		if err != nil {
			conn.Close(0)
			m.conn = nil
			m.watcher.mu.Unlock()
			return
		}
		m.grant = cmp.Or(grant, m.grant)
		m.send()
		m.watcher.mu.Unlock()
	}
}

// leave follows the end of the trace, and needs the lock.
func (m *member) leave() {
	if m.conn != nil {
		m.conn.Close(daemonWait)
	}
}
