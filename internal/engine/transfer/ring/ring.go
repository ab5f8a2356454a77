// Package ring lends spans of a buffer that the GPU reads, and takes them back
// oldest first. Each span is due at a point in time, which is a fence's serial
// or an epoch, as its owner chooses.
package ring

import (
	"math"

	"github.com/resmgr/resmgr/internal/base/fifo"
)

// held marks a span that has no due time yet.
const held = math.MaxUint64

// Ring is a part of a buffer. The zero Ring has no room.
type Ring struct {
	start, end uint64
	head, tail uint64 // the next byte to lend, and the first that is lent
	spans      fifo.Queue[span]
	returned   Ticket // spans taken back so far
}

type span struct{ end, due uint64 }

// Ticket names a span, from 1.
type Ticket uint64

// New returns a ring over the offsets from start up to end.
func New(start, end uint64) Ring { return Ring{start: start, end: end} }

// Size returns the ring's length.
func (r *Ring) Size() uint64 { return r.end - r.start }

// advance moves the head past size free bytes, if there are so many.
func (r *Ring) advance(size, align uint64) (offset uint64, ok bool) {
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
		return 0, false
	}
	r.head = offset + size
	return offset, true
}

// Reserve lends size bytes until Release, or returns Ticket 0 if they are not free now.
func (r *Ring) Reserve(size, align uint64) (offset uint64, t Ticket) {
	offset, ok := r.advance(size, align)
	if !ok {
		return 0, 0
	}
	r.spans.Push(span{r.head, held})
	return offset, r.returned + Ticket(r.spans.Len())
}

// ReserveUntil lends size bytes whose due time is known.
func (r *Ring) ReserveUntil(size, align, due uint64) (offset uint64, ok bool) {
	if offset, ok = r.advance(size, align); !ok {
		return 0, false
	}
	if n := r.spans.Len(); n > 0 && r.spans.At(n-1).due == due {
		r.spans.At(n - 1).end = r.head
	} else {
		r.spans.Push(span{r.head, due})
	}
	return offset, true
}

// Release sets the due time of a span; 0 is at once.
func (r *Ring) Release(t Ticket, due uint64) { r.spans.At(int(t - r.returned - 1)).due = due }

// ReleaseHeld is Release for the newest spans that have no due time.
func (r *Ring) ReleaseHeld(due uint64) {
	for i := r.spans.Len() - 1; i >= 0 && r.spans.At(i).due == held; i-- {
		r.spans.At(i).due = due
	}
}

// NextDue returns the due time of the oldest span, which must exist.
func (r *Ring) NextDue() uint64 { return r.spans.At(0).due }

// Reclaim takes back the oldest spans, as far as they are due by now.
func (r *Ring) Reclaim(now uint64) {
	for r.spans.Len() > 0 && r.spans.At(0).due <= now {
		r.tail = r.spans.Pop().end
		r.returned++
	}
}

// Trim gives up the storage of spans that are no longer lent.
func (r *Ring) Trim() { r.spans.Trim() }
