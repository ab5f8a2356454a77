package resmgr

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/daemon/fairshare"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/memory/alloc"
)

// Sharing has a Manager share its GPU with other programs, through `resmgr daemon`.
type Sharing struct {
	_ [0]func() // not comparable, so that it can gain any field

	// Socket is the daemon's; the default is the daemon's own default. RESMGR_SOCKET outranks it.
	Socket string
	// Name is what status and reports call the program. The default is its file's name. RESMGR_NAME outranks it.
	Name string
	// Priority is its weight, from 1 to 1,000: at 2 it gets twice the share of one
	// at 1, the default. RESMGR_PRIORITY outranks it.
	Priority int
	// Minimum is the vram that is kept for it, used or not. RESMGR_MINIMUM outranks it.
	Minimum uint64
	// GPU names the pool. The default is the device's model, so set it to tell two of one model apart.
	GPU string
}

// Lease is a Manager's part of a shared GPU.
type Lease struct {
	// Joined says that a daemon is connected now.
	Joined bool
	// Bytes is the limit that the daemon last set for vram, or 0 if none has.
	Bytes uint64
	// MinimumUnmet says that other programs' minimums leave no room for Sharing.Minimum.
	MinimumUnmet bool
}

// Lease returns the Manager's part of a shared GPU.
func (m *Manager) Lease() Lease {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.core.Lease
	if l == nil {
		return Lease{}
	}
	return Lease{Joined: l.Joined(), Bytes: l.Grant.Limit, MinimumUnmet: l.Grant.MinimumUnmet}
}

// SetSharingPriority changes Sharing.Priority, as when a window gains the focus.
// It does nothing to a Manager that does not share.
func (m *Manager) SetSharingPriority(priority int) error {
	if err := checkPriority(priority); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.core.Lease != nil {
		m.core.Lease.SetPriority(uint64(priority))
	}
	return m.core.Broken
}

func checkPriority(priority int) error {
	if priority < 1 || priority > fairshare.MaxWeight {
		return invalid("Priority", "%d is not between 1 and %d", priority, fairshare.MaxWeight)
	}
	return nil
}

// resolve returns a copy with the environment and the defaults applied, or nil if the Manager is not to share.
func (s *Sharing) resolve(alone bool) (_ *Sharing, err error) {
	socket := os.Getenv("RESMGR_SOCKET")
	if s == nil && (socket == "" || alone) {
		return nil, nil
	}
	r := *cmp.Or(s, new(Sharing))
	r.Socket, r.Priority = cmp.Or(socket, r.Socket, wire.DefaultSocket()), cmp.Or(r.Priority, 1)
	r.Name = cmp.Or(os.Getenv("RESMGR_NAME"), r.Name, filepath.Base(os.Args[0]))
	if v := os.Getenv("RESMGR_PRIORITY"); v != "" {
		if r.Priority, err = strconv.Atoi(v); err != nil {
			return nil, invalid("RESMGR_PRIORITY", "%q is not a whole number", v)
		}
	}
	if v := os.Getenv("RESMGR_MINIMUM"); v != "" {
		if r.Minimum, err = bytesize.Parse(v); err != nil {
			return nil, fmt.Errorf("%w RESMGR_MINIMUM: %w", ErrInvalid, err)
		}
	}
	switch {
	case max(len(r.Name), len(r.GPU)) > wire.MaxName:
		return nil, invalid("Sharing", "a Name or GPU has at most %d bytes", wire.MaxName)
	case r.Minimum > fairshare.MaxBytes:
		return nil, invalid("Minimum", "%s is more than any GPU has", bytesize.Format(r.Minimum))
	}
	return &r, checkPriority(r.Priority)
}

func (m *Manager) join(s *Sharing) {
	hello := wire.Hello{Name: s.Name, GPU: cmp.Or(s.GPU, wire.Model(m.info.Name)), Minimum: s.Minimum, Usage: wire.Usage{Priority: uint64(s.Priority)}}
	m.core.Join(s.Socket, hello, func() { m.streams.restless = m.streams.restless || m.streams.pressed })
}

// widenFor asks for more lease ahead of a request that may not fit. It may release the lock.
func (m *Manager) widenFor(req *alloc.Request) {
	if l := m.core.Lease; l != nil && m.alloc.Account(req) == &m.ledger.VRAM {
		l.Widen(req.Size, false)
	}
}

// reportWishes tells the daemon of the levels that are evicted and wanted.
func (m *Manager) reportWishes() {
	l := m.core.Lease
	if l == nil {
		return
	}
	l.Wished = 0
	for _, s := range m.streams.wishes {
		if m.live(s) && s.top > s.target() && (s.upgrade == nil || s.upgrade.top > s.target()) {
			l.Wished += s.sizeAt(s.target())
		}
	}
	l.Update()
}
