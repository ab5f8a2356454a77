package spill

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/memory/lock"
)

const copySize = 100

// newStore returns a locked Store whose allowance is two copies.
func newStore(t *testing.T, dir string) *Store {
	s := New(new(lock.Lock), ledger.New(budget.Profile{RAM: budget.Budget{Limit: 4 * copySize}}, 0), dir)
	s.mu.Lock()
	t.Cleanup(func() {
		s.Close()
		s.mu.Unlock()
	})
	return s
}

func keep(t *testing.T, s *Store, fill byte) *Copy {
	t.Helper()
	c, err := s.Keep(bytes.Repeat([]byte{fill}, copySize))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// expect checks where the copies are, and that each is filled with its index.
func expect(t *testing.T, copies []*Copy, inRAM ...int) {
	t.Helper()
	for i, c := range copies {
		got := make([]byte, copySize-1)
		if _, err := c.ReadAt(got, 1); err != nil || bytes.Count(got, []byte{byte(i)}) != len(got) || c.InRAM() != slices.Contains(inRAM, i) {
			t.Errorf("copy %d: in RAM %t, content %.4x, error %v", i, c.InRAM(), got, err)
		}
	}
}

func TestTheCopyLeastLikelyToBeReadGoesToDisk(t *testing.T) {
	dir := t.TempDir()
	s := newStore(t, dir)
	copies := []*Copy{keep(t, s, 0), keep(t, s, 1)}
	s.Favour(copies[0])
	copies = append(copies, keep(t, s, 2))
	expect(t, copies, 0, 2)

	s.Retain(copies[0])
	s.Retain(copies[2])
	copies = append(copies, keep(t, s, 3))
	expect(t, copies, 0, 2) // those that are being read stay where they are

	for _, c := range append(copies, copies[0], copies[2]) {
		s.Release(c)
	}
	if s.Held() != 0 || s.ledger.RAM.Used() != 0 {
		t.Errorf("%d bytes are held and %d charged", s.Held(), s.ledger.RAM.Used())
	}
	s.Close()
	s.mu.Unlock()
	s.mu.Lock()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the folder has %v: %v", left, err)
	}
}

type fullDisk struct{ File }

var errFull = errors.New("the disk is full")

func (fullDisk) WriteAt([]byte, int64) (int, error) { return 0, errFull }
func (fullDisk) Close() error                       { return nil }

func TestAFullDiskLosesNothing(t *testing.T) {
	s := newStore(t, "")
	s.Open = func() (File, error) { return fullDisk{}, nil }
	copies := []*Copy{keep(t, s, 0), keep(t, s, 1)}
	for _, size := range []int{copySize, 3 * copySize} {
		if _, err := s.Keep(make([]byte, size)); !errors.Is(err, errFull) || s.Held() != 2*copySize {
			t.Errorf("keeping %d bytes, with %d held: %v", size, s.Held(), err)
		}
	}
	expect(t, copies, 0, 1)
}
