// Package daemon shares GPUs between programs.
//
// A pool is one GPU, and a member a client's standing in it. A session is one
// connection. A member outlives its session, and its daemon, for as long as its
// program may yet rejoin. Package fairshare decides; this one carries that out.
package daemon

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const (
	tickPeriod = 50 * time.Millisecond
	gcPercent  = 40
	maxClients = 1024
	maxCallers = 1024 // connections that speak HTTP
	httpWait   = 5 * time.Second
)

// Daemon serves one socket. Its methods are safe from any goroutine.
type Daemon struct {
	socket  *socket
	server  *http.Server
	log     *slog.Logger
	started time.Time
	callers atomic.Int32
	queued  atomic.Int32 // between lock and unlock
	done    chan struct{}
	working sync.WaitGroup // sessions and reports; added to under mu, while not closed
	saving  sync.Mutex     // one report is made and written at a time

	mu         sync.Mutex // guards all below, and every pool and member
	config     Config
	closed     bool
	pools      []*pool
	conns      map[*wire.Conn]struct{}
	departures []wire.Departure // newest first
	counters   wire.Counters
	usages     uint64 // messages heard
	lastID     uint64
	unsaved    bool // the roster has changed
	savedAt    time.Time
	rosterSize int64 // of its file; 0 if there is none to add to
	surveyedAt time.Time
}

// Listen takes the socket. It refuses one that a daemon serves, and replaces a stale one.
func Listen(config Config) (*Daemon, error) {
	config, gid, err := config.resolve()
	if err != nil {
		return nil, err
	}
	s, err := openSocket(config.Socket, gid)
	if err != nil {
		return nil, err
	}
	d := &Daemon{socket: s, log: config.Log, started: time.Now(), done: make(chan struct{}), config: config, conns: map[*wire.Conn]struct{}{}}
	mux := http.NewServeMux()
	for pattern, serve := range d.routes() {
		mux.Handle(pattern, serve)
	}
	d.server = &http.Server{
		Handler: mux, ReadTimeout: httpWait, WriteTimeout: httpWait, MaxHeaderBytes: 4 << 10,
		ConnState: d.countCaller, ErrorLog: slog.NewLogLogger(d.log.Handler(), slog.LevelWarn),
	}
	d.loadRoster()
	return d, nil
}

func (d *Daemon) routes() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"GET /{$}":               d.serveStatus,
		"GET /status":            d.serveStatus,
		"GET " + wire.StatusPath: d.serveStatus,
		"GET " + wire.JoinPath:   d.serveJoin,
	}
}

func (d *Daemon) countCaller(c net.Conn, state http.ConnState) {
	if state == http.StateNew && d.callers.Add(1) > maxCallers {
		_ = c.Close()
	} else if state == http.StateClosed || state == http.StateHijacked {
		d.callers.Add(-1)
	}
}

// Serve answers clients until Close, and then returns nil. Meanwhile it tunes the process's collector, unless GOGC is set.
func (d *Daemon) Serve() error {
	// The heap is mostly the clients' long-lived tables, and Go's default would let it double.
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	}
	d.log.Info("serving", "socket", d.socket.path, "protocol", wire.Version)
	go func() {
		ticker := time.NewTicker(tickPeriod)
		defer ticker.Stop()
		for {
			select {
			case <-d.done:
				return
			case <-ticker.C:
				d.tick(time.Now())
			}
		}
	}()
	if err := d.server.Serve(d.socket.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Reload applies a new Capacity, Group, ReportDir, MaxReports and Grace. After an error nothing has changed.
func (d *Daemon) Reload(config Config) error {
	config, gid, err := config.resolve()
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if config.Socket != d.socket.path {
		return fmt.Errorf("the socket cannot change from %s without a restart", d.socket.path)
	}
	if err := d.socket.admit(gid); err != nil {
		return err
	}
	d.config = config
	d.counters.Reloads++
	for _, p := range d.pools {
		d.rebalance(p)
	}
	d.log.Info("reloaded", "capacity", config.Capacity)
	return nil
}

// Close removes the socket and ends every connection. Clients keep their leases.
func (d *Daemon) Close() error {
	d.mu.Lock()
	if d.closed {
		d.mu.Unlock()
		return nil
	}
	d.saveRoster()
	d.closed = true
	close(d.done)
	for conn := range d.conns {
		conn.Close(0)
	}
	d.mu.Unlock()
	err := d.server.Close()
	d.working.Wait()
	d.socket.close()
	d.log.Info("stopped")
	return err
}

func (d *Daemon) serveStatus(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(d.Status()) // the caller has gone
}

// Status describes this moment.
func (d *Daemon) Status() *wire.Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.survey(time.Now())
	d.rebalanceChanged()
	s := &wire.Status{
		Clients: []wire.ClientStatus{}, Pools: []wire.PoolStatus{}, Departures: append([]wire.Departure{}, d.departures...),
		Counters: d.counters, Protocol: wire.Version, PID: os.Getpid(), Started: d.started,
	}
	for _, p := range d.pools {
		ps := wire.PoolStatus{Name: p.name, Capacity: d.capacity(p)}
		for _, m := range p.members {
			if m.session == nil && !m.stopped {
				ps.Awaited += m.lease
				continue
			}
			ps.Leased, ps.Used, ps.Clients = ps.Leased+m.lease, ps.Used+m.usage.Used, ps.Clients+1
			s.Clients = append(s.Clients, m.status())
		}
		s.Capacity, s.Leased, s.Used, s.Pools = s.Capacity+ps.Capacity, s.Leased+ps.Leased, s.Used+ps.Used, append(s.Pools, ps)
	}
	s.Capacity = cmp.Or(s.Capacity, d.config.Capacity)
	slices.SortFunc(s.Clients, func(a, b wire.ClientStatus) int { return cmp.Compare(a.ID, b.ID) })
	return s
}
