package resmgr

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/ledger"
	"github.com/resmgr/resmgr/report"
)

// Errors to test for with errors.Is. What a device cannot do matches
// errors.ErrUnsupported, and package device has the errors of drivers.
var (
	// ErrStaleHandle means a handle that was released, is zero, or is another Manager's.
	ErrStaleHandle = handles.ErrStale
	// ErrOverBudget means that a request does not fit. The message names the
	// budget, its limit, the request and the largest holders.
	ErrOverBudget = ledger.ErrOverBudget
	// ErrLeaked is what Close returns if handles were never released.
	ErrLeaked = errors.New("resources leaked")
	// ErrInvalid means an impossible descriptor, region or argument, or a call out of order.
	ErrInvalid = errors.New("invalid")
	// ErrPending means that a resource waits for memory that was released in the
	// frame that is still open. It can be used from the next frame on.
	ErrPending = errors.New("it waits for memory that was released in this frame, and can be used in the next")
	// ErrClosed means that the Manager has been closed.
	ErrClosed = errors.New("the Manager is closed")
)

func invalid(what, format string, args ...any) error {
	return fmt.Errorf("%w %s: %s", ErrInvalid, what, fmt.Sprintf(format, args...))
}

// about puts a resource's kind and name before an error.
func about(kind report.Kind, name string, err error) error {
	if refusal := (*ledger.Refusal)(nil); errors.As(err, &refusal) {
		return fmt.Errorf("%s %q %w", kind, name, err)
	}
	return fmt.Errorf("%s %q: %w", kind, name, err)
}

// note takes in what an error says of the Manager's state, and completes its
// message. Every error of the layers below passes through it, under the lock.
func (m *Manager) note(err error) error {
	if err == nil {
		return nil
	}
	if refusal := (*ledger.Refusal)(nil); errors.As(err, &refusal) {
		refusal.Profile, refusal.Holders = m.ledger.Profile, m.registry.Largest(refusal.Budget == m.ledger.VRAM.Name)
	}
	if m.broken == nil && errors.Is(err, driver.ErrDeviceLost) {
		m.broken = err
		m.natives.clear()
	}
	return err
}
