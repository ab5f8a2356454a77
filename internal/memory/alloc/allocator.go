// Package alloc places resources in device memory, within budgets.
//
// A block is one allocation from the driver, a range a piece of one, and a list
// the blocks of one memory type. A slab is a range cut into equal slots for
// small buffers of one size. A dedicated block holds one resource alone.
//
// Placing is bookkeeping and calls no driver. Place tries, from fast to slow: a
// slab, a block of the list, a new block within the budget. The new block is
// charged but not yet made; Create asks the driver for it, and for the object,
// with the lock released. Objects and blocks that are done with go to the trash,
// which is emptied when the lock is next released.
//
// Memory that awaits a fence can be placed in too. PlaceAhead frees a range
// ahead of time and makes its block busy until an epoch retires; a block that
// this empties is dying, and its budget can be promised to a new block. What is
// placed in a busy or promised block is not Ready until Settle says so. Since
// its place is fixed at once, fragmentation cannot fail it later.
package alloc

import (
	"sync"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc/defrag"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/memory/timeline"
	"github.com/resmgr/resmgr/suballoc"
)

// Allocator owns all of a device's blocks. Every method needs the lock held, unless it says otherwise.
type Allocator struct {
	mu        *lock.Lock
	drv       driver.Driver
	info      *driver.Info
	blockSize uint64 // fixed by the user, or 0
	unit      uint64 // what the driver rounds an allocation up to
	carveOut  bool   // see hasCarveOut
	policy    Policy

	order   [intents][]int // memory types, best first
	heaps   []heap
	budgets [maxHeaps]driver.HeapBudget // the driver's last estimates; zeros if it gives none
	asking  sync.Mutex                  // guards answer, in which the driver gives them
	answer  [maxHeaps]driver.HeapBudget
	// standard is by memory type and class; the second is for textures, where they
	// are kept apart. Each is made at first use.
	standard [][classes][2]*list
	lists    []*list // all, custom pools too
	owners   []owner // by the number given to Own

	blocks   []*Block // all, of every state
	promised []*Block // oldest first
	dying    []*Block
	// DoomLent has the borrowers of blocks pass to Doom all that awaits a fence there.
	DoomLent func()
	// Caller returns the borrower that the calling goroutine would use. It is needed once a block is lent.
	Caller  func() *Borrower
	overdue bool // some doomed place has an epoch that has retired
	retired timeline.Epoch
	opened  uint32 // blocks so far
	ticks   uint64 // frames, to age empty blocks

	predictor driver.Predictor // drv, if it is one
	spanner   driver.Spanner   // likewise
	recycler  driver.Recycler  // likewise
	trash     trash
	changes   changes
	sorting   struct { // reused, so that defragmenting allocates nothing
		blocks []*Block
		uses   []defrag.Block
		owners []uint32
	}
}

type heap struct {
	driver.Heap
	account *ledger.Account
	vram    bool   // that account is vram
	limited bool   // Size is the program's limit
	planned uint64 // in blocks that are not dying
	held    uint64 // in blocks that are not promised
	used    uint64 // in allocations
	doomed  uint64 // the part of used that awaits a fence
}

// Class keeps apart ranges that would otherwise pin each other's blocks.
type Class uint8

// The classes.
const (
	Fixed      Class = iota
	Movable          // by the Manager
	Evictable        // as Movable, and whole blocks can be emptied by evicting
	MovableRaw       // by the program
	Tail             // of a texture whose other levels come and go
	classes
)

// Request says what is to be placed.
type Request struct {
	driver.Needs
	Name     string
	Pool     *Pool            // nil for the standard blocks
	External *driver.External // see SetExternal
	Priority float32
	Intent   Intent
	Class    Class
	Texture  bool // optimally tiled, so bound by the granularity
	Later    bool // it may be placed where it is not Ready yet
	// Tracked memory is the program's. It gets a dedicated block that is charged and never made.
	Tracked    bool
	Spare      uint64 // of the budget, that a new block must leave free
	Awaited    uint64 // its own part of what the account counts as awaited
	NoSpill    bool   // it stays in the heap of its best memory type
	Quiet      bool   // no room is ErrNoRoom, which costs nothing to make
	NoNewBlock bool   // it goes in a block that exists, or nowhere
	KeepPlace  bool   // see Create
	// WithinDriverBudget opens no block that would pass the driver's own budget for the heap.
	WithinDriverBudget bool
	Upper              bool // from the top of a linear pool's block
	Fit                Fit
	Untied             bool // it names no object that a dedicated block could be tied to

	exact  bool  // the driver refused a larger block
	halved uint8 // times that a refused block is to be halved
}

// Allocation is a place in device memory. The zero Allocation is no place.
type Allocation struct {
	block   *Block
	slab    *slab
	rng     suballoc.Range // in the slab if there is one, else in the block
	after   timeline.Epoch
	owner   uint32 // 1 + the number given to Own, or 0
	small   uint16 // its size class among small buffers, or 0
	offered bool   // see Offer
	stays   bool   // its move was declined
	first   bool   // the block was opened for it
}

// New returns an allocator that charges l. A blockSize of 0 scales blocks with the budget.
func New(mu *lock.Lock, drv driver.Driver, l *ledger.Ledger, blockSize uint64) *Allocator {
	info := drv.Info()
	a := &Allocator{mu: mu, drv: drv, info: info, blockSize: blockSize, standard: make([][classes][2]*list, len(info.Types))}
	a.predictor, _ = drv.(driver.Predictor)
	a.spanner, _ = drv.(driver.Spanner)
	a.recycler, _ = drv.(driver.Recycler)
	a.unit, a.carveOut = max(info.AllocationUnit, 1), hasCarveOut(info)
	for i, h := range info.Heaps {
		account := &l.RAM
		if IsVRAM(info, i) {
			account = &l.VRAM
		}
		a.heaps = append(a.heaps, heap{Heap: h, account: account, vram: account == &l.VRAM})
	}
	for intent := range intents {
		a.order[intent] = rankTypes(info, intent)
	}
	a.trash.drv, a.DoomLent = drv, func() {}
	a.budgets = a.askDriver()
	return a
}

// Placed reports whether al is a place.
func (al *Allocation) Placed() bool { return al.block != nil }

// Offset returns where the allocation starts in its block.
func (al *Allocation) Offset() uint64 {
	if al.slab != nil {
		return al.slab.rng.Offset + al.rng.Offset
	}
	return al.rng.Offset
}

// Size returns the bytes that the allocation takes.
func (al *Allocation) Size() uint64 { return al.rng.Size }

// Heap returns the index of the allocation's heap.
func (al *Allocation) Heap() int { return al.block.list.heapIndex }

// Memory returns the driver's handle of the allocation's block, and its memory type.
func (al *Allocation) Memory() (mem driver.Memory, typ int) { return al.block.mem, al.block.list.typ }

// Class returns the class that the allocation was requested in.
func (al *Allocation) Class() Class { return al.block.list.class }

// In reports whether the allocation is in a block.
func (al *Allocation) In(b *Block) bool { return al.block == b }

// Dedicated reports whether the allocation has its block to itself.
func (al *Allocation) Dedicated() bool { return al.block.ranges == nil }

// InVRAM reports whether the allocation is charged to vram.
func (al *Allocation) InVRAM() bool { return al.block.list.heap.vram }

// Ready reports whether the GPU is done with what was in al's place before.
func (a *Allocator) Ready(al *Allocation) bool { return al.after <= a.retired && !al.block.promised }
