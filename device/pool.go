package device

import (
	"cmp"
	"math"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/suballoc"
)

// Strategy is how a pool divides each of its blocks. Package suballoc has the details.
type Strategy uint8

// The strategies.
const (
	TLSF     Strategy = iota // any size, in constant time
	FirstFit                 // the free range at the lowest offset
	BestFit                  // the smallest free range
	NextFit                  // the first free range after the last allocation
	Slots                    // of PoolOptions.SlotSize each
	// Linear is a stack, a double stack (with Upper) or a ring, by the order of frees.
	Linear
)

// PoolOptions describes a custom pool.
type PoolOptions struct {
	_ [0]func() // not comparable, so that it can gain any field

	Name string
	// TypeBits and Placement choose the pool's one memory type. Give the
	// memoryTypeBits of an object like those that it is for, or 0 for any.
	TypeBits uint32
	Placement

	Strategy Strategy
	// BlockSize is that of every block. If it is 0, they are sized as those outside pools are, and what
	// is large or asks for dedicated memory gets that in the pool, beyond MinBlocks and MaxBlocks.
	BlockSize uint64
	MinAlign  uint64 // of every allocation: a power of two, or 0
	SlotSize  uint64 // for Slots; a multiple of every alignment that is asked for
	// MinBlocks are made at once and always kept. A MaxBlocks of 0 is no limit.
	MinBlocks, MaxBlocks int
	// KeepEmpty is how many empty blocks are kept for reuse.
	KeepEmpty int
	// Priority is as in AllocOptions, for the pool's blocks.
	Priority float32
	// Export and AllocateNext are too. The chain must last until the pool is closed.
	Export       HandleType
	AllocateNext uintptr
}

// Pool is blocks of one memory type, kept apart from all others. They
// are charged to the budget like any.
type Pool memory.Pool

// NewPool makes a custom pool.
func (a *Allocator) NewPool(opts PoolOptions) (*Pool, error) {
	c := a.shared()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	var pool *memory.Pool
	typ, err := memoryType(c, cmp.Or(opts.TypeBits, math.MaxUint32), opts.Placement)
	if err == nil {
		err = opts.check(c.Info.Limits.MaxAllocationSize)
	}
	var external *driver.External
	if err == nil {
		external, err = memory.NewExternal(c, opts.Export, nil, opts.AllocateNext, false)
	}
	if err == nil {
		pool, err = c.NewPool(alloc.PoolConfig{
			External: external, MinAlign: opts.MinAlign,
			Name: opts.Name, Type: typ, BlockSize: opts.BlockSize, Priority: opts.Priority, NewStrategy: opts.newStrategy,
			MinBlocks: opts.MinBlocks, MaxBlocks: opts.MaxBlocks, KeepEmpty: opts.KeepEmpty, DoubleStack: opts.Strategy == Linear,
		})
	}
	if err != nil {
		return nil, memory.About("pool", opts.Name, err)
	}
	return (*Pool)(pool), nil
}

func (o PoolOptions) check(maxBlockSize uint64) error {
	switch {
	case o.Strategy > Linear:
		return memory.Invalid("Strategy", "%d is none of this package's", o.Strategy)
	case o.BlockSize > maxBlockSize:
		return memory.Invalid("BlockSize", "%d is above the device's %s", o.BlockSize, bytesize.Format(maxBlockSize))
	case o.MinAlign&(o.MinAlign-1) != 0 || o.MinAlign > math.MaxUint32:
		return memory.Invalid("MinAlign", "%d is not a power of two below 4 GiB", o.MinAlign)
	case (o.Strategy == Slots) != (o.SlotSize != 0):
		return memory.Invalid("SlotSize", "it goes with the strategy Slots, and only with that")
	case o.SlotSize != 0 && (o.SlotSize > o.BlockSize || o.BlockSize/o.SlotSize > math.MaxInt32):
		return memory.Invalid("SlotSize", "a block of %d bytes must hold from 1 to 2^31 slots of %d", o.BlockSize, o.SlotSize)
	case min(o.MinBlocks, o.MaxBlocks, o.KeepEmpty) < 0:
		return memory.Invalid("MinBlocks, MaxBlocks or KeepEmpty", "one is negative")
	case o.MaxBlocks != 0 && o.MinBlocks > o.MaxBlocks:
		return memory.Invalid("MinBlocks", "%d is above MaxBlocks, %d", o.MinBlocks, o.MaxBlocks)
	}
	return checkPriority(o.Priority)
}

func (o PoolOptions) newStrategy(size uint64) alloc.Strategy {
	switch o.Strategy {
	case FirstFit:
		return suballoc.NewFreeList(size, suballoc.FirstFit)
	case BestFit:
		return suballoc.NewFreeList(size, suballoc.BestFit)
	case NextFit:
		return suballoc.NewFreeList(size, suballoc.NextFit)
	case Slots:
		return suballoc.NewSlotPool(o.SlotSize, int(size/o.SlotSize))
	case Linear:
		return suballoc.NewLinear(size)
	}
	return suballoc.NewTLSF(size)
}

func (p *Pool) unmade() bool {
	if p == nil {
		return true
	}
	c, _ := (*memory.Pool)(p).Parts()
	return c == nil
}

// locked calls f under the lock, unless the pool does not come from NewPool.
func (p *Pool) locked(f func(*alloc.Pool)) {
	if !p.unmade() {
		c, pool := (*memory.Pool)(p).Parts()
		c.Mu.Lock()
		defer c.Mu.Unlock()
		f(pool)
	}
}

// Rename changes what reports call the pool.
func (p *Pool) Rename(name string) { p.locked(func(pool *alloc.Pool) { pool.Rename(name) }) }

// Stats sums the pool's blocks, and counts them.
func (p *Pool) Stats() (sum suballoc.Stats, blocks int) {
	p.locked(func(pool *alloc.Pool) { sum, blocks = pool.Stats() })
	return sum, blocks
}

// Trim gives back the pool's empty blocks, but for its MinBlocks.
func (p *Pool) Trim() {
	if !p.unmade() {
		c, _ := (*memory.Pool)(p).Parts()
		p.locked(c.Alloc.TrimPool)
	}
}

// Validate recounts every range of the pool, and reports any inconsistency.
func (p *Pool) Validate() error {
	if p.unmade() {
		return memory.Invalid("Pool", "it does not come from NewPool")
	}
	c, pool := (*memory.Pool)(p).Parts()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	return pool.Validate()
}

// Close gives the pool's blocks back. It fails, and does nothing, while any memory of it is in use.
func (p *Pool) Close() error {
	if p.unmade() {
		return nil
	}
	c, pool := (*memory.Pool)(p).Parts()
	c.Mu.Lock()
	defer c.Mu.Unlock()
	return c.Alloc.ClosePool(pool)
}
