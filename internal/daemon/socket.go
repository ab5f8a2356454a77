package daemon

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"
)

// ErrRunning means that another daemon has the socket.
var ErrRunning = errors.New("a daemon is already running")

const maxSocketPath = 103 // the least of the systems' limits

type socket struct {
	path     string
	listener net.Listener
	lock     *os.File // held for life, so that two daemons cannot both find a socket stale
}

func openSocket(path string, gid int) (_ *socket, err error) {
	if len(path) > maxSocketPath {
		return nil, fmt.Errorf("the socket's path %s has %d bytes, and may have %d: choose a shorter one", path, len(path), maxSocketPath)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o711); err != nil {
		return nil, fmt.Errorf("the socket's folder: %w", err)
	}
	info, missing := os.Lstat(path)
	if missing == nil && info.Mode()&fs.ModeSocket == 0 {
		return nil, fmt.Errorf("%s exists and is not a socket: remove it, or choose another path", path)
	}
	s := &socket{path: path}
	if s.lock, err = lockFile(path + ".lock"); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	if conn, err := net.DialTimeout("unix", path, time.Second); err == nil {
		_ = conn.Close()
		return nil, fmt.Errorf("%s: %w, or another program listens there", path, ErrRunning)
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("replacing a stale socket: %w", err)
	}
	if s.listener, err = listenPrivately(path); err != nil {
		return nil, err
	}
	return s, s.admit(gid)
}

// admit leaves the socket to its owner, and to a group if there is one.
func (s *socket) admit(gid int) error {
	if gid == noGroup {
		return os.Chmod(s.path, 0o600)
	}
	if err := os.Chown(s.path, -1, gid); err != nil {
		return fmt.Errorf("giving the socket to group %d, which its owner must be in: %w", gid, err)
	}
	return os.Chmod(s.path, 0o660)
}

func (s *socket) close() {
	if s.listener != nil {
		_ = s.listener.Close() // the server may have
	}
	_ = s.lock.Close()
}

// peer is who the system says is at the other end. A PID of 0 is unknown.
type peer struct{ PID, UID int }

func peerOf(conn *net.UnixConn) (who peer, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return who, err
	}
	failure := raw.Control(func(fd uintptr) { who, err = credentials(fd) })
	return who, errors.Join(err, failure)
}

// liveness is what the system says of a process.
type liveness uint8

const (
	unknown liveness = iota
	alive
	suspended
	gone
)
