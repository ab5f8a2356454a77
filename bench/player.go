//go:build vma

package main

import (
	"errors"
	"time"

	"github.com/resmgr/resmgr/suballoc"
)

var errFull = errors.New("an allocation did not fit the block")

// A player applies ops to one allocator's block.
type player interface {
	// play returns the time that all of ops took.
	play(ops []op) (time.Duration, error)
	// playEach puts the time of ops[i] in each[i].
	playEach(ops []op, each []time.Duration) error
	close()
}

// A contender makes a player for a block of size bytes and that many slots.
type contender func(size uint64, slots int) (player, error)

// Every table has its columns in this order.
const (
	ours = iota
	vmaDefault
	vmaMinTime
)

var contenders = [...]contender{ours: newTLSFPlayer, vmaDefault: vmaContender(false), vmaMinTime: vmaContender(true)}

type tlsfPlayer struct {
	block *suballoc.TLSF
	slots []suballoc.Range
}

func newTLSFPlayer(size uint64, slots int) (player, error) {
	return &tlsfPlayer{suballoc.NewTLSF(size), make([]suballoc.Range, slots)}, nil
}

func (p *tlsfPlayer) play(ops []op) (time.Duration, error) {
	start := time.Now()
	err := p.apply(ops)
	return time.Since(start), err
}

func (p *tlsfPlayer) playEach(ops []op, each []time.Duration) error {
	start := time.Now()
	var last time.Duration
	for i := range ops {
		if err := p.apply(ops[i : i+1]); err != nil {
			return err
		}
		now := time.Since(start)
		each[i], last = now-last, now
	}
	return nil
}

func (p *tlsfPlayer) apply(ops []op) error {
	for _, o := range ops {
		r := &p.slots[o.slot]
		if r.Size != 0 {
			if err := p.block.Free(*r); err != nil {
				return err
			}
		}
		var ok bool
		if *r, ok = p.block.Alloc(o.size, uint64(o.align)); !ok {
			return errFull
		}
	}
	return nil
}

func (p *tlsfPlayer) close() {}
