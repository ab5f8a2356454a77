package simulate

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/resmgr/resmgr/host"
)

const alignment = 16

var errDamaged = errors.New("changed while it was allocated")

// stamped is an allocation filled with one byte, so that an overlap with another shows.
type stamped struct {
	data []byte // nil if the allocator was full
	mark byte
}

func allocStamped(a host.Allocator, size int, random *rand.Rand) (stamped, error) {
	mark := byte(1 + random.IntN(255))
	data, err := a.Alloc(size, alignment)
	if err != nil {
		return stamped{}, unlessFull(err)
	}
	data[0] = mark
	for n := 1; n < size; n *= 2 {
		copy(data[n:], data[:n])
	}
	return stamped{data, mark}, nil
}

func (s stamped) check(what string) error {
	if bytes.Count(s.data, []byte{s.mark}) != len(s.data) {
		return fmt.Errorf("%s of %d bytes %w", what, len(s.data), errDamaged)
	}
	return nil
}

// unlessFull lets the game go on without an allocation. The allocator has counted the failure.
func unlessFull(err error) error {
	if errors.Is(err, host.ErrFull) {
		return nil
	}
	return err
}
