package engine

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/policy"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/engine/stream"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/registry"
)

// streamed is a stream: what an Evictable resource has beside its entry in the table.
type streamed struct {
	// These never change once it is published.
	stream.Levels
	id        registry.ID
	priority  int
	gpuWrites bool           // in any frame that uses it
	needs     []driver.Needs // by top level
	cost      uint64         // what all of it takes of a budget

	ended bool // its resource has been released
	top   int  // the first level of its native object
	hint  int  // the finest level that the program needs
	pins  int
	// Under feedback, hint follows the sight, and is no finer than what Hint gave.
	ownHint int
	sight   *sighting
	// demandedUntil, unless it is 0, is the tick in which the pin of a demand ends: see Engine.demand.
	demandedUntil uint64

	// A tail keeps its place for life, so that evicting never needs memory.
	tail      backing // while the resource's own backing is a larger one
	tailMade  bool    // the tail's object has had its OpInit
	tailFresh bool    // the tail's object has the present content

	// The content is in the source, in a copy, or blank; else it is only on the device.
	source   Source
	copy     *spill.Copy
	blank    bool
	hashes   []dedup.Content // to check what is read again
	version  uint32          // rises with every write
	deferred transfer.List   // writes that wait for all levels to be resident
	upgrade  *upgrade
	// mayOverdraw lets the load that those writes wait for pass a ram limit that was lowered after they were accepted.
	mayOverdraw bool

	stream.Pace
	usedInSpell  uint64 // the spell of its last Use
	prefetchedAt uint64 // the tick of its last Prefetch
	wishUntil    uint64 // the tick until which it is among the wishes; 0 if it is not
	urgent       bool   // it is in the schedule's queue of that name
	denials      uint8  // rounds in a row in which it had to become whole, and could not

	// Its parts of what the accounts count as evictable and as awaited, and of streaming.deferring.
	evictable, awaited uint64
	deferring          bool
}

// newStreamed returns the stream of an Evictable resource, or nil if evicting could not shrink it.
func newStreamed(spec *driver.Spec, t Traits) *streamed {
	levels, ok := stream.LevelsOf(spec)
	if !ok {
		return nil
	}
	return &streamed{Levels: levels, priority: int(t.Priority), blank: true, gpuWrites: t.gpuWrites(spec)}
}

// askDriver learns the needs of every object that the stream can have. It runs without the lock.
func (s *streamed) askDriver(drv driver.Driver) (err error) {
	s.needs = make([]driver.Needs, s.Floor, s.Floor+1)
	if s.Tailed {
		s.needs = s.needs[:s.Floor+1]
	}
	for top := range s.needs {
		if s.needs[top], err = needsOf(drv, s.Spec.From(top)); err != nil {
			return err
		}
	}
	return nil
}

// request returns what the allocator must know to place the levels from top on.
func (s *streamed) request(top int, name string) alloc.Request {
	req := alloc.Request{
		Needs: s.needs[top], Name: name, Class: alloc.Evictable,
		Texture: s.Spec.Shape != driver.Buffer, Priority: memoryPriority(&s.Spec), Later: true,
	}
	if top == s.Floor {
		req.Class = alloc.Tail
	}
	return req
}

func (s *streamed) evicted() bool { return s.top == s.Floor }

func (s *streamed) lacksTail() bool { return s.Tailed && !s.evicted() && !s.tail.place.Placed() }

// stored reports whether the content can be had again without the device.
func (s *streamed) stored() bool { return s.source != nil || s.copy != nil || s.blank }

// needsAll reports whether the stream must become whole, whatever its hint.
func (s *streamed) needsAll() bool { return s.pins > 0 || !s.deferred.Empty() }

// target returns the top level that the stream should have.
func (s *streamed) target() int {
	if s.needsAll() {
		return 0
	}
	return s.hint
}

// deficit returns how many levels it is short of its target.
func (s *streamed) deficit() int { return s.top - s.target() }

// restingState returns its state while nothing is under way.
func (s *streamed) restingState() state {
	switch {
	case s.top == 0:
		return whole
	case s.evicted():
		return evicted
	}
	return partial
}

func (s *streamed) standing() policy.Standing {
	return policy.Standing{Priority: s.priority, Deficit: s.top - s.hint, Size: s.evictable, Whole: !s.Tailed}
}
