package engine

import (
	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/timeline"
)

// retirement keeps what has been released until the GPU is done with it. It has
// the objects. Their places stay with the allocator, which may promise them to others.
type retirement struct {
	memory  *alloc.Allocator
	waiting fifo.Queue[retiring] // oldest first
}

type retiring struct {
	object driver.Object // zero for a place alone
	epoch  timeline.Epoch
}

// add takes a backing that the GPU may use until an epoch retires.
func (r *retirement) add(b backing, epoch timeline.Epoch) {
	r.waiting.Push(retiring{b.object, epoch})
	if b.place.Placed() {
		r.memory.Doom(&b.place, epoch)
	}
}

func (r *retirement) count() int { return r.waiting.Len() }

// newest returns the last epoch that anything waits for, or 0.
func (r *retirement) newest() timeline.Epoch {
	if r.count() == 0 {
		return 0
	}
	return r.waiting.At(r.count() - 1).epoch
}

// finish ends all that waited for the epochs up to retired. It reports whether a place may have become free.
func (r *retirement) finish(retired timeline.Epoch) bool {
	for r.count() > 0 && r.waiting.At(0).epoch <= retired {
		r.memory.Destroy(&r.waiting.At(0).object)
		r.waiting.Pop()
	}
	return r.memory.Settle(retired)
}
