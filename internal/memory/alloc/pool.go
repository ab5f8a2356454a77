package alloc

import (
	"cmp"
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
	BlockSize uint64 // 0 to size them as a standard list does, and to allow dedicated ones
	MinAlign  uint64 // a power of two, or 0
	// MaxBlocks of 0 is no limit.
	MinBlocks, MaxBlocks, KeepEmpty int
	Priority                        float32
	DoubleStack                     bool // the strategy is a doubleStack
	External                        *driver.External
	NewStrategy                     func(size uint64) Strategy
}

// Pool is blocks of one type, apart from all others.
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
		b, err := a.growPool(p, cmp.Or(config.BlockSize, p.list.blockSize), false, true)
		if err == nil {
			_, err = a.createOnce(&Allocation{block: b}, &Request{}, nil, driver.Object{})
		}
		if err != nil {
			return nil, errors.Join(err, a.ClosePool(p))
		}
	}
	return p, nil
}

func (a *Allocator) growPool(p *Pool, blockSize uint64, alone, overspend bool) (*Block, error) {
	l, size := p.list, roundUp(blockSize, a.unit)
	account := l.heap.account
	if size > a.roomFor(l) {
		a.trimFor(l, size, false)
	}
	if size > a.leaveAwaited(account, &Request{}, size, account.Room()) && (!overspend || !account.Warns()) {
		return nil, account.Refuse(size)
	}
	if room, _ := a.heapRoom(l.heap); size > room {
		return nil, fmt.Errorf("pool %q needs a block of %s, but its heap is full: %w", p.config.Name, bytesize.Format(size), driver.ErrOutOfMemory)
	}
	return a.open(l, blockSize, size, alone, false), nil
}

// roomFor returns the largest new block that a list's heap and budget both allow.
func (a *Allocator) roomFor(l *list) uint64 {
	room, _ := a.heapRoom(l.heap)
	return min(room, l.heap.account.Room())
}

func (a *Allocator) placeInPool(al *Allocation, req *Request, overspend bool) error {
	p, l := req.Pool, req.Pool.list
	size, align := a.pad(l, req, false)
	_, align = Pad(0, align, max(p.config.MinAlign, 1))
	switch {
	case req.Types>>l.typ&1 == 0:
		return fmt.Errorf("it cannot be in memory type %d, which pool %q has (allowed types %#b): %w", l.typ, p.config.Name, req.Types, errors.ErrUnsupported)
	case req.Upper && !p.config.DoubleStack:
		return fmt.Errorf("pool %q is not Linear, so has no upper stack: %w", p.config.Name, errors.ErrUnsupported)
	case req.RequiresDedicated && p.config.BlockSize != 0:
		return fmt.Errorf("it requires dedicated memory, so cannot be in pool %q, which has a BlockSize: %w", p.config.Name, errors.ErrUnsupported)
	}
	alone := req.RequiresDedicated || p.config.BlockSize == 0 && !req.Upper && !req.NoNewBlock && a.wantsOwnBlock(l, req, size)
	if alone || !a.inPoolBlocks(al, req, size, align) {
		if err := a.inNewPoolBlock(al, req, size, align, alone, overspend); err != nil {
			return err
		}
	}
	a.count(al)
	return nil
}

func (b *Block) takeInPool(al *Allocation, req *Request, size, align uint64) bool {
	if !req.Upper {
		return b.takeByFit(al, size, align, req.Fit)
	}
	r, ok := b.ranges.(doubleStack).AllocUpper(size, align)
	if ok {
		b.hold(al, r)
	}
	return ok
}

func (a *Allocator) inPoolBlocks(al *Allocation, req *Request, size, align uint64) bool {
	blocks := req.Pool.list.blocks
	take := func(b *Block) bool { return b.takeInPool(al, req, size, align) }
	if req.Pool.config.DoubleStack && a.coarse() {
		// Each range follows the last, so only the newest block in use takes any, and then the empty ones.
		slices.SortStableFunc(blocks, func(x, y *Block) int { return min(y.live, 1) - min(x.live, 1) })
		blocks = blocks[max(len(blocks)-req.Pool.list.empty()-1, 0):]
	}
	return slices.ContainsFunc(blocks, func(b *Block) bool { return a.usable(b) && take(b) }) || req.Later && slices.ContainsFunc(blocks, take)
}

func (a *Allocator) inNewPoolBlock(al *Allocation, req *Request, size, align uint64, alone, overspend bool) error {
	p, l := req.Pool, req.Pool.list
	if req.NoNewBlock || !alone && len(l.blocks) == p.config.MaxBlocks && p.config.MaxBlocks != 0 {
		return fmt.Errorf("needs %s, but the %d blocks of pool %q are full: %w", bytesize.Format(size), len(l.blocks), p.config.Name, driver.ErrOutOfMemory)
	}
	blockSize := a.poolBlockSize(req, size, align, alone)
	if req.WithinDriverBudget && blockSize > a.driverRoomIn(l) {
		return fmt.Errorf("pool %q needs a block of %s, which would pass the driver's budget: %w", p.config.Name, bytesize.Format(blockSize), driver.ErrOutOfMemory)
	}
	b, err := a.growPool(p, blockSize, alone, overspend)
	switch {
	case err != nil:
		return err
	case alone:
		b.dedicated = true
		b.holdAlone(al, req.Size)
		b.noteTie(req)
	case !b.takeInPool(al, req, size, align):
		a.close(b)
		return fmt.Errorf("%d bytes aligned to %d do not fit the blocks or slots of pool %q: %w", size, align, p.config.Name, errMisfit{})
	}
	al.first = true
	return nil
}

// errMisfit is a request that a pool can never hold, and so also one that it has no room for.
type errMisfit struct{}

func (errMisfit) Error() string { return errors.ErrUnsupported.Error() }

func (errMisfit) Unwrap() []error { return []error{errors.ErrUnsupported, driver.ErrOutOfMemory} }

func (a *Allocator) poolBlockSize(req *Request, size, align uint64, alone bool) uint64 {
	config, l := &req.Pool.config, req.Pool.list
	switch room := a.roomFor(l); {
	case config.BlockSize != 0:
		return config.BlockSize
	case alone:
		return req.Size
	case req.exact:
		return size
	case config.MaxBlocks != 0 && roundUp(l.blockSize, a.unit) <= room: // small blocks would use up the count
		return max(l.blockSize>>req.halved, size)
	default:
		return max(a.nextBlockSize(l, size, align, room)>>req.halved, size)
	}
}

// Name returns what reports call the pool.
func (p *Pool) Name() string { return p.config.Name }

// Rename changes that.
func (p *Pool) Rename(name string) { p.config.Name = name }

// Linear reports whether the order of the pool's ranges matters, so that none can move.
func (p *Pool) Linear() bool { return p.config.DoubleStack }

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
	alone := p.list.alone
	sum.Size, sum.Used, sum.Allocations = sum.Size+alone.Bytes, sum.Used+alone.Bytes, sum.Allocations+alone.Count
	return sum, len(p.list.blocks) + alone.Count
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
