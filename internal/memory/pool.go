package memory

import (
	"errors"

	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
)

// Pool is a custom pool of a Core.
type Pool struct {
	_ [0]func() // not comparable, so that it can gain any field

	core *Core
	pool *alloc.Pool
}

// NewPool makes a custom pool. It may unlock.
func (c *Core) NewPool(config alloc.PoolConfig) (*Pool, error) {
	c.Leave()
	defer c.ComeBack()
	p, err := c.Alloc.NewPool(config)
	if refusal, ok := errors.AsType[*ledger.Refusal](err); ok && c.Lease.Widen(refusal.Need*uint64(config.MinBlocks), true) {
		p, err = c.Alloc.NewPool(config)
	}
	if err != nil {
		c.Starve(err, config.BlockSize*uint64(config.MinBlocks))
		return nil, c.Note(err)
	}
	c.feed(config.BlockSize * uint64(config.MinBlocks))
	c.Ledger.MarkPeak()
	return &Pool{core: c, pool: p}, nil
}

// Parts returns the pool and its Core.
func (p *Pool) Parts() (*Core, *alloc.Pool) { return p.core, p.pool }

// In returns the pool, if it is one of c's. No pool is no error.
func (p *Pool) In(c *Core) (*alloc.Pool, error) {
	if p == nil {
		return nil, nil
	}
	if p.core != c {
		return nil, Invalid("Pool", "it is not one of this Allocator's")
	}
	if p.pool.Closed() {
		return nil, Invalid("Pool", "it is closed")
	}
	return p.pool, nil
}
