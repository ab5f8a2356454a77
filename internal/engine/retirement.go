package engine

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/timeline"
)

// retirement keeps what has been released until the GPU is done with it. It has
// the objects. Their places stay with the allocator, which may promise them to others.
type retirement struct {
	memory  *alloc.Allocator
	waiting timeline.Queue[driver.Object] // zero for a place alone
}

// add takes a backing that the GPU may use until an epoch retires.
func (r *retirement) add(b backing, epoch timeline.Epoch) {
	r.waiting.Push(b.object, epoch)
	if b.place.Placed() {
		r.memory.Doom(&b.place, epoch)
	}
}

func (r *retirement) count() int { return r.waiting.Len() }

// newest returns the last epoch that anything waits for, or 0.
func (r *retirement) newest() timeline.Epoch { return r.waiting.Newest() }

// finish ends all that waited for the epochs up to retired. It reports whether a place may have become free.
func (r *retirement) finish(retired timeline.Epoch) bool {
	for r.waiting.Due(retired) != nil {
		object, _ := r.waiting.Oldest()
		r.memory.Destroy(object)
		r.waiting.Drop()
	}
	r.waiting.Shrink()
	return r.memory.Settle(retired)
}
