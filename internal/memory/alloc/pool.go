package alloc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/suballoc"
)

// Strategy divides one block.
type Strategy interface {
	Alloc(size, align uint64) (suballoc.Range, bool)
	Free(suballoc.Range) error
	Stats() suballoc.Stats
	Validate() error
}

// doubleStack is a Strategy that also allocates from the top.
type doubleStack interface {
	AllocUpper(size, align uint64) (suballoc.Range, bool)
}

// PoolConfig describes a custom pool.
type PoolConfig struct {
	Name      string
	Type      int
	BlockSize uint64
	// MaxBlocks of 0 is no limit.
	MinBlocks, MaxBlocks, KeepEmpty int
	Priority                        float32
	DoubleStack                     bool // the strategy is a doubleStack
	External                        *driver.External
	NewStrategy                     func(size uint64) Strategy
}

// Pool is blocks of one size and type, apart from all others.
type Pool struct {
	config PoolConfig
	list   *list
	closed bool
}

func (l *list) newRanges(size uint64) Strategy {
	if l.pool != nil {
		return l.pool.config.NewStrategy(size)
	}
	return suballoc.NewTLSF(size)
}

// Pool returns the custom pool that the allocation is in, or nil.
func (al *Allocation) Pool() *Pool { return al.block.list.pool }

// NewPool makes a pool and its first MinBlocks. It may unlock.
func (a *Allocator) NewPool(config PoolConfig) (*Pool, error) {
	p := &Pool{config: config, list: a.newList(config.Type, Fixed)}
	p.list.pool = p
	for range config.MinBlocks {
		b, err := a.growPool(p, true)
		if err == nil {
			_, err = a.createOnce(&Allocation{block: b}, &Request{}, nil, driver.Object{})
		}
		if err != nil {
			return nil, errors.Join(err, a.ClosePool(p))
		}
	}
	return p, nil
}

func (a *Allocator) growPool(p *Pool, overspend bool) (*Block, error) {
	l, size := p.list, roundUp(p.config.BlockSize, a.unit)
	account := l.heap.account
	if size > account.Room() {
		a.trimFor(l, size, false)
	}
	if size > a.leaveAwaited(account, &Request{}, size, account.Room()) && (!overspend || !account.Warns()) {
		return nil, account.Refuse(size)
	}
	if room, _ := a.heapRoom(l.heap); size > room {
		return nil, fmt.Errorf("pool %q needs a block of %s, but its heap is full: %w", p.config.Name, bytesize.Format(size), driver.ErrOutOfMemory)
	}
	return a.open(l, p.config.BlockSize, size, false, false), nil
}

func (a *Allocator) placeInPool(al *Allocation, req *Request, overspend bool) error {
	p, l := req.Pool, req.Pool.list
	size, align := a.pad(l, req, false)
	switch {
	case req.Types>>l.typ&1 == 0:
		return fmt.Errorf("it cannot be in memory type %d, which pool %q has (allowed types %#b): %w", l.typ, p.config.Name, req.Types, errors.ErrUnsupported)
	case req.Upper && !p.config.DoubleStack:
		return fmt.Errorf("pool %q is not Linear, so has no upper stack: %w", p.config.Name, errors.ErrUnsupported)
	case req.RequiresDedicated:
		return fmt.Errorf("it requires dedicated memory, so cannot be in pool %q: %w", p.config.Name, errors.ErrUnsupported)
	}
	take := func(b *Block) bool {
		if !req.Upper {
			return b.take(al, size, align)
		}
		r, ok := b.ranges.(doubleStack).AllocUpper(size, align)
		if ok {
			b.hold(al, r)
		}
		return ok
	}
	found := slices.ContainsFunc(l.blocks, func(b *Block) bool { return a.usable(b) && take(b) }) ||
		req.Later && slices.ContainsFunc(l.blocks, take)
	if !found {
		if req.NoNewBlock || len(l.blocks) == p.config.MaxBlocks && p.config.MaxBlocks != 0 {
			return fmt.Errorf("needs %s, but the %d blocks of pool %q are full: %w", bytesize.Format(size), len(l.blocks), p.config.Name, driver.ErrOutOfMemory)
		}
		if req.WithinDriverBudget && p.config.BlockSize > a.driverRoomIn(l) {
			return fmt.Errorf("pool %q needs a block of %s, which would pass the driver's budget: %w", p.config.Name, bytesize.Format(p.config.BlockSize), driver.ErrOutOfMemory)
		}
		b, err := a.growPool(p, overspend)
		if err != nil {
			return err
		}
		if !take(b) {
			a.close(b)
			return fmt.Errorf("%d bytes aligned to %d do not fit the blocks or slots of pool %q: %w", size, align, p.config.Name, errors.ErrUnsupported)
		}
		al.first = true
	}
	al.count()
	return nil
}

// Closed reports whether ClosePool has succeeded.
func (p *Pool) Closed() bool { return p.closed }

// Stats sums the pool's blocks, and counts them.
func (p *Pool) Stats() (sum suballoc.Stats, blocks int) {
	for _, b := range p.list.blocks {
		s := b.ranges.Stats()
		sum.Size, sum.Used, sum.Free = sum.Size+s.Size, sum.Used+s.Used, sum.Free+s.Free
		sum.Allocations, sum.FreeRanges = sum.Allocations+s.Allocations, sum.FreeRanges+s.FreeRanges
		sum.LargestFree = max(sum.LargestFree, s.LargestFree)
	}
	return sum, len(p.list.blocks)
}

// Validate recounts the pool's blocks.
func (p *Pool) Validate() (err error) {
	for _, b := range p.list.blocks {
		err = errors.Join(err, b.ranges.Validate())
	}
	return err
}

// ClosePool gives back the blocks of a pool that is empty.
func (a *Allocator) ClosePool(p *Pool) error {
	if stats, _ := p.Stats(); stats.Allocations > 0 {
		return fmt.Errorf("pool %q still has %d allocations, counting released resources that await a fence", p.config.Name, stats.Allocations)
	}
	for len(p.list.blocks) > 0 {
		a.close(p.list.blocks[0])
	}
	p.closed = true
	a.lists = slices.DeleteFunc(a.lists, func(l *list) bool { return l == p.list })
	return nil
}
