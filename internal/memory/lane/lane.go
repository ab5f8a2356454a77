// Package lane is the short path of a create and a release, which takes no shared lock.
//
// It serves plain resources: those with no content, no traits and no category with a limit.
// A lane has blocks on loan from the allocator, slots for its handles and its own table of
// stacks, all under a lock of its own. A program has one lane until two goroutines create at
// once. What a lane has to tell the rest, such as events, is merged when the frame ends.
//
// A lane can always say no, and the call then goes the ordinary way under the shared lock. A
// create that does so lends its block to the lane. Any call but Use, Rename and Release has the
// resource adopted: it enters the ordinary tables, and its slot only points there from then on.
// The allocator recalls its loans sooner than refuse anything, so the limit stays exact.
//
// The shared lock is taken before a lane's, never after. The functions that a Set is given run under both,
// so they must not look up a lane's handle or flush the trace.
package lane

import (
	"runtime"
	"sync"
	"sync/atomic"
	_ "unsafe" // for linkname

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/memory/native"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/internal/record/trace"
)

const maxLanes = 32

// warmUp is how many plain creates go the ordinary way before any block is lent, so that a small program stays small.
const warmUp = 512

// Set is the lanes of one device.
type Set struct {
	// Natives serves the handles of the registry too.
	Natives native.Cache
	// MakeRoom, if set before the Set is shared, is told how many textures and buffers are about to be adopted at once.
	MakeRoom func(n int)

	// These never change.
	shared   *lock.Lock
	back     *sync.Cond // of the shared lock; it is told when Busy may have become false
	alloc    *alloc.Allocator
	registry *registry.Registry
	adopt    func(*Record) *registry.Holder

	// profile is nil while the lanes take no creates: before the warm-up has ended, and once they are shut.
	profile atomic.Pointer[budget.Profile]
	frame   atomic.Uint32
	unsent  atomic.Bool // some texture waits in the next submit for its first operation
	// The epoch to which a release belongs, and the last that the GPU is done with.
	open, retired atomic.Uint64
	table         table
	lanes         []lane
	homes         [2 * maxLanes]home // by processor

	// The shared lock guards these.
	plainCreates int
	shut         bool
	adopting     Record
}

type lane struct {
	lock alloc.Borrower
	// dirty says that there are events or new textures to merge.
	dirty atomic.Bool
	// newest is the last epoch that anything in retiring waits for, or 0 if that is known to be empty.
	newest atomic.Uint64

	number             uint32
	shelves            []shelf
	shapes             map[Key]*shape // those that the profile admits, and the driver does not predict
	pages              pages
	stacks             *stack.Table // nil until the lane is first used
	sites              []site       // by its own stack IDs
	log                *trace.Writer
	retiring           timeline.Queue[retiring]
	serial, lastSerial uint64  // it has reserved those above the first, up to the second
	making             int     // creates that are in the driver
	fresh              []*slot // textures that have yet to get their first operation

	_ [64]byte // keeps the next lane's lock out of this one's cache lines
}

// site is what a lane knows of a stack.
type site struct {
	id     stack.ID // in the registry
	change int32    // in live handles, since the last merge
	rising bool     // the registry watches its releases
}

// Start prepares a zero Set. adopt enters a resource in its owner's tables, under the shared lock.
func (s *Set) Start(shared *lock.Lock, back *sync.Cond, a *alloc.Allocator, r *registry.Registry, drv driver.Driver, adopt func(*Record) *registry.Holder) {
	s.shared, s.back, s.alloc, s.registry, s.adopt = shared, back, a, r, adopt
	s.shut = drv.Info().RenderThreadOnly
	s.table.start()
	s.open.Store(1)
	s.lanes = make([]lane, min(max(runtime.GOMAXPROCS(0), 2), maxLanes))
	for i := range s.lanes {
		s.lanes[i].number = uint32(i)
	}
	r.Outside = s
	a.Caller = func() *alloc.Borrower { return &s.lanes[s.home().lane.Load()].lock }
}

// SkipWarmUp has the very first plain create lend its block. It needs the shared lock.
func (s *Set) SkipWarmUp() { s.plainCreates = warmUp }

// Open reports whether Create may succeed. It needs no lock.
func (s *Set) Open() bool { return s.profile.Load() != nil }

// home is the lane in which one of the Go runtime's processors creates. Goroutines move between
// processors, so it follows the releases: a goroutine then keeps to the lane that has its resources.
type home struct {
	lane    atomic.Uint32
	strays  atomic.Uint32 // releases in a row that were in another lane
	settled atomic.Int32  // stray releases to pass over, after it has made way for another creator
	_       [52]byte
}

const (
	straysToFollow = 4
	straysToSettle = 1 << 12
)

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

func (s *Set) home() *home {
	p := procPin()
	procUnpin()
	return &s.homes[uint(p)%uint(len(s.homes))]
}

// MoveHomes has every processor create in the next lane, as a test cannot arrange for two to meet.
func (s *Set) MoveHomes() {
	for i := range s.homes {
		h := &s.homes[i]
		h.lane.Store((h.lane.Load() + 1) % uint32(len(s.lanes)))
	}
}

// enter locks the caller's lane for a create, or returns nil. It moves on from one in which another is creating.
func (s *Set) enter() *lane {
	h := s.home()
	l := &s.lanes[h.lane.Load()]
	if l.lock.TryLock(lock.Creating) {
		return l
	}
	if l.lock.HeldFor(lock.Creating) {
		l = &s.lanes[int(l.number+1)%len(s.lanes)]
		h.lane.Store(l.number)
		h.settled.Store(straysToSettle)
	}
	if l.lock.LockSoon(lock.Creating) {
		return l
	}
	return nil
}

// follow is told of a release in a lane.
func (h *home) follow(l *lane) {
	switch {
	case h.lane.Load() == l.number:
		if h.strays.Load() != 0 {
			h.strays.Store(0)
		}
	case h.settled.Load() > 0:
		h.settled.Add(-1)
	case h.strays.Add(1) >= straysToFollow:
		h.lane.Store(l.number)
	}
}

func (l *lane) markDirty() {
	if !l.dirty.Load() {
		l.dirty.Store(true)
	}
}

// A lane's log is merged before the frame ends once it is so long.
const maxLog = 32 << 10

// leave unlocks a lane, and merges its log if that has grown long.
func (s *Set) leave(l *lane) {
	s.alloc.Tidy(&l.lock)
	long := l.log != nil && l.log.Len() > maxLog
	l.lock.Unlock()
	if long {
		s.shared.Lock()
		s.MergeEvents()
		s.shared.Unlock()
	}
}
