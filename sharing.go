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
	"github.com/resmgr/resmgr/internal/engine"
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
	grant, joined := m.engine.Grant()
	return Lease{Joined: joined, Bytes: grant.Limit, MinimumUnmet: grant.MinimumUnmet}
}

// SetSharingPriority changes Sharing.Priority, as when a window gains the focus.
// It does nothing to a Manager that does not share.
func (m *Manager) SetSharingPriority(priority int) error {
	if err := checkPriority(priority); err != nil {
		return err
	}
	return m.engine.SetSharingPriority(uint64(priority))
}

func checkPriority(priority int) error {
	if priority < 1 || priority > fairshare.MaxWeight {
		return invalid("Priority", "%d is not between 1 and %d", priority, fairshare.MaxWeight)
	}
	return nil
}

// resolve returns a copy with the environment and the defaults applied, or nil if the Manager is not to share.
func (s *Sharing) resolve(alone bool) (_ *engine.Sharing, err error) {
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
	return &engine.Sharing{Socket: r.Socket, Name: r.Name, GPU: r.GPU, Priority: r.Priority, Minimum: r.Minimum}, checkPriority(r.Priority)
}
