package simulate

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"unsafe"

	"github.com/resmgr/resmgr/host"
)

const (
	particleSize    = int(unsafe.Sizeof(particle{}))
	explosionPeriod = 150 // longer than any particle lives
)

// A particle moves in fixed point, so its position is exactly its velocity times its age.
type particle struct {
	position, velocity [3]int64
	age, life          int32
	serial             uint64
}

type particles struct {
	random        *rand.Rand
	pool          *host.SlotPool
	most, ambient int
	live          []*particle
	born, serials uint64 // serials is the sum over live, which two particles in one slot would upset
}

func (s *particles) update(frame int) error {
	for i := len(s.live) - 1; i >= 0; i-- {
		p := s.live[i]
		for axis := range p.position {
			p.position[axis] += p.velocity[axis]
		}
		if p.age++; p.age >= p.life {
			if err := s.kill(i); err != nil {
				return err
			}
		}
	}
	want := s.most
	if s.ambient > 0 && frame%explosionPeriod != 1 {
		want = s.ambient
	}
	for range want - len(s.live) {
		if err := s.emit(); err != nil {
			return err
		}
	}
	return nil
}

func (s *particles) emit() error {
	p, err := host.New[particle](s.pool)
	if err != nil {
		return unlessFull(err)
	}
	s.born++
	s.serials += s.born
	p.serial, p.life = s.born, 30+s.random.Int32N(90)
	for axis := range p.velocity {
		p.velocity[axis] = s.random.Int64N(2048) - 1024
	}
	s.live = append(s.live, p)
	return nil
}

func (s *particles) kill(i int) (err error) {
	p, last := s.live[i], len(s.live)-1
	s.live[i], s.live = s.live[last], s.live[:last]
	s.serials -= p.serial
	for axis := range p.position {
		if p.position[axis] != p.velocity[axis]*int64(p.age) {
			err = fmt.Errorf("a particle %w", errDamaged)
		}
	}
	return errors.Join(err, host.Destroy(s.pool, p))
}

func (s *particles) clear() (err error) {
	for len(s.live) > 0 && err == nil {
		err = s.kill(len(s.live) - 1)
	}
	if err == nil && s.serials != 0 {
		err = fmt.Errorf("a particle's serial number %w", errDamaged)
	}
	return err
}
