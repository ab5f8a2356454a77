package simulate

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/resmgr/resmgr/host"
)

const forever = math.MaxInt

type blob struct {
	stamped
	dies int // the frame that frees it
}

type blobs struct {
	random *rand.Rand
	list   *host.FreeList
	target int
	// longest is half the run, so that all that is born by half-time dies by the end.
	longest, lastBirth int

	live  []blob
	bytes int
}

func (s *blobs) update(frame int) error {
	if err := s.expire(frame); err != nil || frame > s.lastBirth {
		return err
	}
	// A request that fails still counts against the frame's demand, or a full arena would never meet it.
	for demand := s.target - s.bytes; demand > 0; {
		size, life := s.size(), s.life()
		demand -= size
		b, err := allocStamped(s.list, size, s.random)
		if err != nil {
			return err
		}
		if b.data != nil {
			s.live, s.bytes = append(s.live, blob{b, frame + life}), s.bytes+size
		}
	}
	return nil
}

// size is from 64 B to 64 KiB, and as likely in each doubling.
func (s *blobs) size() int {
	least := 64 << s.random.IntN(10)
	return least + s.random.IntN(least)
}

// life is mostly short. The few long ones pin the gaps that the others leave.
func (s *blobs) life() int {
	most := 8
	switch percent := s.random.IntN(100); {
	case percent < 5:
		most = 240
	case percent < 30:
		most = 60
	}
	return 1 + s.random.IntN(min(most, s.longest))
}

func (s *blobs) expire(frame int) error {
	for i := len(s.live) - 1; i >= 0; i-- {
		if b, last := s.live[i], len(s.live)-1; b.dies <= frame {
			s.live[i], s.live, s.bytes = s.live[last], s.live[:last], s.bytes-len(b.data)
			if err := errors.Join(b.check("a blob"), s.list.Free(b.data)); err != nil {
				return err
			}
		}
	}
	return nil
}
