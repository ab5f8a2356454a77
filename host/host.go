// Package host has a game engine's allocators for RAM. Their memory is outside
// the Go heap, so the garbage collector neither scans nor counts it.
//
//   - [Linear] frees everything together, or back to a marker.
//   - [Stack] frees the newest first, and runs clean-ups.
//   - [Frame] frees everything when a frame ends, or a frame later.
//   - [Ring] recycles its oldest allocations.
//   - [SlotPool] serves one size, in any order.
//   - [FreeList] serves any size in any order, and [Heap] does so in the manner of C.
//
// Each is an [Allocator], and can draw its memory from another. [New] and [Slice]
// give typed memory, for types without Go pointers; [Pool] and [Dense] hold any type.
// A [Guard] finds corruption.
//
// Records are kept apart from the data, so no stray write can damage an
// allocator. They are on the Go heap, hold no pointers, and grow only until the
// number of live allocations has peaked.
//
// An allocator is for one goroutine at a time, unless it is [Locked]. It must not
// be copied. Its memory must never hold a Go pointer, nor be touched after Close.
package host

import (
	"errors"

	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/hostlink"
)

// Allocator gives out memory. A call that fails changes nothing.
type Allocator interface {
	// Alloc returns size bytes, with whatever they last held, at an address that
	// is a multiple of align. The size is positive, and align a power of two.
	Alloc(size, align int) ([]byte, error)
	// Free gives back the allocation that starts where b does, whatever b's length.
	Free(b []byte) error
}

// Options configures an allocator. By default it has a fixed size, in pages of
// its own that take RAM only once they are touched.
type Options struct {
	// Name stands in errors, statistics and reports.
	Name string
	// From, if set, gives the memory, and gets it back at Close. If From takes it
	// back sooner, by a reset, a rewind, a turn, recycling or its own Close, then
	// this allocator is closed, and must not be in use on another goroutine.
	From Allocator
	// Buffer, if set, is the memory. It excludes From and MaxSize.
	Buffer []byte
	// MaxSize, if set, lets the allocator grow to so many bytes. It doubles by
	// adding a chunk, so allocations never move. Chunks are kept until Close.
	MaxSize int
	// Owner, if set, ties the allocator to a resmgr.Manager. Memory from an
	// allocator that is already charged to a budget is not charged again.
	//
	// Snapshots show the statistics that the allocator last published, which it
	// does at Stats, when it grows or is full, at each reset, rewind and turn, and
	// otherwise about once in 4,096 calls.
	Owner *Owner
	// TraceReleases is for a Pool, and as in handles.Store. For the others, a Guard
	// tells where memory was freed.
	TraceReleases bool
}

// Owner is what resmgr.Manager.HostOwner returns.
type Owner hostlink.Link

// Errors to test for with errors.Is. Memory that a budget refuses is resmgr.ErrOverBudget.
var (
	// ErrFull means that the allocator has no room for a request.
	ErrFull = errors.New("full")
	// ErrBadFree means a free of what is not a live allocation of that allocator,
	// or on a Stack not the newest. Once an address has been given out again,
	// a second free cannot be told from the new owner's; a Guard puts that off.
	ErrBadFree = errors.New("bad free")
	// ErrCorrupt means that a Guard found a write outside a live allocation.
	ErrCorrupt = errors.New("memory is corrupt")
	// ErrInvalid means an impossible size, alignment, type, marker or option. It is resmgr.ErrInvalid.
	ErrInvalid = memory.ErrInvalid
	// ErrLeaked is what Close returns if allocations were never freed. It is resmgr.ErrLeaked.
	ErrLeaked = memory.ErrLeaked
	// ErrClosed means that the allocator, or its Owner, is closed. It is resmgr.ErrClosed.
	ErrClosed = memory.ErrClosed
)

var errNoAllocator = memory.Invalid("allocator", "it is nil, or a Locked or Guard that wraps none")
