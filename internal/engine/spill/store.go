// Package spill keeps the content of evictable resources that have no Source: in
// RAM outside the Go heap as far as its allowance goes, and beyond that in a
// spill file, which has no name and so cannot outlive the process.
package spill

import (
	"container/list"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/suballoc"
)

// File is a spill file.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// Store is the copies of one Manager. Its methods need the lock held.
type Store struct {
	// Open makes the spill file, when one is first needed.
	Open func() (File, error)

	mu      *lock.Lock
	ledger  *ledger.Ledger
	arena   hostmem.Arena
	inRAM   list.List // of *Copy, the one least likely to be read first
	held    uint64
	file    File
	extents *suballoc.TLSF
}

// Copy is one resource's content. Whoever holds a reference may read or write it without the lock.
type Copy struct {
	size   uint64
	refs   int
	piece  hostmem.Piece
	order  *list.Element // nil if it is on disk
	file   File
	extent suballoc.Range
}

// New returns a store that charges l's ram, and spills into a folder.
func New(mu *lock.Lock, l *ledger.Ledger, dir string) *Store {
	return &Store{mu: mu, ledger: l, Open: func() (File, error) { return openSpill(dir) }}
}

// allowance leaves half of ram for uploads, and most of a unified pool for the GPU.
func (s *Store) allowance() uint64 {
	allowed := ^uint64(0)
	if p := &s.ledger.Profile; p.Unified != 0 {
		allowed = p.Unified / 8
	}
	if ram := &s.ledger.RAM; ram.Limit() != 0 {
		allowed = min(allowed, (ram.Limit()-min(ram.SetAside(), ram.Limit()))/2)
	}
	return allowed
}

// Held returns the bytes in RAM.
func (s *Store) Held() uint64 { return s.held }

// Add returns a copy to be filled, with one reference. It may unlock.
// Older ones go to disk to make room.
func (s *Store) Add(size uint64) (*Copy, error) {
	c := &Copy{size: size, refs: 1}
	if size <= s.allowance() {
		if err := s.Shed(size); err != nil {
			return nil, err
		}
	}
	if s.held+size <= s.allowance() && size <= s.ledger.RAM.Room() {
		if piece, err := s.arena.Alloc(size); err == nil {
			c.piece, c.order = piece, s.inRAM.PushBack(c)
			s.held += size
			s.ledger.RAM.Charge(size)
			return c, nil
		}
	}
	var err error
	if c.extent, err = s.extent(size); err != nil {
		return nil, err
	}
	c.file = s.file
	return c, nil
}

// Keep returns a copy of data, with one reference. It may unlock.
func (s *Store) Keep(data []byte) (*Copy, error) {
	c, err := s.Add(uint64(len(data)))
	if err != nil {
		return nil, err
	}
	s.Retain(c)
	s.mu.Unlock()
	err = c.Fill(data, 0)
	s.mu.Lock()
	s.Release(c)
	if err != nil {
		s.Release(c)
		return nil, err
	}
	return c, nil
}

// openFile makes the spill file, unless there is one. It may unlock.
func (s *Store) openFile() error {
	if s.file != nil {
		return nil
	}
	s.mu.Unlock()
	file, err := s.Open()
	s.mu.Lock()
	switch {
	case err != nil:
		return fmt.Errorf("making a spill file: %w", err)
	case s.file != nil: // another goroutine was first
		s.mu.After(&closing{file})
	default:
		s.file, s.extents = file, suballoc.NewTLSF(1<<62)
	}
	return nil
}

// closing is the chore of closing a file in which nothing is wanted.
type closing struct{ file File }

func (c *closing) Do() { _ = c.file.Close() }

// extent takes a part of the spill file. It may unlock.
func (s *Store) extent(size uint64) (suballoc.Range, error) {
	if err := s.openFile(); err != nil {
		return suballoc.Range{}, err
	}
	r, ok := s.extents.Alloc(size, 1)
	if !ok {
		return r, fmt.Errorf("the spill file cannot hold %s more", bytesize.Format(size))
	}
	return r, nil
}

// Shed moves copies to disk until extra more bytes are within the allowance. It may unlock.
func (s *Store) Shed(extra uint64) error {
	return s.MoveToDisk(func() bool { return s.held+extra > s.allowance() })
}

// MoveToDisk moves copies for as long as RAM is short, or until all that are left are in use. It may unlock.
// If the disk fails, they stay in RAM.
func (s *Store) MoveToDisk(short func() bool) error {
	for short() {
		var c *Copy
		for e := s.inRAM.Front(); e != nil && c == nil; e = e.Next() {
			if idle := e.Value.(*Copy); idle.refs == 1 {
				c = idle
			}
		}
		if c == nil {
			return nil
		}
		if err := s.spill(c); err != nil {
			return err
		}
	}
	return nil
}

// spill moves one copy to disk. It may unlock.
func (s *Store) spill(c *Copy) error {
	s.Retain(c)
	defer s.Release(c)
	extent, err := s.extent(c.size)
	if err != nil {
		return err
	}
	onDisk := Copy{size: c.size, file: s.file, extent: extent}
	s.mu.Unlock()
	err = onDisk.Fill(c.piece.Bytes, 0)
	s.mu.Lock()
	if err == nil && c.refs == 2 { // nobody has begun to read it, and its owner still wants it
		s.leaveRAM(c)
		c.file, c.extent = onDisk.file, extent
	} else {
		_ = s.extents.Free(extent)
	}
	return err
}

func (s *Store) leaveRAM(c *Copy) {
	s.inRAM.Remove(c.order)
	s.arena.Free(c.piece)
	s.held -= c.size
	s.ledger.RAM.Refund(c.size)
	c.piece, c.order = hostmem.Piece{}, nil
}

// Retain adds a reference. A copy with more than one stays where it is.
func (s *Store) Retain(c *Copy) { c.refs++ }

// Favour says that a copy is likely to be read, so that others go to disk first.
func (s *Store) Favour(c *Copy) {
	if c.order != nil {
		s.inRAM.MoveToBack(c.order)
	}
}

// Release drops a reference.
func (s *Store) Release(c *Copy) {
	if c.refs--; c.refs > 0 {
		return
	}
	if c.order != nil {
		s.leaveRAM(c)
	} else {
		_ = s.extents.Free(c.extent) // it is this copy's alone
	}
}

// Close ends the store, once every copy has been released.
func (s *Store) Close() {
	s.arena.Close()
	if s.file != nil {
		s.mu.After(&closing{s.file})
		s.file = nil
	}
}

// InRAM tells where the copy is. It needs the lock.
func (c *Copy) InRAM() bool { return c.order != nil }

// Fill writes a part of the copy.
func (c *Copy) Fill(p []byte, offset uint64) error {
	if c.file == nil {
		copy(c.piece.Bytes[offset:], p)
	} else if _, err := c.file.WriteAt(p, int64(c.extent.Offset+offset)); err != nil {
		return fmt.Errorf("spilling %s to disk: %w", bytesize.Format(c.size), err)
	}
	return nil
}

// ReadAt reads a part of the copy, which must lie within it.
func (c *Copy) ReadAt(p []byte, offset int64) (int, error) {
	if c.file == nil {
		return copy(p, c.piece.Bytes[offset:]), nil
	}
	return c.file.ReadAt(p, int64(c.extent.Offset)+offset)
}
