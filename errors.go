package resmgr

import (
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// Errors to test for with errors.Is. What a device cannot do matches
// errors.ErrUnsupported, and package device has the errors of drivers.
var (
	// ErrStaleHandle means a handle that was released, is zero, or is another Manager's.
	ErrStaleHandle = handles.ErrStaleHandle
	// ErrOverBudget means that a request does not fit. The message names the
	// budget, its limit, the request and the largest holders.
	ErrOverBudget = ledger.ErrOverBudget
	// ErrBacklog comes with ErrOverBudget where only queued uploads hold the room that
	// a create or write needs. The call can be repeated after a Flush or BeginFrame.
	ErrBacklog = transfer.ErrBacklog
	// ErrLeaked is what Close returns if handles were never released.
	ErrLeaked = memory.ErrLeaked
	// ErrInvalid means an impossible descriptor, region or argument, or a call out of order.
	ErrInvalid = memory.ErrInvalid
	// ErrPending means that a resource waits for memory that was released in the
	// frame that is still open. It can be used from the next frame on: call EndFrame and BeginFrame.
	// Peek and Mapped give it for a resource with no native object, and Options.Bindless for one that needs evictions.
	ErrPending = engine.ErrPending
	// ErrSourceChanged means that a Source no longer gives what a resource was made from.
	ErrSourceChanged = stream.ErrSourceChanged
	// ErrClosed means that the Manager has been closed.
	ErrClosed = memory.ErrClosed
)

var invalid = memory.Invalid
