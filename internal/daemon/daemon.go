// Package daemon shares GPUs between programs.
package daemon

import (
	"errors"

	"github.com/resmgr/resmgr/internal/wire"
)

// Daemon serves one socket. Its methods are safe from any goroutine.
type Daemon struct{}

// Listen takes the socket. It refuses one that a daemon serves, and replaces a stale one.
func Listen(Config) (*Daemon, error) { return nil, errors.ErrUnsupported }

// Serve answers clients until Close, and then returns nil.
func (d *Daemon) Serve() error { return errors.ErrUnsupported }

// Reload applies a new Capacity, Group, ReportDir and MaxReports. After an error nothing has changed.
func (d *Daemon) Reload(Config) error { return errors.ErrUnsupported }

// Close removes the socket and ends every connection. Clients keep their leases.
func (d *Daemon) Close() error { return nil }

// Status describes this moment.
func (d *Daemon) Status() *wire.Status { return nil }
