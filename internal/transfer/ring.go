package transfer

import (
	"math"

	"github.com/resmgr/resmgr/internal/fifo"
)

// held marks a span that no submit has taken yet.
const held = math.MaxUint64

// ring lends spans of the staging buffer, and takes them back oldest first.
type ring struct {
	start, end uint64 // its part of the buffer
	head, tail uint64 // the next byte to lend, and the first that is lent
	spans      fifo.Queue[span]
	returned   ticket // spans taken back so far
}

type span struct {
	end    uint64
	serial uint64 // it comes back once this is reached
}

// ticket names a span, from 1.
type ticket uint64

// reserve lends size bytes, or returns ticket 0 if they are not free now.
func (r *ring) reserve(size, align uint64) (offset uint64, t ticket) {
	empty := r.spans.Len() == 0
	if empty {
		r.head, r.tail = r.start, r.start
	}
	up := func(n uint64) uint64 { return (n + align - 1) / align * align }
	offset, limit := up(r.head), r.tail
	if empty || r.head > r.tail {
		if limit = r.end; offset+size > limit {
			offset, limit = up(r.start), r.tail
		}
	}
	if offset+size > limit {
		return 0, 0
	}
	r.head = offset + size
	r.spans.Push(span{r.head, held})
	return offset, r.returned + ticket(r.spans.Len())
}

// release lets a span come back once serial is reached; 0 is at once.
func (r *ring) release(t ticket, serial uint64) { r.spans.At(int(t - r.returned - 1)).serial = serial }

// releaseHeld is release for the newest spans that are still held.
func (r *ring) releaseHeld(serial uint64) {
	for i := r.spans.Len() - 1; i >= 0 && r.spans.At(i).serial == held; i-- {
		r.spans.At(i).serial = serial
	}
}

func (r *ring) reclaim(completed uint64) {
	for r.spans.Len() > 0 && r.spans.At(0).serial <= completed {
		r.tail = r.spans.Pop().end
		r.returned++
	}
}
