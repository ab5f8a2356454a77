package memory

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/report"
)

// Front is a way into a Core for memory alone. The public device.Allocator is
// defined as this type, as is device.Pool as Pool, so programs see no field of either.
type Front struct {
	_ [0]func() // not comparable, so that it can gain any field

	core  *Core
	owner bool
}

// NewFront returns a Front. Closing that of an owner closes the Core.
func NewFront(c *Core, owner bool) *Front { return &Front{core: c, owner: owner} }

// Core returns what lies behind the door, and whether the door owns it.
// Behind a nil or zero Front is a Core that is closed.
func (d *Front) Core() (c *Core, owner bool) {
	if d == nil || d.core == nil {
		return &Core{Broken: ErrClosed, Info: new(driver.Info), Ledger: new(ledger.Ledger), final: &report.Snapshot{Schema: report.Schema}}, false
	}
	return d.core, d.owner
}

var errNoBinds = fmt.Errorf("OpenGL does not let a program bind memory to objects: %w", errors.ErrUnsupported)

// Bindable returns why a program cannot have memory to bind now, if so. It needs the lock.
func (c *Core) Bindable() error {
	if c.Info.API == driver.OpenGL {
		return errNoBinds
	}
	return c.Broken
}
