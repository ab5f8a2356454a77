package daemon

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// entry is a member in the roster: the file beside the socket that tells the next daemon whom to wait for.
type entry struct {
	Peer  peer
	Hello wire.Hello
}

func (m *member) entry() entry {
	e := entry{m.peer, m.hello}
	e.Hello.Usage, e.Hello.GPUSize = m.usage, m.pool.size
	e.Hello.Held = max(m.lease, m.usage.Held)
	return e
}

func (d *Daemon) rosterPath() string { return d.socket.path + ".clients" }

func (d *Daemon) saveRoster() {
	if d.closed {
		return
	}
	d.unsaved, d.savedAt, d.rosterSize = false, time.Now(), 0
	var roster []entry
	for _, p := range d.pools {
		for _, m := range p.members {
			roster = append(roster, m.entry())
		}
	}
	var err error
	if len(roster) == 0 {
		err = os.Remove(d.rosterPath())
	} else {
		data, _ := json.Marshal(roster) // plain data cannot fail
		err = replaceFile(d.rosterPath(), func(f *os.File) error {
			_, err := f.Write(data)
			return err
		})
		if err == nil {
			d.rosterSize = int64(len(data))
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.log.Warn("cannot record the clients for a restart", "error", err)
	}
}

// addToRoster writes one more entry over the list's closing bracket, so that a join does not cost more in a crowd.
func (d *Daemon) addToRoster(m *member) {
	if d.rosterSize > 0 && !d.closed {
		list, _ := json.Marshal([]entry{m.entry()}) // plain data cannot fail
		list[0] = ','
		if f, err := os.OpenFile(d.rosterPath(), os.O_WRONLY, 0); err == nil {
			_, err = f.WriteAt(list, d.rosterSize-1)
			if errors.Join(err, f.Close()) == nil {
				d.rosterSize += int64(len(list)) - 1
				return
			}
		}
	}
	d.saveRoster()
}

func (d *Daemon) loadRoster() {
	var roster []entry
	data, err := os.ReadFile(d.rosterPath())
	if err == nil {
		err = json.Unmarshal(data, &roster)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.log.Warn("cannot read the last daemon's clients, so none is waited for", "error", err)
	}
	for _, e := range roster {
		if e.Hello.Check() != nil || e.Peer.liveness() == gone {
			continue
		}
		if m, err := d.enrol(e.Peer, &e.Hello); err == nil {
			m.inherited, m.awaitedUntil = true, d.started.Add(d.config.Grace)
			d.log.Info("waiting for a client of the last daemon", "name", e.Hello.Name, "pid", m.shownPID(), "lease", e.Hello.Held)
		}
	}
	for _, p := range d.pools {
		d.rebalance(p)
	}
}

// replaceFile writes a file that is its owner's alone, whole or not at all. The caller is the path's only writer.
func replaceFile(path string, write func(*os.File) error) error {
	draft := path + ".new"
	_ = os.Remove(draft) // left by a daemon that was killed
	f, err := os.OpenFile(draft, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(write(f), f.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}
