package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/core"
	"github.com/resmgr/resmgr/internal/ledger"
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
	ErrLeaked = core.ErrLeaked
	// ErrInvalid means an impossible descriptor, region or argument, or a call out of order.
	ErrInvalid = core.ErrInvalid
	// ErrPending means that a resource waits for memory that was released in the
	// frame that is still open. It can be used from the next frame on.
	ErrPending = errors.New("it waits for memory that was released in this frame, and can be used in the next")
	// ErrClosed means that the Manager has been closed.
	ErrClosed = core.ErrClosed
)

var invalid = core.Invalid
